//! Text that was decrypted or supplied, which stays secret wherever a render carries it.
//!
//! The values of Secrets that the repository holds in the clear are followed too, in `plain`.
//! What a template makes of such text is found by experiment, in `decoy`.

mod decoy;
mod plain;
mod search;

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use careen_files::source::Source;
use careen_values::{Mask, SecretTexts};
use careen_yaml::{Dialect, Value};

pub use self::decoy::{Decoys, Public};
use self::plain::Plain;
use self::search::{MIN_BYTES, places_in};
use crate::objects::{Data, text_of};
use crate::{Resource, ResourceKind, Settings};

/// All that one run knows to be secret, which grows as it decrypts and renders.
#[derive(Default)]
pub struct Secrets(RwLock<Known>);

struct Known {
    /// What was decrypted or supplied.
    given: SecretTexts,
    /// What templates made of it. This is only masked, so looking for it never changes what renders.
    derived: SecretTexts,
    /// The same for the round that is running, in which no render may see another's result.
    fresh: SecretTexts,
    plain: Plain,
}

impl Default for Known {
    fn default() -> Self {
        Self {
            given: SecretTexts::ignoring_case(),
            derived: SecretTexts::ignoring_case(),
            fresh: SecretTexts::ignoring_case(),
            plain: Plain::default(),
        }
    }
}

/// Masks the texts of one object. See [`Secrets::in_object`].
pub struct ObjectMask<'a> {
    secrets: &'a Secrets,
    place: Place,
}

/// Where a text stands, which decides whether an ordinary word in it is taken for a plain Secret's value.
#[derive(Clone, Copy)]
enum Place {
    /// An object that a plain Secret's value has reached.
    Carrier,
    OtherObject,
    Message,
}

impl ObjectMask<'_> {
    /// As [`Secrets::mask`].
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask_at(self.place, text)
    }
}

impl Secrets {
    /// What is printed in place of secret text.
    pub const MASK: &str = Mask::InRender.as_str();

    pub(crate) fn new(settings: &Settings, front_end: &dyn crate::front_end::FrontEnd) -> Self {
        let secrets = Self::default();
        secrets.write().plain.is_shown = settings.shows_secrets;
        secrets.add_supplied(settings, front_end);
        secrets
    }

    /// Notes the values of the Secrets that `settings` supply.
    pub(crate) fn add_supplied(&self, settings: &Settings, front_end: &dyn crate::front_end::FrontEnd) {
        for resource in settings.supplied.iter().filter_map(Resource::holding_data) {
            if let (ResourceKind::SECRET, Data::Known(data)) = (resource.key.kind, &resource.data) {
                let secret = data.iter().filter(|(key, _)| !front_end.is_public(&resource.value, key));
                for text in secret.filter_map(|(_, value)| value.as_str()) {
                    self.add(text);
                }
            }
        }
    }

    /// Notes `text` in the forms that it travels in.
    pub(crate) fn add(&self, text: &str) {
        let mut forms = pieces_of(text);
        forms.push(BASE64.encode(text));
        add_long_ones(&mut self.write().given, &forms);
    }

    /// Notes the scalars that a secret was parsed into.
    pub(crate) fn add_scalars(&self, parsed: &Value) {
        let mut scalars = Vec::new();
        each_text(parsed, false, &mut |text| scalars.extend(pieces_of(text)));
        add_long_ones(&mut self.write().derived, &scalars);
    }

    /// Notes what an operator made of `value`, if that holds a secret. False if the result cannot be kept secret.
    pub fn follow(&self, value: &str, result: &str) -> bool {
        if result == value || result.is_empty() {
            return true;
        }
        if !self.is_in(value) {
            self.follow_plain(value, result);
            return true;
        }
        self.add(result);
        result.trim().len() >= MIN_BYTES
    }

    pub(crate) fn end_round(&self) {
        let known = &mut *self.write();
        known.derived.append(&mut known.fresh);
    }

    /// A number that grows whenever more is to be masked. Ask for it only while nothing renders.
    pub fn progress(&self) -> usize {
        self.end_round();
        let known = self.read();
        known.given.len() + known.derived.len() + known.plain.progress()
    }

    /// Whether there is nothing to mask.
    pub fn is_empty(&self) -> bool {
        let known = self.read();
        known.given.is_empty() && known.plain.is_empty()
    }

    /// Whether `text` holds any that was decrypted or supplied.
    pub fn is_in(&self, text: &str) -> bool {
        self.read().given.occur_in(text)
    }

