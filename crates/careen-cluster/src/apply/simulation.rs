//! A cluster whose producers reconcile, turn by turn, until nothing changes.
//!
//! In each turn the due producers are *prepared* side by side, which renders and checks but changes
//! nothing. Then they *commit* one after another. So the result is the same on any number of threads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use careen_kube::Identity;
use careen_limits::Limit;
use careen_server::Schemas;
use careen_yaml::Text;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::agenda::Agenda;
use super::assumptions::{Assumption, Lack};
use super::cluster::{Item, Live, LiveObject};
use super::merge::Wants;
use super::{Address, Loss, Note, Problem, Reason, Reinstall, Scopes, Side, Status};
use crate::apply::{ApplyRules, Prepared, Stop};
use crate::front_end::Store;
use crate::{Cause, Key, Resource, Settings};

/// What a simulation stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The repository is applied to an empty cluster.
    FirstInstall,
    /// The same, to find the state before a change. What is suspended is taken as having run.
    Base,
    /// The cluster holds the base, and its sources move to the head.
    Merge,
}

/// The controllers run side by side, so either of these may happen, or anything between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// A producer gets its new spec before its new files, and nothing is pruned while another could adopt it.
    Lucky,
    /// A producer meets the new files with its old spec, and those that remove objects go first.
    Unlucky,
}

/// A cluster whose producers reconcile by the rules `R`.
#[derive(Clone)]
pub struct Simulation<'a, R: ApplyRules> {
    /// What it stands for.
    pub phase: Phase,
    /// The order in which its producers take their turns.
    pub order: Order,
    /// The state of the repository that its sources have.
    pub side: &'a Side<'a>,
    /// In a merge, the finished simulation of the base.
    pub base: Option<&'a Self>,
    /// In the base, the side that it is compared with.
    pub(crate) head: Option<&'a Side<'a>>,
    /// Which kinds are namespaced.
    pub scopes: &'a Scopes,
    /// The producers whose objects the server judges. `None` is all. It takes the others' as they are.
    pub(crate) judged: Option<&'a BTreeSet<Key>>,
    /// What it has found that it needs rendered, shared by all the simulations of one plan.
    pub(crate) wants: &'a Mutex<Wants>,
    /// The objects in the cluster.
    pub live: Live,
    /// What references find. It follows `live`.
    pub store: Store,
    /// The producers in the cluster.
    pub producers: BTreeMap<Key, LiveProducer<R>>,
    /// The producer that applies the entry folder, once the cluster is bootstrapped.
    pub root: Option<Key>,
    /// The producers that are due to reconcile.
    pub agenda: Agenda,
    /// What the controllers remember of the whole cluster.
    pub rules: R,
    /// What is lacking and is taken to be there, each with the reason.
    pub assumed: HashMap<Lack, Assumption>,
    /// References that nothing in the base answers, and that are taken to be valid.
    pub(super) guesses: HashSet<Guess>,
    /// What has happened so far.
    pub journal: Journal,
    /// How many reconciliations have changed the cluster and not failed.
    pub(crate) successes: usize,
}

/// A reference to something that the running cluster probably has, although nothing in the base renders it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Guess {
    producer: Key,
    /// What the producer names.
    missing: Key,
}

/// The objects that a producer has applied.
pub type Inventory = BTreeMap<Address, Arc<Item>>;

/// One producer in the cluster.
#[derive(Clone)]
pub struct LiveProducer<R: ApplyRules> {
    /// Its object, as the cluster has it now.
    pub resource: Arc<Resource>,
    /// How many producers are above it.
    pub depth: usize,
    /// Whether it is a root that nothing renders.
    pub is_implied: bool,
    /// Whether it was created in the merge, for the first time or again.
    pub is_new: bool,
    /// Whether careen could not render it, or what leads to it, in the base.
    pub was_unknown: bool,
    /// How its latest reconciliation ended. `None` while it is about to reconcile.
    pub status: Option<Status>,
    /// The problems of its latest reconciliation.
    pub problems: Vec<Problem>,
    /// Whether it has ever applied its objects, or is taken to have.
    pub has_run: bool,
    /// Whether it has applied them, and only a health check is left.
    pub awaits_health: bool,
    /// Whether its unchanged objects are to be judged again too.
    pub judges_everything: bool,
    /// The objects that it has applied and will delete.
    pub inventory: Arc<Inventory>,
    /// What its controller remembers of it.
    pub state: R::State,
    /// Why its objects are not what the head renders, if that is so although it is ready.
    pub held_back: Option<Reason>,
    /// How often it has reconciled in this run, which is limited.
    pub reconciliations: usize,
}

/// One producer's part in a turn.
struct Reconciliation<R: ApplyRules> {
    /// The producer as it was when the turn began.
    resource: Arc<Resource>,
    /// The identity of its object then, if it has one.
    uid: Option<u64>,
    prepared: Prepared<R>,
}

