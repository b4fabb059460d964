//! Follows an OpenAPI schema beside a value.
//!
//! This is not JSON Schema: as in the server, a null counts as absent, an object has only the fields
//! that it declares, and a required field may be left to its default. Schemas are read as they stand,
//! since compiling a large CRD would cost more than checking the few objects of its kind.

use careen_kube::{holds_placeholder, is_placeholder_in};
use careen_values::{Path, Step};
use careen_yaml::{Map, Value, json};
use foldhash::HashSet;

use super::constraints::{self, Patterns};
use super::table::Table;
use super::{Apply, Fault};
use crate::Code;
use careen_kube::spelling::one_slip_from;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    BuiltIn,
    Custom,
    /// Under `anyOf` or the like, where a schema narrows fields that are declared elsewhere.
    Branch,
}

#[derive(Clone, Copy)]
pub(super) enum At<'v> {
    Field(&'v str),
    Item(usize),
}

pub(super) struct Walk<'v> {
    apply: Apply,
    /// Whether the cluster may have fields that the table lacks.
    is_past_table: bool,
    patterns: &'v Patterns,
    path: Vec<At<'v>>,
    faults: Vec<Fault>,
}

impl<'v> Walk<'v> {
    pub(super) fn new(apply: Apply, is_past_table: bool, patterns: &'v Patterns) -> Self {
        Self { apply, is_past_table, patterns, path: Vec::new(), faults: Vec::new() }
    }

    pub(super) fn object(mut self, object: &'v Value, schema: &Value, origin: Origin) -> Vec<Fault> {
        if origin == Origin::Custom {
            self.below(
                At::Field("metadata"),
                &object["metadata"],
                &"meta.v1.ObjectMeta".into(),
                Origin::BuiltIn,
            );
        }
        self.value(object, schema, origin);
        self.faults
    }

