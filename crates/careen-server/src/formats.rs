//! The `format`s of strings that the server checks in a custom resource.
//!
//! The authority is kube-openapi's `strfmt`, which is looser than the RFCs.

use careen_go::time::{Duration, RFC3339, Time, TimeZone, Timestamp};
use careen_go::url::Url;

use crate::built_in::base64;

/// Whether `text` has `format`. A format that the server does not know allows anything.
pub(crate) fn allows(format: &str, text: &str) -> bool {
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match &*format.replace('-', "") {
        "byte" => !text.is_empty() && !text.contains(['\r', '\n']) && base64::decode(text).is_some(),
        "date" => date(text).is_some(),
        "datetime" => is_date_time(text),
        "duration" => duration(text).is_some(),
        "uri" => request_uri(text).is_some(),
        "email" => is_email(text),
        "hostname" => is_hostname(text),
        "ipv4" => text.contains('.') && address_bits(text).is_some(),
        "ipv6" => text.contains(':') && address_bits(text).is_some(),
        "cidr" => text.split_once('/').is_some_and(|(address, prefix)| {
            address_bits(address).zip(number(prefix)).is_some_and(|(bits, prefix)| prefix <= bits)
        }),
        "mac" => [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
            let groups = || text.split(separator);
            groups().all(|group| group.len() == width && is_hex(group))
                && matches!(groups().count() * width, 12 | 16 | 40)
        }),
        "uuid" => uuid_digits(text).is_some(),
        "uuid3" => uuid_digits(text).is_some_and(|digits| digits[12] == b'3'),
        version @ ("uuid4" | "uuid5") => uuid_digits(text)
            .is_some_and(|digits| version.as_bytes()[4] == digits[12] && b"89abAB".contains(&digits[16])),
        "bsonobjectid" => text.len() == 24 && is_hex(text),
        "hexcolor" => {
            let digits = text.strip_prefix('#').unwrap_or(text);
            matches!(digits.len(), 3 | 6) && is_hex(digits)
        }
        "rgbcolor" => {
            text.strip_prefix("rgb(").and_then(|text| text.strip_suffix(')')).is_some_and(|levels| {
                levels.split(',').count() == 3
                    && levels.split(',').all(|level| level.trim().parse::<u8>().is_ok())
            })
        }
        "isbn" => is_isbn(text, 10) || is_isbn(text, 13),
        "isbn10" => is_isbn(text, 10),
        "isbn13" => is_isbn(text, 13),
        "ssn" => {
            text.len() == 11
                && text.split(['-', ' ']).map(|part| number(part).map(|_| part.len())).eq([3, 2, 4].map(Some))
        }
        "creditcard" => has_luhn_digit(text),
        _ => true,
    }
}

pub(crate) fn date(text: &str) -> Option<Timestamp> {
    Time::parse("2006-01-02", text, &TimeZone::UTC).ok().map(|time| time.instant())
}

pub(crate) fn timestamp(text: &str) -> Option<Timestamp> {
    Time::parse(RFC3339, text, &TimeZone::UTC).ok().map(|time| time.instant())
}

fn is_date_time(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    // Go would take an hour of one digit, but not an offset of more than a day. The server does the opposite.
    let has_long_hour = text.as_bytes().get("2006-01-02T15".len()) == Some(&b':');
    let in_utc = text.rsplit_once(['+', '-']).and_then(|(time, offset)| {
        let (hours, minutes) = offset.split_once(':')?;
        [hours, minutes]
            .iter()
            .all(|part| part.len() == 2 && number(part).is_some())
            .then(|| format!("{time}Z"))
    });
    has_long_hour && timestamp(&in_utc.unwrap_or(text)).is_some()
}

/// In nanoseconds. Besides Go's own form, this takes any text with amounts such as `7d` or `2 weeks`.
pub(crate) fn duration(text: &str) -> Option<i64> {
    const SECOND: i64 = 1_000_000_000;
    /// Short names, and last what a long one starts with.
    const UNITS: [(&[&str], i64); 8] = [
        (&["ns", "nano"], 1),
        (&["us", "µs", "micro"], 1_000),
        (&["ms", "milli"], 1_000_000),
        (&["s", "sec"], SECOND),
        (&["m", "min"], 60 * SECOND),
        (&["h", "hr", "hour"], 3_600 * SECOND),
        (&["d", "day"], 86_400 * SECOND),
        (&["w", "wk", "week"], 604_800 * SECOND),
    ];
    if let Ok(duration) = Duration::parse(text) {
        return Some(duration.0);
    }
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let after_digits = rest[start..].trim_start_matches(|c: char| c.is_ascii_digit());
        let amount: i64 = rest[start..rest.len() - after_digits.len()].parse().ok()?;
        let from_word = after_digits.trim_start();
        rest = from_word.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == 'µ');
        let word = from_word[..from_word.len() - rest.len()].to_ascii_lowercase();
        for (names, length) in UNITS {
            if names.contains(&&*word) || names.last().is_some_and(|long| word.starts_with(long)) {
                total = Some(total.unwrap_or(0).wrapping_add(amount.wrapping_mul(length)));
            }
        }
    }
    total
}

