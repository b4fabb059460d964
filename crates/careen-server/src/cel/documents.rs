//! Reads the fields and elements of values, converting a document's as its schema says.

use careen_kube::is_placeholder_in;
use careen_yaml::{Map, Text, Value};

use super::value::{Outcome, Val, error, no_overload};
use super::{Evaluator, schema, with_stack};
use crate::built_in::base64;
use crate::formats;

impl Evaluator<'_> {
    pub(super) fn convert(&mut self, value: &Value, schema: &Value) -> Outcome {
        let is_of_type = |name| schema["type"].as_str() == Some(name);
        Ok(match value {
            Value::Null => Val::Null,
            Value::Bool(flag) => Val::Bool(*flag),
            Value::Int(number) if is_of_type("number") => Val::Double(*number as f64),
            Value::Int(number) => Val::Int(*number),
            Value::UInt(number) => Val::Double(*number as f64),
            // JSON writes a whole number without its point, and the server reads it as an integer.
            Value::Float(number) if !is_of_type("number") && number.fract() == 0.0 && number.abs() < 9e18 => {
                Val::Int(*number as i64)
            }
            Value::Float(number) => Val::Double(*number),
            Value::String(text) => return self.convert_text(text, schema),
            Value::Map(fields) => Val::Fields { fields: fields.clone(), schema: schema.clone() },
            Value::List(items) => {
                self.spend(items.len() / 4)?;
                let items = items.iter().map(|item| with_stack(|| self.convert(item, &schema["items"])));
                let is_unordered = matches!(schema["x-kubernetes-list-type"].as_str(), Some("map" | "set"));
                Val::list_that(items.collect::<Outcome<_>>()?, is_unordered)
            }
        })
    }

    fn convert_text(&mut self, text: &Text, schema: &Value) -> Outcome {
        self.spend(text.len() / 50)?;
        self.read_placeholder |= is_placeholder_in(text);
        let converted = match schema["format"].as_str() {
            Some("byte") => base64::decode(text).map(|bytes| Val::Bytes(bytes.into())),
            Some("duration") => formats::duration(text).map(Val::Duration),
            Some("date") => formats::date(text).map(Val::Timestamp),
            Some("date-time") => formats::timestamp(&text.to_uppercase()).map(Val::Timestamp),
            _ => Some(Val::String(text.clone())),
        };
        converted.ok_or_else(|| error("a string does not have the format of its schema"))
    }

    /// The element of a list, or the value of a map, if there is one.
    pub(super) fn look_up(&mut self, target: &Val, key: &Val) -> Outcome<Option<Val>> {
        match (target, key) {
            (Val::Fields { fields, schema }, Val::String(name)) => match self.field(fields, schema, name)? {
                Some((value, schema)) => self.convert(value, schema).map(Some),
                None => Ok(None),
            },
            (Val::Fields { .. }, _) => Ok(None),
            (Val::Map(entries), _) => {
                // Of equal keys in a literal, the last counts.
                for (candidate, value) in entries.pairs.iter().rev() {
                    if self.equal(candidate, key)? {
                        return Ok(Some(value.clone()));
                    }
                }
                Ok(None)
            }
            (Val::List(list), Val::Int(index)) => {
                Ok(usize::try_from(*index).ok().and_then(|index| list.items.get(index)).cloned())
            }
            (Val::List(list), Val::Uint(index)) => Ok(list.items.get(*index as usize).cloned()),
            (_, Val::String(_)) => Ok(None),
            _ => Err(no_overload()),
        }
    }

    /// The same, for `.?` and `[?]`, to which a scalar is a value without fields.
    pub(super) fn look_up_leniently(&mut self, target: &Val, key: &Val) -> Outcome<Option<Val>> {
        match target {
            Val::Fields { .. } | Val::Map(_) | Val::List(_) => self.look_up(target, key),
            _ => Ok(None),
        }
    }

    pub(super) fn has(&mut self, target: &Val, name: &Text) -> Outcome<bool> {
        match target {
            Val::Fields { fields, schema } => Ok(self.field(fields, schema, name)?.is_some()),
            Val::Optional(Some(inner)) => self.has(inner, name),
            _ => Ok(self.look_up_leniently(target, &Val::String(name.clone()))?.is_some()),
        }
    }

    /// A field of a document, with its schema. In an object, a null is an absent field.
    fn field<'v>(
        &mut self,
        fields: &'v Map,
        schema: &'v Value,
        name: &str,
    ) -> Outcome<Option<(&'v Value, &'v Value)>> {
        self.spend(name.len() / 50)?;
        let found = if schema::is_object(schema) {
            let name = schema::unescape(name);
            fields
                .get(&name)
                .filter(|value| !value.is_null())
                .map(|value| (value, &schema["properties"][&name]))
        } else {
            fields.get(name).map(|value| (value, &schema["additionalProperties"]))
        };
        if found.is_none() {
            self.spend(fields.len() / 8)?;
            self.read_placeholder |= fields.keys().any(|key| is_placeholder_in(key));
        }
        Ok(found)
    }

    /// The keys of a map.
    pub(super) fn keys(&mut self, map: &Val) -> Outcome<Vec<Val>> {
        let keys: Vec<Val> = match map {
            Val::Map(entries) => entries.pairs.iter().map(|(key, _)| key.clone()).collect(),
            Val::Fields { fields, .. } => {
                self.read_placeholder |= fields.keys().any(|key| is_placeholder_in(key));
                fields.keys().cloned().map(Val::String).collect()
            }
            _ => return Err(no_overload()),
        };
        self.spend(keys.len())?;
        Ok(keys)
    }

    /// The keys of a map, each with its value.
    pub(super) fn entries(&mut self, map: &Val) -> Outcome<Vec<(Val, Val)>> {
        let mut entries = Vec::new();
        for (position, key) in self.keys(map)?.into_iter().enumerate() {
            let value = match map {
                Val::Map(entries) => Some(entries.pairs[position].1.clone()),
                _ => self.look_up(map, &key)?,
            };
            entries.extend(value.map(|value| (key, value)));
        }
        Ok(entries)
    }
}
