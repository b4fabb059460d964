//! Masks secrets so that a change to one still shows.
//!
//! No digest stands in for a secret, since a short one could be guessed from it.

use careen_cluster::{Object, ObjectMask, Secrets};
use careen_values::Mask;
use careen_yaml::Value;

use super::Sides;

const MASK: &str = Mask::WholeField.as_str();

/// Both objects, fit to show. Where their masks would hide a difference, the new one says so.
pub(super) fn concealed(object: Sides<Option<&Object>>, secrets: Option<&Secrets>) -> Sides<Option<Value>> {
    let mut shown = object.map(|object| {
        let mut value = object?.value.clone();
        if let Some(secrets) = secrets {
            mask(&mut value, secrets);
        }
        Some(value)
    });
    if let Sides { before: Some(old), after: Some(new) } = object
        && let Sides { before: Some(old_shown), after: Some(new_shown) } = &mut shown
    {
        if *old_shown != old.value || *new_shown != new.value {
            reveal_changes(Sides { before: &old.value, after: &new.value }, old_shown, new_shown, "changed");
        }
        if let (Some(before), Some(after)) = (&old.sealed, &new.sealed) {
            reveal_changes(Sides { before, after }, old_shown, new_shown, "re-encrypted");
        }
    }
    shown
}

/// Masks all the data of a Secret, and secret text in any object.
fn mask(object: &mut Value, secrets: &Secrets) {
    if object["kind"].as_str() == Some("Secret") {
        for (field, value) in object.make_map().iter_mut() {
            match (field.as_str(), value) {
                ("data" | "stringData", Value::Map(data)) => {
                    for (_, value) in data.iter_mut() {
                        *value = MASK.into();
                    }
                }
                ("data" | "stringData", other) if !other.is_null() => *other = MASK.into(),
                ("metadata", Value::Map(metadata)) => {
                    if let Some(Value::Map(annotations)) = metadata.get_mut("annotations")
                        && let Some(copy) =
                            annotations.get_mut("kubectl.kubernetes.io/last-applied-configuration")
                    {
                        *copy = MASK.into();
                    }
                }
                _ => {}
            }
        }
    }
    if !secrets.is_empty() {
        let secrets = secrets.in_object(object);
        mask_text(object, &secrets);
    }
}

fn mask_text(value: &mut Value, secrets: &ObjectMask<'_>) {
    match value {
        Value::String(text) => *text = secrets.mask(text).into(),
        Value::Int(_) | Value::Float(_) => {
            let text = crate::tree::text_of(value);
            if secrets.mask(&text) != text {
                *value = Secrets::MASK.into();
            }
        }
        Value::List(items) => {
            for item in items.make_mut() {
                mask_text(item, secrets);
            }
        }
        Value::Map(map) => {
            for (key, mut value) in std::mem::take(map) {
                mask_text(&mut value, secrets);
                // Two keys can have one mask, and neither entry may be lost.
                let masked = secrets.mask(&key);
                let key = if map.get(&masked).is_some() { format!("{masked} {}", map.len()) } else { masked };
                map.insert(key, value);
            }
        }
        _ => {}
    }
}

/// Marks each string of `new` that looks like the old one although the `real` ones differ.
fn reveal_changes(real: Sides<&Value>, old: &Value, new: &mut Value, how: &str) {
    if real.before == real.after {
        return;
    }
    match new {
        Value::Map(map) => {
            for (key, value) in map.iter_mut() {
                reveal_changes(real.map(|side| &side[key]), &old[key], value, how);
            }
        }
        Value::List(items) => {
            let real_items = real.map(|side| side.as_list().unwrap_or_default());
            let old_items = old.as_list().unwrap_or_default();
            for (index, (old_item, item)) in old_items.iter().zip(items.make_mut()).enumerate() {
                if let Sides { before: Some(before), after: Some(after) } =
                    real_items.map(|side| side.get(index))
                {
                    reveal_changes(Sides { before, after }, old_item, item, how);
                }
            }
        }
        Value::String(text) if old.as_str() == Some(text) => *text = format!("{text} ({how})").into(),
        _ => {}
    }
}
