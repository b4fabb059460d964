//! Which producers are due to reconcile, and whom a change wakes.
//!
//! A real controller looks again at every interval. Here a producer runs again only when something that
//! it consulted has changed, so the work grows with the change and not with the cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_yaml::Text;
use foldhash::{HashMap, HashSet};

use super::cluster::{Item, LiveObject};
use super::simulation::{Order, Simulation};
use super::{Address, Status};
use crate::apply::{ApplyRules, LiveProducer};
use crate::{Key, Resource};

/// The producers that are due to reconcile, and what each of the others waits for.
#[derive(Clone, Default)]
pub struct Agenda {
    turns: BTreeMap<Turn, Vec<Key>>,
    due: HashSet<Key>,
    /// The producers that looked for each source, ConfigMap or Secret.
    readers: HashMap<Key, BTreeSet<Key>>,
    /// The producers that wait for each producer, as a dependency or by a health check.
    waiters: HashMap<Key, BTreeSet<Key>>,
    /// The producers whose health checks name each other object.
    checkers: HashMap<Address, BTreeSet<Key>>,
    changed_rules: ChangedRules,
}

/// A group of producers that reconcile side by side. Earlier turns go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// By the number of producers above.
    Depth(usize),
    Late,
    /// Those that have applied their objects, and wait for them to be healthy.
    HealthCheck,
}

/// Objects that decide whether others are accepted, and that have changed since those were judged.
#[derive(Clone, Default)]
struct ChangedRules {
    kinds: HashSet<Text>,
    policies: bool,
    roles: bool,
}

impl Agenda {
    /// Takes the producers whose turn it is.
    pub(super) fn next_turn(&mut self) -> Option<Vec<Key>> {
        let (_, mut keys) = self.turns.pop_first()?;
        keys.sort();
        for key in &keys {
            self.due.remove(key);
        }
        Some(keys)
    }

    /// Notes that `reader` has looked for `read`, so that a change to it wakes `reader`.
    pub fn note_reader(&mut self, read: Key, reader: &Key) {
        self.readers.entry(read).or_default().insert(reader.clone());
    }

    /// Notes that `waiter` cannot be ready before `awaited` is.
    pub fn note_waiter(&mut self, awaited: Key, waiter: &Key) {
        self.waiters.entry(awaited).or_default().insert(waiter.clone());
    }

    /// Notes that a health check of `checker` names `checked`.
    pub fn note_checker(&mut self, checked: Address, checker: &Key) {
        self.checkers.entry(checked).or_default().insert(checker.clone());
    }

    /// Notes a write or a delete of `item`, if other objects are judged by it.
    pub(super) fn note_rule(&mut self, item: &Item) {
        let rules = &mut self.changed_rules;
        if item.address.is_crd() {
            rules.kinds.extend(item.sent["spec"]["names"]["kind"].as_str().map(Text::new));
        }
        rules.policies |= item.address.id.kind.starts_with("ValidatingAdmissionPolicy");
        rules.roles |= item.address.id.group == "rbac.authorization.k8s.io";
    }
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// Makes `key` due. It is not ready until it has run, and neither is anything that waits for it.
    pub fn wake(&mut self, key: &Key) {
        let mut to_wake = vec![key.clone()];
        while let Some(key) = to_wake.pop() {
            let Some(producer) = self.producers.get_mut(&key) else { continue };
            if self.agenda.due.insert(key.clone()) {
                let turn = if producer.awaits_health {
                    Turn::HealthCheck
                } else if self.order == Order::Unlucky {
                    Turn::Depth(0)
                } else if producer.resource.info.is_late {
                    Turn::Late
                } else {
                    Turn::Depth(producer.depth)
                };
                self.agenda.turns.entry(turn).or_default().push(key.clone());
            }
            if producer.may_be_ready() {
                producer.status = None;
                to_wake.extend(self.agenda.waiters.get(&key).into_iter().flatten().cloned());
            }
        }
    }

