//! How kustomize-controller applies, forces and prunes. flux-operator uses the same library, and so the same rules.

use std::sync::Arc;

use careen_cluster::apply::{Inventory, Item, Order, Phase, Sender, Sending, has_failure};
use careen_cluster::{Address, Key, Loss, Output, Problem, ProblemKind, Reason, Resource, Status};
use careen_server::Apply;
use rayon::prelude::*;

use super::markers::Markers;
use super::{Work, encryption, ignore};
use crate::Kind;
use crate::apply::{Producer, Simulation, readiness, reasons, sources};

/// A producer's output, ready to be applied.
#[derive(Clone)]
pub(crate) struct Rendering {
    pub output: Arc<Output>,
    pub items: Arc<[Arc<Item>]>,
    /// The objects that are marked so that Flux does not touch them.
    left_alone: Vec<Address>,
    /// What the controller says before it sends anything.
    pub problems: Vec<Problem>,
}

/// A group of objects that are applied together, before the next group.
///
/// Each stage is tried as a dry run, and applied only if the server takes all of it.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Definitions,
    Classes,
    Rest,
}

impl Stage {
    fn of(address: &Address) -> Self {
        if address.is_crd() || address.is_namespace() || address.id.kind == "ClusterRole" {
            Self::Definitions
        } else if address.id.kind.ends_with("Class") {
            Self::Classes
        } else {
            Self::Rest
        }
    }
}

/// How `object` is sent. The controller passes most built-in kinds through their Go types, which drops
/// unknown fields.
fn way_of_applying(object: &careen_yaml::Value) -> Apply {
    match object["kind"].as_str() {
        Some("Role" | "ClusterRole" | "CustomResourceDefinition" | "APIService") => Apply::ServerSide,
        _ => Apply::ThroughGoTypes,
    }
}

/// Makes the objects of `output` ready to be applied, as the controller of `producer` would send them.
pub(super) fn rendering(simulation: &Simulation<'_>, producer: &Resource, output: Arc<Output>) -> Rendering {
    let key = &producer.key;
    let markers = Markers::of(producer.key.kind);
    let decrypts = key.kind != Kind::Kustomization
        || !producer.value["spec"]["decryption"].is_null()
        || simulation.producers.get(key).is_some_and(|known| known.is_implied);
    let sending = Sending::new(simulation.scopes, &output);
    let mut items = Vec::new();
    let mut left_alone = Vec::new();
    let mut problems = Vec::new();
    if let Some(why) = &output.refusal {
        problems.push(Problem::failure(ProblemKind::RefusedByController, why));
    }
    for object in output.objects.iter().chain(&output.left_alone) {
        let mut item = sending.item(object, way_of_applying(&object.value));
        if !decrypts {
            problems.extend(encryption::keep_ciphertext(&mut item));
        }
        item.is_partly_unknown |= markers.merges(&object.value) && !simulation.is_complete(&output.cluster);
        if markers.leaves_alone(&object.value) {
            left_alone.push(item.address);
        } else {
            items.push(Arc::new(item));
        }
    }
    Rendering { items: items.into(), left_alone, problems, output }
}

/// Prepares the reconciliation of a producer that is not a release, and has the server check its objects.
pub(super) fn prepare_objects(simulation: &Simulation<'_>, producer: &Producer, output: Arc<Output>) -> Work {
    if let Some(known) = &producer.state.rendering
        && Arc::ptr_eq(&known.output, &output)
        && !producer.judges_everything
    {
        return Work::Apply(known.clone());
    }
    let rendering = rendering(simulation, &producer.resource, output);
    if simulation.judges(&producer.resource.key) {
        // The answers are kept with the items, for the commit.
        let needs_judging =
            |item: &&Arc<Item>| producer.judges_everything || !simulation.is_applied(producer, item);
        rendering.items.par_iter().filter(needs_judging).for_each(|item| drop(simulation.faults(item)));
    }
    Work::Apply(rendering)
}

