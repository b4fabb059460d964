//! Masks secrets so that a change to one still shows.
//!
//! No digest stands in for a secret, since a short one could be guessed from it.

use careen_cluster::{Object, ObjectMask, Secrets};
use careen_yaml::Value;

const MASK: &str = careen_values::Mask::WholeField.as_str();

/// Both objects, fit to show. Where their masks would hide a difference, the new one says so.
pub(super) fn concealed(
    old: Option<&Object>,
    new: Option<&Object>,
    secrets: Option<&Secrets>,
) -> [Option<Value>; 2] {
    let [old_shown, mut new_shown] = [old, new].map(|object| {
        let mut value = object?.value.clone();
        secrets.into_iter().for_each(|secrets| mask(&mut value, secrets));
        Some(value)
    });
    if let (Some(old), Some(new), Some(old_shown), Some(new_shown)) = (old, new, &old_shown, &mut new_shown) {
        reveal_changes([&old.value, &new.value], old_shown, new_shown, "changed");
        if let (Some(old_sealed), Some(new_sealed)) = (&old.sealed, &new.sealed) {
            reveal_changes([old_sealed, new_sealed], old_shown, new_shown, "re-encrypted");
        }
    }
    [old_shown, new_shown]
}

fn mask(object: &mut Value, secrets: &Secrets) {
    if object["kind"].as_str() == Some("Secret") {
        for (field, value) in object.make_map().iter_mut() {
            match (field.as_str(), value) {
                ("data" | "stringData", Value::Map(data)) => {
                    data.iter_mut().for_each(|(_, value)| *value = MASK.into())
                }
                ("data" | "stringData", other) if !other.is_null() => *other = MASK.into(),
                ("metadata", Value::Map(metadata)) => {
                    let annotations = metadata.get_mut("annotations").and_then(Value::as_map_mut);
                    let copy = annotations
                        .and_then(|all| all.get_mut("kubectl.kubernetes.io/last-applied-configuration"));
                    copy.into_iter().for_each(|copy| *copy = MASK.into());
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
        Value::List(items) => items.make_mut().iter_mut().for_each(|item| mask_text(item, secrets)),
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
fn reveal_changes(real: [&Value; 2], old: &Value, new: &mut Value, how: &str) {
    match (real, new) {
        _ if real[0] == real[1] => {}
        (_, Value::Map(map)) => {
            map.iter_mut()
                .for_each(|(key, value)| reveal_changes(real.map(|side| &side[key]), &old[key], value, how));
        }
        ([Value::List(real_old), Value::List(real_new)], Value::List(items)) => {
            let sides = real_old.iter().zip(real_new).zip(old.as_list().unwrap_or_default());
            sides.zip(items.make_mut()).for_each(|(((real_old, real_new), old), item)| {
                reveal_changes([real_old, real_new], old, item, how)
            });
        }
        (_, Value::String(text)) if old.as_str() == Some(text) => *text = format!("{text} ({how})").into(),
        _ => {}
    }
}
