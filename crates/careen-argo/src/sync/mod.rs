//! How Argo CD's controllers sync, prune and delete. Only these modules read its options and finalizers.
//!
//! The authority is a recording of the real controllers, Argo CD 3.5 on Kubernetes 1.34.

mod application;
mod delete;
mod ignore;
mod operation;
mod options;
mod reasons;
mod rendering;
mod root;
mod set;

use std::sync::Arc;

use careen_cluster::apply::{self, ApplyRules, Inventory, Item, LiveProducer, Prepared, Sender, Stop};
use careen_cluster::{Address, Key, Loss, Output, Problem, Resource, Status};

pub(crate) use self::delete::FINALIZER;
use self::rendering::Rendering;
pub(crate) use self::root::left_to_a_person;
use crate::installation::SECRET_TYPE;
use crate::kind;

/// A cluster that runs Argo CD, with the clusters that it syncs to.
type Simulation<'a> = apply::Simulation<'a, ArgoRules>;

/// An Application or a set in that cluster, or its roots.
type Producer = LiveProducer<ArgoRules>;

/// Argo CD's rules of syncing, and what its controllers remember of a cluster.
#[derive(Clone, Default)]
pub(crate) struct ArgoRules {
    /// The objects that Applications have yet to prune, in the lucky order.
    postponed: Vec<Pruning>,
}

/// An object that an Application no longer renders.
#[derive(Clone)]
struct Pruning {
    application: Key,
    address: Address,
    /// The render that lacks it.
    output: Arc<Output>,
}

/// What a controller remembers of one producer.
#[derive(Clone, Default)]
pub(crate) struct State {
    /// Its latest render, synced or not.
    rendering: Option<Rendering>,
    /// Whether it has acted on that render, and not failed.
    is_settled: bool,
    /// Whether it is taken as synced without having been rendered.
    is_unrendered: bool,
    /// The objects that its hooks have left.
    hook_objects: Vec<Address>,
}

/// A reconciliation that is ready to be committed.
pub(crate) enum Work {
    Apply(Rendering),
    /// The change does not touch it, and it is only a chart that nothing else needs.
    LeaveUnrendered,
}

impl ApplyRules for ArgoRules {
    type State = State;
    type Work = Work;

    const MISSING_NAMESPACE: &'static str =
        "has no namespace; set it here or in `spec.destination.namespace`";

    fn bootstrap(simulation: &mut Simulation<'_>) {
        let root = simulation.side.root().resource;
        simulation
            .producers
            .insert(root.key.clone(), Producer { is_implied: true, ..Producer::new(&root, 0) });
        simulation.wake(&root.key);
    }

    fn start_merge(simulation: &mut Simulation<'_>) {
        let head = simulation.side;
        simulation.live.define_kinds_of(head.tool());
        let mut due = Vec::new();
        for (key, producer) in &simulation.producers {
            let is_unchanged = match (&producer.state.rendering, head.settled(key)) {
                (Some(old), Some(Ok(new))) => Arc::ptr_eq(&old.output, new) && producer.state.is_settled,
                _ => producer.state.is_unrendered && rendering::is_unrendered_in(head, &producer.resource),
            };
            if !is_unchanged {
                due.push(key.clone());
            }
        }
        for key in &due {
            simulation.wake(key);
        }
    }

    fn obstacle(simulation: &mut Simulation<'_>, key: &Key) -> Option<Stop> {
        let is_skipped = simulation.producers.get(key)?.resource.info.is_suspended;
        if is_skipped { Some(Stop { status: Status::Suspended, problems: Vec::new() }) } else { None }
    }

    fn prepare(simulation: &Simulation<'_>, producer: &Producer) -> Prepared<Self> {
        rendering::prepare(simulation, producer)
    }

    fn removes_from(work: &Work, inventory: &Inventory) -> bool {
        let Work::Apply(rendering) = work else { return false };
        rendering.items.iter().filter(|item| inventory.contains_key(&item.address)).count() < inventory.len()
    }

