//! The values of Secrets that the repository holds in the clear, once `valuesFrom` or `substituteFrom` reads them.
//!
//! Such a Secret often has settings beside its passwords, and `production` must not vanish from a whole
//! report. So only a distinctive value is masked everywhere. An ordinary one is masked in the *carriers*:
//! the objects that a Secret's value has reached, and all that those render or are read by.

use std::ops::Range;

use base64::Engine;
use careen_kube::{Identity, is_placeholder_in};
use careen_values::SecretTexts;
use careen_yaml::{Dialect, Text, Value};
use foldhash::HashSet;

use super::search::{MIN_BYTES, is_whole_word, places_in};
use super::{BASE64, Place, Secrets, each_text};
use crate::Key;

/// The values of plain Secrets that a run has read, and the objects that they have reached.
pub(super) struct Plain {
    /// Whether the run shows secrets anyway. Only the carriers are noted then.
    pub is_shown: bool,
    pub distinctive: SecretTexts,
    pub ordinary: SecretTexts,
    /// What templates made of either. It is masked as the ordinary values are.
    pub derived: SecretTexts,
    /// By kind and name, which no later step changes.
    carriers: HashSet<(Text, Text)>,
    /// The values and files that have been noted. A release is planned in every round.
    noted: HashSet<Text>,
}

impl Default for Plain {
    fn default() -> Self {
        Self {
            is_shown: false,
            distinctive: SecretTexts::ignoring_case(),
            ordinary: SecretTexts::default(),
            derived: SecretTexts::default(),
            carriers: HashSet::default(),
            noted: HashSet::default(),
        }
    }
}

impl Plain {
    pub(super) fn is_empty(&self) -> bool {
        self.distinctive.is_empty() && self.ordinary.is_empty()
    }

    /// As [`Secrets::progress`]. Carriers mean nothing while there is no value to mask in them.
    pub(super) fn progress(&self) -> usize {
        let values = self.distinctive.len() + self.ordinary.len() + self.derived.len();
        if values == 0 { 0 } else { values + self.carriers.len() }
    }

    pub(super) fn is_carried_by(&self, object: &Value) -> bool {
        self.carriers.contains(&kind_and_name(object))
    }

    pub(super) fn places_in(&self, text: &str, place: Place) -> Vec<Range<usize>> {
        let local = || places_in(&[&self.ordinary, &self.derived], text);
        let mut places = self.distinctive.places_in(text);
        match place {
            Place::Carrier => places.extend(local()),
            Place::Message => places.extend(local().into_iter().filter(|found| is_whole_word(text, found))),
            Place::OtherObject => {}
        }
        places
    }

    fn add(&mut self, value: &str) {
        // Substitution joins a value's lines.
        let forms = [value.replace('\n', ""), BASE64.encode(value)];
        let lines = value.lines().map(|line| line.trim().to_owned());
        for form in lines.chain(forms).filter(|form| value.len() >= MIN_BYTES && form.len() >= MIN_BYTES) {
            if is_distinctive(&form) {
                self.distinctive.add(&form);
            } else {
                self.ordinary.add(&form);
            }
        }
    }
}

impl Secrets {
    /// Notes one value of a Secret. What only stands for a value, or is known as secret already, is passed over.
    pub fn add_plain(&self, value: &str) {
        if self.is_new(value)
            && !is_placeholder_in(value)
            && !value.starts_with("ENC[")
            && !self.is_all_given(value)
        {
            self.write().plain.add(value);
        }
    }

    /// Notes the values in a Secret's file of values. Its keys are the chart's, and no secret.
    pub fn add_plain_file(&self, text: &str) {
        if self.is_new(&format!("file\0{text}")) {
            let mut values = careen_yaml::read(text, Dialect::Helm).unwrap_or_default();
            if let Value::Map(fields) = &mut values {
                fields.remove("sops");
                self.add_plain_scalars(&values);
            }
        }
    }

    /// Notes each string and number of `values`, which a Secret's value was parsed into.
    pub fn add_plain_scalars(&self, values: &Value) {
        each_text(values, false, &mut |value| self.add_plain(value));
    }

    /// Notes what an operator made of `value`, if that holds a plain Secret's.
    pub(super) fn follow_plain(&self, value: &str, result: &str) {
        let is_secret = !self.read().plain.places_in(value, Place::Message).is_empty();
        if is_secret {
            self.add_plain(result);
        }
    }

    /// Notes that a Secret's value has reached `objects`.
    pub fn add_carriers<'v>(&self, objects: impl IntoIterator<Item = &'v Value>) {
        self.write().plain.carriers.extend(objects.into_iter().map(kind_and_name));
    }

    /// Whether a Secret's value has reached the object called `key`.
    pub fn is_carrier(&self, key: &Key) -> bool {
        self.read().plain.carriers.contains(&(Text::new_static(key.kind.name()), key.name.clone()))
    }

    /// Whether a Secret's value has reached `object`.
    pub(crate) fn has_reached(&self, object: &Value) -> bool {
        self.read().plain.is_carried_by(object)
    }

    /// True the first time that it is asked about `text`, unless secrets are shown.
    fn is_new(&self, text: &str) -> bool {
        let is_known = {
            let plain = &self.read().plain;
            plain.is_shown || plain.noted.contains(text)
        };
        !is_known && self.write().plain.noted.insert(text.into())
    }

    fn is_all_given(&self, value: &str) -> bool {
        self.read().given.places_in(value).contains(&(0..value.len()))
    }
}

fn kind_and_name(object: &Value) -> (Text, Text) {
    let Identity { kind, name, .. } = Identity::of(object);
    (kind.into(), name.into())
}

/// Whether `text` is unlikely to turn up by chance: it is long, or mixes letters and digits.
fn is_distinctive(text: &str) -> bool {
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    text.len() >= 20 || (text.len() >= 10 && has(u8::is_ascii_alphabetic) && has(u8::is_ascii_digit))
}
