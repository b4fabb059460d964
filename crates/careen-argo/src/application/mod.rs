//! Renders an Application: each of its sources with Helm, Kustomize or neither, and then Argo CD's own steps.

mod directory;
mod environment;
mod helm;
pub(crate) mod hooks;
mod job;
mod kustomize;
mod marks;
mod source;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::front_end::Planner;
use careen_cluster::objects::ProducerInfo;
use careen_cluster::sources::Tree;
use careen_cluster::{PlanError, Resource, ResourceKind};
use careen_yaml::{Text, Value};

pub(crate) use self::directory::{read_manifests, without_lists};
pub(crate) use self::job::ApplicationJob;
pub(crate) use self::source::merge_patch;
use self::source::{Place, PlannedSource};
use crate::installation::{Clusters, Installation, KnownCluster, Project, Repositories};
use crate::spec::{ApplicationSpec, Destination, WrittenSource, raw_sources, text_at, texts_of};

/// What the scheduler and the reports need to know of `application`.
pub(crate) fn info_of(application: &Value) -> ProducerInfo {
    let spec = &application["spec"];
    let destination: Destination = careen_yaml::from_value(&spec["destination"]).unwrap_or_default();
    let path = raw_sources(spec).map(|source| text_at(source, "path")).find(|path| !path.is_empty());
    ProducerInfo {
        destination: KnownCluster::assumed(&destination).display_name(),
        path: path.unwrap_or_default().into(),
        is_suspended: careen_kube::annotation(application, "argocd.argoproj.io/skip-reconcile")
            == Some("true"),
        target_namespace: destination.namespace,
        creates_namespace: texts_of(&spec["syncPolicy"]["syncOptions"])
            .any(|option| option == "CreateNamespace=true"),
        ..ProducerInfo::default()
    }
}

/// The project and the cluster of an Application.
pub(crate) struct Placement {
    pub project: Project,
    pub cluster: KnownCluster,
    /// What was taken to exist, in words.
    pub assumptions: Vec<String>,
}

impl Placement {
    /// Finds those that `spec` names. An ApplicationSet makes no Application for which this fails.
    pub(crate) fn of(
        spec: &ApplicationSpec,
        clusters: &Clusters,
        argo: &Installation,
        planner: &mut Planner<'_>,
    ) -> Result<Self, PlanError> {
        let mut assumptions = Vec::new();
        let project = match Project::find(&spec.project, argo, planner) {
            Err(PlanError::Missing(project)) if argo.assumes_the_rest => {
                assumptions.push(format!("nothing renders {project}, so it is taken to allow everything"));
                Project::permissive(&spec.project)
            }
            found => found?,
        };
        if let Some(cluster) = clusters.find(&spec.destination)? {
            return Ok(Self { project, cluster, assumptions });
        }
        planner.missing.absent = true;
        let cluster = KnownCluster::assumed(&spec.destination);
        let name = if cluster.name.is_empty() { &cluster.server } else { &cluster.name };
        let lack = format!("nothing renders a Secret for the cluster {name}");
        if !argo.assumes_the_rest && !planner.context.settings.allow_missing.contains(&ResourceKind::SECRET) {
            return Err(PlanError::Invalid(format!(
                "{lack}; if it was added by hand, pass its Secret with --supply"
            )));
        }
        assumptions.push(format!("{lack}, so it is taken to have been added by hand"));
        Ok(Self { project, cluster, assumptions })
    }
}

/// The job of `application`.
pub(crate) fn plan(
    application: &Resource,
    argo: &Installation,
    planner: &mut Planner<'_>,
) -> Result<ApplicationJob, PlanError> {
    let key = &application.key;
    let spec = ApplicationSpec::of(application)?;
    let secrets = argo.secrets(planner);
    let placement = Placement::of(&spec, &secrets.clusters, argo, planner)?;
    let written = spec.sources();
    check_project(application, &spec, &written, &placement, argo)?;

    let repositories = Repositories::new(&argo.own_repository, &secrets.others);
    let mut sources = Vec::new();
    let mut lent = BTreeMap::new();
    for source in written {
        check_source(&source, spec.has_several_sources())?;
        let place = Place::of(&source, &repositories, planner.context)?;
        if spec.has_several_sources() {
            lend(&source, &place, &mut lent)?;
        }
        if !source.text("path").is_empty() || !source.text("chart").is_empty() {
            sources.push(PlannedSource { written: source, place });
        }
    }
    let settings = planner.context.settings;
    Ok(ApplicationJob {
        key: key.clone(),
        instance: argo.instance_name(key),
        namespace: spec.destination.namespace.clone(),
        project: placement.project,
        cluster: placement.cluster,
        assumptions: placement.assumptions,
        sources,
        lent: if spec.has_several_sources() { Some(lent) } else { None },
        repositories,
        settings: Arc::clone(&argo.settings),
        plugins: Arc::clone(&argo.plugins),
        version: argo.version,
        helm_version: settings.helm_version.clone().unwrap_or_else(|| argo.version.helm()),
        kube_version: settings.kube_version.clone(),
        draws_anew: false,
    })
}

fn check_project(
    application: &Resource,
    spec: &ApplicationSpec,
    sources: &[WrittenSource],
    Placement { project, cluster, assumptions }: &Placement,
    argo: &Installation,
) -> Result<(), PlanError> {
    let refusal = |what: String| {
        Err(PlanError::Invalid(format!("{what} is not permitted in project '{}'", project.name)))
    };
    let namespace = &application.key.namespace;
    let is_known = assumptions.is_empty() && !crate::roots::is_made_up(application);
    if *namespace != argo.home && is_known && !project.permits_application_in(namespace) {
        return refusal(format!("an Application in the namespace {namespace}"));
    }
    for source in sources {
        let url = source.text("repoURL");
        if !project.permits_source(url) {
            return refusal(format!("application repo {}", careen_files::without_credentials(url)));
        }
    }
    if !project.permits_destination(cluster, &spec.destination.namespace) {
        return refusal(format!(
            "the destination {} with the namespace '{}'",
            cluster.server, spec.destination.namespace
        ));
    }
    Ok(())
}

fn check_source(source: &WrittenSource, is_one_of_several: bool) -> Result<(), PlanError> {
    let field = &source.field;
    let has = |name: &str| !source.text(name).is_empty();
    if !has("repoURL") || !(has("path") || has("chart") || (is_one_of_several && has("ref"))) {
        return Err(PlanError::Invalid(format!("{field} needs `repoURL`, and either `path` or `chart`")));
    }
    if has("chart") && !has("targetRevision") {
        return Err(PlanError::Invalid(format!("{field}.targetRevision is required for a chart")));
    }
    Ok(())
}

/// Notes the files that `source` lends to the others, if it has a `ref`.
fn lend(
    source: &WrittenSource,
    place: &Place,
    lent: &mut BTreeMap<Text, Option<Tree>>,
) -> Result<(), PlanError> {
    let name = source.text("ref");
    if name.is_empty() {
        return Ok(());
    }
    let invalid = |why: &str| Err(PlanError::Invalid(format!("{}.ref: `{name}` {why}", source.field)));
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')) {
        return invalid("may have only letters, digits, `_` and `-`");
    }
    let tree = match place {
        Place::Git(tree) | Place::Artifact(tree) => Some(tree.clone()),
        Place::Chart(_) => None,
    };
    if lent.insert(name.into(), tree).is_some() {
        invalid("is the name of another source too")
    } else {
        Ok(())
    }
}
