//! Joins what the two sides render with what the plan says will happen.
//!
//! An object has an entry if it renders differently, or if the merge touches it. Either can hold without
//! the other: an edit may never reach the cluster, and a deleted Namespace takes objects that nobody edited.

use careen_cluster::{Address, ChartVersion, Effect, Fate, Object, Plan, Reason, Resource, Version};
use foldhash::HashSet;

use super::pair::{Pair, Placed};

/// One object of a diff, before it is made fit to show.
pub(super) struct Entry<'a> {
    pub address: Address,
    pub old: Option<Snapshot<'a>>,
    pub new: Option<Snapshot<'a>>,
    /// The producer that does what happens, or would.
    pub parent: &'a Resource,
    /// `None` if the cluster leaves the object as it is.
    pub fate: Option<&'a Fate>,
    /// Why the edit, or a part of it, does not reach the cluster.
    pub reason: Option<Reason>,
    /// The object of another name that this one takes the place of.
    pub superseded: Option<Superseded>,
}

/// An object on one side of the change.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'a> {
    pub object: &'a Object,
    pub producer: &'a Resource,
    pub chart: Option<&'a ChartVersion>,
}

/// A generated ConfigMap or Secret with an old hash, and what becomes of it.
pub(super) struct Superseded {
    pub address: Address,
    pub effect: Effect,
    pub reason: Option<Reason>,
}

impl<'a> Snapshot<'a> {
    fn rendered(placed: &Placed<'a>) -> Self {
        Self {
            object: placed.object,
            producer: &placed.producer.resource,
            chart: placed.output.chart.as_ref(),
        }
    }

    fn applied(version: &'a Version) -> Self {
        Self { object: &version.object, producer: &version.producer, chart: version.chart.as_ref() }
    }
}

/// An entry for each of `pairs`, and one for each other object that has a fate in `plan`.
pub(super) fn entries<'a>(pairs: Vec<Pair<'a>>, plan: &'a Plan) -> Vec<Entry<'a>> {
    let mut joiner = Joiner { plan, claimed: HashSet::default() };
    let mut entries = Vec::from_iter(pairs.iter().filter_map(|pair| joiner.entry_of(pair)));
    for (address, fate) in plan.fates.iter().filter(|(address, _)| !joiner.claimed.contains(address)) {
        let old = fate.before.as_ref().map(Snapshot::applied);
        let new = fate.after.as_ref().map(Snapshot::applied);
        let Some(latest) = new.or(old) else { continue };
        entries.push(Entry {
            address: address.clone(),
            old,
            new,
            parent: latest.producer,
            fate: Some(fate),
            reason: None,
            superseded: None,
        });
    }
    entries
}

/// Hands each fate of a plan to one pair.
struct Joiner<'a> {
    plan: &'a Plan,
    /// The objects whose fates have an entry.
    claimed: HashSet<&'a Address>,
}

impl<'a> Joiner<'a> {
    /// The fate of `placed`, unless another producer or another entry accounts for it.
    fn claim(&mut self, placed: &Placed<'_>) -> Option<&'a Fate> {
        let (address, fate) = self.plan.fates.get_key_value(&placed.address)?;
        let is_own =
            fate.after.as_ref().is_none_or(|after| after.producer.key == placed.producer.resource.key);
        if is_own && self.claimed.insert(address) { Some(fate) } else { None }
    }

    fn reason(&self, placed: &Placed<'_>) -> Reason {
        self.plan.reason(&placed.address, &placed.producer.resource.key)
    }

    fn entry_of(&mut self, pair: &Pair<'a>) -> Option<Entry<'a>> {
        let latest = pair.new.as_ref().or(pair.old.as_ref())?;
        let mut entry = Entry {
            address: latest.address.clone(),
            old: pair.old.as_ref().map(Snapshot::rendered),
            new: pair.new.as_ref().map(Snapshot::rendered),
            parent: &latest.producer.resource,
            fate: self.claim(latest),
            reason: None,
            superseded: None,
        };
        if let Some(old) = &pair.old
            && old.address != latest.address
        {
            let effect = self.claim(old).map_or(Effect::None, |fate| fate.effect);
            let reason = if effect == Effect::None { Some(self.reason(old)) } else { None };
            entry.superseded = Some(Superseded { address: old.address.clone(), effect, reason });
        }
        let Some(fate) = entry.fate else {
            entry.reason = Some(self.reason(latest));
            return Some(entry);
        };
        match (&fate.before, &fate.after) {
            (Some(before), None) => entry.parent = &before.producer,
            // A hook that runs at an uninstall is gone from the render all the same.
            (_, Some(_)) if fate.effect == Effect::Run && entry.new.is_none() => {}
            (_, Some(after)) => {
                if entry.new.is_none_or(|rendered| rendered.object.value != after.object.value) {
                    let reason = self.reason(latest);
                    if reason != Reason::SameWhenStored {
                        entry.reason = Some(reason);
                    }
                }
                entry.new = Some(Snapshot::applied(after));
            }
            (None, None) => {}
        }
        if fate.effect == Effect::Create && entry.superseded.is_none() {
            // The base rendered it, and never got to apply it.
            entry.old = None;
        }
        Some(entry)
    }
}
