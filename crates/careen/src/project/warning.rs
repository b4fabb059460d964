//! What is worth saying although a call has a result.

use std::fmt;
use std::path::PathBuf;

use careen_cluster::Selection;

/// Something that the user should know about a result. It holds no secret text.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Warning {
    /// Something about what a cluster renders.
    Render {
        /// The cluster's name, unless it is the only one.
        cluster: Option<String>,
        /// What there is to say.
        message: String,
    },
    /// Keys under `[sources]` that match nothing, and so may have a typo.
    UnusedSources {
        /// The configuration's file.
        file: PathBuf,
        /// The keys, without their credentials.
        keys: Vec<String>,
    },
    /// A careen.toml or a supplied file, or a part of one, that does not count in this run.
    Config {
        /// The file.
        file: PathBuf,
        /// What does not count, and why.
        problem: String,
    },
    /// The selection has no producer, so the result is empty.
    NothingSelected(Unmatched),
    /// The paths that were taken for the roots of one installation of Argo CD. This only informs.
    Roots(Vec<String>),
}

/// A selection that no producer matches.
#[derive(Debug, Clone)]
pub struct Unmatched {
    /// What was looked for.
    pub selection: Selection,
    /// The main kinds of producer that the project has.
    pub kinds: Vec<careen_cluster::ResourceKind>,
    /// What may have been meant.
    pub suggestion: Option<Suggestion>,
}

/// What may lie behind an [`Unmatched`] selection.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suggestion {
    /// The folder was taken for a cluster's entry folder, and it leads to no producer at all.
    OtherFolder {
        /// The folder, from `root`.
        folder: String,
        /// The repository's root.
        root: PathBuf,
    },
    /// This producer has a name like the one that was asked for.
    Producer(String),
    /// This namespace has a name like the one that was asked for.
    Namespace(String),
    /// No namespace is like the one that was asked for.
    OtherNamespace,
    /// The folder is a plain one, which has no producers to choose among.
    Plain,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Render { cluster: Some(cluster), message } => write!(f, "cluster {cluster}: {message}"),
            Self::Render { cluster: None, message } => f.write_str(message),
            Self::UnusedSources { file, keys } => {
                let keys =
                    Vec::from_iter(keys.iter().map(|key| format!("`{}`", key.escape_debug()))).join(", ");
                write!(f, "{}: under [sources], nothing that this run reads matches {keys}", file.display())
            }
            Self::Config { file, problem } => {
                f.write_str(&careen_report::escape::line(&format!("{}: {problem}", file.display())))
            }
            Self::NothingSelected(unmatched) => unmatched.fmt(f),
            Self::Roots(roots) => {
                let (named, others) = roots.split_at(roots.len().min(5));
                let more =
                    if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                write!(f, "Argo CD is taken to start from {}{more}", named.join(", ").escape_debug())
            }
        }
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Selection { kind, name, namespace, .. } = &self.selection;
        let kinds = match kind {
            Some(kind) => kind.name().to_owned(),
            None if self.kinds.is_empty() => "producer".to_owned(),
            None => Vec::from_iter(self.kinds.iter().map(|kind| kind.name())).join(" or "),
        };
        let place = match namespace {
            Some(namespace) => format!(" in namespace {namespace}"),
            None => String::new(),
        };
        match name {
            Some(name) => write!(f, "no {kinds} is named {name}{place}"),
            None if self.suggestion.is_some() => write!(f, "there is no {kinds}{place}"),
            None => write!(f, "no {kinds}{place} has these labels"),
        }
    }
}
