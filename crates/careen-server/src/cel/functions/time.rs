//! The parts of timestamps and durations.

use careen_go::time::{self, Time, TimeZone, Timestamp};

use crate::cel::value::{Outcome, Stop, Val, no_overload};

pub(super) fn part_of_time(name: &str, instant: Timestamp, rest: &[Val]) -> Outcome {
    let zone = match rest {
        [] => TimeZone::UTC,
        [Val::String(name)] => {
            zone(name).ok_or_else(|| Stop::Unknown("careen does not know its time zone".into()))?
        }
        _ => return Err(no_overload()),
    };
    let clock = Time::new(instant, zone).civil();
    Ok(Val::Int(match name {
        "getFullYear" => clock.year().into(),
        "getMonth" => i64::from(clock.month()) - 1,
        "getDayOfYear" => i64::from(clock.day_of_year()) - 1,
        "getDayOfMonth" => i64::from(clock.day()) - 1,
        "getDate" => clock.day().into(),
        "getDayOfWeek" => clock.weekday().to_sunday_zero_offset().into(),
        "getHours" => clock.hour().into(),
        "getMinutes" => clock.minute().into(),
        "getSeconds" => clock.second().into(),
        "getMilliseconds" => clock.millisecond().into(),
        _ => return Err(no_overload()),
    }))
}

/// A zone by its name, or by an offset such as `-08:00`.
fn zone(name: &str) -> Option<TimeZone> {
    if !name.contains(':') {
        return time::zone(name);
    }
    Some(TimeZone::fixed(Time::parse("-07:00", name, &TimeZone::UTC).ok()?.offset()))
}

/// The whole duration in the unit that `name` asks for.
pub(super) fn duration_in(name: &str, nanoseconds: i64) -> Outcome {
    let milliseconds = match name {
        "getHours" => 3_600_000,
        "getMinutes" => 60_000,
        "getSeconds" => 1_000,
        "getMilliseconds" => 1,
        _ => return Err(no_overload()),
    };
    Ok(Val::Int(nanoseconds / 1_000_000 / milliseconds))
}
