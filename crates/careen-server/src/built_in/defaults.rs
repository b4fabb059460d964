//! What the server fills in as it decodes each type.
//!
//! The fields of a struct are decoded first, so a defaulter that adds a struct fills that in too.

use careen_kube::is_placeholder_in;
use careen_yaml::{Map, Value};

use super::base64;
use crate::Quantity;

/// Takes the fields of a struct, and the minor release.
pub(super) type Defaulter = fn(&mut Map, u64);

const FILE_MODE: i64 = 0o644;
const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

#[rustfmt::skip]
pub(super) const BY_TYPE: &[(&str, Defaulter)] = &[
    ("admissionregistration.v1.MatchResources", |it, _| matching(it)),
    ("admissionregistration.v1.MutatingAdmissionPolicySpec", |it, _| fill(it, "failurePolicy", "Fail")),
    ("admissionregistration.v1.MutatingWebhook", |it, _| { webhook(it); fill(it, "reinvocationPolicy", "Never") }),
    ("admissionregistration.v1.NamedRuleWithOperations", |it, _| fill(it, "scope", "*")),
    ("admissionregistration.v1.RuleWithOperations", |it, _| fill(it, "scope", "*")),
    ("admissionregistration.v1.ServiceReference", |it, _| fill(it, "port", 443_i64)),
    ("admissionregistration.v1.ValidatingAdmissionPolicySpec", |it, _| fill(it, "failurePolicy", "Fail")),
    ("admissionregistration.v1.ValidatingWebhook", |it, _| webhook(it)),
    ("apiregistration.v1.ServiceReference", |it, _| fill(it, "port", 443_i64)),
    ("apps.v1.DaemonSetSpec", daemon_set),
    ("apps.v1.DeploymentSpec", deployment),
    ("apps.v1.ReplicaSetSpec", |it, _| fill(it, "replicas", 1_i64)),
    ("apps.v1.StatefulSetSpec", stateful_set),
    ("autoscaling.v1.HorizontalPodAutoscalerSpec", |it, _| fill(it, "minReplicas", 1_i64)),
    ("autoscaling.v2.HorizontalPodAutoscalerBehavior", scaling_behavior),
    ("autoscaling.v2.HorizontalPodAutoscalerSpec", autoscaler),
    ("batch.v1.CronJobSpec", cron_job),
    ("batch.v1.Job", job),
    ("batch.v1.PodFailurePolicyOnPodConditionsPattern", |it, _| fill_text(it, "status", "True")),
    ("core.v1.AzureDiskVolumeSource", |it, _| fill(it, "readOnly", false)),
    ("core.v1.ConfigMapVolumeSource", |it, _| fill(it, "defaultMode", FILE_MODE)),
    ("core.v1.Container", container),
    ("core.v1.DownwardAPIVolumeSource", |it, _| fill(it, "defaultMode", FILE_MODE)),
    ("core.v1.EndpointPort", |it, _| fill(it, "protocol", "TCP")),
    ("core.v1.GRPCAction", |it, _| fill(it, "service", "")),
    ("core.v1.HTTPGetAction", |it, _| { fill(it, "path", "/"); fill(it, "scheme", "HTTP") }),
    ("core.v1.HostPathVolumeSource", |it, _| fill(it, "type", "")),
    ("core.v1.ImageVolumeSource", |it, _| fill(it, "pullPolicy", pull_policy(text(it, "reference")))),
    ("core.v1.LimitRangeItem", limit_range_item),
    ("core.v1.Namespace", namespace),
    ("core.v1.ObjectFieldSelector", |it, _| fill(it, "apiVersion", "v1")),
    ("core.v1.PersistentVolumeClaim", claim),
    ("core.v1.PersistentVolumeClaimSpec", |it, _| fill(it, "volumeMode", "Filesystem")),
    ("core.v1.PersistentVolumeSpec", volume),
    ("core.v1.Pod", pod),
    ("core.v1.PodSpec", pod_spec),
    ("core.v1.Probe", probe),
    ("core.v1.ProjectedVolumeSource", |it, _| fill(it, "defaultMode", FILE_MODE)),
    ("core.v1.ReplicationControllerSpec", replication_controller),
    ("core.v1.ResourceQuotaSpec", |it, _| round(it, &["hard"])),
    ("core.v1.ResourceRequirements", |it, _| round(it, &["limits", "requests"])),
    ("core.v1.Secret", |it, _| { fill(it, "type", "Opaque"); fold_string_data(it) }),
    ("core.v1.SecretVolumeSource", |it, _| fill(it, "defaultMode", FILE_MODE)),
    ("core.v1.ServiceAccountTokenProjection", |it, _| fill(it, "expirationSeconds", 3600_i64)),
    ("core.v1.ServicePort", service_port),
    ("core.v1.ServiceSpec", service),
    ("core.v1.Volume", pod_volume),
    ("core.v1.VolumeResourceRequirements", |it, _| round(it, &["limits", "requests"])),
    ("discovery.v1.EndpointPort", |it, _| { fill(it, "name", ""); fill(it, "protocol", "TCP") }),
    ("flowcontrol.v1.ExemptPriorityLevelConfiguration", |it, _| shares(it, 0)),
    ("flowcontrol.v1.FlowSchemaSpec", |it, _| fill_number(it, "matchingPrecedence", 1000)),
    ("flowcontrol.v1.LimitedPriorityLevelConfiguration", |it, _| shares(it, 30)),
    ("flowcontrol.v1.QueuingConfiguration", queuing),
    ("networking.v1.IngressClassParametersReference", |it, _| fill(it, "scope", "Cluster")),
    ("networking.v1.NetworkPolicyPort", |it, _| fill(it, "protocol", "TCP")),
    ("networking.v1.NetworkPolicySpec", network_policy),
    ("rbac.v1.RoleRef", |it, _| fill_text(it, "apiGroup", RBAC_GROUP)),
    ("rbac.v1.Subject", subject),
    ("resource.v1.DeviceSubRequest", device_request),
    ("resource.v1.DeviceToleration", |it, _| fill(it, "operator", "Equal")),
    ("resource.v1.ExactDeviceRequest", device_request),
    ("scheduling.v1.PriorityClass", |it, _| fill(it, "preemptionPolicy", "PreemptLowerPriority")),
    ("storage.v1.CSIDriverSpec", csi_driver),
    ("storage.v1.StorageClass", storage_class),
];

