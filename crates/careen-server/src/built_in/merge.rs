//! Lays an apply over the live object.
//!
//! What the client gave last time and gives no longer is removed. What it never gave, because the
//! server filled it in, stays: a defaulted `rollingUpdate` outlives a change of the strategy's type.

use careen_yaml::{Map, Value};
use foldhash::HashMap;

use super::Target;
use super::decode::{is_clone_of, item_key};
use super::table::{Declared, Shape, Type};

/// One place in the three versions of an object.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub live: &'a Value,
    pub applied_before: &'a Value,
    pub applied: &'a Value,
}

impl<'a> Versions<'a> {
    fn get(self, key: &str) -> Self {
        Self { live: &self.live[key], applied_before: &self.applied_before[key], applied: &self.applied[key] }
    }

    /// The object after the apply, before its defaults are filled in again.
    pub(super) fn merged(self, of_type: &Type, target: Target) -> Value {
        self.entries(|name, versions| match of_type.field(name, target.table) {
            Some(field) => versions.field(field, target),
            None => versions.applied.clone(),
        })
    }

    fn entries(self, merge_entry: impl Fn(&str, Self) -> Value) -> Value {
        let (Some(live), Some(applied)) = (self.live.as_map(), self.applied.as_map()) else {
            return self.applied.clone();
        };
        let mut merged = applied.clone();
        for (name, given) in applied {
            // A scalar replaces whatever was there.
            if matches!(given, Value::Map(_) | Value::List(_) | Value::Null) {
                let result = merge_entry(name, self.get(name));
                if !is_clone_of(&result, given) {
                    merged.insert(name.clone(), result);
                }
            }
        }
        let is_unowned = |name: &str| self.applied_before.get(name).is_none() && !applied.contains_key(name);
        let unowned = Vec::from_iter(live.iter().filter(|(name, _)| is_unowned(name)).cloned());
        merged.extend(unowned);
        merged.into()
    }

    fn field(self, field: &Declared, target: Target) -> Value {
        let is_replaced = field.is_atomic && target.is_server_side();
        match &field.shape {
            _ if is_replaced => self.applied.clone(),
            // A server-side apply takes a null for an empty struct, and so leaves its defaults in place.
            Shape::Struct(_)
                if self.applied.is_null()
                    && self.live.as_map().is_some_and(|live| !live.is_empty())
                    && target.is_server_side() =>
            {
                Versions { applied: &Map::new().into(), ..self }.field(field, target)
            }
            Shape::Struct(of_type) => {
                let merged = self.inner(field, of_type.get(), target);
                // It also removes a struct with its last field.
                let had_fields = self.applied_before.as_map().is_some_and(|before| !before.is_empty());
                let is_emptied = had_fields && merged.as_map().is_some_and(Map::is_empty);
                if is_emptied && target.is_server_side() { Value::Null } else { merged }
            }
            Shape::Map(_) => self.entries(|_, versions| versions.applied.clone()),
            Shape::List(of_item) if !field.keys.is_empty() => match **of_item {
                Shape::Struct(of_type) => self.items(field, of_type.get(), target),
                _ => self.applied.clone(),
            },
            _ => self.applied.clone(),
        }
    }

    fn inner(self, field: &Declared, of_type: &Type, target: Target) -> Value {
        let mut merged = self.merged(of_type, target);
        if field.retains_only_given
            && !target.is_server_side()
            && let Some(fields) = merged.as_map_mut()
        {
            fields.retain(|name, _| self.applied.get(name).is_some());
        }
        merged
    }

    fn items(self, field: &Declared, of_type: &Type, target: Target) -> Value {
        let Some(applied) = self.applied.as_list() else { return self.applied.clone() };
        let is_in_step = |list: &&[Value]| {
            let has_same_key =
                |(one, other): (&Value, &Value)| field.keys.iter().all(|key| one[key] == other[key]);
            list.len() == applied.len() && list.iter().zip(applied).all(has_same_key)
        };
        // Most changes leave the items in their places, and then none need be looked up.
        if let Some(live) = self.live.as_list().filter(is_in_step)
            && let Some(before) = self.applied_before.as_list().filter(is_in_step)
        {
            let merge_item = |((live, applied_before), applied)| {
                Self { live, applied_before, applied }.inner(field, of_type, target)
            };
            return live.iter().zip(before).zip(applied).map(merge_item).collect();
        }
        let by_key = |list: &'a Value| -> HashMap<String, &'a Value> {
            let items = list.as_list().unwrap_or_default().iter();
            items.map(|item| (item_key(field, item, target.table), item)).collect()
        };
        let (live, applied_before) = (by_key(self.live), by_key(self.applied_before));
        let merge_item = |applied: &'a Value| {
            let key = item_key(field, applied, target.table);
            match (live.get(&key), applied_before.get(&key)) {
                (Some(live), Some(applied_before)) => {
                    Self { live, applied_before, applied }.inner(field, of_type, target)
                }
                _ => applied.clone(),
            }
        };
        applied.iter().map(merge_item).collect()
    }
}
