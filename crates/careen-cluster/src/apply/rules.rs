//! What a front end says of its controllers.

use std::sync::Arc;

use super::{Inventory, LiveProducer, Problem, Reason, Sender, Simulation, Status};
use crate::{Key, Output, Resource};

/// How one tool's controllers wait, apply and delete. A value of the type holds what they remember of a
/// whole cluster.
///
/// A reconciliation has three parts. [`Self::obstacle`] says whether it starts at all, [`Self::prepare`]
/// renders and changes nothing, and [`Self::commit`] writes.
pub trait ApplyRules: Clone + Default + Send + Sync + 'static {
    /// What a controller remembers of one producer.
    type State: Clone + Default + Send + Sync;

    /// A reconciliation that is ready to be committed.
    type Work: Send;

    /// What to say of an object that needs a namespace and has none.
    const MISSING_NAMESPACE: &'static str = "has no namespace";

    /// Puts the root in place, as installing the tool does.
    fn bootstrap(simulation: &mut Simulation<'_, Self>);

    /// Wakes the producers that have something to do, now that the sources have the head's commit.
    fn start_merge(simulation: &mut Simulation<'_, Self>);

    /// What keeps the producer `key` from starting to reconcile, if anything does.
    fn obstacle(_simulation: &mut Simulation<'_, Self>, _key: &Key) -> Option<Stop> {
        None
    }

    /// Plans and renders `producer`. Several of these run side by side.
    fn prepare(simulation: &Simulation<'_, Self>, producer: &LiveProducer<Self>) -> Prepared<Self>;

    /// Whether `work` drops any object of `inventory`. In the unlucky order, such work goes first.
    fn removes_from(_work: &Self::Work, _inventory: &Inventory) -> bool {
        false
    }

    /// Writes and deletes, and ends with [`Simulation::conclude`].
    fn commit(simulation: &mut Simulation<'_, Self>, producer: &Resource, work: Self::Work);

    /// Does what was put off until no producer is due. Says whether there was anything.
    fn finish_postponed(_simulation: &mut Simulation<'_, Self>) -> bool {
        false
    }

    /// What the controller does when `producer` is deleted.
    fn finalize(_simulation: &mut Simulation<'_, Self>, _producer: &LiveProducer<Self>) {}

    /// The account as which `producer` acts, if it may not do everything.
    fn account(_simulation: &Simulation<'_, Self>, _producer: &Resource) -> Option<careen_yaml::Text> {
        None
    }

    /// What is wrong with the objects of a producer that never gets its turn.
    fn judge_unapplied(
        _simulation: &Simulation<'_, Self>,
        _sender: &Sender,
        _producer: &Resource,
        _output: &Arc<Output>,
    ) -> Vec<Problem> {
        Vec::new()
    }

    /// Whether a producer is taken as installed without having been rendered.
    fn is_unrendered(_state: &Self::State) -> bool {
        false
    }

    /// Why the objects of a ready `producer` are not what the head renders, if they are not.
    fn held_back(_simulation: &Simulation<'_, Self>, producer: &LiveProducer<Self>) -> Option<Reason> {
        producer.held_back.clone()
    }

    /// How to change a field that cannot be updated, in an object of `producer` that holds no data.
    fn advice_on_immutable(_producer: &Resource) -> &'static str {
        "Give the object a new name, or delete it by hand before the upgrade."
    }
}

/// What [`ApplyRules::prepare`] comes to.
pub struct Prepared<R: ApplyRules> {
    /// The objects that were looked for. A change to any of them wakes the producer again.
    pub consulted: Vec<Key>,
    /// What is to be committed, unless the reconciliation ends here.
    pub work: Result<R::Work, Stop>,
}

/// The end of a reconciliation that changes nothing.
pub struct Stop {
    /// What the producer is left with.
    pub status: Status,
    /// Why.
    pub problems: Vec<Problem>,
}

impl Stop {
    /// A failure of the producer's own.
    pub fn failed(problem: Problem) -> Self {
        Self { status: Status::Failed, problems: vec![problem] }
    }
}
