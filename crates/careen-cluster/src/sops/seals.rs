//! Seals: digests of the ciphertext that placeholders stand for.
//!
//! A placeholder reads the same whatever was encrypted. Its seal tells that the value may have changed.

use careen_yaml::{Map, Text};
use sha2::{Digest, Sha256};

use super::holds_placeholder;
use crate::Object;

/// The seals of what other renders take from one object.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seals {
    /// The seal of each key of a ConfigMap or Secret, or of each of a producer's own variables.
    pub by_key: Map,
    /// The seal of a release's inline values and post-renderers.
    pub of_values: Option<Text>,
    /// Whether those have an encrypted boolean or number.
    pub hides_a_type: bool,
}

impl Seals {
    /// Those of a ConfigMap or Secret, whose decoded `data` is given.
    pub(crate) fn of_data(object: &Object, data: &Map) -> Self {
        let written = object.sealed.as_ref().unwrap_or(&object.value);
        let mut seals = Self::default();
        for (key, value) in data {
            if holds_placeholder(value) {
                // Taken as they are, since base64 may hide the ciphertext.
                let texts = [
                    written["data"][key].as_str(),
                    written["stringData"][key].as_str(),
                    object.sealed_variables.as_deref(),
                ];
                if let Some(seal) = seal_of(texts.into_iter().flatten()) {
                    seals.by_key.insert(key.clone(), seal);
                }
            }
        }
        seals
    }

    /// The seal of one key or variable, if its value is encrypted.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.by_key.get(key)?.as_str()
    }
}

/// One digest of all `parts`, if there are any.
pub fn seal_of<'p>(parts: impl IntoIterator<Item = &'p str>) -> Option<Text> {
    let mut digest = None;
    for part in parts {
        digest.get_or_insert_with(Sha256::new).update(Sha256::digest(part));
    }
    digest.map(|digest| hex::encode(digest.finalize()).into())
}

/// The encrypted values in a document's text. Its MAC changes with every edit, and is none of them.
pub fn ciphertexts_in(text: &str) -> impl Iterator<Item = &str> {
    let is_mac = |at: usize| {
        let key = text[..at].trim_end_matches([' ', '"', ':']);
        key.strip_suffix("mac").is_some_and(|before| before.ends_with([' ', '"', '\t']))
    };
    let starts = text.match_indices("ENC[").map(|(at, _)| at).filter(move |at| !is_mac(*at));
    let values = starts.filter_map(|at| text[at + 1..].split(['[', ']']).nth(1));
    values.filter(|value| !value.ends_with(",type:comment"))
}

/// Whether `text` has an encrypted boolean or number. A template cannot take its placeholder for one.
pub fn hides_a_type(text: &str) -> bool {
    ciphertexts_in(text).any(|value| value.rsplit_once(",type:").is_some_and(|(_, kind)| kind != "str"))
}