    fn commit(simulation: &mut Simulation<'_>, resource: &Resource, work: Work) {
        let key = &resource.key;
        let Some(producer) = simulation.producers.get_mut(key) else { return };
        let Work::Apply(rendering) = work else {
            producer.state.is_unrendered = true;
            return simulation.conclude(key, Status::Ready, Vec::new());
        };
        let before = producer.clone();
        producer.state.rendering = Some(rendering.clone());
        producer.state.is_unrendered = false;
        // A spec that has arrived meanwhile has yet to be judged.
        producer.judges_everything = producer.resource.value != resource.value;

        let Stop { status, problems } = if is_up_to_date(simulation, &before, &rendering) {
            ending_with(before.problems)
        } else if key.kind == kind::APPLICATION {
            application::reconcile(simulation, resource, &before, &rendering)
        } else if key.kind == kind::APPLICATION_SET {
            set::reconcile(simulation, resource, &before, &rendering)
        } else {
            root::apply(simulation, &before, &rendering)
        };
        if let Some(producer) = simulation.producers.get_mut(key) {
            producer.state.is_settled = status == Status::Ready;
            producer.has_run = true;
        }
        simulation.conclude(key, status, problems);
    }

    fn finish_postponed(simulation: &mut Simulation<'_>) -> bool {
        let postponed = std::mem::take(&mut simulation.rules.postponed);
        for pruning in &postponed {
            delete::finish_pruning(simulation, pruning);
        }
        !postponed.is_empty()
    }

    fn finalize(simulation: &mut Simulation<'_>, producer: &Producer) {
        if producer.resource.key.kind == kind::APPLICATION {
            delete::finalize_application(simulation, producer);
        } else {
            set::finalize(simulation, producer);
        }
    }

    fn judge_unapplied(
        simulation: &Simulation<'_>,
        sender: &Sender,
        producer: &Resource,
        output: &Arc<Output>,
    ) -> Vec<Problem> {
        let rendering = Rendering::new(simulation, producer, None, Arc::clone(output));
        let items = rendering.items.iter().chain(rendering.hooks.iter());
        items.flat_map(|item| simulation.judge_alone(sender, item)).collect()
    }

    fn is_unrendered(state: &State) -> bool {
        state.is_unrendered
    }

    fn advice_on_immutable(_producer: &Resource) -> &'static str {
        "Give the object a new name, or the sync options `Force=true,Replace=true` to have it deleted and made again."
    }
}

/// Whether `producer` has acted on this very render with this very spec, and its objects are all still there.
fn is_up_to_date(simulation: &Simulation<'_>, producer: &Producer, rendering: &Rendering) -> bool {
    let is_same =
        producer.state.rendering.as_ref().is_some_and(|known| Arc::ptr_eq(&known.output, &rendering.output));
    let is_there = |address: &Address| simulation.live.get(address).is_some();
    let has_failed_since = apply::has_failure(&producer.problems);
    is_same
        && producer.state.is_settled
        && !has_failed_since
        && !producer.judges_everything
        && producer.inventory.keys().all(is_there)
}

/// Stores `item` for `owner`.
fn write(simulation: &mut Simulation<'_>, owner: &Key, item: &Arc<Item>) {
    let is_news = describes_a_place(item)
        && simulation.live.get(&item.address).is_none_or(|live| !live.item.is_same_as(item));
    simulation.write(owner, item);
    if is_news {
        wake_all(simulation);
    }
}

/// Deletes the object at `address`, and all that goes with it.
fn remove(simulation: &mut Simulation<'_>, address: &Address, loss: Loss) {
    let is_news = simulation.live.get(address).is_some_and(|live| describes_a_place(&live.item));
    simulation.delete(address, loss);
    if is_news {
        wake_all(simulation);
    }
}

/// Whether `item` is the Secret of a cluster or of a repository, which any producer may name.
fn describes_a_place(item: &Item) -> bool {
    careen_kube::label(&item.sent, SECRET_TYPE).is_some() && !crate::application::hooks::is_hook(&item.sent)
}

fn wake_all(simulation: &mut Simulation<'_>) {
    for key in Vec::from_iter(simulation.producers.keys().filter(|key| key.kind != kind::ROOT).cloned()) {
        simulation.wake(&key);
    }
}

/// The end of a reconciliation that has found `problems`.
fn ending_with(problems: Vec<Problem>) -> Stop {
    Stop { status: if apply::has_failure(&problems) { Status::Failed } else { Status::Ready }, problems }
}

/// Notes what `key` now holds.
fn set_inventory(simulation: &mut Simulation<'_>, key: &Key, inventory: Inventory) {
    if let Some(producer) = simulation.producers.get_mut(key) {
        producer.inventory = Arc::new(inventory);
    }
}
