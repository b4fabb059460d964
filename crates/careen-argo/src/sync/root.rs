//! The roots. A person is taken to apply them again after a merge, without pruning, but for those that an
//! Application syncs.

use std::sync::Arc;

use careen_cluster::apply::{Inventory, Phase, Side, Stop, has_failure};
use careen_cluster::{Note, Object, Output};
use careen_kube::Identity;
use foldhash::HashSet;

use super::application::spare;
use super::rendering::Rendering;
use super::{Producer, Simulation, ending_with, reasons};

/// The objects that the Applications of one side sync to Argo CD's own cluster.
struct Synced<'a> {
    identities: HashSet<Identity<'a>>,
    home: &'a str,
}

impl<'a> Synced<'a> {
    fn of(side: &Side<'a>) -> Self {
        let outputs = side.outputs().map(|(_, output)| output).filter(|output| output.cluster.is_empty());
        let identities =
            outputs.flat_map(|output| &output.objects).map(|object| Identity::of(&object.value)).collect();
        Self { identities, home: side.tool().namespace() }
    }

    fn has(&self, object: &Object) -> bool {
        let identity = Identity::of(&object.value);
        self.identities.contains(&identity) || self.identities.contains(&identity.or_in(self.home))
    }
}

/// The roots of `side` that no Application syncs.
pub(crate) fn left_to_a_person(side: &Side<'_>) -> Option<Output> {
    let entry = side.entry().ok()?;
    let synced = Synced::of(side);
    let objects = entry.objects.iter().filter(|object| !synced.has(object)).cloned().collect();
    Some(Output::new(objects, &entry.namespace, side.renderer().front_end()))
}

pub(super) fn apply(simulation: &mut Simulation<'_>, before: &Producer, rendering: &Rendering) -> Stop {
    let key = &before.resource.key;
    let sender = simulation.sender(&before.resource);
    let synced = Synced::of(simulation.side);
    // Once Argo CD runs Applications, they make what they sync.
    let starts_things_off = simulation.phase != Phase::Merge || simulation.producers.len() == 1;
    let mut problems = Vec::new();
    let mut inventory = Inventory::new();
    let mut items = rendering.items.to_vec();
    items.sort_by_key(|item| !item.address.is_namespace() && !item.address.is_crd());
    for item in &items {
        let live = simulation.live.get(&item.address);
        let is_taken_over = live.is_some_and(|live| live.owner.as_ref().is_some_and(|owner| owner != key));
        if synced.has(&item.rendered) {
            // Its Application then judges it, and takes it over.
            if live.is_none() && starts_things_off && !item.resources.is_empty() {
                super::write(simulation, key, item);
            }
            continue;
        }
        inventory.insert(item.address.clone(), Arc::clone(item));
        if is_taken_over || simulation.is_applied(before, item) {
            continue;
        }
        let found = simulation.judge(&sender, item);
        if !has_failure(&found) {
            super::write(simulation, key, item);
        }
        problems.extend(found);
        if simulation.phase == Phase::Merge {
            let text =
                "is synced by no Application, so the plan takes it to be applied by hand after the merge";
            simulation.journal.notes.insert(Note { producer: key.clone(), text });
        }
    }
    if has_failure(&problems) {
        simulation.keep_what_a_running_cluster_has(key, &items, &problems);
    }
    let removed = before.inventory.values().filter(|item| !inventory.contains_key(&item.address));
    spare(simulation, removed, &reasons::WAS_APPLIED_BY_HAND);
    super::set_inventory(simulation, key, inventory);
    ending_with(problems)
}
