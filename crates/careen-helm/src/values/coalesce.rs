//! Lays given values over the defaults of a chart and its subcharts, and hands globals down.
//!
//! Subtrees that nothing overrides stay shared with the chart, so the work follows the size of the
//! overrides, apart from one walk in search of nulls.

use careen_values::{Path, Step, fill, is_null};
use careen_yaml::{Map, Text, Value};

use super::Instance;
use crate::version::NestedNull;
use crate::{Error, Rules, Warning};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    /// A given null deletes a default. From Helm 4.2, null defaults are left out.
    Delete,
    /// Nulls are values like any other, for a later pass to act on.
    Keep,
}

pub(super) fn coalesce(
    root: &Instance,
    given: &Map,
    nulls: Nulls,
    warnings: &mut Vec<Warning>,
) -> Result<Map, Error> {
    let mut values = given.clone();
    Coalescer { place: Path::default(), rules: root.chart.rules(), warnings }.chart(
        root,
        &mut values,
        nulls,
    )?;
    share_globals_down(root, &mut values);
    Ok(values)
}

struct Coalescer<'a> {
    place: Path,
    rules: &'a Rules,
    warnings: &'a mut Vec<Warning>,
}

impl Coalescer<'_> {
    fn at<T>(&mut self, key: &Text, work: impl FnOnce(&mut Self) -> T) -> T {
        self.place.0.push(Step::Key(key.clone()));
        let outcome = work(self);
        self.place.0.pop();
        outcome
    }

    fn warn(&mut self, key: &Text, warning: fn(Path) -> Warning) {
        self.warnings.push(warning(self.place.child(key.clone())));
    }

    fn chart(&mut self, instance: &Instance, values: &mut Map, nulls: Nulls) -> Result<(), Error> {
        self.fill(values, &instance.defaults, Some(instance), nulls);

        let shared = shared_globals(values);
        for child in &instance.children {
            let mut own = match values.get_mut(&child.name).map(std::mem::take) {
                Some(Value::Map(own)) => own,
                None => Map::new(),
                Some(other) => {
                    let path = self.place.child(child.name.clone());
                    return Err(Error::TypeMismatch {
                        chart: child.name.clone(),
                        path,
                        found: other.kind_name(),
                    });
                }
            };
            self.at(&child.name, |this| {
                this.inherit_globals(&mut own, values.get("global"));
                this.chart(child, &mut own, nulls)
            })?;
            shared.iter().for_each(|path| replace_table(values, path, path.get(&own)));
            values.insert(child.name.clone(), own);
        }
        Ok(())
    }

    /// Adds to `values` the defaults that it lacks. `chart` is given if these are a whole chart's, and not a
    /// table within them.
    fn fill(&mut self, values: &mut Map, defaults: &Map, chart: Option<&Instance>, nulls: Nulls) {
        if nulls == Nulls::Keep && values.shares_storage_with(defaults) {
            return;
        }
        let drops_null_defaults = nulls == Nulls::Delete && self.rules.drops_null_defaults;
        let mut added = Vec::new();
        for (key, default) in defaults {
            match (values.get_mut(key), default) {
                (None, _) if !drops_null_defaults => added.push((key.clone(), default.clone())),
                (_, default) if is_null(default) => {}
                (None, Value::Map(map)) => {
                    added.push((key.clone(), without_nulls(map).unwrap_or_else(|| map.clone()).into()))
                }
                (None, _) => added.push((key.clone(), default.clone())),
                (Some(given), _) if is_null(given) => {}
                (Some(Value::Map(given)), Value::Map(default)) => {
                    // Nulls in a subchart's table are kept for that subchart to act on.
                    let is_subchart = chart.is_some_and(|chart| chart.child(key).is_some());
                    let nulls =
                        if is_subchart && self.rules.nulls_reach_subcharts { Nulls::Keep } else { nulls };
                    self.at(key, |this| this.fill(given, default, None, nulls));
                }
                (Some(Value::Map(_)), _) => self.warn(key, Warning::DefaultNotTable),
                (Some(_), Value::Map(_)) => self.warn(key, Warning::TableReplaced),
                (Some(_), _) => {}
            }
        }
        if nulls == Nulls::Delete {
            let rule = if chart.is_some() { NestedNull::DeletesAnyDefault } else { self.rules.nested_null };
            delete_given_nulls(values, defaults, rule);
        }
        values.extend(added);
    }

    /// The parent's globals win, except where a map meets something else.
    fn inherit_globals(&mut self, own: &mut Map, inherited: Option<&Value>) {
        let (key, none) = (Text::new_static("global"), Value::Map(Map::new()));
        let (Value::Map(globals), Value::Map(inherited)) =
            (own.get(&key).unwrap_or(&none), inherited.unwrap_or(&none))
        else {
            return self.warn(&key, Warning::Globals);
        };
        let mut merged = inherited.clone();
        for (name, value) in globals {
            match (merged.get_mut(name), value) {
                (Some(Value::Map(above)), Value::Map(below)) => fill(above, below),
                (Some(clashing @ Value::Map(_)), _) | (Some(clashing), Value::Map(_)) => {
                    *clashing = value.clone();
                    self.at(&key, |this| this.warn(name, Warning::Globals));
                }
                (Some(_), _) => {}
                (None, _) => merged.insert(name.clone(), value.clone()),
            }
        }
        own.insert(key, merged);
    }
}

