//! Lints: mistakes in objects that are applied without complaint.

use base64::Engine;
use careen_cluster::{Address, Key, Object, Producer, ResourceKind, Scopes};
use foldhash::HashMap;

use super::Code;
use super::finding::Flaw;

/// The first producer of each object.
pub(super) struct Owners<'a>(HashMap<Address, &'a Key>);

impl<'a> Owners<'a> {
    pub(super) fn of(producers: &'a [Producer], scopes: &Scopes) -> Self {
        let mut owners = HashMap::default();
        for producer in producers {
            for object in producer.output.iter().flat_map(|output| &output.objects) {
                if let Some(address) = contested_address(object, producer, scopes) {
                    owners.entry(address).or_insert(&producer.resource.key);
                }
            }
        }
        Self(owners)
    }

    /// The flaw in `object` if an earlier producer applies it too.
    pub(super) fn duplicate(&self, object: &Object, producer: &Producer, scopes: &Scopes) -> Option<Flaw> {
        let first = *self.0.get(&contested_address(object, producer, scopes)?)?;
        if *first == producer.resource.key || producer.is_implied {
            return None;
        }
        let message = format!("{first} applies it too, so each will undo the other's changes");
        Some(Flaw::new(Code::DuplicateObject, &[], message))
    }
}

/// Where `object` lands, or `None` if its producer would not fight over it.
fn contested_address(object: &Object, producer: &Producer, scopes: &Scopes) -> Option<Address> {
    let address = scopes.address(producer.output.as_ref()?, &object.value);
    // One placeholder may stand for different names.
    let is_named = !address.id.name.is_empty() && !careen_kube::is_placeholder_in(&address.id.name);
    if is_named && !producer.yields_to_others(object) { Some(address) } else { None }
}

/// A flaw for each value of a Secret with a variable inside its base64. A secretGenerator encodes its files
/// before substitution, so their variables stay as written.
pub(super) fn unsubstituted_secret(secret: &Object, producer: &Producer) -> Vec<Flaw> {
    let object = &secret.value;
    if ResourceKind::among(&[ResourceKind::SECRET], object).is_none() || !producer.substitutes_in(secret) {
        return Vec::new();
    }
    let Some(data) = object["data"].as_map() else { return Vec::new() };
    let mut flaws = Vec::new();
    for (key, encoded) in data {
        let encoded = encoded.as_str().unwrap_or_default().replace('\n', "");
        let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap_or_default();
        if std::str::from_utf8(&bytes).is_ok_and(has_variable) {
            // The variable goes unnamed, as it is part of a secret.
            let message =
                "holds a `${...}` that Flux will not substitute, because it does not look into base64";
            flaws.push(Flaw::new(Code::UnsubstitutedSecret, &["data", key], message));
        }
    }
    flaws
}

fn has_variable(text: &str) -> bool {
    let is_reference = |rest: &str| {
        rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && rest.contains('}')
    };
    text.split("${").skip(1).any(is_reference)
}
