//! Drops the fields that a schema lacks, and fills in its defaults.
//!
//! The surprise is in nulls. A create or patch loses those that the schema does not allow, but a
//! server-side apply keeps them, and so fails on `name:` with nothing behind it.

use careen_kube::is_placeholder_in;
use careen_kube::spelling::one_typo_from;
use careen_values::Step;
use careen_yaml::{Map, Value};

use super::schema::{self, EMBEDDED, PRESERVES, is_set};
use super::trail::{Trail, Walker};
use crate::{Apply, Code, Fault};

/// Defaults within defaults can multiply. No object of the largest size that the server takes has this many.
const MAX_DEFAULTS: usize = 1_000_000;

pub(super) struct Decoding {
    is_server_side: bool,
    /// Whether the cluster may have fields that the schema lacks.
    is_outdated: bool,
    /// Whether an outer object keeps unknown fields. A server-side apply then refuses none further down.
    is_within_open: bool,
    /// How many more values the defaults may add.
    room: usize,
    /// Whether the value at hand is part of a default.
    is_within_default: bool,
    trail: Trail,
}

impl Walker for Decoding {
    fn trail(&mut self) -> &mut Trail {
        &mut self.trail
    }
}

impl Decoding {
    pub(super) fn new(apply: Apply, is_outdated: bool) -> Self {
        let is_server_side = apply.is_server_side();
        Self {
            is_server_side,
            is_outdated,
            is_within_open: false,
            room: MAX_DEFAULTS,
            is_within_default: false,
            trail: Trail::default(),
        }
    }

    /// The fields of `value` that `schema` lacks.
    pub(super) fn unknown_fields(value: &Value, schema: &Value) -> Vec<Fault> {
        let mut decoding = Self { room: 0, ..Self::new(Apply::ClientSide, false) };
        decoding.value(value, schema);
        decoding.trail.faults
    }

    pub(super) fn faults(mut self) -> Vec<Fault> {
        if self.room == 0 {
            self.trail.invalid(&[], "is too large with the defaults of its CRD");
        }
        self.trail.faults
    }

    pub(super) fn resource(&mut self, object: &Value, schema: &Value) -> Value {
        match object {
            Value::Map(fields) if !schema.is_null() => self.fields(fields, schema, true).into(),
            _ => object.clone(),
        }
    }

    /// What is wrong with a default is the fault of its CRD, and not of this object.
    fn default(&mut self, schema: &Value) -> Value {
        if schema["default"].is_null() || self.room == 0 {
            return Value::Null;
        }
        let (earlier, was_within_default) = (self.trail.faults.len(), self.is_within_default);
        self.is_within_default = true;
        let default = self.value(&schema["default"], schema);
        self.is_within_default = was_within_default;
        self.trail.faults.truncate(earlier);
        default
    }

    fn value(&mut self, value: &Value, schema: &Value) -> Value {
        self.room = self.room.saturating_sub(self.is_within_default.into());
        match value {
            Value::Null if !schema::is_nullable(schema) => self.default(schema),
            Value::Map(fields) if says_what_fields(schema) => {
                self.fields(fields, schema, is_set(schema, EMBEDDED)).into()
            }
            Value::List(items) if schema.get("items").is_some() => {
                let was_within_open = self.is_within_open;
                self.is_within_open |= is_set(schema, PRESERVES);
                let item =
                    |(index, item)| self.below(Step::Index(index), |this| this.value(item, &schema["items"]));
                let items = items.iter().enumerate().map(item).collect();
                self.is_within_open = was_within_open;
                items
            }
            // JSON writes a whole number without its point.
            Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e18 => {
                Value::Int(*number as i64)
            }
            _ => value.clone(),
        }
    }

    fn fields(&mut self, fields: &Map, schema: &Value, is_resource: bool) -> Map {
        let is_open = is_set(schema, PRESERVES) || is_set(schema, "additionalProperties");
        let was_within_open = self.is_within_open;
        self.is_within_open |= is_set(schema, PRESERVES);
        let mut kept = Vec::with_capacity(fields.len());
        for (name, value) in fields {
            match schema::of_field(schema, name) {
                _ if is_resource && schema::is_common_field(name) => kept.push((name.clone(), value.clone())),
                Some(declared) => {
                    let value = self.below(Step::Key(name.clone()), |this| this.value(value, declared));
                    if !value.is_null() || self.is_server_side || schema::is_nullable(declared) {
                        kept.push((name.clone(), value));
                    }
                }
                None if is_open || is_placeholder_in(name) || self.may_be_newer(name, schema) => {
                    kept.push((name.clone(), value.clone()));
                }
                None => self.unknown_field(name, schema),
            }
        }
        for (name, declared) in schema::entries(&schema["properties"]) {
            if !declared["default"].is_null() && !fields.contains_key(name) {
                kept.push((name.clone(), self.default(declared)));
            }
        }
        self.is_within_open = was_within_open;
        kept.into_iter().collect()
    }

    /// Warns of a field that a later release may have, if `name` could be one.
    fn may_be_newer(&mut self, name: &str, schema: &Value) -> bool {
        let may_be = self.is_outdated && meant_by(name, schema).is_none();
        if may_be {
            self.trail.fault(
                Code::UnrecognisedField,
                &[name],
                "is no field in the newest schema that careen has",
            );
        }
        may_be
    }

    fn unknown_field(&mut self, name: &str, schema: &Value) {
        // To a server-side apply, an object without any declared field is a map of anything.
        let is_refused =
            self.is_server_side && !self.is_within_open && !schema::entries(&schema["properties"]).is_empty();
        let (code, message) = if is_refused {
            (Code::UnknownField, "is not a field here")
        } else {
            (Code::DroppedField, "is not a field here, and will be dropped")
        };
        let hint =
            meant_by(name, schema).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        self.trail.fault(code, &[name], format!("{message}{hint}"));
    }
}

/// Whether there is anything to drop from a map of this schema, or to add to it.
fn says_what_fields(schema: &Value) -> bool {
    let is_object = |name: &Value| name.as_str() == Some("object");
    let is_closed = (is_object(&schema["type"]) || schema::list(&schema["type"]).iter().any(is_object))
        && !is_set(schema, PRESERVES);
    is_closed || schema.get("properties").is_some() || schema.get("additionalProperties").is_some()
}

fn meant_by<'s>(name: &str, schema: &'s Value) -> Option<&'s str> {
    one_typo_from(name, schema::entries(&schema["properties"]).iter().map(|(known, _)| known.as_str()))
}
