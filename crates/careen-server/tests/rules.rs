//! The server's own rules for built-in kinds. Each row is one mistake, or one thing that only looks like one.

#![allow(clippy::unwrap_used)]

use careen_server::{Apply, Fault, Schemas};
use careen_yaml::Dialect;

fn judged(release: u64, apply: Apply, kind: &str, rest: &str) -> Vec<Fault> {
    let (version, kind) = kind.split_once(' ').unwrap();
    let metadata = if rest.starts_with("metadata") { "" } else { "metadata: {name: web}, " };
    let text = format!("{{apiVersion: {version}, kind: {kind}, {metadata}{rest}}}");
    Schemas::new(release).validate(&careen_yaml::read(&text, Dialect::Kubernetes).unwrap(), apply).faults
}

/// There must be one fault, which has `phrase` in its code, path or message; or none, if that is empty.
#[track_caller]
fn expect(faults: &[Fault], phrase: &str, input: &str) {
    let lines =
        Vec::from_iter(faults.iter().map(|it| format!("{} {}: {}", it.code.name(), it.path, it.message)));
    assert_eq!(lines.len(), usize::from(!phrase.is_empty()), "{input}: {lines:?}");
    assert!(lines.concat().contains(phrase), "{input}: {lines:?}");
}

fn workload(spec: &str, pod: &str, container: &str) -> String {
    format!(
        "spec: {{selector: {{matchLabels: {{app: web}}}}, template: {{metadata: {{labels: {{app: web}}}},
          spec: {{containers: [{{name: app, image: app, {container}}}], {pod}}}}}, {spec}}}"
    )
}

#[test]
fn containers() {
    let cases = [
        (
            "resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}",
            "less than or equal to memory limit of 1G",
        ),
        ("resources: {requests: {cpu: 1}, limits: {cpu: 1000m}}", ""),
        ("resources: {requests: {cpu: 1}, limits: {cpu: null}}", "cpu limit of 0"),
        ("resources: {requests: {a.b/gpu: 1}}", "Limit must be set"),
        ("resources: {limits: {a.b/gpu: 0.5}}", "must be an integer"),
        ("resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}", "multiple of hugepages-2Mi"),
        ("livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}", "must be 1"),
        ("readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}", ""),
        ("readinessProbe: {httpGet: {port: '80'}}", "at least one letter"),
        ("lifecycle: {preStop: {sleep: {seconds: 31}}}", "terminationGracePeriodSeconds (30)"),
        ("env: [{name: A, valueFrom: {fieldRef: {fieldPath: \"metadata.labels['a']\"}}}]", ""),
        ("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]", "unsupported value"),
        ("securityContext: {privileged: true, allowPrivilegeEscalation: false}", "`privileged` to true"),
        ("ports: [{containerPort: 1, name: a}, {containerPort: 2, name: a}]", "duplicate value"),
    ];
    for (container, phrase) in cases {
        expect(
            &judged(34, Apply::ServerSide, "apps/v1 Deployment", &workload("", "", container)),
            phrase,
            container,
        );
    }
}

#[test]
fn pods() {
    let cases = [
        ("restartPolicy: Never", "supported values: \"Always\""),
        ("initContainers: [{name: app, image: a}]", "duplicate value"),
        ("initContainers: [{name: a, image: a, lifecycle: {}}]", "without restartPolicy=Always"),
        ("initContainers: [{name: a, image: a, lifecycle: {}, restartPolicy: Always}]", ""),
        ("dnsPolicy: None", "must provide `dnsConfig`"),
        ("hostAliases: [{ip: db}]", "valid IP address"),
        ("tolerations: [{operator: Exists, value: a}]", "value must be empty"),
        ("volumes: [{name: a, configMap: {name: a, defaultMode: 755}}]", "0777"),
        ("volumes: [{name: a, emptyDir: {}, hostPath: {path: /a}}]", "more than 1 volume type"),
        ("volumes: [{name: a}]", ""),
        (
            "volumes: [{name: a, projected: {sources: [{secret: {name: a}, configMap: {name: a}}]}}]",
            "per source",
        ),
        // The gate of `podCertificate` is off, so the server may never see it.
        ("volumes: [{name: a, projected: {sources: [{secret: {name: a}, podCertificate: {}}]}}]", ""),
        (
            "hostNetwork: true, securityContext: {sysctls: [{name: net.a, value: '1'}]}",
            "'hostNetwork' is true",
        ),
    ];
    for (pod, phrase) in cases {
        expect(&judged(34, Apply::ServerSide, "apps/v1 Deployment", &workload("", pod, "")), phrase, pod);
    }
}

