//! How an expression sees the fields that a CRD's schema declares.

use std::borrow::Cow;

use careen_yaml::Value;

/// Whether a map of this schema has declared fields, and not keys of the user's choice.
pub(super) fn is_object(schema: &Value) -> bool {
    schema["type"].as_str() == Some("object") && schema["additionalProperties"].as_map().is_none()
}

/// The field that `name` stands for. Kubernetes spells `min-size` as `min__dash__size`, and a reserved
/// word such as `namespace` as `__namespace__`.
pub(super) fn unescape(name: &str) -> Cow<'_, str> {
    const ESCAPES: [(&str, &str); 4] =
        [("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")];
    if !name.contains("__") {
        return name.into();
    }
    let field = ESCAPES.iter().fold(name.to_owned(), |field, (escape, text)| field.replace(escape, text));
    match name.strip_prefix("__").and_then(|name| name.strip_suffix("__")) {
        Some(word) if field == name => word.into(),
        _ => field.into(),
    }
}
