//! What the scheduler is told of a Flux object, and the objects and labels that Flux makes itself.

use careen_cluster::objects::{ProducerInfo, text_of};
use careen_cluster::sops::{self, Seals};
use careen_cluster::{Key, Metadata, Object, Resource, ResourceKind};
use careen_kube::{any_text, holds_placeholder};
use careen_yaml::{Map, Text, Value};

use crate::Kind;
use crate::apply::markers;
use crate::controllers::is_controller;

/// `object` as references find it, if they can. `namespace` is for an object that has none.
pub(crate) fn resource_of(object: &Value, namespace: &str) -> Option<Resource> {
    let key = Kind::key_of(object, namespace)?;
    if key.kind == Kind::Deployment && !is_controller(&key.name) {
        return None;
    }
    let mut resource = Resource::new(key, object);
    resource.info = info_of(&resource);
    Some(resource)
}

/// A Flux object that no file holds.
pub(crate) fn made(key: Key, spec: Map) -> Resource {
    let mut resource = Resource::made(flux_object(&key, spec), key);
    resource.info = info_of(&resource);
    resource
}

fn info_of(resource: &Resource) -> ProducerInfo {
    let spec = &resource.value["spec"];
    let is_release = resource.key.kind == Kind::HelmRelease;
    let text = |field: &Value| Text::new(field.as_str().unwrap_or_default());
    // The repository does not say where a kubeconfig points, so that cluster is named after its Secret or ConfigMap.
    let config = &spec["kubeConfig"];
    let destination = config["secretRef"]["name"].as_str().or(config["configMapRef"]["name"].as_str());
    let target_namespace = text(&spec["targetNamespace"]);
    let creates_namespace = is_release
        && !target_namespace.is_empty()
        && spec["install"]["createNamespace"].as_bool() == Some(true);
    ProducerInfo {
        is_late: is_release,
        destination: destination
            .map(|name| format!("{}/{name}", resource.key.namespace).into())
            .unwrap_or_default(),
        path: text(&spec["path"]),
        is_suspended: markers::is_suspended(resource),
        reads_data: !spec["valuesFrom"].is_null() || !spec["postBuild"]["substituteFrom"].is_null(),
        target_namespace,
        creates_namespace,
    }
}

/// The seals of a Kustomization's own variables, or of a release's inline values.
pub(crate) fn seals_of(object: &Object, kind: ResourceKind) -> Seals {
    let mut seals = Seals::default();
    if object.sealed.is_none() && object.sealed_variables.is_none() {
        return seals;
    }
    let spec = &object.value["spec"];
    let written = &object.sealed.as_ref().unwrap_or(&object.value)["spec"];
    let seal = |parts: &[&Value]| {
        let texts = Vec::from_iter(parts.iter().map(|part| text_of(part)));
        let ciphertexts = texts.iter().flat_map(|text| sops::ciphertexts_in(text));
        sops::seal_of(ciphertexts.chain(object.sealed_variables.as_deref()))
    };
    if kind == Kind::Kustomization {
        for (name, value) in spec["postBuild"]["substitute"].as_map().into_iter().flatten() {
            if holds_placeholder(value)
                && let Some(seal) = seal(&[&written["postBuild"]["substitute"][name]])
            {
                seals.by_key.insert(name.clone(), seal);
            }
        }
    } else if kind == Kind::HelmRelease {
        let fields = ["values", "postRenderers"];
        if fields.iter().any(|field| holds_placeholder(&spec[field])) {
            seals.of_values = seal(&fields.map(|field| &written[field]));
        }
        let is_typed = |text: &str| sops::is_ciphertext(text) && sops::hides_a_type(text);
        seals.hides_a_type = any_text(&written["values"], &is_typed);
    }
    seals
}

/// The labels that say which producer an object came from.
pub fn origin_labels(producer: &Key) -> Metadata {
    let prefix = match producer.kind {
        Kind::ResourceSet => "resourceset.fluxcd.controlplane.io",
        other => other.group(),
    };
    let labels = [("name", &producer.name), ("namespace", &producer.namespace)]
        .map(|(field, value)| (format!("{prefix}/{field}"), value.clone()));
    Metadata { labels: labels.into_iter().collect(), annotations: Map::new() }
}

/// A Flux object that a controller makes.
pub(crate) fn flux_object(key: &Key, spec: Map) -> Value {
    let metadata = Map::from_iter([("name", key.name.clone()), ("namespace", key.namespace.clone())]);
    Value::Map(Map::from_iter([
        ("apiVersion", Value::from(format!("{}/v1", key.kind.group()))),
        ("kind", key.kind.name().into()),
        ("metadata", metadata.into()),
        ("spec", spec.into()),
    ]))
}
