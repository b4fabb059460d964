//! `careen test`.

use careen::yaml::{Dialect, Value, json};
use tempfile::TempDir;

use crate::{EXAMPLES, careen, data, refusal, repository, sync};

pub(crate) const MISSPELT: &str = "\
apiVersion: v1
kind: Service
metadata: {name: web, namespace: default}
spec:
  ports:
    - port: 80
      targetport: 8080
";

pub(crate) fn config_map(name: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}, namespace: default}}}}\n")
}

pub(crate) fn release(name: &str, more: &str) -> String {
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 5m, chart: {{spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}, {more}}}\n"
    )
}

/// `app` renders `objects`, and `./chart` has one template.
pub(crate) fn with_chart(objects: &str, template: &str) -> TempDir {
    let chart = "{apiVersion: v2, name: chart, version: 1.0.0}";
    repository(&[
        ("app/all.yaml", objects),
        ("chart/Chart.yaml", chart),
        ("chart/templates/it.yaml", template),
    ])
}

#[track_caller]
pub(crate) fn tested(folder: &TempDir, flags: &str, status: i32) -> String {
    let ran = careen(folder.path(), format!("test {flags}").trim(), &[]);
    assert_eq!(ran.status, status, "{}{}", ran.data, ran.errors);
    ran.data
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn the_examples_pass() {
    assert_has(&data(EXAMPLES.as_ref(), "test --path ."), "passed");
}

#[test]
fn a_fault_names_its_line_and_blocks_what_waits_for_it() {
    let entry = sync("app", "") + &sync("later", "dependsOn: [{name: app}]");
    let later = config_map("later");
    let faulty = MISSPELT.replace("targetport: 8080", "targetPort: 80800");
    let folder =
        repository(&[("cluster/sync.yaml", &entry), ("app/all.yaml", &faulty), ("later/all.yaml", &later)]);
    let expected = "\
failed   Kustomization flux-system/app
blocked  Kustomization flux-system/later  by Kustomization flux-system/app

error[invalid-value]: Service default/web: .spec.ports[0].targetPort: must be between 1 and 65535, inclusive
  --> app/all.yaml:7
  in Kustomization flux-system/app

0 passed, 1 failed, 1 blocked; 2 objects, 0 with no schema
";
    assert_eq!(tested(&folder, "", 1), expected);
    assert_has(
        &tested(&folder, "-o github", 1),
        "::error file=app/all.yaml,line=7,title=invalid-value::Service",
    );
    let junit = tested(&folder, "-o junit", 1);
    assert_has(&junit, r#"tests="2" failures="1" errors="0" skipped="1""#);
    assert_has(&junit, "--&gt; app/all.yaml:7");
    let report = json::read(tested(&folder, "-o json", 1).as_bytes(), Dialect::Kubernetes).unwrap();
    assert_eq!((&report["ok"], &report["summary"]["blocked"]), (&false.into(), &Value::Int(1)));

    assert_has(
        &tested(&folder, "--warn invalid-value", 0),
        "0 passed, 1 failed, 1 blocked; 2 objects, 0 with no schema; 1 warning",
    );
    assert!(!tested(&folder, "--allow invalid-value", 0).contains("warning"));
    assert_has(&refusal(folder.path(), "test --deny typo"), "invalid value 'typo'");
}

#[test]
fn a_release_drops_an_unknown_field_only_if_it_applies_client_side() {
    let folder = with_chart(&release("web", ""), MISSPELT);
    assert_has(&tested(&folder, "hr web", 1), "--> app/all.yaml:2\n  from chart/templates/it.yaml");
    assert_has(&tested(&folder, "", 1), "failed   HelmRelease");
    assert_has(&tested(&folder, "--flux-version 2.7", 1), "flagged  HelmRelease");
    let folder = with_chart(&release("web", "install: {serverSideApply: false}"), MISSPELT);
    assert_has(&tested(&folder, "", 1), "error[dropped-field]");
    assert_has(&tested(&folder, "--warn dropped-field", 0), "2 passed");
}

#[test]
fn only_a_release_has_a_default_namespace() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}";
    tested(&with_chart(&release("web", ""), object), "", 0);
    assert_has(&tested(&with_chart(object, ""), "", 1), "error[missing-namespace]: ConfigMap web");
}

