//! What kustomize knows of Kubernetes 1.21.2: which lists merge by key, and which kinds have no namespace.
//!
//! Derived from kustomize, copyright The Kubernetes Authors: see this crate's NOTICE.

use super::shape::{Type, list, map};

/// Whether kustomize takes this exact type to be cluster-scoped. It counts all others as namespaced.
pub(super) fn is_cluster_scoped(api_version: &str, kind: &str) -> bool {
    matches!(
        (api_version, kind),
        (
            "admissionregistration.k8s.io/v1" | "admissionregistration.k8s.io/v1beta1",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration"
        ) | ("apiextensions.k8s.io/v1" | "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition")
            | ("apiregistration.k8s.io/v1" | "apiregistration.k8s.io/v1beta1", "APIService")
            | ("certificates.k8s.io/v1" | "certificates.k8s.io/v1beta1", "CertificateSigningRequest")
            | ("flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema" | "PriorityLevelConfiguration")
            | ("networking.k8s.io/v1" | "networking.k8s.io/v1beta1", "IngressClass")
            | ("node.k8s.io/v1" | "node.k8s.io/v1beta1", "RuntimeClass")
            | ("policy/v1beta1", "PodSecurityPolicy")
            | (
                "rbac.authorization.k8s.io/v1" | "rbac.authorization.k8s.io/v1beta1",
                "ClusterRole" | "ClusterRoleBinding"
            )
            | ("scheduling.k8s.io/v1" | "scheduling.k8s.io/v1beta1", "PriorityClass")
            | (
                "storage.k8s.io/v1" | "storage.k8s.io/v1beta1",
                "CSIDriver" | "CSINode" | "StorageClass" | "VolumeAttachment"
            )
            | ("v1", "ComponentStatus" | "Namespace" | "Node" | "NodeProxyOptions" | "PersistentVolume")
    )
}

pub(super) fn type_of(api_version: &str, kind: &str) -> Option<&'static Type> {
    Some(match (api_version, kind) {
        (
            "admissionregistration.k8s.io/v1" | "admissionregistration.k8s.io/v1beta1",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
        ) => &WEBHOOK_CONFIGURATION,
        ("apiextensions.k8s.io/v1" | "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition")
        | ("apps/v1", "ControllerRevision")
        | ("authentication.k8s.io/v1", "TokenRequest" | "TokenReview")
        | ("authentication.k8s.io/v1beta1", "TokenReview")
        | (
            "authorization.k8s.io/v1" | "authorization.k8s.io/v1beta1",
            "LocalSubjectAccessReview"
            | "SelfSubjectAccessReview"
            | "SelfSubjectRulesReview"
            | "SubjectAccessReview",
        )
        | ("autoscaling/v1", "HorizontalPodAutoscaler" | "Scale")
        | ("autoscaling/v2beta1" | "autoscaling/v2beta2", "HorizontalPodAutoscaler")
        | ("certificates.k8s.io/v1" | "certificates.k8s.io/v1beta1", "CertificateSigningRequest")
        | ("coordination.k8s.io/v1" | "coordination.k8s.io/v1beta1", "Lease")
        | ("discovery.k8s.io/v1" | "discovery.k8s.io/v1beta1", "EndpointSlice")
        | ("events.k8s.io/v1" | "events.k8s.io/v1beta1", "Event")
        | ("extensions/v1beta1", "Ingress")
        | ("flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking.k8s.io/v1", "Ingress" | "IngressClass" | "NetworkPolicy")
        | ("networking.k8s.io/v1beta1", "Ingress" | "IngressClass")
        | ("node.k8s.io/v1" | "node.k8s.io/v1beta1", "RuntimeClass")
        | ("policy/v1beta1", "Eviction" | "PodSecurityPolicy")
        | (
            "rbac.authorization.k8s.io/v1" | "rbac.authorization.k8s.io/v1beta1",
            "ClusterRole" | "ClusterRoleBinding" | "Role" | "RoleBinding",
        )
        | ("scheduling.k8s.io/v1" | "scheduling.k8s.io/v1beta1", "PriorityClass")
        | ("storage.k8s.io/v1", "CSIDriver" | "StorageClass" | "VolumeAttachment")
        | (
            "storage.k8s.io/v1beta1",
            "CSIDriver" | "CSIStorageCapacity" | "StorageClass" | "VolumeAttachment",
        )
        | (
            "v1",
            "Binding" | "ConfigMap" | "Endpoints" | "Event" | "LimitRange" | "PersistentVolume"
            | "ResourceQuota" | "Secret",
        ) => &OBJECT,
        ("apiregistration.k8s.io/v1" | "apiregistration.k8s.io/v1beta1", "APIService")
        | ("policy/v1" | "policy/v1beta1", "PodDisruptionBudget")
        | ("v1", "Namespace" | "PersistentVolumeClaim") => &OBJECT_WITH_STATUS,
        ("apps/v1", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch/v1", "Job")
        | ("v1", "ReplicationController") => &WORKLOAD,
        ("batch/v1" | "batch/v1beta1", "CronJob") => &CRON_JOB,
        ("kustomize.config.k8s.io/v1beta1", "Kustomization") => &KUSTOMIZATION,
        ("storage.k8s.io/v1" | "storage.k8s.io/v1beta1", "CSINode") => &CSI_NODE,
        ("v1", "ComponentStatus") => &COMPONENT_STATUS,
        ("v1", "Node") => &NODE,
        ("v1", "Pod") => &POD,
        ("v1", "PodTemplate") => &POD_TEMPLATE,
        ("v1", "Service") => &SERVICE,
        ("v1", "ServiceAccount") => &SERVICE_ACCOUNT,
        _ => return None,
    })
}