    /// Whether a request for `source` would send any that was decrypted or supplied to its server.
    pub fn is_in_address(&self, source: &Source) -> bool {
        source.texts().into_iter().any(|text| self.is_in(text))
    }

    /// `text` with [`Self::MASK`] for each stretch that is secret, in any case, or was made from a secret.
    pub fn mask(&self, text: &str) -> String {
        self.mask_at(Place::Message, text)
    }

    /// The mask for the texts of `object`. It spares an ordinary word that only happens to be the value of
    /// a plain Secret as well, unless that Secret has reached `object`.
    pub fn in_object(&self, object: &Value) -> ObjectMask<'_> {
        let place = if self.read().plain.is_carried_by(object) { Place::Carrier } else { Place::OtherObject };
        ObjectMask { secrets: self, place }
    }

    fn mask_at(&self, place: Place, text: &str) -> String {
        let Known { given, derived, fresh, plain } = &*self.read();
        if given.is_empty()
            && derived.is_empty()
            && fresh.is_empty()
            && plain.is_empty()
            && plain.derived.is_empty()
        {
            return text.to_owned();
        }
        let mut places = places_in(&[given, derived, fresh], text);
        places.extend(plain.places_in(text, place));
        Mask::InRender.cover(text, places)
    }

    fn read(&self) -> RwLockReadGuard<'_, Known> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Known> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

fn add_long_ones(set: &mut SecretTexts, texts: &[String]) {
    for text in texts {
        if text.len() >= MIN_BYTES {
            set.add(text);
        }
    }
}

fn from_base64(text: &str) -> Option<String> {
    String::from_utf8(BASE64.decode(text).ok()?).ok()
}

/// The lines of `text` and the scalars of the values file that it may be, also after decoding base64.
fn pieces_of(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut add_lines = |text: &str| pieces.extend(text.lines().map(|line| line.trim().to_owned()));
    for plain in from_base64(text).as_deref().into_iter().chain([text]) {
        add_lines(plain);
        each_text(&careen_yaml::read(plain, Dialect::Helm).unwrap_or_default(), false, &mut add_lines);
    }
    pieces
}

/// Visits each string and number.
fn each_text(value: &Value, with_keys: bool, visit: &mut impl FnMut(&str)) {
    match value {
        Value::List(items) => {
            for item in items {
                each_text(item, with_keys, visit);
            }
        }
        Value::Map(map) => {
            for (key, value) in map.iter() {
                if with_keys {
                    visit(key);
                }
                each_text(value, with_keys, visit);
            }
        }
        Value::Null | Value::Bool(_) => {}
        scalar => visit(&text_of(scalar)),
    }
}

#[cfg(test)]
mod tests {
    use super::{Public, Secrets, Value};

    #[test]
    fn every_form_of_a_secret_is_masked() {
        let secrets = Secrets::default();
        secrets.add("hunter22");
        secrets.add("db:\n  password: \"open sesame\"\n  port: 5432\n  pin: 314159\n");
        assert_eq!(
            secrets.mask("HUNTER22, aHVudGVyMjI=, open sesame, 5432, 314159"),
            "(secret), (secret), (secret), 5432, (secret)"
        );
    }

    #[test]
    fn what_a_secret_is_parsed_into_is_masked_but_is_not_taken_for_given() {
        let secrets = Secrets::default();
        secrets.add_scalars(&Value::from("alpha,omega"));
        assert_eq!(secrets.mask("it is alpha,omega"), "it is (secret)");
        assert!(!secrets.is_in("alpha,omega"));
    }

    #[test]
    fn what_a_render_made_of_a_secret_gets_a_decoy_from_the_next_round_on() {
        let secrets = Secrets::default();
        secrets.decoys().learn([&Value::from("derived")], &Public::default(), true);
        assert_eq!(secrets.mask("derived"), "(secret)");
        assert_eq!(secrets.decoys().text("derived"), "derived");
        secrets.end_round();
        assert_eq!(secrets.mask("derived"), "(secret)");
        assert_eq!(secrets.decoys().text("derived"), "efsjwfe");
    }

    #[test]
    fn a_distinctive_value_of_a_plain_secret_is_masked_in_any_object() {
        let cases = [
            ("an ordinary word", "production", "production"),
            ("letters and digits, but short", "release42", "release42"),
            ("ten letters and digits", "release420", "(secret)"),
            ("twenty letters", "correcthorsebatterys", "(secret)"),
        ];
        for (why, value, shown) in cases {
            let secrets = Secrets::default();
            secrets.add_plain(value);
            assert_eq!(secrets.in_object(&Value::Null).mask(value), shown, "{why}");
        }
    }
}
