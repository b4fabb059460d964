//! Argo CD, as the scheduler sees it.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::Arc;

use careen_cluster::apply::{self, Side, Wants};
use careen_cluster::front_end::{
    AnyJob, Cluster, Entry, FrontEnd, Job, PlanContext, Planned, Planner, Render, Role, Store, Tool, Tracing,
};
use careen_cluster::sources::LocalSources;
use careen_cluster::{
    Cause, Key, Output, Plan, Remark, RemarkKind, Resource, ResourceKind, Resources, SourceSummary,
    UsedVersion, VersionOrigin,
};
use careen_helm::{Chart, HelmVersion};
use careen_server::Schemas;
use careen_yaml::Value;

use crate::installation::{ArgoSettings, Installation, OwnRepository, SECRET_TYPE};
use crate::roots::{self, Root, RootsJob};
use crate::sync::ArgoRules;
use crate::{ArgoVersion, SourceType, application, kind, set};

/// The Argo CD front end, with what the caller says of the installation.
#[derive(Debug, Clone, Default)]
pub struct Argo {
    /// `None` takes the version that the repository installs, or else the newest.
    pub version: Option<ArgoVersion>,
    /// What the base of a comparison has in place of `version`, to plan an upgrade.
    pub base_version: Option<ArgoVersion>,
    /// The plugins that stand for a built-in type. Any other fails its Application.
    pub plugins: Vec<Plugin>,
    /// The roots of each installation that was [discovered](Self::discover), by what it is called. Any other entry
    /// is a folder that holds all that a person applies.
    pub roots: BTreeMap<String, Vec<Root>>,
}

/// A config management plugin that only runs what a built-in type would.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plugin {
    /// Its name, or `*` for any.
    pub name: String,
    /// What renders its sources in its place. Kustomize then has every option.
    pub stands_for: SourceType,
}

impl FromStr for Plugin {
    type Err = String;

    /// Reads `NAME=TYPE`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (name, stands_for) =
            text.split_once('=').ok_or("expected NAME=helm, NAME=kustomize or NAME=directory")?;
        Ok(Self { name: name.to_owned(), stands_for: stands_for.parse()? })
    }
}

/// Argo CD in one cluster, with what is needed to learn more of it as the cluster settles.
#[derive(Clone)]
struct InstalledArgo {
    installation: Installation,
    local: Arc<LocalSources>,
    /// Whether the roots' own settings have been read.
    has_observed: bool,
    /// Whether the roots do not show its namespace, as a made-up one does not.
    is_home_guessed: bool,
    /// Whether its version and settings are still to be guessed, from an Application that installs it.
    wants_a_guess: bool,
}

impl InstalledArgo {
    /// Takes the version that `outputs` install, or else the newest, unless one was given. Then reads the settings.
    /// Says whether they install one.
    fn read_installation<'o>(&mut self, outputs: impl Iterator<Item = &'o Output>, store: &Store) -> bool {
        let argo = &mut self.installation;
        let own_outputs = outputs.filter(|output| output.cluster.is_empty());
        let in_home =
            |object: &&Value| careen_cluster::objects::namespace_of(object, &argo.home) == argo.home;
        let objects = own_outputs.flat_map(|output| &output.objects).map(|object| &object.value);
        let installed = objects.filter(in_home).find_map(ArgoVersion::installed_by);
        if argo.version_origin == VersionOrigin::Default {
            argo.version = installed.unwrap_or(ArgoVersion::NEWEST);
        }
        argo.settings = Arc::new(ArgoSettings::read(store, &argo.home, argo.version));
        installed.is_some()
    }
}

/// The installation of `side`.
pub(crate) fn installation_of<'a>(side: &Side<'a>) -> Option<&'a Installation> {
    let tool: &dyn Any = side.tool();
    Some(&tool.downcast_ref::<InstalledArgo>()?.installation)
}

