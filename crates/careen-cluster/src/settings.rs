//! What the caller says about the cluster, and about the run.

use std::num::NonZeroUsize;
use std::time::SystemTime;

use careen_files::source::ResolveError;
use careen_helm::{HelmVersion, KubeVersion};
use careen_yaml::{Text, Value};

use crate::{BaseVersions, Cause, Resource, ResourceKind, Shard};

/// What the caller says about the cluster, and about the run.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Which APIs charts see as served.
    pub capabilities: Capabilities,
    /// The cluster's version of Kubernetes.
    pub kube_version: KubeVersion,
    /// The Helm that renders releases. `None` is the one that the GitOps tool embeds, or else 4.2.0.
    pub helm_version: Option<HelmVersion>,
    /// What the base of a comparison has in place of those two.
    pub base: BaseVersions,
    /// APIs that are served besides those of `capabilities`.
    pub api_versions: Vec<Text>,
    /// Objects that exist only in the cluster. They answer references, and are never output.
    pub supplied: Vec<Value>,
    /// Secrets or ConfigMaps that count as unknown where nothing accounts for them.
    pub allow_missing: Vec<ResourceKind>,
    /// Says that the cluster has nothing but the repository and what is supplied, so that nothing was made by hand.
    pub self_contained: bool,
    /// The keys with which SOPS files are decrypted. Without them, placeholders stand for their values.
    #[cfg(feature = "sops")]
    pub age_keys: Option<crate::AgeKeys>,
    /// Says that objects will be shown unmasked, so no template runs again to learn what it made of a secret.
    pub shows_secrets: bool,
    /// Helm's options, for every release.
    pub charts: ChartSettings,
    /// The seed of all that charts draw at random. `None` draws real randomness.
    pub seed: Option<[u8; 32]>,
    /// The time that charts see. `None` is the start of the run.
    pub now: Option<SystemTime>,
    /// How many threads render. `None` uses every core.
    pub concurrency: Option<NonZeroUsize>,
    /// How much of earlier builds' output is kept for later ones. `None` is 256.
    pub render_cache_mib: Option<usize>,
}

impl Settings {
    /// Whether `cause` only skips its producer, since credentials may exist where careen cannot see them.
    pub fn excuses(&self, cause: &Cause) -> bool {
        matches!(cause, Cause::Source(ResolveError::Unauthorized(_)))
            && self.allow_missing.contains(&ResourceKind::SECRET)
    }

    /// Whether a run may come to know secret text that the repository does not hold in the clear.
    pub(crate) fn may_know_secrets(&self) -> bool {
        #[cfg(feature = "sops")]
        if self.age_keys.is_some() {
            return true;
        }
        self.supplied.iter().any(|object| object["kind"].as_str() == Some("Secret"))
    }

    /// Whether one job renders alike for both clusters. All else that describes them is in a job or its record.
    pub(crate) fn renders_jobs_like(&self, other: &Self) -> bool {
        self.capabilities == other.capabilities
            && self.self_contained == other.self_contained
            && self.may_know_secrets() == other.may_know_secrets()
    }

    /// What the cluster's server knows before any CRD.
    pub fn schemas(&self) -> careen_server::Schemas {
        careen_server::Schemas::new(self.kube_version.minor()).with_served(self.api_versions.clone())
    }
}

/// Which APIs charts see as served.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capabilities {
    /// Those built into the Kubernetes version, and those that the repository defines or uses.
    #[default]
    Repo,
    /// The fixed list of `helm template`.
    Helm,
}

/// Helm's options, for every release.
#[derive(Debug, Clone, Default)]
pub struct ChartSettings {
    /// Leaves out hooks.
    pub no_hooks: bool,
    /// Outputs test hooks too.
    pub tests: bool,
    /// Renders each release as an upgrade, and not as an install.
    pub is_upgrade: bool,
    /// Lets `getHostByName` look names up.
    pub enable_dns: bool,
    /// Does not check values against a chart's schema.
    pub skip_schema: bool,
    /// Globs over template paths. If there are any, only those templates are output.
    pub show_only: Vec<String>,
    /// Counts what is under each chart's `crds/` instead of reading it, where nothing else needs it.
    pub skip_crds: bool,
}

/// Which producers' output is wanted. It never changes what any of them renders.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The producer's kind. `None` is every kind.
    pub kind: Option<ResourceKind>,
    /// Its name. `None` is every name.
    pub name: Option<Text>,
    /// Its namespace. `None` is every namespace.
    pub namespace: Option<Text>,
    /// Labels that the producer itself must have.
    pub labels: Vec<(Text, Text)>,
    /// A part of the cluster. A release goes with all that it leads to, which no other shard would see.
    pub shard: Shard,
}

impl Selection {
    /// Whether it leaves nothing out.
    pub fn is_everything(&self) -> bool {
        let Self { kind, name, namespace, labels, shard } = self;
        kind.is_none()
            && name.is_none()
            && namespace.is_none()
            && labels.is_empty()
            && *shard == Shard::default()
    }

    /// Whether the producer `resource` is selected.
    pub fn includes(&self, resource: &Resource) -> bool {
        let key = &resource.key;
        let producer = &resource.value;
        self.shard.holds(resource.under_release.as_ref().unwrap_or(key))
            && self.kind.is_none_or(|kind| kind == key.kind)
            && self.name.as_ref().is_none_or(|name| *name == key.name)
            && self.namespace.as_ref().is_none_or(|namespace| *namespace == key.namespace)
            && self
                .labels
                .iter()
                .all(|(name, value)| producer["metadata"]["labels"][name].as_str() == Some(value))
    }
}
