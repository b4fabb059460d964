//! Drops the fields that a schema lacks, and fills in its defaults.
//!
//! The surprise is in nulls. A create or patch loses those that the schema does not allow, but a
//! server-side apply keeps them, and so fails on `name:` with nothing behind it.

use careen_kube::is_placeholder_in;
use careen_kube::spelling::one_slip_from;
use careen_values::Step;
use careen_yaml::{Map, Value};

use super::schema::{self, EMBEDDED, PRESERVES, is_set};
use super::trail::{Trail, Walker};
use crate::{Apply, Code, Fault};

pub(super) struct Decoding {
    is_server_side: bool,
    /// Whether the cluster may have fields that the schema lacks.
    is_outdated: bool,
    /// Whether an outer object keeps unknown fields. A server-side apply then refuses none further down.
    is_within_open: bool,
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
        Self { is_server_side, is_outdated, is_within_open: false, trail: Trail::default() }
    }

    pub(super) fn faults(self) -> Vec<Fault> {
        self.trail.faults
    }

    pub(super) fn resource(&mut self, object: &Value, schema: &Value) -> Value {
        match object {
            Value::Map(fields) if !schema.is_null() => self.fields(fields, schema, true).into(),
            _ => object.clone(),
        }
    }

    pub(super) fn value(&mut self, value: &Value, schema: &Value) -> Value {
        let value = if value.is_null() && !schema::is_nullable(schema) { &schema["default"] } else { value };
        match value {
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
        // A default is part of the CRD, so what is wrong with it is no fault of this object.
        let earlier = self.trail.faults.len();
        for (name, declared) in schema::entries(&schema["properties"]) {
            if !declared["default"].is_null() && !fields.contains_key(name) {
                kept.push((name.clone(), self.value(&declared["default"], declared)));
            }
        }
        self.trail.faults.truncate(earlier);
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
    one_slip_from(name, schema::entries(&schema["properties"]).iter().map(|(known, _)| known.as_str()))
}
