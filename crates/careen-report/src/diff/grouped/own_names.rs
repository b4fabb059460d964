//! Takes a producer's own name out of what it renders, so that the like work of two producers compares equal.

use careen_cluster::Key;
use careen_review::diff::{Difference, FieldChange};
use careen_yaml::Value;

const PRODUCERS_NAME: &str = "(producer)";
const PRODUCERS_NAMESPACE: &str = "(producer's namespace)";

/// `object` without the name of its producer in its labels and annotations. That is how controllers mark what is
/// theirs: by the name, the namespace, or `[NAMESPACE_]NAME:` and the object's own identity. A mark stays if it
/// `is_kept`, which is asked with `labels` or `annotations`, and its key.
pub(super) fn without_marks(object: &Value, producer: &Key, is_kept: &dyn Fn(&str, &str) -> bool) -> Value {
    let qualified = format!("{}_{}", producer.namespace, producer.name);
    let mut object = object.clone();
    let Some(Value::Map(metadata)) = object.make_map().get_mut("metadata") else { return object };
    for field in ["labels", "annotations"] {
        let Some(Value::Map(marks)) = metadata.get_mut(field) else { continue };
        for (_, mark) in marks.iter_mut().filter(|(key, _)| !is_kept(field, key)) {
            let Some(text) = mark.as_str() else { continue };
            let (owner, rest) = text.split_at(text.find(':').unwrap_or(text.len()));
            if owner == producer.name.as_str() || owner == qualified {
                *mark = format!("{PRODUCERS_NAME}{rest}").into();
            } else if text == producer.namespace.as_str() {
                *mark = PRODUCERS_NAMESPACE.into();
            }
        }
    }
    object
}

/// `text` without the name of `producer`. A release that is named for its producer has that in many places.
pub(super) fn out_of_text(text: &str, producer: &Key) -> String {
    text.replace(producer.name.as_str(), PRODUCERS_NAME)
}

/// The same for every text in `value`.
pub(super) fn out_of_value(value: &Value, producer: &Key) -> Value {
    match value {
        Value::String(text) => out_of_text(text, producer).into(),
        Value::List(items) => items.iter().map(|item| out_of_value(item, producer)).collect(),
        Value::Map(map) => {
            Value::Map(map.iter().map(|(key, value)| (key.clone(), out_of_value(value, producer))).collect())
        }
        other => other.clone(),
    }
}

/// The same for a changed field.
pub(super) fn out_of_field(field: &FieldChange, producer: &Key) -> FieldChange {
    let general = |value: &Value| out_of_value(value, producer);
    let difference = match &field.difference {
        Difference::Added(members) => Difference::Added(general(members)),
        Difference::Removed(members) => Difference::Removed(general(members)),
        Difference::Changed { old, new } => Difference::Changed { old: general(old), new: general(new) },
        reordered @ Difference::Reordered { .. } => reordered.clone(),
    };
    FieldChange { path: out_of_text(&field.path, producer), difference }
}
