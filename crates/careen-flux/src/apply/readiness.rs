//! When a producer is ready: what it waits for before it applies, and after.

use careen_cluster::apply::{Lack, Order, Phase, Stop, has_failure};
use careen_cluster::sources::Tree;
use careen_cluster::{Address, Cause, Key, Problem, ProblemKind, Resource, Status};
use careen_kube::Identity;
use careen_yaml::{Map, Text, Value};

use crate::Kind;
use crate::apply::{Producer, Simulation, sources};
use crate::expressions::{Readiness, ready_expr};
use crate::kind::Reference;

/// One entry of `dependsOn`.
struct Dependency<'r> {
    key: Key,
    ready_expr: Option<&'r str>,
}

/// The entries of `dependsOn`. A ResourceSet may wait for anything that the cluster has, so its own are
/// left out.
fn dependencies(producer: &Resource) -> Vec<Dependency<'_>> {
    let own = &producer.key;
    let mut found = Vec::new();
    if matches!(own.kind, Kind::Kustomization | Kind::HelmRelease) {
        for entry in producer.value["spec"]["dependsOn"].as_list().unwrap_or_default() {
            let mut key = own.sibling(own.kind, entry["name"].as_str().unwrap_or_default());
            if let Some(namespace) = entry["namespace"].as_str().filter(|namespace| !namespace.is_empty()) {
                key.namespace = namespace.into();
            }
            found.push(Dependency { key, ready_expr: entry["readyExpr"].as_str() });
        }
    }
    found
}

fn waits_for_all(producer: &Resource) -> bool {
    producer.value["spec"]["wait"].as_bool() == Some(true)
}

/// The objects that `healthChecks` names, each as an object with nothing but its identity. `wait` overrides them.
fn health_checks(producer: &Resource) -> Vec<Value> {
    if waits_for_all(producer) {
        return Vec::new();
    }
    let mut objects = Vec::new();
    for check in producer.value["spec"]["healthChecks"].as_list().unwrap_or_default() {
        let metadata = Map::from_iter(["name", "namespace"].map(|field| (field, check[field].clone())));
        // Flux takes a check with no version for one of a workload.
        let api_version = check.get("apiVersion").cloned().unwrap_or("apps/v1".into());
        let object = Map::from_iter([
            ("apiVersion", api_version),
            ("kind", check["kind"].clone()),
            ("metadata", metadata.into()),
        ]);
        objects.push(object.into());
    }
    objects
}

/// The producer that a health check names, if it names one.
fn checked_producer(check: &Value, cluster: &Text) -> Option<Key> {
    let key = Kind::key_of(check, "")?;
    if key.kind.is_producer() { Some(key.in_cluster(cluster)) } else { None }
}

/// The producers that must be ready for `producer` to be. `children` are those that it renders.
pub(crate) fn awaited_by(producer: &Resource, children: &[Key]) -> Vec<Key> {
    let mut awaited = Vec::from_iter(dependencies(producer).into_iter().map(|dependency| dependency.key));
    let cluster = producer.target_cluster();
    for check in health_checks(producer) {
        awaited.extend(checked_producer(&check, &cluster));
    }
    if waits_for_all(producer) {
        awaited.extend_from_slice(children);
    }
    awaited
}

/// How `producer` stops for want of a dependency. `None` if all that it depends on is ready.
pub(super) fn wait_for_dependencies(simulation: &mut Simulation<'_>, producer: &Resource) -> Option<Stop> {
    let dependencies = dependencies(producer);
    for dependency in &dependencies {
        simulation.agenda.note_waiter(dependency.key.clone(), &producer.key);
    }
    let mut first = None;
    let mut problems = Vec::new();
    for dependency in dependencies {
        let key = &dependency.key;
        let Err(problem) = is_met(simulation, producer, &dependency) else {
            if simulation.phase == Phase::Base && !simulation.producers.contains_key(key) {
                simulation.note_guess(&producer.key, key);
            }
            continue;
        };
        // A mistake in the list is reported although an earlier entry is not ready either.
        if first.is_none() || (problem.is_some() && problems.is_empty()) {
            first = Some(dependency.key);
        }
        problems.extend(problem.map(|problem| *problem));
    }
    Some(Stop { status: Status::Blocked(first?), problems })
}

/// Checks one dependency of `producer`.
///
/// The error has a problem where waiting will not help and no other producer is at fault.
fn is_met(
    simulation: &Simulation<'_>,
    producer: &Resource,
    dependency: &Dependency<'_>,
) -> Result<(), Option<Box<Problem>>> {
    let key = &dependency.key;
    let Some(awaited) = simulation.producers.get(key) else {
        if simulation.is_probably_there(&producer.key, key) {
            return Ok(());
        }
        if simulation.side.resource(key).is_some() {
            return Err(None);
        }
        let missing = ProblemKind::Render(Cause::MissingDependency(key.clone()));
        return Err(Some(Problem::failure(missing, String::new()).into()));
    };
    let never = |message: String| Err(Some(Problem::failure(ProblemKind::NeverReady, message).into()));
    if awaited.status.is_none() {
        return Err(None);
    }
    if let Some(expression) = dependency.ready_expr {
        return match ready_expr(expression, &producer.value, &with_status(awaited)) {
            Readiness::Ready | Readiness::Unknown => Ok(()),
            Readiness::NotReady(_) if !awaited.may_be_ready() => Err(None),
            Readiness::NotReady(why) => never(format!("the readyExpr for {key} is not met: {why}")),
        };
    }
    if !awaited.may_be_ready() {
        return Err(None);
    }
    if awaited.resource.info.is_suspended
        && (!awaited.has_run || is_left_at_old_commit(simulation, awaited, producer))
    {
        return never(format!("depends on {key}, which is suspended and so never reaches the new commit"));
    }
    Ok(())
}

