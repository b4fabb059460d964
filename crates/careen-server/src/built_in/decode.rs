//! Reads an object as Go reads it into the type of its kind.
//!
//! That finds values of the wrong type and unknown fields. It also loses what Go cannot tell from
//! absence: nulls, empty lists and maps, and the zeros of fields that are not pointers.
//!
//! Most parts of an object come out as they went in. Those are shared and not copied, so later steps need not walk them.

use careen_go::time::{RFC3339, Time, TimeZone};
use careen_kube::spelling::one_typo_from;
use careen_kube::{holds_placeholder, is_placeholder_in, placeholder};
use careen_yaml::{List, Map, Text, Value, json};
use foldhash::HashSet;

use super::field::{At, path_of};
use super::table::{Declared, Name, Shape, Table, Type};
use super::{Target, base64, gates};
use crate::{Apply, Code, Fault, Quantity};

/// The release whose Go types a client is taken to have. It is that of Flux 2.9.
const CLIENT_RELEASE: u64 = 36;

pub(super) struct Decoder<'v> {
    target: Target,
    fills_defaults: bool,
    /// Whether `faults` will be read. The faults that take work to find are not looked for otherwise.
    is_judging: bool,
    path: Vec<At<'v>>,
    /// The decoded fields of the structs that are being read, the innermost last.
    fields: Vec<(&'static str, Value)>,
    /// Whether a placeholder has taken the place of a field behind a feature gate.
    pub has_hidden: bool,
    pub faults: Vec<Fault>,
}

impl<'v> Decoder<'v> {
    /// As the server decodes, which fills in defaults.
    pub(super) fn server(target: Target) -> Self {
        Self {
            target,
            fills_defaults: true,
            is_judging: true,
            path: Vec::new(),
            fields: Vec::new(),
            has_hidden: false,
            faults: Vec::new(),
        }
    }

    /// The same, where only the result matters.
    pub(super) fn lenient(target: Target) -> Self {
        Self { is_judging: false, ..Self::server(target) }
    }

    /// As a client decodes.
    pub(super) fn client(target: Target) -> Self {
        Self { fills_defaults: false, ..Self::lenient(target) }
    }

    /// Decodes only the `metadata` of an object.
    pub(super) fn metadata(&mut self, metadata: &'v Value) -> Value {
        match Table::get().named("meta.v1.ObjectMeta") {
            Some(of_type) => self.below(At::Key("metadata"), metadata, &Shape::Struct(of_type)),
            None => Value::Null,
        }
    }

    pub(super) fn object(&mut self, object: &'v Value, of_type: &Type) -> Value {
        let first = self.fields.len();
        let mut misspelt = Vec::new();
        let given = object.as_map().map_or(&[][..], Map::entries);
        let mut rest = given.iter().map(|(name, value)| (Name::of(name), name.as_str(), value));
        let mut next = rest.next();
        // The given fields and the declared ones are both sorted by name.
        for field in of_type.fields(self.target.table) {
            while let Some((_, name, value)) = next.filter(|(key, ..)| *key < field.key) {
                misspelt.extend(self.unknown_field(name, value, of_type));
                next = rest.next();
            }
            if let Some((_, _, value)) = next.filter(|(key, ..)| *key == field.key) {
                self.field(field, value);
                next = rest.next();
            } else if field.may_be_implied {
                self.field(field, &Value::Null);
            }
        }
        for (_, name, value) in next.into_iter().chain(rest) {
            misspelt.extend(self.unknown_field(name, value, of_type));
        }

        let mut decoded = self.take_fields(first, object);
        for meant in misspelt.into_iter().filter(|meant| object[meant].is_null()) {
            decoded.insert(meant, refused());
        }
        if let Some(fill) = of_type.defaulter.filter(|_| self.fills_defaults) {
            fill(&mut decoded, self.target.release);
        }
        if self.target.hides_gated && self.fills_defaults && !of_type.gated.is_empty() {
            self.has_hidden |= gates::hide(&mut decoded, of_type.name, of_type.gated, self.target.release);
        }
        decoded.into()
    }

