//! An object as the controllers find it when they follow a reference.

use std::sync::Arc;

use base64::Engine;
use careen_kustomize::Location;
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Text, Value};
use serde::de::DeserializeOwned;

use crate::front_end::FrontEnd;
use crate::objects::generated_by;
use crate::sops::{self, Seals};
use crate::sources::Recipe;
use crate::{Key, Object, PlanError, ResourceKind};

/// An object that renders others, or that references can lead to.
#[derive(Debug, Clone)]
pub struct Resource {
    /// The name by which references find it.
    pub key: Key,
    /// The object itself. Null for one that only the cluster has.
    pub value: Value,
    /// `None` for an object that no file holds.
    pub location: Option<Location>,
    /// What its front end says of it, if it is a producer.
    pub info: ProducerInfo,
    /// For a producer that a chart printed, or that lies below one: the topmost release above it.
    pub under_release: Option<Key>,
    /// What it holds, if it is a ConfigMap or Secret.
    pub data: Data,
    /// Digests of the ciphertext behind its placeholders.
    pub seals: Seals,
    /// How to make its files, if it is a source that another object describes.
    pub recipe: Option<Arc<Recipe>>,
}

/// What the scheduler and the reports need to know of a producer, even where it cannot be planned.
#[derive(Debug, Clone, Default)]
pub struct ProducerInfo {
    /// Whether it is costly, as a chart is, and seldom renders what others read. Such a producer waits for a
    /// round in which nothing else has changed, and is rendered only if something needs it.
    pub is_late: bool,
    /// The other cluster that it applies to, as its own cluster calls that. Empty for its own.
    pub destination: Text,
    /// The folder that it renders, as its spec has it. Empty if it names none.
    pub path: Text,
    /// Whether its controller leaves it alone.
    pub is_suspended: bool,
    /// Whether it takes variables or values from ConfigMaps or Secrets of its own namespace.
    pub reads_data: bool,
    /// The namespace that it installs its chart in, or empty for its own.
    pub target_namespace: Text,
    /// Whether its controller makes that namespace.
    pub creates_namespace: bool,
}

/// What a ConfigMap or Secret holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    /// Decoded text under each key.
    Known(Map),
    /// A controller will make it in the cluster. These keys, at least, will be there.
    Unknown(Vec<Text>),
}

impl Resource {
    /// `value` as the resource called `key`.
    pub fn new(key: Key, value: &Value) -> Self {
        let data = if key.kind.holds_data() { decoded_data(value, key.kind) } else { Map::new() };
        Self { data: Data::Known(data), ..Self::made(value.clone(), key) }
    }

    /// `value`, if it is a ConfigMap or Secret.
    pub fn holding_data(value: &Value) -> Option<Self> {
        Some(Self::new(Key::among(&ResourceKind::DATA, value, "")?, value))
    }

    /// What references can find once `object` is applied: the object itself, and the Secrets and ConfigMaps
    /// that other controllers will make of it. `namespace` is for an object that has none.
    pub fn all_of(object: &Object, namespace: &str, front_end: &dyn FrontEnd) -> Vec<Arc<Self>> {
        let own = front_end.resource(&object.value, namespace);
        let mut all = Vec::new();
        for mut resource in own.into_iter().chain(generated_by(&object.value, namespace)) {
            resource.seals = match &resource.data {
                Data::Known(data) if resource.key.kind.holds_data() => Seals::of_data(object, data),
                _ => front_end.seals(object, resource.key.kind),
            };
            resource.location = Some(object.source.clone());
            all.push(Arc::new(resource));
        }
        all
    }

    /// An object that no file holds.
    pub fn made(value: Value, key: Key) -> Self {
        Self { value, data: Data::Known(Map::new()), ..Self::unknown(key, Vec::new()) }
    }

    /// A ConfigMap or Secret that only the cluster has. It has at least `keys`.
    pub fn unknown(key: Key, keys: Vec<Text>) -> Self {
        Self {
            key,
            value: Value::Null,
            location: None,
            info: ProducerInfo::default(),
            under_release: None,
            data: Data::Unknown(keys),
            seals: Seals::default(),
            recipe: None,
        }
    }

    /// The cluster that this producer applies to. It is empty for the entry folder's own.
    pub fn target_cluster(&self) -> Text {
        match (self.key.cluster.as_str(), self.info.destination.as_str()) {
            (_, "") => self.key.cluster.clone(),
            ("", _) => self.info.destination.clone(),
            (own, destination) => format!("{own}/{destination}").into(),
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    /// Its `spec`, read as a `T`.
    pub fn spec<T: DeserializeOwned>(&self) -> Result<T, PlanError> {
        careen_yaml::from_value(&self.value["spec"])
            .map_err(|error| PlanError::Spec { object: self.key.clone(), error: Box::new(error) })
    }
}

/// Where references lead. An embedder can answer from a cluster, or from anything else.
pub trait Resources: Sync {
    /// The object called `key`, if there is one.
    fn get(&self, key: &Key) -> Option<Arc<Resource>>;

    /// Those of one kind in one namespace, by name. Only label selectors, and the credentials for a
    /// chart's dependencies, need it.
    fn list(&self, _kind: ResourceKind, _namespace: &str) -> Vec<Arc<Resource>> {
        Vec::new()
    }

    /// As [`Self::list`], for a list that many producers ask for. It may be the very same one until its objects
    /// change, so what is made of it can be kept.
    fn shared_list(&self, kind: ResourceKind, namespace: &str) -> Arc<[Arc<Resource>]> {
        self.list(kind, namespace).into()
    }
}

/// The text under each key of a ConfigMap or Secret.
fn decoded_data(object: &Value, kind: ResourceKind) -> Map {
    let mut data = Vec::new();
    let mut add = |key: &Text, text: Text| {
        // A generator can carry ciphertext from an encrypted file, which base64 hid until now.
        let text = if sops::is_ciphertext(&text) { sops::placeholder(key) } else { text };
        data.push((key.clone(), text));
    };
    let entries = |field: &str| object[field].as_map().into_iter().flatten();
    if kind == ResourceKind::SECRET {
        for (key, value) in entries("data") {
            add(key, from_base64(&text_of(value)));
        }
        for (key, value) in entries("stringData") {
            add(key, text_of(value));
        }
    } else {
        for (key, value) in entries("data") {
            add(key, text_of(value));
        }
    }
    Map::from_iter(data)
}

/// Text that does not decode is empty.
fn from_base64(encoded: &str) -> Text {
    let bytes = base64::engine::general_purpose::STANDARD.decode(encoded.replace(['\n', '\r'], ""));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into()
}

/// A scalar where Kubernetes wants a string.
pub fn text_of(value: &Value) -> Text {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => Text::default(),
        other => json::to_string(other, Format::GO).into(),
    }
}
