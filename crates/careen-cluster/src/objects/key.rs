//! The name by which a reference finds an object.

use std::fmt;

use careen_yaml::{Text, Value};

use crate::ResourceKind;

/// The name by which references find an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    /// The object's kind.
    pub kind: ResourceKind,
    /// Its namespace.
    pub namespace: Text,
    /// Its name.
    pub name: Text,
    /// The other cluster that a producer above it applies to. Empty for the entry folder's own.
    pub cluster: Text,
}

impl Key {
    /// The key of an object in the entry folder's own cluster.
    pub fn new(kind: ResourceKind, namespace: impl Into<Text>, name: impl Into<Text>) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into(), cluster: Text::default() }
    }

    /// The key of `object`, if it is of one of `kinds`. It lies in `namespace` unless it names its own.
    pub fn among(kinds: &[ResourceKind], object: &Value, namespace: &str) -> Option<Self> {
        let kind = ResourceKind::among(kinds, object)?;
        if has_broken_namespace(object) {
            return None;
        }
        Some(Self::new(kind, namespace_of(object, namespace), object["metadata"]["name"].as_str()?))
    }

    /// The same name in `cluster`.
    #[must_use]
    pub fn in_cluster(self, cluster: &Text) -> Self {
        Self { cluster: cluster.clone(), ..self }
    }

    /// The same name in the entry folder's own cluster.
    pub fn in_entry_cluster(&self) -> Self {
        self.clone().in_cluster(&Text::default())
    }

    /// Another object of the same namespace and cluster.
    pub fn sibling(&self, kind: ResourceKind, name: impl Into<Text>) -> Self {
        Self::new(kind, self.namespace.clone(), name).in_cluster(&self.cluster)
    }
}

/// Whether the object's namespace is set to something other than text.
///
/// The cluster puts such an object nowhere, so no reference may find it in the default namespace.
pub fn has_broken_namespace(object: &Value) -> bool {
    !matches!(object["metadata"]["namespace"], Value::Null | Value::String(_))
}

/// The namespace that `object` names, or else `default`.
pub fn namespace_of<'a>(object: &'a Value, default: &'a str) -> &'a str {
    object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(default)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A producer with no API group is a folder, and its name is a path. A repository's is a URL.
        if self.kind.group().is_empty()
            && !self.kind.holds_data()
            && (self.kind.is_producer() || self.namespace.is_empty())
        {
            return write!(f, "{} {}", self.kind, self.name);
        }
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)?;
        if self.cluster.is_empty() { Ok(()) } else { write!(f, " in cluster {}", self.cluster) }
    }
}