    /// The struct of the fields from position `first` on, which were decoded from `given`.
    fn take_fields(&mut self, first: usize, given: &Value) -> Map {
        let fields = self.fields.drain(first..);
        let is_as_given = |given: &&Map| {
            let mut pairs = fields.as_slice().iter().zip(*given);
            given.len() == fields.len()
                && pairs.all(|((name, result), (key, value))| is_clone_of(result, value) && key == name)
        };
        if let Some(given) = given.as_map().filter(is_as_given) {
            return given.clone();
        }
        let mut entries = List::with_capacity(fields.len());
        for (name, value) in fields {
            entries.push((Text::new_static(name), value));
        }
        Map::from_entries(entries)
    }

    fn field(&mut self, field: &Declared, value: &'v Value) {
        let is_struct = field.shape.is_struct();
        let is_written = !field.is_pointer && (field.is_written || is_struct);
        let default = field.default.filter(|_| self.fills_defaults);
        if value.is_null() && !is_written && default.is_none() {
            return;
        }
        let mut result = if value.is_null() && field.is_pointer {
            Value::Null
        } else {
            self.below(At::Key(field.name), value, &field.shape)
        };
        if self.is_judging && (field.is_set || !field.keys.is_empty()) {
            self.check_keys(field, value, &result);
        }
        let is_zero = match &result {
            Value::Null => true,
            _ if field.is_pointer || is_struct || matches!(field.shape, Shape::Any) => false,
            other => is_empty(other),
        };
        match default {
            Some(default) if is_zero => result = default.into(),
            _ if !is_zero => {}
            _ if is_written && matches!(result, Value::Bool(_) | Value::Int(_) | Value::String(_)) => {}
            _ => return,
        }
        self.fields.push((field.name, result));
    }

    fn below(&mut self, step: At<'v>, value: &'v Value, shape: &Shape) -> Value {
        self.path.push(step);
        let decoded = self.value(value, shape);
        self.path.pop();
        decoded
    }

    /// A null becomes the zero of its shape.
    fn value(&mut self, value: &'v Value, shape: &Shape) -> Value {
        match (shape, value) {
            (Shape::Ignored, _) => Value::Null,
            (Shape::String, Value::String(_)) | (Shape::Boolean, Value::Bool(_)) | (Shape::Any, _) => {
                value.clone()
            }
            (_, Value::String(text)) if is_placeholder_in(text) => value.clone(),
            (Shape::Struct(of_type), Value::Map(_) | Value::Null) => self.object(value, of_type.get()),
            (Shape::List(of_item), Value::List(items)) => {
                let mut decoded = items.clone();
                for (position, item) in items.iter().enumerate() {
                    let result = self.below(At::Item(position), item, of_item);
                    if !is_clone_of(&result, item) {
                        decoded.make_mut()[position] = result;
                    }
                }
                Value::List(decoded)
            }
            (Shape::Map(of_entry), Value::Map(entries)) => self.entries(entries, of_entry),
            (Shape::SchemaOrAny, Value::Map(_)) => self.nested_schema(value),
            (Shape::SchemaOrAny, _) => value.clone(),

            (Shape::String | Shape::Bytes, Value::Null) => "".into(),
            (Shape::Boolean, Value::Null) => false.into(),
            (Shape::Int32 | Shape::Int64 | Shape::Number | Shape::IntOrString, Value::Null) => Value::Int(0),
            (Shape::Quantity, Value::Null) => "0".into(),
            (_, Value::Null) => Value::Null,

            (Shape::IntOrString, Value::String(_)) => value.clone(),
            (Shape::Number, Value::Int(_) | Value::UInt(_) | Value::Float(_)) => value.clone(),
            (Shape::Int32 | Shape::Int64 | Shape::IntOrString, Value::Int(_) | Value::Float(_)) => {
                self.integer(value, shape)
            }
            (Shape::Quantity, Value::String(_) | Value::Int(_) | Value::UInt(_) | Value::Float(_)) => {
                match Quantity::of(value) {
                    Some(amount) => amount.to_string().into(),
                    None => self.refuse(format!(
                        "`{}` is no quantity: quantities must match the form of `250m`, `1.5` or `64Mi`",
                        value.as_str().unwrap_or_default()
                    )),
                }
            }
            (Shape::Bytes, Value::String(text)) => match base64::decode(text) {
                Some(bytes) => base64::encode(&bytes).into(),
                None => self.refuse("is illegal base64 data".to_owned()),
            },
            (Shape::Time, Value::String(text)) => match Time::parse(RFC3339, text, &TimeZone::UTC) {
                Ok(_) => value.clone(),
                Err(_) => self.refuse("must be a time such as `2006-01-02T15:04:05Z`".to_owned()),
            },
            _ => self.wrong_type(value, shape),
        }
    }

