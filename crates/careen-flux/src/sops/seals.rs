//! Seals: digests of the ciphertext that placeholders stand for.
//!
//! A placeholder reads the same whatever was encrypted. Its seal tells that the value may have changed.

use careen_kube::any_text;
use careen_yaml::{Map, Text, Value};
use sha2::{Digest, Sha256};

use super::{holds_placeholder, is_ciphertext};
use crate::resource::{Data, text_of};
use crate::{Kind, Object, Resource};

/// The seals of what other renders take from one object.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Seals {
    /// By the key of a ConfigMap or Secret, or the name of a Kustomization's own variable.
    by_key: Map,
    /// That of a release's inline values and post-renderers.
    pub of_values: Option<Text>,
    /// Whether those have an encrypted boolean or number.
    pub hides_a_type: bool,
}

impl Seals {
    /// `resource` is what references find of `object`.
    pub(crate) fn of(object: &Object, resource: &Resource) -> Self {
        let written = object.sealed.as_ref().unwrap_or(&object.value);
        let seal = |parts: &[&Value]| {
            let texts = Vec::from_iter(parts.iter().map(|part| text_of(part)));
            let ciphertexts = texts.iter().flat_map(|text| ciphertexts_in(text));
            seal_of(ciphertexts.chain(object.sealed_variables.as_deref()))
        };
        let mut seals = Self::default();
        match (resource.key.kind, &resource.data) {
            (Kind::ConfigMap | Kind::Secret, Data::Known(data)) => {
                for (key, _) in data.iter().filter(|(_, value)| holds_placeholder(value)) {
                    // Taken as they are, since base64 may hide the ciphertext.
                    let texts = ["data", "stringData"].map(|field| written[field][key].as_str());
                    let seal =
                        seal_of(texts.into_iter().chain([object.sealed_variables.as_deref()]).flatten());
                    seals.by_key.extend(seal.map(|seal| (key.clone(), seal)));
                }
            }
            _ if object.sealed.is_none() && object.sealed_variables.is_none() => {}
            (Kind::Kustomization, _) => {
                let variables =
                    object.value["spec"]["postBuild"]["substitute"].as_map().into_iter().flatten();
                for (name, _) in variables.filter(|(_, value)| holds_placeholder(value)) {
                    let seal = seal(&[&written["spec"]["postBuild"]["substitute"][name]]);
                    seals.by_key.extend(seal.map(|seal| (name.clone(), seal)));
                }
            }
            (Kind::HelmRelease, _) => {
                let fields = ["values", "postRenderers"];
                if fields.iter().any(|field| holds_placeholder(&object.value["spec"][field])) {
                    seals.of_values = seal(&fields.map(|field| &written["spec"][field]));
                }
                let is_typed = |text: &str| is_ciphertext(text) && hides_a_type(text);
                seals.hides_a_type = any_text(&written["spec"]["values"], &is_typed);
            }
            _ => {}
        }
        seals
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.by_key.get(key)?.as_str()
    }
}

/// One digest of all `parts`, if there are any.
pub(crate) fn seal_of<'p>(parts: impl IntoIterator<Item = &'p str>) -> Option<Text> {
    let mut digest = None;
    for part in parts {
        digest.get_or_insert_with(Sha256::new).update(Sha256::digest(part));
    }
    digest.map(|digest| hex::encode(digest.finalize()).into())
}

/// The encrypted values in a document's text. Its MAC changes with every edit, and is none of them.
pub(crate) fn ciphertexts_in(text: &str) -> impl Iterator<Item = &str> {
    let is_mac = |at: usize| {
        let key = text[..at].trim_end_matches([' ', '"', ':']);
        key.strip_suffix("mac").is_some_and(|before| before.ends_with([' ', '"', '\t']))
    };
    let starts = text.match_indices("ENC[").map(|(at, _)| at).filter(move |at| !is_mac(*at));
    let values = starts.filter_map(|at| text[at + 1..].split(['[', ']']).nth(1));
    values.filter(|value| !value.ends_with(",type:comment"))
}

/// Whether `text` has an encrypted boolean or number. A template cannot take its placeholder for one.
pub(crate) fn hides_a_type(text: &str) -> bool {
    ciphertexts_in(text).any(|value| value.rsplit_once(",type:").is_some_and(|(_, kind)| kind != "str"))
}