pub(super) fn of(type_name: &str) -> Option<Defaulter> {
    BY_TYPE.iter().find(|(name, _)| *name == type_name).map(|(_, defaulter)| *defaulter)
}

pub(super) fn fill(fields: &mut Map, name: &str, default: impl Into<Value>) {
    if !fields.contains_key(name) {
        fields.insert(name, default);
    }
}

/// For a field that is written even when it is empty.
fn fill_text(fields: &mut Map, name: &str, default: &str) {
    if text(fields, name).is_empty() {
        fields.insert(name, default);
    }
}

/// For a field that is written even when it is zero.
fn fill_number(fields: &mut Map, name: &str, default: i64) {
    if fields.get(name).is_none_or(|number| *number == Value::Int(0)) {
        fields.insert(name, default);
    }
}

pub(super) fn text<'m>(fields: &'m Map, name: &str) -> &'m str {
    fields.get(name).and_then(Value::as_str).unwrap_or_default()
}

/// The struct or map in a field, made if it is absent. `None` where a placeholder stands for it.
pub(super) fn inner<'m>(fields: &'m mut Map, name: &str) -> Option<&'m mut Map> {
    fill(fields, name, Map::new());
    fields.get_mut(name)?.as_map_mut()
}

/// The structs in a list.
pub(super) fn items<'m>(fields: &'m mut Map, name: &str) -> impl Iterator<Item = &'m mut Map> + use<'m> {
    let items = match fields.get_mut(name) {
        Some(Value::List(items)) => items.make_mut(),
        _ => &mut [],
    };
    items.iter_mut().filter_map(Value::as_map_mut)
}

fn round(fields: &mut Map, resource_lists: &[&str]) {
    for name in resource_lists {
        let Some(amounts) = fields.get_mut(name).and_then(Value::as_map_mut) else { continue };
        for (_, written) in amounts.iter_mut() {
            if let Some(amount) = Quantity::of(written).filter(|amount| !amount.is_whole()) {
                *written = amount.rounded_to_millis().to_string().into();
            }
        }
    }
}

/// Gives the map `to` each entry of the map `from` that it lacks.
fn fill_entries(fields: &mut Map, to: &str, from: &str) {
    if let Some(Value::Map(defaults)) = fields.get(from).cloned()
        && let Some(entries) = inner(fields, to)
    {
        let own = std::mem::replace(entries, defaults);
        entries.extend(own);
    }
}

