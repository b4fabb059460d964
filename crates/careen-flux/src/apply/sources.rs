//! What a controller asks before it renders: that it may use the source, and that the source has an artifact.

use std::sync::Arc;

use careen_cluster::apply::{Consulted, Lack, Phase, Sender, Stop};
use careen_cluster::front_end::AnyJob;
use careen_cluster::{
    Cause, Key, PlanError, Problem, ProblemKind, Repository, Resource, ResourceKind, Resources,
};
use careen_yaml::Value;

use crate::Kind;
use crate::apply::Simulation;
use crate::apply::markers::is_suspended;
use crate::expressions::{check_health_exprs, check_ready_expr};
use crate::front_end::controllers_of;
use crate::kind::Reference;

/// A producer's job, with the state of the repository that its sources have.
pub(crate) struct Sourced<'a> {
    pub job: Result<AnyJob, PlanError>,
    pub consulted: Vec<Key>,
    /// The base's, if a suspended source holds it there.
    pub files: &'a Repository,
    /// The failure, if a source was suspended before it had fetched anything.
    pub without_artifact: Option<Problem>,
}

fn is_source(kind: ResourceKind) -> bool {
    kind.group() == "source.toolkit.fluxcd.io"
}

/// The source that a Kustomization or HelmRelease names itself.
fn source_of(producer: &Resource) -> Option<Key> {
    let spec = &producer.value["spec"];
    let written = [&spec["sourceRef"], &spec["chartRef"], &spec["chart"]["spec"]["sourceRef"]];
    let reference: Reference =
        careen_yaml::from_value(written.into_iter().find(|field| !field.is_null())?).ok()?;
    Some(reference.seen_from(&producer.key))
}

/// Plans `producer` with its sources as the cluster has them, which for a suspended one is as it last fetched.
pub(super) fn plan_with_sources<'a>(simulation: &Simulation<'a>, producer: &Resource) -> Sourced<'a> {
    let Consulted { job, consulted } = simulation.side.plan(producer, &simulation.store);
    let mut sourced = Sourced { job, consulted, files: simulation.side.repository(), without_artifact: None };
    let is_stopped = |source: &&Arc<Resource>| {
        // An OCI HelmRepository only holds an address.
        is_source(source.key.kind)
            && is_suspended(source)
            && source.value["spec"]["type"].as_str() != Some("oci")
    };
    let stopped = sourced.consulted.iter().filter_map(|key| simulation.store.rendered(key)).find(is_stopped);
    let Some(source) = stopped.map(|source| source.key.clone()) else { return sourced };
    let no_artifact = || {
        let message = format!("Source artifact not found: {source} is suspended, and has never fetched one");
        Some(Problem::failure(ProblemKind::RefusedByController, message))
    };
    match simulation.base.map(|base| (base, base.store.rendered(&source))) {
        None if simulation.phase == Phase::FirstInstall && simulation.settings().self_contained => {
            sourced.without_artifact = no_artifact();
        }
        None => {}
        Some((_, None)) => sourced.without_artifact = no_artifact(),
        // One that this change suspends has fetched the commit already.
        Some((base, Some(old))) => {
            let held = WithOldSource { resources: &simulation.store, old };
            sourced.job = simulation.side.plan(producer, &held).job;
            if is_suspended(old) {
                sourced.files = base.side.repository();
            }
        }
    }
    sourced
}

/// The suspended source that keeps `producer` from the change, if one does.
pub(super) fn suspended_source(simulation: &Simulation<'_>, producer: &Resource) -> Option<Key> {
    let is_suspended = |key: &Key| simulation.store.rendered(key).is_some_and(|source| is_suspended(source));
    source_of(producer).filter(is_suspended)
}

/// How a Kustomization stops for want of its source.
///
/// kustomize-controller looks for the source before the dependencies, so a missing one fails a producer that waits.
pub(super) fn missing_source(simulation: &mut Simulation<'_>, producer: &Resource) -> Option<Stop> {
    if producer.key.kind != Kind::Kustomization {
        return None;
    }
    let source = source_of(producer)?;
    simulation.agenda.note_reader(source.clone(), &producer.key);
    if let Some(Err(cause @ Cause::Source(_))) = simulation.side.settled(&producer.key)
        && !cause.is_unknowable()
    {
        return Some(simulation.stop_for(&producer.key, cause.clone()));
    }
    if simulation.store.get(&source).is_some() {
        return None;
    }
    match simulation.side.plan(producer, &simulation.store).job {
        Err(PlanError::Missing(key)) if key == source => {
            Some(simulation.stop_for(&producer.key, PlanError::Missing(key).into()))
        }
        _ => None,
    }
}

