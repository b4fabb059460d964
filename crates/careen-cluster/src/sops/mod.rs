//! SOPS ciphertext, and the placeholders that stand for values which careen cannot know.

#[cfg(feature = "sops")]
mod cipher;
mod coverage;
#[cfg(feature = "sops")]
mod formats;
#[cfg(feature = "sops")]
mod ini;
mod seals;
#[cfg(feature = "sops")]
mod shares;

use base64::Engine;
use careen_kube::any_text;
pub use careen_kube::{holds_placeholder, placeholder};
use careen_yaml::Value;

#[cfg(feature = "sops")]
pub use self::cipher::AgeKeys;
pub use self::coverage::{Coverage, PLAIN_VALUE};
#[cfg(feature = "sops")]
pub use self::formats::{decrypt, decrypt_object};
pub use self::seals::{Seals, ciphertexts_in, hides_a_type, seal_of};

/// Whether `text` is one value that SOPS has encrypted.
pub fn is_ciphertext(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}

/// Drops a document's `sops` block, and names each encrypted value after the nearest key.
/// Gives the document as it was, if it had any.
pub fn put_placeholders(document: &mut Value) -> Option<Value> {
    if !any_text(document, &is_ciphertext) {
        return None;
    }
    let sealed = document.clone();
    let is_secret = document["kind"].as_str() == Some("Secret");
    if let Value::Map(fields) = document {
        fields.remove("sops");
        for (key, value) in fields.iter_mut() {
            let in_base64 = is_secret && key == "data";
            replace(value, key, in_base64);
        }
    }
    Some(sealed)
}

fn replace(value: &mut Value, key: &str, in_base64: bool) {
    match value {
        Value::Map(map) => {
            for (key, value) in map.iter_mut() {
                replace(value, key, in_base64);
            }
        }
        Value::List(items) => {
            for item in items.make_mut() {
                replace(item, key, in_base64);
            }
        }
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
