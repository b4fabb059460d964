//! The server takes a CRD only if its schema is *structural*: it gives a type to every field.

use careen_yaml::{Map, Value};

use crate::Code;
use crate::walk::At::{self, Field};
use crate::walk::Walk;

pub(super) fn is_structural(validation: &Value, walk: &mut Walk<'_>) {
    check(&validation["openAPIV3Schema"], &mut vec![Field("openAPIV3Schema")], walk);
}

fn check<'v>(schema: &'v Value, path: &mut Vec<At<'v>>, walk: &mut Walk<'_>) {
    let is_untyped = || {
        ["x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"]
            .iter()
            .any(|mark| schema[mark] == true.into())
    };
    let mut fault = |code, field, message| walk.fault(code, &[&path[..], &[Field(field)]].concat(), message);
    match schema["type"].as_str().unwrap_or_default() {
        "" if is_untyped() => {}
        "" => fault(Code::MissingField, "type", "is required in a CRD's schema"),
        "array" if schema["items"].as_map().is_none() => {
            fault(Code::MissingField, "items", "must be one schema in an array")
        }
        "array" | "boolean" | "integer" | "number" | "object" | "string" => {}
        _ => fault(Code::InvalidValue, "type", "must be array, boolean, integer, number, object or string"),
    }
    let depth = path.len();
    for (name, property) in schema["properties"].as_map().into_iter().flat_map(Map::iter) {
        path.extend([Field("properties"), Field(name)]);
        check(property, path, walk);
        path.truncate(depth);
    }
    for keyword in
        ["items", "additionalProperties"].into_iter().filter(|keyword| schema[keyword].as_map().is_some())
    {
        path.push(Field(keyword));
        check(&schema[keyword], path, walk);
        path.truncate(depth);
    }
}
