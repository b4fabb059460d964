//! The keywords that narrow a value of the right type: `enum`, `pattern`, `format` and the bounds.

use std::sync::Arc;

use careen_files::Memo;
use careen_go::regexp::{self, Regexp};
use careen_yaml::{Value, json};

use crate::formats;

/// Compiled on first use. One that does not compile refuses nothing.
#[derive(Default)]
pub(super) struct Patterns {
    compiled: Memo<String, Option<Arc<Regexp>>>,
    checked: Memo<String, Result<(), regexp::Error>>,
}

impl Patterns {
    pub(super) fn get(&self, pattern: &str) -> Option<Arc<Regexp>> {
        self.compiled.get_or_make(pattern, || regexp::compile(pattern).ok().map(Arc::new))
    }

    /// Checks only the syntax, which costs far less.
    pub(super) fn check(&self, pattern: &str) -> Result<(), regexp::Error> {
        self.checked.get_or_make(pattern, || regexp::check(pattern))
    }
}

/// What `keyword: argument` of `schema` has against `value`, if anything.
pub(super) fn complaint(
    schema: &Value,
    keyword: &str,
    argument: &Value,
    value: &Value,
    patterns: &Patterns,
) -> Option<String> {
    let size = || match (keyword.get(3..)?, value) {
        ("Length", Value::String(text)) => Some((text.chars().count(), "characters")),
        ("Items", Value::List(items)) => Some((items.len(), "items")),
        ("Properties", Value::Map(fields)) => Some((fields.len(), "fields")),
        _ => None,
    };
    match keyword {
        "enum" => {
            let is_same = |choice: &Value| {
                choice == value || value.as_f64().is_some_and(|number| choice.as_f64() == Some(number))
            };
            let choices =
                argument.as_list().filter(|choices| !choices.is_empty() && !choices.iter().any(is_same))?;
            let choices =
                Vec::from_iter(choices.iter().map(|choice| json::to_string(choice, json::Format::GO)));
            Some(format!("must be one of {}", choices.join(", ")))
        }
        "pattern" => {
            let (pattern, text) = (argument.as_str()?, value.as_str()?);
            (!patterns.get(pattern)?.is_match(text)).then(|| format!("must match `{pattern}`"))
        }
        "format" => match (argument.as_str()?, value) {
            ("int32", Value::Int(number)) => {
                i32::try_from(*number).is_err().then(|| "must fit in 32 bits".into())
            }
            ("byte", Value::String(text)) => formats::base64(text).is_none().then(|| "must be base64".into()),
            _ => None,
        },
        "minimum" | "maximum" => {
            let (limit, number) = (argument.as_f64()?, value.as_f64()?);
            let (is_past, exclusive, words) = match keyword {
                "minimum" => (number < limit, "exclusiveMinimum", ["at least", "more than"]),
                _ => (number > limit, "exclusiveMaximum", ["at most", "less than"]),
            };
            let is_exclusive = schema[exclusive] == true.into();
            (is_past || (is_exclusive && number == limit))
                .then(|| format!("must be {} {limit}", words[usize::from(is_exclusive)]))
        }
        "multipleOf" => {
            let (factor, number) = (argument.as_f64()?, value.as_f64()?);
            let times = number / factor;
            ((times - times.round()).abs() > 1e-9 * times.abs())
                .then(|| format!("must be a multiple of {factor}"))
        }
        "minLength" | "minItems" | "minProperties" => {
            let ((size, unit), limit) = (size()?, argument.as_i64()?);
            ((size as i64) < limit).then(|| format!("must have at least {limit} {unit}"))
        }
        "maxLength" | "maxItems" | "maxProperties" => {
            let ((size, unit), limit) = (size()?, argument.as_i64()?);
            (size as i64 > limit).then(|| format!("must have at most {limit} {unit}"))
        }
        _ => None,
    }
}
