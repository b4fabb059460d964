//! What a Kustomization with no `spec.decryption` does with SOPS files.

use base64::Engine;
use careen_cluster::apply::Item;
use careen_cluster::{Problem, ProblemKind};
use careen_yaml::Value;

/// Puts the ciphertext back where rendering left placeholders, since that is what the server gets.
pub(super) fn keep_ciphertext(item: &mut Item) -> Option<Problem> {
    let is_secret = item.address.identity().is("", "Secret");
    let Some(sealed) = item.rendered.sealed.clone() else {
        if holds_encrypted_file(&item.sent, is_secret) {
            return Some(undecrypted(item));
        }
        return None;
    };
    let has_sops_block = !sealed["sops"].is_null();
    if is_secret && has_sops_block && sealed["data"].as_map().is_some_and(|data| !data.is_empty()) {
        let message = "is SOPS encrypted, configuring decryption is required for this secret to be reconciled; \
                       set `spec.decryption` on its Kustomization, which children do not inherit";
        return Some(Problem::failure(ProblemKind::RefusedByController, message).about(item));
    }
    if is_secret {
        for field in ["data", "stringData"] {
            if let Some(encrypted) = sealed.get(field) {
                item.sent.make_map().insert(field, encrypted.clone());
            }
        }
    }
    // A Go type has no place for this block, while a custom resource is refused for it.
    if has_sops_block && !careen_kube::apis::is_built_in(item.api_version()) {
        item.sent.make_map().insert("sops", sealed["sops"].clone());
    }
    if item.address.id.kind.starts_with("Sops") {
        // An operator decrypts such a kind in the cluster.
        return None;
    }
    Some(undecrypted(item))
}

/// Whether a generator has put a whole encrypted file into the object's data.
fn holds_encrypted_file(object: &Value, is_secret: bool) -> bool {
    let is_encrypted = |bytes: &[u8]| {
        ["ENC[AES256_GCM,data:", "sops"]
            .iter()
            .all(|sign| memchr::memmem::find(bytes, sign.as_bytes()).is_some())
    };
    let mut texts = object["data"].as_map().into_iter().flatten().filter_map(|(_, text)| text.as_str());
    if is_secret {
        let decoded = |text: &str| base64::engine::general_purpose::STANDARD.decode(text.replace('\n', ""));
        texts.any(|text| decoded(text).is_ok_and(|bytes| is_encrypted(&bytes)))
    } else {
        object["kind"].as_str() == Some("ConfigMap") && texts.any(|text| is_encrypted(text.as_bytes()))
    }
}

fn undecrypted(item: &Item) -> Problem {
    let message = "is applied with its ciphertext, as its Kustomization has no `spec.decryption`";
    Problem::warning(ProblemKind::Undecrypted, message).about(item)
}