fn deployment(spec: &mut Map, _: u64) {
    fill(spec, "replicas", 1_i64);
    fill(spec, "revisionHistoryLimit", 10_i64);
    fill(spec, "progressDeadlineSeconds", 600_i64);
    if let Some(rolling) = inner(spec, "strategy").and_then(rolling_update) {
        fill(rolling, "maxUnavailable", "25%");
        fill(rolling, "maxSurge", "25%");
    }
}

fn daemon_set(spec: &mut Map, _: u64) {
    fill(spec, "revisionHistoryLimit", 10_i64);
    if let Some(rolling) = inner(spec, "updateStrategy").and_then(rolling_update) {
        fill(rolling, "maxUnavailable", 1_i64);
        fill(rolling, "maxSurge", 0_i64);
    } else if let Some(unused) =
        inner(spec, "updateStrategy").and_then(|it| it.get_mut("rollingUpdate")?.as_map_mut())
    {
        fill(unused, "maxUnavailable", 0_i64);
        fill(unused, "maxSurge", 0_i64);
    }
}

fn rolling_update(strategy: &mut Map) -> Option<&mut Map> {
    fill(strategy, "type", "RollingUpdate");
    if text(strategy, "type") == "RollingUpdate" { inner(strategy, "rollingUpdate") } else { None }
}

fn stateful_set(spec: &mut Map, release: u64) {
    fill(spec, "replicas", 1_i64);
    fill(spec, "revisionHistoryLimit", 10_i64);
    fill(spec, "podManagementPolicy", "OrderedReady");
    if let Some(retention) = inner(spec, "persistentVolumeClaimRetentionPolicy") {
        fill(retention, "whenDeleted", "Retain");
        fill(retention, "whenScaled", "Retain");
    }
    // A type that is spelt out gets no `rollingUpdate`.
    if let Some(strategy) = inner(spec, "updateStrategy")
        && (!strategy.contains_key("type") || strategy.contains_key("rollingUpdate"))
        && let Some(rolling) = rolling_update(strategy)
    {
        fill(rolling, "partition", 0_i64);
        if release >= 37 {
            fill(rolling, "maxUnavailable", 1_i64);
        }
    }
}

fn replication_controller(spec: &mut Map, _: u64) {
    fill(spec, "replicas", 1_i64);
    if let Some(labels) =
        spec.get("template").and_then(|template| template["metadata"].get("labels")).cloned()
    {
        fill(spec, "selector", labels);
    }
}

/// The template of a CronJob gets none of these.
fn job(job: &mut Map, release: u64) {
    let labels = job.get("spec").and_then(|spec| spec["template"]["metadata"].get("labels")).cloned();
    if let (Some(labels), Some(metadata)) = (labels, inner(job, "metadata")) {
        fill(metadata, "labels", labels);
    }
    let Some(spec) = inner(job, "spec") else { return };
    if !spec.contains_key("parallelism") {
        fill(spec, "completions", 1_i64);
    }
    fill(spec, "parallelism", 1_i64);
    let backoff_limit = if spec.contains_key("backoffLimitPerIndex") { i32::MAX.into() } else { 6_i64 };
    fill(spec, "backoffLimit", backoff_limit);
    fill(spec, "completionMode", "NonIndexed");
    fill(spec, "suspend", false);
    fill(spec, "manualSelector", false);
    if release >= 29 {
        let policy = if spec.contains_key("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" };
        fill(spec, "podReplacementPolicy", policy);
    }
}

fn cron_job(spec: &mut Map, _: u64) {
    fill(spec, "concurrencyPolicy", "Allow");
    fill(spec, "suspend", false);
    fill(spec, "successfulJobsHistoryLimit", 3_i64);
    fill(spec, "failedJobsHistoryLimit", 1_i64);
}

fn autoscaler(spec: &mut Map, _: u64) {
    fill(spec, "minReplicas", 1_i64);
    fill(spec, "metrics", cpu_metrics(80_i64.into()));
}

/// The `metrics` of an autoscaler that aims at a percentage of CPU.
pub(super) fn cpu_metrics(percentage: Value) -> Value {
    let target = Map::from_iter([("type", "Utilization".into()), ("averageUtilization", percentage)]);
    let resource = Map::from_iter([("name", Value::from("cpu")), ("target", target.into())]);
    let metric = Map::from_iter([("type", Value::from("Resource")), ("resource", resource.into())]);
    vec![metric.into()].into()
}

