//! The ApplicationSet controller: it creates, updates and deletes the Applications that a set generates.

use std::sync::Arc;

use careen_cluster::apply::{Inventory, Item, Phase, Stop, has_failure};
use careen_cluster::front_end::Planner;
use careen_cluster::{Address, Key, Note, PlanError, Problem, ProblemKind, Reason, RemarkKind, Resource};

use super::rendering::Rendering;
use super::{Producer, Simulation, ending_with, reasons};
use crate::application::Placement;
use crate::front_end::installation_of;
use crate::set::{NO_CLUSTER_SECRETS, SetJob};
use crate::spec::{ApplicationSpec, text_at};

pub(super) fn reconcile(
    simulation: &mut Simulation<'_>,
    set: &Resource,
    before: &Producer,
    rendering: &Rendering,
) -> Stop {
    let key = &set.key;
    let policy = policy_of(simulation, set);
    let sender = simulation.sender(set);
    let mut problems = Vec::new();
    if let Some(error) = &rendering.output.error {
        problems.extend(simulation.stop_for(key, error.clone()).problems);
    }
    let mut inventory = Inventory::clone(&before.inventory);
    let refusals = misplaced(simulation, &rendering.items);
    for (item, refusal) in rendering.items.iter().zip(refusals) {
        if let Some(error) = refusal {
            let stop = simulation.stop_for(key, error.into());
            problems.extend(stop.problems.into_iter().map(|problem| problem.about(item)));
            continue;
        }
        if simulation.is_applied(before, item) {
            continue;
        }
        let exists = simulation.live.get(&item.address).is_some();
        if exists && matches!(policy.as_str(), "create-only" | "create-delete") {
            simulation.journal.spared.insert(item.address.clone(), reasons::SET_MAY_NOT_UPDATE);
            continue;
        }
        let mut found = simulation.judge(&sender, item);
        found.extend(owned_by_another(simulation, key, item));
        if !has_failure(&found) {
            super::write(simulation, key, item);
            inventory.insert(item.address.clone(), Arc::clone(item));
        }
        problems.extend(found);
    }

    let generated = foldhash::HashSet::from_iter(rendering.items.iter().map(|item| &item.address));
    let reason_to_keep = if rendering.output.error.is_some() {
        Some(Reason::Fails(key.clone()))
    } else if has_new_doubt(before, rendering) {
        Some(reasons::GENERATOR_IS_UNANSWERED)
    } else if matches!(policy.as_str(), "create-only" | "create-update") {
        Some(reasons::SET_MAY_NOT_DELETE)
    } else {
        None
    };
    for address in before.inventory.keys().filter(|address| !generated.contains(address)) {
        if let Some(reason) = &reason_to_keep {
            simulation.journal.spared.insert(address.clone(), reason.clone());
        } else {
            inventory.remove(address);
            delete_if_own(simulation, key, address);
        }
    }
    super::set_inventory(simulation, key, inventory);
    if simulation.phase == Phase::Merge && unanswered(rendering).next().is_some() {
        let text = "has a generator that the repository cannot answer, so the change may reach more Applications than are shown";
        simulation.journal.notes.insert(Note { producer: key.clone(), text });
    }
    ending_with(problems)
}

/// A removed set's Applications go with it, whatever its policy, since it is their owner.
pub(super) fn finalize(simulation: &mut Simulation<'_>, set: &Producer) {
    for address in set.inventory.keys() {
        delete_if_own(simulation, &set.resource.key, address);
    }
}

fn delete_if_own(simulation: &mut Simulation<'_>, set: &Key, address: &Address) {
    if simulation.live.get(address).is_some_and(|live| live.owner.as_ref() == Some(set)) {
        super::remove(simulation, address, reasons::dropped_by(set));
    }
}

/// What the controller may do to the Applications of `set`. Before the change it has done all.
fn policy_of(simulation: &Simulation<'_>, set: &Resource) -> String {
    let policy = match installation_of(simulation.side).map(|argo| argo.settings.set_policy.as_str()) {
        _ if simulation.phase != Phase::Merge => "sync",
        Some("") | None => text_at(&set.value["spec"]["syncPolicy"], "applicationsSync"),
        Some(policy) => policy,
    };
    policy.to_owned()
}

/// For each Application, why its project or its destination does not exist, if one does not.
fn misplaced(simulation: &Simulation<'_>, applications: &[Arc<Item>]) -> Vec<Option<PlanError>> {
    let side = simulation.side;
    let Some(argo) = installation_of(side) else { return vec![None; applications.len()] };
    let mut planner = Planner::new(side.renderer().plan_context(&simulation.store, side.repository()));
    let secrets = argo.secrets(&planner);
    let mut errors = Vec::new();
    for application in applications {
        let spec = ApplicationSpec::read(&application.sent["spec"]).map_err(PlanError::Invalid);
        errors.push(spec.and_then(|spec| Placement::of(&spec, &secrets.clusters, argo, &mut planner)).err());
    }
    errors
}

/// The problem if another set owns an Application of this name.
fn owned_by_another(simulation: &Simulation<'_>, set: &Key, item: &Item) -> Option<Problem> {
    let owner = simulation
        .live
        .get(&item.address)?
        .owner
        .as_ref()
        .filter(|owner| owner.kind == set.kind && *owner != set)?;
    Some(
        Problem::failure(ProblemKind::RefusedByController, format!("is already owned by {owner}"))
            .about(item),
    )
}

/// The warnings about the generators that have no answer.
fn unanswered(rendering: &Rendering) -> impl Iterator<Item = &String> {
    let remarks = rendering.output.remarks.iter();
    remarks.filter(|remark| remark.kind == RemarkKind::UnansweredGenerator).map(|remark| &remark.message)
}

/// Whether a generator has lost its answer, or is new and has none, so that it may give what others no longer do.
fn has_new_doubt(before: &Producer, rendering: &Rendering) -> bool {
    let Some(earlier) = &before.state.rendering else { return false };
    let job = earlier.job.as_ref().and_then(|job| job.downcast::<SetJob>());
    // To remove the last cluster Secret is a real change.
    let had_clusters = job.is_some_and(SetJob::has_cluster_secrets);
    let is_new = |message: &String| unanswered(earlier).all(|known| known != message);
    unanswered(rendering).any(|message| is_new(message) && !(had_clusters && message == NO_CLUSTER_SECRETS))
}
