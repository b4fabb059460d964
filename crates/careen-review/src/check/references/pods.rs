//! What a pod needs in order to start. Pull secrets are not among them: the kubelet goes on without.

use careen_kube::{Identity, pod_template_fields};
use careen_yaml::Value;
use foldhash::HashSet;

use super::field::Field;
use super::{Part, Reference, Target};

/// The fields that lead to the `metadata` and `spec` of the pods that an object is or makes.
fn fields_to_pod(identity: Identity<'_>) -> Option<&'static [&'static str]> {
    if identity.is("", "Pod") { Some(&[]) } else { pod_template_fields(identity) }
}

/// The Pod itself, or the template of a workload.
pub(super) fn template<'a>(identity: Identity<'_>, object: &'a Value) -> Option<&'a Value> {
    Some(fields_to_pod(identity)?.iter().fold(object, |value, field| &value[field]))
}

/// The field of a pod's `spec` that names its ServiceAccount. The second is the older spelling.
pub(super) fn account_field(spec: &Value) -> &'static str {
    if spec["serviceAccountName"].is_null() { "serviceAccount" } else { "serviceAccountName" }
}

/// The ServiceAccount, ConfigMaps, Secrets and claims without which the pods of `object` do not start.
pub(super) fn needs<'a>(identity: Identity<'_>, object: &Field<'a>) -> Vec<Reference<'a>> {
    let Some(fields) = fields_to_pod(identity) else { return Vec::new() };
    let spec = fields.iter().fold(object.clone(), |field, name| field.get(name)).get("spec");
    let mut needs = Vec::from_iter(spec.get(account_field(spec.value)).naming(Target::ServiceAccount));

    let mut mounted = HashSet::default();
    for container in spec.items("initContainers").into_iter().chain(spec.items("containers")) {
        for variable in container.items("env") {
            let source = variable.get("valueFrom");
            needs.extend(data(&source.get("configMapKeyRef"), "name", Target::ConfigMap));
            needs.extend(data(&source.get("secretKeyRef"), "name", Target::Secret));
        }
        for source in container.items("envFrom") {
            needs.extend(data(&source.get("configMapRef"), "name", Target::ConfigMap));
            needs.extend(data(&source.get("secretRef"), "name", Target::Secret));
        }
        let mounts = container.value["volumeMounts"].as_list().unwrap_or_default();
        mounted.extend(mounts.iter().map(|mount| mount["name"].as_str()));
    }

    // A StatefulSet's own claims take the place of volumes of the same name.
    let own_claims = object.value["spec"]["volumeClaimTemplates"].as_list().unwrap_or_default();
    let own_claims = HashSet::from_iter(own_claims.iter().map(|claim| claim["metadata"]["name"].as_str()));
    for volume in spec.items("volumes") {
        let name = volume.value["name"].as_str();
        if own_claims.contains(&name) {
            continue;
        }
        needs.extend(volume.get("persistentVolumeClaim").get("claimName").naming(Target::Claim));
        // The scheduler waits for every claim, but the kubelet sets up only the volumes that are mounted.
        if !mounted.contains(&name) {
            continue;
        }
        needs.extend(data(&volume.get("configMap"), "name", Target::ConfigMap));
        needs.extend(data(&volume.get("secret"), "secretName", Target::Secret));
        for source in volume.get("projected").items("sources") {
            needs.extend(data(&source.get("configMap"), "name", Target::ConfigMap));
            needs.extend(data(&source.get("secret"), "name", Target::Secret));
        }
    }
    needs
}

/// The ConfigMap or Secret that `source` names, and each key that it takes from that.
fn data<'a>(source: &Field<'a>, name_field: &str, target: Target) -> Vec<Reference<'a>> {
    let optional = &source.value["optional"];
    let is_required = optional.is_null() || optional.as_bool() == Some(false);
    if !is_required {
        return Vec::new();
    }
    let Some(whole) = source.get(name_field).naming(target) else { return Vec::new() };
    let name = whole.name;
    let mut references = vec![whole];
    for holder in source.items("items").iter().chain([source]) {
        if let Some(key) = holder.get("key").naming(target) {
            references.push(Reference { name, part: Some(Part::Key(key.name)), ..key });
        }
    }
    references
}
