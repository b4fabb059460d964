//! What a caller says about a project.

use std::path::PathBuf;
use std::sync::Arc;

use careen_cluster::{Caches, Cancel, Settings};
use careen_files::source::Resolver;
use careen_files::{Contents, Store};
use careen_flux::Flux;
use careen_values::SetFlag;

use crate::config::Description;
use crate::{Baseline, Config, ConfigError};

/// How a [`Project`](super::Project) is read and rendered. The default fetches nothing and has no baseline.
#[derive(Clone, Default)]
pub struct Options {
    /// The configuration. With `None` the nearest `careen.toml` is found, on the baseline's side if there is one.
    pub config: Option<Config>,
    /// Those of [`Config::CLUSTER_KEYS`] that no careen.toml may change, since these options have the last word.
    /// `None` is each that they have another value for than the default.
    pub fixed_keys: Option<Vec<String>>,
    /// Files of objects that only the cluster has. One that the baseline has too is read from there.
    pub supply: Vec<PathBuf>,
    /// What a diff compares with. A build or a test then covers only what differs from it.
    pub baseline: Option<Baseline>,
    /// The state under review, such as a commit that is not checked out. `None` is the working tree.
    pub head: Option<Baseline>,
    /// Sources that are folders of this repository, whatever their URL.
    pub named_sources: Vec<NamedSource>,
    /// What is known of the cluster, and how charts are rendered.
    pub settings: Settings,
    /// What is known of the cluster's Flux.
    pub flux: Flux,
    /// What is known of the cluster's Argo CD.
    pub argo: careen_argo::Argo,
    /// What `helm` or `kubectl` would be told, where there is neither.
    pub plain: PlainOptions,
    /// What fetches remote sources. A `Fetcher` asks about each source once, so make a new one to see a branch move.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// Where the output of releases is kept between processes.
    pub store: Option<Arc<dyn Store>>,
    /// The work that is shared with other calls and other projects. With `None` each call starts afresh.
    pub caches: Option<Caches>,
    /// Lets another thread end a call, which then gives [`Error::Cancelled`](super::Error::Cancelled).
    pub cancel: Option<Cancel>,
    /// Whether a call leaves its memory unfreed, which saves time in a process that is about to end.
    pub skips_freeing: bool,
}

/// A source that is a folder of the repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedSource {
    /// The name of the source object, in any namespace.
    pub name: String,
    /// The folder, from the repository's root.
    pub folder: String,
}

/// How a plain chart, overlay or folder of manifests is applied.
#[derive(Debug, Clone, Default)]
pub struct PlainOptions {
    /// The namespace of a release, and of objects that name none. `None` is `default`.
    pub namespace: Option<String>,
    /// A chart's release name. `None` is the name in its Chart.yaml.
    pub release_name: Option<String>,
    /// A chart's values, from the lowest to the highest.
    pub values: Vec<Values>,
}

/// One source of a plain chart's values.
#[derive(Debug, Clone)]
pub enum Values {
    /// A file on this machine. If it is in the repository, each side of a diff has its own.
    File(PathBuf),
    /// A file that has been read.
    Text {
        /// What messages call it.
        name: String,
        /// What it holds.
        contents: Contents,
    },
    /// Assignments such as `image.tag=1.2`.
    Set {
        /// Which of Helm's ways of reading them applies.
        syntax: SetFlag,
        /// The assignments.
        text: String,
    },
}

impl Options {
    /// Takes `config`, and checks what it says of the cluster. That counts wherever these options have their defaults.
    pub fn with_config(self, config: Config) -> Result<Self, ConfigError> {
        for (key, values) in &config.defaults {
            Description::default()
                .set(key, values)
                .map_err(|problem| config.invalid(format!("`{key}`: {problem}")))?;
        }
        Ok(Self { config: Some(config), ..self })
    }

    pub(super) fn description(&self) -> Description {
        Description { settings: self.settings.clone(), flux: self.flux, argo: self.argo.clone() }
    }

    pub(super) fn fixed_keys(&self) -> Vec<String> {
        self.fixed_keys.clone().unwrap_or_else(|| self.description().changed_keys())
    }
}
