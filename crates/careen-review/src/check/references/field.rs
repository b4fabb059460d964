//! A value of an object, together with the way to it.

use careen_values::{Path, Step};
use careen_yaml::Value;

use super::{Reference, Target};

/// A value of an object, with its path.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    /// The way to it. It is empty where the field is absent, since no finding is about such a one.
    path: Path,
}

impl<'a> Field<'a> {
    pub(super) fn root(object: &'a Value) -> Self {
        Self { value: object, path: Path::default() }
    }

    pub(super) fn get(&self, name: &str) -> Self {
        self.step(Step::Key(name.into()), &self.value[name])
    }

    /// The items of the list under `name`.
    pub(super) fn items(&self, name: &str) -> Vec<Self> {
        let list = self.get(name);
        let items = list.value.as_list().unwrap_or_default().iter().enumerate();
        items.map(|(index, item)| list.step(Step::Index(index), item)).collect()
    }

    /// The reference that this field is, if it holds a name.
    pub(super) fn naming(self, target: Target) -> Option<Reference<'a>> {
        Some(Reference { name: self.value.as_str()?, path: self.path, target, namespace: None, part: None })
    }

    fn step(&self, step: Step, value: &'a Value) -> Self {
        if value.is_null() {
            return Self::root(value);
        }
        let mut path = self.path.clone();
        path.0.push(step);
        Self { value, path }
    }
}
