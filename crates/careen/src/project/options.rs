//! What a caller says about a project.

use std::path::PathBuf;
use std::sync::Arc;

use careen_cluster::{Caches, Cancel, Capabilities, ResourceKind, Settings};
use careen_files::source::Resolver;
use careen_files::{Contents, Store};
use careen_flux::Flux;
use careen_helm::KubeVersion;
use careen_values::SetFlag;
use careen_yaml::Text;

use crate::{Baseline, Config, ConfigError};

/// How a [`Project`](super::Project) is read and rendered. The default fetches nothing and has no baseline.
#[derive(Clone, Default)]
pub struct Options {
    /// The configuration, of which the `[sources]` are used. With `None` the nearest `careen.toml` is found, on the
    /// baseline's side if there is one, and is taken as by [`Self::with_config`].
    pub config: Option<Config>,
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
    /// Takes the `[sources]` of `config`, and what it says of the cluster wherever these options have their defaults.
    pub fn with_config(mut self, config: Config) -> Result<Self, ConfigError> {
        for (key, values) in &config.defaults {
            self.fill_in(key, values).map_err(|problem| config.invalid(format!("`{key}`: {problem}")))?;
        }
        self.config = Some(config);
        Ok(self)
    }

    /// Keys that only the program has a use for are passed over.
    fn fill_in(&mut self, key: &str, values: &[String]) -> Result<(), String> {
        let settings = &mut self.settings;
        let items = values.iter().flat_map(|value| value.split(',')).filter(|item| !item.is_empty());
        let Some(last) = values.last() else { return Ok(()) };
        let invalid = |value: &str| format!("invalid value '{value}'");
        match key {
            "kube-version" if settings.kube_version == KubeVersion::default() => {
                settings.kube_version = KubeVersion::parse(last).map_err(|error| error.to_string())?;
            }
            "api-versions" if settings.api_versions.is_empty() => {
                settings.api_versions = items.map(Text::new).collect();
            }
            "flux-version" if self.flux.version.is_none() => {
                self.flux.version = Some(last.parse().map_err(|_| invalid(last))?);
            }
            "argo-version" if self.argo.version.is_none() => self.argo.version = Some(last.parse()?),
            "argo-plugin" if self.argo.plugins.is_empty() => {
                self.argo.plugins = items.map(str::parse).collect::<Result<_, _>>()?
            }
            "helm-version" if settings.helm_version.is_none() => settings.helm_version = Some(last.parse()?),
            "capabilities" => match &**last {
                "helm" => settings.capabilities = Capabilities::Helm,
                "repo" => {}
                other => return Err(invalid(other)),
            },
            "allow-missing-kinds" if settings.allow_missing.is_empty() => {
                for kind in items {
                    match kind {
                        "Secret" => settings.allow_missing.push(ResourceKind::SECRET),
                        "ConfigMap" => settings.allow_missing.push(ResourceKind::CONFIG_MAP),
                        super::CRD => {}
                        other => return Err(invalid(other)),
                    }
                }
            }
            "self-contained" => settings.self_contained |= last.parse::<bool>().map_err(|_| invalid(last))?,
            _ => {}
        }
        Ok(())
    }
}