fn scaling_behavior(behavior: &mut Map, _: u64) {
    let policy = |unit: &str, amount: i64| -> Value {
        Map::from_iter([
            ("type", Value::from(unit)),
            ("value", amount.into()),
            ("periodSeconds", 15_i64.into()),
        ])
        .into()
    };
    if let Some(up) = inner(behavior, "scaleUp") {
        fill(up, "selectPolicy", "Max");
        fill(up, "stabilizationWindowSeconds", 0_i64);
        fill(up, "policies", vec![policy("Pods", 4), policy("Percent", 100)]);
    }
    if let Some(down) = inner(behavior, "scaleDown") {
        fill(down, "selectPolicy", "Max");
        fill(down, "policies", vec![policy("Percent", 100)]);
    }
}

/// A template gets none of these.
fn pod(pod: &mut Map, _: u64) {
    let Some(spec) = inner(pod, "spec") else { return };
    fill(spec, "enableServiceLinks", true);
    let uses_host_network = spec.get("hostNetwork") == Some(&true.into());
    for list in ["containers", "initContainers"] {
        for container in items(spec, list) {
            if let Some(resources) = inner(container, "resources") {
                fill_entries(resources, "requests", "limits");
            }
            for port in items(container, "ports").filter(|_| uses_host_network) {
                fill(port, "hostPort", port.get("containerPort").cloned().unwrap_or_default());
            }
        }
    }
}

fn pod_spec(spec: &mut Map, _: u64) {
    fill(spec, "dnsPolicy", "ClusterFirst");
    fill(spec, "restartPolicy", "Always");
    fill(spec, "schedulerName", "default-scheduler");
    fill(spec, "securityContext", Map::new());
    fill(spec, "terminationGracePeriodSeconds", 30_i64);
    if spec.get("terminationGracePeriodSeconds").and_then(Value::as_i64).is_some_and(i64::is_negative) {
        spec.insert("terminationGracePeriodSeconds", 1_i64);
    }
    // These are two names for one field.
    if let Some(account) = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned() {
        spec.insert("serviceAccountName", account.clone());
        spec.insert("serviceAccount", account);
    }
}

fn container(container: &mut Map, _: u64) {
    fill(container, "imagePullPolicy", pull_policy(text(container, "image")));
    fill(container, "terminationMessagePath", "/dev/termination-log");
    fill(container, "terminationMessagePolicy", "File");
}

/// `Always` for the tag `latest`, be it written or implied. An image that cannot be parsed has no tag.
fn pull_policy(image: &str) -> &'static str {
    let (tagged, digest) = image.split_once('@').unwrap_or((image, ""));
    let (name, is_latest) = match tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')) {
        Some((name, tag)) => (name, tag == "latest"),
        None => (tagged, digest.is_empty()),
    };
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && word.ends_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c))
    };
    // Only a registry may have capitals.
    let path = name.split_once('/').map_or(name, |(_, path)| path);
    let is_parsed = name.split('/').all(is_word) && !path.contains(|c: char| c.is_uppercase() || c == ':');
    if is_latest && is_parsed { "Always" } else { "IfNotPresent" }
}

fn probe(probe: &mut Map, _: u64) {
    fill(probe, "timeoutSeconds", 1_i64);
    fill(probe, "periodSeconds", 10_i64);
    fill(probe, "successThreshold", 1_i64);
    fill(probe, "failureThreshold", 3_i64);
}

fn pod_volume(volume: &mut Map, _: u64) {
    if volume.keys().all(|name| name == "name") {
        volume.insert("emptyDir", Map::new());
    }
}

fn claim(claim: &mut Map, _: u64) {
    // A StatefulSet's templates get these, whatever was written.
    claim.insert("apiVersion", "v1");
    claim.insert("kind", "PersistentVolumeClaim");
}

fn volume(spec: &mut Map, _: u64) {
    fill(spec, "persistentVolumeReclaimPolicy", "Retain");
    fill(spec, "volumeMode", "Filesystem");
    round(spec, &["capacity"]);
}

fn storage_class(class: &mut Map, _: u64) {
    fill(class, "reclaimPolicy", "Delete");
    fill(class, "volumeBindingMode", "Immediate");
}

