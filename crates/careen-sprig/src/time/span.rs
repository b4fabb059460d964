//! Go's `time.Duration` as a template value.

use careen_go::time::Duration;
use careen_template::function::{Argument, Parameter};
use careen_template::{Function, Object, Str, Value, functions};

pub(super) const SECOND: i64 = 1_000_000_000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;

const TYPE_NAME: &str = "time.Duration";

#[derive(Debug, Clone, Copy)]
pub(super) struct Span(pub(super) Duration);

static METHODS: &[Function] = functions![
    "Hours"(this: Span) => this.measured_in(HOUR),
    "Minutes"(this: Span) => this.measured_in(MINUTE),
    "Seconds"(this: Span) => this.measured_in(SECOND),
    "Milliseconds"(this: Span) => Value::Int64(this.nanoseconds() / 1_000_000),
    "Microseconds"(this: Span) => Value::Int64(this.nanoseconds() / 1000),
    "Nanoseconds"(this: Span) => Value::Int64(this.nanoseconds()),
    "Abs"(this: Span) => Span(Duration(this.nanoseconds().saturating_abs())),
    "Round"(this: Span, unit: Span) => Span(round(this.0, unit.0)),
    "Truncate"(this: Span, unit: Span) => Span(truncate(this.0, unit.0)),
    "String"(this: Span) => this.text(),
];

/// To the nearest multiple of `unit`, with halves away from zero.
pub(super) fn round(Duration(length): Duration, unit: Duration) -> Duration {
    let unit = unit.0.max(1);
    let excess = (length % unit).abs();
    Duration(
        length.saturating_add(length.signum() * if excess < unit - excess { -excess } else { unit - excess }),
    )
}

/// To the next multiple of `unit` towards zero.
pub(super) fn truncate(Duration(length): Duration, unit: Duration) -> Duration {
    Duration(length - length % unit.0.max(1))
}

impl Span {
    pub(super) fn nanoseconds(self) -> i64 {
        self.0.0
    }

    pub(super) fn measured_in(self, unit: i64) -> f64 {
        (self.nanoseconds() / unit) as f64 + (self.nanoseconds() % unit) as f64 / unit as f64
    }
}

impl Object for Span {
    fn type_name(&self) -> &'static str {
        TYPE_NAME
    }

    fn methods(&self) -> &'static [Function] {
        METHODS
    }

    fn text(&self) -> Option<Str> {
        Some(self.0.to_string().into())
    }

    fn underlying(&self) -> Option<Value> {
        Some(Value::Int64(self.nanoseconds()))
    }
}

impl From<Span> for Value {
    fn from(span: Span) -> Self {
        Self::object(span)
    }
}

impl Argument<'_> for Span {
    const PARAMETER: Parameter = Parameter::Integer(TYPE_NAME);

    fn from_value(value: &Value) -> Option<Self> {
        Some(Self(Duration(value.underlying().as_integer()?.try_into().ok()?)))
    }
}
