//! A Kustomization's `spec.ignore`: fields that keep the value that the cluster has.

use std::sync::Arc;

use careen_cluster::Resource;
use careen_cluster::apply::{Item, Phase};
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
            let steps = Vec::from_iter(
                pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")),
            );
            copy_at(&steps, &live.item.sent, &mut kept.sent);
            copy_at(&steps, &live.item.rendered.value, &mut kept.rendered.value);
        }
    }
    if kept.sent == item.sent {
        return Arc::clone(item);
    }
    simulation.journal.spared.insert(item.address.clone(), reasons::IGNORED_FIELD);
    Arc::new(kept)
}

/// Makes `to` the same as `from` at the end of `steps`, present or absent.
fn copy_at(steps: &[String], from: &Value, to: &mut Value) {
    let Some((step, rest)) = steps.split_first() else {
        *to = from.clone();
        return;
    };
    if let Value::List(items) = to {
        let position = step.parse().unwrap_or(usize::MAX);
        let original = from.as_list().unwrap_or_default().get(position);
        if let (Some(original), Some(item)) = (original, items.make_mut().get_mut(position)) {
            copy_at(rest, original, item);
        }
        return;
    }
    let original = from.get(step);
    if original.is_none() && to.get(step).is_none() {
        return;
    }
    if original.is_none() && rest.is_empty() {
        to.make_map().remove(step);
    } else {
        copy_at(rest, original.unwrap_or(&Value::Null), to.make_map().slot(step.as_str()));
    }
}
