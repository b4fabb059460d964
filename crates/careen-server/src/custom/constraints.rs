//! The keywords that narrow a value of the right type: `enum`, `pattern` and the bounds.

use careen_yaml::{Value, json};

use crate::patterns::Patterns;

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
