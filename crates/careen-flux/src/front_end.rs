//! Flux, as the scheduler sees it.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use careen_cluster::apply::{Root, Side, Wants};
use careen_cluster::front_end::{
    AnyJob, Cluster, Entry, FrontEnd, PlanContext, Planned, ReleasePart, Role, Store, Tool, Tracing,
};
use careen_cluster::sops::Seals;
use careen_cluster::{
    Build, Cause, Installation, Key, Object, Plan, PlanError, Repository, Resource, ResourceKind, Resources,
    Settings, SourceSummary, UsedVersion, Verification,
};
use careen_files::inside;
use careen_go::path;
use careen_helm::HelmVersion;
use careen_server::Schemas;
use careen_values::Path;
use careen_yaml::{Map, Value};

use crate::apply::{self, FluxRules};
use crate::controllers::{Controllers, installs_flux_instance, salvage};
use crate::kinds::{self, kustomization};
use crate::planner::Planner;
use crate::source::OwnSources;
use crate::{FluxVersion, Kind, depends_on, orphans, resource};

/// The Flux front end, with what the caller says of the cluster's Flux.
#[derive(Debug, Clone, Copy, Default)]
pub struct Flux {
    /// `None` takes the version that the repository states, or else the newest.
    pub version: Option<FluxVersion>,
    /// What the base of a comparison has in place of `version`, to plan an upgrade.
    pub base_version: Option<FluxVersion>,
    /// Whether a variable with no value is an error. `None` follows the version and its feature gates.
    pub strict_substitutions: Option<bool>,
    /// Whether the version of a chart from an OCIRepository goes without its digest.
    pub disable_chart_digest_tracking: bool,
}

/// Flux as one cluster runs it.
#[derive(Clone)]
pub(crate) struct InstalledFlux {
    given: Flux,
    pub controllers: Controllers,
    pub own_sources: OwnSources,
}

impl Flux {
    /// A cluster of which only the settings tell anything.
    pub(crate) fn installed(self, settings: &Settings) -> InstalledFlux {
        let controllers = Controllers::read(std::iter::empty(), self, settings);
        InstalledFlux { given: self, controllers, own_sources: OwnSources::default() }
    }
}

/// How the Flux of `side` behaves.
pub(crate) fn controllers_of<'a>(side: &Side<'a>) -> &'a Controllers {
    static NEWEST: LazyLock<InstalledFlux> =
        LazyLock::new(|| Flux::default().installed(&Settings::default()));
    let tool: &dyn Any = side.tool();
    &tool.downcast_ref::<InstalledFlux>().unwrap_or_else(|| &NEWEST).controllers
}

impl FrontEnd for Flux {
    fn kinds(&self) -> &'static [ResourceKind] {
        Kind::ALL
    }

    fn resource(&self, object: &Value, namespace: &str) -> Option<Resource> {
        resource::resource_of(object, namespace)
    }

    fn may_be_late(&self, kind: ResourceKind) -> bool {
        kind == Kind::HelmRelease
    }

    fn seals(&self, object: &Object, kind: ResourceKind) -> Seals {
        resource::seals_of(object, kind)
    }

    fn entry_key(&self, _folder: &str) -> Key {
        kustomization::entry_key()
    }

    fn entry_job(&self, folder: &str) -> AnyJob {
        AnyJob::new(kustomization::Job::for_entry(folder))
    }

    /// The version is not known yet, so the first pass is lenient.
    fn tool(&self, entry: &Entry<'_>) -> Box<dyn Tool> {
        let mut given = *self;
        if entry.role == Role::Base {
            given.version = self.base_version.or(self.version);
        }
        let resources = &entry.output.resources;
        let assumed =
            Controllers::read(resources.iter().map(|resource| &**resource), given, entry.renderer.settings());
        Box::new(InstalledFlux {
            given,
            controllers: Controllers { strict_substitutions: false, ..assumed },
            own_sources: OwnSources::of_entry(resources, entry.folder, &**entry.repository.files()),
        })
    }

    fn telling_words(&self) -> &'static [&'static str] {
        &["toolkit.fluxcd.io/", "fluxcd.controlplane.io/"]
    }

    fn orphans(&self, build: &Build, repository: &Repository) -> Vec<Object> {
        orphans::orphans(build, repository)
    }

    fn sources(&self, resource: &Resource, resources: &dyn Resources) -> Vec<SourceSummary> {
        crate::source::summaries(resource, resources)
    }

    fn tracing(&self) -> &dyn Tracing {
        self
    }

    fn predict(
        &self,
        before: Option<&Side<'_>>,
        after: Option<&Side<'_>>,
        touched: &BTreeSet<Key>,
    ) -> Result<(Plan, Wants), Cause> {
        apply::predict(before, after, touched)
    }

    fn install(&self, side: &Side<'_>, schemas: &Schemas) -> Result<Installation, Cause> {
        careen_cluster::apply::install::<FluxRules>(side, schemas)
    }
}

