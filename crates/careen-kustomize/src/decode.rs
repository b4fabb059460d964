//! Fills structs from settings as Go's `encoding/json` does.
//!
//! Field names match in any case, the last spelling wins, and null leaves a field at its default.

use std::fmt::Display;

use careen_yaml::{Map, Text, Value};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use crate::error::Problem;
use crate::site::Step;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// For a kustomization: unknown fields are refused, and so is a number where text belongs.
    Strict,
    /// For a plugin's configuration, and the kustomization that Flux writes again: both pass.
    Lenient,
    /// Below a struct that Go embeds in a configuration: unknown fields pass, but a number is no text.
    Embedded,
}

pub(crate) fn decode<T: DeserializeOwned>(value: &Value, strictness: Strictness) -> Result<T, DecodeError> {
    T::deserialize(Decoder { value, strictness })
}

#[derive(Debug, thiserror::Error)]
#[error("{fault}")]
pub(crate) struct DecodeError {
    /// Innermost step first.
    pub(crate) path: Vec<Step>,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("unknown field")]
    UnknownField,
    #[error("expected a map, found a {found}")]
    NotStruct { found: &'static str },
    #[error("{0}")]
    Other(String),
}

impl DecodeError {
    fn new(fault: Fault) -> Self {
        Self { path: Vec::new(), fault }
    }

    fn under(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }
}

impl de::Error for DecodeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(Fault::Other(message.to_string()))
    }
}

impl From<DecodeError> for Problem {
    fn from(error: DecodeError) -> Self {
        let field = error.path.iter().rev().fold(String::new(), |field, step| match step {
            Step::Key(key) if field.is_empty() => key.to_string(),
            Step::Key(key) => format!("{field}.{key}"),
            Step::Index(index) => format!("{field}[{index}]"),
        });
        match error.fault {
            Fault::UnknownField => Self::UnknownField(field),
            fault if field.is_empty() => Self::Invalid(fault.to_string()),
            fault => Self::BadField { field, reason: fault.to_string() },
        }
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    value: &'a Value,
    strictness: Strictness,
}

impl<'de> de::Deserializer<'de> for Decoder<'_> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::UInt(number) => visitor.visit_u64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::String(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(Items(items.iter().enumerate(), self.strictness)),
            Value::Map(map) => {
                let entries = map.iter().map(|(key, value)| (key.as_str(), value)).collect();
                visitor.visit_map(Entries::new(entries, self.strictness))
            }
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        match self.value {
            Value::Null => visitor.visit_str(""),
            Value::Bool(_) | Value::Int(_) | Value::UInt(_) | Value::Float(_) => {
                let text = careen_yaml::json::to_string(self.value, careen_yaml::json::Format::GO);
                match self.strictness {
                    Strictness::Lenient => visitor.visit_str(&text),
                    Strictness::Strict | Strictness::Embedded => Err(de::Error::custom(format_args!(
                        "expected a string, found the {} {text}: put it in quotes",
                        self.value.kind_name()
                    ))),
                }
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let entries = match self.value {
            Value::Null => Vec::new(),
            Value::Map(map) => match_fields(map, fields, self.strictness)?,
            other => return Err(DecodeError::new(Fault::NotStruct { found: other.kind_name() })),
        };
        let embedded = match name {
            _ if self.strictness != Strictness::Lenient => &[],
            "DataGenerator" | "IamPolicy" => fields,
            "Target" => &["name", "namespace"],
            _ => &[],
        };
        visitor.visit_map(Entries { embedded, ..Entries::new(entries, self.strictness) })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

fn match_fields<'a>(
    map: &'a Map,
    fields: &[&'static str],
    strictness: Strictness,
) -> Result<Vec<(&'a str, &'a Value)>, DecodeError> {
    let mut matched = Vec::with_capacity(map.len());
    for (key, value) in map {
        match fields.iter().find(|field| field.eq_ignore_ascii_case(key)) {
            Some(_) if value.is_null() => {}
            Some(&field) => {
                matched.retain(|&(earlier, _)| earlier != field);
                matched.push((field, value));
            }
            None if strictness != Strictness::Strict => {}
            None => return Err(DecodeError::new(Fault::UnknownField).under(Step::Key(key.clone()))),
        }
    }
    Ok(matched)
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>, Strictness);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = DecodeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DecodeError> {
        let Some((index, value)) = self.0.next() else { return Ok(None) };
        let item = seed.deserialize(Decoder { value, strictness: self.1 });
        item.map(Some).map_err(|error| error.under(Step::Index(index)))
    }
}

struct Entries<'a> {
    entries: Vec<(&'a str, &'a Value)>,
    next: usize,
    strictness: Strictness,
    embedded: &'static [&'static str],
}

impl<'a> Entries<'a> {
    fn new(entries: Vec<(&'a str, &'a Value)>, strictness: Strictness) -> Self {
        Self { entries, next: 0, strictness, embedded: &[] }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DecodeError> {
        self.entries.get(self.next).map(|(key, _)| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DecodeError> {
        let (key, value) = self.entries[self.next];
        self.next += 1;
        let strictness = if self.embedded.contains(&key) { Strictness::Embedded } else { self.strictness };
        let decoded = seed.deserialize(Decoder { value, strictness });
        decoded.map_err(|error| error.under(Step::Key(Text::new(key))))
    }
}
