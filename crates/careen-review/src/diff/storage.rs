//! Lets the diffs of a fleet hold one copy of what their objects have in common.

use careen_kube::ObjectId;
use careen_yaml::Value;
use foldhash::HashMap;

use super::Diff;

/// The latest form of each object that has been in a diff.
#[derive(Default)]
pub struct SharedStorage(HashMap<ObjectId, Value>);

impl SharedStorage {
    /// Frees those parts of the objects in `diff` that an earlier diff, or the other side, has too. Nothing in it
    /// changes.
    pub fn add(&mut self, diff: &mut Diff) {
        for change in &mut diff.changes {
            let latest = self.0.entry(change.address.id.clone()).or_default();
            for object in change.old.iter_mut().chain(&mut change.new) {
                share(object, latest);
                latest.clone_from(object);
            }
        }
    }
}

/// Has `value` use the storage of `model` wherever they are equal.
fn share(value: &mut Value, model: &Value) {
    if value == model {
        value.clone_from(model);
        return;
    }
    match (value, model) {
        (Value::Map(entries), Value::Map(_)) => {
            for (key, entry) in entries.iter_mut() {
                share(entry, &model[key]);
            }
        }
        (Value::List(items), Value::List(models)) => {
            for (item, model) in items.make_mut().iter_mut().zip(models) {
                share(item, model);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use careen_yaml::{Dialect, read};

    #[test]
    fn equal_parts_come_to_be_stored_once() {
        let [model, original] =
            ["{name: a, list: [{rules: {x: 1}, y: 1}]}", "{name: b, list: [{rules: {x: 1}}, 2]}"]
                .map(|text| read(text, Dialect::Kubernetes).unwrap());
        let mut value = original.clone();
        super::share(&mut value, &model);
        assert_eq!(value, original);
        let [own, theirs] =
            [&value, &model].map(|it| it["list"].as_list().unwrap()[0]["rules"].as_map().unwrap());
        assert!(own.shares_storage_with(theirs));
    }
}