/// What has happened since the simulation, or its merge, began.
#[derive(Clone, Default)]
pub struct Journal {
    /// The objects that were written or deleted.
    pub(crate) touched: BTreeSet<Address>,
    /// How each object was first deleted.
    pub losses: HashMap<Address, Loss>,
    /// Why a controller left an object as it was.
    pub spared: HashMap<Address, Reason>,
    /// The hooks that have run, each as it was written.
    pub(crate) hooks: BTreeMap<Address, LiveObject>,
    /// The releases that were uninstalled to be installed afresh.
    pub reinstalls: Vec<Reinstall>,
    /// The spec with which each deleted producer went.
    pub(crate) removed: HashMap<Key, Arc<Resource>>,
    /// Producers whose objects the change may reach in ways that careen cannot see, with the reason.
    pub notes: BTreeSet<Note>,
}

impl<R: ApplyRules> LiveProducer<R> {
    /// A producer that has yet to reconcile, with `depth` producers above it.
    pub fn new(resource: &Arc<Resource>, depth: usize) -> Self {
        Self {
            resource: Arc::clone(resource),
            depth,
            is_implied: false,
            is_new: false,
            was_unknown: false,
            status: None,
            problems: Vec::new(),
            has_run: false,
            awaits_health: false,
            judges_everything: false,
            inventory: Arc::default(),
            state: R::State::default(),
            held_back: None,
            reconciliations: 0,
        }
    }

    /// Whether others may go ahead on its account. What careen cannot know holds nothing back.
    pub fn may_be_ready(&self) -> bool {
        matches!(self.status, Some(Status::Ready | Status::Unknown | Status::Suspended))
    }
}

/// What a cluster's server knows before the repository is applied.
pub(super) fn new_server(side: &Side<'_>, schemas: &Schemas) -> Schemas {
    let mut server = schemas.clone();
    side.tool().define_kinds(&mut server);
    for supplied in &side.renderer().settings.supplied {
        server.define(supplied);
    }
    server
}

impl<'a, R: ApplyRules> Simulation<'a, R> {
    /// A cluster with the tool, what was supplied, and nothing of the repository.
    pub(super) fn empty(
        phase: Phase,
        side: &'a Side<'a>,
        server: Schemas,
        scopes: &'a Scopes,
        wants: &'a Mutex<Wants>,
    ) -> Self {
        let supplied = &side.renderer().settings.supplied;
        let mut live = Live::new(server);
        let own_cluster = Text::default();
        for name in ["default", "kube-node-lease", "kube-public", "kube-system", side.tool().namespace()] {
            live.put_unowned(Item::namespace(&own_cluster, name));
        }
        for object in supplied {
            let address = Address::new(&own_cluster, Identity::of(object));
            if !address.id.namespace.is_empty() {
                live.put_unowned(Item::namespace(&own_cluster, &address.id.namespace));
            }
            live.put_unowned(Item::unrendered(address, object.clone()));
        }
        Self {
            phase,
            order: Order::Lucky,
            side,
            base: None,
            head: None,
            root: None,
            guesses: HashSet::default(),
            successes: 0,
            scopes,
            judged: None,
            wants,
            live,
            store: Store::new(side.renderer().supplied()),
            producers: BTreeMap::new(),
            agenda: Agenda::default(),
            rules: R::default(),
            assumed: HashMap::default(),
            journal: Journal::default(),
        }
    }