/// An absolute URL or path, as Go's `ParseRequestURI` wants it.
pub(crate) fn request_uri(text: &str) -> Option<Url> {
    let url = Url::parse(text.as_bytes()).ok()?;
    (!url.scheme.is_empty() || text.starts_with('/') || text == "*").then_some(url)
}

/// An address, perhaps in angle brackets behind a name. Quotes and comments may hold anything.
fn is_email(text: &str) -> bool {
    let text = text.trim();
    let address =
        text.strip_suffix('>').and_then(|text| text.rsplit_once('<')).map_or(text, |(_, inner)| inner);
    let is_atom = |word: &str| !word.is_empty() && !word.contains([' ', '@', ',', '<', '>', '\\']);
    address.rsplit_once('@').is_some_and(|(local, domain)| {
        address.contains(['"', '(', ';']) || local.split('.').chain(domain.split('.')).all(is_atom)
    })
}

fn is_hostname(text: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic() || "$+<=>^`|~".contains(c) || !c.is_ascii();
    let is_letter_or_digit = |c: char| is_letter(c) || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.len() <= 63
            && label.starts_with(is_letter_or_digit)
            && label.chars().all(|c| is_letter_or_digit(c) || c == '-')
    };
    let Some((labels, top)) = text.rsplit_once('.') else {
        // In a name of one label, the server allows a dash only as the second character.
        return is_label(text) && !text.chars().skip(2).any(|c| c == '-');
    };
    text.len() <= 255
        && labels.split('.').all(|label| is_label(label) && !label.ends_with('-'))
        && (2..=63).contains(&top.len())
        && top.chars().all(|c| c.is_alphabetic())
}

fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// The length of an IP address. The parts of an IPv4 address may have leading zeros.
fn address_bits(text: &str) -> Option<u32> {
    if text.contains(':') {
        return text.parse::<std::net::Ipv6Addr>().ok().map(|_| 128);
    }
    let is_byte = |part| number(part).is_some_and(|value| value < 256);
    (text.split('.').count() == 4 && text.split('.').all(is_byte)).then_some(32)
}

/// The 32 digits of a UUID, whose dashes are optional.
fn uuid_digits(text: &str) -> Option<Vec<u8>> {
    let (mut digits, mut rest) = (Vec::new(), text);
    for length in [8, 4, 4, 4, 12] {
        if !digits.is_empty() {
            rest = rest.strip_prefix('-').unwrap_or(rest);
        }
        let (group, after) = rest.split_at_checked(length)?;
        digits.extend(group.bytes());
        rest = after;
    }
    (rest.is_empty() && digits.iter().all(u8::is_ascii_hexdigit)).then_some(digits)
}

fn is_isbn(text: &str, length: u32) -> bool {
    let characters = text.chars().filter(|c| *c != '-' && !c.is_ascii_whitespace());
    let (mut count, mut sum) = (0, 0);
    for character in characters.take(14) {
        count += 1;
        let is_ten = character == 'X' && length == 10 && count == 10;
        let Some(digit) = character.to_digit(10).or(is_ten.then_some(10)) else { return false };
        sum += digit * if length == 10 { count } else { 3 - 2 * (count % 2) };
    }
    count == length && sum % (if length == 10 { 11 } else { 10 }) == 0
}

fn has_luhn_digit(text: &str) -> bool {
    let digits = Vec::from_iter(text.chars().rev().filter_map(|c| c.to_digit(10)));
    let weighted = |(position, digit): (usize, &u32)| match position % 2 {
        0 => *digit,
        _ => digit * 2 / 10 + digit * 2 % 10,
    };
    (13..=16).contains(&digits.len()) && digits.iter().enumerate().map(weighted).sum::<u32>() % 10 == 0
}
