//! A limit's value as a person writes it: `NAME=N`.

use std::fmt;
use std::str::FromStr;

use crate::Limit;

const SUFFIXES: [(&str, usize); 6] = [
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
    ("k", 1_000),
    ("M", 1_000_000),
    ("G", 1_000_000_000),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting {
    pub limit: Limit,
    pub most: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BadSetting {
    Name,
    Number,
}

impl FromStr for Setting {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let (name, amount) = text.split_once('=').unwrap_or((text, ""));
        let limit = Limit::all().find(|limit| limit.name() == name).ok_or(BadSetting::Name)?;
        let suffixed =
            SUFFIXES.iter().find_map(|&(suffix, factor)| Some((amount.strip_suffix(suffix)?, factor)));
        let (digits, factor) = suffixed.unwrap_or((amount, 1));
        let most = digits.parse().ok().and_then(|number: usize| number.checked_mul(factor));
        Ok(Self { limit, most: most.ok_or(BadSetting::Number)? })
    }
}

impl fmt::Display for BadSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => {
                write!(f, "the limits are {}", Vec::from_iter(Limit::all().map(Limit::name)).join(", "))
            }
            Self::Number => f.write_str("expected NAME=N, where N may end in k, M, G, KiB, MiB or GiB"),
        }
    }
}

impl std::error::Error for BadSetting {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_may_have_a_suffix() {
        let cases = [
            ("items=7", Ok(7)),
            ("items=20M", Ok(20_000_000)),
            ("file-bytes=2GiB", Ok(2 << 30)),
            ("items", Err(BadSetting::Number)),
            ("items=-1", Err(BadSetting::Number)),
            ("items=99999999999999G", Err(BadSetting::Number)),
            ("item=7", Err(BadSetting::Name)),
        ];
        for (text, expected) in cases {
            assert_eq!(text.parse::<Setting>().map(|setting| setting.most), expected, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_told_what_would_do() {
        let message = |text: &str| text.parse::<Setting>().unwrap_err().to_string();
        assert!(message("item=7").contains("items"));
        assert!(message("items=many").contains("NAME=N"));
    }
}