fn delete_given_nulls(values: &mut Map, defaults: &Map, rule: NestedNull) {
    let goes = |key: &Text| match rule {
        NestedNull::DeletesAnyDefault => defaults.contains_key(key),
        NestedNull::AlwaysGoes => true,
        NestedNull::DeletesSetDefault => defaults.get(key).is_some_and(|default| !is_null(default)),
    };
    // A table that loses nothing stays shared.
    if values.iter().any(|(key, value)| is_null(value) && goes(key)) {
        values.retain(|key, value| !(is_null(value) && goes(key)));
    }
}

/// `None` if there are no nulls to take out. Lists are not searched.
fn without_nulls(map: &Map) -> Option<Map> {
    let mut cleaned: Option<Map> = None;
    for (key, value) in map {
        if let Some(inner) = value.as_map().and_then(without_nulls) {
            cleaned.get_or_insert_with(|| map.clone()).insert(key.clone(), inner);
        }
    }
    if map.iter().any(|(_, value)| is_null(value)) {
        cleaned.get_or_insert_with(|| map.clone()).retain(|_, value| !is_null(value));
    }
    cleaned
}

/// Helm copies globals only two levels deep. Each map `global.a.b` that a parent has is one map in
/// all its subcharts, so what a subchart adds there reaches the parent and the siblings.
fn shared_globals(values: &Map) -> Vec<Path> {
    fn tables(value: &Value) -> impl Iterator<Item = &(Text, Value)> {
        value.as_map().into_iter().flatten().filter(|(_, inner)| inner.as_map().is_some())
    }
    let outer = values.get("global").into_iter().flat_map(tables);
    let keys = outer.flat_map(|(first, table)| {
        tables(table).map(move |(second, _)| ["global".into(), first.clone(), second.clone()])
    });
    keys.map(|keys| Path(keys.map(Step::Key).into())).collect()
}

/// Replaces the map at `path`, if both sides have one there.
fn replace_table(values: &mut Map, path: &Path, table: Option<Value>) {
    if let (Some(Value::Map(old)), Some(Value::Map(new))) = (path.get(values), table)
        && !old.shares_storage_with(&new)
    {
        // The path leads to a map, so nothing is in its way.
        let _ = path.set(values, new.into());
    }
}

fn share_globals_down(instance: &Instance, values: &mut Map) {
    let shared: Vec<_> = shared_globals(values).into_iter().map(|path| (path.get(values), path)).collect();
    for child in &instance.children {
        if let Some(Value::Map(own)) = values.get_mut(&child.name) {
            shared.iter().for_each(|(table, path)| replace_table(own, path, table.clone()));
            share_globals_down(child, own);
        }
    }
}