fn csi_driver(spec: &mut Map, release: u64) {
    fill(spec, "attachRequired", true);
    fill(spec, "fsGroupPolicy", "ReadWriteOnceWithFSType");
    fill(spec, "volumeLifecycleModes", vec!["Persistent".into()]);
    for switch in ["podInfoOnMount", "storageCapacity", "requiresRepublish", "seLinuxMount"] {
        fill(spec, switch, false);
    }
    if release >= 37 {
        fill(spec, "preventPodSchedulingIfMissing", false);
    }
}

/// Moves a Secret's `stringData` into its `data`. A placeholder stays one.
pub(super) fn fold_string_data(secret: &mut Map) {
    let Some(Value::Map(plain)) = secret.get("stringData").cloned() else { return };
    let Some(data) = inner(secret, "data") else { return };
    data.extend(plain.into_iter().map(|(key, value)| match value.as_str() {
        Some(text) if !is_placeholder_in(text) => (key, base64::encode(text.as_bytes()).into()),
        _ => (key, value),
    }));
    secret.remove("stringData");
}

fn namespace(namespace: &mut Map, _: u64) {
    let Some(metadata) = inner(namespace, "metadata") else { return };
    if let Some(name) = metadata.get("name").cloned()
        && let Some(labels) = inner(metadata, "labels")
    {
        labels.insert("kubernetes.io/metadata.name", name);
    }
}

fn limit_range_item(item: &mut Map, _: u64) {
    round(item, &["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"]);
    if text(item, "type") == "Container" {
        fill_entries(item, "default", "max");
        fill_entries(item, "defaultRequest", "default");
        fill_entries(item, "defaultRequest", "min");
    }
}

fn service(spec: &mut Map, _: u64) {
    fill(spec, "type", "ClusterIP");
    fill(spec, "sessionAffinity", "None");
    match text(spec, "sessionAffinity") {
        "None" => _ = spec.remove("sessionAffinityConfig"),
        "ClientIP" => {
            if let Some(client) =
                inner(spec, "sessionAffinityConfig").and_then(|config| inner(config, "clientIP"))
            {
                fill(client, "timeoutSeconds", 10_800_i64);
            }
        }
        _ => {}
    }
    if is_externally_accessible(spec) {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if text(spec, "type") != "ExternalName" {
        fill(spec, "internalTrafficPolicy", "Cluster");
    }
    if text(spec, "type") == "LoadBalancer" {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
}

pub(super) fn is_externally_accessible(service_spec: &Map) -> bool {
    match text(service_spec, "type") {
        "LoadBalancer" | "NodePort" => true,
        "ClusterIP" => service_spec.contains_key("externalIPs"),
        _ => false,
    }
}

fn service_port(port: &mut Map, _: u64) {
    if port.get("targetPort").is_none_or(|target| *target == Value::Int(0) || target.as_str() == Some("")) {
        port.insert("targetPort", port.get("port").cloned().unwrap_or_default());
    }
}

fn network_policy(spec: &mut Map, _: u64) {
    let mut directions = vec!["Ingress".into()];
    if spec.contains_key("egress") {
        directions.push("Egress".into());
    }
    fill(spec, "policyTypes", directions);
}

fn subject(subject: &mut Map, _: u64) {
    if matches!(text(subject, "kind"), "User" | "Group") {
        fill(subject, "apiGroup", RBAC_GROUP);
    }
}

fn matching(fields: &mut Map) {
    fill(fields, "matchPolicy", "Equivalent");
    fill(fields, "namespaceSelector", Map::new());
    fill(fields, "objectSelector", Map::new());
}

fn webhook(webhook: &mut Map) {
    matching(webhook);
    fill(webhook, "failurePolicy", "Fail");
    fill(webhook, "timeoutSeconds", 10_i64);
}

fn shares(level: &mut Map, nominal: i64) {
    fill(level, "nominalConcurrencyShares", nominal);
    fill(level, "lendablePercent", 0_i64);
}

fn queuing(queuing: &mut Map, _: u64) {
    fill_number(queuing, "handSize", 8);
    fill_number(queuing, "queues", 64);
    fill_number(queuing, "queueLengthLimit", 50);
}

fn device_request(request: &mut Map, _: u64) {
    fill(request, "allocationMode", "ExactCount");
    if text(request, "allocationMode") == "ExactCount" {
        fill(request, "count", 1_i64);
    }
}
