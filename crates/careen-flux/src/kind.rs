//! The kinds that take part in a build of a Flux repository, and references to objects of them.

use careen_cluster::objects::KindDescription;
use careen_cluster::{Key, ResourceKind};
use careen_yaml::{Text, Value};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Flux's kinds, each under the name that its objects have.
pub enum Kind {}

macro_rules! kinds {
    ($($order:literal $group:literal $name:ident $short_name:literal $is_producer:literal;)+) => {
        #[allow(non_upper_case_globals)]
        impl Kind {
            $(
                #[doc = concat!("The kind `", stringify!($name), "`.")]
                pub const $name: ResourceKind = ResourceKind::new(&KindDescription {
                    order: $order,
                    group: $group,
                    name: stringify!($name),
                    short_name: $short_name,
                    is_producer: $is_producer,
                });
            )+
            /// The core kind.
            pub const ConfigMap: ResourceKind = ResourceKind::CONFIG_MAP;
            /// The core kind.
            pub const Secret: ResourceKind = ResourceKind::SECRET;

            /// All of them. Objects of any other kind are only output.
            pub const ALL: &[ResourceKind] = &[Self::ConfigMap, Self::Secret, $(Self::$name),+];
            const NAMES: &[&str] = &[$(stringify!($name),)+ "ConfigMap", "Secret"];
        }
    };
}

// The order in which output is printed, the group, the name, the short name, and whether it is a producer.
kinds! {
    1 "kustomize.toolkit.fluxcd.io" Kustomization "ks" true;
    2 "helm.toolkit.fluxcd.io" HelmRelease "hr" true;
    3 "fluxcd.controlplane.io" FluxInstance "" true;
    4 "fluxcd.controlplane.io" ResourceSet "" true;
    5 "fluxcd.controlplane.io" ResourceSetInputProvider "" false;
    6 "source.extensions.fluxcd.io" ArtifactGenerator "" true;
    7 "source.toolkit.fluxcd.io" GitRepository "" false;
    8 "source.toolkit.fluxcd.io" OCIRepository "" false;
    9 "source.toolkit.fluxcd.io" HelmRepository "" false;
    10 "source.toolkit.fluxcd.io" HelmChart "" false;
    11 "source.toolkit.fluxcd.io" Bucket "" false;
    12 "source.toolkit.fluxcd.io" ExternalArtifact "" false;
    202 "" ServiceAccount "" false;
    203 "apps" Deployment "" false;
}

impl Kind {
    /// An object's kind, in any API version. A look-alike of another group has none.
    pub fn of(object: &Value) -> Option<ResourceKind> {
        ResourceKind::among(Self::ALL, object)
    }

    /// The key of `object`, which lies in `namespace` unless it names its own.
    pub fn key_of(object: &Value, namespace: &str) -> Option<Key> {
        Key::among(Self::ALL, object, namespace)
    }

    /// Reads the `kind` of a reference.
    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ResourceKind, D::Error> {
        let name = Text::deserialize(deserializer)?;
        let found = Self::ALL.iter().copied().find(|kind| kind.name() == name);
        found.ok_or_else(|| D::Error::unknown_variant(&name, Self::NAMES))
    }
}

/// A `sourceRef`, `chartRef` or the like.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Reference {
    #[serde(deserialize_with = "Kind::deserialize")]
    pub kind: ResourceKind,
    pub name: Text,
    #[serde(default)]
    pub namespace: Text,
}

impl Reference {
    /// The object that it names, where `owner` has it.
    pub(crate) fn seen_from(&self, owner: &Key) -> Key {
        let namespace = if self.namespace.is_empty() { &owner.namespace } else { &self.namespace };
        Key::new(self.kind, namespace.clone(), self.name.clone()).in_cluster(&owner.cluster)
    }
}
