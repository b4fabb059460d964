//! Dates and durations.

pub(crate) mod durations;
mod moment;
mod span;

pub(crate) use moment::{Moment, calendar_number};

use crate::cast;
use careen_go::time::{self, Duration, Time, TimeZone};
use careen_template::{Context, Error, Function, Result, Str, This, Value, functions};
use span::{DAY, HOUR, MINUTE, SECOND};

pub(crate) static FUNCTIONS: &[Function] = functions![
    "now"() in context => Moment(now(context)?),
    "date"(layout: &Str, date: &Value) in context => format(context, &layout.to_text(), date, "Local")?,
    "dateInZone" | "date_in_zone"(layout: &Str, date: &Value, zone: &Str) in context => {
        format(context, &layout.to_text(), date, &zone.to_text())?
    },
    "htmlDate"(date: &Value) in context => format(context, HTML_LAYOUT, date, "Local")?,
    "htmlDateInZone"(date: &Value, zone: &Str) in context => {
        format(context, HTML_LAYOUT, date, &zone.to_text())?
    },
    "unixEpoch"(date: This<Moment>) => date.time().unix().to_string(),
    "toDate"(layout: &Str, text: &Str) in context => {
        Moment(parse(context, layout, text).unwrap_or(Time::ZERO))
    },
    "mustToDate"(layout: &Str, text: &Str) in context => Moment(parse(context, layout, text)?),
    "dateModify" | "date_modify"(change: &Str, date: This<Moment>) => {
        date.add(duration(change).unwrap_or(Duration(0)))?
    },
    "mustDateModify" | "must_date_modify"(change: &Str, date: This<Moment>) => date.add(duration(change)?)?,
    "ago"(date: &Value) in context => {
        span::round(now(context)?.since(&time_of(context, date)?), Duration(SECOND)).to_string()
    },
    "duration"(seconds: &Value) => Duration(whole_seconds(seconds).wrapping_mul(SECOND)).to_string(),
    "durationRound"(value: &Value) in context => largest_unit(duration_of(context, value)?),
];

const HTML_LAYOUT: &str = "2006-01-02";

pub(crate) fn now(context: &mut Context<'_>) -> Result<Time> {
    Ok(Time::new(context.now().try_into().map_err(Error::new)?, zone(context, "Local")))
}

/// An unknown name is UTC.
fn zone(context: &mut Context<'_>, name: &str) -> TimeZone {
    if name == "Local" {
        context.note_clock_use();
    }
    time::zone(name).unwrap_or(TimeZone::UTC)
}

/// An integer counts seconds since 1970. Anything else, even a float from a values file, is the present.
fn time_of(context: &mut Context<'_>, date: &Value) -> Result<Time> {
    match (date, date.downcast()) {
        (_, Some(Moment(time))) => Ok(time.clone()),
        (Value::Int(seconds) | Value::Int64(seconds), _) => moment::within_range(Time::from_unix(*seconds)),
        _ => now(context),
    }
}

fn format(context: &mut Context<'_>, layout: &str, date: &Value, zone_name: &str) -> Result<String> {
    Ok(time_of(context, date)?.in_zone(zone(context, zone_name)).format(layout))
}

fn parse(context: &mut Context<'_>, layout: &Str, text: &Str) -> Result<Time> {
    Time::parse(&layout.to_text(), &text.to_text(), &zone(context, "Local")).map_err(Error::new)
}

fn duration(text: &Str) -> Result<Duration> {
    Duration::parse(&text.to_text()).map_err(Error::new)
}

/// Sprig takes a string or an `int64`, so the literal `95` is zero.
fn whole_seconds(value: &Value) -> i64 {
    match value {
        Value::Str(text) => cast::saturating_decimal(text),
        Value::Int64(seconds) => *seconds,
        _ => 0,
    }
}

fn duration_of(context: &mut Context<'_>, value: &Value) -> Result<Duration> {
    Ok(match (value, value.downcast()) {
        (_, Some(Moment(time))) => now(context)?.since(time),
        (Value::Str(text), _) => duration(text).unwrap_or(Duration(0)),
        (Value::Int64(nanoseconds), _) => Duration(*nanoseconds),
        _ => Duration(0),
    })
}

/// A unit must be exceeded to be used: a day is `24h`.
fn largest_unit(duration: Duration) -> String {
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let length = duration.0.saturating_abs();
    units
        .iter()
        .find(|(unit, _)| length > *unit)
        .map_or("0s".into(), |(unit, name)| format!("{}{name}", length / unit))
}
