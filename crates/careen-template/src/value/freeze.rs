//! Passage between a render's values and documents. What a render never changed is shared, not copied.

use super::table::{Frozen, Table};
use super::{Map, Str, Value};
use crate::stack::{Depth, with_room};
use crate::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use careen_yaml::{Text, Value as Document};

impl Value {
    /// A value with the content of `document`. Its maps are new, and are filled as they are read.
    #[inline]
    pub fn thaw(document: &Document) -> Self {
        thaw(document, 0)
    }

    /// This value as Go's `encoding/json` sees it.
    pub fn freeze(&self) -> Result<Document> {
        Freezer { depth: Depth::default(), marshaller: Marshaller::Json }.value(self)
    }

    /// This value as go-yaml sees it, with no JSON between: any float will do, and a nil collection is empty.
    pub fn freeze_for_yaml(&self) -> Result<Document> {
        Freezer { depth: Depth::default(), marshaller: Marshaller::Yaml }.value(self)
    }
}

fn thaw(document: &Document, depth: usize) -> Value {
    match document {
        Document::Null => Value::Nil,
        Document::Bool(flag) => Value::Bool(*flag),
        Document::Int(number) => Value::Int64(*number),
        Document::UInt(number) => Value::Uint64(*number),
        Document::Float(number) => Value::Float(*number),
        Document::String(text) => text.clone().into(),
        Document::List(items) => {
            with_room(depth, || Value::List(items.iter().map(|item| thaw(item, depth + 1)).collect()))
        }
        Document::Map(map) => Map::thaw(map).into(),
    }
}

#[derive(PartialEq)]
enum Marshaller {
    Json,
    Yaml,
}

struct Freezer {
    depth: Depth,
    marshaller: Marshaller,
}

impl Freezer {
    fn value(&self, value: &Value) -> Result<Document> {
        let is_json = self.marshaller == Marshaller::Json;
        Ok(match value {
            Value::Nil => Document::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Int(number) | Value::Int64(number) => (*number).into(),
            Value::Byte(number) => i64::from(*number).into(),
            Value::Uint64(number) => (*number).into(),
            Value::Float(number) if number.is_finite() || !is_json => (*number).into(),
            Value::Float(_) => {
                return Err(Error::new(format_args!("json: unsupported value: {}", value.to_text()?)));
            }
            Value::Complex(..) => return Err(Error::new("json: unsupported type: complex128")),
            Value::Str(text) => self.text(text).into(),
            Value::Bytes(bytes) if is_json => BASE64_STANDARD.encode(&**bytes).into(),
            Value::Bytes(bytes) => bytes.iter().map(|byte| i64::from(*byte).into()).collect(),
            Value::List(list) if list.is_nil() && is_json => Document::Null,
            Value::List(list) => self.depth.descend(list.len(), || {
                let mut items = careen_yaml::List::with_capacity(list.len());
                for item in list.items().iter() {
                    items.push(self.value(item)?);
                }
                Ok(items.into())
            })?,
            Value::Map(map) if map.is_nil() && is_json => Document::Null,
            Value::Map(map) => self.map(&map.table().borrow())?.into(),
            Value::Object(object) => {
                let spell = |name: &str| if is_json { name.to_owned() } else { name.to_lowercase() };
                let fields = || {
                    Map::from_iter(object.json_fields().into_iter().map(|(name, value)| (spell(name), value)))
                };
                self.value(
                    &object.marshalled().or_else(|| object.underlying()).unwrap_or_else(|| fields().into()),
                )?
            }
        })
    }

    fn text(&self, text: &Str) -> Text {
        let is_binary = text.to_str().is_none() && self.marshaller == Marshaller::Yaml;
        if is_binary { careen_yaml::binary_stand_in(text) } else { text.to_text() }
    }

    fn map(&self, table: &Table) -> Result<careen_yaml::Map> {
        self.depth.descend(table.len(), || match table {
            Table::Frozen(frozen) => self.frozen(frozen),
            Table::Sorted(entries) => self.entries(entries.iter().map(|(key, value)| (key, value))),
            Table::Tree(entries) => self.entries(entries.iter()),
        })
    }

    fn entries<'v>(
        &self,
        entries: impl ExactSizeIterator<Item = (&'v Str, &'v Value)>,
    ) -> Result<careen_yaml::Map> {
        let mut frozen = careen_yaml::List::with_capacity(entries.len());
        for (key, value) in entries {
            frozen.push((self.text(key), self.value(value)?));
        }
        Ok(careen_yaml::Map::from_entries(frozen))
    }

    /// The map itself is unchanged, but a collection that was reached through it may not be.
    fn frozen(&self, frozen: &Frozen) -> Result<careen_yaml::Map> {
        let mut map = frozen.source.clone();
        if frozen.reached.is_empty() {
            return Ok(map);
        }
        for (index, (key, before)) in frozen.source.iter().enumerate() {
            let Some(reached) = frozen.reached.get(index) else { continue };
            let after = self.value(reached)?;
            let is_shared =
                before.as_map().zip(after.as_map()).is_some_and(|(a, b)| a.shares_storage_with(b));
            if !is_shared {
                map.insert(key.clone(), after);
            }
        }
        Ok(map)
    }
}
