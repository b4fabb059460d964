//! Deep copies, whose cost grows with what a render has touched rather than with the size of the value.

use super::table::{Frozen, Reached, Table};
use super::{List, Map, Str, Value};
use crate::{Depth, Result};

impl Value {
    /// An equal value that shares no mutable part with this one. Objects are immutable, and are shared.
    pub fn deep_copy(&self, depth: &Depth) -> Result<Self> {
        copy(self, depth)
    }
}

fn copy(value: &Value, depth: &Depth) -> Result<Value> {
    match value {
        Value::List(list) if !list.is_nil() => depth
            .descend(list.len(), || Ok(List::new(list.go_type(), copy_all(&list.items(), depth)?).into())),
        Value::Map(map) if !map.is_nil() => {
            let table = depth.descend(map.len(), || copy_table(&map.table().borrow(), depth))?;
            Ok(Map::from_table(table).with_type(map.go_type()).into())
        }
        _ => Ok(value.clone()),
    }
}

fn copy_all(values: &[Value], depth: &Depth) -> Result<Vec<Value>> {
    let mut copies = Vec::with_capacity(values.len());
    for value in values {
        copies.push(copy(value, depth)?);
    }
    Ok(copies)
}

fn copy_table(table: &Table, depth: &Depth) -> Result<Table> {
    let collect = |entries: &mut dyn Iterator<Item = (&Str, &Value)>| {
        let mut copies = Vec::with_capacity(table.len());
        for (key, value) in entries {
            copies.push((key.clone(), copy(value, depth)?));
        }
        Ok(Table::Sorted(copies))
    };
    match table {
        Table::Frozen(Frozen { source, reached }) => {
            let reached = match reached {
                Reached::Dense(places) => Reached::Dense(copy_all(places, depth)?),
                Reached::Sparse(places) => {
                    let copies = places.iter().map(|(index, value)| Ok((*index, copy(value, depth)?)));
                    Reached::Sparse(copies.collect::<Result<_>>()?)
                }
            };
            Ok(Table::Frozen(Frozen { source: source.clone(), reached }))
        }
        Table::Sorted(entries) => collect(&mut entries.iter().map(|(key, value)| (key, value))),
        Table::Tree(entries) => collect(&mut entries.iter()),
    }
}
