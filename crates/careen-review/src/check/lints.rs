//! What Flux applies without complaint, and users wish it had not.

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

    pub(super) fn duplicate(&self, object: &Object, producer: &Producer, scopes: &Scopes) -> Option<Flaw> {
        let first = *self.0.get(&contested_address(object, producer, scopes)?)?;
        let message = || format!("{first} applies it too, so each will undo the other's changes");
        (*first != producer.resource.key && !producer.is_implied)
            .then(|| Flaw::new(Code::DuplicateObject, &[], message()))
    }
}

/// `None` for an object that its producer would not fight over.
fn contested_address(object: &Object, producer: &Producer, scopes: &Scopes) -> Option<Address> {
    let address = scopes.address(producer.output.as_ref()?, &object.value);
    // One placeholder may stand for different names.
    let is_named = !address.name.is_empty() && !careen_kube::is_placeholder_in(&address.name);
    (is_named && !producer.yields_to_others(object)).then_some(address)
}

/// A secretGenerator encodes its files before Flux substitutes, so their variables stay as written.
pub(super) fn unsubstituted_secret(secret: &Object, producer: &Producer) -> Vec<Flaw> {
    let object = &secret.value;
    let is_at_risk =
        ResourceKind::among(&[ResourceKind::SECRET], object).is_some() && producer.substitutes_in(secret);
    let entries = object["data"].as_map().filter(|_| is_at_risk).into_iter().flat_map(|data| data.iter());
    let with_variable = entries.filter(|(_, encoded)| {
        let encoded = encoded.as_str().unwrap_or_default().replace('\n', "");
        let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap_or_default();
        std::str::from_utf8(&bytes).is_ok_and(has_variable)
    });
    // The variable goes unnamed, as it is part of a secret.
    let message = "holds a `${...}` that Flux will not substitute, because it does not look into base64";
    with_variable.map(|(key, _)| Flaw::new(Code::UnsubstitutedSecret, &["data", key], message)).collect()
}

fn has_variable(text: &str) -> bool {
    let is_reference = |rest: &str| {
        rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && rest.contains('}')
    };
    text.split("${").skip(1).any(is_reference)
}
