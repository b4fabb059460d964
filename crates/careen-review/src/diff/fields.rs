//! The structural difference of two objects.

use std::borrow::Cow;

use careen_kustomize::Shape;
use careen_values::Step;
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Value};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Sides, align};
use crate::tree::{is_leaf, text_of};

/// One field of an object that differs between the sides.
#[derive(Debug, Clone, PartialEq)]
pub struct FieldChange {
    /// The way to the field: keys and list items between dots. An item goes by its name, or else by its
    /// index.
    pub path: String,
    /// How it differs.
    pub difference: Difference,
}

/// How a field differs between the sides.
#[derive(Debug, Clone, PartialEq)]
pub enum Difference {
    /// A map of the new entries, or a list of the new items.
    Added(Value),
    /// A map of the entries that are gone, or a list of such items.
    Removed(Value),
    /// The field has another value.
    Changed {
        /// The value in the base.
        old: Value,
        /// The value with the change.
        new: Value,
    },
    /// The items that both sides have are in another order.
    Reordered {
        /// Their names, in the base's order.
        old: Vec<String>,
        /// Their names, in the new order.
        new: Vec<String>,
    },
}

/// The fields in which `new` differs from `old`.
pub(super) fn between(old: &Value, new: &Value) -> Vec<FieldChange> {
    let mut changes = Changes(Vec::new());
    changes.compare("", old, new, shape_of(new));
    changes.0
}

/// What Kubernetes says of the lists in `object`, if its kind is built in.
pub(crate) fn shape_of(object: &Value) -> Option<Shape> {
    Shape::of(object["apiVersion"].as_str()?, object["kind"].as_str()?)
}

struct Changes(Vec<FieldChange>);

fn below(path: &str, step: &str) -> String {
    if path.is_empty() { step.to_owned() } else { [path, ".", step].concat() }
}

impl Changes {
    fn push(&mut self, path: &str, difference: Difference) {
        self.0.push(FieldChange { path: path.to_owned(), difference });
    }

    /// Notes the entries or items that one side alone has, unless there are none.
    fn push_members(&mut self, path: &str, removed: Value, added: Value) {
        if !is_leaf(&removed) {
            self.push(path, Difference::Removed(removed));
        }
        if !is_leaf(&added) {
            self.push(path, Difference::Added(added));
        }
    }

    fn compare(&mut self, path: &str, old: &Value, new: &Value, shape: Option<Shape>) {
        match (old, new) {
            _ if old == new => {}
            (Value::Map(old), Value::Map(new)) => {
                let only_in = |this: &Map, other: &Map| {
                    this.iter().filter(|(key, _)| !other.contains_key(key)).cloned().collect::<Map>()
                };
                if !old.keys().eq(new.keys()) {
                    self.push_members(path, only_in(old, new).into(), only_in(new, old).into());
                }
                for (key, old) in old {
                    if let Some(new) = new.get(key).filter(|new| *new != old) {
                        self.compare(&below(path, key), old, new, shape.and_then(|shape| shape.field(key)));
                    }
                }
            }
            (Value::List(old), Value::List(new)) => {
                let item_shape = shape.and_then(Shape::items);
                match named(old, new, shape) {
                    Some(lists) => self.compare_named(path, &lists.before, &lists.after, item_shape),
                    None => self.compare_in_order(path, old, new, item_shape),
                }
            }
            _ => self.push(path, Difference::Changed { old: old.clone(), new: new.clone() }),
        }
    }

    fn compare_named(&mut self, path: &str, old: &NamedList<'_>, new: &NamedList<'_>, shape: Option<Shape>) {
        if old.0.keys().eq(new.0.keys()) {
            for ((name, old), new) in old.0.iter().zip(new.0.values()).filter(|((_, old), new)| old != new) {
                self.compare(&below(path, name), old, new, shape);
            }
            return;
        }
        let old_order = old.names_shared_with(new);
        let new_order = new.names_shared_with(old);
        if old_order != new_order {
            self.push(path, Difference::Reordered { old: old_order, new: new_order.clone() });
        }
        self.push_members(path, old.items_missing_from(new), new.items_missing_from(old));
        for name in &new_order {
            self.compare(&below(path, name), old.0[name.as_str()], new.0[name.as_str()], shape);
        }
    }

    fn compare_in_order(&mut self, path: &str, old: &[Value], new: &[Value], shape: Option<Shape>) {
        let texts =
            |items: &[Value]| Vec::from_iter(items.iter().map(|item| json::to_string(item, Format::GO)));
        for run in align(&texts(old), &texts(new)) {
            if run.is_same {
                continue;
            }
            if run.old.len() == run.new.len() {
                for (old_index, index) in run.old.zip(run.new) {
                    self.compare(&below(path, &index.to_string()), &old[old_index], &new[index], shape);
                }
            } else {
                self.push_members(path, old[run.old].to_vec().into(), new[run.new].to_vec().into());
            }
        }
    }
}

