//! Checks that a CRD's schema is *structural*: it gives each field one type, outside any `anyOf` or the like.

use careen_kube::is_placeholder_in;
use careen_values::Step;
use careen_yaml::Value;

use super::keywords::{self, Position};
use crate::Schemas;
use crate::custom::schema::{
    EMBEDDED, INT_OR_STRING, LIST_TYPE, MAP_KEYS, MAP_TYPE, PRESERVES, RULES, entries, is_set, list,
};
use crate::custom::trail::{Trail, Walker, key};

pub(super) fn check_root(schemas: &Schemas, schema: &Value, trail: &mut Trail) {
    if schema["type"].as_str().is_some_and(|name| name != "object") {
        trail.invalid(&["type"], "must be object at the root");
    }
    for keyword in ["additionalProperties", "nullable"] {
        if is_given(&schema[keyword]) {
            trail.invalid(&[keyword], "must not be used at the root");
        }
    }
    let metadata = &schema["properties"]["metadata"];
    let is_name = |(field, _): &(careen_yaml::Text, Value)| field == "name" || field == "generateName";
    let says_more = ["description", "required", "additionalProperties", PRESERVES]
        .iter()
        .any(|keyword| is_given(&metadata[keyword]));
    if says_more || !entries(&metadata["properties"]).iter().all(is_name) {
        trail.invalid(
            &["properties", "metadata"],
            "must not specify anything other than name and generateName",
        );
    }
    check(schemas, schema, Position { is_root: true, has_old_value: true, occurrences: Some(1) }, trail);
}

/// Whether a keyword has any other value than the one that Go takes for its absence.
fn is_given(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
        && value.as_str() != Some("")
        && value.as_list() != Some(&[])
}

fn check(schemas: &Schemas, schema: &Value, position: Position, trail: &mut Trail) {
    if schema.as_str().is_some_and(is_placeholder_in) {
        return;
    }
    let earlier = trail.faults.len();
    check_type(schema, trail);
    for (keyword, argument) in entries(schema) {
        check_keyword(schemas, schema, keyword, argument, trail);
    }
    let inner = Position { is_root: false, ..position };
    let repeated = |keyword| {
        let most = schema[keyword].as_i64().map(|most| most.max(0).unsigned_abs());
        let occurrences = position.occurrences.zip(most).map(|(outer, most)| outer.saturating_mul(most));
        Position { occurrences, ..inner }
    };
    trail.below(key("properties"), |trail| {
        for (name, field) in entries(&schema["properties"]) {
            trail.below(Step::Key(name.clone()), |trail| check(schemas, field, inner, trail));
        }
    });
    if schema["additionalProperties"].as_map().is_some() {
        trail.below(key("additionalProperties"), |trail| {
            check(schemas, &schema["additionalProperties"], repeated("maxProperties"), trail)
        });
    }
    if schema["items"].as_map().is_some() {
        let has_old_value = position.has_old_value && schema[LIST_TYPE].as_str() == Some("map");
        trail.below(key("items"), |trail| {
            check(schemas, &schema["items"], Position { has_old_value, ..repeated("maxItems") }, trail)
        });
    }
    // Defaults and rules are judged by the schema, which must be sound for that.
    if trail.faults.len() == earlier {
        keywords::check_default(schemas, schema, trail);
        keywords::check_rules(schemas, schema, position, trail);
    }
}

fn check_type(schema: &Value, trail: &mut Trail) {
    match schema["type"].as_str().unwrap_or_default() {
        "" if is_set(schema, INT_OR_STRING) || is_set(schema, PRESERVES) => {}
        "" => trail.missing(&["type"], "is required in a CRD's schema"),
        "array" if schema["items"].as_map().is_none() => {
            trail.missing(&["items"], "must be one schema in an array")
        }
        "array" | "boolean" | "integer" | "number" | "object" | "string" => {}
        _ => trail.invalid(&["type"], "must be array, boolean, integer, number, object or string"),
    }
}

