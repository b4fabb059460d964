//! An object as the controllers find it when they follow a reference.

use std::sync::Arc;

use base64::Engine;
use careen_kustomize::Location;
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Text, Value};
use serde::de::DeserializeOwned;

use crate::controllers::is_controller;
use crate::promise::promised_by;
use crate::sops::Seals;
use crate::source::Recipe;
use crate::{Key, Kind, Object, Unmet, sops};

#[derive(Debug, Clone)]
pub struct Resource {
    pub key: Key,
    pub value: Value,
    /// `None` for an object that no file holds.
    pub location: Option<Location>,
    /// For a producer that a chart printed, or that lies below one: the topmost release above it.
    pub(crate) under_release: Option<Key>,
    pub(crate) data: Data,
    pub(crate) seals: Seals,
    /// How to make the files of an ExternalArtifact that an ArtifactGenerator describes.
    pub(crate) recipe: Option<Arc<Recipe>>,
}

/// What a ConfigMap or Secret holds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Data {
    /// Decoded text under each key.
    Known(Map),
    /// A controller will make it in the cluster. These keys, at least, will be there.
    Unknown(Vec<Text>),
}

impl Resource {
    /// `None` if references cannot lead to this kind. `namespace` is for an object that has none.
    pub fn new(value: &Value, namespace: &str) -> Option<Self> {
        let key = Key::of(value, namespace)?;
        let data = Data::Known(if matches!(key.kind, Kind::ConfigMap | Kind::Secret) {
            decoded_data(value, key.kind)
        } else {
            Map::new()
        });
        Some(Self {
            key,
            value: value.clone(),
            location: None,
            under_release: None,
            data,
            seals: Seals::default(),
            recipe: None,
        })
    }

    /// What references can find once `object` is applied to `cluster`: the object itself, and the Secrets and
    /// ConfigMaps that other controllers will make of it. `namespace` is for an object that has none.
    pub fn all_of(object: &Object, namespace: &str, cluster: &Text) -> Vec<Arc<Self>> {
        let own = Self::new(&object.value, namespace)
            .filter(|resource| resource.key.kind != Kind::Deployment || is_controller(&resource.key.name));
        let placed = |mut resource: Self| {
            resource.key.cluster = cluster.clone();
            resource.seals = Seals::of(object, &resource);
            resource.location = Some(object.source.clone());
            Arc::new(resource)
        };
        own.into_iter().chain(promised_by(&object.value, namespace)).map(placed).collect()
    }

    /// An object that no file holds.
    pub(crate) fn made(value: Value, key: Key) -> Self {
        Self { value, data: Data::Known(Map::new()), ..Self::unknown(key, Vec::new()) }
    }

    pub(crate) fn unknown(key: Key, keys: Vec<Text>) -> Self {
        Self {
            key,
            value: Value::Null,
            location: None,
            under_release: None,
            data: Data::Unknown(keys),
            seals: Seals::default(),
            recipe: None,
        }
    }

    /// The cluster that this producer applies to. One that `spec.kubeConfig` leads to is named after the
    /// Secret or ConfigMap there, since the repository does not say where that points.
    pub fn target_cluster(&self) -> Text {
        let Key { cluster, namespace, .. } = &self.key;
        let config = &self.value["spec"]["kubeConfig"];
        match config["secretRef"]["name"].as_str().or(config["configMapRef"]["name"].as_str()) {
            None => cluster.clone(),
            Some(name) if cluster.is_empty() => format!("{namespace}/{name}").into(),
            Some(name) => format!("{cluster}/{namespace}/{name}").into(),
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub(crate) fn spec<T: DeserializeOwned>(&self) -> Result<T, Unmet> {
        careen_yaml::from_value(&self.value["spec"])
            .map_err(|error| Unmet::Spec { object: self.key.clone(), error: Box::new(error) })
    }
}

/// Where references lead. An embedder can answer from a cluster, or from anything else.
pub trait Resources: Sync {
    fn get(&self, key: &Key) -> Option<Arc<Resource>>;

    /// Those of one kind in one namespace, by name. Only label selectors, and the credentials for a
    /// chart's dependencies, need it.
    fn list(&self, _kind: Kind, _namespace: &str) -> Vec<Arc<Resource>> {
        Vec::new()
    }
}

fn decoded_data(object: &Value, kind: Kind) -> Map {
    let fields = |name: &str| object[name].as_map().cloned().unwrap_or_default().into_iter();
    let stored = fields("data").map(|(key, value)| match text_of(&value) {
        text if kind == Kind::ConfigMap => (key, text),
        encoded => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(encoded.replace(['\n', '\r'], ""));
            (key, String::from_utf8_lossy(&bytes.unwrap_or_default()).into())
        }
    });
    let written =
        fields("stringData").filter(|_| kind == Kind::Secret).map(|(key, value)| (key, text_of(&value)));
    // A generator can carry ciphertext from an encrypted file, which base64 hid until now.
    let opened = |(key, text): (Text, Text)| match sops::is_ciphertext(&text) {
        true => (key.clone(), sops::placeholder(&key)),
        false => (key, text),
    };
    stored.chain(written).map(opened).collect()
}

/// A scalar where Kubernetes wants a string.
pub(crate) fn text_of(value: &Value) -> Text {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => Text::default(),
        other => json::to_string(other, Format::GO).into(),
    }
}
