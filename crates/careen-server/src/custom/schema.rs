//! Reads a CRD's schema, and pairs the parts of an object with those of its earlier version.

use careen_yaml::{Text, Value, json};
use foldhash::HashMap;

pub(super) const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub(super) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub(super) const LIST_TYPE: &str = "x-kubernetes-list-type";
pub(super) const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
pub(super) const MAP_TYPE: &str = "x-kubernetes-map-type";
pub(super) const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
pub(super) const RULES: &str = "x-kubernetes-validations";

pub(super) fn is_set(schema: &Value, flag: &str) -> bool {
    schema[flag].as_bool() == Some(true)
}

/// The items of a list that may be absent.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_list().unwrap_or_default()
}

/// The entries of a map that may be absent.
pub(super) fn entries(value: &Value) -> &[(Text, Value)] {
    value.as_map().map_or(&[], |map| map.entries())
}

/// Whether every resource has this field, whatever its schema says.
pub(super) fn is_common_field(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

/// The schema of the field `name`, if `schema` has one for it.
pub(super) fn of_field<'s>(schema: &'s Value, name: &str) -> Option<&'s Value> {
    let others = || schema.get("additionalProperties").filter(|others| others.as_map().is_some());
    schema["properties"].get(name).or_else(others)
}

pub(super) fn is_nullable(schema: &Value) -> bool {
    is_set(schema, "nullable") || list(&schema["type"]).iter().any(|name| name.as_str() == Some("null"))
}

/// What tells an item from the others: its keys in a keyed list, and otherwise all of it.
pub(super) fn identity(item: &Value, list_schema: &Value) -> String {
    let keys = list(&list_schema[MAP_KEYS]);
    if keys.is_empty() {
        return json::to_string(item, json::Format::GO);
    }
    let values = keys.iter().filter_map(Value::as_str).map(|key| item[key].clone());
    json::to_string(&values.collect(), json::Format::GO)
}

/// The items that a list had before an update. Only those of a keyed list can be told apart.
pub(super) struct OldItems<'v> {
    by_identity: HashMap<String, &'v Value>,
    schema: &'v Value,
}

impl<'v> OldItems<'v> {
    pub(super) fn new(old: Option<&'v Value>, schema: &'v Value) -> Self {
        let items = old.filter(|_| schema[LIST_TYPE].as_str() == Some("map")).map_or(&[][..], list);
        Self { by_identity: items.iter().map(|item| (identity(item, schema), item)).collect(), schema }
    }

    pub(super) fn matching(&self, item: &Value) -> Option<&'v Value> {
        if self.by_identity.is_empty() {
            return None;
        }
        self.by_identity.get(&identity(item, self.schema)).copied()
    }
}