/// What the controller's own flags and gates, or its compiler of expressions, say against the spec.
pub(super) fn refusal_by_controller(simulation: &Simulation<'_>, producer: &Resource) -> Option<Problem> {
    let key = &producer.key;
    let spec = &producer.value["spec"];
    let flags = match key.kind {
        Kind::Kustomization => &controllers_of(simulation.side).kustomize,
        Kind::HelmRelease => &controllers_of(simulation.side).helm,
        _ => return None,
    };
    let refusal = |message: String| Some(Problem::failure(ProblemKind::RefusedByController, message));
    for entry in spec["dependsOn"].as_list().unwrap_or_default() {
        if let Some(expression) = entry["readyExpr"].as_str()
            && let Err(message) = check_ready_expr(expression)
        {
            return refusal(message);
        }
    }
    if let Err(message) = check_health_exprs(spec) {
        return refusal(message);
    }
    if !key.cluster.is_empty() {
        // The controllers of another cluster have flags of their own.
        return None;
    }
    let source = source_of(producer)?;
    let is_off = |gate: Option<bool>| gate.map_or(simulation.settings().self_contained, |is_on| !is_on);
    if flags.no_cross_namespace_refs && source.namespace != key.namespace {
        return refusal(format!(
            "can't access {source}: cross-namespace references have been blocked by --no-cross-namespace-refs"
        ));
    }
    if source.kind == Kind::ExternalArtifact && is_off(flags.external_artifact) {
        return refusal(format!("can't access {source}: the ExternalArtifact feature gate is disabled"));
    }
    if !spec["decryption"]["serviceAccountName"].is_null() && is_off(flags.object_level_workload_identity) {
        return refusal(
            "`spec.decryption.serviceAccountName` needs the ObjectLevelWorkloadIdentity feature gate".into(),
        );
    }
    None
}

/// The problems with the Secrets and ConfigMaps that `producer` needs in order to apply anything.
pub(super) fn preconditions(
    simulation: &mut Simulation<'_>,
    producer: &Resource,
    sender: &Sender,
) -> Vec<Problem> {
    let key = &producer.key;
    let spec = &producer.value["spec"];
    let named = |kind: ResourceKind, reference: &Value| Some(key.sibling(kind, reference["name"].as_str()?));
    let credentials = [
        named(Kind::Secret, &spec["decryption"]["secretRef"]),
        named(Kind::Secret, &spec["kubeConfig"]["secretRef"]),
        named(Kind::ConfigMap, &spec["kubeConfig"]["configMapRef"]),
    ];
    let mut problems = Vec::new();
    for needed in credentials.into_iter().flatten() {
        simulation.agenda.note_reader(needed.clone(), key);
        // Keys and kubeconfigs are seldom in the repository, so their absence deserves no warning.
        let was_there = simulation.base.is_some_and(|base| base.store.rendered(&needed).is_some());
        if sender.is_judged
            && simulation.store.get(&needed).is_none()
            && (was_there || simulation.is_complete(&key.cluster))
        {
            problems.extend(simulation.weigh(Lack::Input(needed.clone()), format!("{needed} not found")));
        }
    }
    if !simulation.assumed.is_empty() {
        let consulted = simulation.side.plan(producer, &simulation.store).consulted;
        problems.extend(consulted.iter().filter_map(|input| simulation.order_warning(input)));
    }
    problems
}

/// The cluster's objects, with one source as it was when it last fetched.
struct WithOldSource<'r> {
    resources: &'r dyn Resources,
    old: &'r Arc<Resource>,
}

impl Resources for WithOldSource<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        if *key == self.old.key { Some(Arc::clone(self.old)) } else { self.resources.get(key) }
    }

    fn list(&self, kind: ResourceKind, namespace: &str) -> Vec<Arc<Resource>> {
        self.resources.list(kind, namespace)
    }
}