impl FrontEnd for Argo {
    fn kinds(&self) -> &'static [ResourceKind] {
        kind::ALL
    }

    fn resource(&self, object: &Value, namespace: &str) -> Option<Resource> {
        let mut resource = Resource::new(Key::among(kind::ALL, object, namespace)?, object);
        if resource.key.kind == kind::APPLICATION {
            resource.info = application::info_of(object);
        }
        Some(resource)
    }

    /// The scheduler finds out which Applications are only charts that print no others.
    fn may_be_late(&self, kind: ResourceKind) -> bool {
        kind == kind::APPLICATION
    }

    fn is_public(&self, secret: &Value, key: &str) -> bool {
        careen_kube::label(secret, SECRET_TYPE).is_some()
            && matches!(key, "name" | "server" | "project" | "type" | "enableOCI")
    }

    fn entry_key(&self, folder: &str) -> Key {
        Key::new(kind::ROOT, "", folder)
    }

    fn entry_job(&self, folder: &str) -> AnyJob {
        let roots = self.roots.get(folder).cloned();
        AnyJob::new(RootsJob::new(
            roots.unwrap_or_else(|| vec![Root::Manifests(folder.to_owned())]),
            self.roots.contains_key(folder),
        ))
    }

    fn tool(&self, entry: &Entry<'_>) -> Box<dyn Tool> {
        let given = if entry.role == Role::Base { self.base_version.or(self.version) } else { self.version };
        let version = given.unwrap_or(ArgoVersion::NEWEST);
        let home = entry.output.namespace.clone();
        let installation = Installation {
            settings: Arc::new(ArgoSettings::read(&Store::default(), &home, version)),
            home,
            version,
            version_origin: if given.is_some() { VersionOrigin::Given } else { VersionOrigin::Default },
            is_configured: false,
            plugins: self.plugins.clone().into(),
            assumes_the_rest: self.roots.contains_key(entry.folder)
                && !entry.renderer.settings.self_contained,
            own_repository: Arc::default(),
            latest_secrets: Arc::default(),
        };
        let mut producers = entry.output.resources.iter().filter(|resource| resource.key.kind.is_producer());
        Box::new(InstalledArgo {
            installation,
            local: Arc::clone(&entry.repository.local),
            has_observed: false,
            is_home_guessed: producers.all(|producer| roots::is_made_up(producer)),
            wants_a_guess: true,
        })
    }

    fn telling_words(&self) -> &'static [&'static str] {
        &["argoproj.io/v1", SECRET_TYPE, "argocd-cm"]
    }

    fn sources(&self, resource: &Resource, _resources: &dyn Resources) -> Vec<SourceSummary> {
        if resource.key.kind != kind::APPLICATION {
            return Vec::new();
        }
        let spec = &resource.value["spec"];
        let lone = spec["sourceHydrator"].get("drySource").unwrap_or(&spec["source"]);
        let several = spec["sources"].as_list().filter(|sources| !sources.is_empty());
        several.unwrap_or(std::slice::from_ref(lone)).iter().filter_map(summary_of_source).collect()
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
        apply::predict::<ArgoRules>(before, after, touched)
    }

    fn install(&self, side: &Side<'_>, schemas: &Schemas) -> Result<careen_cluster::Installation, Cause> {
        apply::install::<ArgoRules>(side, schemas)
    }
}

/// One source of an Application, as an inventory lists it. A chart is listed under its own address.
fn summary_of_source(source: &Value) -> Option<SourceSummary> {
    let mut url = careen_files::without_credentials(source["repoURL"].as_str()?);
    let chart = source["chart"].as_str().filter(|chart| !chart.is_empty());
    let protocol = match chart {
        _ if url.starts_with("oci://") => "oci",
        Some(_) if url.contains("://") => "helm",
        Some(_) => "oci",
        None => "git",
    };
    if let Some(chart) = chart {
        url = format!("{}/{chart}", url.trim_end_matches('/'));
    }
    let revision = source["targetRevision"].as_str().unwrap_or_default().to_owned();
    Some(SourceSummary { object: None, protocol, url, revision })
}

impl Tool for InstalledArgo {
    fn plan(&self, producer: &Resource, context: PlanContext<'_>) -> Planned {
        let argo = &self.installation;
        let mut planner = Planner::new(context);
        let job = if let Some(why) = argo.reason_to_ignore(producer).filter(|_| !roots::is_made_up(producer))
        {
            Ok(AnyJob::new(Ignored { why: Some(why) }))
        } else if producer.info.is_suspended {
            Ok(AnyJob::new(Ignored { why: None }))
        } else if producer.key.kind == kind::APPLICATION {
            application::plan(producer, argo, &mut planner).map(AnyJob::new)
        } else {
            Ok(AnyJob::new(set::plan(producer, argo, &planner)))
        };
        Planned { job, missing: planner.missing }
    }