    /// Notes a fault at `steps` below the value that is being looked at.
    pub(super) fn fault(&mut self, code: Code, steps: &[At<'_>], message: impl Into<String>) {
        let path = self.path.iter().chain(steps).map(|step| match step {
            At::Field(name) => Step::Key((*name).into()),
            At::Item(position) => Step::Index(*position),
        });
        self.faults.push(Fault { code, path: Path(path.collect()), message: message.into() });
    }

    /// Whether the value is the object itself, and no template within it.
    pub(super) fn is_at_top(&self) -> bool {
        self.path.is_empty()
    }

    fn below(&mut self, step: At<'v>, value: &'v Value, schema: &Value, origin: Origin) {
        self.path.push(step);
        self.value(value, schema, origin);
        self.path.pop();
    }

    fn value(&mut self, value: &'v Value, schema: &Value, origin: Origin) {
        // Most values are plain strings, among them the long descriptions of CRDs.
        let is_plain = |text| schema.as_str() == Some("string") || is_placeholder_in(text);
        if value.is_null() || value.as_str().is_some_and(is_plain) {
            return;
        }
        if let Some(name) = schema.as_str() {
            return self.named(value, name, origin);
        }
        if let Some(expected) = unmet_type(value, schema) {
            let quote = if expected == "string" && value.as_map().is_none() && value.as_list().is_none() {
                "; put it in quotes"
            } else {
                ""
            };
            return self.fault(
                Code::WrongType,
                &[],
                format!("must be of type {expected}, not {}{quote}", value.kind_name()),
            );
        }
        match value {
            Value::Map(fields) => self.fields(fields, schema, origin),
            Value::List(items) => self.items(items, schema, origin),
            _ => {}
        }
        for (keyword, argument) in schema.as_map().into_iter().flat_map(Map::iter) {
            self.keyword(value, schema, keyword, argument, origin);
        }
    }

    fn named(&mut self, value: &'v Value, name: &str, origin: Origin) {
        // A server-side apply does not look into these unions. They are only decoded, as in a client-side one.
        if value.as_map().is_some() && name.starts_with("apiextensions.v1.JSONSchemaPropsOr") {
            let outside = std::mem::replace(&mut self.apply, Apply::ClientSide);
            self.named(value, "apiextensions.v1.JSONSchemaProps", origin);
            self.apply = outside;
        } else if let Some(named) = Table::get().named(name) {
            let earlier = self.faults.len();
            self.value(value, &named.schema, origin);
            // A fault further down, such as a misspelt field, would only be found again in other words.
            if self.faults[earlier..].iter().all(|fault| !fault.code.refuses()) {
                named.rules.iter().for_each(|rule| rule.check(value, self));
            }
        }
    }

    fn keyword(&mut self, value: &'v Value, schema: &Value, keyword: &str, argument: &Value, origin: Origin) {
        let branches = argument.as_list().unwrap_or_default().iter();
        let complaint = match keyword {
            "type" | "properties" | "description" => None,
            "allOf" => return branches.for_each(|branch| self.value(value, branch, Origin::Branch)),
            "anyOf" | "oneOf" | "not" if holds_placeholder(value) => None,
            "anyOf" | "oneOf" => match branches.filter(|branch| self.fits(value, branch)).count() {
                0 => Some("fits none of the forms that its schema allows".to_owned()),
                2.. if keyword == "oneOf" => {
                    Some("fits more than one of the forms that its schema allows".to_owned())
                }
                _ => None,
            },
            "not" => self.fits(value, argument).then(|| "has a form that its schema forbids".to_owned()),
            // Go reads an empty string as a field that is not set.
            "enum" if origin == Origin::BuiltIn && value.as_str() == Some("") => None,
            _ => constraints::complaint(schema, keyword, argument, value, self.patterns),
        };
        let Some(complaint) = complaint else { return };
        let choices = argument.as_list().unwrap_or_default().iter().filter_map(Value::as_str);
        let may_be_newer =
            keyword == "enum" && self.may_be_newer(value.as_str().unwrap_or_default(), choices, origin);
        self.fault(if may_be_newer { Code::UnrecognisedField } else { Code::InvalidValue }, &[], complaint);
    }

    fn fits(&mut self, value: &'v Value, branch: &Value) -> bool {
        let earlier = self.faults.len();
        self.value(value, branch, Origin::Branch);
        self.faults.drain(earlier..).count() == 0
    }

    fn fields(&mut self, fields: &'v Map, schema: &Value, origin: Origin) {
        let (declared, others) = (&schema["properties"], &schema["additionalProperties"]);
        let is_resource = origin != Origin::BuiltIn
            && (self.path.is_empty() || schema.get("x-kubernetes-embedded-resource").is_some());
        for (name, value) in fields.iter() {
            let is_common = is_resource
                && (matches!(name.as_str(), "apiVersion" | "kind" | "metadata")
                    || (name == "status" && self.path.is_empty()));
            match declared.get(name).or(others.as_map().map(|_| others)).or(others.as_str().map(|_| others)) {
                _ if is_common => {}
                Some(field) => self.below(At::Field(name), value, field, origin),
                None if is_closed(schema, origin) => self.unknown_field(name, declared, origin),
                None => {}
            }
        }
        for name in schema["required"].as_list().unwrap_or_default().iter().filter_map(Value::as_str) {
            let is_given = fields
                .get(name)
                .is_some_and(|value| !value.is_null() || declared[name]["nullable"] == true.into());
            let is_misspelt = || {
                fields.keys().any(|key| declared.get(key).is_none() && one_slip_from(key, [name]).is_some())
            };
            let is_reported =
                || self.apply == Apply::ServerSide && is_closed(schema, origin) && is_misspelt();
            if !is_given && declared[name].get("default").is_none() && !is_reported() {
                self.fault(Code::MissingField, &[At::Field(name)], "is required");
            }
        }
    }

    fn unknown_field(&mut self, name: &str, declared: &Value, origin: Origin) {
        let known = || declared.as_map().into_iter().flat_map(Map::keys).map(|key| key.as_str());
        let (code, message) = match self.apply {
            _ if self.may_be_newer(name, known(), origin) => {
                let release = Table::get().release;
                (
                    Code::UnrecognisedField,
                    format!("is no field in Kubernetes 1.{release}, the newest that careen has schemas for"),
                )
            }
            Apply::ServerSide => (Code::UnknownField, "is not a field here".to_owned()),
            _ => (Code::DroppedField, "is not a field here, and will be dropped".to_owned()),
        };
        let hint = one_slip_from(name, known()).map(|meant| format!("; did you mean `{meant}`?"));
        self.fault(code, &[At::Field(name)], message + &hint.unwrap_or_default());
    }

    fn may_be_newer<'k>(&self, word: &str, known: impl Iterator<Item = &'k str>, origin: Origin) -> bool {
        self.is_past_table
            && origin == Origin::BuiltIn
            && one_slip_from(word, known).is_none_or(|meant| is_plural_of(word, meant))
    }

