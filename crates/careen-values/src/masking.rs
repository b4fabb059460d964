//! Finds secret text in what is about to be printed, and puts a mask in its place.
//!
//! Which text is secret is for the callers to say: a decrypted values file here, and SOPS and the
//! values of Secrets in `careen-cluster`.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use careen_yaml::Text;
use foldhash::HashSet;

/// What is printed in place of something secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mask {
    /// For a secret in a message about a chart's values.
    InValues,
    /// For a secret that a render carried into an object or a message.
    InRender,
    /// For a whole field of a Secret.
    WholeField,
}

impl Mask {
    /// The text that is printed.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::InValues => "<secret>",
            Self::InRender => "(secret)",
            Self::WholeField => "(masked)",
        }
    }

    /// `text` with this mask for each stretch that `places` cover.
    pub fn cover(self, text: &str, places: Vec<Range<usize>>) -> String {
        replace_stretches(text, places, |_| self.as_str().to_owned())
    }
}

/// A set of secret texts, which are all looked for at once. It cannot be printed.
///
/// An automaton cannot grow, and one built anew for each addition would take quadratic time where
/// additions and searches alternate. So the texts lie in groups, each more than twice the size of the
/// next: there are few groups, and a text is built into few automata.
#[derive(Clone, Default)]
pub struct SecretTexts {
    ignores_case: bool,
    known: HashSet<Text>,
    groups: Vec<Group>,
}

#[derive(Clone, Default)]
struct Group {
    texts: Vec<Text>,
    bytes: usize,
    /// Built by the first search. It holds `None` if the texts are too large for one.
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl SecretTexts {
    /// An empty set whose texts are found whatever the case of their ASCII letters.
    pub fn ignoring_case() -> Self {
        Self { ignores_case: true, ..Self::default() }
    }

    /// Adds `text` as it is, unless it is empty.
    pub fn add(&mut self, text: &str) {
        if text.is_empty() || !self.known.insert(text.into()) {
            return;
        }
        let mut newest = self.groups.pop_if(|group| group.automaton.get().is_none()).unwrap_or_default();
        newest.texts.push(text.into());
        newest.bytes += text.len();
        while let Some(older) = self.groups.pop_if(|older| older.bytes <= 2 * newest.bytes) {
            newest.texts.extend(older.texts);
            newest.bytes += older.bytes;
        }
        self.groups.push(newest);
    }

    /// Adds the ways in which a message may spell `secret`: line by line, quoted, and in base64.
    pub fn add_spellings(&mut self, secret: &str) {
        for line in secret.lines() {
            self.add(line.trim());
        }
        let quoted = careen_go::quote::quote(secret.as_bytes());
        self.add(&quoted[1..quoted.len() - 1]);
        self.add(&data_encoding::BASE64.encode(secret.as_bytes()));
    }

    /// Moves every text of `other` into this set.
    pub fn append(&mut self, other: &mut Self) {
        other.groups.clear();
        for text in other.known.drain() {
            self.add(&text);
        }
    }

    /// How many texts it has.
    pub fn len(&self) -> usize {
        self.known.len()
    }

    /// Whether there is nothing to look for.
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Every place in `text` where one of the texts stands. The places may overlap, and have no order.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for group in &self.groups {
            match group.automaton.get_or_init(|| self.automaton_for(&group.texts)) {
                Some(automaton) => {
                    places.extend(automaton.find_overlapping_iter(text).map(|found| found.range()));
                }
                // What cannot be searched may all be secret.
                None => places.push(0..text.len()),
            }
        }
        places
    }

    /// Whether any of the texts is in `text`.
    pub fn occur_in(&self, text: &str) -> bool {
        !self.places_in(text).is_empty()
    }

    /// `text` with [`Mask::InValues`] for each secret in it.
    pub fn redact(&self, text: &str) -> String {
        Mask::InValues.cover(text, self.places_in(text))
    }

    fn automaton_for(&self, texts: &[Text]) -> Option<AhoCorasick> {
        AhoCorasick::builder()
            // The default for a few texts is a DFA, which takes a whole row for each byte of a private key.
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .ascii_case_insensitive(self.ignores_case)
            .build(texts.iter().map(Text::as_str))
            .ok()
    }
}

impl fmt::Debug for SecretTexts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretTexts(..)")
    }
}

/// `text` with each stretch replaced that `places` cover. Places that touch or overlap are one stretch.
pub fn replace_stretches(
    text: &str,
    mut places: Vec<Range<usize>>,
    replacement: impl Fn(&str) -> String,
) -> String {
    places.sort_unstable_by_key(|place| place.start);
    let mut places = places.into_iter().peekable();
    let mut replaced = String::new();
    let mut done = 0;
    while let Some(Range { start, mut end }) = places.next() {
        while let Some(next) = places.next_if(|next| next.start <= end) {
            end = end.max(next.end);
        }
        replaced.push_str(&text[done..start]);
        replaced.push_str(&replacement(&text[start..end]));
        done = end;
    }
    replaced + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_added_between_searches_are_all_found_and_lie_in_few_groups() {
        let mut secrets = SecretTexts::ignoring_case();
        let mut built_texts = 0;
        for number in 0..1000 {
            secrets.add(&format!("secret-{number:03}"));
            built_texts += secrets.groups.last().unwrap().texts.len();
            assert_eq!(secrets.redact(&format!("a SECRET-{:03}.", number / 2)), "a <secret>.");
            assert!(secrets.groups.len() <= 10);
        }
        // One automaton, built anew each time, would take in 500,000.
        assert!(built_texts < 10_000, "{built_texts}");
    }
}
