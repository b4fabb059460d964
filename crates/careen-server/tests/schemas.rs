//! One object at a time, against the built-in table and a CRD.

#![allow(clippy::unwrap_used)]

use careen_server::{Apply, Schemas};
use careen_yaml::{Dialect, Value};

fn yaml(text: &str) -> Value {
    careen_yaml::read(text, Dialect::Kubernetes).unwrap()
}

fn faults(schemas: &Schemas, apply: Apply, object: &str) -> String {
    let faults = schemas.validate(&yaml(object), apply).faults;
    Vec::from_iter(faults.iter().map(|fault| format!("{} {}", fault.code.name(), fault.path))).join("; ")
}

fn object(version: &str, kind: &str, rest: &str) -> String {
    format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: web}}, {rest}}}")
}

fn pod(container: &str) -> String {
    object("v1", "Pod", &format!("spec: {{containers: [{{name: app, image: app, {container}}}]}}"))
}

#[test]
fn containers_are_judged_as_the_server_judges_them() {
    let cases = [
        ("a null is an absent field", "env: null, args: [a]", ""),
        ("a number may be a quantity", "resources: {limits: {cpu: 0.5, memory: 1Gi}}", ""),
        ("not every unit is", "resources: {limits: {memory: 1GB}}", "wrong-type .resources.limits.memory"),
        ("a number is no string", "env: [{name: A, value: 1}]", "wrong-type .env[0].value"),
        ("a placeholder is anything", "ports: [{containerPort: ..PLACEHOLDER_PORT..}]", ""),
        ("required", "ports: [{name: http}]", "missing-field .ports[0].containerPort"),
        (
            "a misspelling is one fault",
            "ports: [{containerport: 80}]",
            "unknown-field .ports[0].containerport",
        ),
        (
            "TCP is the default",
            "ports: [{containerPort: 1}, {containerPort: 1, protocol: TCP}]",
            "wrong-type .ports[1]",
        ),
        ("two protocols", "ports: [{containerPort: 1}, {containerPort: 1, protocol: UDP}]", ""),
        ("an enumeration", "imagePullPolicy: always", "invalid-value .imagePullPolicy"),
        ("an empty string is not set", "imagePullPolicy: ''", ""),
        ("a probe needs a handler", "livenessProbe: {periodSeconds: 1}", "missing-field .livenessProbe"),
        (
            "a mount needs a volume",
            "volumeMounts: [{name: a, mountPath: /a}]",
            "invalid-value .volumeMounts[0].name",
        ),
    ];
    for (why, container, expected) in cases {
        let found = faults(&Schemas::new(34), Apply::ServerSide, &pod(container));
        assert_eq!(found.replace(".spec.containers[0]", ""), expected, "{why}");
    }
}

#[test]
fn names_and_labels_follow_their_kind() {
    let cases = [
        ("v1", "ConfigMap", "name: a.b", ""),
        ("v1", "Namespace", "name: a.b", "invalid-name .metadata.name"),
        ("rbac.authorization.k8s.io/v1", "Role", "name: 'system:A'", ""),
        ("v1", "ConfigMap", "name: a, namespace: A", "invalid-name .metadata.namespace"),
        ("v1", "ConfigMap", "name: a, labels: {v: 1.0+a}", "invalid-label .metadata.labels.v"),
        ("v1", "ConfigMap", "name: a, annotations: {a/b/c: ''}", "invalid-label .metadata.annotations.a/b/c"),
        (
            "example.com/v1",
            "Thing",
            "name: a, labels: {v: true}",
            "wrong-type .metadata.labels.v; no-schema .",
        ),
    ];
    for (version, kind, metadata, expected) in cases {
        let object = format!("{{apiVersion: {version}, kind: {kind}, metadata: {{{metadata}}}}}");
        assert_eq!(faults(&Schemas::new(34), Apply::ServerSide, &object), expected, "{object}");
    }
}

#[test]
fn an_unknown_field_depends_on_the_apply_and_the_release() {
    let cases = [
        (34, Apply::ServerSide, "brandNew", "unknown-field"),
        (34, Apply::ClientSide, "brandNew", "dropped-field"),
        (99, Apply::ServerSide, "brandNew", "unrecognised-field"),
        (99, Apply::ServerSide, "commands", "unrecognised-field"),
        (99, Apply::ServerSide, "comand", "unknown-field"),
    ];
    for (release, apply, field, code) in cases {
        let found = faults(&Schemas::new(release), apply, &pod(&format!("{field}: []")));
        assert_eq!(found, format!("{code} .spec.containers[0].{field}"));
    }
}

#[test]
fn apis_come_and_go_with_the_release() {
    let cases = [
        (24, "batch/v1beta1", "CronJob", "deprecated-api"),
        (25, "batch/v1beta1", "CronJob", "unserved-api"),
        (34, "extensions/v1beta1", "Ingress", "unserved-api"),
        (34, "apps/v1", "Deploymnet", "unserved-api"),
        (34, "admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", "optional-api"),
        (35, "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "unserved-api"),
    ];
    for (release, version, kind, code) in cases {
        let found = faults(&Schemas::new(release), Apply::ServerSide, &object(version, kind, ""));
        assert!(found.starts_with(code), "{version} {kind}: {found}");
    }
}

#[test]
fn a_crd_judges_its_kind() {
    let mut schemas = Schemas::new(36);
    schemas.define(&yaml(
        "{kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Thing}, versions: [
          {name: v0, served: false},
          {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {
            type: object, required: [size, mode], properties: {
              size: {type: integer, minimum: 1}, mode: {type: string, default: a, pattern: '^[ab]$'},
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]},
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}}]}}",
    ));
    let cases = [
        ("v1", "size: 1, port: http, free: {any: thing}", ""),
        ("v0", "size: 1", "unserved-api .apiVersion"),
        ("v1", "", "missing-field .spec.size"),
        ("v1", "size: 0, mode: c", "invalid-value .spec.mode; invalid-value .spec.size"),
        ("v1", "size: 1, port: true", "wrong-type .spec.port"),
        ("v1", "size: 1, colour: red", "unknown-field .spec.colour"),
    ];
    for (version, spec, expected) in cases {
        let thing = object(&format!("example.com/{version}"), "Thing", &format!("spec: {{{spec}}}"));
        assert_eq!(faults(&schemas, Apply::ServerSide, &thing), expected, "{spec}");
    }
}

#[test]
fn a_crd_must_give_each_field_a_type() {
    let cases = [
        ("{type: array, items: {x-kubernetes-int-or-string: true}}", ""),
        ("{type: array, items: {description: none}}", "missing-field .items.type"),
        ("{type: array, items: {type: string, descripton: x}}", "dropped-field .items.descripton"),
        ("{type: text}", "invalid-value .type"),
    ];
    for (field, expected) in cases {
        let crd = format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: its.a.b}}, spec: {{
              group: a.b, scope: Cluster, names: {{kind: It, plural: its}},
              versions: [{{name: v1, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{it: {field}}}}}}}}}]}}}}"
        );
        let found = faults(&Schemas::new(34), Apply::ServerSide, &crd);
        assert_eq!(found.replace(".spec.versions[0].schema.openAPIV3Schema.properties.it", ""), expected);
    }
}