    fn entries(&mut self, entries: &'v Map, of_entry: &Shape) -> Value {
        let is_own_labels = matches!(self.path[..], [At::Key("metadata"), At::Key("labels")]);
        let mut decoded = entries.clone();
        for (key, value) in entries {
            // The client cannot read such labels when it adds its own, and starts afresh.
            let is_unreadable = !value.is_null() && value.as_str().is_none();
            if is_own_labels && is_unreadable && self.target.apply == Apply::ThroughGoTypes {
                let message =
                    "is no string, so all the labels written here will be dropped; put it in quotes";
                self.fault(Code::DroppedField, &[At::Key(key)], message.to_owned());
                decoded.remove(key);
                continue;
            }
            let result = self.below(At::Key(key), value, of_entry);
            if !is_clone_of(&result, value) {
                decoded.insert(key.clone(), result);
            }
        }
        decoded.into()
    }

    /// A server-side apply does not look into these. They are only decoded, as in a client-side one.
    fn nested_schema(&mut self, schema: &'v Value) -> Value {
        let Some(of_type) = Table::get().named("apiextensions.v1.JSONSchemaProps") else {
            return Value::Null;
        };
        let outside = std::mem::replace(&mut self.target.apply, Apply::ClientSide);
        let decoded = self.object(schema, of_type.get());
        self.target.apply = outside;
        decoded
    }

    fn integer(&mut self, value: &Value, shape: &Shape) -> Value {
        let number = match *value {
            Value::Int(number) => number,
            Value::Float(number) if number.fract() == 0.0 => number as i64,
            _ => return self.refuse("must be a whole number".to_owned()),
        };
        match shape {
            Shape::Int64 => number.into(),
            _ if i32::try_from(number).is_ok() => number.into(),
            // On this way into a Go type, the number is cut short without a word.
            Shape::Int32 if self.target.is_server_side() => i64::from(number as i32).into(),
            _ => self.refuse("must fit in 32 bits".to_owned()),
        }
    }

    fn wrong_type(&mut self, value: &Value, shape: &Shape) -> Value {
        let expected = match shape {
            Shape::Boolean => "boolean",
            Shape::Int32 | Shape::Int64 => "integer",
            Shape::Number => "number",
            Shape::Quantity => "quantity",
            Shape::IntOrString => "integer or string",
            Shape::List(_) => "array",
            Shape::Struct(_) | Shape::Map(_) => "object",
            _ => "string",
        };
        let is_scalar = value.as_map().is_none() && value.as_list().is_none();
        let hint = if expected == "string" && is_scalar { "; put it in quotes" } else { "" };
        self.refuse(format!("must be of type {expected}, not {}{hint}", value.kind_name()))
    }

