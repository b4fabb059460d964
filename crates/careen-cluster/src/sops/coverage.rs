//! Which values of a document SOPS expects to be encrypted, by the rule that its `sops` block states.
//!
//! It refuses a document with a plain value among those, as a patch or an edit by hand can leave.

use careen_go::regexp::{self, Regexp};
use careen_yaml::Value;

use super::is_ciphertext;

pub const PLAIN_VALUE: &str = "a plain value stands where its `sops` block calls for ciphertext";

pub struct Coverage {
    keys: Keys,
    /// Whether the values under those keys are the encrypted ones, or the others are.
    are_encrypted: bool,
}

enum Keys {
    Suffix(String),
    Pattern(Regexp),
}

impl Coverage {
    /// `field` gives a text of the `sops` block. `None` if that has no rule, or one that goes by comments.
    pub fn stated<'b>(field: impl Fn(&str) -> Option<&'b str>) -> Option<Self> {
        [("encrypted", true), ("unencrypted", false)].into_iter().find_map(|(start, are_encrypted)| {
            let given = |end: &str| field(&format!("{start}_{end}")).filter(|text| !text.is_empty());
            let keys = match given("suffix") {
                Some(suffix) => Keys::Suffix(suffix.to_owned()),
                None => Keys::Pattern(regexp::compile(given("regex")?).ok()?),
            };
            Some(Self { keys, are_encrypted })
        })
    }

    /// `path` has each key above a value.
    pub(super) fn covers<'k>(&self, mut path: impl Iterator<Item = &'k str>) -> bool {
        let is_named = path.any(|key| match &self.keys {
            Keys::Suffix(suffix) => key.ends_with(suffix),
            Keys::Pattern(pattern) => pattern.is_match(key),
        });
        is_named == self.are_encrypted
    }

    /// Leaves `path` at the first covered value under it that is not encrypted, if there is one.
    pub fn find_plain<'v>(&self, value: &'v Value, path: &mut Vec<&'v str>) -> bool {
        match value {
            Value::Map(map) => {
                for (key, value) in map.iter() {
                    let is_block = path.is_empty() && key == "sops";
                    path.push(key);
                    if !is_block && self.find_plain(value, path) {
                        return true;
                    }
                    path.pop();
                }
                false
            }
            Value::List(items) => items.iter().any(|item| self.find_plain(item, path)),
            Value::Null => false,
            Value::String(text) if text.is_empty() || is_ciphertext(text) => false,
            _ => self.covers(path.iter().copied()),
        }
    }
}
