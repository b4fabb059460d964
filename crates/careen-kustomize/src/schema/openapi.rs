//! A user's OpenAPI 2 document, as far as kustomize reads it.

use careen_yaml::{Text, Value};
use foldhash::HashMap;

use super::{Guide, Shape};

const TYPE_KEY: &str = "x-kubernetes-group-version-kind";

/// An apiVersion and a kind.
type TypeName = (Text, Text);

#[derive(Debug)]
pub(crate) struct OpenApi {
    definitions: Value,
    by_type: HashMap<TypeName, Value>,
    namespaced: HashMap<TypeName, bool>,
    /// Whether the built-in types still hold, and win over the document's.
    pub(super) beside_built_in: bool,
}

impl OpenApi {
    pub(super) fn new(document: Value, beside_built_in: bool) -> Self {
        let (mut by_type, mut namespaced) = (HashMap::default(), HashMap::default());
        for (_, definition) in document["definitions"].as_map().into_iter().flatten() {
            let names = definition[TYPE_KEY].as_list().into_iter().flatten().filter_map(type_name);
            by_type.extend(names.map(|name| (name, definition.clone())));
        }
        for (path, operations) in document["paths"].as_map().into_iter().flatten() {
            if let Some(name) = type_name(&operations["get"][TYPE_KEY]) {
                *namespaced.entry(name).or_default() |= path.contains("namespaces/{namespace}");
            }
        }
        Self { definitions: document["definitions"].clone(), by_type, namespaced, beside_built_in }
    }

    pub(super) fn is_cluster_scoped(&self, api_version: &str, kind: &str) -> bool {
        self.namespaced.get(&(api_version.into(), kind.into())) == Some(&false)
    }

    pub(super) fn definition(&self, api_version: &str, kind: &str) -> Option<&Value> {
        self.by_type.get(&(api_version.into(), kind.into()))
    }

    pub(super) fn field<'a>(&'a self, schema: &'a Value, name: &str) -> Option<Guide<'a>> {
        self.resolve(schema["properties"].get(name).or_else(|| schema.get("additionalProperties"))?)
    }

    pub(super) fn items<'a>(&'a self, schema: &'a Value) -> Option<Guide<'a>> {
        self.resolve(schema.get("items").filter(|_| schema["type"].as_str() == Some("array"))?)
    }

    /// Follows `$ref`s. One that leads nowhere, or in a cycle, gives nothing.
    fn resolve<'a>(&'a self, mut schema: &'a Value) -> Option<Guide<'a>> {
        for _ in 0..64 {
            let Some(reference) = schema["$ref"].as_str() else {
                return schema.as_map().map(|_| Guide::Custom(self, schema));
            };
            let name = reference.strip_prefix("#/definitions/")?;
            if let Some(shape) = Shape::of_definition(name).filter(|_| self.beside_built_in) {
                return Some(Guide::BuiltIn(shape));
            }
            schema = self.definitions.get(name)?;
        }
        None
    }
}

fn type_name(gvk: &Value) -> Option<TypeName> {
    let (version, kind) = (gvk["version"].as_str()?, gvk["kind"].as_str()?);
    Some(match gvk["group"].as_str() {
        None | Some("") => (version.into(), kind.into()),
        Some(group) => (format!("{group}/{version}").into(), kind.into()),
    })
}

pub(super) fn merge_keys(schema: &Value) -> Option<Vec<&str>> {
    schema["x-kubernetes-patch-strategy"].as_str()?.split(',').find(|strategy| *strategy == "merge")?;
    Some(match schema["x-kubernetes-list-map-keys"].as_list() {
        Some(keys) => keys.iter().filter_map(Value::as_str).collect(),
        None => schema["x-kubernetes-patch-merge-key"].as_str().into_iter().collect(),
    })
}
