//! Custom resources, their CEL rules and their CRDs. The tables are in `cases/`.

#![allow(clippy::unwrap_used)]

use careen_server::cel::{CompileError, Expression, Verdict};
use careen_server::{Apply, Code, Fault, Request, Schemas};
use careen_yaml::{Dialect, Value, json};

fn yaml(text: &str) -> Value {
    careen_yaml::read(text, Dialect::Kubernetes).unwrap()
}

fn text(value: &Value) -> String {
    json::to_string(value, json::Format::GO)
}

fn overlaid(base: &str, changes: &Value) -> String {
    let mut value = yaml(base);
    value.make_map().extend(changes.as_map().cloned().unwrap_or_default());
    text(&value)
}

/// A CRD as a case of `definitions.yaml` describes it.
fn definition(case: &Value) -> Value {
    let schema = case.get("schema").map_or("{type: object}".into(), text);
    let root = overlaid(&format!("{{type: object, properties: {{spec: {schema}}}}}"), &case["root"]);
    let version = format!("{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {root}}}}}");
    let version = overlaid(&version, &case["version"]);
    let names = "group: example.com, scope: Namespaced, names: {kind: Thing, plural: things}";
    let spec = overlaid(&format!("{{{names}, versions: [{version}]}}"), &case["spec"]);
    let head = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition";
    yaml(&format!("{{{head}, metadata: {{name: things.example.com}}, spec: {spec}}}"))
}

fn thing(spec: &Value) -> Value {
    let mut thing = yaml("{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}}");
    thing.make_map().insert("spec", spec.clone());
    thing
}

fn defining(definition: &Value) -> Schemas {
    let mut schemas = Schemas::new(34);
    schemas.define(definition);
    schemas
}

/// The faults of a case of `custom_resources.yaml`.
fn faults_of(case: &Value) -> Vec<Fault> {
    let apply = if case["client"].is_null() { Apply::ServerSide } else { Apply::ClientSide };
    let (object, old) = (thing(&case["value"]), case.get("old").map(thing));
    defining(&definition(case)).check(Request { object: &object, previous: old.as_ref(), apply }).faults
}

fn summary(faults: &[Fault]) -> String {
    Vec::from_iter(faults.iter().map(|fault| format!("{} {}", fault.code.name(), fault.path))).join("; ")
}