fn check_keyword(schemas: &Schemas, schema: &Value, keyword: &str, argument: &Value, trail: &mut Trail) {
    let is_of_type = |name| schema["type"].as_str() == Some(name);
    let complaint = match (keyword, argument) {
        (_, Value::Null) => return,
        (
            "$ref" | "$schema" | "id" | "definitions" | "dependencies" | "patternProperties"
            | "additionalItems",
            _,
        ) if argument.as_map().is_none_or(|map| !map.is_empty()) && argument.as_str() != Some("") => {
            "is not supported"
        }
        ("uniqueItems", Value::Bool(true)) => "cannot be true; use `x-kubernetes-list-type: set`",
        ("additionalProperties", Value::Map(_) | Value::Bool(false))
            if !entries(&schema["properties"]).is_empty() =>
        {
            "additionalProperties and properties are mutually exclusive"
        }
        (PRESERVES, Value::Bool(false)) => "must be true or undefined",
        (PRESERVES | EMBEDDED, Value::Bool(true)) if is_set(schema, INT_OR_STRING) => {
            "must be false if x-kubernetes-int-or-string is true"
        }
        (EMBEDDED, Value::Bool(true)) if !is_of_type("object") => "needs the type object",
        (EMBEDDED, Value::Bool(true))
            if !is_set(schema, PRESERVES) && entries(&schema["properties"]).is_empty() =>
        {
            "needs properties, or x-kubernetes-preserve-unknown-fields"
        }
        (MAP_TYPE, _) if !is_of_type("object") => "needs the type object",
        (MAP_TYPE, Value::String(name)) if name != "atomic" && name != "granular" => {
            "must be atomic or granular"
        }
        (LIST_TYPE, _) if !is_of_type("array") => "needs the type array",
        (LIST_TYPE, Value::String(name)) => return check_list_type(schema, name, trail),
        (MAP_KEYS, _) if is_given(argument) && schema[LIST_TYPE].as_str() != Some("map") => {
            "needs x-kubernetes-list-type: map"
        }
        ("pattern", Value::String(pattern)) => match schemas.patterns.check(pattern) {
            Ok(()) => return,
            Err(error) => &format!("must be a valid regular expression: {error}"),
        },
        ("allOf" | "anyOf" | "oneOf" | "not", _) => {
            return trail.below(key(keyword), |trail| check_branches(argument, trail));
        }
        _ => return,
    };
    trail.invalid(&[keyword], complaint);
}

fn check_list_type(schema: &Value, list_type: &str, trail: &mut Trail) {
    let (items, keys) = (&schema["items"], list(&schema[MAP_KEYS]));
    let complaint = match (list_type, items["type"].as_str()) {
        ("atomic", _) => return,
        ("set" | "map", _) if is_set(items, "nullable") => "needs items that are not nullable",
        ("set", Some("object")) if items[MAP_TYPE].as_str() != Some("atomic") => {
            "needs atomic items in a set"
        }
        ("set", Some("array")) if matches!(items[LIST_TYPE].as_str(), Some("set" | "map")) => {
            "needs atomic items in a set"
        }
        ("set", _) => return,
        ("map", _) if keys.is_empty() => "needs x-kubernetes-list-map-keys",
        ("map", Some("object")) => {
            return keys.iter().filter_map(Value::as_str).for_each(|name| check_map_key(items, name, trail));
        }
        ("map", _) => "needs items of the type object",
        _ => "must be atomic, set or map",
    };
    trail.invalid(&[LIST_TYPE], complaint);
}

fn check_map_key(items: &Value, name: &str, trail: &mut Trail) {
    let field = &items["properties"][name];
    let is_required = list(&items["required"]).iter().any(|required| required.as_str() == Some(name));
    let complaint = if field.is_null() {
        "must be declared"
    } else if matches!(field["type"].as_str(), Some("array" | "object")) {
        "must be a scalar"
    } else if is_set(field, "nullable") {
        "cannot be nullable"
    } else if !is_required && field["default"].is_null() {
        "must have a default or be a required property"
    } else {
        return;
    };
    trail.invalid(
        &["items", "properties", name],
        format!("is in x-kubernetes-list-map-keys, so it {complaint}"),
    );
}

/// A branch may narrow the values of fields, but not say what the fields are.
fn check_branches(branches: &Value, trail: &mut Trail) {
    const OF_STRUCTURE: [&str; 11] = [
        "additionalProperties",
        "default",
        "description",
        "nullable",
        "title",
        "type",
        EMBEDDED,
        INT_OR_STRING,
        LIST_TYPE,
        PRESERVES,
        RULES,
    ];
    if let Value::List(branches) = branches {
        // The one exception spells out an int-or-string.
        if !branches.iter().map(|branch| branch["type"].as_str()).eq([Some("integer"), Some("string")]) {
            for (index, branch) in branches.iter().enumerate() {
                trail.below(Step::Index(index), |trail| check_branches(branch, trail));
            }
        }
        return;
    }
    for (keyword, argument) in entries(branches) {
        trail.below(Step::Key(keyword.clone()), |trail| match keyword.as_str() {
            "allOf" | "anyOf" | "oneOf" | "not" | "items" => check_branches(argument, trail),
            "properties" => {
                for (name, field) in entries(argument) {
                    trail.below(Step::Key(name.clone()), |trail| check_branches(field, trail));
                }
            }
            _ if OF_STRUCTURE.contains(&keyword.as_str()) && is_given(argument) => {
                trail.invalid(&[], "must be empty to be structural");
            }
            _ => {}
        });
    }
}
