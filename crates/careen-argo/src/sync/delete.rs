//! Pruning, and what becomes of an Application's objects when it is removed.

use std::sync::Arc;

use careen_cluster::apply::{Item, Order, Phase};
use careen_cluster::{Address, Key, Note, Reason};
use careen_kube::annotation;

use super::operation::Operation;
use super::options::SyncOptions;
use super::{Producer, Pruning, Simulation, reasons};
use crate::application::hooks::SyncPhase;
use crate::spec::texts_of;

/// With this finalizer, or one under it, an Application's objects are deleted with it.
pub(crate) const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// The live object at `address`, if it has the mark of `application`. Otherwise this notes why it stays.
pub(super) fn tracked_by(
    simulation: &mut Simulation<'_>,
    application: &Key,
    address: &Address,
) -> Option<Arc<Item>> {
    let live = simulation.live.get(address)?;
    let reason = if address.is_crd() {
        reasons::CRD_IS_NOT_TRACKED
    } else if live.owner.as_ref() != Some(application) {
        reasons::HELD_BY_ANOTHER
    } else {
        return Some(Arc::clone(&live.item));
    };
    simulation.journal.spared.insert(address.clone(), reason);
    None
}

/// Prunes an object now, or in the lucky order once every other Application could have taken it over.
pub(super) fn prune(simulation: &mut Simulation<'_>, application: &Key, address: &Address) {
    let Some(rendering) =
        simulation.producers.get(application).and_then(|producer| producer.state.rendering.as_ref())
    else {
        return;
    };
    let pruning = Pruning {
        application: application.clone(),
        address: address.clone(),
        output: Arc::clone(&rendering.output),
    };
    if simulation.phase == Phase::Merge && simulation.order == Order::Lucky {
        simulation.rules.postponed.push(pruning);
    } else {
        finish_pruning(simulation, &pruning);
    }
}

pub(super) fn finish_pruning(
    simulation: &mut Simulation<'_>,
    Pruning { application, address, output }: &Pruning,
) {
    let Some(producer) = simulation.producers.get_mut(application) else { return };
    // With a later render it has decided anew.
    if producer.state.rendering.as_ref().is_none_or(|latest| !Arc::ptr_eq(&latest.output, output)) {
        return;
    }
    Arc::make_mut(&mut producer.inventory).remove(address);
    if tracked_by(simulation, application, address).is_some() {
        super::remove(simulation, address, reasons::pruned_by(application));
    }
}

/// Runs the hooks for a deletion, and deletes the objects of a removed Application if it has the finalizer.
pub(super) fn finalize_application(simulation: &mut Simulation<'_>, producer: &Producer) {
    let application = &*producer.resource;
    let key = &application.key;
    if producer.state.is_unrendered {
        return simulation.want(|wants| {
            wants.deleted.insert(key.clone());
        });
    }
    let run_hooks = |simulation: &mut Simulation<'_>, phase| {
        if let Some(rendering) = &producer.state.rendering
            && let Some(job) = rendering.application()
            && simulation.phase == Phase::Merge
        {
            Operation::new(simulation, application, job, producer).run_hooks(
                simulation,
                &rendering.hooks,
                phase,
            );
        }
    };
    let mut finalizers = texts_of(&application.value["metadata"]["finalizers"]);
    let cascades =
        simulation.phase != Phase::Merge || finalizers.any(|finalizer| finalizer.starts_with(FINALIZER));
    let options = SyncOptions::of(application);
    let mut tracked = Vec::new();
    for address in producer.inventory.keys().chain(&producer.state.hook_objects) {
        tracked.extend(tracked_by(simulation, key, address));
    }
    let awaits_confirmation =
        cascades && tracked.iter().any(|item| options.holds_for(&item.sent, "Delete=confirm"));
    if awaits_confirmation {
        let text =
            "stays until someone confirms its deletion, by `Delete=confirm`, and then its objects go too";
        simulation.journal.notes.insert(Note { producer: key.clone(), text });
    }

    run_hooks(simulation, SyncPhase::PreDelete);
    for item in tracked {
        let reason = if !cascades {
            reasons::HAS_NO_FINALIZER
        } else if awaits_confirmation {
            reasons::AWAITS_CONFIRMATION
        } else if options.holds_for(&item.sent, "Delete=false") {
            reasons::MARKED_AGAINST_DELETION
        } else if annotation(&item.sent, "helm.sh/resource-policy") == Some("keep") {
            Reason::KeptByPolicy
        } else {
            super::remove(simulation, &item.address, reasons::deleted_with(key));
            continue;
        };
        simulation.journal.spared.insert(item.address.clone(), reason);
    }
    if !awaits_confirmation {
        run_hooks(simulation, SyncPhase::PostDelete);
    }
}