impl Tool for InstalledFlux {
    fn plan(&self, producer: &Resource, context: PlanContext<'_>) -> Planned {
        let mut planner = Planner::new(self, context);
        let job = kinds::plan(producer, &mut planner);
        Planned { job, missing: planner.into_missing() }
    }

    /// The Kustomization that syncs the entry folder. If none does, it is as `flux bootstrap` makes it.
    fn root(&self, side: &Side<'_>) -> Root {
        let entry = side.entry_folder();
        let syncs_entry = |producer: &&Arc<Resource>| {
            let Some(tree) = side.job(&producer.key).and_then(|job| job.manifests()) else { return false };
            let is_in_view =
                side.settled(&producer.key).is_some_and(|result| !result.is_err_and(Cause::is_unknowable));
            let folder = inside(&producer.info.path);
            is_in_view
                && producer.target_cluster().is_empty()
                && tree.folder_in_repository().is_some_and(|root| path::join(root, &folder) == entry)
        };
        if let Some(resource) = side.producers().find(syncs_entry) {
            return Root { resource: Arc::clone(resource), is_implied: false };
        }
        let mut key = kustomization::entry_key();
        if side.producers().any(|producer| producer.key == key) {
            key.name = "(entry folder)".into();
        }
        let spec = Map::from_iter([("path", Value::from(format!("./{entry}"))), ("prune", true.into())]);
        Root { resource: Arc::new(resource::made(key, spec)), is_implied: true }
    }

    fn observe(&mut self, store: &Store) {
        for instance in store.producers().filter(|producer| producer.key.kind == Kind::FluxInstance) {
            self.own_sources.read_instance(instance);
        }
    }

    fn is_configured_by(&self, producer: &Resource) -> bool {
        installs_flux_instance(producer)
    }

    fn configured(&self, cluster: &Cluster<'_>) -> Option<Box<dyn Tool>> {
        let salvaged = salvage::unrendered_statements(self, cluster);
        let rendered = cluster.store.all().map(|resource| &**resource);
        let controllers =
            Controllers::read(rendered.chain(&salvaged), self.given, cluster.renderer.settings());
        Some(Box::new(Self { controllers, ..self.clone() }))
    }

    fn is_strict(&self) -> bool {
        self.controllers.strict_substitutions
    }

    fn dependencies(&self, producer: &Resource) -> Result<Vec<Key>, PlanError> {
        depends_on::dependencies(producer)
    }

    fn awaited_by(&self, producer: &Resource, children: &[Key]) -> Vec<Key> {
        apply::awaited_by(producer, children)
    }

    fn verification(&self, resource: &Resource, context: PlanContext<'_>) -> Option<Verification> {
        Planner::new(self, context).verification(resource)
    }

    fn version(&self) -> Option<UsedVersion> {
        let Controllers { version, version_origin, .. } = &self.controllers;
        Some(UsedVersion { program: "Flux", version: version.to_string(), origin: *version_origin })
    }

    fn helm_version(&self) -> Option<HelmVersion> {
        Some(self.controllers.version.helm())
    }

    fn namespace(&self) -> &str {
        &self.controllers.namespace
    }

    fn define_kinds(&self, server: &mut Schemas) {
        self.controllers.version.define_kinds(server);
    }
}

fn starts_with(path: &Path, prefix: &str) -> bool {
    path.0.starts_with(&Path::dotted(prefix).0)
}

impl Tracing for Flux {
    fn may_reach_output(&self, input: &Key, path: &Path) -> bool {
        let is_address = || {
            ["spec.sourceRef", "spec.path", "spec.components"].iter().any(|field| starts_with(path, field))
        };
        match input.kind {
            Kind::Kustomization => starts_with(path, "spec") && !is_address(),
            Kind::HelmRelease | Kind::ResourceSet | Kind::ResourceSetInputProvider | Kind::FluxInstance => {
                starts_with(path, "spec")
            }
            _ => false,
        }
    }

    fn acts_after_helm(&self, path: &Path, _is_changed: bool) -> bool {
        starts_with(path, "spec.postRenderers") || starts_with(path, "spec.commonMetadata")
    }

    fn spec_field<'f>(&self, producer: &Key, field: &'f str) -> &'f str {
        match (producer.kind, field) {
            (Kind::HelmRelease, "patches" | "images") => "postRenderers",
            (_, "namespace") => "targetNamespace",
            _ => field,
        }
    }

    fn origin_labels(&self, producer: &Key) -> Map {
        resource::origin_labels(producer).labels
    }

    fn origin_of_release(&self, release: &Value, part: ReleasePart, _text: &str) -> Option<Path> {
        let fields = match part {
            ReleasePart::Name => [["spec", "releaseName"], ["metadata", "name"]],
            ReleasePart::Namespace => [["spec", "targetNamespace"], ["metadata", "namespace"]],
        };
        let is_set = |[parent, field]: &[&str; 2]| {
            release[*parent][*field].as_str().is_some_and(|text| !text.is_empty())
        };
        fields.into_iter().find(is_set).map(|field| Path::dotted(&field.join(".")))
    }

    fn tool_name(&self) -> &'static str {
        "Flux"
    }
}