    /// Gives the field that was probably meant, if the request is refused for this one.
    fn unknown_field(&mut self, name: &'v str, value: &Value, of_type: &Type) -> Option<&'static str> {
        let Target { release, table, .. } = self.target;
        let meant = one_typo_from(name, of_type.fields(table).map(|field| field.name));
        let arrives = of_type.in_any_release(name).map(|field| *field.releases.start()).min();
        // The client's own types may be newer than the cluster, and then they pass the field on.
        let is_sent = match self.target.apply {
            Apply::ServerSide => true,
            Apply::ThroughGoTypes => {
                !value.is_null() && arrives.is_some_and(|first| first > table && first <= CLIENT_RELEASE)
            }
            Apply::ClientSide | Apply::Replace => false,
        };
        let mut message = match arrives {
            Some(first) if first > table => format!("is not a field before Kubernetes 1.{first}"),
            _ => "is not a field here".to_owned(),
        };
        let code = if release > table && meant.is_none_or(|meant| is_plural_of(name, meant)) {
            message = format!("is no field in Kubernetes 1.{table}, the newest that careen has schemas for");
            Code::UnrecognisedField
        } else if is_sent {
            Code::UnknownField
        } else {
            message += ", and will be dropped";
            Code::DroppedField
        };
        if let Some(meant) = meant {
            message += &format!("; did you mean `{meant}`?");
        }
        self.fault(code, &[At::Key(name)], message);
        meant.filter(|_| code.refuses())
    }

    /// A server-side apply must be able to tell the items of some lists apart.
    fn check_keys(&mut self, field: &Declared, given: &Value, decoded: &Value) {
        let (Some(given), Some(decoded)) = (given.as_list(), decoded.as_list()) else { return };
        if !self.target.is_server_side() {
            return;
        }
        let mut seen = HashSet::default();
        for (position, item) in decoded.iter().enumerate() {
            let place = [At::Key(field.name), At::Item(position)];
            if given[position].is_null() && self.target.apply == Apply::ServerSide {
                self.fault(Code::WrongType, &place, "may not be null in this list".to_owned());
            } else if decoded.len() > 1 {
                let key = item_key(field, item, self.target.table);
                if !seen.insert(key)
                    && !field.keys.iter().any(|key| holds_placeholder(&item[key]))
                    && !item.as_str().is_some_and(is_placeholder_in)
                {
                    let what = if field.is_set { "value".to_owned() } else { field.keys.join(" and ") };
                    let message =
                        format!("has the same {what} as an earlier item: duplicate entries for a key");
                    self.fault(Code::WrongType, &place, message);
                }
            }
        }
    }

    fn refuse(&mut self, message: String) -> Value {
        self.fault(Code::WrongType, &[], message);
        refused()
    }

    fn fault(&mut self, code: Code, steps: &[At<'_>], message: String) {
        self.faults.push(Fault { code, path: path_of(self.path.iter().chain(steps).copied()), message });
    }
}

/// What tells `item` from the other items of the list `field`.
pub(super) fn item_key(field: &Declared, item: &Value, table: u64) -> String {
    let mut text = String::new();
    if field.keys.is_empty() {
        json::write(&mut text, item, json::Format::COMPACT);
    }
    for key in &field.keys {
        let default = || match &field.shape {
            Shape::List(of_item) => match **of_item {
                Shape::Struct(of_type) => of_type.get().field(key, table)?.default,
                _ => None,
            },
            _ => None,
        };
        let part = if is_empty(&item[key]) { &default().unwrap_or_default().into() } else { &item[key] };
        json::write(&mut text, part, json::Format::COMPACT);
    }
    text
}

/// Whether `result` is `given` itself, as far as that shows without a walk.
pub(super) fn is_clone_of(result: &Value, given: &Value) -> bool {
    match (result, given) {
        (Value::Map(result), Value::Map(given)) => result.shares_storage_with(given),
        (Value::List(result), Value::List(given)) => std::ptr::eq(&result[..], &given[..]),
        _ => result == given,
    }
}

/// Stands for a value that was refused. The rules say nothing of a placeholder, so it is reported once.
fn refused() -> Value {
    placeholder("refused").into()
}

/// Whether Go's `omitempty` leaves it out.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Int(0) => true,
        Value::String(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        _ => false,
    }
}

/// Kubernetes adds such fields, as it did `clusterIPs` beside `clusterIP`.
fn is_plural_of(word: &str, known: &str) -> bool {
    word.strip_suffix('s') == Some(known) && !known.ends_with('s')
}
