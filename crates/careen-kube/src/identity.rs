//! What tells one object of a cluster from another. The API version is no part of that.

use std::fmt;

use careen_yaml::{Text, Value};

/// An object's group, kind, namespace and name, borrowed from it. A part that it lacks is empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// An [`Identity`] that owns its text.
///
/// The order of the fields keeps a namespace's objects together, and within it those of a kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub namespace: Text,
    pub group: Text,
    pub kind: Text,
    pub name: Text,
}

impl<'a> Identity<'a> {
    /// The identity that `object` states.
    pub fn of(object: &'a Value) -> Self {
        let metadata = &object["metadata"];
        Self {
            group: group_of(object),
            kind: object["kind"].as_str().unwrap_or_default(),
            namespace: metadata["namespace"].as_str().unwrap_or_default(),
            name: metadata["name"].as_str().unwrap_or_default(),
        }
    }

    /// The identity of the Namespace called `name`.
    pub fn namespace(name: &'a str) -> Self {
        Self { group: "", kind: "Namespace", namespace: "", name }
    }

    /// The same in `namespace`, unless it names its own.
    #[must_use]
    pub fn or_in(self, namespace: &'a str) -> Self {
        if self.namespace.is_empty() { Self { namespace, ..self } } else { self }
    }

    /// Whether it is of this group and kind. The core group is empty.
    pub fn is(self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// `namespace/name`, or the name alone.
    pub fn full_name(self) -> String {
        if self.namespace.is_empty() {
            self.name.to_owned()
        } else {
            format!("{}/{}", self.namespace, self.name)
        }
    }

    pub fn to_id(self) -> ObjectId {
        ObjectId {
            group: self.group.into(),
            kind: self.kind.into(),
            namespace: self.namespace.into(),
            name: self.name.into(),
        }
    }
}

impl ObjectId {
    pub fn identity(&self) -> Identity<'_> {
        Identity { group: &self.group, kind: &self.kind, namespace: &self.namespace, name: &self.name }
    }
}

impl fmt::Display for Identity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.full_name())
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity().fmt(f)
    }
}

/// The API group of `object`, which is empty for core kinds.
pub fn group_of(object: &Value) -> &str {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Whether `object` is a CustomResourceDefinition.
pub fn is_crd(object: &Value) -> bool {
    object["kind"].as_str() == Some("CustomResourceDefinition")
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    use super::*;

    #[test]
    fn the_version_is_no_part_of_an_identity() {
        let object = |version: &str| {
            let text = format!("{{apiVersion: {version}, kind: Widget, metadata: {{name: a}}}}");
            read(&text, Dialect::Kubernetes).unwrap()
        };
        assert_eq!(Identity::of(&object("example.com/v1")), Identity::of(&object("example.com/v2")));
        assert_ne!(Identity::of(&object("example.com/v1")), Identity::of(&object("v1")));
        assert_eq!(Identity::of(&object("v1")).or_in("shop").to_string(), "Widget shop/a");
    }
}