    /// Ends a reconciliation of `key`.
    pub(super) fn set_status(&mut self, key: &Key, status: Status) {
        let Some(producer) = self.producers.get_mut(key) else { return };
        if self.agenda.due.contains(key) {
            producer.status = None;
            return;
        }
        let was_pending = producer.status.is_none();
        producer.status = Some(status);
        if was_pending || producer.may_be_ready() {
            let waiters = self.agenda.waiters.get(key).cloned().unwrap_or_default();
            for waiter in waiters {
                if self.producers.get(&waiter).is_some_and(|waiter| !waiter.may_be_ready()) {
                    self.wake(&waiter);
                }
            }
        }
    }

    pub(super) fn wake_readers(&mut self, read: &Key) {
        // Each notes itself again when it runs.
        for reader in self.agenda.readers.remove(read).unwrap_or_default() {
            self.wake(&reader);
        }
    }

    /// Wakes the producers that may make a deleted object again, or miss it.
    pub(super) fn wake_holders(&mut self, deleted: &LiveObject) {
        let checkers = self.agenda.checkers.remove(&deleted.item.address).unwrap_or_default();
        for holder in deleted.owner.iter().chain(&deleted.earlier_owners).chain(&checkers) {
            let holds_it =
                |producer: &LiveProducer<R>| producer.inventory.contains_key(&deleted.item.address);
            if checkers.contains(holder) || self.producers.get(holder).is_some_and(holds_it) {
                self.wake(holder);
            }
        }
    }

    /// Notes that `owner` has created or updated a producer.
    pub(super) fn add_producer(&mut self, resource: &Arc<Resource>, owner: Option<&Key>) {
        let key = &resource.key;
        let parent = owner.and_then(|owner| self.producers.get(owner));
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        let was_unknown = parent.is_some_and(|parent| parent.was_unknown);
        match self.producers.get_mut(key) {
            Some(known) if known.resource.value == resource.value && !known.is_implied => return,
            Some(known) => {
                known.resource = Arc::clone(resource);
                known.is_implied = false;
                // It may have been made by hand before its parent took it over.
                if owner != Some(key) {
                    known.depth = known.depth.max(depth);
                }
                known.awaits_health = false;
                known.judges_everything = true;
            }
            None => {
                let producer = LiveProducer {
                    was_unknown,
                    is_new: self.base.is_some(),
                    ..LiveProducer::new(resource, depth)
                };
                self.producers.insert(key.clone(), producer);
            }
        }
        self.wake(key);
    }

    /// Notes that a producer has been deleted, and lets its controller clean up.
    pub(super) fn remove_producer(&mut self, key: &Key) {
        let Some(producer) = self.producers.remove(key) else { return };
        for waiter in self.agenda.waiters.get(key).cloned().unwrap_or_default() {
            self.wake(&waiter);
        }
        self.journal.removed.insert(key.clone(), Arc::clone(&producer.resource));
        R::finalize(self, &producer);
    }

    /// Wakes the producers that a changed CRD, policy or role may touch, and says whether there were any.
    ///
    /// An early producer tries all its objects at each interval, so a new rule meets those that are there already.
    pub(super) fn wake_for_changed_rules(&mut self) -> bool {
        let ChangedRules { kinds, policies, roles } = std::mem::take(&mut self.agenda.changed_rules);
        if kinds.is_empty() && !policies && !roles {
            return false;
        }
        let is_older_than_its_definition = |address: &Address| {
            kinds.contains(&address.id.kind)
                && self
                    .live
                    .get(address)
                    .is_some_and(|live| live.revision < self.live.definition_revision(&address.id.kind))
        };
        let mut affected = Vec::new();
        for (key, producer) in &self.producers {
            if producer.resource.info.is_late || !self.judges(key) {
                continue;
            }
            let is_affected = policies
                || (roles && self.sender(&producer.resource).account.is_some())
                || producer.inventory.keys().any(is_older_than_its_definition);
            if is_affected {
                affected.push(key.clone());
            }
        }
        for key in &affected {
            if let Some(producer) = self.producers.get_mut(key) {
                producer.judges_everything = true;
            }
            self.wake(key);
        }
        !affected.is_empty()
    }
}
