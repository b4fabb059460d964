//! One object that a change edits or touches.

use std::collections::BTreeSet;
use std::fmt;

use careen_cluster::{Effect, Key, Resource};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

use super::FieldChange;

/// An object that renders differently, or that the cluster will touch, or both.
#[derive(Debug)]
pub struct Change {
    pub parent: Parent,
    /// The producer that had the object before, if that was another.
    pub moved_from: Option<Parent>,
    pub id: ObjectId,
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
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Empty for an object that is added or removed.
    pub fields: Vec<FieldChange>,
    /// `name-version`, for an object of a release.
    pub old_chart: Option<String>,
    pub new_chart: Option<String>,
    /// The edited files that led to this. [`Diff::trace`](super::Diff::trace) finds them.
    pub causes: BTreeSet<String>,
    /// The identity that the object has in its producer's output, by which its causes are found.
    pub(super) written: careen_kube::ObjectId,
}

/// The fate of the object that another takes the place of.
#[derive(Debug)]
pub struct Supersedes {
    pub name: String,
    pub effect: Effect,
    pub reason: Option<String>,
}

/// Which sides have an object. What the cluster does is its [`Effect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Added,
    Changed,
    Removed,
}

/// A producer, as a report names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parent {
    pub key: Key,
    /// The folder that it renders, if it names one.
    pub path: String,
}

/// An object, as a report names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    /// The other cluster that a `spec.kubeConfig` puts it in, or empty.
    pub cluster: Text,
    pub kind: Text,
    /// The one that it lands in, which is empty for a cluster-scoped object.
    pub namespace: Text,
    pub name: Text,
    pub api_version: Text,
}

impl Change {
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
    pub(super) fn of(producer: &Resource, masked: &dyn Fn(&str) -> String) -> Self {
        let key = &producer.key;
        Self {
            key: Key::new(key.kind, masked(&key.namespace), masked(&key.name))
                .in_cluster(&masked(&key.cluster).into()),
            path: masked(&producer.info.path),
        }
    }
}

impl ObjectId {
    /// `namespace/name`, or the name alone.
    pub fn full_name(&self) -> String {
        let name = Identity { group: "", kind: &self.kind, namespace: &self.namespace, name: &self.name }
            .full_name();
        if self.cluster.is_empty() { name } else { format!("{name} in cluster {}", self.cluster) }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.full_name())
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}
