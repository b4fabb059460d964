//! The rules that take more than one field, or more than a syntax.

use careen_kube::{holds_placeholder, is_placeholder_in};
use careen_yaml::{Map, Text, Value};

use super::is_set;
use crate::Code;
use crate::syntax::Syntax;
use crate::walk::At::{self, Field, Item};
use crate::walk::Walk;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const MAX_DATA_BYTES: usize = 1 << 20;

fn entries(map: &Value) -> impl Iterator<Item = &(Text, Value)> {
    map.as_map().into_iter().flat_map(Map::iter)
}

fn items(list: &Value) -> impl Iterator<Item = (At<'static>, &Value)> {
    list.as_list().unwrap_or_default().iter().enumerate().map(|(position, item)| (Item(position), item))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The field at `path` below `value` must be set.
fn need(value: &Value, path: &[&str], reason: &str, walk: &mut Walk<'_>) {
    let field = path.iter().fold(value, |above, name| &above[name]);
    if !is_set(field) && !holds_placeholder(value) {
        walk.fault(
            Code::MissingField,
            &Vec::from_iter(path.iter().copied().map(Field)),
            format!("is required{reason}"),
        );
    }
}

pub(super) fn quantity(value: &Value, walk: &mut Walk<'_>) {
    match value {
        Value::Bool(_) | Value::List(_) | Value::Map(_) => {
            walk.fault(Code::WrongType, &[], format!("must be a quantity, not {}", value.kind_name()));
        }
        _ => value
            .as_str()
            .and_then(|text| Syntax::Quantity.complaint(text))
            .into_iter()
            .for_each(|complaint| walk.fault(Code::InvalidValue, &[], complaint)),
    }
}

pub(super) fn not_empty(value: &Value, walk: &mut Walk<'_>) {
    if entries(value).all(|(_, field)| field.is_null()) {
        walk.fault(Code::MissingField, &[], "must not be empty");
    }
}

pub(super) fn annotations(metadata: &Value, walk: &mut Walk<'_>) {
    let mut bytes = 0;
    for (key, value) in entries(&metadata["annotations"]) {
        bytes += key.len() + text(value).len();
        if let Some(complaint) = Syntax::QualifiedName.complaint(&key.to_ascii_lowercase()) {
            walk.fault(Code::InvalidLabel, &[Field("annotations"), Field(key)], complaint);
        }
    }
    if bytes > MAX_ANNOTATION_BYTES {
        let message = format!("hold {bytes} bytes, and the limit is {MAX_ANNOTATION_BYTES}");
        walk.fault(Code::InvalidLabel, &[Field("annotations")], message);
    }
}

pub(super) fn operator_has_values(requirement: &Value, walk: &mut Walk<'_>) {
    if matches!(text(&requirement["operator"]), "In" | "NotIn") {
        need(requirement, &["values"], " with this operator", walk);
    }
}

pub(super) fn toleration_without_key(toleration: &Value, walk: &mut Walk<'_>) {
    if text(&toleration["operator"]) != "Exists" {
        need(toleration, &["key"], " unless the operator is Exists", walk);
    }
}

/// The server checks these names as it does prefixes, which may end in `-`.
pub(super) fn name_is_prefix(reference: &Value, walk: &mut Walk<'_>) {
    let name = text(&reference["name"]);
    if let Some(complaint) =
        Syntax::DnsSubdomain.complaint(name).filter(|_| !name.is_empty() && !name.ends_with('-'))
    {
        walk.fault(Code::InvalidName, &[Field("name")], complaint);
    }
}

pub(super) fn selects_own_pods(spec: &Value, walk: &mut Walk<'_>) {
    let (selector, labels) = (&spec["selector"], &spec["template"]["metadata"]["labels"]);
    if entries(&selector["matchLabels"]).next().is_none() && !is_set(&selector["matchExpressions"]) {
        walk.fault(Code::MissingField, &[Field("selector")], "must not be empty");
    }
    for (key, wanted) in entries(&selector["matchLabels"]) {
        if labels.get(key).map(text) != Some(text(wanted))
            && !holds_placeholder(labels)
            && !holds_placeholder(wanted)
        {
            let path = [Field("selector"), Field("matchLabels"), Field(key)];
            walk.fault(Code::InvalidLabel, &path, "does not match the labels of `template`");
        }
    }
    check_mounts(&spec["template"], &[Field("template")], &spec["volumeClaimTemplates"], walk);
}

pub(super) fn job_pods_end(spec: &Value, walk: &mut Walk<'_>) {
    if matches!(text(&spec["template"]["spec"]["restartPolicy"]), "" | "Always") {
        let path = [Field("template"), Field("spec"), Field("restartPolicy")];
        walk.fault(Code::InvalidValue, &path, "must be OnFailure or Never in a Job");
    }
    check_mounts(&spec["template"], &[Field("template")], &Value::Null, walk);
}

pub(super) fn mounts_have_volumes(pod: &Value, walk: &mut Walk<'_>) {
    check_mounts(pod, &[], &Value::Null, walk);
}

fn check_mounts(pod: &Value, path: &[At<'_>], claims: &Value, walk: &mut Walk<'_>) {
    let volumes = items(&pod["spec"]["volumes"]).map(|(_, volume)| text(&volume["name"]));
    let names =
        Vec::from_iter(volumes.chain(items(claims).map(|(_, claim)| text(&claim["metadata"]["name"]))));
    for list in ["initContainers", "containers"] {
        for (container_at, container) in items(&pod["spec"][list]) {
            for (mount_at, mount) in items(&container["volumeMounts"]) {
                let name = text(&mount["name"]);
                if !names.contains(&name) && !names.iter().chain([&name]).any(|name| is_placeholder_in(name))
                {
                    let rest = [
                        Field("spec"),
                        Field(list),
                        container_at,
                        Field("volumeMounts"),
                        mount_at,
                        Field("name"),
                    ];
                    walk.fault(
                        Code::InvalidValue,
                        &[path, &rest].concat(),
                        format!("the pod has no volume `{name}`"),
                    );
                }
            }
        }
    }
}

pub(super) fn data_fits(object: &Value, walk: &mut Walk<'_>) {
    let size = |field: &str| {
        let bytes: usize = entries(&object[field]).map(|(_, value)| text(value).len()).sum();
        let is_base64 = field == "binaryData" || (field == "data" && text(&object["kind"]) == "Secret");
        // Base64 may be broken into lines, so this is the least that it can hold.
        if is_base64 { bytes / 4 * 3 / 65 * 64 } else { bytes }
    };
    if size("data") + size("binaryData") + size("stringData") > MAX_DATA_BYTES {
        walk.fault(Code::InvalidValue, &[Field("data")], format!("holds more than {MAX_DATA_BYTES} bytes"));
    }
}

pub(super) fn secret_has_its_keys(secret: &Value, walk: &mut Walk<'_>) {
    let keys: &[&str] = match text(&secret["type"]) {
        "kubernetes.io/tls" => &["tls.crt", "tls.key"],
        "kubernetes.io/dockerconfigjson" => &[".dockerconfigjson"],
        "kubernetes.io/ssh-auth" => &["ssh-privatekey"],
        _ => &[],
    };
    for key in keys.iter().filter(|key| secret["data"].get(key).or(secret["stringData"].get(key)).is_none()) {
        walk.fault(Code::MissingField, &[Field("data"), Field(key)], "is required in a Secret of this type");
    }
}

pub(super) fn claim_is_complete(claim: &Value, walk: &mut Walk<'_>) {
    // Older servers do not look into a StatefulSet's claim templates.
    if walk.is_at_top() {
        need(claim, &["spec", "accessModes"], "", walk);
        need(claim, &["spec", "resources", "requests", "storage"], "", walk);
    }
}

pub(super) fn service_ports(spec: &Value, walk: &mut Walk<'_>) {
    let is_headless =
        text(&spec["clusterIP"]) == "None" || items(&spec["clusterIPs"]).any(|(_, ip)| text(ip) == "None");
    match text(&spec["type"]) {
        "ExternalName" => need(spec, &["externalName"], " in a Service of this type", walk),
        _ if is_headless => {}
        _ => need(spec, &["ports"], " unless the Service is headless", walk),
    }
    let has_several = items(&spec["ports"]).count() > 1;
    for (at, _) in items(&spec["ports"]).filter(|(_, port)| has_several && !is_set(&port["name"])) {
        walk.fault(
            Code::MissingField,
            &[Field("ports"), at, Field("name")],
            "is required where there are several ports",
        );
    }
}

pub(super) fn rule_has_resources(rule: &Value, walk: &mut Walk<'_>) {
    if !is_set(&rule["nonResourceURLs"]) {
        ["apiGroups", "resources"]
            .iter()
            .for_each(|field| need(rule, &[field], " without `nonResourceURLs`", walk));
    }
}

pub(super) fn account_name(subject: &Value, walk: &mut Walk<'_>) {
    let complaint = Syntax::DnsSubdomain.complaint(text(&subject["name"]));
    if let Some(complaint) = complaint.filter(|_| text(&subject["kind"]) == "ServiceAccount") {
        walk.fault(Code::InvalidName, &[Field("name")], complaint);
    }
}

pub(super) fn accounts_have_namespaces(binding: &Value, walk: &mut Walk<'_>) {
    for (at, subject) in items(&binding["subjects"]) {
        if text(&subject["kind"]) == "ServiceAccount" && !is_set(&subject["namespace"]) {
            walk.fault(
                Code::MissingField,
                &[Field("subjects"), at, Field("namespace")],
                "is required for a ServiceAccount",
            );
        }
    }
}
