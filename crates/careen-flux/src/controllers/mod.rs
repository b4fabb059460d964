//! How the cluster's Flux behaves, by its version and feature gates, as the repository states them.

pub(crate) mod salvage;
mod stated;
mod version;

use careen_cluster::{Key, Resource, Settings, VersionOrigin};
use careen_yaml::Text;

use self::stated::Stated;
pub use self::version::FluxVersion;
use crate::resource::resource_of;
use crate::{Flux, Kind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Controllers {
    pub version: FluxVersion,
    pub version_origin: VersionOrigin,
    pub strict_substitutions: bool,
    pub post_render_hooks: bool,
    /// Whether releases are applied server-side unless they say otherwise. `None` if none can be.
    pub server_side_releases: Option<bool>,
    pub track_chart_digests: bool,
    pub remote_bases: bool,
    /// Where the controllers run: `flux-system`, unless the repository says otherwise.
    pub namespace: Text,
    pub kustomize: ControllerFlags,
    pub helm: ControllerFlags,
}

/// What one controller allows. These change no render, only whether it is applied.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ControllerFlags {
    pub no_cross_namespace_refs: bool,
    /// The account of a producer that names none.
    pub default_service_account: Option<Text>,
    /// The gate `ExternalArtifact`. A gate is `None` where nothing describes this controller.
    pub external_artifact: Option<bool>,
    /// The gate `ObjectLevelWorkloadIdentity`.
    pub object_level_workload_identity: Option<bool>,
}

impl Controllers {
    /// What `resources` state, unless the caller has `given` otherwise.
    pub(crate) fn read<'r>(
        resources: impl Iterator<Item = &'r Resource>,
        given: Flux,
        settings: &Settings,
    ) -> Self {
        let mut stated = Stated::default();
        for resource in resources {
            stated.read(resource);
        }
        let mut supplied = Stated::default();
        for resource in settings.supplied.iter().filter_map(|object| resource_of(object, "")) {
            supplied.read(&resource);
        }
        let stated = stated.or(supplied);

        let (version, version_origin) = match (given.version, stated.version) {
            (Some(version), _) => (version, VersionOrigin::Given),
            (None, Some(version)) => (version, VersionOrigin::Repository),
            (None, None) => (FluxVersion::NEWEST, VersionOrigin::Default),
        };
        // Helm 4 post-renders hooks, and the controller could not yet ask it not to.
        let must_post_render_hooks = (FluxVersion::V2_8..FluxVersion::V2_8_6).contains(&version);
        let strict = given.strict_substitutions.or(stated.kustomize.gate("StrictPostBuildSubstitutions"));
        let has_helm_3_defaults = stated.helm.gate("UseHelm3Defaults") == Some(true);
        Self {
            version,
            version_origin,
            strict_substitutions: strict.unwrap_or(version >= FluxVersion::V2_9),
            post_render_hooks: must_post_render_hooks
                || (version >= FluxVersion::V2_9 && !has_helm_3_defaults),
            server_side_releases: (version >= FluxVersion::V2_8).then_some(!has_helm_3_defaults),
            track_chart_digests: !given.disable_chart_digest_tracking
                && stated.helm.gate("DisableChartDigestTracking") != Some(true),
            remote_bases: !stated.kustomize.no_remote_bases,
            kustomize: stated.kustomize.flags(),
            helm: stated.helm.flags(),
            namespace: stated.namespace.unwrap_or(Text::new_static("flux-system")),
        }
    }

    /// Whether `producer` applies server-side. All do but a release, which may still use Helm 3's three-way merge.
    pub(crate) fn apply_server_side(&self, producer: &Resource) -> bool {
        let asked = producer.value["spec"]["install"]["serverSideApply"].as_bool();
        producer.key.kind != Kind::HelmRelease
            || self.server_side_releases.is_some_and(|usual| asked.unwrap_or(usual))
    }
}

pub(crate) fn is_controller(name: &str) -> bool {
    matches!(name, "kustomize-controller" | "helm-controller")
}

/// Whether `resource` says how the controllers of the entry folder's cluster run.
pub(crate) fn describes_controllers(resource: &Resource) -> bool {
    let Key { kind, name, cluster, .. } = &resource.key;
    let is_deployment = *kind == Kind::Deployment && is_controller(name);
    cluster.is_empty() && (is_deployment || *kind == Kind::FluxInstance || installs_flux_instance(resource))
}

/// Whether a HelmRelease installs the chart whose output is the cluster's FluxInstance.
pub(crate) fn installs_flux_instance(release: &Resource) -> bool {
    let spec = &release.value["spec"];
    let names = [&spec["chart"]["spec"]["chart"], &spec["chartRef"]["name"]];
    release.key.kind == Kind::HelmRelease
        && names.iter().any(|name| name.as_str().is_some_and(|name| name.ends_with("flux-instance")))
}
