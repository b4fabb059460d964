//! What a merge does to each object: the cluster after it, against the cluster before.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_server::Request;
use foldhash::HashMap;

use super::verdict::trace_blockers;
use super::{Reason, Status, Verdict};
use crate::apply::cluster::checks::StoredChange;
use crate::apply::cluster::{Item, LiveObject};
use crate::apply::simulation::Simulation;
use crate::apply::{Address, ApplyRules, Scopes};
use crate::{ChartVersion, Key, Object, Resource};

/// What the cluster will do when a change is merged.
#[derive(Debug, Clone)]
pub struct Plan {
    /// Every object that is touched. All others stay as they are.
    pub fates: BTreeMap<Address, Fate>,
    /// The producers that are not ready afterwards. One that the change does not touch is listed only if it does not render.
    pub unready: Vec<Unready>,
    /// The producers that were not ready before, and are now.
    pub mended: Vec<Unready>,
    /// The releases that are uninstalled and installed afresh.
    pub reinstalls: Vec<Reinstall>,
    /// What the reader should know of some producers.
    pub notes: Vec<Note>,
    /// Which kinds are namespaced, by which an object's address is found.
    pub scopes: Scopes,
    /// The reason for every object that has no fate.
    pub(crate) for_all: Option<Reason>,
    by_object: HashMap<Address, Reason>,
    by_producer: HashMap<Key, Reason>,
}

/// What the cluster does to one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// It is made.
    Create,
    /// It is changed in place.
    Update,
    /// It is deleted and made again.
    Replace,
    /// It is deleted.
    Delete,
    /// It is a hook, and runs.
    Run,
    /// It stays as it is.
    None,
}

/// What happens to one object.
#[derive(Debug, Clone)]
pub struct Fate {
    /// What is done to it.
    pub effect: Effect,
    /// The object before the merge, if it was there.
    pub before: Option<Version>,
    /// The object after the merge, if it is there.
    pub after: Option<Version>,
    /// Whether its pods are replaced.
    pub restarts: bool,
    /// Whether it has another fate if the controllers happen to run in another order.
    pub is_race: bool,
    /// How the object that the base had is deleted, if it is.
    pub loss: Option<Loss>,
    /// Whether its chart makes some of it anew with each upgrade, as a random password.
    pub is_regenerated: bool,
    /// Whether it has new ciphertext, which may or may not hide a new value.
    pub is_reencrypted: bool,
}

/// An object as one producer applied it.
#[derive(Debug, Clone)]
pub struct Version {
    /// The object as it was rendered.
    pub object: Object,
    /// The producer that applied it.
    pub producer: Arc<Resource>,
    /// The name and version of the chart that printed it.
    pub chart: Option<ChartVersion>,
    /// Whether the object is itself a late producer, such as a release.
    pub is_late_producer: bool,
}

/// How an object comes to be deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Loss {
    /// Its release is uninstalled.
    Uninstalled {
        /// That release.
        release: Key,
    },
    /// The chart no longer prints it, so an upgrade deletes it.
    DroppedByUpgrade {
        /// The release that is upgraded.
        release: Key,
    },
    /// By a rule of the tool's own, such as pruning.
    ByRule {
        /// What happens, as a clause.
        how: String,
        /// How to avoid it, as a sentence.
        advice: &'static str,
    },
    /// This Namespace or CRD is deleted.
    With(Address),
    /// It is a hook's object, which Helm deletes around each run.
    Hook {
        /// The release whose hook it is.
        release: Key,
    },
}

/// Something that the reader of a plan should know of a producer.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    /// The producer.
    pub producer: Key,
    /// What to know, in words that follow its name.
    pub text: &'static str,
}

/// A release that is uninstalled and installed afresh.
#[derive(Debug, Clone)]
pub struct Reinstall {
    /// The release's producer.
    pub release: Key,
    /// What happens and why, as a clause.
    pub detail: String,
    /// How to keep its objects, as a sentence.
    pub advice: &'static str,
}

/// A producer that is not ready on one side of the change.
#[derive(Debug, Clone)]
pub struct Unready {
    /// The producer.
    pub producer: Arc<Resource>,
    /// How it ends, and why.
    pub verdict: Verdict,
    /// Whether it was ready in the base, or not there.
    pub is_new: bool,
    /// How to change a field of one of its objects that cannot be updated.
    pub advice_on_immutable: &'static str,
}

/// How bad a plan is. Losses count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::apply) struct Severity {
    lost_objects: usize,
    touched_objects: usize,
}

impl Loss {
    /// The advice on an object that holds data, and has a field that cannot be updated.
    pub const COPY_THE_DATA: &'static str =
        "Leave that field as it is, or make a second object and copy the data to it.";
    /// The advice on an object that Helm deletes.
    pub const KEEP_IT: &'static str =
        "Annotate it `helm.sh/resource-policy: keep` in an earlier change, and merge that first.";
}