    fn items(&mut self, items: &'v [Value], schema: &Value, origin: Origin) {
        for (position, item) in items.iter().enumerate() {
            self.below(At::Item(position), item, &schema["items"], origin);
        }
        let is_keyed = matches!(schema["x-kubernetes-list-type"].as_str(), Some("map" | "set"));
        if !is_keyed || items.len() < 2 || (self.apply == Apply::ClientSide && origin == Origin::BuiltIn) {
            return;
        }
        let keys = Vec::from_iter(
            schema["x-kubernetes-list-map-keys"]
                .as_list()
                .unwrap_or_default()
                .iter()
                .filter_map(Value::as_str),
        );
        let named = schema["items"].as_str().and_then(|name| Table::get().named(name));
        let declared = &named.map_or(&schema["items"], |named| &named.schema)["properties"];
        let mut seen = HashSet::default();
        for (position, item) in items.iter().enumerate() {
            let part =
                |key: &&str| if item[key].is_null() { &declared[key]["default"] } else { &item[key] }.clone();
            let identity = if keys.is_empty() { item.clone() } else { keys.iter().map(part).collect() };
            if !seen.insert(json::to_string(&identity, json::Format::GO)) && !holds_placeholder(&identity) {
                let what = if keys.is_empty() { "value".to_owned() } else { keys.join(" and ") };
                self.fault(
                    Code::InvalidValue,
                    &[At::Item(position)],
                    format!("has the same {what} as an earlier item"),
                );
            }
        }
    }
}

/// Kubernetes adds such fields, as it did `clusterIPs` beside `clusterIP`.
fn is_plural_of(word: &str, known: &str) -> bool {
    word.strip_suffix('s') == Some(known) && !known.ends_with('s')
}

/// Whether an object of this schema may have only the fields that it declares.
fn is_closed(schema: &Value, origin: Origin) -> bool {
    let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true.into()
        || schema["additionalProperties"] == true.into();
    match origin {
        // The table has no fields for raw JSON, and none for the empty structs that are only markers.
        Origin::BuiltIn => schema.get("properties").is_some(),
        Origin::Custom => schema.get("type").is_some() && !is_open,
        Origin::Branch => false,
    }
}

/// The type that `value` should have, if it has another.
fn unmet_type<'s>(value: &Value, schema: &'s Value) -> Option<&'s str> {
    let has = |name: &str| match (name, value) {
        ("integer", Value::Float(number)) => number.fract() == 0.0,
        ("integer", _) => value.kind_name() == "number",
        ("boolean", _) => value.as_bool().is_some(),
        _ => name == value.kind_name(),
    };
    match &schema["type"] {
        Value::String(name) => (!has(name)).then_some(name),
        Value::List(names) if names.iter().filter_map(Value::as_str).any(has) => None,
        Value::List(names) => names.first()?.as_str(),
        _ => {
            let is_either = schema["format"].as_str() == Some("int-or-string")
                || schema.get("x-kubernetes-int-or-string").is_some();
            (is_either && !has("integer") && !has("string")).then_some("integer or string")
        }
    }
}
