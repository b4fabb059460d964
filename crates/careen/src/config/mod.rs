//! `careen.toml`: defaults for flags, the `[sources]` table, settings for each cluster, and which findings count.

mod clusters;
mod findings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_files::{Disk, Files, Host, Kind, canonical, host_path};
use careen_review::check::{Excuse, Levels};
use careen_review::spelling::nearest;

pub use self::clusters::ClusterTable;
pub(crate) use self::clusters::Description;
use crate::Baseline;
use crate::checkout::real;

pub(crate) const FILE_NAME: &str = "careen.toml";

/// The contents of a `careen.toml`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Config {
    /// The file that it was read from, as an absolute path.
    pub file: PathBuf,
    /// Whether the user named this file. One that was found is part of what is under review.
    pub is_trusted: bool,
    /// Values for flags, by the flag's long name.
    pub defaults: Vec<(String, Vec<String>)>,
    /// What stands for each source, by its URL.
    pub sources: Vec<(String, SourceTarget)>,
    /// The `[[allow]]` tables.
    pub excuses: Vec<Excuse>,
    /// The `[levels]` table.
    pub levels: Levels,
    /// The `[clusters."GLOB"]` tables, in the order in which they are written.
    pub clusters: Vec<ClusterTable>,
    /// The files in the folders above this one's, from the outermost. `sources` has theirs too.
    pub above: Vec<Config>,
    /// The files above that are refused, each with the reason. One may be written for `--config`.
    pub unread_above: Vec<(PathBuf, String)>,
}

/// A value under `[sources]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceTarget {
    /// A folder or archive, as an absolute path.
    Path(PathBuf),
    /// A URL that replaces the key at the start of any other.
    Mirror(String),
}

/// Why a `careen.toml` is refused.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    /// It cannot be read.
    #[error(transparent)]
    Unreadable(#[from] careen_files::Error),
    /// It is not TOML, or has a key or a value that means nothing.
    #[error("{}: {problem}", file.display())]
    Invalid {
        /// The file.
        file: PathBuf,
        /// What is wrong in it.
        problem: String,
    },
    /// It is a part of what is under review, and sets what only the user's own file may.
    #[error("{}: a careen.toml in the repository under review cannot set {what}", file.display())]
    Untrusted {
        /// The file.
        file: PathBuf,
        /// What it sets.
        what: String,
    },
}

impl Config {
    /// The flags that a file under review may set. These only describe the cluster.
    pub const REVIEWED_KEYS: [&str; 12] = [
        "path",
        "kube-version",
        "api-versions",
        "flux-version",
        "argo-version",
        "argo-plugin",
        "helm-version",
        "capabilities",
        "allow-missing-kinds",
        "self-contained",
        "supply",
        "holds-data",
    ];

    /// Reads the user's own file, which may set anything.
    pub fn read(file: &Path) -> Result<Self, ConfigError> {
        let path = file.to_string_lossy();
        let folder = real(Path::new(&*careen_go::path::dir(&host_path(&path))))?;
        let file = folder.join(file.file_name().unwrap_or_default());
        Self { file, is_trusted: true, ..Self::default() }.parse(&Host.read(&path)?)
    }

    /// The nearest file at or above `folder`, with those above it, and never above the root of its git repository.
    /// With a baseline they are that side's files, so that a change cannot alter how it is reviewed.
    pub fn find(folder: &Path, baseline: Option<&Baseline>) -> Result<Option<Self>, ConfigError> {
        let folder = real(folder)?;
        for above in folder.ancestors() {
            if let Some(nearest) = Self::in_folder(above, baseline)? {
                return Ok(Some(nearest.with_those_above(baseline)));
            }
            if above.join(".git").exists() {
                break;
            }
        }
        Ok(None)
    }

    /// The file of this very folder, as `state` has it or else as it lies on disk.
    pub(crate) fn in_folder(folder: &Path, state: Option<&Baseline>) -> Result<Option<Self>, ConfigError> {
        // Through `Disk`, so that a link cannot make some other file the configuration.
        let files: Arc<dyn Files> = match state {
            Some(state) => state.files_at(folder),
            None => Arc::new(Disk::new(folder)),
        };
        if files.kind(FILE_NAME) != Ok(Some(Kind::File)) {
            return Ok(None);
        }
        let empty = Self { file: folder.join(FILE_NAME), is_trusted: false, ..Self::default() };
        empty.parse(&files.read(FILE_NAME)?).map(Some)
    }

    /// Outside git, they are looked for up to the working folder. None is above a root that a file names.
    fn with_those_above(mut self, baseline: Option<&Baseline>) -> Self {
        let folder = self.folder().to_owned();
        if self.sources.iter().any(|(_, target)| *target == SourceTarget::Path(folder.clone())) {
            return self;
        }
        let top =
            careen_files::git::top_of(&folder).map(Path::to_owned).or_else(|| real(Path::new(".")).ok());
        let Some(top) = top else { return self };
        for above in folder.ancestors().skip(1).take_while(|above| above.starts_with(&top)) {
            let problem = match Self::in_folder(above, baseline) {
                Ok(None) => continue,
                Ok(Some(outer)) => {
                    self.sources.splice(..0, outer.sources.iter().cloned());
                    self.above.insert(0, outer);
                    continue;
                }
                Err(ConfigError::Untrusted { what, .. }) => format!("only --config can set {what}"),
                Err(ConfigError::Invalid { problem, .. }) => problem,
                Err(ConfigError::Unreadable(error)) => error.to_string(),
            };
            self.unread_above.push((above.join(FILE_NAME), problem));
        }
        self
    }

