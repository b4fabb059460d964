//! cosign's signatures by a key pair, in both of the forms that it stores beside an artifact.
//!
//! As in Flux, a key is trusted by itself: no transparency log is consulted.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use careen_files::Contents;
use careen_files::source::Signature;
use careen_limits::Limit;
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{DerSignature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Repository;
use super::manifest::accepting;
use crate::digest::Digest;
use crate::fault::{Fault, Result};

const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";
const BUNDLE_TYPE: &str = "application/vnd.dev.sigstore.bundle";

/// A manifest or an index, as far as signatures need it.
#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Listing {
    layers: Vec<Item>,
    manifests: Vec<Item>,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    digest: String,
    media_type: String,
    annotations: BTreeMap<String, String>,
}

/// A signature, and the bytes that it is over.
struct Signed {
    message: Vec<u8>,
    signature: Vec<u8>,
}

impl Repository<'_> {
    /// Whether one of `keys`, each in PEM, has signed the manifest with this SHA-256.
    pub(crate) fn verify(&self, hex: &str, keys: &[String]) -> Result<Signature> {
        let known = Vec::from_iter(keys.iter().filter_map(|pem| p256_key(pem)));
        let is_by_known = |signed: &Signed| {
            let signature = DerSignature::from_bytes(&signed.signature);
            signature.is_ok_and(|signature| {
                known.iter().any(|key| key.verify(&signed.message, &signature).is_ok())
            })
        };
        let mut found = self.tagged_signatures(hex)?;
        if !found.iter().any(is_by_known) {
            found.extend(self.bundled_signatures(hex)?);
        }
        Ok(match found.len() {
            _ if found.iter().any(is_by_known) => Signature::Verified,
            0 => Signature::Refused(format!("sha256:{hex} has no signature")),
            _ if known.len() < keys.len() => {
                Signature::Unchecked("careen checks only ECDSA P-256 keys".to_owned())
            }
            _ => Signature::Refused(format!("no `*.pub` key of the Secret has signed sha256:{hex}")),
        })
    }

    /// cosign 2's form: a layer for each signature, under a tag that is made of the digest.
    fn tagged_signatures(&self, hex: &str) -> Result<Vec<Signed>> {
        let mut found = Vec::new();
        for layer in self.listing(&format!("manifests/sha256-{hex}.sig"))?.unwrap_or_default().layers {
            let payload = self.blob(&layer)?;
            let claims: Value = serde_json::from_slice(&payload).unwrap_or_default();
            let signature =
                layer.annotations.get(SIGNATURE_ANNOTATION).and_then(|text| BASE64.decode(text).ok());
            let is_about_it =
                claims["critical"]["image"]["docker-manifest-digest"] == format!("sha256:{hex}");
            found.extend(
                signature
                    .filter(|_| is_about_it)
                    .map(|signature| Signed { message: payload.to_vec(), signature }),
            );
        }
        Ok(found)
    }

    /// cosign 3's form: a referrer for each. A registry with no API for referrers keeps their list under a tag.
    fn bundled_signatures(&self, hex: &str) -> Result<Vec<Signed>> {
        let referrers = match self.listing(&format!("referrers/sha256:{hex}"))? {
            Some(referrers) => referrers,
            None => self.listing(&format!("manifests/sha256-{hex}"))?.unwrap_or_default(),
        };
        let mut found = Vec::new();
        for referrer in referrers.manifests {
            let manifest =
                read(&self.by_digest("manifests", &Digest::parse(&referrer.digest)?, accepting)?)?;
            for layer in manifest.layers.iter().filter(|layer| layer.media_type.starts_with(BUNDLE_TYPE)) {
                found.extend(signed_in_bundle(&self.blob(layer)?, hex));
            }
        }
        Ok(found)
    }

    /// `None` where the registry has none. That answer is kept too, so that an offline run can give it.
    fn listing(&self, path: &str) -> Result<Option<Listing>> {
        let body = self.fetcher.current(&["signatures", &self.session.cache_name(), path], || {
            let (mut call, mut whole) = (accepting(self.session.call(path)?), Listing::default());
            for page in 0..Limit::Pages.get() {
                let response = self.session.send(call.clone())?;
                if page == 0 && matches!(response.status.as_u16(), 400 | 404 | 406) {
                    return Ok(Vec::new());
                }
                let response = response.success()?;
                let Listing { layers, manifests } = read(&response.body)?;
                whole.layers.extend(layers);
                whole.manifests.extend(manifests);
                Limit::Items.admit(whole.layers.len() + whole.manifests.len())?;
                match response.next_page()? {
                    Some(next) => call.url = next,
                    None => return serde_json::to_vec(&whole).map_err(Fault::lasting),
                }
            }
            Err(Fault::from(Limit::Pages.exceeded()).within("the list of signatures"))
        })?;
        (!body.is_empty()).then(|| read(&body)).transpose()
    }

    fn blob(&self, item: &Item) -> Result<Contents> {
        self.by_digest("blobs", &Digest::parse(&item.digest)?, |call| call)
    }
}

fn read(bytes: &[u8]) -> Result<Listing> {
    crate::json::read(bytes).map_err(|error| Fault::lasting(error).within("the list of signatures"))
}

fn p256_key(pem: &str) -> Option<VerifyingKey> {
    VerifyingKey::from_public_key_der(pem::parse(pem).ok()?.contents()).ok()
}

/// A bundle wraps an in-toto statement in a DSSE envelope, whose signature also covers the payload's type.
fn signed_in_bundle(bundle: &[u8], hex: &str) -> Option<Signed> {
    let envelope = serde_json::from_slice::<Value>(bundle).ok()?.get_mut("dsseEnvelope")?.take();
    let decoded = |field: &Value| BASE64.decode(field.as_str()?).ok();
    let (payload, payload_type) = (decoded(&envelope["payload"])?, envelope["payloadType"].as_str()?);
    let statement: Value = serde_json::from_slice(&payload).ok()?;
    statement["subject"].as_array()?.iter().find(|subject| subject["digest"]["sha256"] == hex)?;
    let head = format!("DSSEv1 {} {payload_type} {} ", payload_type.len(), payload.len());
    Some(Signed {
        message: [head.as_bytes(), &payload].concat(),
        signature: decoded(&envelope["signatures"][0]["sig"])?,
    })
}
