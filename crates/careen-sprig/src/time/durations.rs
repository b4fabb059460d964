//! Helm 4.3's functions for durations. Each takes a duration, its text, or a number of seconds.

use careen_go::time::Duration;
use careen_template::{Error, Function, Result, Value, functions};

use super::span::{HOUR, MINUTE, SECOND, Span, round, truncate};

pub(crate) static FUNCTIONS: &[Function] = functions![
    "mustToDuration"(value: &Value) => read(value)?,
    "durationNanoseconds"(value: &Value) => Value::Int64(or_zero(value).nanoseconds()),
    "durationMicroseconds"(value: &Value) => Value::Int64(or_zero(value).nanoseconds() / 1000),
    "durationMilliseconds"(value: &Value) => Value::Int64(or_zero(value).nanoseconds() / 1_000_000),
    "durationSeconds"(value: &Value) => or_zero(value).measured_in(SECOND),
    "durationMinutes"(value: &Value) => or_zero(value).measured_in(MINUTE),
    "durationHours"(value: &Value) => or_zero(value).measured_in(HOUR),
    "durationDays"(value: &Value) => or_zero(value).measured_in(HOUR) / 24.0,
    "durationWeeks"(value: &Value) => or_zero(value).measured_in(HOUR) / 24.0 / 7.0,
    "durationRoundTo"(value: &Value, unit: &Value) => Span(round(or_zero(value).0, or_zero(unit).0)),
    "durationTruncateTo"(value: &Value, unit: &Value) => Span(truncate(or_zero(value).0, or_zero(unit).0)),
];

fn or_zero(value: &Value) -> Span {
    read(value).unwrap_or(Span(Duration(0)))
}

fn read(value: &Value) -> Result<Span> {
    if let Some(span) = value.downcast::<Span>() {
        return Ok(*span);
    }
    let nanoseconds = match value {
        Value::Str(text) => {
            let text = text.to_text();
            match Duration::parse(text.trim()) {
                Ok(duration) => Some(duration.0),
                Err(_) => careen_go::number::float(text.trim()).and_then(from_fraction),
            }
        }
        Value::Float(seconds) => from_fraction(*seconds),
        _ => value
            .underlying()
            .as_integer()
            .and_then(|seconds| i64::try_from(seconds).ok()?.checked_mul(SECOND)),
    };
    match nanoseconds {
        Some(nanoseconds) => Ok(Span(Duration(nanoseconds))),
        None => Err(Error::new("could not parse duration: it must be a text such as 1h30m, or seconds")),
    }
}

/// The nanoseconds in `seconds`, if they fit.
fn from_fraction(seconds: f64) -> Option<i64> {
    let nanoseconds = seconds * SECOND as f64;
    (nanoseconds.abs() <= i64::MAX as f64).then_some(nanoseconds as i64)
}