#[test]
fn what_the_cluster_may_complete_only_warns() {
    let partial = |annotations| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: it, namespace: default, annotations: {{{annotations}}}}}, spec: {{}}}}"
        )
    };
    assert_has(&tested(&with_chart(&partial(""), ""), "", 1), "error[missing-field]");
    let patch = partial("kustomize.toolkit.fluxcd.io/ssa: merge");
    assert_has(&tested(&with_chart(&patch, ""), "", 0), "warning[unconfirmed]");
    let folder = with_chart(&release("web", "valuesFrom: [{kind: Secret, name: live}]"), &partial(""));
    assert_has(&tested(&folder, "--allow-missing-kinds Secret", 0), "warning[unconfirmed]");
}

#[test]
fn one_cause_is_told_once() {
    let needs = "valuesFrom: [{kind: Secret, name: absent}]";
    let text = tested(&with_chart(&(release("a", needs) + &release("b", needs)), ""), "", 1);
    assert_eq!(text.matches("nothing renders Secret flux-system/absent").count(), 1, "{text}");
    assert_has(&text, "1 passed, 2 failed");
}

#[test]
fn a_kind_is_defined_by_any_producer_or_else_by_a_folder() {
    let thing = "---\n{apiVersion: example.com/v1, kind: Thing, metadata: {name: it, namespace: default}, size: big}\n";
    let schema = r#"{"type": "object", "properties": {"size": {"type": "integer"}}}"#;
    let folder = repository(&[("app/all.yaml", thing), ("schemas/example.com/thing_v1.json", schema)]);
    assert_has(&tested(&folder, "", 0), "1 object, 1 with no schema");
    tested(&folder, "--deny no-schema", 1);
    assert_has(&tested(&folder, "--schemas schemas", 1), "size: must be of type integer");
    assert_has(&refusal(folder.path(), "test --schemas absent"), "absent: no such file");

    let crd = format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: things.example.com}},
          spec: {{group: example.com, scope: Namespaced, names: {{kind: Thing, plural: things}},
          versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema} }} }}]}}}}"
    );
    let folder = with_chart(&(release("crds", "") + thing), &crd);
    assert_has(&tested(&folder, "ks app", 1), "size: must be of type integer");
}

#[test]
fn regrets_warn_until_they_are_denied() {
    let entry = sync("app", "postBuild: {substitute: {A: b}}") + &sync("twin", "");
    let kustomization =
        "{namespace: default, resources: [all.yaml], secretGenerator: [{name: it, literals: ['k=${A}']}]}";
    let keyless = "---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: it},
                   spec: {interval: 5m, url: 'oci://example.invalid/it', verify: {provider: cosign}}}";
    let (shared, forgotten) = (config_map("shared"), release("forgotten", ""));
    let folder = repository(&[
        ("cluster/sync.yaml", &entry),
        ("app/kustomization.yaml", kustomization),
        ("app/all.yaml", &(shared.clone() + keyless)),
        ("app/more/release.yaml", &forgotten),
        ("twin/all.yaml", &shared),
    ]);
    let text = tested(&folder, "", 0);
    for code in ["duplicate-object", "orphan-file", "unsubstituted-secret", "unchecked-signature"] {
        assert_has(&text, &format!("warning[{code}]"));
        assert_has(&tested(&folder, &format!("--deny {code}"), 1), &format!("error[{code}]"));
    }
    assert!(!text.contains("verified"));
    assert_eq!(tested(&folder, "--deny warnings --allow orphan-file", 1).matches("error[").count(), 3);
}

#[test]
fn a_manifest_can_neither_command_the_runner_nor_leak_a_secret() {
    let entry = sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: live}]}");
    let live = "{apiVersion: v1, kind: Secret, metadata: {name: live, namespace: flux-system}, stringData: {A: open sesame}}";
    let object = r#"{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {a: "${A}", b: "\n::stop-commands::x"}}}"#;
    let folder = repository(&[("cluster/sync.yaml", &entry), ("app/all.yaml", object), ("live.yaml", live)]);
    let text = tested(&folder, "--supply live.yaml -o github", 1);
    assert_has(&text, "`(secret)` must be");
    assert!(
        !text.contains("sesame") && !text.lines().any(|line| line.trim_start().starts_with("::stop")),
        "{text}"
    );
}

