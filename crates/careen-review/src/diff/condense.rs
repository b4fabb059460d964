//! Stands a summary in for what nobody can review line by line: CRD schemas and binary data.

use std::collections::BTreeMap;

use base64::Engine;
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Value};
use sha2::{Digest, Sha256};

use super::Sides;

/// The most fields of a schema that are named as changed.
const MAX_NAMED_FIELDS: usize = 20;

/// Condenses an object on both sides. A schema's summary names the fields in which the other side differs.
pub(super) fn condense(object: &mut Sides<Option<Value>>) {
    let original = object.clone().map(Option::unwrap_or_default);
    if let Some(Value::Map(before)) = &mut object.before {
        condense_one(before, &original.after);
    }
    if let Some(Value::Map(after)) = &mut object.after {
        condense_one(after, &original.before);
    }
}

fn condense_one(object: &mut Map, other: &Value) {
    if let Some(Value::Map(files)) = object.get_mut("binaryData") {
        for (_, data) in files.iter_mut() {
            let encoded = data.as_str().unwrap_or_default().replace('\n', "");
            let bytes = base64::engine::general_purpose::STANDARD.decode(&encoded).unwrap_or(encoded.into());
            *data = format!("{} bytes, sha256 {}", bytes.len(), short_digest(&bytes)).into();
        }
    }
    if object.get("kind").and_then(Value::as_str) == Some("CustomResourceDefinition")
        && let Some(Value::Map(spec)) = object.get_mut("spec")
        && let Some(Value::List(versions)) = spec.get_mut("versions")
    {
        for version in versions.make_mut() {
            summarise_schema(version, other);
        }
    }
}

fn short_digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..6])
}

/// Leaves the schema's size and digest, and the types of the fields that `other` lacks or types otherwise.
fn summarise_schema(version: &mut Value, other: &Value) {
    let counterpart = other["spec"]["versions"]
        .as_list()
        .unwrap_or_default()
        .iter()
        .find(|known| known["name"] == version["name"]);
    let Some(schema) = version.as_map_mut().and_then(|version| version.get_mut("schema")) else { return };
    let fields = fields_of(schema);
    let digest = short_digest(json::to_string(schema, Format::GO).as_bytes());
    let mut summary = Map::from_iter([("summary", format!("{} fields, sha256 {digest}", fields.len()))]);
    if let Some(counterpart) = counterpart {
        summary.insert("fields", differing_fields(&fields, &fields_of(&counterpart["schema"])));
    }
    *schema = summary.into();
}

/// The first few of `fields` that `others` lacks or types otherwise, and a count of the rest.
fn differing_fields(fields: &BTreeMap<String, String>, others: &BTreeMap<String, String>) -> Map {
    let mut named = Map::new();
    let mut unnamed = 0;
    for (path, kind) in fields {
        // What lies inside a field that the other side lacks goes without saying.
        let is_outermost = path.rsplit_once('.').is_none_or(|(parent, _)| others.contains_key(parent));
        if others.get(path) == Some(kind) || !is_outermost {
            continue;
        }
        if named.len() < MAX_NAMED_FIELDS {
            named.insert(path.as_str(), kind.as_str());
        } else {
            unnamed += 1_usize;
        }
    }
    if unnamed > 0 {
        named.insert("(others)", unnamed.to_string());
    }
    named
}

/// Each field's type, by its path.
fn fields_of(schema: &Value) -> BTreeMap<String, String> {
    let mut fields = BTreeMap::new();
    let mut pending = vec![(String::new(), &schema["openAPIV3Schema"])];
    while let Some((prefix, node)) = pending.pop() {
        for keyword in ["items", "additionalProperties"] {
            if let Some(inner) = node.get(keyword) {
                pending.push((prefix.clone(), inner));
            }
        }
        for (name, field) in node["properties"].as_map().into_iter().flatten() {
            let is_required =
                node["required"].as_list().is_some_and(|required| required.contains(&name.clone().into()));
            let kind = field["type"].as_str().unwrap_or("any");
            fields.insert(
                format!("{prefix}{name}"),
                if is_required { format!("{kind}, required") } else { kind.to_owned() },
            );
            pending.push((format!("{prefix}{name}."), field));
        }
    }
    fields
}
