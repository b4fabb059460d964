//! A rendered object on its way to the server.

use std::sync::{Arc, OnceLock};

use careen_server::Apply;
use careen_yaml::{Text, Value};
use foldhash::HashMap;

use super::checks::Check;
use super::{Address, Scopes};
use crate::objects::generated_by;
use crate::{ChartVersion, Key, Object, Output, Resource, ResourceKind};

/// One object of a producer's output, ready to be applied.
#[derive(Clone)]
pub struct Item {
    /// Where it lands.
    pub address: Address,
    /// The object as `build` prints it, which is what reports show.
    pub rendered: Object,
    /// The object as the controller sends it: in its namespace, and with all that the controller adds.
    pub sent: Value,
    /// How it is sent.
    pub apply: Apply,
    /// The name and version of the chart that printed it.
    pub chart: Option<ChartVersion>,
    /// What references find once it is applied.
    pub resources: Vec<Arc<Resource>>,
    /// Whether only the cluster has some of it, so that a missing or odd value proves nothing.
    pub is_partly_unknown: bool,
    /// Whether `sent` has random or timed text that is new with each render, where `rendered` has the base's.
    pub is_regenerated: bool,
    /// What the server said of it, once it has been asked.
    pub(crate) checked: OnceLock<Checked>,
}

/// What the server said of an item. It is kept since checks run side by side, and applying does not.
#[derive(Clone)]
pub(crate) struct Checked {
    /// The revisions of the live object, and of its kind's definition, that it was checked against.
    pub object_revision: u64,
    pub definition_revision: u64,
    pub check: Arc<Check>,
}

/// Makes the items of one output.
pub struct Sending<'a> {
    scopes: &'a Scopes,
    output: &'a Output,
    /// The kinds of its resources.
    kinds: Vec<ResourceKind>,
    resources: HashMap<&'a Key, &'a Arc<Resource>>,
}

impl<'a> Sending<'a> {
    /// Gets ready to make the items of `output`.
    pub fn new(scopes: &'a Scopes, output: &'a Output) -> Self {
        let mut kinds = Vec::new();
        let mut resources = HashMap::default();
        for resource in &output.resources {
            if !kinds.contains(&resource.key.kind) {
                kinds.push(resource.key.kind);
            }
            if !resource.is_unknown() || !resources.contains_key(&resource.key) {
                resources.insert(&resource.key, resource);
            }
        }
        Self { scopes, output, kinds, resources }
    }

    /// `object`, which is part of the output, as its controller sends it.
    pub fn item(&self, object: &Object, apply: Apply) -> Item {
        let address = self.scopes.address(self.output, &object.value);
        let mut sent = object.value.clone();
        // A namespace of another type is left for the server to refuse.
        let written = &sent["metadata"]["namespace"];
        let is_misplaced = match written.as_str() {
            Some(namespace) => namespace != address.id.namespace,
            None => written.is_null() && !address.id.namespace.is_empty(),
        };
        if is_misplaced {
            let metadata = sent.make_map().slot("metadata").make_map();
            if address.id.namespace.is_empty() {
                metadata.remove("namespace");
            } else {
                metadata.insert("namespace", address.id.namespace.clone());
            }
        }
        Item {
            address,
            rendered: object.clone(),
            sent,
            apply,
            chart: self.output.chart.clone(),
            resources: self.resources_of(&object.value),
            is_partly_unknown: self.output.is_partly_unknown,
            is_regenerated: false,
            checked: OnceLock::new(),
        }
    }

    fn resources_of(&self, object: &Value) -> Vec<Arc<Resource>> {
        let Output { namespace, cluster, .. } = self.output;
        let generated = generated_by(object, namespace).into_iter().map(|resource| resource.key);
        let mut found = Vec::new();
        for key in Key::among(&self.kinds, object, namespace).into_iter().chain(generated) {
            if let Some(&resource) = self.resources.get(&key.in_cluster(cluster)) {
                found.push(Arc::clone(resource));
            }
        }
        found
    }
}

impl Item {
    /// An object that no producer renders, such as a supplied one.
    pub(in crate::apply) fn unrendered(address: Address, value: Value) -> Self {
        let source = crate::Location { file: Text::default(), line: 0 };
        Self {
            address,
            rendered: Object::new(value.clone(), source),
            sent: value,
            apply: Apply::ClientSide,
            chart: None,
            resources: Vec::new(),
            is_partly_unknown: false,
            is_regenerated: false,
            checked: OnceLock::new(),
        }
    }

    /// A Namespace that nothing renders.
    pub fn namespace(cluster: &Text, name: &str) -> Self {
        let value = careen_yaml::Map::from_iter([
            ("apiVersion", Value::from("v1")),
            ("kind", "Namespace".into()),
            ("metadata", careen_yaml::Map::from_iter([("name", name)]).into()),
        ]);
        Self::unrendered(Address::new(cluster, careen_kube::Identity::namespace(name)), value.into())
    }

    /// A copy that may be changed, as the server has yet to be asked about it.
    pub fn unchecked_copy(&self) -> Self {
        Self { checked: OnceLock::new(), ..self.clone() }
    }

    /// The `apiVersion` with which it is sent.
    pub fn api_version(&self) -> &str {
        self.sent["apiVersion"].as_str().unwrap_or_default()
    }

    /// Whether even its kind is a placeholder, as in a file that SOPS has encrypted whole.
    pub(in crate::apply) fn is_of_unknown_kind(&self) -> bool {
        [self.api_version(), &self.address.id.kind].into_iter().any(careen_kube::is_placeholder_in)
    }

    /// Whether applying it in place of `other` asks nothing new of the server.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.sent == other.sent && !self.is_sealed_otherwise(other)
    }

    /// Whether the ciphertext behind its placeholders differs from `other`'s.
    pub(in crate::apply) fn is_sealed_otherwise(&self, other: &Self) -> bool {
        self.rendered.sealed_variables != other.rendered.sealed_variables
            || self.ciphertext() != other.ciphertext()
    }

    /// Each encrypted value that it was written with.
    fn ciphertext(&self) -> Vec<Text> {
        let mut texts = Vec::new();
        if let Some(Value::Map(sealed)) = &self.rendered.sealed {
            for (field, value) in sealed.iter() {
                if field != "sops" {
                    gather_ciphertext(value, &mut texts);
                }
            }
        }
        texts
    }
}

fn gather_ciphertext(value: &Value, texts: &mut Vec<Text>) {
    match value {
        Value::String(text) if crate::sops::is_ciphertext(text) => texts.push(text.clone()),
        Value::List(items) => {
            for item in items.iter() {
                gather_ciphertext(item, texts);
            }
        }
        Value::Map(map) => {
            for (_, value) in map.iter() {
                gather_ciphertext(value, texts);
            }
        }
        _ => {}
    }
}