impl Effect {
    /// The word for it in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Run => "run",
            Self::None => "none",
        }
    }

    /// Whether the object that was there is gone.
    pub fn loses(self) -> bool {
        matches!(self, Self::Replace | Self::Delete)
    }
}

impl Plan {
    /// The plan in which nothing happens, for one reason.
    pub(crate) fn nothing(scopes: Scopes, reason: Option<Reason>) -> Self {
        Self {
            fates: BTreeMap::new(),
            unready: Vec::new(),
            mended: Vec::new(),
            reinstalls: Vec::new(),
            notes: Vec::new(),
            scopes,
            for_all: reason,
            by_object: HashMap::default(),
            by_producer: HashMap::default(),
        }
    }

    /// Why the object at `address` does not become what `producer` renders for it.
    pub fn reason(&self, address: &Address, producer: &Key) -> Reason {
        let found = self.for_all.as_ref().or(self.by_object.get(address)).or(self.by_producer.get(producer));
        found.cloned().unwrap_or(Reason::SameWhenStored)
    }

    /// Whether the cluster does not act on what the head says of `producer` at all.
    pub fn holds_back(&self, producer: &Key) -> bool {
        self.for_all.as_ref().or(self.by_producer.get(producer)).is_some_and(Reason::holds_back_producer)
    }

    /// Gives one reason for all the objects of `producer` that have no fate.
    pub fn set_reason(&mut self, producer: &Key, reason: Reason) {
        self.by_producer.insert(producer.clone(), reason);
    }

    /// Takes out the fates of these objects.
    pub(crate) fn leave_out(&mut self, keys: &[Key]) {
        for key in keys {
            self.fates.remove(&Address::of_key(key));
        }
    }

    /// How bad it is, to be compared with a plan for another order.
    pub(in crate::apply) fn severity(&self) -> Severity {
        let lost_objects = self.fates.values().filter(|fate| fate.effect.loses()).count();
        Severity { lost_objects, touched_objects: self.fates.len() }
    }

    /// Marks the fates that `other`, a plan for another order, does not share.
    pub(in crate::apply) fn mark_races(&mut self, other: &Self) {
        for (address, fate) in &mut self.fates {
            fate.is_race = other.fates.get(address).is_none_or(|other| other.effect != fate.effect);
        }
    }
}

