//! What the server does to a decoded object before it judges and stores it.
//!
//! What it makes up, such as a Service's address or a Job's selector, is left out: no render can
//! differ in that.

use careen_yaml::{Map, Value};
use foldhash::{HashMap, HashSet};

use super::defaults::{cpu_metrics, fill, inner, is_externally_accessible, items, text};

const SET_BY_SERVER: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// `live` is null for a create.
pub(super) fn prepare(object: &mut Map, live: &Value, type_name: &str, is_namespaced: bool) {
    if let Some(fields) = inner(object, "metadata") {
        metadata(fields, is_namespaced);
    }
    if type_name == "core.v1.ServiceAccount" {
        items(object, "secrets").for_each(|reference| reference.retain(|field, _| field == "name"));
    }
    let Some(spec) = object.get_mut("spec").and_then(Value::as_map_mut) else { return };
    match type_name {
        "core.v1.Namespace" => namespace(spec, &live["spec"]),
        "core.v1.PersistentVolumeClaim" => claim(spec),
        "core.v1.Service" => {
            if let Some(live) = live["spec"].as_map() {
                keep_allocations(spec, live);
                drop_what_the_old_type_needed(spec, live);
            }
            addresses(spec);
        }
        _ => {}
    }
}

pub(super) fn metadata(metadata: &mut Map, is_namespaced: bool) {
    metadata.retain(|name, _| !SET_BY_SERVER.contains(&name.as_str()));
    if !is_namespaced {
        metadata.remove("namespace");
    }
}

/// An autoscaler of `autoscaling/v1` in the form of `autoscaling/v2`, so that the two compare.
pub(super) fn in_newest_version(object: &Value) -> Value {
    let mut object = object.clone();
    if object["apiVersion"].as_str() == Some("autoscaling/v1") {
        let fields = object.make_map();
        fields.insert("apiVersion", "autoscaling/v2");
        if let Some(spec) = inner(fields, "spec")
            && let Some(percentage) = spec.remove("targetCPUUtilizationPercentage").filter(|it| !it.is_null())
        {
            spec.insert("metrics", cpu_metrics(percentage));
        }
    }
    object
}

fn namespace(spec: &mut Map, live: &Value) {
    // Only a subresource changes them afterwards.
    let finalizers = live.get("finalizers").or(spec.get("finalizers"));
    let mut finalizers = finalizers.and_then(Value::as_list).unwrap_or_default().to_vec();
    if !finalizers.contains(&"kubernetes".into()) {
        finalizers.push("kubernetes".into());
    }
    spec.insert("finalizers", finalizers);
}

/// The two fields for a claim's source are kept in step.
fn claim(spec: &mut Map) {
    if let (Some(source), None) = (spec.get("dataSource"), spec.get("dataSourceRef")) {
        let group = source["apiGroup"].as_str().unwrap_or_default();
        let is_known = matches!(
            (group, source["kind"].as_str().unwrap_or_default()),
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
        );
        if is_known {
            spec.insert("dataSourceRef", source.clone());
        } else {
            spec.remove("dataSource");
        }
    }
    if let Some(reference) = spec.get("dataSourceRef").filter(|it| it.get("namespace").is_none()).cloned() {
        fill(spec, "dataSource", reference);
    }
}

fn has_address(service: &Map) -> bool {
    text(service, "type") != "ExternalName"
}

fn has_node_ports(service: &Map) -> bool {
    matches!(text(service, "type"), "NodePort" | "LoadBalancer")
}

fn has_health_check_port(service: &Map) -> bool {
    text(service, "type") == "LoadBalancer" && text(service, "externalTrafficPolicy") == "Local"
}

fn ports(service: &Map) -> &[Value] {
    service.get("ports").and_then(Value::as_list).unwrap_or_default()
}

fn node_ports(service: &Map) -> HashSet<i64> {
    ports(service).iter().filter_map(|port| port["nodePort"].as_i64()).collect()
}

/// A Service keeps its addresses and node ports when an update leaves them out.
fn keep_allocations(spec: &mut Map, live: &Map) {
    let keep = |spec: &mut Map, name: &str| {
        if let Some(value) = live.get(name) {
            fill(spec, name, value.clone());
        }
    };
    if has_address(live) && has_address(spec) {
        for name in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            keep(spec, name);
        }
        if spec.get("clusterIP") != live.get("clusterIP") && spec.get("clusterIPs") == live.get("clusterIPs")
        {
            spec.remove("clusterIPs");
        }
    }
    if has_health_check_port(live) && has_health_check_port(spec) {
        keep(spec, "healthCheckNodePort");
    }
    if has_node_ports(live) && has_node_ports(spec) {
        let taken = node_ports(spec);
        let by_name: HashMap<_, _> = ports(live)
            .iter()
            .map(|port| (port["name"].as_str().unwrap_or_default(), &port["nodePort"]))
            .collect();
        for port in items(spec, "ports") {
            let before = by_name.get(text(port, "name")).and_then(|number| number.as_i64());
            if let Some(number) = before.filter(|number| !taken.contains(number)) {
                fill(port, "nodePort", number);
            }
        }
    }
}

/// A question about a Service's spec.
type ServiceTest = fn(&Map) -> bool;

/// When a Service's type changes, the fields that only the old type had go, unless they change too.
fn drop_what_the_old_type_needed(spec: &mut Map, live: &Map) {
    let is_load_balancer = |service: &Map| text(service, "type") == "LoadBalancer";
    let needs: [(ServiceTest, &[&str]); 4] = [
        (has_address, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]),
        (has_health_check_port, &["healthCheckNodePort"]),
        (is_load_balancer, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
        (is_externally_accessible, &["externalTrafficPolicy"]),
    ];
    for (needs_them, names) in needs {
        if needs_them(live) && !needs_them(spec) {
            spec.retain(|name, value| !names.contains(&name.as_str()) || live.get(name) != Some(value));
        }
    }
    if has_node_ports(live) && !has_node_ports(spec) && node_ports(spec).is_subset(&node_ports(live)) {
        for port in items(spec, "ports") {
            port.remove("nodePort");
        }
    }
}

/// Where a Service does not say, the cluster is taken to have IPv4 alone.
fn addresses(spec: &mut Map) {
    if let Some(address) = spec.get("clusterIP").cloned() {
        fill(spec, "clusterIPs", vec![address]);
    }
    if !has_address(spec) {
        spec.remove("internalTrafficPolicy");
        return;
    }
    let is_only_a_name = text(spec, "clusterIP") == "None" && !spec.contains_key("selector");
    fill(spec, "ipFamilyPolicy", if is_only_a_name { "RequireDualStack" } else { "SingleStack" });
    let mut families = vec![if text(spec, "clusterIP").contains(':') { "IPv6" } else { "IPv4" }.into()];
    if is_only_a_name && text(spec, "ipFamilyPolicy") != "SingleStack" {
        families.push("IPv6".into());
    }
    fill(spec, "ipFamilies", families);
}
