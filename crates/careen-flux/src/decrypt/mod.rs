//! What a Kustomization with `spec.decryption` decrypts, and when it cannot.

#[cfg(feature = "sops")]
mod tree;

use careen_cluster::Object;
use careen_cluster::objects::describe;
use careen_cluster::sops::{Coverage, PLAIN_VALUE};
use careen_files::Files;
use careen_yaml::Value;

#[cfg(feature = "sops")]
pub(crate) use self::tree::Decrypting;

/// Whether Flux takes `object` for one that SOPS encrypted.
fn is_sealed(object: &Value) -> bool {
    !object["sops"]["mac"].is_null()
}

fn opts_out(object: &Value) -> bool {
    object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/decrypt"].as_str() == Some("disabled")
}

/// Why Flux cannot decrypt `object`, which kustomize built from `files`, as far as that shows without a key.
pub(crate) fn undecryptable(object: &Object, files: &dyn Files) -> Option<String> {
    if !is_sealed(&object.value) || opts_out(&object.value) {
        return None;
    }
    let block = &object.value["sops"];
    let mut path = Vec::new();
    if !Coverage::stated(|name| block[name].as_str())?.find_plain(&object.value, &mut path) {
        return None;
    }
    // The block may have come with a patch, which Flux decrypts before the build.
    memchr::memmem::find(&files.read(&object.source.file).ok()?, block["mac"].as_str()?.as_bytes())?;
    Some(format!(
        "{}: {}: cannot decrypt {}: {PLAIN_VALUE}",
        object.source,
        describe(&object.value),
        path.join(".")
    ))
}
