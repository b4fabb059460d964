//! One object that a change edits or touches.

use std::collections::BTreeSet;

use careen_cluster::{Address, Effect, Key, Resource};
use careen_kube::ObjectId;
use careen_yaml::{Text, Value};

use super::FieldChange;

/// An object that renders differently, or that the cluster will touch, or both.
#[derive(Debug)]
pub struct Change {
    /// The producer that applies the object, or that deletes it.
    pub parent: Parent,
    /// The producer that had the object before, if that was another.
    pub moved_from: Option<Parent>,
    /// Where the object lands.
    pub address: Address,
    /// The version that it is written in, which is no part of its identity.
    pub api_version: Text,
    /// What the cluster will do with it.
    pub effect: Effect,
    /// Why it has no effect, and what to do about that. Beside another effect, what else there is to know.
    pub reason: Option<String>,
    /// Whether its pods are replaced.
    pub restarts: bool,
    /// Whether the effect is the worst of several, between which the order of reconciliation decides.
    pub is_race: bool,
    /// For a generated ConfigMap or Secret, what becomes of the one with the old hash.
    pub supersedes: Option<Supersedes>,
    /// The object in the base, with secrets masked and noise taken out.
    pub old: Option<Value>,
    /// The same with the change.
    pub new: Option<Value>,
    /// The fields that differ. There are none for an object that is added or removed.
    pub fields: Vec<FieldChange>,
    /// The `name-version` of the chart that renders it in the base, for an object of a release.
    pub old_chart: Option<String>,
    /// The same with the change.
    pub new_chart: Option<String>,
    /// The edited files that led to this. [`Diff::add_causes`](super::Diff::add_causes) finds them.
    pub causes: BTreeSet<String>,
    /// The identity that the object has in its producer's output, by which its causes are found.
    pub(super) written: ObjectId,
}

/// The fate of the object that another takes the place of.
#[derive(Debug)]
pub struct Supersedes {
    /// The name of the old object.
    pub name: String,
    /// What the cluster does with the old object.
    pub effect: Effect,
    /// Why it stays, if it does.
    pub reason: Option<String>,
}

/// Which sides have an object. What the cluster does is its [`Effect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// Only the change has it.
    Added,
    /// Both sides have it.
    Changed,
    /// Only the base has it.
    Removed,
}

/// A producer, as a report names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parent {
    /// Its kind, namespace and name.
    pub key: Key,
    /// The folder that it renders, if it names one.
    pub path: String,
    /// The cluster that it applies to, as in [`Address::cluster`].
    pub destination: Text,
}

impl Change {
    /// Which sides have the object.
    pub fn status(&self) -> Status {
        match (&self.old, &self.new) {
            (None, _) => Status::Added,
            (_, None) => Status::Removed,
            _ => Status::Changed,
        }
    }

    /// Whether the cluster does anything, with the object or with the one that it supersedes.
    pub fn has_effect(&self) -> bool {
        self.effect != Effect::None || self.supersedes.as_ref().is_some_and(|old| old.effect != Effect::None)
    }
}

impl Parent {
    pub(super) fn of(producer: &Resource, destination: &str, masked: &dyn Fn(&str) -> String) -> Self {
        let key = &producer.key;
        Self {
            key: Key::new(key.kind, masked(&key.namespace), masked(&key.name))
                .in_cluster(&masked(&key.cluster).into()),
            path: masked(&producer.info.path),
            destination: masked(destination).into(),
        }
    }
}

impl Status {
    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}
