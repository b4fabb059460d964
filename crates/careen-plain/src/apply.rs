//! What `helm upgrade --install` and `kubectl apply --prune` do, both server-side.

use std::sync::Arc;

use careen_cluster::apply::helm::Parts;
use careen_cluster::apply::{
    self, ApplyRules, Inventory, LiveProducer, Phase, Prepared, Sending, Stop, has_failure,
};
use careen_cluster::{Loss, Reason, Resource, Status};
use careen_server::Apply;

use crate::CHART;

type Simulation<'a> = apply::Simulation<'a, PlainRules>;

#[derive(Clone, Default)]
pub(crate) struct PlainRules;

const CRD_IS_INSTALLED: Reason =
    Reason::ByRule("Helm creates what is in `crds/` only on an install; apply it by hand");

impl ApplyRules for PlainRules {
    type State = ();
    type Work = Parts;

    fn bootstrap(simulation: &mut Simulation<'_>) {
        simulation.publish(&simulation.side.root().resource, None);
    }

    /// The one producer keeps its objects, even where its folder has moved.
    fn start_merge(simulation: &mut Simulation<'_>) {
        let (Some(base), Some((old_key, mut producer))) = (simulation.base, simulation.producers.pop_first())
        else {
            return;
        };
        producer.resource = simulation.side.root().resource;
        let key = producer.resource.key.clone();
        simulation.producers.insert(key.clone(), producer);
        match (base.side.settled(&old_key), simulation.side.settled(&key)) {
            (Some(Ok(before)), Some(Ok(after))) if Arc::ptr_eq(before, after) => {}
            _ => simulation.wake(&key),
        }
    }

    fn prepare(simulation: &Simulation<'_>, producer: &LiveProducer<Self>) -> Prepared<Self> {
        Prepared { consulted: Vec::new(), work: parts_of(simulation, &producer.resource) }
    }

    fn commit(simulation: &mut Simulation<'_>, producer: &Resource, parts: Parts) {
        let (key, sender) = (&producer.key, simulation.sender(producer));
        let is_upgrade = simulation.phase == Phase::Merge;
        let action = if is_upgrade { "upgrade" } else { "install" };
        let mut problems = Vec::new();
        if is_upgrade {
            simulation
                .journal
                .spared
                .extend(parts.crds.iter().map(|crd| (crd.address.clone(), CRD_IS_INSTALLED)));
        } else {
            problems = simulation.apply_manifests(&sender, &parts.crds);
        }
        simulation.spare_hooks(&parts.hooks, &Reason::HookDoesNotRun);
        problems.extend(simulation.run_hooks(&sender, &parts.hooks, &format!("pre-{action}")));
        if has_failure(&problems) {
            problems.extend(parts.manifests.iter().flat_map(|item| simulation.judge_alone(&sender, item)));
            return simulation.conclude(key, Status::Failed, problems);
        }
        problems.extend(simulation.apply_manifests(&sender, &parts.manifests));

        let inventory: Inventory =
            parts.manifests.into_iter().map(|item| (item.address.clone(), item)).collect();
        let Some(live) = simulation.producers.get_mut(key) else { return };
        if has_failure(&problems) {
            Arc::make_mut(&mut live.inventory).extend(inventory);
            return simulation.conclude(key, Status::Failed, problems);
        }
        let mut dropped = Inventory::clone(&live.inventory);
        dropped.retain(|address, _| !inventory.contains_key(address));
        live.inventory = Arc::new(inventory);
        for item in dropped.values() {
            if key.kind == CHART {
                simulation.delete_by_upgrade(key, item);
            } else {
                let how =
                    "it is no longer rendered, and the folder is taken to be applied with pruning".to_owned();
                simulation.delete(
                    &item.address,
                    Loss::ByRule { how, advice: "Apply without `--prune` to keep it." },
                );
            }
        }
        problems.extend(simulation.run_hooks(&sender, &parts.hooks, &format!("post-{action}")));
        simulation.conclude(
            key,
            if has_failure(&problems) { Status::Failed } else { Status::Ready },
            problems,
        );
    }
}

/// The objects that `producer` sends.
fn parts_of(simulation: &Simulation<'_>, producer: &Resource) -> Result<Parts, Stop> {
    let (side, key) = (simulation.side, &producer.key);
    if let Some(job) = side.job(key).and_then(|job| job.helm()).cloned() {
        let job = if simulation.phase == Phase::Merge { job.upgrade(false, None) } else { job };
        let answered = simulation.render_with_lookups(producer, job, side.repository(), None)?;
        return Ok(simulation.parts_of_action(key, &answered, side.repository(), Apply::ServerSide));
    }
    let output =
        side.settled(key).unwrap_or(side.entry()).map_err(|cause| simulation.stop_for(key, cause.clone()))?;
    let sending = Sending::new(simulation.scopes, output);
    let mut manifests =
        Vec::from_iter(output.objects.iter().map(|object| Arc::new(sending.item(object, Apply::ServerSide))));
    manifests.sort_by_key(|item| !item.address.is_namespace() && !item.address.is_crd());
    Ok(Parts { manifests, ..Parts::default() })
}
