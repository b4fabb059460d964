//! ConfigMaps, Secrets and Namespaces. No message here may show a value.

use careen_kube::is_placeholder_in;
use careen_yaml::{Dialect, json};

use super::{Rules, metadata};
use crate::built_in::base64;
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;

const MAX_DATA_BYTES: usize = 1 << 20;

pub(super) const RULES: Rules = &[
    ("core.v1.ConfigMap", &[data, frozen]),
    ("core.v1.NamespaceSpec", &[|spec| spec.get("finalizers").each(metadata::qualified_finalizer)]),
    ("core.v1.Secret", &[data, frozen, |secret| secret.get("type").immutable(), keys_of_type]),
];

fn data(object: Field<'_>) {
    let mut bytes = 0;
    for name in ["data", "binaryData"] {
        let is_base64 = name == "binaryData" || object.get("kind").is("Secret");
        for (key, value) in object.key(name).entries() {
            value.check_text(key, Syntax::DataKey);
            let text = value.raw().as_str().unwrap_or_default();
            bytes += if is_base64 { text.trim_end_matches('=').len() * 3 / 4 } else { text.len() };
            if name == "data" && object.raw()["binaryData"].get(key).is_some() {
                value.invalid("is a duplicate of a key present in binaryData");
            }
        }
    }
    if bytes > MAX_DATA_BYTES {
        object.get("data").invalid(format!("is too long: it may not be more than {MAX_DATA_BYTES} bytes"));
    }
}

fn frozen(object: Field<'_>) {
    if object.get("immutable").before().is_true() {
        for name in ["immutable", "data", "binaryData"] {
            object.key(name).immutable_because("field is immutable when `immutable` is set");
        }
    }
}

fn keys_of_type(secret: Field<'_>) {
    let data = secret.get("data");
    if data.entries().any(|(key, _)| is_placeholder_in(key)) {
        return;
    }
    let require = |key| {
        if data.key(key).raw().is_null() {
            data.key(key).missing("is required in a Secret of this type");
        }
    };
    match secret.get("type").text() {
        "kubernetes.io/tls" => ["tls.crt", "tls.key"].into_iter().for_each(require),
        "kubernetes.io/ssh-auth" => {
            _ = data.key("ssh-privatekey").require_because("is required in a Secret of this type")
        }
        "kubernetes.io/basic-auth"
            if !data.key("username").is_present() && !data.key("password").is_present() =>
        {
            data.missing("needs `username` or `password` in a Secret of this type");
        }
        "kubernetes.io/dockerconfigjson" => {
            require(".dockerconfigjson");
            json_object(data.key(".dockerconfigjson"));
        }
        "kubernetes.io/dockercfg" => {
            require(".dockercfg");
            json_object(data.key(".dockercfg"));
        }
        "kubernetes.io/service-account-token" => {
            secret.get("metadata.annotations").key("kubernetes.io/service-account.name").require();
        }
        _ => {}
    }
}

fn json_object(encoded: Field<'_>) {
    let Some(bytes) = base64::decode(encoded.text()).filter(|_| encoded.is_present()) else { return };
    let is_object = json::read(&bytes, Dialect::Kubernetes)
        .is_ok_and(|value| value.is_null() || value.as_map().is_some());
    if !is_object && !is_placeholder_in(&String::from_utf8_lossy(&bytes)) {
        encoded.invalid("must hold a JSON object");
    }
}
