//! Go's `time` package on top of jiff: layouts, zone names and durations.

mod duration;
mod format;
mod layout;
mod parse;
mod zone;

use std::fmt;

pub use duration::{Duration, DurationError};
pub use jiff::Timestamp;
use jiff::tz::Offset;
pub use jiff::tz::TimeZone;
use jiff::{SignedDuration, civil};
pub use parse::ParseError;
pub use zone::zone;

pub const RFC3339: &str = "2006-01-02T15:04:05Z07:00";
pub const RFC3339_NANO: &str = "2006-01-02T15:04:05.999999999Z07:00";

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// An instant and the zone that it is shown in. Years stop at 9999 either way.
#[derive(Debug, Clone, PartialEq)]
pub struct Time {
    instant: Timestamp,
    zone: Zone,
}

#[derive(Debug, Clone, PartialEq)]
enum Zone {
    Rules(TimeZone),
    /// As read from a text. The name may be empty.
    Fixed(Offset, String),
}

impl Time {
    /// Go's zero value: the start of year 1.
    pub const ZERO: Self =
        Self { instant: Timestamp::constant(-62_135_596_800, 0), zone: Zone::Rules(TimeZone::UTC) };

    pub fn new(instant: Timestamp, zone: TimeZone) -> Self {
        Self { instant, zone: Zone::Rules(zone) }
    }

    /// In UTC.
    pub fn from_unix(seconds: i64) -> Option<Self> {
        Some(Self::new(Timestamp::from_second(seconds).ok()?, TimeZone::UTC))
    }

    pub fn instant(&self) -> Timestamp {
        self.instant
    }

    /// Whole seconds since 1970, rounded down.
    pub fn unix(&self) -> i64 {
        self.instant.as_second() - i64::from(self.instant.subsec_nanosecond() < 0)
    }

    pub fn is_zero(&self) -> bool {
        self.instant == Self::ZERO.instant
    }

    pub fn in_zone(&self, zone: TimeZone) -> Self {
        Self::new(self.instant, zone)
    }

    /// What the zone's calendar and clock show.
    pub fn civil(&self) -> civil::DateTime {
        self.offset().to_datetime(self.instant)
    }

    pub fn offset(&self) -> Offset {
        match &self.zone {
            Zone::Rules(zone) => zone.to_offset(self.instant),
            Zone::Fixed(offset, _) => *offset,
        }
    }

    /// Such as `CET`; empty for a bare offset.
    pub(crate) fn zone_abbreviation(&self) -> String {
        match &self.zone {
            Zone::Rules(zone) => zone.to_offset_info(self.instant).abbreviation().to_owned(),
            Zone::Fixed(_, name) => name.clone(),
        }
    }

    pub fn checked_add(&self, duration: Duration) -> Option<Self> {
        let instant = self.instant.checked_add(SignedDuration::from_nanos(duration.0)).ok()?;
        Some(Self { instant, zone: self.zone.clone() })
    }

    /// `AddDate`. Days past a month's end run on into the next.
    pub fn add_date(&self, years: i64, months: i64, days: i64) -> Option<Self> {
        let now = self.civil();
        let months = jiff::Span::new().try_months(years.checked_mul(12)?.checked_add(months)?).ok()?;
        let days = jiff::Span::new().try_days(days.checked_add(i64::from(now.day()) - 1)?).ok()?;
        let moved = now.first_of_month().checked_add(months).ok()?.checked_add(days).ok()?;
        Self::from_civil(moved, self.zone.clone())
    }

    /// `Sub`, which stops at the ends of a duration's range.
    pub fn since(&self, earlier: &Self) -> Duration {
        let nanoseconds = self.instant.as_nanosecond() - earlier.instant.as_nanosecond();
        Duration(nanoseconds.try_into().unwrap_or(if nanoseconds < 0 { i64::MIN } else { i64::MAX }))
    }

    fn from_civil(civil: civil::DateTime, zone: Zone) -> Option<Self> {
        let instant = match &zone {
            Zone::Rules(zone) => zone.to_timestamp(civil),
            Zone::Fixed(offset, _) => offset.to_timestamp(civil),
        };
        Some(Self { instant: instant.ok()?, zone })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(layout: &str, text: &str) -> Result<Time, ParseError> {
        Time::parse(layout, text, &TimeZone::UTC)
    }

    #[test]
    fn each_layout_field_is_written() {
        let time = parse(RFC3339, "2024-02-03T14:05:06.0780-03:30").unwrap();
        let cases = [
            ("06 1 2 _2 002 __2 3 03 4 5 PM pm", "24 2 3  3 034  34 2 02 5 6 PM pm"),
            ("Mon Monday Jan January MST", "Sat Saturday Feb February -0330"),
            ("Z07:00 Z0700 -07 -07:00:00", "-03:30 -0330 -03 -03:30:00"),
            ("05.00 05.999999 05,0", "06.07 06.078 06,0"),
            ("Month Janet _2006", "Month Janet _2024"),
        ];
        for (layout, expected) in cases {
            assert_eq!(time.format(layout), expected);
        }
        assert_eq!(time.in_zone(TimeZone::UTC).format(RFC3339), "2024-02-03T17:35:06Z");
        assert_eq!(Time::ZERO.to_string(), "0001-01-01 00:00:00 +0000 UTC");
    }

    #[test]
    fn what_a_layout_leaves_out_is_zero() {
        let cases = [
            ("Jan 2, 06 3:04PM", "mar  5, 69 12:30AM", "1969-03-05 00:30:00 +0000 UTC"),
            ("15:04", "23:59", "0000-01-01 23:59:00 +0000 UTC"),
            ("2006 002", "2020 060", "2020-02-29 00:00:00 +0000 UTC"),
            ("2006 MST", "2020 PST", "2020-01-01 00:00:00 +0000 PST"),
            ("2006 -0700", "2020 +0200", "2020-01-01 00:00:00 +0200 +0200"),
        ];
        for (layout, text, expected) in cases {
            assert_eq!(parse(layout, text).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn refusals_use_the_words_of_go() {
        let cases = [
            ("soon", r#"parsing time "soon" as "2006-01-02": cannot parse "soon" as "2006""#),
            ("2021-02-29", r#"parsing time "2021-02-29": day out of range"#),
            ("2021-13-01", r#"parsing time "2021-13-01": month out of range"#),
            ("2021-01-01x", r#"parsing time "2021-01-01x": extra text: "x""#),
        ];
        for (text, expected) in cases {
            assert_eq!(parse("2006-01-02", text).unwrap_err().to_string(), expected);
        }
    }

    #[test]
    fn added_months_overflow_into_the_next() {
        let time = parse("2006-01-02", "2021-01-31").unwrap();
        assert_eq!(time.add_date(0, 1, 0).unwrap().format("01-02"), "03-03");
    }
}
