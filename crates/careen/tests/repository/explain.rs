//! `careen explain`, `--explain`, and unused values.

use std::path::Path;

use careen::yaml::{Dialect, Value, json};
use tempfile::TempDir;

use crate::{EXAMPLES, careen, data, refusal, repository, sync};

const RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: flux-system}
spec:
  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom: [{kind: Secret, name: login, optional: true}]
  values:
    first: same
    second: same
    on_duty: true
";

const TEMPLATE: &str = r#"apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  a: {{ include "pick" .Values.second }}
  b: {{ include "pick" .Values.first }}
  c: {{ .Values.first | b64enc }}
  d: {{ (toYaml .Values | fromYaml).on_duty | quote }}
  e: {{ .Values.password }}
  f: {{ (.Files.Get "more.yaml" | fromYaml).two }}
"#;

fn chart(more: &[(&str, &str)]) -> TempDir {
    let files = [
        ("app/release.yaml", RELEASE),
        ("chart/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0"),
        ("chart/values.yaml", "first: old\npassword: none\nresources: {}\n"),
        ("chart/templates/_pick.tpl", "{{- define \"pick\" -}}\n{{ . }}\n{{- end }}"),
        ("chart/templates/map.yaml", TEMPLATE),
        ("chart/more.yaml", "one: word\ntwo: word"),
    ];
    repository(&[&files, more].concat())
}

fn field(folder: &Path, line: &str) -> Value {
    json::read(data(folder, line).as_bytes(), Dialect::Kubernetes).unwrap()["fields"].as_list().unwrap()[0]
        .clone()
}

fn place(step: &Value) -> String {
    format!("{}:{}", step["file"].as_str().unwrap_or("-"), step["line"].as_i64().unwrap_or(0))
}

#[track_caller]
fn origin(folder: &Path, question: &str) -> String {
    place(&field(folder, &format!("explain {question} -o json"))["origin"])
}

/// Each step as `role file:line`.
fn steps(folder: &Path, question: &str) -> Vec<String> {
    let field = field(folder, &format!("explain {question} -o json"));
    field["steps"]
        .as_list()
        .unwrap()
        .iter()
        .map(|step| format!("{} {}", step["step"].as_str().unwrap(), place(step)))
        .collect()
}

#[test]
fn the_example_is_followed_through_a_component_a_generator_and_a_variable() {
    let origin =
        |question: &str| origin(Path::new(EXAMPLES), &format!("{question} --path clusters/production"));
    assert_eq!(origin("Deployment/web .spec.replicas"), "components/highly-available/kustomization.yaml:9");
    assert_eq!(
        origin("deployment/web .spec.template.spec.containers[0].resources.requests.memory"),
        "apps/production/values.yaml:5"
    );
    assert_eq!(origin("Ingress/web .spec.rules[0].host"), "clusters/production/sync.yaml:18");
    assert_eq!(origin("Deployment/web .kind"), "charts/web/templates/deployment.yaml:2");
}

#[test]
fn equal_values_are_told_apart_and_followed_through_include() {
    let folder = chart(&[]);
    assert_eq!(origin(folder.path(), "ConfigMap/web .data.a"), "app/release.yaml:9");
    let expected = [
        "printed chart/templates/map.yaml:6",
        "printed chart/templates/_pick.tpl:2",
        "read -:0",
        "read -:0",
        "written app/release.yaml:8",
        "overrides chart/values.yaml:1",
    ];
    assert_eq!(steps(folder.path(), "ConfigMap/web .data.b"), expected);
    assert_eq!(origin(folder.path(), "ConfigMap/web .data.d"), "app/release.yaml:10");
    assert_eq!(origin(folder.path(), "ConfigMap/web .data.f"), "chart/more.yaml:2");
}

#[test]
fn a_computed_field_names_no_line() {
    assert_eq!(steps(chart(&[]).path(), "ConfigMap/web .data.c"), ["lost chart/templates/map.yaml:0"]);
}

#[test]
fn a_patch_that_repeats_the_value_is_its_origin() {
    let patch = "patches: [{target: {name: mine}, patch: '- {op: add, path: /data/k, value: kept}'}]";
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}, data: {k: kept}}";
    let folder = repository(&[("cluster/sync.yaml", &sync("app", patch)), ("app/mine.yaml", object)]);
    assert_eq!(origin(folder.path(), "ConfigMap/mine .data.k"), "cluster/sync.yaml:5");
}

