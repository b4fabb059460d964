//! The plugins that look up a class: of priority, of runtime and of storage.

use careen_kube::{Identity, annotation, is_placeholder_in};
use careen_yaml::Value;

use crate::{Cluster, Code, Fault, Quantity, Request};

const SCHEDULING: &str = "scheduling.k8s.io";
const STORAGE: &str = "storage.k8s.io";

pub(super) fn pod_faults(spec: &Value, cluster: &dyn Cluster) -> Vec<Fault> {
    priority_fault(spec, cluster).into_iter().chain(runtime_fault(spec, cluster)).collect()
}

fn forbidden(field: &str, message: impl Into<String>) -> Option<Fault> {
    Some(Fault::new(Code::Forbidden, &["spec", field], message))
}

fn class<'c>(group: &str, kind: &str, name: &str, cluster: &'c dyn Cluster) -> Option<&'c Value> {
    cluster.get(Identity { group, kind, namespace: "", name })
}

fn priority_fault(spec: &Value, cluster: &dyn Cluster) -> Option<Fault> {
    let priority = match spec["priorityClassName"].as_str().unwrap_or_default() {
        name if is_placeholder_in(name) => return None,
        "system-cluster-critical" => 2_000_000_000,
        "system-node-critical" => 2_000_001_000,
        "" if spec["priority"].is_null() => return None,
        "" => match default_priority_classes(cluster).next() {
            Some(class) => class["value"].as_i64()?,
            None if cluster.is_complete() => 0,
            None => return None,
        },
        name => match class(SCHEDULING, "PriorityClass", name, cluster) {
            Some(class) => class["value"].as_i64()?,
            None if cluster.is_complete() => {
                return forbidden(
                    "priorityClassName",
                    format!("no PriorityClass with name {name} was found"),
                );
            }
            None => return None,
        },
    };
    spec["priority"].as_i64().filter(|given| *given != priority)?;
    forbidden("priority", format!("must not be provided in pod spec; its PriorityClass makes it {priority}"))
}

fn default_priority_classes(cluster: &dyn Cluster) -> impl Iterator<Item = &Value> {
    cluster
        .list(SCHEDULING, "PriorityClass", "")
        .into_iter()
        .filter(|class| class["globalDefault"] == true.into())
}

pub(super) fn second_default(class: &Value, cluster: &dyn Cluster) -> Option<Fault> {
    if class["globalDefault"] != true.into() {
        return None;
    }
    let mut defaults = default_priority_classes(cluster).map(|other| Identity::of(other).name);
    let other = defaults.find(|other| *other != Identity::of(class).name)?;
    let message = format!("PriorityClass {other} is already marked as default. Only one default can exist");
    Some(Fault::new(Code::Forbidden, &["globalDefault"], message))
}

fn runtime_fault(spec: &Value, cluster: &dyn Cluster) -> Option<Fault> {
    let class = match spec["runtimeClassName"].as_str() {
        None => &Value::Null,
        Some(name) if is_placeholder_in(name) => return None,
        Some(name) => match class("node.k8s.io", "RuntimeClass", name, cluster) {
            Some(class) => class,
            None if cluster.is_complete() => {
                return forbidden(
                    "runtimeClassName",
                    format!("pod rejected: RuntimeClass \"{name}\" not found"),
                );
            }
            None => return None,
        },
    };
    if spec["overhead"].as_map().is_some_and(|overhead| !overhead.is_empty()) && class["overhead"].is_null() {
        return forbidden(
            "overhead",
            "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead",
        );
    }
    let conflicts = |(label, value): &&(careen_yaml::Text, Value)| {
        spec["nodeSelector"][label]
            .as_str()
            .is_some_and(|own| Some(own) != value.as_str() && !is_placeholder_in(own))
    };
    let (label, _) = class["scheduling"]["nodeSelector"].as_map()?.iter().find(conflicts)?;
    forbidden("nodeSelector", format!("conflict: its RuntimeClass selects another value of {label}"))
}

/// A claim may grow only if its class allows that.
pub(super) fn growth_fault(request: Request<'_>, cluster: &dyn Cluster) -> Option<Fault> {
    let previous = request.previous?;
    let size = |claim: &Value| Quantity::of(&claim["spec"]["resources"]["requests"]["storage"]);
    if size(request.object)? <= size(previous)? {
        return None;
    }
    let named = annotation(previous, "volume.beta.kubernetes.io/storage-class");
    let name = named.or(previous["spec"]["storageClassName"].as_str());
    let classes = match name {
        Some(name) if is_placeholder_in(name) => return None,
        Some(name) => Vec::from_iter(class(STORAGE, "StorageClass", name, cluster)),
        // The claim was given one of the default classes when it was made.
        None => {
            let is_default = |class: &&Value| {
                annotation(class, "storageclass.kubernetes.io/is-default-class") == Some("true")
            };
            cluster.list(STORAGE, "StorageClass", "").into_iter().filter(is_default).collect()
        }
    };
    let is_unknown =
        classes.iter().all(|class| only_marks_a_default(class)) && name != Some("") && !cluster.is_complete();
    let may_allow =
        |class: &&Value| !matches!(class["allowVolumeExpansion"], Value::Null | Value::Bool(false));
    if is_unknown || classes.iter().any(may_allow) {
        return None;
    }
    Some(Fault::new(
        Code::Forbidden,
        &["spec", "resources", "requests", "storage"],
        "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize",
    ))
}

/// Whether a StorageClass has only what it takes to set the default mark on one that a driver has installed.
/// The cluster's copy then has more fields.
fn only_marks_a_default(class: &Value) -> bool {
    let is_least = |field: &str| matches!(field, "apiVersion" | "kind" | "metadata" | "provisioner");
    annotation(class, "storageclass.kubernetes.io/is-default-class").is_some()
        && class.as_map().is_some_and(|fields| fields.keys().all(|field| is_least(field)))
}
