//! Why an object does not render, and what is worth saying although it does.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use careen_files::source::ResolveError;
use careen_kustomize::{Location, Problem};
use careen_values::schema::SchemaError;
use careen_yaml::{FieldError, Text};

use crate::{Key, Resource};

/// An object that cannot be rendered in the state that the cluster settles in.
#[derive(Debug, Clone)]
pub struct Failure {
    /// The object that fails. `None` for the entry folder itself.
    pub object: Option<Key>,
    /// Where the object is written.
    pub location: Option<Location>,
    /// Why it fails.
    pub cause: Cause,
}

impl Failure {
    pub(crate) fn of(producer: &Resource, cause: Cause) -> Self {
        Self { object: Some(producer.key.clone()), location: producer.location.clone(), cause }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.object, &self.location) {
            (Some(object), Some(location)) => write!(f, "{object} ({location}): {}", self.cause),
            (Some(object), None) => write!(f, "{object}: {}", self.cause),
            (None, _) => self.cause.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

/// Why something does not render.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Cause {
    /// A spec is wrong, or names what is not there.
    #[error(transparent)]
    Plan(#[from] PlanError),
    /// A source cannot be fetched.
    #[error(transparent)]
    Source(#[from] ResolveError),
    /// A file cannot be read.
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    /// A spec names a path that its source does not have.
    #[error("{what} {path} is not in the source")]
    NotInSource {
        /// What the path is for.
        what: &'static str,
        /// The path, as it is written.
        path: String,
    },
    /// A kustomization does not build.
    #[error(transparent)]
    Kustomize(#[from] careen_kustomize::Error),
    /// A chart does not load or render.
    #[error(transparent)]
    Helm(#[from] careen_helm::Error),
    /// A failure that only one front end has.
    #[error("{0}")]
    Tool(Arc<dyn ToolError>),
    /// A file is not YAML.
    #[error("{what}: {error}")]
    Yaml {
        /// The file, or the key of an object.
        what: String,
        /// What is wrong with it.
        error: careen_yaml::Error,
    },
    /// Input that the controller would refuse, in full words.
    #[error("{0}")]
    Refused(String),
    /// A SOPS document does not decrypt with the keys that were given.
    #[error("{what}: cannot decrypt: {reason}")]
    Undecryptable {
        /// The object, or the key of its data.
        what: String,
        /// Why not. It never holds any of the document's text.
        reason: &'static str,
    },
    /// A file of age keys has something else in it.
    #[error("{file}:{line}: not an age key that starts with AGE-SECRET-KEY-1 or AGE-SECRET-KEY-PQ-1")]
    InvalidAgeKey {
        /// The file's name.
        file: String,
        /// The line, from 1.
        line: usize,
    },
    /// The chart of this producer was asked for, and it is no release.
    #[error("{0} has no chart")]
    NoChart(Key),
    /// The machine that careen runs on does not give it something, such as a thread. The input is not at fault.
    #[error("cannot {action}: {reason}")]
    System {
        /// What careen tried to do.
        action: &'static str,
        /// What the system said.
        reason: String,
    },
    /// This part of a render fails with a message that may show a secret.
    #[error("{0} fails, and the message is withheld, since it may show a secret")]
    Withheld(String),
    /// A chart's failure that the real values may not cause.
    #[error("{0}\n  note: placeholders stand for some of the values, and the real ones may work")]
    OnPlaceholders(Box<Cause>),
    /// The producer depends on this one, which nothing renders.
    #[error("depends on {0}, which nothing renders")]
    MissingDependency(Key),
    /// These producers each depend on the next, and the last is the first again.
    #[error("dependsOn goes in a cycle: {}", joined(.0, " -> "))]
    DependencyCycle(Vec<Key>),
    /// These producers keep changing what each other reads.
    #[error("never settles: each render of {} changes what the next one reads", joined(.0, ", "))]
    NeverSettles(Vec<Key>),
    /// The input is past a limit.
    #[error("the build {0}")]
    Limit(#[from] careen_limits::Exceeded),
    /// The caller has cancelled the run.
    #[error("the call was cancelled")]
    Cancelled,
    /// careen has panicked, with this message.
    #[error("careen itself failed here, which is a bug worth reporting: {0}")]
    Bug(String),
}

/// A failure to render that is particular to one front end.
pub trait ToolError: std::error::Error + Any + Send + Sync {
    /// Where the mistake is, in the producer's source.
    fn location(&self) -> Option<&Location>;

    /// As [`Cause::is_unknowable`].
    fn is_unknowable(&self) -> bool;

    /// What the user can do about it.
    fn hint(&self) -> Option<String>;
}

impl Cause {
    /// Where the mistake is, in the producer's source, if that is known.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Kustomize(error) => error.location(),
            Self::Tool(error) => error.location(),
            _ => None,
        }
    }

    /// The cause without the way by which one producer came upon it. It is the same for all that include one file.
    #[must_use]
    pub fn at_its_root(&self) -> Self {
        match self {
            Self::Kustomize(error) => Self::Kustomize(error.clone().without_chain()),
            other => other.clone(),
        }
    }

    /// Whether careen could not find out what the controller would do: a source is out of reach or wants
    /// credentials, a limit was met, or only the cluster has the answer. Any other cause fails in the cluster too.
    pub fn is_unknowable(&self) -> bool {
        match self {
            Self::Plan(error) => matches!(error, PlanError::Unknowable(_)),
            Self::Source(error) => !matches!(error, ResolveError::Broken(_)),
            Self::Files(error) => is_unreadable(error),
            Self::Kustomize(error) => match error.problem() {
                Problem::Fetch(error) => !matches!(error, ResolveError::Broken(_)),
                Problem::File(error) => is_unreadable(error),
                Problem::Remote(_) | Problem::Limit(_) => true,
                _ => false,
            },
            Self::Helm(error) => is_unknowable_in_chart(error),
            Self::Tool(error) => error.is_unknowable(),
            Self::OnPlaceholders(_)
            | Self::Limit(_)
            | Self::Cancelled
            | Self::System { .. }
            | Self::Bug(_) => true,
            _ => false,
        }
    }
}

/// Whether the file is there, and only careen cannot have it.
fn is_unreadable(error: &careen_files::Error) -> bool {
    matches!(error, careen_files::Error::Unreadable { .. } | careen_files::Error::TooLarge { .. })
}

fn is_unknowable_in_chart(error: &careen_helm::Error) -> bool {
    use careen_helm::{Error, SchemaProblem};
    match error {
        Error::Files(error) => is_unreadable(error),
        Error::Subchart { cause, .. } => is_unknowable_in_chart(cause),
        Error::Template(error) => error.kind() == careen_template::ErrorKind::Limit,
        Error::Schema(failures) => failures
            .iter()
            .all(|failure| matches!(failure.problem, SchemaProblem::Schema(SchemaError::Unreadable(_)))),
        Error::Limit(_) => true,
        _ => false,
    }
}

/// Makes a panic in `work` its own failure, so that no other object is lost to it.
pub fn contained<T, E>(work: impl FnOnce() -> Result<T, E>, wrap: fn(Cause) -> E) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(wrap(Cause::Bug(message.unwrap_or("a panic").to_owned())))
    })
}

/// What is wrong with an object's spec, or missing among the objects that it names.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// Nothing renders this object, which the spec names.
    #[error("nothing renders {0}")]
    Missing(Key),
    /// A ConfigMap or Secret lacks the key that the spec names.
    #[error("{object} has no key {key}")]
    MissingKey {
        /// The ConfigMap or Secret.
        object: Key,
        /// The key of its data.
        key: Text,
    },
    /// A field of a spec is missing, or has the wrong type.
    #[error("{object}: spec{}{error}", if error.path.is_empty() { ": " } else { "." })]
    Spec {
        /// The object whose spec it is.
        object: Key,
        /// The field, and what is wrong with it.
        error: Box<FieldError>,
    },
    /// A job was asked for of this object, whose kind renders nothing.
    #[error("{0} renders no objects")]
    NotAProducer(Key),
    /// A spec that the controller would refuse, in full words.
    #[error("{0}")]
    Invalid(String),
    /// Something that the controller may well do, and careen cannot.
    #[error("{0}")]
    Unknowable(String),
}

