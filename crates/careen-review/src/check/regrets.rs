//! What Flux applies without complaint, and users wish it had not.

use base64::Engine;
use careen_flux::{Key, Kind, Producer};
use careen_kube::Identity;
use careen_yaml::Value;
use foldhash::HashMap;

use super::finding::Flaw;
use super::{Code, Schemas};

/// The first producer of each object.
pub(super) struct Owners<'a>(HashMap<Identity<'a>, &'a Key>);

impl<'a> Owners<'a> {
    pub(super) fn of(producers: &'a [Producer], schemas: &Schemas) -> Self {
        let mut owners = HashMap::default();
        for producer in producers {
            for object in producer.output.iter().flat_map(|output| &output.objects) {
                if let Some(identity) = identity(&object.value, producer, schemas) {
                    owners.entry(identity).or_insert(&producer.resource.key);
                }
            }
        }
        Self(owners)
    }

    pub(super) fn duplicate(&self, object: &Value, producer: &Producer, schemas: &Schemas) -> Option<Flaw> {
        let first = *self.0.get(&identity(object, producer, schemas)?)?;
        let message = || format!("{first} applies it too, so each will undo the other's changes");
        (*first != producer.resource.key).then(|| Flaw::new(Code::DuplicateObject, &[], message()))
    }
}

/// `None` for an object that is applied only where it is absent, as the CRDs of charts usually are.
fn identity<'a>(object: &'a Value, producer: &'a Producer, schemas: &Schemas) -> Option<Identity<'a>> {
    let (written, version) = (Identity::of(object), object["apiVersion"].as_str()?);
    let is_left_to_others = object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"]
        == "IfNotPresent".into()
        || (written.kind == "CustomResourceDefinition" && producer.resource.key.kind == Kind::HelmRelease);
    if is_left_to_others || written.name.is_empty() {
        return None;
    }
    Some(match schemas.is_namespaced(version, written.kind) {
        Some(false) => Identity { namespace: "", ..written },
        _ => written.or_in(&producer.output.as_ref()?.namespace),
    })
}

/// A secretGenerator encodes its files before Flux substitutes, so their variables stay as written.
pub(super) fn unsubstituted_secret(object: &Value, producer: &Producer) -> Vec<Flaw> {
    let opts_out =
        |part: &str| object["metadata"][part].get("kustomize.toolkit.fluxcd.io/substitute").is_some();
    let is_at_risk = Kind::of(object) == Some(Kind::Secret)
        && !producer.resource.value["spec"]["postBuild"].is_null()
        && !opts_out("labels")
        && !opts_out("annotations");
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