fn is_unready(status: &Status) -> bool {
    matches!(status, Status::Failed | Status::Blocked(_) | Status::Unknown)
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// What has happened in this simulation since it left its base, or an empty cluster.
    pub(in crate::apply) fn plan(&self) -> Plan {
        let mut plan = Plan::nothing(self.scopes.clone(), None);
        for address in &self.journal.touched {
            if let Some(fate) = self.fate(address) {
                plan.fates.insert(address.clone(), fate);
            }
        }
        plan.reinstalls = self.journal.reinstalls.clone();
        plan.notes = self.journal.notes.iter().cloned().collect();
        plan.by_object = self.journal.spared.clone();

        let mut verdicts = self.verdicts();
        trace_blockers(&mut verdicts, |key| self.side.resource(key).and(self.holds_up(key)));
        for (key, verdict) in verdicts {
            let producer = Arc::clone(&self.producers[&key].resource);
            let advice_on_immutable = R::advice_on_immutable(&producer);
            let old = self.base.and_then(|base| base.producers.get(&key));
            let old_status = old.and_then(|old| old.status.as_ref());
            if let Some(reason) = self.reason_of(&key, &verdict.status) {
                plan.by_producer.insert(key.clone(), reason);
            }
            if old_status == Some(&Status::Suspended) && verdict.status != Status::Suspended {
                plan.notes.push(Note {
                    producer: key.clone(),
                    text: "is resumed, so it also applies any edits that were merged while it was suspended",
                });
            }
            if is_unready(&verdict.status) {
                // What careen could not render in the base was probably running.
                let was_unready = old_status.is_some_and(|old| {
                    is_unready(old) && (*old != Status::Unknown || verdict.status == *old)
                });
                plan.unready.push(Unready { producer, verdict, is_new: !was_unready, advice_on_immutable });
            } else if let (Some(old), Some(status @ (Status::Failed | Status::Blocked(_)))) =
                (old, old_status)
            {
                let verdict = Verdict { status: status.clone(), problems: old.problems.clone() };
                plan.mended.push(Unready { producer, verdict, is_new: false, advice_on_immutable });
            }
        }
        let sides = self.base.iter().map(|base| base.side).chain([self.side]);
        for key in sides.flat_map(|side| side.producers()).map(|producer| &producer.key) {
            if !self.producers.contains_key(key) && !self.journal.removed.contains_key(key) {
                plan.by_producer.insert(key.clone(), Reason::NotCreated(key.clone()));
            }
        }
        plan
    }

    /// Why the producer's objects may differ from what the head renders for it.
    fn reason_of(&self, key: &Key, status: &Status) -> Option<Reason> {
        let producer = self.producers.get(key)?;
        let wanted = if producer.is_implied { None } else { self.side.resource(key) };
        if wanted.is_none() && !producer.is_implied && self.side.entry().is_ok() {
            return Some(Reason::LeftRunning(key.clone()));
        }
        let keeps_old_spec =
            || wanted.is_some_and(|wanted| wanted.value["spec"] != producer.resource.value["spec"]);
        Some(match status {
            Status::Suspended => Reason::Suspended(key.clone()),
            Status::Failed => Reason::Fails(key.clone()),
            Status::Blocked(by) => Reason::Blocked { producer: key.clone(), by: by.clone() },
            Status::Unknown => Reason::Unknown(key.clone()),
            Status::Ready if keeps_old_spec() => Reason::KeepsOldSpec(key.clone()),
            Status::Ready if producer.was_unknown => Reason::Unknown(key.clone()),
            Status::Ready => R::held_back(self, producer)?,
        })
    }

    /// What has happened to the object at `address`. `None` if it is as it was.
    fn fate(&self, address: &Address) -> Option<Fate> {
        let before = self.base.and_then(|base| base.live.get(address));
        let after = self.journal.hooks.get(address).or(self.live.get(address));
        let survives =
            before.zip(self.live.get(address)).is_some_and(|(before, after)| before.uid == after.uid);
        if before.is_none() && after.is_some_and(|after| after.was_unknown) {
            return None;
        }
        let is_lost = before.is_some() && !survives;
        let mut fate = Fate {
            effect: Effect::Update,
            before: before.and_then(|before| self.base?.version(before, after)),
            after: after.and_then(|after| self.version(after, None)),
            restarts: false,
            is_race: false,
            loss: if is_lost { self.journal.losses.get(address).cloned() } else { None },
            is_regenerated: false,
            is_reencrypted: false,
        };
        fate.effect = if self.journal.hooks.contains_key(address) {
            Effect::Run
        } else {
            match (before, after) {
                (None, None) => return None,
                (None, Some(_)) => Effect::Create,
                (Some(_), None) => Effect::Delete,
                (Some(_), Some(_)) if !survives => Effect::Replace,
                (Some(before), Some(after)) => {
                    let change = self.stored_change(&before.item, &after.item);
                    fate.is_reencrypted = after.item.is_sealed_otherwise(&before.item);
                    if !change.changes_anything && !fate.is_reencrypted {
                        return None;
                    }
                    fate.restarts = address.id.group == "apps" && change.changes_template;
                    fate.is_regenerated = after.item.is_regenerated;
                    Effect::Update
                }
            }
        };
        if fate.before.is_none() && fate.after.is_none() {
            return None;
        }
        Some(fate)
    }

    /// Whether the server would hold the same after `wanted` is applied over `live`.
    pub fn stores_the_same(&self, live: &Item, wanted: &Item) -> bool {
        !self.stored_change(live, wanted).changes_anything
    }

    /// How an update changes what the server holds. Only the version in which it is asked for is left out.
    fn stored_change(&self, before: &Item, after: &Item) -> StoredChange {
        let update = Request { object: &after.sent, previous: Some(&before.sent), apply: after.apply };
        if let Some(checked) = after.checked.get()
            && before.apply == after.apply
            && checked.check.is_of(update)
            && let Some(change) = checked.check.change
        {
            return change;
        }
        let server = self.live.server(&after.address.cluster);
        let old_server = match self.base {
            Some(base) if before.api_version() != after.api_version() => {
                base.live.server(&after.address.cluster)
            }
            _ => server,
        };
        let mut old =
            old_server.stored(Request { object: &before.sent, previous: None, apply: before.apply });
        let mut new = server.stored(update);
        old.make_map().remove("apiVersion");
        new.make_map().remove("apiVersion");
        StoredChange::between(&old, &new)
    }

    /// `live` as a report shows it. Where two producers hold it, that is the copy of `successor`'s owner.
    fn version(&self, live: &LiveObject, successor: Option<&LiveObject>) -> Option<Version> {
        let own_copy = successor.and_then(|successor| {
            let producer = self.producers.get(successor.owner.as_ref()?)?;
            Some((&producer.resource, producer.inventory.get(&live.item.address)?))
        });
        let (producer, item) = match own_copy {
            Some(found) => found,
            None => {
                let owner = live.owner.as_ref()?;
                let present = self.producers.get(owner).map(|producer| &producer.resource);
                (present.or(self.journal.removed.get(owner))?, &live.item)
            }
        };
        Some(Version {
            object: item.rendered.clone(),
            producer: Arc::clone(producer),
            chart: item.chart.clone(),
            is_late_producer: item.resources.iter().any(|resource| resource.info.is_late),
        })
    }

    /// Whether any release is taken as installed without having been rendered.
    pub(in crate::apply) fn has_unopened_releases(&self) -> bool {
        self.producers.values().any(|producer| R::is_unrendered(&producer.state))
    }
}
