//! SOPS ciphertext, and the placeholders that stand for values which careen cannot know.

#[cfg(feature = "sops")]
mod cipher;
mod coverage;
#[cfg(feature = "sops")]
mod decrypting;
#[cfg(feature = "sops")]
mod formats;
#[cfg(feature = "sops")]
mod ini;
mod seals;
#[cfg(feature = "sops")]
mod shares;

use base64::Engine;
use careen_kube::any_text;
pub(crate) use careen_kube::{holds_placeholder, placeholder};
use careen_yaml::Value;

#[cfg(feature = "sops")]
pub use self::cipher::AgeKeys;
pub(crate) use self::coverage::undecryptable;
#[cfg(feature = "sops")]
pub(crate) use self::decrypting::Decrypting;
pub(crate) use self::seals::{Seals, ciphertexts_in, hides_a_type, seal_of};

pub(crate) fn is_ciphertext(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}

/// Whether Flux takes `object` for one that SOPS encrypted.
fn is_sealed(object: &Value) -> bool {
    !object["sops"]["mac"].is_null()
}

fn opts_out(object: &Value) -> bool {
    object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/decrypt"].as_str() == Some("disabled")
}

/// Drops a document's `sops` block, and names each encrypted value after the nearest key.
/// Gives the document as it was, if it had any.
pub(crate) fn put_placeholders(document: &mut Value) -> Option<Value> {
    let sealed = any_text(document, &is_ciphertext).then(|| document.clone())?;
    let is_secret = document["kind"].as_str() == Some("Secret");
    if let Value::Map(fields) = document {
        fields.remove("sops");
        for (key, value) in fields.iter_mut() {
            replace(value, key, is_secret && key == "data");
        }
    }
    Some(sealed)
}

fn replace(value: &mut Value, key: &str, in_base64: bool) {
    match value {
        Value::Map(map) => map.iter_mut().for_each(|(key, value)| replace(value, key, in_base64)),
        Value::List(items) => items.make_mut().iter_mut().for_each(|item| replace(item, key, in_base64)),
        Value::String(text) if is_ciphertext(text) => {
            let plain = placeholder(key);
            *text = if in_base64 {
                base64::engine::general_purpose::STANDARD.encode(&*plain).into()
            } else {
                plain
            };
        }
        _ => {}
    }
}
