//! The APIs that a Kubernetes release serves by default.

/// The minor releases that serve an API, its group and version, and its kinds.
type Row = (std::ops::RangeInclusive<u64>, &'static str, &'static str);

const STILL: u64 = u64::MAX;

/// The last minor release that the rows take account of.
const NEWEST: u64 = 37;

/// It starts at 1.22, which removed the betas of most core kinds. Betas that came after 1.23 are
/// off by default, apart from new versions of those that were on.
#[rustfmt::skip]
const ROWS: &[Row] = &[
    (0..=STILL, "v1", "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume \
        PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount"),
    (0..=STILL, "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
    (30..=STILL, "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"),
    (36..=STILL, "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"),
    (0..=STILL, "apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    (0..=STILL, "apiregistration.k8s.io/v1", "APIService"),
    (0..=STILL, "apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    (0..=STILL, "authentication.k8s.io/v1", "TokenReview"),
    (28..=STILL, "authentication.k8s.io/v1", "SelfSubjectReview"),
    (0..=STILL, "authorization.k8s.io/v1",
        "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"),
    (0..=STILL, "autoscaling/v1", "HorizontalPodAutoscaler"),
    (23..=STILL, "autoscaling/v2", "HorizontalPodAutoscaler"),
    (0..=24, "autoscaling/v2beta1", "HorizontalPodAutoscaler"),
    (0..=25, "autoscaling/v2beta2", "HorizontalPodAutoscaler"),
    (0..=STILL, "batch/v1", "CronJob Job"),
    (0..=24, "batch/v1beta1", "CronJob"),
    (0..=STILL, "certificates.k8s.io/v1", "CertificateSigningRequest"),
    (37..=STILL, "certificates.k8s.io/v1", "ClusterTrustBundle PodCertificateRequest"),
    (0..=STILL, "coordination.k8s.io/v1", "Lease"),
    (0..=STILL, "discovery.k8s.io/v1", "EndpointSlice"),
    (0..=24, "discovery.k8s.io/v1beta1", "EndpointSlice"),
    (0..=STILL, "events.k8s.io/v1", "Event"),
    (0..=24, "events.k8s.io/v1beta1", "Event"),
    (29..=STILL, "flowcontrol.apiserver.k8s.io/v1", "FlowSchema PriorityLevelConfiguration"),
    (0..=25, "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration"),
    (23..=28, "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration"),
    (26..=31, "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration"),
    (0..=STILL, "networking.k8s.io/v1", "Ingress IngressClass NetworkPolicy"),
    (33..=STILL, "networking.k8s.io/v1", "IPAddress ServiceCIDR"),
    (0..=STILL, "node.k8s.io/v1", "RuntimeClass"),
    (0..=24, "node.k8s.io/v1beta1", "RuntimeClass"),
    (0..=STILL, "policy/v1", "PodDisruptionBudget"),
    (0..=24, "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"),
    (0..=STILL, "rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"),
    (34..=STILL, "resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"),
    (37..=STILL, "resource.k8s.io/v1", "DeviceTaintRule"),
    (0..=STILL, "scheduling.k8s.io/v1", "PriorityClass"),
    (0..=STILL, "storage.k8s.io/v1", "CSIDriver CSINode StorageClass VolumeAttachment"),
    (24..=STILL, "storage.k8s.io/v1", "CSIStorageCapacity"),
    (34..=STILL, "storage.k8s.io/v1", "VolumeAttributesClass"),
    (0..=26, "storage.k8s.io/v1beta1", "CSIStorageCapacity"),
    (37..=STILL, "storagemigration.k8s.io/v1", "StorageVersionMigration"),
];

/// The kinds of those rows that live in no namespace.
const CLUSTER_SCOPED: &str = "APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding \
    ClusterTrustBundle ComponentStatus CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress \
    IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node \
    PersistentVolume PodSecurityPolicy PriorityClass PriorityLevelConfiguration ResourceSlice RuntimeClass \
    SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass StorageVersionMigration \
    SubjectAccessReview TokenReview ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
    ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass";

/// Whether a built-in kind lives in a namespace, be it served or not. `None` for any other kind.
pub fn is_namespaced(group: &str, kind: &str) -> Option<bool> {
    // `extensions` once had kinds of several groups.
    let is_in_group = |version: &str| group == "extensions" || has_group(version, group);
    let lists = |kinds: &str| kinds.contains(kind) && kinds.split(' ').any(|known| known == kind);
    let is_known = ROWS.iter().any(|(_, version, kinds)| is_in_group(version) && lists(kinds));
    is_known.then(|| !lists(CLUSTER_SCOPED))
}

/// Each group and version that Kubernetes 1.`minor` serves, with each of its kinds.
pub fn served_by(minor: u64) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = ROWS.iter().filter(move |(releases, ..)| releases.contains(&minor));
    rows.flat_map(|(_, version, kinds)| kinds.split(' ').map(|kind| (*version, kind)))
}

/// Whether Kubernetes itself decides what is served in the group of `api`, so that no CRD can.
pub fn is_built_in(api: &str) -> bool {
    let group = api.split('/').next().unwrap_or(api);
    group == "extensions"
        || group == "v1"
        || (!group.is_empty() && ROWS.iter().any(|(_, version, _)| has_group(version, group)))
}

/// Whether the `apiVersion` of a row is of `group`.
fn has_group(api_version: &str, group: &str) -> bool {
    if group.is_empty() {
        return api_version == "v1";
    }
    api_version.as_bytes().get(group.len()) == Some(&b'/') && api_version.starts_with(group)
}

/// Whether a Kubernetes release serves a built-in kind in one API version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Availability {
    Served,
    /// `last` is the last minor release to serve it, if that is known.
    Deprecated {
        last: Option<u64>,
    },
    /// An alpha or beta that a cluster may have switched on, or a kind that may be newer than this list.
    Optional,
    Unserved,
}

/// The version to move an object to from `api_version`: the newest of its kind that the release serves and keeps.
pub fn successor(api_version: &str, kind: &str, minor: u64) -> Option<&'static str> {
    let group = |version: &'_ str| version.split_once('/').map(|(group, _)| group.to_owned());
    let rows = ROWS.iter().filter(|(releases, version, kinds)| {
        // The kinds of `extensions` went to other groups.
        let is_related = api_version.starts_with("extensions/") || group(version) == group(api_version);
        is_related
            && *version != api_version
            && releases.contains(&minor)
            && kinds.split(' ').any(|known| known == kind)
    });
    rows.max_by_key(|(releases, ..)| (*releases.end(), *releases.start())).map(|(_, version, _)| *version)
}