#[test]
fn schedules() {
    let cases = [
        ("schedule: '*/5 1-3,7 ? JAN mon-fri'", ""),
        ("schedule: '@every 1h30m', timeZone: Etc/UTC", ""),
        ("schedule: '0 0 * * 7'", "above maximum (6)"),
        ("schedule: '0 0 0 * * *'", "exactly 5 fields"),
        ("schedule: '*/0 * * * *'", "positive number"),
        ("schedule: 'TZ=UTC 0 0 * * *'", "use timeZone"),
        ("schedule: '@daily', timeZone: Local", "unknown time zone"),
    ];
    for (fields, phrase) in cases {
        let job = "jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}";
        expect(
            &judged(34, Apply::ServerSide, "batch/v1 CronJob", &format!("spec: {{{fields}, {job}}}")),
            phrase,
            fields,
        );
    }
}

#[test]
fn other_kinds() {
    const HOOK: &str =
        "name: a.b.c, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: 'https://a'}";
    const SCALED: &str = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}";
    let cases = [
        (
            "apps/v1 Deployment",
            workload("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}", "", ""),
            "may not be 0",
        ),
        (
            "apps/v1 DaemonSet",
            workload("updateStrategy: {rollingUpdate: {maxSurge: 1}}", "", ""),
            "is non-zero",
        ),
        ("v1 Service", "spec: {type: LoadBalancer, clusterIP: None}".into(), "'None' for LoadBalancer"),
        ("v1 Service", "spec: {ports: [{port: 80, nodePort: 30080}]}".into(), "`type` is 'ClusterIP'"),
        ("v1 Service", "spec: {type: ExternalName, externalName: a.example.com.}".into(), ""),
        (
            "v1 Secret",
            "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{}'}".into(),
            "",
        ),
        (
            "v1 Secret",
            "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: x}".into(),
            "JSON",
        ),
        ("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce]}".into(), "requests.storage"),
        ("networking.k8s.io/v1 Ingress", "spec: {rules: [{host: 192.0.2.1}]}".into(), "not an IP address"),
        ("networking.k8s.io/v1 Ingress", "spec: {rules: [{host: '*.example.com'}]}".into(), ""),
        (
            "networking.k8s.io/v1 NetworkPolicy",
            "spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16, 11.0.0.0/16]}}]}]}"
                .into(),
            "except[1]: must be a strict subset",
        ),
        (
            "rbac.authorization.k8s.io/v1 ClusterRoleBinding",
            "roleRef: {kind: Role, name: a}".into(),
            "\"ClusterRole\"",
        ),
        (
            "autoscaling/v2 HorizontalPodAutoscaler",
            format!("spec: {{{SCALED}, minReplicas: 3, maxReplicas: 2}}"),
            "`minReplicas`",
        ),
        ("policy/v1 PodDisruptionBudget", "spec: {minAvailable: '1'}".into(), "percent string"),
        (
            "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
            format!("webhooks: [{{{HOOK}, matchConditions: [{{name: a, expression: 'request.name = 1'}}]}}]"),
            "compilation failed",
        ),
    ];
    for (kind, rest, phrase) in cases {
        expect(&judged(34, Apply::ServerSide, kind, &rest), phrase, &rest);
    }
}

