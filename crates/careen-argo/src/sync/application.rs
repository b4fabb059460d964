//! The application controller: it compares what an Application renders with the cluster, and decides whether to sync.

use std::sync::Arc;

use careen_cluster::apply::{Inventory, Item, Phase, Stop};
use careen_cluster::{Address, Note, Problem, ProblemKind, Reason, Resource, Status};
use foldhash::HashSet;

use super::operation::Operation;
use super::options::SyncOptions;
use super::rendering::Rendering;
use super::{Producer, Simulation, delete, ending_with, ignore, reasons};
use crate::application::ApplicationJob;
use crate::set::{SetJob, owner_of};

/// How an Application differs from the cluster.
#[derive(Default)]
pub(super) struct Difference {
    /// Each object that it renders, as a sync would send it.
    pub items: Vec<Arc<Item>>,
    /// The addresses of those that are out of sync.
    pub out_of_sync: HashSet<Address>,
    /// The live objects that it tracks and no longer renders.
    pub extra: Vec<Arc<Item>>,
}

pub(super) fn reconcile(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    before: &Producer,
    rendering: &Rendering,
) -> Stop {
    let Some(job) = rendering.application() else { return ending_with(Vec::new()) };
    let options = SyncOptions::of(resource);
    let mut difference = compare(simulation, resource, job, before, rendering);
    let mut warnings = rendering.warnings.clone();
    for assumption in &job.assumptions {
        warnings.push(Problem::warning(ProblemKind::MissingReference, assumption));
    }
    spare(simulation, rendering.hooks.iter(), &reasons::HOOK_STARTS_NO_SYNC);

    let operation = Operation::new(simulation, resource, job, before);
    // Before the change every Application has been synced, by hand if need be.
    if simulation.phase == Phase::Merge {
        if !options.is_automated() && !is_synced_by_its_set(simulation, resource, job) {
            let changed =
                difference.items.iter().filter(|item| difference.out_of_sync.contains(&item.address));
            spare(simulation, changed.chain(&difference.extra), &reasons::NEEDS_MANUAL_SYNC);
            return ending_with(warnings);
        }
        if !options.automates("prune") {
            spare(simulation, difference.extra.iter(), &reasons::PRUNING_IS_OFF);
            difference.extra.clear();
        }
        // New `managedNamespaceMetadata` makes an Application out of sync by itself.
        let marks_namespace = !options.namespace_metadata().is_null()
            && operation.namespace_to_create(simulation, &difference).is_some();
        if difference.out_of_sync.is_empty() && difference.extra.is_empty() && !marks_namespace {
            return ending_with(warnings);
        }
        note_doubts(simulation, resource, job, &difference);
        if difference.items.is_empty() && !options.automates("allowEmpty") {
            let message = "auto-sync will wipe out all resources, so it is skipped; set `automated.allowEmpty` if that is meant";
            return Stop::failed(Problem::failure(ProblemKind::RefusedByController, message));
        }
    }

    let mut stop = operation.run(simulation, &difference, &rendering.hooks);
    if stop.status == Status::Failed {
        simulation.keep_what_a_running_cluster_has(&resource.key, &difference.items, &stop.problems);
    }
    stop.problems.extend(warnings);

    let mut inventory = Inventory::clone(&before.inventory);
    inventory.extend(difference.items.iter().map(|item| (item.address.clone(), Arc::clone(item))));
    let is_wanted = HashSet::from_iter(difference.items.iter().map(|item| &item.address));
    inventory.retain(|address, item| match simulation.live.get(address) {
        Some(live) if live.owner.as_ref() == Some(&resource.key) => {
            // An object that was refused keeps the form that it had.
            *item = Arc::clone(&live.item);
            true
        }
        Some(_) => is_wanted.contains(address) && stop.status == Status::Ready,
        None => false,
    });
    super::set_inventory(simulation, &resource.key, inventory);
    stop
}

fn compare(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    job: &ApplicationJob,
    before: &Producer,
    rendering: &Rendering,
) -> Difference {
    let respects_ignored = SyncOptions::of(resource).has("RespectIgnoreDifferences=true");
    let mut difference = Difference::default();
    for item in rendering.items.iter() {
        let mut sent = Arc::clone(item);
        let live = simulation.live.get(&item.address).map(|live| Arc::clone(&live.item));
        let is_in_sync = match live {
            None => false,
            Some(_) if simulation.phase != Phase::Merge => false,
            Some(_) if simulation.is_applied(before, item) => true,
            Some(live) => {
                let kept = ignore::keeping_ignored_fields(resource, job, &live, item);
                let is_in_sync = simulation.stores_the_same(&live, &kept);
                if kept.sent != item.sent {
                    simulation.journal.spared.insert(item.address.clone(), reasons::IGNORED_DIFFERENCE);
                    if respects_ignored {
                        sent = Arc::new(kept);
                    }
                }
                is_in_sync
            }
        };
        if !is_in_sync {
            difference.out_of_sync.insert(item.address.clone());
        }
        difference.items.push(sent);
    }

    let rendered =
        HashSet::from_iter(rendering.items.iter().chain(rendering.hooks.iter()).map(|item| &item.address));
    for address in before.inventory.keys().filter(|address| !rendered.contains(address)) {
        if address.cluster != rendering.output.cluster {
            simulation.journal.spared.insert(address.clone(), reasons::IN_FORMER_CLUSTER);
        } else {
            difference.extra.extend(delete::tracked_by(simulation, &resource.key, address));
        }
    }
    difference
}

/// Notes what may keep a sync from happening as the plan shows it.
fn note_doubts(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    job: &ApplicationJob,
    difference: &Difference,
) {
    let mut note = |text| simulation.journal.notes.insert(Note { producer: resource.key.clone(), text });
    if job.project.has_sync_window_for(&resource.key.name, &job.cluster, &job.namespace) {
        note("has a sync window in its project, so it is synced only at a time that the windows allow");
    }
    let mut changed = difference.items.iter().filter(|item| difference.out_of_sync.contains(&item.address));
    if changed.any(|item| ignore::has_unread_expression(resource, job, item)) {
        note(
            "ignores differences by a jq expression that careen cannot follow, so an update that is shown may not happen",
        );
    }
}

/// Whether the set that made `application` syncs it, as a step of a rolling sync.
fn is_synced_by_its_set(simulation: &Simulation<'_>, application: &Resource, job: &ApplicationJob) -> bool {
    let set = owner_of(application).and_then(|set| simulation.producers.get(&set));
    set.is_some_and(|set| SetJob::syncs_in_steps(&set.resource.value["spec"], &job.settings))
}

/// Notes why `items` stay as they are, unless something happens to them after all.
pub(super) fn spare<'i>(
    simulation: &mut Simulation<'_>,
    items: impl Iterator<Item = &'i Arc<Item>>,
    reason: &Reason,
) {
    for item in items {
        simulation.journal.spared.insert(item.address.clone(), reason.clone());
    }
}