    /// The settings of the run.
    pub fn settings(&self) -> &'a Settings {
        &self.side.renderer().settings
    }

    /// Whether `cluster` has nothing but what the simulation holds.
    pub fn is_complete(&self, cluster: &Text) -> bool {
        self.settings().self_contained && cluster.is_empty()
    }

    /// Whether the server checks the objects of the producer `key`. Otherwise they are taken as accepted.
    pub fn judges(&self, key: &Key) -> bool {
        if self.judged.is_some_and(|judged| !judged.contains(key)) {
            return false;
        }
        match self.producers.get(key) {
            Some(producer) => !producer.was_unknown && !producer.resource.info.is_suspended,
            None => true,
        }
    }

    /// Notes that `producer` names `missing`, which nothing renders and which is taken to be in the cluster.
    pub fn note_guess(&mut self, producer: &Key, missing: &Key) {
        self.guesses.insert(Guess { producer: producer.clone(), missing: missing.clone() });
    }

    /// Whether [`Self::note_guess`] has been told of this reference.
    pub(super) fn has_guessed(&self, producer: &Key, missing: &Key) -> bool {
        self.guesses.contains(&Guess { producer: producer.clone(), missing: missing.clone() })
    }

    /// Notes something that must be rendered or judged before the result can be trusted.
    pub fn want(&self, note: impl FnOnce(&mut Wants)) {
        if self.phase != Phase::FirstInstall {
            note(&mut self.wants.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Puts the root in place, and reconciles until nothing changes.
    pub(super) fn bootstrap(&mut self) -> Result<(), Cause> {
        self.root = Some(self.side.root().resource.key.clone());
        R::bootstrap(self);
        self.run()
    }

    /// Reconciles until nothing changes.
    pub(super) fn run(&mut self) -> Result<(), Cause> {
        for producer in self.producers.values_mut() {
            producer.reconciliations = 0;
        }
        let mut last_retry = None;
        loop {
            while let Some(keys) = self.agenda.next_turn() {
                self.take_turn(keys)?;
            }
            if R::finish_postponed(self) || self.wake_for_changed_rules() {
                continue;
            }
            if last_retry != Some(self.progress()) {
                // What a failed producer lacked may have come since.
                last_retry = Some(self.progress());
                self.retry_failed();
            } else if self.assume_what_cannot_come() {
                last_retry = None;
            } else {
                return Ok(());
            }
        }
    }

    /// A number that grows when something happens that was not happening already. Failed producers that
    /// rewrite an object at each try do not raise it.
    fn progress(&self) -> usize {
        self.journal.touched.len() + self.successes
    }

    fn retry_failed(&mut self) {
        let failed = self.producers.values().filter(|producer| producer.status == Some(Status::Failed));
        for key in Vec::from_iter(failed.map(|producer| producer.resource.key.clone())) {
            self.wake(&key);
        }
    }

    /// Reconciles `keys`: those that may start are prepared side by side, and then commit one by one.
    fn take_turn(&mut self, keys: Vec<Key>) -> Result<(), Cause> {
        Limit::Producers.admit(self.producers.len())?;
        let mut going_ahead = Vec::new();
        for key in keys {
            match R::obstacle(self, &key) {
                Some(stop) => self.stop(&key, stop),
                None => going_ahead.push(key),
            }
        }
        for key in &going_ahead {
            let Some(producer) = self.producers.get_mut(key) else { continue };
            if producer.status.is_none() {
                producer.reconciliations += 1;
            }
            if producer.reconciliations > Limit::Rounds.get() {
                return Err(Cause::NeverSettles(going_ahead));
            }
        }
        if going_ahead.is_empty() {
            return Ok(());
        }

        let prepare = |key: &Key| {
            let producer = self.producers.get(key)?;
            Some(Reconciliation {
                resource: Arc::clone(&producer.resource),
                uid: self.uid_of(key),
                prepared: R::prepare(self, producer),
            })
        };
        let pool = self.side.renderer().pool()?;
        let mut reconciliations: Vec<Reconciliation<R>> =
            pool.install(|| going_ahead.par_iter().filter_map(prepare).collect());
        self.side.renderer().secrets.end_round();
        for Reconciliation { resource, prepared, .. } in &mut reconciliations {
            for read in HashSet::from_iter(std::mem::take(&mut prepared.consulted)) {
                self.agenda.note_reader(read, &resource.key);
            }
        }
        if self.order == Order::Unlucky {
            reconciliations.sort_by_cached_key(|each| {
                let producer = self.producers.get(&each.resource.key);
                let removes = match (producer, &each.prepared.work) {
                    (Some(producer), Ok(work)) => R::removes_from(work, &producer.inventory),
                    _ => false,
                };
                (!removes, std::cmp::Reverse(producer.map(|producer| producer.depth)))
            });
        }
        for reconciliation in reconciliations {
            self.commit(reconciliation);
        }
        Ok(())
    }

    fn commit(&mut self, reconciliation: Reconciliation<R>) {
        let Reconciliation { resource, uid, prepared } = reconciliation;
        let key = &resource.key;
        // An earlier commit of this turn may have deleted it.
        let is_there = self.producers.contains_key(key) && (uid.is_none() || self.uid_of(key) == uid);
        if !is_there {
            return;
        }
        let revision = self.live.revision();
        match prepared.work {
            Err(stop) => self.stop(key, stop),
            Ok(work) => R::commit(self, &resource, work),
        }
        let producer = self.producers.get(key);
        let has_failed =
            producer.is_some_and(|known| known.status == Some(Status::Failed) && !known.awaits_health);
        if self.live.revision() != revision && !has_failed {
            self.successes += 1;
        }
    }

    /// Ends a reconciliation that applied nothing.
    pub(super) fn stop(&mut self, key: &Key, stop: Stop) {
        let Stop { status, problems } = stop;
        let Some(producer) = self.producers.get_mut(key) else { return };
        producer.awaits_health = false;
        if self.phase == Phase::Base && status == Status::Unknown {
            producer.was_unknown = true;
            for problem in &problems {
                if let Some(Lack::Input(missing)) = &problem.lack {
                    self.note_guess(key, missing);
                }
            }
        }
        self.conclude(key, status, problems);
    }

    /// Ends a reconciliation.
    pub fn conclude(&mut self, key: &Key, status: Status, problems: Vec<Problem>) {
        let Some(producer) = self.producers.get_mut(key) else { return };
        if producer.resource.info.is_suspended {
            producer.problems = Vec::new();
            return self.set_status(key, Status::Suspended);
        }
        producer.problems = problems;
        self.set_status(key, status);
    }

    fn uid_of(&self, key: &Key) -> Option<u64> {
        self.live.get(&Address::of_key(key)).map(|object| object.uid)
    }
}
