//! Where an object lands.

use std::cmp::Ordering;
use std::fmt;

use careen_kube::{Identity, ObjectId, is_crd};
use careen_server::Schemas;
use careen_yaml::{Text, Value};
use foldhash::HashMap;

use crate::apply::Side;
use crate::apply::simulation::new_server;
use crate::{Key, Output};

/// An object's place: its cluster and its identity there. The API version is no part of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    /// As in [`Key::cluster`].
    pub cluster: Text,
    /// Its identity there. The namespace is empty for a cluster-scoped object.
    pub id: ObjectId,
}

impl Address {
    /// The place of `identity` in `cluster`.
    pub fn new(cluster: &Text, identity: Identity<'_>) -> Self {
        Self { cluster: cluster.clone(), id: identity.to_id() }
    }

    /// The object's identity within its cluster.
    pub fn identity(&self) -> Identity<'_> {
        self.id.identity()
    }

    pub(crate) fn of_key(key: &Key) -> Self {
        let Key { kind, namespace, name, cluster } = key;
        Self::new(cluster, Identity { group: kind.group(), kind: kind.name(), namespace, name })
    }

    /// `namespace/name` or the name alone, and the cluster if that is another.
    pub fn full_name(&self) -> String {
        let name = self.identity().full_name();
        if self.cluster.is_empty() { name } else { format!("{name} in cluster {}", self.cluster) }
    }

    /// Whether the object is a Namespace.
    pub fn is_namespace(&self) -> bool {
        self.identity().is("", "Namespace")
    }

    /// Whether the object is a CustomResourceDefinition.
    pub fn is_crd(&self) -> bool {
        self.identity().is("apiextensions.k8s.io", "CustomResourceDefinition")
    }
}

/// By cluster, and then as [`ObjectId`] is.
impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        let (own, theirs) = (&self.id, &other.id);
        let parts = [
            (&self.cluster, &other.cluster),
            (&own.namespace, &theirs.namespace),
            (&own.group, &theirs.group),
            (&own.kind, &theirs.kind),
            (&own.name, &theirs.name),
        ];
        for (own, theirs) in parts {
            // Neighbours in a map share most parts, and equal short texts are told in a few instructions.
            if own != theirs {
                return own.bytes().cmp(theirs.bytes());
            }
        }
        Ordering::Equal
    }
}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity().fmt(f)?;
        if self.cluster.is_empty() { Ok(()) } else { write!(f, " in cluster {}", self.cluster) }
    }
}

/// Which kinds are namespaced, by all that either side of a change renders.
///
/// It does not follow the order of applying, so an object has one address from first to last.
#[derive(Clone)]
pub struct Scopes {
    built_in: Schemas,
    /// Whether each custom kind is namespaced, by its kind and then its group.
    custom: HashMap<Text, HashMap<Text, bool>>,
}

impl Scopes {
    pub(crate) fn new<'o>(built_in: Schemas, objects: impl Iterator<Item = &'o Value>) -> Self {
        let mut custom = HashMap::<Text, HashMap<Text, bool>>::default();
        for spec in objects.filter(|object| is_crd(object)).map(|crd| &crd["spec"]) {
            if let (Some(group), Some(kind)) = (spec["group"].as_str(), spec["names"]["kind"].as_str()) {
                let groups = custom.entry(kind.into()).or_default();
                groups.entry(group.into()).or_insert(spec["scope"].as_str() != Some("Cluster"));
            }
        }
        Self { built_in, custom }
    }

    /// The scopes on `side`, whose server knows `schemas` to begin with.
    pub(crate) fn of(side: &Side<'_>, schemas: &Schemas) -> Self {
        Self::new(new_server(side, schemas), side.objects())
    }

    /// Whether objects of a kind have a namespace. `None` where nothing says.
    pub fn is_namespaced(&self, api_version: &str, kind: &str) -> Option<bool> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let defined = self.custom.get(kind).and_then(|groups| groups.get(group));
        defined.copied().or_else(|| self.built_in.is_namespaced(api_version, kind))
    }

    /// Where `object`, which is part of `output`, lands.
    pub fn address(&self, output: &Output, object: &Value) -> Address {
        let mut written = Identity::of(object);
        if written.name.is_empty() {
            written.name = object["metadata"]["generateName"].as_str().unwrap_or_default();
        }
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        let identity = if self.is_namespaced(api_version, written.kind) == Some(false) {
            Identity { namespace: "", ..written }
        } else if output.requires_namespaces {
            written
        } else {
            written.or_in(&output.namespace)
        };
        Address::new(&output.cluster, identity)
    }
}

impl fmt::Debug for Scopes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scopes").field("custom", &self.custom).finish_non_exhaustive()
    }
}
