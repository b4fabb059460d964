//! The conversions that are named for their types, such as `int` and `string`.

use careen_go::float;
use careen_go::time::{Duration, RFC3339_NANO, Time, TimeZone, Timestamp};

use crate::cel::value::Val;
use crate::formats;

/// `value` as the type `name`, if it can be.
pub(super) fn to(name: &str, value: &Val) -> Option<Val> {
    Some(match (name, value) {
        ("string", _) => Val::text(text(value)?),
        ("duration", Val::Duration(_)) | ("timestamp", Val::Timestamp(_)) => value.clone(),
        _ if name == value.type_name() => value.clone(),
        ("bool", Val::String(text)) => match text.as_str() {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => Val::Bool(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => Val::Bool(false),
            _ => return None,
        },
        ("bytes", Val::String(text)) => Val::Bytes(text.as_bytes().into()),
        ("double", Val::Int(number)) => Val::Double(*number as f64),
        ("double", Val::Uint(number)) => Val::Double(*number as f64),
        ("double", Val::String(text)) => Val::Double(text.parse().ok()?),
        ("int", Val::Uint(number)) => Val::Int((*number).try_into().ok()?),
        ("int", Val::Double(number)) if number.abs() < i64::MAX as f64 => Val::Int(*number as i64),
        ("int", Val::String(text)) => Val::Int(text.parse().ok()?),
        ("int", Val::Duration(nanoseconds)) => Val::Int(*nanoseconds),
        ("int", Val::Timestamp(instant)) => Val::Int(instant.as_second()),
        ("uint", Val::Int(number)) => Val::Uint((*number).try_into().ok()?),
        ("uint", Val::Double(number)) if (0.0..u64::MAX as f64).contains(number) => Val::Uint(*number as u64),
        ("uint", Val::String(text)) => Val::Uint(text.parse().ok()?),
        ("duration", Val::String(text)) => Val::Duration(Duration::parse(text).ok()?.0),
        ("duration", Val::Int(nanoseconds)) => Val::Duration(*nanoseconds),
        ("timestamp", Val::String(text)) => Val::Timestamp(formats::timestamp(text)?),
        ("timestamp", Val::Int(seconds)) => Val::Timestamp(Timestamp::from_second(*seconds).ok()?),
        _ => return None,
    })
}

pub(super) fn text(value: &Val) -> Option<String> {
    Some(match value {
        Val::String(text) => text.to_string(),
        Val::Bytes(bytes) => str::from_utf8(bytes).ok()?.to_owned(),
        Val::Bool(flag) => flag.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) => float::general(*number),
        Val::Duration(nanoseconds) => format!("{}s", *nanoseconds as f64 / 1e9),
        Val::Timestamp(instant) => Time::new(*instant, TimeZone::UTC).format(RFC3339_NANO),
        Val::Ip(address) => address.to_string(),
        Val::Cidr(range) => format!("{}/{}", range.address, range.prefix),
        _ => return None,
    })
}