    /// Adds what `contents` has. Paths in it start at the file's folder.
    fn parse(mut self, contents: &[u8]) -> Result<Self, ConfigError> {
        let text = careen_yaml::to_text(contents).map_err(|error| self.invalid(error.problem))?;
        let table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| self.invalid(error.to_string().trim_end()))?;
        for (key, value) in table {
            match value {
                toml::Value::Table(sources) if key == "sources" => self.add_sources(sources)?,
                levels if key == "levels" => self.levels = self.levels_in(&levels)?,
                tables if key == "clusters" => self.clusters = self.cluster_tables_in(&tables, &text)?,
                // A list of codes is a default for the flag of this name.
                tables if key == "allow" && findings::has_tables(&tables) => {
                    self.excuses = self.excuses_in(&tables, &text)?;
                }
                _ if !self.is_trusted && key == "allow" => {
                    return Err(self.invalid(
                        "to allow a whole code, put `allow` under `[levels]`; to excuse one finding, add an `[[allow]]` table",
                    ));
                }
                _ if !self.is_trusted && !Self::REVIEWED_KEYS.contains(&&*key) => {
                    return Err(self.refusal_of(&key));
                }
                value => {
                    let texts = self.flag_texts(&key, &value)?;
                    self.defaults.push((key, texts));
                }
            }
        }
        Ok(self)
    }

    fn add_sources(&mut self, sources: toml::Table) -> Result<(), ConfigError> {
        for (url, target) in sources {
            let Some(target) = target.as_str() else {
                return Err(self.invalid(format!("the source `{url}` needs a path or a URL")));
            };
            let target = self.source_target(target)?;
            self.sources.push((url, target));
        }
        Ok(())
    }

    /// A value, or each item of a list, as a flag would have it.
    fn flag_texts(&self, key: &str, value: &toml::Value) -> Result<Vec<String>, ConfigError> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(|item| self.flag_text(key, item)).collect()
    }

    fn flag_text(&self, key: &str, value: &toml::Value) -> Result<String, ConfigError> {
        match value {
            toml::Value::String(text) => Ok(text.clone()),
            toml::Value::Integer(_) | toml::Value::Boolean(_) => Ok(value.to_string()),
            toml::Value::Float(_) => {
                Err(self.invalid(format!("put the value of `{key}` in quotes: as a number, 1.30 is 1.3")))
            }
            other => Err(self.invalid(format!("`{key}` cannot hold a TOML {}", other.type_str()))),
        }
    }

    /// The error for a key that a file under review may not have. A typo in an allowed one must not read as a matter of trust.
    fn refusal_of(&self, key: &str) -> ConfigError {
        match nearest(key, Self::REVIEWED_KEYS.into_iter().chain(["sources", "levels", "allow", "clusters"]))
            .filter(|meant| *meant != key)
        {
            Some(meant) => self.invalid(format!("unknown key `{key}`; did you mean `{meant}`?")),
            None => self.untrusted(format!("`{key}`")),
        }
    }

    fn source_target(&self, text: &str) -> Result<SourceTarget, ConfigError> {
        if !text.contains("://") {
            self.path(text).map(SourceTarget::Path)
        } else if self.is_trusted {
            Ok(SourceTarget::Mirror(text.to_owned()))
        } else {
            Err(self.untrusted("a mirror".to_owned()))
        }
    }

    /// A path as the file means it. A file under review can name nothing outside its repository.
    pub fn path(&self, text: &str) -> Result<PathBuf, ConfigError> {
        let joined = self.folder().join(text);
        let root = careen_files::git::top_of(self.folder()).unwrap_or(self.folder());
        // Windows would log in to a share just to resolve its name.
        if cfg!(windows) && !self.is_trusted && joined.components().next() != root.components().next() {
            return Err(self.outside(text));
        }
        let path = canonical(&joined).unwrap_or_else(|_| {
            careen_go::path::clean(&host_path(&joined.to_string_lossy())).as_ref().into()
        });
        if self.is_trusted || path.starts_with(root) { Ok(path) } else { Err(self.outside(text)) }
    }

    /// Whether a source is mapped to exactly this folder.
    pub fn maps(&self, folder: &Path) -> bool {
        self.sources.iter().any(|(_, target)| matches!(target, SourceTarget::Path(path) if path == folder))
    }

    /// Whether `folder` is all that the file is for: the folder that it lies in, or its `path`.
    pub(crate) fn is_about(&self, folder: &Path) -> bool {
        let mut paths = self.defaults.iter().filter(|(key, _)| key == "path").flat_map(|(_, paths)| paths);
        self.folder() == folder || paths.any(|path| self.path(path).is_ok_and(|path| path == folder))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// An error that names this file.
    pub fn invalid(&self, problem: impl ToString) -> ConfigError {
        ConfigError::Invalid { file: self.file.clone(), problem: problem.to_string() }
    }

    pub(crate) fn outside(&self, path: &str) -> ConfigError {
        self.untrusted(format!("a path outside it, as `{path}` is"))
    }

    fn untrusted(&self, what: String) -> ConfigError {
        ConfigError::Untrusted { file: self.file.clone(), what }
    }
}

/// Whether the careen.toml of `folder` maps a source to `.`, which makes that folder the root of a repository.
pub(crate) fn names_own_folder_as_root(files: &dyn Files, folder: &str) -> bool {
    let contents = files.read(&careen_go::path::join(folder, FILE_NAME)).unwrap_or_default();
    let text = careen_yaml::to_text(&contents).unwrap_or_default();
    let table: toml::Table = text.parse().unwrap_or_default();
    let Some(toml::Value::Table(sources)) = table.get("sources") else { return false };
    sources.values().any(|target| matches!(target.as_str(), Some("." | "./")))
}
