//! What an update of a built-in kind comes to: nothing, a change or a refusal.

#![allow(clippy::unwrap_used)]

use careen_server::{Apply, Request, Schemas};
use careen_yaml::{Dialect, Value};

const DEPLOYMENT: &str = "apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'app:1', CONTAINER}], POD}}, SPEC}";
const STATEFUL_SET: &str = "apiVersion: apps/v1, kind: StatefulSet, spec: {selector: {matchLabels: {app: web}},
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}},
    volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {SPEC}}}}]}";
const JOB: &str = "apiVersion: batch/v1, kind: Job,
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}], POD}}, SPEC}";
const SERVICE: &str =
    "apiVersion: v1, kind: Service, spec: {selector: {app: web}, ports: [{port: 80}], SPEC}";
const CLAIM: &str = "apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], SPEC}";
const SECRET: &str = "apiVersion: v1, kind: Secret, SPEC";

/// `template` with `fields` in the place of the word `slot`.
fn object(template: &str, slot: &str, fields: &str) -> Value {
    let mut text = template.replace(slot, fields);
    for unused in ["CONTAINER", "POD", "SPEC"] {
        text = text.replace(unused, "");
    }
    careen_yaml::read(&format!("{{metadata: {{name: web, namespace: shop}}, {text}}}"), Dialect::Kubernetes)
        .unwrap()
}

fn outcome(before: &Value, after: &Value, apply: Apply) -> &'static str {
    let schemas = Schemas::new(34);
    let create = Request { object: before, previous: None, apply };
    let update = Request { object: after, previous: Some(before), apply };
    assert!(schemas.check(create).faults.iter().all(|fault| !fault.code.refuses()), "{before:?}");
    match schemas.check(update).faults.iter().find(|fault| fault.code.refuses()) {
        Some(fault) => fault.code.name(),
        None if schemas.stored(create) == schemas.stored(update) => "none",
        None => "update",
    }
}

#[test]
fn under_server_side_apply() {
    let cases = [
        (DEPLOYMENT, "SPEC", "", "replicas: 1, paused: false, strategy: {type: RollingUpdate}", "none"),
        (DEPLOYMENT, "SPEC", "", "replicas: 0", "update"),
        (DEPLOYMENT, "SPEC", "replicas: 2", "", "update"),
        (DEPLOYMENT, "CONTAINER", "", "imagePullPolicy: IfNotPresent, env: [], resources: {}", "none"),
        (DEPLOYMENT, "CONTAINER", "", "securityContext: {}", "update"),
        (
            DEPLOYMENT,
            "CONTAINER",
            "resources: {limits: {cpu: 0.5}}",
            "resources: {limits: {cpu: 500m}}",
            "none",
        ),
        (DEPLOYMENT, "CONTAINER", "env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]", "update"),
        (DEPLOYMENT, "POD", "", "securityContext: {}, hostNetwork: false, nodeSelector: {}", "none"),
        // The server's copy under the old name brings it back.
        (DEPLOYMENT, "POD", "serviceAccountName: web", "", "none"),
        (STATEFUL_SET, "SPEC", "storage: 1Gi", "storage: 1024Mi", "none"),
        (STATEFUL_SET, "SPEC", "storage: 1Gi", "storage: 1073741824", "update"),
        (STATEFUL_SET, "SPEC", "storage: 1Gi", "storage: 2Gi", "immutable"),
        (STATEFUL_SET, "SPEC", "storage: 1Gi", "storage: ..PLACEHOLDER_SIZE..", "update"),
        (JOB, "SPEC", "", "activeDeadlineSeconds: 60", "update"),
        (JOB, "SPEC", "", "completions: 2", "immutable"),
        (JOB, "POD", "", "nodeSelector: {a: b}", "immutable"),
        (&JOB.replace("SPEC", "suspend: true"), "POD", "", "nodeSelector: {a: b}", "update"),
        (SERVICE, "SPEC", "", "type: ClusterIP, ipFamilyPolicy: SingleStack, ipFamilies: [IPv4]", "none"),
        (SERVICE, "SPEC", "", "clusterIP: None", "immutable"),
        (SERVICE, "SPEC", "clusterIP: None", "", "none"),
        (SERVICE, "SPEC", "type: LoadBalancer", "type: ClusterIP", "update"),
        (SERVICE, "SPEC", "type: LoadBalancer", "type: LoadBalancer, loadBalancerClass: a", "immutable"),
        (
            CLAIM,
            "SPEC",
            "resources: {requests: {storage: 1Gi}}",
            "resources: {requests: {storage: 2Gi}}",
            "update",
        ),
        (
            CLAIM,
            "SPEC",
            "resources: {requests: {storage: 1Gi}}",
            "resources: {requests: {storage: 1G}}",
            "immutable",
        ),
        (SECRET, "SPEC", "data: {a: Yg==}", "type: Opaque, stringData: {a: b}", "none"),
        (SECRET, "SPEC", "data: {a: Yg==}", "data: {a: Yw==}, immutable: true", "update"),
        (SECRET, "SPEC", "data: {a: Yg==}, immutable: true", "data: {a: Yw==}, immutable: true", "immutable"),
        (SECRET, "SPEC", "", "type: example.com/other", "immutable"),
    ];
    for (template, slot, before, after, expected) in cases {
        for apply in [Apply::ServerSide, Apply::ThroughGoTypes] {
            let found = outcome(&object(template, slot, before), &object(template, slot, after), apply);
            assert_eq!(found, expected, "{apply:?}: from `{before}` to `{after}`");
        }
    }
}

#[test]
fn what_the_server_filled_in_stays_unless_the_way_of_applying_clears_it() {
    let recreate = "strategy: {type: Recreate}";
    let cases = [
        (Apply::ThroughGoTypes, DEPLOYMENT, "", recreate, "invalid-value"),
        (Apply::ThroughGoTypes, DEPLOYMENT, "strategy: {rollingUpdate: {maxSurge: 1}}", recreate, "update"),
        (
            Apply::ServerSide,
            DEPLOYMENT,
            "",
            "strategy: {type: Recreate, rollingUpdate: null}",
            "invalid-value",
        ),
        (Apply::ClientSide, DEPLOYMENT, "", recreate, "update"),
        (Apply::Replace, DEPLOYMENT, "", recreate, "update"),
        (Apply::Replace, JOB, "", "", "immutable"),
        (Apply::ServerSide, SECRET, "stringData: {a: b, c: d}", "stringData: {a: b}", "none"),
        (Apply::ThroughGoTypes, SECRET, "stringData: {a: b, c: d}", "stringData: {a: b}", "update"),
        (Apply::ThroughGoTypes, DEPLOYMENT, "", "replcas: 2", "none"),
    ];
    for (apply, template, before, after, expected) in cases {
        let found = outcome(&object(template, "SPEC", before), &object(template, "SPEC", after), apply);
        assert_eq!(found, expected, "{apply:?}: from `{before}` to `{after}`");
    }
}

#[test]
fn the_version_of_an_autoscaler_is_no_change() {
    let autoscaler = |version: &str, fields: &str| {
        let template = "kind: HorizontalPodAutoscaler,
            spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3, SPEC}";
        object(&format!("apiVersion: autoscaling/{version}, {template}"), "SPEC", fields)
    };
    let metrics = "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]";
    let old = autoscaler("v1", "targetCPUUtilizationPercentage: 70");
    assert_eq!(outcome(&old, &autoscaler("v2", metrics), Apply::ThroughGoTypes), "none");
    assert_eq!(outcome(&old, &autoscaler("v2", ""), Apply::ThroughGoTypes), "update");
}
