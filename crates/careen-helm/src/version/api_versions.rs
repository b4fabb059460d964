//! The API versions that Helm reports when it has no cluster. They are those of its Kubernetes client.

use std::ops::RangeInclusive;

use careen_yaml::Text;

use super::Rules;

impl Rules {
    /// What `.Capabilities.APIVersions` holds before `--api-versions` adds to it, in Helm's order.
    pub(crate) fn api_versions(&self) -> Vec<Text> {
        let mut names = Vec::with_capacity(API_VERSIONS.len() + OTHERS.len());
        for name in API_VERSIONS {
            if self.client_minor >= first_minor(name) && self.client_minor <= last_minor(name) {
                names.push(Text::new_static(name));
            }
            for other in &OTHERS {
                if other.after == name && other.minors.contains(&self.client_minor) {
                    names.push(Text::new_static(other.name));
                }
            }
        }
        names
    }
}

/// The first minor version of the client that has `name`, which is one of [`API_VERSIONS`].
fn first_minor(name: &str) -> u64 {
    match name {
        "resource.k8s.io/v1alpha3" => 31,
        "coordination.k8s.io/v1alpha2" | "resource.k8s.io/v1beta1" => 32,
        "resource.k8s.io/v1beta2" => 33,
        "resource.k8s.io/v1" => 34,
        "storagemigration.k8s.io/v1beta1" => 35,
        "scheduling.k8s.io/v1alpha2" => 36,
        _ => 0,
    }
}

/// The last minor version of the client that has it.
fn last_minor(name: &str) -> u64 {
    if name == "scheduling.k8s.io/v1alpha2" { 36 } else { u64::MAX }
}

/// An API version that Helm 4.2.0 lacks.
struct Other {
    name: &'static str,
    /// The entry of [`API_VERSIONS`] that it follows.
    after: &'static str,
    /// The minor versions of the client that have it.
    minors: RangeInclusive<u64>,
}

const OTHERS: [Other; 10] = [
    Other { name: "autoscaling/v2beta1", after: "autoscaling/v2", minors: 29..=35 },
    Other { name: "autoscaling/v2beta2", after: "autoscaling/v2", minors: 29..=35 },
    Other { name: "coordination.k8s.io/v1alpha1", after: "certificates.k8s.io/v1alpha1", minors: 31..=31 },
    Other {
        name: "lifecycle.k8s.io/v1alpha1",
        after: "flowcontrol.apiserver.k8s.io/v1beta3",
        minors: 37..=37,
    },
    Other { name: "networking.k8s.io/v1alpha1", after: "networking.k8s.io/v1", minors: 29..=33 },
    Other { name: "resource.k8s.io/v1alpha2", after: "resource.k8s.io/v1alpha3", minors: 29..=30 },
    Other { name: "scheduling.k8s.io/v1alpha1", after: "resource.k8s.io/v1alpha3", minors: 29..=35 },
    Other { name: "scheduling.k8s.io/v1alpha3", after: "resource.k8s.io/v1alpha3", minors: 37..=37 },
    Other { name: "storagemigration.k8s.io/v1alpha1", after: "storage.k8s.io/v1alpha1", minors: 30..=34 },
    Other { name: "storagemigration.k8s.io/v1", after: "storage.k8s.io/v1alpha1", minors: 37..=37 },
];

/// The API versions that Helm 4.2.0 reports, in its order.
pub const API_VERSIONS: [&str; 55] = [
    "v1",
    "admissionregistration.k8s.io/v1",
    "admissionregistration.k8s.io/v1alpha1",
    "admissionregistration.k8s.io/v1beta1",
    "internal.apiserver.k8s.io/v1alpha1",
    "apps/v1",
    "apps/v1beta1",
    "apps/v1beta2",
    "authentication.k8s.io/v1",
    "authentication.k8s.io/v1alpha1",
    "authentication.k8s.io/v1beta1",
    "authorization.k8s.io/v1",
    "authorization.k8s.io/v1beta1",
    "autoscaling/v1",
    "autoscaling/v2",
    "batch/v1",
    "batch/v1beta1",
    "certificates.k8s.io/v1",
    "certificates.k8s.io/v1beta1",
    "certificates.k8s.io/v1alpha1",
    "coordination.k8s.io/v1alpha2",
    "coordination.k8s.io/v1beta1",
    "coordination.k8s.io/v1",
    "discovery.k8s.io/v1",
    "discovery.k8s.io/v1beta1",
    "events.k8s.io/v1",
    "events.k8s.io/v1beta1",
    "extensions/v1beta1",
    "flowcontrol.apiserver.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1beta1",
    "flowcontrol.apiserver.k8s.io/v1beta2",
    "flowcontrol.apiserver.k8s.io/v1beta3",
    "networking.k8s.io/v1",
    "networking.k8s.io/v1beta1",
    "node.k8s.io/v1",
    "node.k8s.io/v1alpha1",
    "node.k8s.io/v1beta1",
    "policy/v1",
    "policy/v1beta1",
    "rbac.authorization.k8s.io/v1",
    "rbac.authorization.k8s.io/v1beta1",
    "rbac.authorization.k8s.io/v1alpha1",
    "resource.k8s.io/v1",
    "resource.k8s.io/v1beta2",
    "resource.k8s.io/v1beta1",
    "resource.k8s.io/v1alpha3",
    "scheduling.k8s.io/v1alpha2",
    "scheduling.k8s.io/v1beta1",
    "scheduling.k8s.io/v1",
    "storage.k8s.io/v1beta1",
    "storage.k8s.io/v1",
    "storage.k8s.io/v1alpha1",
    "storagemigration.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1",
];