#[test]
fn what_passes_through_a_secret_is_masked() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: flux-system}, stringData: {values.yaml: 'password: hunter2'}}";
    let folder = chart(&[("app/login.yaml", secret)]);
    for question in ["ConfigMap/web .data.e", "ConfigMap/web", "Secret/login", "Secret/login -o json"] {
        let shown = data(folder.path(), &format!("explain {question}"));
        assert!(
            shown.contains("(masked)") && shown.contains("app/login.yaml") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
}

#[test]
fn what_is_absent_or_ambiguous_is_answered_with_what_exists() {
    let folder = chart(&[(
        "app/twin.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: other}}",
    )]);
    let cases = [
        ("ConfigMap/web", "ConfigMap other/web, from Kustomization flux-system/app"),
        ("ConfigMap/pla", "there are flux-system/plain"),
        ("Gadget/x", "the kinds are ConfigMap, HelmRelease"),
        ("ConfigMap/plain .data.z", "`.data` has .k"),
    ];
    for (question, answer) in cases {
        let errors = refusal(folder.path(), &format!("explain {question}"));
        assert!(errors.contains(answer), "{errors}");
    }
    assert_eq!(origin(folder.path(), "ConfigMap/web .metadata.name -n other"), "app/twin.yaml:1");
}

#[test]
fn a_lone_chart_or_overlay_is_explained() {
    let origin =
        |line: &str| place(&field(Path::new(EXAMPLES), &format!("{line} --explain-format json"))["origin"]);
    let memory = "Deployment/web:.spec.template.spec.containers[0].resources.requests.memory";
    assert_eq!(
        origin(&format!("template web charts/web -f apps/production/values.yaml --explain {memory}")),
        "apps/production/values.yaml:5"
    );
    assert_eq!(
        origin("kustomize apps/production --explain HelmRelease/web:.metadata.namespace"),
        "apps/production/kustomization.yaml:1"
    );
}

#[test]
fn only_an_unknown_value_with_no_effect_is_unused() {
    let values = "first: x\nsecond: y\nresouces: {cpu: 1}\nresources: {anything: 1}\non_duty: false\n";
    let folder = chart(&[("mine.yaml", values)]);
    let ran = careen(folder.path(), "template chart -f mine.yaml --warn-unused", &[]);
    let warning = "warning: mine.yaml:3: the value .resouces has no effect, and the chart does not know it; did you mean `resources`?\n";
    assert_eq!((ran.status, &*ran.errors), (0, warning));
}

#[test]
fn a_test_warns_of_an_unused_value_at_its_line() {
    let folder = chart(&[("app/release.yaml", &format!("{RELEASE}    resouces: {{cpu: 1}}\n"))]);
    let report = careen(folder.path(), "test -o github", &[]).data;
    let warning = report.lines().find(|line| line.contains("unused-value")).unwrap();
    assert!(
        warning.contains("file=app/release.yaml,line=11") && warning.contains("`resources`"),
        "{warning}"
    );
}

#[test]
fn a_key_is_followed_into_a_list_that_its_mark_reorders() {
    let template = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {volumes: [{{ range $name, $_ := .Values.disks }}{name: {{ $name }}},{{ end }}]}}";
    let folder = chart(&[
        ("chart/templates/map.yaml", template),
        ("chart/values.yaml", "disks:\n  data: 1\n  data-old: 1"),
    ]);
    assert_eq!(origin(folder.path(), "Pod/web .spec.volumes[0].name"), "chart/values.yaml:2");
}

#[test]
fn the_line_that_prints_a_secret_is_named_but_not_quoted() {
    let template =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: made}\nstringData:\n  k: {{ \"hunter2\" | quote }}";
    let shown =
        data(chart(&[("chart/templates/made.yaml", template)]).path(), "explain Secret/made .stringData.k");
    assert!(shown.contains("printed   chart/templates/made.yaml:5") && !shown.contains("hunter2"), "{shown}");
}

/// A chart whose ConfigMap has these lines of data, from line 5 of chart/templates/map.yaml on.
fn printing(lines: &str, more: &[(&str, &str)]) -> TempDir {
    let template = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: web}}\ndata:\n{lines}\n");
    chart(&[&[("chart/templates/map.yaml", &*template)], more].concat())
}

#[test]
fn a_value_is_followed_through_a_change_of_case_or_punctuation() {
    let lines = r#"  a: {{ upper .Values.used }}
  b: {{ .Values.build | replace "+" "_" }}
  c: {{ .Values.absent | default "tcp" | upper }}
  d: {{ .Release.Name | title }}"#;
    let folder = printing(lines, &[("chart/values.yaml", "twin: http\nused: http\nbuild: one+two")]);
    let origins = ["a", "b", "c", "d"].map(|key| origin(folder.path(), &format!("cm/web .data.{key}")));
    let expected =
        ["chart/values.yaml:2", "chart/values.yaml:3", "chart/templates/map.yaml:7", "app/release.yaml:3"];
    assert_eq!(origins, expected);
}

#[test]
fn a_name_is_followed_though_trunc_cuts_its_mark() {
    let folder = printing("  a: {{ .Release.Name | trunc 5 }}", &[]);
    assert_eq!(origin(folder.path(), "cm/web .data.a"), "app/release.yaml:3");
}

#[test]
fn the_names_of_helpers_do_not_use_up_the_renders() {
    let helper = r#"{{ define "web.name" }}{{ .Release.Name }}{{ end }}"#;
    for call in ["include", "template"] {
        let line = |key: &str| format!("  {key}: {{{{ {call} \"web.name\" . }}}}\n");
        let lines = String::from_iter((0..100).map(|n| line(&format!("name{n}")))) + &line("name");
        let folder = printing(&lines, &[("chart/templates/_name.tpl", helper)]);
        assert_eq!(origin(folder.path(), "cm/web .data.name"), "app/release.yaml:3");
    }
}

