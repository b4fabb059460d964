//! One object that differs between the two sides.

use std::collections::BTreeSet;
use std::fmt;

use careen_flux::{Key, Producer};
use careen_kube::Identity;
use careen_yaml::{Text, Value};

use super::FieldChange;

#[derive(Debug)]
pub struct Change {
    pub parent: Parent,
    /// The producer that had the object before, if that was another.
    pub moved_from: Option<Parent>,
    pub id: ObjectId,
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// Empty for an object that is added or removed.
    pub fields: Vec<FieldChange>,
    /// `name-version`, for an object of a release.
    pub old_chart: Option<String>,
    pub new_chart: Option<String>,
    /// The edited files that led to this. [`Diff::trace`](super::Diff::trace) finds them.
    pub causes: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parent {
    pub key: Key,
    /// A Kustomization's `spec.path`.
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    pub kind: Text,
    /// As written, so empty where the object has none.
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
}

impl Parent {
    pub(super) fn of(producer: &Producer, masked: &dyn Fn(&str) -> String) -> Self {
        let (key, path) = (&producer.resource.key, producer.resource.value["spec"]["path"].as_str());
        Self {
            key: Key::new(key.kind, masked(&key.namespace), masked(&key.name)),
            path: masked(path.unwrap_or_default()),
        }
    }
}

impl ObjectId {
    pub(super) fn of(object: &Value) -> Self {
        let Identity { kind, namespace, name, .. } = Identity::of(object);
        let api_version = object["apiVersion"].as_str().unwrap_or_default().into();
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into(), api_version }
    }

    /// `namespace/name`, or the name alone.
    pub fn full_name(&self) -> String {
        Identity { group: "", kind: &self.kind, namespace: &self.namespace, name: &self.name }.full_name()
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
