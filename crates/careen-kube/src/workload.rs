//! The built-in kinds that make pods.

use crate::Identity;

/// The fields that lead to the pod template of a workload. `None` for any other kind, and for a Pod.
pub fn pod_template_fields(object: Identity<'_>) -> Option<&'static [&'static str]> {
    match (object.group, object.kind) {
        ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch", "Job")
        | ("", "ReplicationController") => Some(&["spec", "template"]),
        ("batch", "CronJob") => Some(&["spec", "jobTemplate", "spec", "template"]),
        _ => None,
    }
}