/// Commits the reconciliation of a producer that is not a release: it applies stage by stage, then prunes.
pub(super) fn apply_objects(simulation: &mut Simulation<'_>, resource: &Resource, rendering: Rendering) {
    let key = &resource.key;
    let Some(producer) = simulation.producers.get(key).cloned() else { return };
    if key.kind == Kind::ArtifactGenerator {
        return publish_artifacts(simulation, &producer, rendering);
    }
    let sender = simulation.sender(resource);
    let mut problems = sources::preconditions(simulation, resource, &sender);
    if sender.is_judged {
        problems.extend(rendering.problems.iter().cloned());
    }
    let mut inventory = apply_in_stages(simulation, resource, &producer, &sender, &rendering, &mut problems);

    let has_failed = has_failure(&problems);
    if has_failed {
        simulation.keep_what_a_running_cluster_has(key, &rendering.items, &problems);
    }
    for address in &rendering.left_alone {
        simulation.journal.spared.insert(address.clone(), reasons::LEFT_ALONE);
        if let Some(item) = producer.inventory.get(address) {
            inventory.insert(address.clone(), Arc::clone(item));
        }
    }
    let Some(current) = simulation.producers.get_mut(key) else { return };
    current.state.rendering = Some(rendering);
    current.awaits_health = false;
    if has_failed {
        return simulation.conclude(key, Status::Failed, problems);
    }
    // A spec that arrived meanwhile has yet to be judged.
    current.judges_everything = current.resource.value != resource.value;
    current.has_run = true;
    current.problems = problems;
    let stale = producer.inventory.keys().filter(|address| !inventory.contains_key(address));
    let stale = Vec::from_iter(stale.cloned());
    current.inventory = Arc::new(inventory);
    plan_pruning(simulation, resource, stale);
}

/// Applies the stages up to the first that fails, and gives the objects of those that were tried.
fn apply_in_stages(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    producer: &Producer,
    sender: &Sender,
    rendering: &Rendering,
    problems: &mut Vec<Problem>,
) -> Inventory {
    let mut inventory = Inventory::new();
    for stage in [Stage::Definitions, Stage::Classes, Stage::Rest] {
        let items = rendering.items.iter().filter(|item| Stage::of(&item.address) == stage);
        if has_failure(problems) {
            // Flux stops here, but the user is told of every mistake at once.
            for item in items {
                if !simulation.is_applied(producer, item) {
                    problems.extend(simulation.judge_alone(sender, item));
                }
            }
            continue;
        }
        let mut to_write = Vec::new();
        for item in items {
            let item = ignore::keeping_ignored_fields(simulation, resource, item);
            if dry_run(simulation, resource, producer, sender, &item, problems) {
                to_write.push(Arc::clone(&item));
            }
            inventory.insert(item.address.clone(), item);
        }
        if !has_failure(problems) {
            for item in &to_write {
                simulation.write(&resource.key, item);
            }
        }
    }
    inventory
}

/// Tries `item` as a dry run, forcing it if need be. Says whether it is to be written.
fn dry_run(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    producer: &Producer,
    sender: &Sender,
    item: &Item,
    problems: &mut Vec<Problem>,
) -> bool {
    let markers = Markers::of(resource.key.kind);
    let live = simulation.live.get(&item.address);
    // A first install may apply an object more than once, and settles on its last form.
    let is_there = live
        .is_some_and(|live| simulation.phase == Phase::Merge || live.owner.as_ref() != Some(&resource.key));
    if is_there && markers.only_creates(&item.sent) {
        simulation.journal.spared.insert(item.address.clone(), reasons::ONLY_CREATED);
        return false;
    }
    let is_applied = simulation.is_applied(producer, item);
    if is_applied && !producer.judges_everything {
        return false;
    }
    let mut found = simulation.judge(sender, item);
    let forces = live.is_some_and(|live| markers.asks_for_force(&live.item.sent))
        || markers.asks_for_force(&item.sent)
        || resource.value["spec"]["force"].as_bool() == Some(true);
    // Flux takes any invalid object for one with an immutable field. The server decodes before it validates.
    let is_invalid =
        |problem: &Problem| matches!(problem.kind, ProblemKind::Server(code) if code.is_invalid());
    let refusals = Vec::from_iter(found.iter().filter(|problem| problem.fails));
    if let Some(first) = refusals.first()
        && forces
        && is_there
        && simulation.phase == Phase::Merge
        && refusals.iter().all(|problem| is_invalid(problem))
    {
        simulation.delete(&item.address, reasons::forced(&first.to_string()));
        found = simulation.judge(sender, item);
        problems.append(&mut found);
        return true;
    }
    problems.append(&mut found);
    !is_applied
}

/// Prunes the `stale` objects now, or in the lucky order once every other producer could have adopted them.
fn plan_pruning(simulation: &mut Simulation<'_>, resource: &Resource, stale: Vec<Address>) {
    let key = &resource.key;
    let prunes = key.kind != Kind::Kustomization || resource.value["spec"]["prune"].as_bool() == Some(true);
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    if prunes || simulation.phase != Phase::Merge {
        producer.state.stale.extend(stale);
    } else {
        for address in stale {
            simulation.journal.spared.insert(address, reasons::PRUNING_IS_OFF);
        }
    }
    producer.status = None;
    if simulation.phase == Phase::Merge
        && simulation.order == Order::Lucky
        && !producer.state.stale.is_empty()
    {
        simulation.rules.postponed.push(key.clone());
    } else {
        prune_and_check_health(simulation, key);
    }
}

