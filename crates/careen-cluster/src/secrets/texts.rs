//! A set of texts that are all looked for in one pass.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

/// Shorter text, such as a port or `true`, turns up by chance in any message.
pub(super) const MIN_BYTES: usize = 5;

/// By their first [`MIN_BYTES`]. They are found in any case, unless `KEEPS_CASE`.
#[derive(Default)]
pub(super) struct Texts<const KEEPS_CASE: bool = false>(HashMap<Vec<u8>, HashSet<String>>);

impl<const KEEPS_CASE: bool> Texts<KEEPS_CASE> {
    pub(super) fn extend(&mut self, texts: impl IntoIterator<Item = String>) {
        for mut text in texts.into_iter().filter(|text| !text.is_empty()) {
            if !KEEPS_CASE {
                text.make_ascii_lowercase();
            }
            self.0.entry(text.bytes().take(MIN_BYTES).collect()).or_default().insert(text);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.extend(other.0.into_values().flatten());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One of under [`MIN_BYTES`] is found only where it is a whole line.
    pub(super) fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        if self.is_empty() {
            return places;
        }
        let searched =
            if KEEPS_CASE { text.as_bytes().to_vec() } else { text.as_bytes().to_ascii_lowercase() };
        for (at, start) in searched.windows(MIN_BYTES).enumerate() {
            let alike = self.0.get(start).into_iter().flatten();
            let found = alike.filter(|known| searched[at..].starts_with(known.as_bytes()));
            places.extend(found.map(|known| at..at + known.len()));
        }
        let mut at = 0;
        for line in searched.split(|byte| *byte == b'\n') {
            let (start, short) = (at + line.len() - line.trim_ascii_start().len(), line.trim_ascii());
            places.extend(
                (short.len() < MIN_BYTES && self.0.contains_key(short)).then(|| start..start + short.len()),
            );
            at += line.len() + 1;
        }
        places
    }
}