#[test]
fn a_placeholder_is_never_a_fault_and_hides_no_other() {
    let cases = [
        ("", "resources: {requests: {cpu: 2}, limits: {cpu: ..PLACEHOLDER_A..}}", ""),
        ("", "livenessProbe: ..PLACEHOLDER_A..", ""),
        ("dnsPolicy: ..PLACEHOLDER_A..", "", ""),
        ("volumes: [{name: ..PLACEHOLDER_A..}]", "volumeMounts: [{name: a, mountPath: /a}]", ""),
        (
            "",
            "resources: {requests: {cpu: ..PLACEHOLDER_A.., memory: 2}, limits: {memory: 1}}",
            "memory limit",
        ),
    ];
    for (pod, container, phrase) in cases {
        expect(
            &judged(34, Apply::ServerSide, "apps/v1 Deployment", &workload("", pod, container)),
            phrase,
            container,
        );
    }
}

#[test]
fn rules_and_fields_follow_the_release() {
    let lost_mount = workload("", "", "volumeMounts: [{name: a, mountPath: /a}]");
    let host_bits = "spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.1/8}}]}]}";
    let cases = [
        (33, "apps/v1 StatefulSet", lost_mount.clone(), "no-pods"),
        (34, "apps/v1 StatefulSet", lost_mount, "invalid-value"),
        (35, "networking.k8s.io/v1 NetworkPolicy", host_bits.into(), ""),
        (36, "networking.k8s.io/v1 NetworkPolicy", host_bits.into(), "beyond the prefix length"),
        (31, "apps/v1 Deployment", workload("", "", "env: [{name: 1a}]"), "environment variable name"),
        (32, "apps/v1 Deployment", workload("", "", "env: [{name: 1a}]"), ""),
        (
            24,
            "apps/v1 Deployment",
            workload("", "hostnameOverride: a", ""),
            "not a field before Kubernetes 1.34",
        ),
        (33, "apps/v1 Deployment", workload("", "hostnameOverride: A", ""), "unknown-field"),
        (34, "apps/v1 Deployment", workload("", "hostnameOverride: A", ""), ""),
        (35, "apps/v1 Deployment", workload("", "hostnameOverride: A", ""), "invalid-name"),
        (36, "apps/v1 Deployment", workload("", "env: []", ""), "unknown-field"),
    ];
    for (release, kind, rest, phrase) in cases {
        expect(&judged(release, Apply::ServerSide, kind, &rest), phrase, &format!("1.{release} {rest}"));
    }
}

#[test]
fn the_way_of_applying_decides_what_is_forgiven() {
    let twice = workload("", "", "env: [{name: A}, {name: A}]");
    let cases = [
        (Apply::ThroughGoTypes, workload("Replicas: many", "", ""), "dropped-field"),
        (Apply::ThroughGoTypes, workload("", "schedulingGroup: {podGroupName: a}", ""), "unknown-field"),
        (
            Apply::ThroughGoTypes,
            format!("metadata: {{name: a, labels: {{b: 1}}}}, {}", workload("", "", "")),
            "dropped-field",
        ),
        (
            Apply::ThroughGoTypes,
            format!("metadata: {{name: a, annotations: {{b: true}}}}, {}", workload("", "", "")),
            "wrong-type",
        ),
        (Apply::ThroughGoTypes, workload("", "", "args: [a, null], imagePullPolicy: ''"), ""),
        (Apply::ThroughGoTypes, twice.clone(), "duplicate entries"),
        (Apply::ClientSide, twice, ""),
        (Apply::ServerSide, workload("", "env: null", ""), "unknown-field"),
    ];
    for (apply, rest, phrase) in cases {
        expect(&judged(34, apply, "apps/v1 Deployment", &rest), phrase, &rest);
    }
}

#[test]
fn a_stateful_set_can_be_accepted_with_a_name_too_long_for_its_pods() {
    for (length, phrase) in [(52, ""), (53, "no-pods"), (64, "invalid-name")] {
        let rest = format!("metadata: {{name: {}}}, {}", "a".repeat(length), workload("", "", ""));
        expect(&judged(34, Apply::ServerSide, "apps/v1 StatefulSet", &rest), phrase, &rest);
    }
}
