//! Fields behind feature gates.
//!
//! While its gate is off, the server drops a field unseen. A cluster may have switched the gate on, so
//! careen neither drops such a field nor faults it: for the rules, a placeholder takes its place.

use careen_kube::placeholder;
use careen_yaml::{Map, Value};

use super::defaults::{items, text};

/// No release has it on by default yet.
const NONE: u64 = u64::MAX;

/// Fields, each with the first release in which its gate is on by default.
pub(super) type Gated = &'static [(&'static str, u64)];

#[rustfmt::skip]
pub(super) const BY_TYPE: &[(&str, Gated)] = &[
    ("apps.v1.RollingUpdateStatefulSetStrategy", &[("maxUnavailable", 37)]),
    ("autoscaling.v2.HPAScalingRules", &[("tolerance", 35)]),
    ("batch.v1.JobSpec", &[("managedBy", 32), ("scheduling", NONE), ("successPolicy", 31)]),
    ("core.v1.Container", &[("resizePolicy", 33), ("restartPolicyRules", 35)]),
    ("core.v1.EnvVarSource", &[("fileKeyRef", 35)]),
    ("core.v1.GRPCAction", &[("mode", NONE)]),
    ("core.v1.HTTPGetAction", &[("protocol", NONE)]),
    ("core.v1.PersistentVolumeClaimSpec", &[("volumeAttributesClassName", 34)]),
    ("core.v1.PersistentVolumeSpec", &[("volumeAttributesClassName", 34)]),
    ("core.v1.PodAffinityTerm", &[("matchLabelKeys", 31), ("mismatchLabelKeys", 31)]),
    ("core.v1.PodSecurityContext", &[("seLinuxChangePolicy", 33), ("supplementalGroupsPolicy", 33)]),
    ("core.v1.PodSpec", &[("evictionResponders", NONE), ("hostUsers", 33), ("hostnameOverride", 35), ("resourceClaims", 34),
        ("resources", 34), ("schedulingGroup", NONE), ("workloadRef", NONE)]),
    ("core.v1.ResourceRequirements", &[("claims", 34)]),
    ("core.v1.SecurityContext", &[("procMount", 33)]),
    ("core.v1.ServiceSpec", &[("trafficDistribution", 31)]),
    ("core.v1.VolumeMount", &[("bindMountOptions", NONE), ("recursiveReadOnly", 31)]),
    ("core.v1.VolumeProjection", &[("clusterTrustBundle", 37), ("podCertificate", 37)]),
    ("resource.v1.DeviceConstraint", &[("distinctAttribute", 36)]),
    ("resource.v1.DeviceSubRequest", &[("capacity", 36), ("tolerations", 36)]),
    ("resource.v1.ExactDeviceRequest", &[("capacity", 36), ("tolerations", 36)]),
    ("storage.v1.CSIDriverSpec", &[("nodeAllocatableUpdatePeriodSeconds", 35)]),
];

pub(super) fn of(type_name: &str) -> Gated {
    BY_TYPE.iter().find(|(name, _)| *name == type_name).map_or(&[], |(_, gated)| gated)
}

/// Hides what the server of this release may drop from a struct, and says whether there was any.
pub(super) fn hide(fields: &mut Map, type_name: &str, gated: Gated, release: u64) -> bool {
    let mut has_hidden = false;
    for (name, on_since) in gated {
        if release < *on_since {
            has_hidden |= hide_field(fields, name);
        }
    }
    has_hidden |= match type_name {
        "core.v1.PodSpec" => hide_in_pod(fields, release),
        // Without its signal the struct would be empty, and is dropped too.
        "core.v1.Container"
            if fields.get("lifecycle").is_some_and(|hooks| hooks.get("stopSignal").is_some()) =>
        {
            hide_field(fields, "lifecycle")
        }
        "core.v1.PersistentVolumeClaimSpec"
            if fields.get("dataSourceRef").is_some_and(|source| source.get("namespace").is_some()) =>
        {
            hide_field(fields, "dataSourceRef")
        }
        _ => false,
    };
    has_hidden
}

fn hide_field(fields: &mut Map, name: &str) -> bool {
    let Some(value) = fields.get_mut(name) else { return false };
    *value = placeholder("gated").into();
    true
}

fn hide_in_pod(spec: &mut Map, release: u64) -> bool {
    if release >= 35 {
        return false;
    }
    let mut has_hidden = false;
    if let Some(Value::List(volumes)) = spec.get_mut("volumes") {
        for volume in volumes.make_mut().iter_mut().filter(|volume| volume.get("image").is_some()) {
            *volume = placeholder("gated").into();
            has_hidden = true;
        }
    }
    // Earlier releases refuse these policies, and later ones know them.
    if release == 34 {
        for container in items(spec, "containers") {
            has_hidden |= hide_field(container, "restartPolicy");
        }
        for container in items(spec, "initContainers") {
            if text(container, "restartPolicy") != "Always" {
                has_hidden |= hide_field(container, "restartPolicy");
            }
        }
    }
    has_hidden
}
