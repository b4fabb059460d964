//! Writes and deletes, with all that follows from them: producers that appear, wake or go.

use std::sync::Arc;

use super::{Address, Item, LiveObject};
use crate::apply::simulation::{Phase, Simulation};
use crate::apply::{ApplyRules, LiveProducer, Loss};
use crate::{Key, Resource};

impl<R: ApplyRules> Simulation<'_, R> {
    /// Stores `item`, which the server has accepted from `owner`.
    pub fn write(&mut self, owner: &Key, item: &Arc<Item>) {
        let live = self.live.get(&item.address);
        if live.is_some_and(|live| live.owner.as_ref() == Some(owner) && live.item.is_same_as(item)) {
            return;
        }
        let is_shared = live.is_some_and(|live| live.owner.as_ref().is_some_and(|other| other != owner));
        let replaced = live.map(|live| Arc::clone(&live.item));
        // A hook is made anew for each run, but one that ran in the base is no new object.
        let is_known_hook = self.base.is_some_and(|base| base.journal.hooks.contains_key(&item.address));
        if self.phase == Phase::Merge && replaced.is_none() && !is_known_hook {
            // A release that was not rendered may print it already.
            self.want(|wants| {
                wants.namespaces.insert(item.address.id.namespace.clone());
            });
        }
        let was_unknown = self.producers.get(owner).is_some_and(|producer| producer.was_unknown);
        self.live.put(item, Some(owner), was_unknown);
        self.journal.touched.insert(item.address.clone());
        self.agenda.note_rule(item);

        for gone in replaced.iter().flat_map(|replaced| &replaced.resources) {
            if item.resources.iter().all(|resource| resource.key != gone.key) {
                self.withdraw(gone);
            }
        }
        for resource in &item.resources {
            if !(is_shared && self.holds_the_settled_copy(&resource.key)) {
                self.publish(resource, Some(owner));
            }
        }
    }

    /// Writes those of `items` that others refer to, although their producer `key` is refused in the base.
    ///
    /// It did not always fail, so what lies below it is probably running. To take that as never created would
    /// hide what a change does to it.
    pub fn keep_what_a_running_cluster_has(
        &mut self,
        key: &Key,
        items: &[Arc<Item>],
        problems: &[crate::Problem],
    ) {
        let is_final = problems.iter().any(|problem| problem.fails && problem.lack.is_none());
        if self.phase == Phase::Base && is_final && !self.settings().self_contained {
            for item in items.iter().filter(|item| !item.resources.is_empty()) {
                let is_refused = self.faults(item).iter().any(|fault| fault.code.refuses());
                self.write(key, item);
                if is_refused {
                    self.live.mark_refused(&item.address);
                }
            }
        }
    }

    /// Whether the merge finds `item` as `producer` left it, so that there is nothing to judge or to write.
    pub fn is_applied(&self, producer: &LiveProducer<R>, item: &Item) -> bool {
        self.phase == Phase::Merge
            && producer.inventory.get(&item.address).is_some_and(|applied| applied.is_same_as(item))
            && self.live.get(&item.address).is_some_and(|live| {
                // A failed reconciliation may have written another form since.
                live.owner.as_ref() != Some(&producer.resource.key) || live.item.is_same_as(item)
            })
    }

    /// Whether references already find the copy of `key` that `build` reads.
    ///
    /// Two producers that apply one object take turns in a cluster, and that copy stands for both.
    fn holds_the_settled_copy(&self, key: &Key) -> bool {
        match (self.store.rendered(key), self.side.resource(key)) {
            (Some(held), Some(settled)) => held.value == settled.value,
            _ => false,
        }
    }

    /// Lets references find `resource`, and wakes those that read it.
    pub fn publish(&mut self, resource: &Arc<Resource>, owner: Option<&Key>) {
        let key = &resource.key;
        if let Some(held) = self.store.rendered(key)
            && (Arc::ptr_eq(held, resource) || (resource.is_unknown() && !held.is_unknown()))
        {
            return;
        }
        self.store.insert(Arc::clone(resource));
        if key.kind.is_producer() {
            self.add_producer(resource, owner);
        }
        self.wake_readers(key);
    }

    /// The opposite of [`Self::publish`]. A producer that goes cleans up after itself.
    pub fn withdraw(&mut self, resource: &Resource) {
        let key = &resource.key;
        if self.store.rendered(key).is_none_or(|held| resource.is_unknown() && !held.is_unknown()) {
            return;
        }
        self.store.remove(key);
        self.wake_readers(key);
        if key.kind.is_producer() {
            self.remove_producer(key);
        }
    }

    /// Deletes the object, and all that goes with it.
    pub fn delete(&mut self, address: &Address, loss: Loss) {
        let Some(object) = self.live.remove(address) else { return };
        self.journal.touched.insert(address.clone());
        self.journal.losses.entry(address.clone()).or_insert(loss);
        self.agenda.note_rule(&object.item);
        for resource in &object.item.resources {
            self.withdraw(resource);
        }
        self.wake_holders(&object);

        let address_of = |object: &LiveObject| object.item.address.clone();
        let contents: Vec<Address> = if address.is_namespace() {
            self.live.in_namespace(&address.cluster, &address.id.name).map(address_of).collect()
        } else if address.is_crd() {
            let spec = &object.item.sent["spec"];
            let group = spec["group"].as_str().unwrap_or_default();
            let kind = spec["names"]["kind"].as_str().unwrap_or_default();
            self.live.of_kind(&address.cluster, group, kind).map(address_of).collect()
        } else {
            return;
        };
        self.want(|wants| wants.all_releases = true);
        for inside in contents {
            self.delete(&inside, Loss::With(address.clone()));
        }
    }
}
