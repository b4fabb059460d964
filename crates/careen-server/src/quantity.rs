//! Amounts such as `250m` or `64Mi`.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

use careen_yaml::Value;

/// The smallest amount that Kubernetes keeps is a billionth.
const ONE: i128 = 1_000_000_000;
const MILLI: i128 = ONE / 1000;
/// In steps of 1000, from a billionth.
const DECIMAL_UNITS: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// In steps of 1024, from one.
const BINARY_UNITS: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount of a resource. Quantities compare by amount, and print as the server stores them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quantity {
    billionths: i128,
    notation: Notation,
}

/// The server keeps the family of units that an amount was written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    /// `None` if the server would not take `text`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let unit = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let number = &unsigned[..unsigned.len() - unit.len()];
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') {
            return None;
        }

        // The amount in billionths is `digits * factor * 10^exponent`.
        let (mut factor, mut exponent) = (1_i128, 9_i64);
        let notation = if let Some(step) = DECIMAL_UNITS.iter().position(|known| *known == unit) {
            exponent = 3 * step as i64;
            Notation::Decimal
        } else if let Some(step) = BINARY_UNITS.iter().position(|known| *known == unit) {
            factor <<= 10 * step;
            Notation::Binary
        } else {
            exponent = exponent.saturating_add(unit.strip_prefix(['e', 'E'])?.parse().ok()?);
            Notation::Exponent
        };
        let fraction = &fraction[..fraction.len().min(18)];
        exponent = exponent.saturating_sub(fraction.len() as i64);
        let mut digits = 0_i128;
        for digit in whole.bytes().chain(fraction.bytes()) {
            digits = digits.saturating_mul(10).saturating_add((digit - b'0').into());
        }

        let power = 10_i128.pow(exponent.unsigned_abs().min(38) as u32);
        let mut size = digits.saturating_mul(factor);
        size = if exponent < 0 { divided_up(size, power) } else { size.saturating_mul(power) };
        if notation == Notation::Binary {
            size = size.min(i128::from(i64::MAX) * ONE);
        }
        Some(Self { billionths: if text.starts_with('-') { -size } else { size }, notation })
    }

    /// The quantity that a field holds, as text or as a number.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Int(number) => Some(Self::from(*number)),
            _ => Self::parse(&value.as_f64()?.to_string()),
        }
    }

    pub fn is_zero(self) -> bool {
        self.billionths == 0
    }

    pub fn is_negative(self) -> bool {
        self.billionths < 0
    }

    /// Whether it has no fraction.
    pub fn is_whole(self) -> bool {
        self.billionths % ONE == 0
    }

    /// The amount in thousandths, rounded away from zero.
    pub fn millis(self) -> i128 {
        self.billionths.signum() * divided_up(self.billionths.saturating_abs(), MILLI)
    }

    pub fn as_f64(self) -> f64 {
        self.billionths as f64 / ONE as f64
    }

    /// The same, rounded to thousandths as the server rounds requests and limits.
    #[must_use]
    pub fn rounded_to_millis(self) -> Self {
        Self { billionths: self.millis().saturating_mul(MILLI), ..self }
    }
}

fn divided_up(size: i128, divisor: i128) -> i128 {
    size / divisor + i128::from(size % divisor != 0)
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { billionths: i128::from(number) * ONE, notation: Notation::Decimal }
    }
}

/// The canonical text: a whole number, with the largest unit that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let is_binary = self.notation == Notation::Binary
            && self.is_whole()
            && self.billionths.saturating_abs() >= 1024 * ONE;
        let (mut number, base, units) = if is_binary {
            (self.billionths / ONE, 1024, &BINARY_UNITS[..])
        } else {
            (self.billionths, 1000, &DECIMAL_UNITS[..])
        };
        let mut step = 0;
        while number % base == 0 && step + 1 < units.len() {
            number /= base;
            step += 1;
        }
        match (self.notation, 3 * step as i64 - 9) {
            (Notation::Exponent, exponent) if exponent != 0 => write!(f, "{number}e{exponent}"),
            _ => write!(f, "{number}{}", units[step]),
        }
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.billionths == other.billionths
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.billionths.cmp(&other.billionths)
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let notation = if self.is_zero() { other.notation } else { self.notation };
        Self { billionths: self.billionths.saturating_add(other.billionths), notation }
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self { billionths: other.billionths.saturating_neg(), ..other })
    }
}

impl std::iter::Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(quantities: I) -> Self {
        quantities.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn the_canonical_text_keeps_the_family_of_units() {
        let cases = [
            ("0.5", Some("500m")),
            ("1000m", Some("1")),
            ("1024Mi", Some("1Gi")),
            ("1.5Gi", Some("1536Mi")),
            ("0.1Gi", Some("107374182400m")),
            ("1073741824", Some("1073741824")),
            ("2000", Some("2k")),
            ("12e6", Some("12e6")),
            ("-0Gi", Some("0")),
            ("1e-99", Some("1e-9")),
            ("1GB", None),
            ("1.2.3", None),
            ("", None),
        ];
        for (text, canonical) in cases {
            assert_eq!(
                Quantity::parse(text).map(|amount| amount.to_string()).as_deref(),
                canonical,
                "{text}"
            );
        }
    }

    #[test]
    fn amounts_compare_and_add_across_units() {
        let [binary, decimal, half] = ["1Gi", "1G", "512Mi"].map(|text| Quantity::parse(text).unwrap());
        assert!(binary > decimal);
        assert_eq!((half + half).to_string(), "1Gi");
        assert_eq!(binary - half, Quantity::from(512 << 20));
    }
}