/// Deletes what `key` no longer renders, and ends its reconciliation.
pub(super) fn prune_and_check_health(simulation: &mut Simulation<'_>, key: &Key) {
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    let stale = std::mem::take(&mut producer.state.stale);
    let inventory = Arc::clone(&producer.inventory);
    let is_last_reconciliation = producer.status.is_none();
    for address in stale.iter().filter(|address| !inventory.contains_key(address)) {
        collect(simulation, key, address, reasons::pruned_by(key));
    }
    if is_last_reconciliation {
        readiness::check_health(simulation, key);
    }
}

/// Deletes an object that `key` has applied, unless it is protected or another producer has taken it.
fn collect(simulation: &mut Simulation<'_>, key: &Key, address: &Address, loss: Loss) {
    let Some(live) = simulation.live.get(address) else { return };
    let holds_it = |other: &Key| {
        other.kind != Kind::HelmRelease
            && other != key
            && simulation.producers.get(other).is_some_and(|other| other.inventory.contains_key(address))
    };
    // Two Kustomizations that both hold an object label it in turn, and only the one in its label prunes it.
    let is_shared = live.owner.iter().chain(&live.earlier_owners).any(holds_it);
    let was_shared = simulation.base.is_some_and(|base| {
        live.owner
            .as_ref()
            .and_then(|owner| base.producers.get(owner))
            .is_some_and(|owner| owner.inventory.contains_key(address))
    });
    let is_own = match simulation.order {
        Order::Lucky => live.owner.as_ref() == Some(key) && !is_shared,
        Order::Unlucky => live.owner.as_ref() == Some(key) || was_shared,
    };
    if !is_own {
        simulation.journal.spared.insert(address.clone(), reasons::HELD_BY_ANOTHER);
    } else if simulation.phase == Phase::Merge && Markers::of(key.kind).forbids_pruning(&live.item.sent) {
        simulation.journal.spared.insert(address.clone(), reasons::MARKED_AGAINST_PRUNING);
    } else {
        simulation.delete(address, loss);
    }
}

/// What becomes of a deleted producer's objects. It goes by the spec that the cluster had.
pub(super) fn finalize_objects(simulation: &mut Simulation<'_>, producer: &Producer) {
    let key = &producer.resource.key;
    if key.kind == Kind::ArtifactGenerator {
        for artifact in producer.state.rendering.iter().flat_map(|rendering| &rendering.output.resources) {
            simulation.withdraw(artifact);
        }
        return;
    }
    let spared = reason_to_leave_objects(simulation, &producer.resource);
    for address in producer.inventory.keys().chain(&producer.state.stale) {
        match &spared {
            Some(reason) => {
                simulation.journal.spared.insert(address.clone(), reason.clone());
            }
            None => collect(simulation, key, address, reasons::deleted_with(key)),
        }
    }
}

/// Why a deleted producer leaves its objects in the cluster. `None` if they go with it.
fn reason_to_leave_objects(simulation: &Simulation<'_>, producer: &Resource) -> Option<Reason> {
    let key = &producer.key;
    let spec = &producer.value["spec"];
    if simulation.phase != Phase::Merge {
        return None;
    }
    if producer.info.is_suspended {
        return Some(Reason::RemovedWhileSuspended(key.clone()));
    }
    let policy = spec["deletionPolicy"].as_str();
    // flux-operator takes Flux away, and leaves what Flux had applied.
    if key.kind == Kind::FluxInstance || policy == Some("Orphan") {
        return Some(Reason::Orphaned(key.clone()));
    }
    let deletes = key.kind == Kind::ResourceSet
        || matches!(policy, Some("Delete" | "WaitForTermination"))
        || spec["prune"].as_bool() == Some(true);
    if deletes { None } else { Some(reasons::PRUNING_IS_OFF) }
}

/// Lets references find an ArtifactGenerator's artifacts. Its objects only record them, and have no effects.
fn publish_artifacts(simulation: &mut Simulation<'_>, producer: &Producer, rendering: Rendering) {
    let key = &producer.resource.key;
    let made = &rendering.output.resources;
    for earlier in producer.state.rendering.iter().flat_map(|earlier| &earlier.output.resources) {
        if made.iter().all(|artifact| artifact.key != earlier.key) {
            simulation.withdraw(earlier);
        }
    }
    for artifact in made {
        simulation.publish(artifact, Some(key));
    }
    if let Some(producer) = simulation.producers.get_mut(key) {
        producer.has_run = true;
        producer.state.rendering = Some(rendering);
    }
    simulation.conclude(key, Status::Ready, Vec::new());
}