    /// A person applies the roots, and no Application does.
    fn root(&self, side: &Side<'_>) -> apply::Root {
        let mut resource = Resource::made(Value::Null, Key::new(kind::ROOT, "", side.entry_folder()));
        resource.info.path = side.entry_folder().into();
        apply::Root { resource: Arc::new(resource), is_implied: true }
    }

    fn output_of_root(&self, side: &Side<'_>) -> Option<Arc<Output>> {
        Some(Arc::new(crate::sync::left_to_a_person(side)?))
    }

    fn observe(&mut self, store: &Store) {
        let argo = &mut self.installation;
        let written = || store.producers().filter(|producer| !roots::is_made_up(producer));
        if self.is_home_guessed
            && let Some(home) = roots::commonest(written().map(|producer| &*producer.key.namespace))
        {
            argo.home = home.into();
            self.is_home_guessed = false;
            self.has_observed = false;
        }
        if !self.has_observed {
            argo.settings = Arc::new(ArgoSettings::read(store, &argo.home, argo.version));
            self.has_observed = true;
        }
        if !argo.own_repository.is_known() {
            argo.own_repository = Arc::new(OwnRepository::shown_by(store.producers(), &self.local));
        }
    }

    fn seems_to_be_installed_by(&self, producer: &Resource) -> bool {
        let key = &producer.key;
        self.wants_a_guess
            && key.kind == kind::APPLICATION
            && (key.name.contains("argocd") || key.name.contains("argo-cd"))
    }

    fn guess_from_chart(&mut self, chart: &Chart) {
        let argo = &mut self.installation;
        if argo.version_origin == VersionOrigin::Default
            && let Some(version) = ArgoVersion::packaged_in(chart)
        {
            argo.version = version;
        }
    }

    fn guess_from_outputs(&mut self, outputs: &[Arc<Output>], store: &Store) {
        let is_installed = self.read_installation(outputs.iter().map(|output| &**output), store);
        self.wants_a_guess = !is_installed;
    }

    fn configured(&self, cluster: &Cluster<'_>) -> Option<Box<dyn Tool>> {
        let mut configured = Self { wants_a_guess: false, ..self.clone() };
        let is_installed = configured.read_installation(cluster.outputs(), &cluster.store);
        let argo = &mut configured.installation;
        if is_installed && argo.version_origin == VersionOrigin::Default {
            argo.version_origin = VersionOrigin::Repository;
        }
        // Settings that careen has not seen may well allow what the repository needs.
        let may_be_unseen = argo.assumes_the_rest
            || cluster.store.producers().any(|producer| cluster.has_failed(&producer.key));
        argo.is_configured = argo.settings.is_stated || !may_be_unseen;
        Some(Box::new(configured))
    }

    fn is_strict(&self) -> bool {
        self.installation.is_configured
    }

    fn version(&self) -> Option<UsedVersion> {
        let Installation { version, version_origin, .. } = &self.installation;
        Some(UsedVersion { program: "Argo CD", version: version.to_string(), origin: *version_origin })
    }

    fn helm_version(&self) -> Option<HelmVersion> {
        Some(self.installation.version.helm())
    }

    fn namespace(&self) -> &str {
        &self.installation.home
    }

    fn define_kinds(&self, server: &mut Schemas) {
        let ArgoVersion { major, minor } = self.installation.version;
        crate::definitions::define_kinds(major, minor, server);
    }
}

/// The job of a producer that the controllers leave alone.
#[derive(Debug, PartialEq)]
struct Ignored {
    /// What to warn of, unless the producer itself asks for this.
    why: Option<String>,
}

impl Job for Ignored {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let mut output = Output::default();
        if let Some(why) = &self.why {
            render.sources.warnings.push(why.clone());
            output.remarks.push(Remark {
                kind: RemarkKind::NotFollowed,
                message: why.clone(),
                object: None,
                location: None,
            });
        }
        Ok(output)
    }
}
