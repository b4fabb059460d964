//! Holds a decoded value to its schema.
//!
//! An update may keep a value that has become invalid, as long as it does not change it. Kubernetes
//! calls that ratcheting.

use careen_kube::spelling::one_typo_from;
use careen_kube::{holds_placeholder, is_placeholder_in};
use careen_values::{Path, Step};
use careen_yaml::{Map, Value};
use foldhash::HashSet;

use super::constraints;
use super::schema::{self, EMBEDDED, INT_OR_STRING, LIST_TYPE, MAP_KEYS, OldItems, is_set};
use super::trail::{Trail, Walker};
use crate::built_in::syntax::Syntax;
use crate::{Apply, Code, Fault, Request, Schemas, built_in, formats};

/// The most unknown fields that are compared with the missing ones.
const MAX_MISSPELT: usize = 100;

pub(super) fn ratchets(schemas: &Schemas) -> bool {
    schemas.release >= 30
}

fn is_slip(unknown: &Fault, missing: &Fault) -> bool {
    match (&unknown.path.0[..], &missing.path.0[..]) {
        ([here @ .., Step::Key(given)], [there @ .., Step::Key(wanted)]) => {
            here == there && one_typo_from(given, [wanted.as_str()]).is_some()
        }
        _ => false,
    }
}

pub(super) struct Validation<'s> {
    schemas: &'s Schemas,
    apply: Apply,
    /// Whether the cluster may have choices that the schema lacks.
    is_outdated: bool,
    allows_repeated_keys: bool,
    trail: Trail,
}

impl Walker for Validation<'_> {
    fn trail(&mut self) -> &mut Trail {
        &mut self.trail
    }
}

impl<'s> Validation<'s> {
    pub(super) fn new(schemas: &'s Schemas, apply: Apply, is_outdated: bool) -> Self {
        Self { schemas, apply, is_outdated, allows_repeated_keys: false, trail: Trail::default() }
    }

    /// For a schema's own default, in which the server does not look for repeated list keys.
    pub(super) fn of_default(schemas: &'s Schemas) -> Self {
        Self { allows_repeated_keys: true, ..Self::new(schemas, Apply::ClientSide, false) }
    }

    /// Adds to `faults`, which holds those of decoding.
    pub(super) fn object(
        mut self,
        object: &Value,
        old: Option<&Value>,
        schema: &Value,
        faults: &mut Vec<Fault>,
    ) {
        self.value(object, old.filter(|_| ratchets(self.schemas)), schema);
        let unknown = faults.iter().filter(|fault| fault.code == Code::UnknownField);
        let unknown = Vec::from_iter(unknown.take(MAX_MISSPELT));
        let mut found = self.trail.faults;
        // A misspelt field is one mistake, although it is both unknown and missing.
        found.retain(|fault| {
            fault.code != Code::MissingField || !unknown.iter().any(|other| is_slip(other, fault))
        });
        faults.extend(found);
    }

    fn value(&mut self, value: &Value, old: Option<&Value>, schema: &Value) {
        if schema.is_null() || old == Some(value) || value.as_str().is_some_and(is_placeholder_in) {
            return;
        }
        if let Some(expected) = unmet_type(value, schema) {
            return self.wrong_type(value, expected);
        }
        match value {
            Value::Null => return self.keyword(value, schema, "enum", &schema["enum"]),
            Value::Map(fields) => self.fields(fields, old, schema),
            Value::List(items) => self.items(items, old, schema),
            _ => {}
        }
        for (keyword, argument) in schema::entries(schema) {
            self.keyword(value, schema, keyword, argument);
        }
    }

    fn wrong_type(&mut self, value: &Value, expected: &str) {
        let advice = match value {
            Value::Null => "; give it a value or leave it out",
            Value::Map(_) | Value::List(_) => "",
            _ if expected == "string" => "; put it in quotes",
            _ => "",
        };
        // A null gets past the decoder, so the server's answer to it is `Invalid`.
        let code = if value.is_null() { Code::InvalidValue } else { Code::WrongType };
        self.trail.fault(code, &[], format!("must be of type {expected}, not {}{advice}", value.kind_name()));
    }

    fn keyword(&mut self, value: &Value, schema: &Value, keyword: &str, argument: &Value) {
        let branches = schema::list(argument).iter();
        let complaint = match keyword {
            "allOf" => return branches.for_each(|branch| self.value(value, None, branch)),
            "anyOf" | "oneOf" | "not" | "enum" if holds_placeholder(value) => None,
            "anyOf" | "oneOf" if branches.len() == 0 => None,
            "anyOf" | "oneOf" => match branches.filter(|branch| self.fits(value, branch)).count() {
                0 => Some("fits none of the forms that its schema allows".to_owned()),
                2.. if keyword == "oneOf" => {
                    Some("fits more than one of the forms that its schema allows".to_owned())
                }
                _ => None,
            },
            "not" => self.fits(value, argument).then(|| "has a form that its schema forbids".to_owned()),
            "format" => argument.as_str().and_then(|format| self.format_complaint(format, value)),
            _ => constraints::complaint(schema, keyword, argument, value, &self.schemas.patterns),
        };
        let Some(complaint) = complaint else { return };
        let choices = schema::list(argument).iter().filter_map(Value::as_str);
        let may_be_newer = self.is_outdated
            && keyword == "enum"
            && value.as_str().is_some_and(|word| one_typo_from(word, choices).is_none());
        self.trail.fault(
            if may_be_newer { Code::UnrecognisedField } else { Code::InvalidValue },
            &[],
            complaint,
        );
    }