/// A list in which each item has a name of its own.
struct NamedList<'v>(IndexMap<Cow<'v, str>, &'v Value, RandomState>);

impl<'v> NamedList<'v> {
    /// Names each item by its `fields`. `None` if an item lacks the first, or two have one name.
    fn new(list: &'v [Value], fields: &[&str]) -> Option<Self> {
        let first = fields.first()?;
        let mut items = IndexMap::with_capacity_and_hasher(list.len(), RandomState::default());
        for item in list {
            let name = match (item.get(first)?.as_str(), fields) {
                (Some(text), [_]) => Cow::Borrowed(text),
                _ => Vec::from_iter(fields.iter().map(|field| text_of(&item[field]))).join("/").into(),
            };
            if items.insert(name, item).is_some() {
                return None;
            }
        }
        Some(Self(items))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.0.keys().map(ToString::to_string)
    }

    fn names_shared_with(&self, other: &Self) -> Vec<String> {
        self.names().filter(|name| other.0.contains_key(name.as_str())).collect()
    }

    fn items_missing_from(&self, other: &Self) -> Value {
        let missing = self.0.iter().filter(|(name, _)| !other.0.contains_key(*name));
        missing.map(|(_, item)| Value::clone(item)).collect()
    }
}

/// The sets of fields that may name a list's items, the best first.
fn naming_fields(shape: Option<Shape>) -> [&'static [&'static str]; 5] {
    let merge_keys = shape.and_then(Shape::merge_keys).unwrap_or_default();
    [merge_keys.get(..1).unwrap_or_default(), merge_keys, &["name"], &["key"], &["id"]]
}

/// Whether `key` may name the items of the list that `steps` lead to in `object`.
pub(crate) fn may_name_items(object: &Value, steps: &[Step], key: &str) -> bool {
    let mut shape = shape_of(object);
    for step in steps {
        shape = match step {
            Step::Key(name) => shape.and_then(|shape| shape.field(name)),
            Step::Index(_) => shape.and_then(Shape::items),
        };
    }
    naming_fields(shape).iter().any(|fields| fields.contains(&key))
}

/// Each way in which a path may name the items of `list`. Which a diff takes depends on its other side too.
pub(crate) fn item_names(list: &[Value], shape: Option<Shape>) -> impl Iterator<Item = Vec<String>> {
    naming_fields(shape)
        .into_iter()
        .filter_map(|fields| Some(NamedList::new(list, fields)?.names().collect()))
}

/// Both lists with their items named, by the first field that tells all the items of each apart.
fn named<'v>(old: &'v [Value], new: &'v [Value], shape: Option<Shape>) -> Option<Sides<NamedList<'v>>> {
    for fields in naming_fields(shape) {
        if let Some(before) = NamedList::new(old, fields)
            && let Some(after) = NamedList::new(new, fields)
        {
            return Some(Sides { before, after });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    use super::*;

    fn described(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|spec| {
            read(&format!("{{apiVersion: v1, kind: Service, spec: {spec}}}"), Dialect::Kubernetes).unwrap()
        });
        let describe = |FieldChange { path, difference }| match difference {
            Difference::Added(members) => format!("{path} + {}", text_of(&members)),
            Difference::Removed(members) => format!("{path} - {}", text_of(&members)),
            Difference::Changed { old, new } => format!("{path} {} > {}", text_of(&old), text_of(&new)),
            Difference::Reordered { new, .. } => format!("{path} order {}", new.join(",")),
        };
        between(&old, &new).into_iter().map(describe).collect()
    }

    #[test]
    fn items_pair_by_merge_key_then_by_name_then_in_order() {
        assert_eq!(
            described("{ports: [{port: 80, name: a}]}", "{ports: [{port: 80, name: b}]}"),
            ["spec.ports.80.name a > b"]
        );
        assert_eq!(
            described("{x: [{name: a, v: 1}, {name: b}]}", "{x: [{name: b}, {name: c}, {name: a, v: 2}]}"),
            ["spec.x order b,a", r#"spec.x + [{"name":"c"}]"#, "spec.x.a.v 1 > 2"]
        );
        assert_eq!(
            described("{x: [a, b, c], k: 1}", "{x: [new, a, b, d]}"),
            [r#"spec - {"k":1}"#, r#"spec.x + ["new"]"#, "spec.x.3 c > d"]
        );
    }
}