#[test]
fn the_shards_together_give_the_whole() {
    // Each release prints another, which no shard but its parent's can see.
    let child = release("{{ .Release.Name }}-child", "values: {leaf: true}")
        .replace("name: {{ .Release.Name }}-child", "name: '{{ .Release.Name }}-child'");
    let template = format!(
        "{{{{ if not .Values.leaf }}}}\n{child}{{{{ end }}}}\n{}",
        config_map("'{{ .Release.Name }}'")
    );
    let folder = with_chart(
        &String::from_iter(["a", "b", "c", "d", "e", "f"].map(|name| release(name, ""))),
        &template,
    );
    let empty = repository(&[]);
    let diff = format!("diff -o brief --path-orig {}", empty.path().display());

    let runs = [
        (folder.path(), &*diff),
        (folder.path(), "build"),
        (folder.path(), "test -v"),
        (EXAMPLES.as_ref(), "build --seed 1 -p ."),
    ];
    for (place, command) in runs {
        let lines = |flag: String| {
            let text = data(place, &format!("{command}{flag}"));
            let is_item = |line: &&str| {
                !line.is_empty()
                    && !line.starts_with('#')
                    && !line.contains("no schema")
                    && !line.starts_with("Plan:")
            };
            Vec::from_iter(text.lines().filter(is_item).map(str::to_owned))
        };
        let mut whole = lines(String::new());
        let shards = [1, 2, 3].map(|index| lines(format!(" --shard {index}/3")));
        assert!(shards.iter().all(|shard| shard.len() < whole.len()), "{command}");
        let mut together = shards.concat();
        whole.sort();
        together.sort();
        assert_eq!(together, whole, "{command}");
    }
}

#[test]
fn a_parent_that_waits_fails_without_an_error_of_its_own() {
    let folder = with_chart(&release("web", ""), MISSPELT);
    crate::write(folder.path(), "cluster/sync.yaml", &sync("app", "wait: true"));
    let text = tested(&folder, "", 1);
    assert_has(&text, "failed   Kustomization flux-system/app");
    assert_has(&text, "warning[unhealthy]");
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    tested(&folder, "ks app", 1);
}

#[test]
fn a_removed_api_names_the_one_to_use() {
    for (old, kind, new) in [
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2"),
        ("extensions/v1beta1", "Ingress", "networking.k8s.io/v1"),
    ] {
        let object = format!("{{apiVersion: {old}, kind: {kind}, metadata: {{name: web, namespace: shop}}}}");
        let ran = careen(repository(&[("app/all.yaml", &object)]).path(), "test", &[]);
        assert!(ran.data.contains(&format!("does not serve {old} {kind}; use {new}\n")), "{}", ran.data);
    }
}

#[test]
fn a_finding_in_a_generated_artifact_points_at_the_file_that_was_copied() {
    for (from, to, path) in [
        ("apps/**", "", "."),
        ("apps", "x/", "x/apps"),
        ("apps/web.yaml", "x/other.yaml", "x"),
        ("app*/*.yaml", "", "apps"),
    ] {
        let entry = format!(
            "{{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {{name: split, namespace: flux-system}}, \
             spec: {{sources: [{{alias: repo, kind: GitRepository, name: flux-system}}], \
             artifacts: [{{name: part, copy: [{{from: '@repo/{from}', to: '@artifact/{to}'}}]}}]}}}}\n{}",
            sync("app", "")
                .replace("./app", path)
                .replace("GitRepository, name: flux-system", "ExternalArtifact, name: part")
        );
        let object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: default}\ndta: {}\n";
        let folder = repository(&[("cluster/sync.yaml", &entry), ("apps/web.yaml", object)]);
        let ran = careen(folder.path(), "test", &[]);
        assert!(ran.data.contains("--> apps/web.yaml:4"), "{from}: {}{}", ran.data, ran.errors);
    }
}