#[test]
fn text_between_escaped_braces_is_found_on_its_own_line() {
    let text = "'{{`{{`}} $a | b {{`}}`}} of the pods aren''t ready in {{`{{`}} $c {{`}}`}}'";
    let folder = printing(&format!("  a: {text}\n  b: {text}"), &[]);
    assert_eq!(origin(folder.path(), "cm/web .data.b"), "chart/templates/map.yaml:6");
}

#[test]
fn a_name_is_followed_into_a_crd_that_a_template_reads() {
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n# cats.example.com\n\
               metadata: {name: cats.example.com}";
    let lines = r#"  a: {{ (.Files.Get "crds/cats.yaml" | fromYaml).metadata.name }}"#;
    let folder = printing(lines, &[("chart/crds/cats.yaml", crd)]);
    assert_eq!(origin(folder.path(), "cm/web .data.a"), "chart/crds/cats.yaml:4");
}

#[test]
fn a_key_that_cannot_change_alone_is_lost_with_all_that_must_change() {
    let lines = r#"  {{- if not (hasKey .Values.pools .Values.target) }}{{ fail "no such pool" }}{{ end }}
  a: {{ keys .Values.pools | first }}"#;
    let folder = printing(lines, &[("chart/values.yaml", "pools: {main: 1}\ntarget: main\ntwin: main")]);
    let origin = &field(folder.path(), "explain cm/web .data.a -o json")["origin"];
    assert_eq!(origin["step"].as_str(), Some("lost"));
    let what = origin["what"].as_str().unwrap();
    assert!(what.ends_with("at once: the key .Values.pools.main, .Values.target"), "{what}");
}

#[test]
fn a_default_that_another_file_overwrites_with_the_same_text_is_not_named() {
    let paths = Vec::from_iter((0..10).map(|n| format!("chart/templates/empty{n}.yaml")));
    let mut files = Vec::from_iter(paths.iter().map(|path| (path.as_str(), "")));
    files.push(("chart/templates/setter.yaml", r#"{{ $_ := set .Values "mode" .Values.asked }}"#));
    files.push(("chart/values.yaml", "mode: quiet\nother: loud\nasked: quiet"));
    let folder = printing("  a: {{ .Values.mode }}\n  b: {{ .Values.other }}", &files);
    assert_eq!(origin(folder.path(), "cm/web .data.a"), "chart/values.yaml:3");
    assert_eq!(origin(folder.path(), "cm/web .data.b"), "chart/values.yaml:2");
}

#[test]
fn every_path_that_a_diff_prints_is_explained() {
    let objects = |word: &str| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\n\
             metadata: {{name: web, namespace: shop, annotations: {{example.com/a.b: {word}-1}}}}\n\
             spec:\n  selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web}}}}\n    spec:\n      \
             containers:\n      - {{name: proxy, image: proxy}}\n      - name: app\n        image: app\n        \
             args: [run, {word}-2]\n        env: [{{name: A, value: a}}, {{name: log.level, value: {word}-3}}]\n        \
             ports: [{{containerPort: 80, name: {word}-4}}]\n        volumeMounts: [{{mountPath: /etc/a.d, name: v, subPath: {word}-5}}]\n      \
             volumes: [{{name: v, emptyDir: {{}}}}]\n"
        )
    };
    let folder =
        crate::diff::edited(&[("app/web.yaml", &objects("old"))], &[("app/web.yaml", &objects("new"))]);
    let diff = data(folder.path(), "diff");
    let lines = Vec::from_iter(diff.lines());
    let mut count = 0;
    for field in lines.windows(4) {
        let Some((path, _)) = field[0].split_once("  (apps/v1") else { continue };
        let explained = data(folder.path(), &format!("explain deploy/web {path}"));
        assert!(
            explained.contains(&field[3]["    + ".len()..]) && explained.contains("app/web.yaml:"),
            "{explained}"
        );
        count += 1;
    }
    assert_eq!(count, 5, "{diff}");
    let explain = |rest: &str| format!("explain deploy/web spec.template.spec.containers{rest}");
    assert!(data(folder.path(), &explain("[name=app].env[name=log.level].value")).contains("new-3"));
    assert!(refusal(folder.path(), &explain("[name=ap].image")).contains("has [name=app], [name=proxy]"));
}

#[test]
fn an_absent_object_does_not_bring_every_failure() {
    let names = ["a", "b", "c", "d", "plex"];
    let entry = String::from_iter(["app"].iter().chain(&names).map(|name| sync(name, "")));
    let folder = repository(&[("cluster/sync.yaml", &entry)]);
    let errors = refusal(folder.path(), "explain deploy/plex");
    assert!(
        errors.matches("error: ").count() == 2 && errors.contains("in Kustomization flux-system/plex"),
        "{errors}"
    );
    assert!(errors.contains("4 other producers do not render"), "{errors}");
}
