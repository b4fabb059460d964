//! Text that stands for a value which only the cluster knows.

use careen_yaml::{Text, Value};

const START: &str = "..PLACEHOLDER_";
/// The part of its encoding that does not depend on what follows.
const START_IN_BASE64: &str = "Li5QTEFDRUhPTERFUl";

/// The placeholder for `key`. It is a plain scalar, so it reads back as a string wherever it is substituted.
pub fn placeholder(key: &str) -> Text {
    [START, key, ".."].concat().into()
}

/// Whether any key or string of `value` has a placeholder.
pub fn holds_placeholder(value: &Value) -> bool {
    any_text(value, &is_placeholder_in)
}

/// Whether `text` has a placeholder, in any case, or is one in base64, as in a Secret's `data`.
pub fn is_placeholder_in(text: &str) -> bool {
    let starts_at = |at: usize| {
        text.as_bytes()
            .get(at..at + START.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(START.as_bytes()))
    };
    text.starts_with(START_IN_BASE64) || (text.contains("..") && (0..text.len()).any(starts_at))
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