#[test]
fn resources_are_judged_by_their_schema() {
    let mut wrong = Vec::new();
    for case in yaml(include_str!("cases/custom_resources.yaml")).as_list().unwrap() {
        let found = summary(&faults_of(case));
        if found != case["faults"].as_str().unwrap_or_default() {
            wrong.push(format!("{}: {found}", text(case)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn definitions_are_judged_as_the_server_judges_them() {
    let mut wrong = Vec::new();
    for case in yaml(include_str!("cases/definitions.yaml")).as_list().unwrap() {
        let faults = Schemas::new(34).validate(&definition(case), Apply::ServerSide).faults;
        let is_right = match case["fault"].as_str() {
            Some(end) => {
                faults.iter().any(|fault| fault.code.refuses() && fault.path.to_string().ends_with(end))
            }
            None => faults.is_empty(),
        };
        if !is_right {
            wrong.push(format!("{}: {}", text(case), summary(&faults)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn expressions_mean_what_they_mean_to_the_server() {
    let cases = yaml(include_str!("cases/expressions.yaml"));
    let mut wrong = Vec::new();
    for expected in ["holds", "fails", "ends in an error", "does not compile"] {
        for rule in cases[expected].as_list().unwrap() {
            let mut case = cases.clone();
            let rules = yaml(&format!("[rule: {}]", text(rule)));
            case.make_map().slot("schema").make_map().insert("x-kubernetes-validations", rules);
            let refusals = Schemas::new(34).validate(&definition(&case), Apply::ServerSide).faults;
            let faults = faults_of(&case);
            let found = match faults.first() {
                _ if !refusals.is_empty() => "does not compile",
                None => "holds",
                Some(fault) if fault.message.starts_with("failed rule") => "fails",
                Some(fault) if fault.code.refuses() => "ends in an error",
                Some(_) => "is unchecked",
            };
            if found != expected {
                wrong.push(format!("{} {found}: {refusals:?} {faults:?}", text(rule)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_placeholder_neither_passes_nor_fails() {
    let cases = [
        ("self.host.endsWith('.com')", "unchecked-rule .spec"),
        ("self.host.size() > 0", ""),
        ("self.host != '' && self.port > 1", "invalid-value .spec"),
        ("self.port > 1 || isIP(self.host)", "unchecked-rule .spec"),
        ("!has(self.host)", "invalid-value .spec"),
        ("self.port.brandNew()", "unchecked-rule .spec"),
    ];
    for (rule, expected) in cases {
        let fields = "{host: {type: string, format: ipv4}, port: {type: integer}}";
        let schema =
            format!("{{type: object, properties: {fields}, x-kubernetes-validations: [rule: \"{rule}\"]}}");
        let case = yaml(&format!("{{schema: {schema}, value: {{host: ..PLACEHOLDER_HOST.., port: 1}}}}"));
        assert_eq!(summary(&faults_of(&case)), expected, "{rule}");
    }
}

#[test]
fn a_rule_gives_its_own_message() {
    let rule = "{rule: self > 5, message: small, messageExpression: \"'only ' + string(10 / self)\"}";
    for (value, message) in [(5, "only 2"), (0, "small")] {
        let case = yaml(&format!(
            "{{schema: {{type: integer, x-kubernetes-validations: [{rule}]}}, value: {value}}}"
        ));
        assert_eq!(faults_of(&case)[0].message, message);
    }
}

#[test]
fn no_expression_runs_unbounded() {
    let nested =
        |open: &str, close: &str, times| format!("{}true{}", open.repeat(times), close.repeat(times));
    for source in [
        nested("(", ")", 40_000),
        nested("[", "]", 300),
        "1+".repeat(40_000) + "1",
        "a.".repeat(40_000) + "a",
    ] {
        assert!(matches!(Expression::parse(&source), Err(CompileError::Unsupported(_))));
    }
    let doubled =
        |first: &str, step: &str| format!("[{first}]{}.size() > 1", format!(".map(x, {step})").repeat(90));
    let endless = [
        nested("[1,2,3,4,5,6,7,8].all(x, ", ")", 30),
        doubled("'ab'", "x + x"),
        doubled("'ab'", "x.replace('', x)"),
        doubled("[1]", "x + x"),
        doubled("1", "[[x]]"),
        doubled("1", "[x, x]").replace(".size() > 1", ".all(x, x == x)"),
        "lists.range(9000000000).size() > 1".into(),
    ];
    for source in endless {
        assert!(matches!(Expression::parse(&source).unwrap().test(&[]), Verdict::Unknown(_)), "{source}");
    }
    assert_eq!(Expression::parse(&nested("(", ")", 240)).unwrap().test(&[]), Verdict::True);
}

#[test]
fn defaults_do_not_multiply_without_end() {
    let mut schema = "{type: integer, default: 1}".to_owned();
    for _ in 0..12 {
        let items = format!("{{type: object, properties: {{a: {schema}}}}}");
        schema = format!("{{type: array, default: [{}], items: {items}}}", "{}, ".repeat(10));
    }
    let faults = faults_of(&yaml(&format!("{{schema: {schema}, value: [{{}}]}}")));
    assert!(faults[0].message.contains("too large"));
}

#[test]
fn a_damaged_expression_is_refused_or_runs() {
    let cases = yaml(include_str!("cases/expressions.yaml"));
    let rules = cases["holds"].as_list().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..20_000 {
        let [mut rule, other] =
            [(); 2].map(|()| Vec::from_iter(random.choice(rules).unwrap().as_str().unwrap().chars()));
        let (at, from) = (random.usize(..rule.len()), random.usize(..other.len()));
        let (removed, added) = (random.usize(..4), random.usize(..4));
        rule.splice(at..rule.len().min(at + removed), other.into_iter().skip(from).take(added));
        if let Ok(expression) = Expression::parse(&String::from_iter(rule)) {
            parsed += 1;
            let verdict = expression.test(&[("self", &cases["value"])]);
            assert!(verdict != Verdict::PresumablyTrue, "nothing here is a placeholder");
            _ = expression.check_condition(&["self"]);
        }
    }
    assert!(parsed > 2_000);
}

#[test]
fn what_is_stored_has_defaults_and_no_status() {
    let schema = "{type: object, properties: {size: {type: integer, default: 2}, name: {type: string}}}";
    let schemas = defining(&definition(&yaml(&format!(
        "{{schema: {schema}, version: {{subresources: {{status: {{}}}}}}}}"
    ))));
    let stored =
        |object: &Value| schemas.stored(Request { object, previous: None, apply: Apply::ClientSide });
    let mut spelt_out = thing(&yaml("{size: 2.0, name: null, other: 1}"));
    spelt_out.make_map().insert("status", yaml("{ready: true}"));
    assert_eq!(stored(&spelt_out), stored(&thing(&yaml("{}"))));
    assert_ne!(stored(&spelt_out), stored(&thing(&yaml("{size: 3}"))));

    let names = "names: {kind: Thing, plural: things, singular: thing, listKind: ThingList}";
    let in_full = definition(&yaml(&format!("spec: {{{names}, conversion: {{strategy: None}}}}")));
    assert_eq!(stored(&in_full), stored(&definition(&Value::Null)));
}

#[test]
fn a_definition_keeps_its_scope_and_its_stored_version() {
    let old = definition(&Value::Null);
    for (change, expected) in [
        ("spec: {scope: Cluster}", "immutable .spec.scope"),
        ("version: {name: v2}", "immutable .spec.versions"),
    ] {
        let request =
            Request { object: &definition(&yaml(change)), previous: Some(&old), apply: Apply::ServerSide };
        assert_eq!(summary(&Schemas::new(34).check(request).faults), expected);
    }
}

#[test]
fn a_later_definition_replaces_an_earlier_one() {
    let mut schemas = defining(&definition(&Value::Null));
    let unserved = definition(&yaml("version: {served: false}"));
    schemas.define(&unserved);
    assert_eq!(schemas.validate(&thing(&yaml("{}")), Apply::ServerSide).faults[0].code, Code::UnservedApi);
    assert!(schemas.knows("example.com/v9", "Thing"));
    schemas.forget(&unserved);
    assert!(!schemas.knows("example.com/v1", "Thing"));

    let spec = "{group: example.com, version: v1, service: {name: a}}";
    schemas
        .define(&yaml(&format!("{{apiVersion: apiregistration.k8s.io/v1, kind: APIService, spec: {spec}}}")));
    assert!(schemas.knows("example.com/v1", "Any") && !schemas.knows("example.com/v2", "Any"));
}