/// `None` where the group is not built in.
pub fn availability(api_version: &str, kind: &str, minor: u64) -> Option<Availability> {
    let group = |version: &str| version.split_once('/').map_or(0, |(group, _)| group.len());
    let in_group = |version: &str| version[..group(version)] == api_version[..group(api_version)];
    let rows = ROWS.iter().filter(|(_, version, _)| in_group(version));
    if rows.clone().next().is_none() && !api_version.starts_with("extensions/") {
        return None;
    }
    let rows = rows.filter(|(.., kinds)| kinds.split(' ').any(|known| known == kind));
    let is_stable = !api_version.contains("alpha") && !api_version.contains("beta");
    Some(match rows.clone().find(|(_, version, _)| *version == api_version) {
        Some((releases, ..)) if !releases.contains(&minor) => Availability::Unserved,
        Some((releases, ..)) if *releases.end() != STILL => {
            Availability::Deprecated { last: Some(*releases.end()) }
        }
        Some(_) if kind == "Endpoints" && minor >= 33 => Availability::Deprecated { last: None },
        Some(_) => Availability::Served,
        // The betas of the kinds that were stable by 1.22 went with that release.
        None if rows.clone().any(|(releases, ..)| *releases.start() == 0)
            || api_version.starts_with("extensions/") =>
        {
            if minor < 22 {
                Availability::Deprecated { last: None }
            } else {
                Availability::Unserved
            }
        }
        None if is_stable && minor <= NEWEST => Availability::Unserved,
        None => Availability::Optional,
    })
}
