//! Names for the objects that Flux objects refer to.

use std::fmt;

use careen_kube::group_of;
use careen_yaml::{Text, Value};
use serde::Deserialize;

macro_rules! kinds {
    ($($group:literal => $($kind:ident),+;)+) => {
        /// The kinds that take part in a build. Objects of any other kind are only output.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
        pub enum Kind {
            $($($kind,)+)+
        }

        impl Kind {
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$kind => stringify!($kind),)+)+
                }
            }

            /// The API group, which is empty for core kinds.
            pub fn group(self) -> &'static str {
                match self {
                    $($(Self::$kind)|+ => $group,)+
                }
            }

            fn named(name: &str) -> Option<Self> {
                match name {
                    $($(stringify!($kind) => Some(Self::$kind),)+)+
                    _ => None,
                }
            }
        }
    };
}

// Producers come first, in the order in which their output is printed.
kinds! {
    "kustomize.toolkit.fluxcd.io" => Kustomization;
    "helm.toolkit.fluxcd.io" => HelmRelease;
    "fluxcd.controlplane.io" => FluxInstance, ResourceSet, ResourceSetInputProvider;
    "source.extensions.fluxcd.io" => ArtifactGenerator;
    "source.toolkit.fluxcd.io" => GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket, ExternalArtifact;
    "" => ConfigMap, Secret, ServiceAccount;
    "apps" => Deployment;
}

impl Kind {
    /// An object's kind, in any API version. A look-alike of another group has none.
    pub fn of(object: &Value) -> Option<Self> {
        let is_own = |kind: &Self| match kind.group() {
            "" => object["apiVersion"].as_str() == Some("v1"),
            group => group == group_of(object),
        };
        Self::named(object["kind"].as_str()?).filter(is_own)
    }

    /// Whether objects of this kind render other objects.
    pub(crate) fn is_producer(self) -> bool {
        use Kind::{ArtifactGenerator, FluxInstance, HelmRelease, Kustomization, ResourceSet};
        matches!(self, Kustomization | HelmRelease | FluxInstance | ResourceSet | ArtifactGenerator)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The name by which references find an object.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub kind: Kind,
    pub namespace: Text,
    pub name: Text,
    /// The other cluster that a `spec.kubeConfig` above it leads to. Empty for the entry folder's own.
    pub cluster: Text,
}

impl Key {
    pub fn new(kind: Kind, namespace: impl Into<Text>, name: impl Into<Text>) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into(), cluster: Text::default() }
    }

    /// The key of `object`, which lies in `namespace` unless it names its own.
    pub fn of(object: &Value, namespace: &str) -> Option<Self> {
        Some(Self::new(
            Kind::of(object).filter(|_| !has_broken_namespace(object))?,
            namespace_of(object, namespace),
            object["metadata"]["name"].as_str()?,
        ))
    }

    /// The same name in `cluster`.
    #[must_use]
    pub fn in_cluster(self, cluster: &Text) -> Self {
        Self { cluster: cluster.clone(), ..self }
    }

    pub(crate) fn in_entry_cluster(&self) -> Self {
        self.clone().in_cluster(&Text::default())
    }

    /// Another object of the same namespace and cluster.
    pub(crate) fn sibling(&self, kind: Kind, name: impl Into<Text>) -> Self {
        Self::new(kind, self.namespace.clone(), name).in_cluster(&self.cluster)
    }
}

/// The cluster puts such an object nowhere, so no reference may find it in the default namespace.
pub(crate) fn has_broken_namespace(object: &Value) -> bool {
    !matches!(object["metadata"]["namespace"], Value::Null | Value::String(_))
}

pub(crate) fn namespace_of<'a>(object: &'a Value, default: &'a str) -> &'a str {
    object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(default)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)?;
        if self.cluster.is_empty() { Ok(()) } else { write!(f, " in cluster {}", self.cluster) }
    }
}

/// A `sourceRef`, `chartRef` or the like.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Reference {
    pub kind: Kind,
    pub name: Text,
    #[serde(default)]
    pub namespace: Text,
}

impl Reference {
    pub(crate) fn seen_from(&self, owner: &Key) -> Key {
        let namespace = if self.namespace.is_empty() { &owner.namespace } else { &self.namespace };
        Key::new(self.kind, namespace.clone(), self.name.clone()).in_cluster(&owner.cluster)
    }
}
