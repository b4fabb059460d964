//! Secrets and ConfigMaps that another controller will make in the cluster.

use careen_kube::group_of;
use careen_yaml::{Text, Value};

use super::key::namespace_of;
use crate::{Key, Resource, ResourceKind};

/// What `object` will create. `namespace` is for an object that has none.
pub fn generated_by(object: &Value, namespace: &str) -> Vec<Resource> {
    let spec = &object["spec"];
    let own_name = &object["metadata"]["name"];
    let unknown = |kind: ResourceKind, name: &Value, keys: Vec<Text>| {
        let name = name.as_str().or(own_name.as_str()).unwrap_or_default();
        Resource::unknown(Key::new(kind, namespace_of(object, namespace), name), keys)
    };
    let keys_of = |map: &Value| Vec::from_iter(map.as_map().into_iter().flat_map(|map| map.keys().cloned()));
    match (object["kind"].as_str().unwrap_or_default(), group_of(object)) {
        ("ExternalSecret", "external-secrets.io") => {
            let listed = spec["data"].as_list().unwrap_or_default().iter();
            let keys = match &spec["target"]["template"]["data"] {
                Value::Null => listed.filter_map(|item| item["secretKey"].as_str()).map(Text::new).collect(),
                templated => keys_of(templated),
            };
            vec![unknown(ResourceKind::SECRET, &spec["target"]["name"], keys)]
        }
        ("SealedSecret", "bitnami.com") => {
            vec![unknown(ResourceKind::SECRET, own_name, keys_of(&spec["encryptedData"]))]
        }
        ("SopsSecret", "isindir.github.com") => {
            let made = |template: &Value| {
                let keys = [keys_of(&template["data"]), keys_of(&template["stringData"])].concat();
                unknown(ResourceKind::SECRET, &template["name"], keys)
            };
            spec["secretTemplates"].as_list().unwrap_or_default().iter().map(made).collect()
        }
        ("Certificate", "cert-manager.io") => {
            vec![unknown(ResourceKind::SECRET, &spec["secretName"], Vec::new())]
        }
        ("OnePasswordItem", "onepassword.com") => vec![unknown(ResourceKind::SECRET, own_name, Vec::new())],
        ("ObjectBucketClaim", "objectbucket.io") => [ResourceKind::SECRET, ResourceKind::CONFIG_MAP]
            .map(|kind| unknown(kind, own_name, Vec::new()))
            .into(),
        _ => Vec::new(),
    }
}
