//! A Kustomization's `spec.ignore`: fields that keep the value that the cluster has.

use std::sync::Arc;

use careen_cluster::Resource;
use careen_cluster::apply::{FieldStep, Item, Phase};
use careen_yaml::Value;

use crate::apply::{Simulation, reasons};

/// `item` as it is sent, with the live object's values at the paths that `producer` ignores.
pub(super) fn keeping_ignored_fields(
    simulation: &mut Simulation<'_>,
    producer: &Resource,
    item: &Arc<Item>,
) -> Arc<Item> {
    let rules = producer.value["spec"]["ignore"].as_list().unwrap_or_default();
    if rules.is_empty() || simulation.phase != Phase::Merge {
        return Arc::clone(item);
    }
    let Some(live) = simulation.live.get(&item.address) else { return Arc::clone(item) };
    if live.item.is_same_as(item) {
        return Arc::clone(item);
    }

    let mut kept = item.unchecked_copy();
    for rule in rules {
        if !rule["target"].is_null() && !crate::target::selects(&rule["target"], &item.sent).unwrap_or(false)
        {
            continue;
        }
        for pointer in rule["paths"].as_list().unwrap_or_default().iter().filter_map(Value::as_str) {
            kept.copy_field_from(&live.item, &FieldStep::of_pointer(pointer));
        }
    }
    if kept.sent == item.sent {
        return Arc::clone(item);
    }
    simulation.journal.spared.insert(item.address.clone(), reasons::IGNORED_FIELD);
    Arc::new(kept)
}
