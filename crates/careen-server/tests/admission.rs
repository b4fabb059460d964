//! Admission and rights, on the clusters of `cases/admission.yaml`.

#![allow(clippy::unwrap_used)]

use careen_kube::Identity;
use careen_server::{Account, Apply, Cluster, Fault, Request, Schemas, Verb};
use careen_yaml::{Dialect, Value, json};

struct Objects {
    all: Vec<Value>,
    is_complete: bool,
}

impl Cluster for Objects {
    fn get(&self, identity: Identity<'_>) -> Option<&Value> {
        self.all.iter().find(|object| Identity::of(object) == identity)
    }

    fn list(&self, group: &str, kind: &str, namespace: &str) -> Vec<&Value> {
        let is_wanted = |found: Identity<'_>| found.is(group, kind) && found.namespace == namespace;
        self.all.iter().filter(|object| is_wanted(Identity::of(object))).collect()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}

fn yaml(text: &str) -> Value {
    careen_yaml::read(text, Dialect::Kubernetes).unwrap()
}

fn overlaid(base: &str, changes: &Value) -> String {
    let mut value = yaml(base);
    value.make_map().extend(changes.as_map().cloned().unwrap_or_default());
    json::to_string(&value, json::Format::GO)
}

/// `object` with a name, and with a namespace if its kind has one.
fn placed(object: &Value, namespace: &str) -> Value {
    let [version, kind] = ["apiVersion", "kind"].map(|field| object[field].as_str().unwrap());
    let namespace = if Schemas::new(34).is_namespaced(version, kind).unwrap() { namespace } else { "" };
    let metadata = overlaid(&format!("{{name: a, namespace: '{namespace}'}}"), &object["metadata"]);
    let mut object = object.clone();
    object.make_map().insert("metadata", yaml(&metadata));
    object
}

fn objects_of(cluster: &Value) -> Vec<Value> {
    let mut objects = Vec::new();
    for (index, entry) in cluster.as_list().unwrap().iter().enumerate() {
        if entry["policy"].is_null() {
            objects.push(placed(entry, "shop"));
            continue;
        }
        let binding =
            overlaid(&format!("{{policyName: p{index}, validationActions: [Deny]}}"), &entry["binding"]);
        for (suffix, spec) in [("", overlaid("{}", &entry["policy"])), ("Binding", binding)] {
            let head = format!(
                "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy{suffix}"
            );
            objects.push(yaml(&format!("{{{head}, metadata: {{name: p{index}}}, spec: {spec}}}")));
        }
    }
    objects
}

fn claim(class: &Value, size: &str) -> Value {
    let class = class.as_str().map(|name| format!("storageClassName: {name}")).unwrap_or_default();
    let spec =
        format!("{{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}, {class}}}");
    yaml(&format!("{{apiVersion: v1, kind: PersistentVolumeClaim, spec: {spec}}}"))
}

fn pod(case: &Value) -> Value {
    let container = overlaid("{name: a, image: a}", &case["container"]);
    let spec = overlaid(&format!("containers: [{container}]"), &case["pod"]);
    yaml(&format!("{{apiVersion: v1, kind: Pod, spec: {spec}}}"))
}

fn faults_of(case: &Value, cluster: &Objects) -> Vec<Fault> {
    let (object, old) = match case.get("claim grows in") {
        Some(class) => (claim(class, "2Gi"), Some(claim(class, "1Gi"))),
        None => (case.get("object").cloned().unwrap_or_else(|| pod(case)), case.get("old").cloned()),
    };
    let namespace = case["namespace"].as_str().unwrap_or("shop");
    let (object, old) = (placed(&object, namespace), old.map(|old| placed(&old, namespace)));
    let request = Request { object: &object, previous: old.as_ref(), apply: Apply::ServerSide };
    let schemas = Schemas::new(34);
    let Some(name) = case["as"].as_str() else {
        return [schemas.check(request).faults, schemas.admit(request, cluster)].concat();
    };
    let account = Account { namespace: "shop", name };
    let denial = schemas.authorize(account, Verb::Patch, Identity::of(&object), cluster);
    Vec::from_iter(denial.or_else(|| schemas.check_escalation(account, request, cluster)))
}

#[test]
fn requests_are_admitted_as_the_server_admits_them() {
    let mut wrong = Vec::new();
    for (topic, cases) in yaml(include_str!("cases/admission.yaml")).as_map().unwrap() {
        for is_complete in [true, false] {
            let cluster = Objects { all: objects_of(&cases["cluster"]), is_complete };
            for case in cases["requests"].as_list().unwrap() {
                let expected = case.get("if incomplete").filter(|_| !is_complete).unwrap_or(&case["faults"]);
                let faults = faults_of(case, &cluster);
                let found = Vec::from_iter(faults.iter().map(|fault| fault.code.name())).join(" ");
                if found != expected.as_str().unwrap_or_default() {
                    wrong.push(format!(
                        "{topic}, complete: {is_complete}, {}: {faults:?}",
                        overlaid("{}", case)
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_policy_puts_a_secret_into_a_message() {
    let rules =
        "{resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*']}]}";
    for validation in
        ["{expression: 'false', messageExpression: object.data.a}", "{expression: '{}[object.data.a] == 1'}"]
    {
        let policy = yaml(&format!("[policy: {{matchConstraints: {rules}, validations: [{validation}]}}]"));
        let cluster = Objects { all: objects_of(&policy), is_complete: true };
        let faults =
            faults_of(&yaml("object: {apiVersion: v1, kind: Secret, data: {a: c2VjcmV0}}"), &cluster);
        assert!(faults[0].code.refuses() && !faults[0].message.contains("c2VjcmV0"), "{faults:?}");
    }
}
