//! Finds what templates make of secret text, with no rule for any function.
//!
//! The templates run again with a *decoy* for each secret. All that they then print is public, as is
//! all that they are made of. Any other text of the real render is secret. Nothing is paired by
//! position, so where the decoys' render fails or has another shape, more is masked and never less.

use base64::Engine;
use careen_values::replace_stretches;
use careen_yaml::{Map, Text, Value};
use foldhash::HashSet;

use super::search::is_whole_word;
use super::{BASE64, Known, MIN_BYTES, Secrets, each_text, from_base64, pieces_of};
use crate::Cause;
use crate::objects::text_of;

/// Text that was made with no knowledge of any secret.
#[derive(Default)]
pub struct Public(HashSet<String>);

impl Public {
    /// Adds each key, string and number of `value`.
    pub fn add(&mut self, value: &Value) {
        each_text(value, true, &mut |text| self.add_text(text));
    }

    /// Adds one text.
    pub fn add_text(&mut self, text: &str) {
        self.0.insert(text.to_owned());
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|text| has_as_words(text, word))
    }
}

/// The decoys for one render.
pub struct Decoys<'a> {
    secrets: &'a Secrets,
    /// `None` leaves the values of plain Secrets as they are. Otherwise it says which ordinary ones stay.
    is_setting: Option<&'a dyn Fn(&str) -> bool>,
}

impl Secrets {
    /// Decoys for what was decrypted or supplied.
    pub fn decoys(&self) -> Decoys<'_> {
        Decoys { secrets: self, is_setting: None }
    }
}

impl<'a> Decoys<'a> {
    /// For the values of plain Secrets too, apart from the ordinary ones that pass `is_setting`.
    pub fn with_plain(self, is_setting: &'a dyn Fn(&str) -> bool) -> Self {
        Self { is_setting: Some(is_setting), ..self }
    }

    /// Notes each line of `objects` that is not `public`, apart from the secrets that it holds as they are.
    /// `has_given` says whether the render had any that was decrypted or supplied.
    pub fn learn<'v>(&self, objects: impl IntoIterator<Item = &'v Value>, public: &Public, has_given: bool) {
        let mut candidates = HashSet::default();
        let mut consider = |text: &str| {
            if !public.0.contains(text) {
                candidates.extend(pieces_of(text));
            }
        };
        for object in objects {
            each_text(object, true, &mut consider);
        }

        let pieces = HashSet::from_iter(public.0.iter().flat_map(|text| pieces_of(text)));
        // A branch that only the real render took prints parts of the templates' own lines.
        let all = Vec::from_iter(pieces.iter().map(String::as_str)).join("\n");
        let is_public = |piece: &str| pieces.contains(piece) || has_as_words(&all, piece);
        candidates.retain(|piece| !piece.is_empty() && !is_public(piece) && !is_public(&self.text(piece)));
        let known = &mut *self.secrets.write();
        let learned = if has_given { &mut known.fresh } else { &mut known.plain.derived };
        for piece in &candidates {
            learned.add(piece);
        }
    }

    /// Whether the decoys' failure says all that the real one does, but for secrets that masks will find.
    pub fn fails_alike(&self, real: &Cause, of_decoys: Option<Cause>) -> bool {
        let public = of_decoys.map(|cause| cause.to_string()).unwrap_or_default();
        let is_public = |line: &str| public.lines().any(|known| known == line);
        real.to_string().lines().all(|line| is_public(line) || is_public(&self.text(line)))
    }

    /// `value` with a decoy for each secret in it.
    pub fn value(&self, value: &Value) -> Value {
        let digits = || self.text(&text_of(value));
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Int(_) => Value::Int(digits().parse().unwrap_or_default()),
            Value::Float(_) => Value::Float(digits().parse().unwrap_or_default()),
            Value::List(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Map(map) => self.map(map).into(),
            other => other.clone(),
        }
    }

    /// `map` with a decoy for each secret in its keys and values.
    pub fn map(&self, map: &Map) -> Map {
        map.iter().map(|(key, value)| (Text::from(self.text(key)), self.value(value))).collect()
    }

    /// `text` with a decoy for each secret in it.
    pub fn text(&self, text: &str) -> String {
        let Known { given, derived, plain, .. } = &*self.secrets.read();
        let mut places = given.places_in(text);
        places.extend(derived.places_in(text));
        if let Some(is_setting) = self.is_setting {
            places.extend(plain.distinctive.places_in(text));
            places.extend(
                plain.ordinary.places_in(text).into_iter().filter(|place| !is_setting(&text[place.clone()])),
            );
        }
        places.retain(|place| place.len() >= MIN_BYTES);
        replace_stretches(text, places, |secret| match from_base64(secret) {
            // A chart may decode it.
            Some(plain) if plain.contains(char::is_alphanumeric) => BASE64.encode(shifted(&plain)),
            _ => shifted(secret),
        })
    }
}

/// Every letter and digit is another of its sort. Punctuation stays, so that a chart takes the same path.
fn shifted(secret: &str) -> String {
    if !secret.contains(char::is_alphanumeric) {
        return "x".repeat(secret.len());
    }
    let next = |c: char| match c {
        '9' => '1',
        'f' => 'a',
        'F' => 'A',
        'z' => 'g',
        'Z' => 'G',
        _ if c.is_ascii_alphanumeric() => char::from(c as u8 + 1),
        _ if c.is_ascii() => c,
        'é' => 'è',
        _ => 'é',
    };
    secret.chars().map(next).collect()
}

/// Whether `part` is in `text` with no letter or digit next to it.
fn has_as_words(text: &str, part: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), part).any(|at| is_whole_word(text, &(at..at + part.len())))
}