    fn format_complaint(&self, format: &str, value: &Value) -> Option<String> {
        let release = self.schemas.release;
        let fits = match (format, value) {
            ("k8s-short-name", Value::String(text)) if release >= 35 => {
                Syntax::DnsLabel.complaint(text).is_none()
            }
            ("k8s-long-name", Value::String(text)) if release >= 35 => {
                Syntax::DnsSubdomain.complaint(text).is_none()
            }
            (_, Value::String(text)) => formats::allows(format, text),
            ("int32", Value::Int(number)) if release >= 36 => i32::try_from(*number).is_ok(),
            _ => true,
        };
        (!fits).then(|| format!("must be of type {format}"))
    }

    fn fits(&mut self, value: &Value, branch: &Value) -> bool {
        let earlier = self.trail.faults.len();
        self.value(value, None, branch);
        self.trail.faults.drain(earlier..).count() == 0
    }

    fn fields(&mut self, fields: &Map, old: Option<&Value>, schema: &Value) {
        let is_embedded = is_set(schema, EMBEDDED);
        let is_resource = is_embedded || self.trail.steps.is_empty();
        for (name, value) in fields {
            let Some(declared) = schema::of_field(schema, name) else { continue };
            let old = old.and_then(|old| old.get(name));
            self.below(Step::Key(name.clone()), |this| match value {
                // The rest of a resource's metadata is judged by its Go type.
                Value::Map(metadata) if is_resource && name == "metadata" => {
                    let names = metadata.iter().filter(|(key, _)| key == "name" || key == "generateName");
                    this.fields(&names.cloned().collect(), old, declared);
                }
                _ => this.value(value, old, declared),
            });
        }
        if let (true, Some(Value::Map(metadata))) = (is_embedded, fields.get("metadata")) {
            self.embedded_metadata(metadata);
        }
        let of_resource = if is_embedded { &["apiVersion", "kind"][..] } else { &[] };
        let required = schema::list(&schema["required"]).iter().filter_map(Value::as_str);
        for name in required.filter(|name| !of_resource.contains(name)).chain(of_resource.iter().copied()) {
            // `status` has been left aside, and a placeholder may stand for any key.
            let is_excused = || {
                (name == "status" && self.trail.steps.is_empty())
                    || fields.keys().any(|key| is_placeholder_in(key))
            };
            if !fields.contains_key(name) && !is_excused() {
                self.trail.missing(&[name], "is required");
            }
        }
    }

    /// As that of any resource, except that it needs no name, and may have any that fits into a URL.
    fn embedded_metadata(&mut self, metadata: &Map) {
        let name = metadata.get("name").and_then(Value::as_str).filter(|name| !name.is_empty());
        if let Some(complaint) = name.and_then(|name| Syntax::PathSegment.complaint(name)) {
            self.trail.fault(Code::InvalidName, &["metadata", "name"], complaint);
        }
        let mut metadata = metadata.clone();
        metadata.insert("name", "any");
        metadata.remove("generateName");
        let object = &Map::from_iter([("metadata", metadata)]).into();
        let apply = if self.apply.is_server_side() { Apply::ServerSide } else { self.apply };
        for fault in
            built_in::metadata_faults(Request { object, previous: None, apply }, None, self.schemas.release)
        {
            let path = Path(self.trail.steps.clone()).join(&fault.path.0);
            self.trail.faults.push(Fault { path, ..fault });
        }
    }

    fn items(&mut self, items: &[Value], old: Option<&Value>, schema: &Value) {
        let old_items = OldItems::new(old, schema);
        let is_keyed = !self.allows_repeated_keys
            && items.len() > 1
            && matches!(schema[LIST_TYPE].as_str(), Some("map" | "set"));
        let mut seen = HashSet::default();
        for (index, item) in items.iter().enumerate() {
            self.below(Step::Index(index), |this| {
                this.value(item, old_items.matching(item), &schema["items"]);
                let identity = is_keyed.then(|| schema::identity(item, schema));
                if identity.is_some_and(|identity| !is_placeholder_in(&identity) && !seen.insert(identity)) {
                    let keys =
                        Vec::from_iter(schema::list(&schema[MAP_KEYS]).iter().filter_map(Value::as_str));
                    let what = if keys.is_empty() { "value".to_owned() } else { keys.join(" and ") };
                    // A server-side apply cannot even read such a list.
                    let code = if this.apply.is_server_side() { Code::WrongType } else { Code::InvalidValue };
                    this.trail.fault(code, &[], format!("has the same {what} as an earlier item"));
                }
            });
        }
    }
}

/// The type that `value` should have, if it has another.
fn unmet_type<'s>(value: &Value, schema: &'s Value) -> Option<&'s str> {
    let has = |name: &str| match (name, value) {
        (_, Value::Null) => schema::is_nullable(schema),
        ("integer", Value::Float(number)) => number.fract() == 0.0,
        ("integer", _) => value.kind_name() == "number",
        ("boolean", _) => value.as_bool().is_some(),
        _ => name == value.kind_name(),
    };
    match &schema["type"] {
        _ if is_set(schema, INT_OR_STRING)
            || schema["format"].as_str() == Some("int-or-string") && schema["type"].is_null() =>
        {
            (!has("integer") && !has("string")).then_some("integer or string")
        }
        Value::String(name) => (!has(name)).then_some(name),
        // Only schema files have a choice of types.
        Value::List(names) if names.iter().filter_map(Value::as_str).any(has) => None,
        Value::List(names) => names.first()?.as_str(),
        _ => None,
    }
}