impl PlanError {
    /// A failure that arose while planning.
    pub fn of(cause: &Cause) -> Self {
        if cause.is_unknowable() {
            Self::Unknowable(cause.to_string())
        } else {
            Self::Invalid(cause.to_string())
        }
    }
}

/// Something that is worth saying of a build, and does not fail it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Warning {
    /// Secrets and ConfigMaps that were read although only the cluster has their values.
    Unknown(Vec<Key>),
    /// Releases that were not selected but might hold something that is lacking, and did not render.
    FailedOptionalReleases(Vec<Key>),
    /// A message about this producer.
    About(Key, String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(objects) => {
                f.write_str("placeholders stand for values that only the cluster has:")?;
                match &objects[..] {
                    [_] | [_, _] => write!(f, " {}", joined(objects, ", ")),
                    many => many.iter().try_for_each(|object| write!(f, "\n  {object}")),
                }
            }
            Self::FailedOptionalReleases(releases) => {
                let (named, others) = releases.split_at(releases.len().min(3));
                let more =
                    if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                write!(
                    f,
                    "what these releases make is left out, as they do not render: {}{more}",
                    joined(named, ", ")
                )
            }
            Self::About(object, message) => write!(f, "{object}: {message}"),
        }
    }
}

fn joined(keys: &[Key], separator: &str) -> String {
    keys.iter().map(Key::to_string).collect::<Vec<_>>().join(separator)
}
