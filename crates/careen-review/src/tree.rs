//! Ways into a tree of values, and into the nodes that it was read from.

use careen_values::{Path, Step};
use careen_yaml::json::{self, Format};
use careen_yaml::{Node, Value};

/// The value that `steps` lead to, if there is one.
pub(crate) fn at<'v>(tree: &'v Value, steps: &[Step]) -> Option<&'v Value> {
    steps.iter().try_fold(tree, |value, step| step.within(value))
}

/// A string as it is, and anything else as JSON.
pub(crate) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| json::to_string(value, Format::COMPACT), str::to_owned)
}

/// Visits `value`, which lies at `path`, and then all that is in it.
pub(crate) fn walk(value: &Value, path: &mut Path, visit: &mut impl FnMut(&Path, &Value)) {
    visit(path, value);
    match value {
        Value::Map(entries) => {
            for (key, inner) in entries {
                path.0.push(Step::Key(key.clone()));
                walk(inner, path, visit);
                path.0.pop();
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                path.0.push(Step::Index(index));
                walk(item, path, visit);
                path.0.pop();
            }
        }
        _ => {}
    }
}

/// Whether `value` is a scalar, or a collection with nothing in it.
pub(crate) fn is_leaf(value: &Value) -> bool {
    value.as_map().is_none_or(|map| map.is_empty()) && value.as_list().is_none_or(<[Value]>::is_empty)
}

/// Masks each key of `path`, since a key can hold secret text as well as a value can.
pub(crate) fn mask_keys(path: &mut Path, masked: &dyn Fn(&str) -> String) {
    for step in &mut path.0 {
        if let Step::Key(key) = step {
            *key = masked(key).into();
        }
    }
}

/// An entry of a map as it was written. An item of a list is its own key.
pub(crate) struct Member<'n> {
    pub key: &'n Node,
    pub value: &'n Node,
}

/// The member of `node` that `step` leads to.
///
/// What is written later wins, through a merge key too.
pub(crate) fn node_within<'n>(node: &'n Node, step: &Step) -> Option<Member<'n>> {
    let name = match step {
        Step::Index(index) => {
            let item = node.items()?.get(*index)?;
            return Some(Member { key: item, value: item });
        }
        Step::Key(name) => name,
    };
    for (key, value) in node.entries()?.iter().rev() {
        if key.text() == Some("<<") {
            let merged = value.items().unwrap_or(std::slice::from_ref(value));
            if let Some(member) = merged.iter().find_map(|map| node_within(map, step)) {
                return Some(member);
            }
        } else if key.text() == Some(name) {
            return Some(Member { key, value });
        }
    }
    None
}
