//! A trap of server-side apply: an update that leaves `{}` where it had fields.
//!
//! The server removes the fields that the client owned, is left with a null in place of the map, and
//! then refuses that null. Leaving the map out altogether works.

use careen_values::Step;
use careen_yaml::Value;

use super::schema::{self, LIST_TYPE, MAP_TYPE, OldItems};
use super::trail::{Trail, Walker};

/// The last minor release that is taken to have it. It was measured in 1.34.
pub(super) const LAST_RELEASE: u64 = 34;

/// Both values are as the client applies them.
pub(super) fn check(value: &Value, old: &Value, schema: &Value, trail: &mut Trail) {
    match (value, old) {
        _ if schema[MAP_TYPE].as_str() == Some("atomic") => {}
        (Value::Map(fields), Value::Map(old_fields)) if fields.is_empty() && !old_fields.is_empty() => {
            // A default is not the client's, so it stays and keeps the map alive.
            let mut declared = schema::entries(&schema["properties"]).iter();
            let keeps_default =
                declared.any(|(name, field)| !field["default"].is_null() && !old_fields.contains_key(name));
            let takes_null =
                schema["type"].is_null() || schema::is_nullable(schema) || !schema["default"].is_null();
            if !keeps_default && !takes_null {
                let message = "must be of type object, but the server makes null of a map that loses all its fields; leave it out";
                trail.invalid(&[], message);
            }
        }
        (Value::Map(fields), _) => {
            for (name, field) in fields {
                let is_judged_elsewhere = trail.steps.is_empty() && (name == "metadata" || name == "status");
                if let Some(declared) = schema::of_field(schema, name).filter(|_| !is_judged_elsewhere) {
                    trail.below(Step::Key(name.clone()), |trail| check(field, &old[name], declared, trail));
                }
            }
        }
        (Value::List(items), _) if schema[LIST_TYPE].as_str() == Some("map") => {
            let old_items = OldItems::new(Some(old), schema);
            for (index, item) in items.iter().enumerate() {
                if let Some(old) = old_items.matching(item) {
                    trail.below(Step::Index(index), |trail| check(item, old, &schema["items"], trail));
                }
            }
        }
        _ => {}
    }
}
