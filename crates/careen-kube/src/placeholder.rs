//! Text that stands for a value which only the cluster knows.

use careen_yaml::{Text, Value};

const START: &str = "..PLACEHOLDER_";

/// The placeholder for `key`. It is a plain scalar, so it reads back as a string wherever it is substituted.
pub fn placeholder(key: &str) -> Text {
    [START, key, ".."].concat().into()
}

/// Whether any key or string of `value` has a placeholder.
pub fn holds_placeholder(value: &Value) -> bool {
    any_text(value, &is_placeholder_in)
}

/// Whether `text` has a placeholder. A template or a substitution may have changed its case.
pub fn is_placeholder_in(text: &str) -> bool {
    text.contains("..") && (text.contains(START) || text.contains("..placeholder_"))
}

/// Whether any key or string of `value` passes `test`.
pub fn any_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::List(items) => items.iter().any(|item| any_text(item, test)),
        Value::Map(map) => map.iter().any(|(key, value)| test(key) || any_text(value, test)),
        _ => false,
    }
}
