//! The schedule of a CronJob.

use careen_go::time::{Duration, zone};

/// One of a schedule's five columns.
struct Column {
    least: u32,
    most: u32,
    /// The names of its values, from the least.
    names: &'static [&'static str],
}

const COLUMNS: [Column; 5] = [
    Column { least: 0, most: 59, names: &[] },
    Column { least: 0, most: 23, names: &[] },
    Column { least: 1, most: 31, names: &[] },
    Column {
        least: 1,
        most: 12,
        names: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    Column { least: 0, most: 6, names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];

pub(super) fn check_schedule(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return Duration::parse(interval)
            .map(drop)
            .map_err(|_| format!("failed to parse duration `{interval}`"));
    }
    match schedule {
        "@yearly" | "@annually" | "@monthly" | "@weekly" | "@daily" | "@midnight" | "@hourly" => {
            return Ok(());
        }
        _ if schedule.starts_with('@') => return Err(format!("unrecognized descriptor: {schedule}")),
        _ => {}
    }
    let words = Vec::from_iter(schedule.split_whitespace());
    if words.len() != COLUMNS.len() {
        return Err(format!("expected exactly 5 fields, found {}", words.len()));
    }
    for (word, column) in words.iter().zip(&COLUMNS) {
        for range in word.split(',').filter(|range| !range.is_empty()) {
            column.check_range(range)?;
        }
    }
    Ok(())
}

pub(super) fn is_time_zone(name: &str) -> bool {
    // A machine without a zone database cannot tell.
    !name.is_empty()
        && !name.eq_ignore_ascii_case("Local")
        && (zone(name).is_some() || zone("Europe/Paris").is_none())
}

impl Column {
    /// `*`, `N` or `N-M`, perhaps with `/STEP`.
    fn check_range(&self, text: &str) -> Result<(), String> {
        let (range, step) = text.split_once('/').unwrap_or((text, "1"));
        if number(step)? == 0 {
            return Err(format!("step of range should be a positive number: {text}"));
        }
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if matches!(first, "*" | "?") {
            return Ok(());
        }
        let (first, last) = (self.value(first)?, self.value(last)?);
        if first < self.least {
            Err(format!("beginning of range ({first}) below minimum ({})", self.least))
        } else if last > self.most {
            Err(format!("end of range ({last}) above maximum ({})", self.most))
        } else if first > last {
            Err(format!("beginning of range ({first}) beyond end of range ({last})"))
        } else {
            Ok(())
        }
    }

    fn value(&self, word: &str) -> Result<u32, String> {
        match self.names.iter().position(|name| name.eq_ignore_ascii_case(word)) {
            Some(position) => Ok(self.least + position as u32),
            None => number(word),
        }
    }
}

fn number(word: &str) -> Result<u32, String> {
    word.parse().map_err(|_| format!("failed to parse int from `{word}`"))
}