/// Whether `waiter` waits for ever, as the `suspended` dependency stays at an older commit.
///
/// A Kustomization waits until a dependency with the same source has applied that source's revision.
fn is_left_at_old_commit(simulation: &Simulation<'_>, suspended: &Producer, waiter: &Resource) -> bool {
    let source_of = |producer: &Resource| {
        let reference: Reference = careen_yaml::from_value(&producer.value["spec"]["sourceRef"]).ok()?;
        Some(reference.seen_from(&producer.key))
    };
    let key = &suspended.resource.key;
    if key.kind != Kind::Kustomization || source_of(&suspended.resource) != source_of(waiter) {
        return false;
    }
    let sourced = sources::plan_with_sources(simulation, waiter);
    let moves = sourced.job.as_ref().is_ok_and(|job| job.manifests().is_some_and(Tree::is_under_review));
    match (simulation.phase, simulation.base) {
        (Phase::FirstInstall, _) => moves,
        (_, Some(base)) => {
            // One that this change suspends may apply the commit first.
            let was_suspended = base.producers.get(key).is_some_and(|old| old.resource.info.is_suspended);
            moves
                && (was_suspended || simulation.order == Order::Lucky)
                && sourced.files.revision() != base.side.repository().revision()
        }
        _ => false,
    }
}

/// Ends the reconciliation of a producer that has applied its objects.
pub(super) fn check_health(simulation: &mut Simulation<'_>, key: &Key) {
    let Some(producer) = simulation.producers.get(key) else { return };
    let resource = producer.resource.clone();
    let mut problems = producer.problems.clone();
    let mut awaited = Vec::new();
    if waits_for_all(&resource) || (key.kind == Kind::HelmRelease && producer.awaits_health) {
        let resources = producer.inventory.values().flat_map(|item| &item.resources);
        awaited.extend(resources.map(|child| child.key.clone()).filter(|child| child.kind.is_producer()));
    }
    let cluster = resource.target_cluster();
    for check in health_checks(&resource) {
        problems.extend(check_object(simulation, key, &cluster, &check, &mut awaited));
    }
    for other in awaited.into_iter().filter(|other| other != key) {
        simulation.agenda.note_waiter(other.clone(), key);
        if simulation.producers.get(&other).is_some_and(|other| !other.may_be_ready()) {
            let message = format!("health check failed: {other} does not become ready");
            problems.push(Problem::failure(ProblemKind::Unhealthy(other), message));
        }
    }
    let is_unhealthy = has_failure(&problems);
    if let Some(producer) = simulation.producers.get_mut(key) {
        producer.awaits_health = is_unhealthy;
    }
    simulation.conclude(key, if is_unhealthy { Status::Failed } else { Status::Ready }, problems);
}

/// The problem with one health check. A producer that it names is added to `awaited`.
///
/// careen cannot know whether a workload becomes healthy, only whether it is there.
fn check_object(
    simulation: &mut Simulation<'_>,
    key: &Key,
    cluster: &Text,
    check: &Value,
    awaited: &mut Vec<Key>,
) -> Option<Problem> {
    let mut identity = Identity::of(check);
    let is_namespaced = simulation.scopes.is_namespaced(check["apiVersion"].as_str()?, identity.kind);
    if is_namespaced == Some(false) {
        identity.namespace = "";
    }
    let address = Address::new(cluster, identity);
    simulation.agenda.note_checker(address.clone(), key);
    if simulation.live.get(&address).is_some() {
        awaited.extend(checked_producer(check, cluster));
        return None;
    }
    let is_generated = Kind::key_of(check, "")
        .is_some_and(|key| simulation.store.rendered(&key.in_cluster(cluster)).is_some());
    if !simulation.judges(key) || is_generated || careen_kube::holds_placeholder(check) {
        return None;
    }
    if is_namespaced == Some(true) && identity.namespace.is_empty() {
        let message =
            format!("health check failed: {identity} is namespace scoped, but namespace is not set");
        return Some(Problem::failure(ProblemKind::RefusedByController, message));
    }
    simulation.weigh(Lack::Object(address), format!("health check failed: {identity} is not found"))
}

/// The producer with the `status` that its controller would give it.
fn with_status(producer: &Producer) -> Value {
    let generation = Value::Int(1);
    let ready = Map::from_iter([
        ("type", Value::from("Ready")),
        ("status", if producer.may_be_ready() { "True" } else { "False" }.into()),
        ("observedGeneration", generation.clone()),
    ]);
    let status = Map::from_iter([
        ("conditions", vec![Value::from(ready)].into()),
        ("observedGeneration", generation.clone()),
    ]);
    let mut object = producer.resource.value.clone();
    object.make_map().slot("metadata").make_map().insert("generation", generation);
    object.make_map().insert("status", status);
    object
}