/// The types that other definitions borrow, by their names in Kubernetes' OpenAPI document.
pub(super) fn definition(name: &str) -> Option<&'static Type> {
    Some(match name.strip_prefix("io.k8s.")?.rsplit('.').next()? {
        "ObjectMeta" => &OBJECT_META,
        "Container" => &CONTAINER,
        "EphemeralContainer" => &EPHEMERAL_CONTAINER,
        "Volume" => &VOLUME,
        "PodSpec" => &POD_SPEC,
        "PodTemplateSpec" => &POD_TEMPLATE_SPEC,
        "DaemonSetSpec" | "DeploymentSpec" | "JobSpec" | "ReplicaSetSpec" | "StatefulSetSpec" => {
            &WORKLOAD_SPEC
        }
        "JobTemplateSpec" => &JOB_TEMPLATE_SPEC,
        "CronJobSpec" => &CRON_JOB_SPEC,
        "ServiceSpec" => &SERVICE_SPEC,
        _ => return None,
    })
}

const OBJECT_META: Type =
    map(&[("finalizers", &list(&[], None)), ("ownerReferences", &list(&["uid"], None))]);
const WEBHOOK_CONFIGURATION: Type = map(&[("metadata", &OBJECT_META), ("webhooks", &list(&["name"], None))]);
const OBJECT: Type = map(&[("metadata", &OBJECT_META)]);
const STATUS: Type = map(&[("conditions", &list(&["type"], None))]);
const OBJECT_WITH_STATUS: Type = map(&[("metadata", &OBJECT_META), ("status", &STATUS)]);
const CONTAINER: Type = map(&[
    ("env", &list(&["name"], None)),
    ("ports", &list(&["containerPort", "protocol"], None)),
    ("volumeDevices", &list(&["devicePath"], None)),
    ("volumeMounts", &list(&["mountPath"], None)),
]);
const EPHEMERAL_CONTAINER: Type = map(&[
    ("env", &list(&["name"], None)),
    ("volumeDevices", &list(&["devicePath"], None)),
    ("volumeMounts", &list(&["mountPath"], None)),
]);
const EPHEMERAL_VOLUME_SOURCE: Type = map(&[("volumeClaimTemplate", &OBJECT)]);
const VOLUME: Type = map(&[("ephemeral", &EPHEMERAL_VOLUME_SOURCE)]);
const POD_SPEC: Type = map(&[
    ("containers", &list(&["name"], Some(&CONTAINER))),
    ("ephemeralContainers", &list(&["name"], Some(&EPHEMERAL_CONTAINER))),
    ("hostAliases", &list(&["ip"], None)),
    ("imagePullSecrets", &list(&["name"], None)),
    ("initContainers", &list(&["name"], Some(&CONTAINER))),
    ("topologySpreadConstraints", &list(&["topologyKey", "whenUnsatisfiable"], None)),
    ("volumes", &list(&["name"], Some(&VOLUME))),
]);
const POD_TEMPLATE_SPEC: Type = map(&[("metadata", &OBJECT_META), ("spec", &POD_SPEC)]);
const WORKLOAD_SPEC: Type = map(&[("template", &POD_TEMPLATE_SPEC)]);
const WORKLOAD: Type = map(&[("metadata", &OBJECT_META), ("spec", &WORKLOAD_SPEC), ("status", &STATUS)]);
const JOB_TEMPLATE_SPEC: Type = map(&[("metadata", &OBJECT_META), ("spec", &WORKLOAD_SPEC)]);
const CRON_JOB_SPEC: Type = map(&[("jobTemplate", &JOB_TEMPLATE_SPEC)]);
const CRON_JOB: Type = map(&[("metadata", &OBJECT_META), ("spec", &CRON_JOB_SPEC)]);
const KUSTOMIZATION: Type =
    map(&[("configMapGenerator", &list(&["name"], None)), ("secretGenerator", &list(&["name"], None))]);
const CSI_NODE_SPEC: Type = map(&[("drivers", &list(&["name"], None))]);
const CSI_NODE: Type = map(&[("metadata", &OBJECT_META), ("spec", &CSI_NODE_SPEC)]);
const COMPONENT_STATUS: Type = map(&[("conditions", &list(&["type"], None)), ("metadata", &OBJECT_META)]);
const NODE_SPEC: Type = map(&[("podCIDRs", &list(&[], None))]);
const NODE_STATUS: Type =
    map(&[("addresses", &list(&["type"], None)), ("conditions", &list(&["type"], None))]);
const NODE: Type = map(&[("metadata", &OBJECT_META), ("spec", &NODE_SPEC), ("status", &NODE_STATUS)]);
const POD_STATUS: Type = map(&[("conditions", &list(&["type"], None)), ("podIPs", &list(&["ip"], None))]);
const POD: Type = map(&[("metadata", &OBJECT_META), ("spec", &POD_SPEC), ("status", &POD_STATUS)]);
const POD_TEMPLATE: Type = map(&[("metadata", &OBJECT_META), ("template", &POD_TEMPLATE_SPEC)]);
const SERVICE_SPEC: Type = map(&[("ports", &list(&["port", "protocol"], None))]);
const SERVICE: Type = map(&[("metadata", &OBJECT_META), ("spec", &SERVICE_SPEC), ("status", &STATUS)]);
const SERVICE_ACCOUNT: Type = map(&[("metadata", &OBJECT_META), ("secrets", &list(&["name"], None))]);
