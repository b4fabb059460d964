//! JSON that a Go program wrote, and that Go programs read.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Go writes an empty list or map as `null`, and reads `null` as if it were not there.
pub(crate) fn read<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<T> {
    let document: Option<Map<String, Value>> = serde_json::from_slice(text)?;
    let mut document = Value::Object(document.unwrap_or_default());
    drop_nulls(&mut document);
    serde_json::from_value(document)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
