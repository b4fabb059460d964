//! Which values of a document SOPS expects to be encrypted, by the rule that its `sops` block states.
//!
//! It refuses a document with a plain value among those, as a patch or an edit by hand can leave.

use careen_go::regexp::{self, Regexp};
use careen_yaml::Value;

use super::is_ciphertext;

/// What to say of a document that has a plain value where it should have none.
pub const PLAIN_VALUE: &str = "a plain value stands where its `sops` block calls for ciphertext";

/// A document's rule for which of its values are encrypted.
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
    /// The rule of a `sops` block, whose texts `field` gives. `None` if it has none, or one that goes by comments.
    pub fn stated<'b>(field: impl Fn(&str) -> Option<&'b str>) -> Option<Self> {
        let keys = |start: &str| {
            let given = |end: &str| field(&format!("{start}_{end}")).filter(|text| !text.is_empty());
            match given("suffix") {
                Some(suffix) => Some(Keys::Suffix(suffix.to_owned())),
                None => Some(Keys::Pattern(regexp::compile(given("regex")?).ok()?)),
            }
        };
        if let Some(keys) = keys("encrypted") {
            return Some(Self { keys, are_encrypted: true });
        }
        Some(Self { keys: keys("unencrypted")?, are_encrypted: false })
    }

    /// Whether a value must be encrypted. `path` has each key above it.
    pub(super) fn covers<'k>(&self, mut path: impl Iterator<Item = &'k str>) -> bool {
        let is_named = path.any(|key| match &self.keys {
            Keys::Suffix(suffix) => key.ends_with(suffix),
            Keys::Pattern(pattern) => pattern.is_match(key),
        });
        is_named == self.are_encrypted
    }

    /// Whether a value under `value` should be encrypted and is not. `path` is then left at the first such.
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
