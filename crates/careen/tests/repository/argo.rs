//! Argo CD repositories: finding their roots, what is never silent, and what they may not reach.

use std::path::Path;

use tempfile::TempDir;

use crate::git::{URL, commit, config_map, git};
use crate::{EXAMPLES, careen, data, refusal, sync, write};

const CHART: &str = "{apiVersion: v2, name: web, version: 1.0.0}";

/// An Application that syncs the folder of its name. `source` has further fields of its source.
fn application(name: &str, source: &str) -> String {
    format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\nspec:
  project: default
  source: {{repoURL: '{URL}', path: {name}, {source}}}
  destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
  syncPolicy: {{automated: {{prune: true}}}}\n"
    )
}

/// A set whose Applications are called `web-NAME`, and sync the folder `web` to the namespace `NAME`.
fn set(generator: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: web, namespace: argocd}}\nspec:
  generators: [{generator}]
  template:
    metadata: {{name: 'web-{{{{name}}}}'}}
    spec:
      project: default
      source: {{repoURL: '{URL}', path: web}}
      destination: {{server: 'https://kubernetes.default.svc', namespace: '{{{{name}}}}'}}
      syncPolicy: {{automated: {{prune: true}}, syncOptions: [CreateNamespace=true]}}\n"
    )
}

/// A checkout of `main` whose one commit has `files`.
fn checkout(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), "init -q -b main");
    git(folder.path(), &format!("remote add origin {URL}"));
    for (path, text) in files {
        write(folder.path(), path, text);
    }
    commit(folder.path());
    folder
}

#[track_caller]
fn application_names(root: &Path) -> Vec<String> {
    data(root, "get apps -o name").lines().map(|line| line.rsplit('/').next().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn the_root_is_what_nothing_else_leads_to() {
    let folder = checkout(&[
        ("start.yaml", &application("apps", "")),
        ("apps/web.yaml", &application("web", "")),
        ("web/all.yaml", &config_map("web")),
        ("docs/sample.yaml", &application("sample", "")),
    ]);
    assert_eq!(application_names(folder.path()), ["apps", "web"]);
    assert_has(&careen(folder.path(), "build", &[]).errors, &["start from start.yaml"]);
}

#[test]
fn a_short_commit_id_pins_a_source_to_that_commit() {
    let folder = checkout(&[("web/all.yaml", &config_map("pinned"))]);
    let short_id = git(folder.path(), "rev-parse --short=7 HEAD");
    write(folder.path(), "start.yaml", &application("web", &format!("targetRevision: '{short_id}'")));
    write(folder.path(), "web/all.yaml", &config_map("later"));
    commit(folder.path());
    assert_has(&data(folder.path(), "build --offline"), &["name: pinned"]);
}

#[test]
fn a_patch_is_no_root_and_its_overlay_is() {
    let folder = checkout(&[
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", &application("web", "")),
        ("live/kustomization.yaml", "{namePrefix: live-, resources: [../base], patches: [{path: web.yaml}]}"),
        ("live/web.yaml", &application("web", "targetRevision: main")),
        ("web/all.yaml", &config_map("web")),
    ]);
    assert_eq!(application_names(folder.path()), ["live-web"]);
}

#[test]
fn a_repository_may_hold_both_tools() {
    let folder = checkout(&[
        ("clusters/home/sync.yaml", &sync("app", "")),
        ("app/all.yaml", &config_map("by-flux")),
        ("argocd/web.yaml", &application("web", "")),
        ("web/all.yaml", &config_map("by-argo")),
    ]);
    assert_has(&data(folder.path(), "build"), &["name: by-flux", "name: by-argo"]);
}

#[test]
fn an_example_of_argo_cd_is_no_cluster_of_a_flux_repository() {
    let folder = checkout(&[
        ("clusters/home/sync.yaml", &sync("app", "")),
        ("app/all.yaml", &config_map("by-flux")),
        ("examples/web.yaml", &application("absent", "")),
    ]);
    assert!(!data(folder.path(), "build").contains("# Cluster"));
    assert_eq!(data(Path::new(EXAMPLES), "get clusters -o name"), "production\nstaging\n");
}

#[test]
fn a_plugin_fails_only_its_application_unless_it_stands_for_a_type() {
    let roots = application("web", "plugin: {name: lovely}") + &application("api", "");
    let folder = checkout(&[
        ("root.yaml", &roots),
        ("web/kustomization.yaml", "resources: [all.yaml]"),
        ("web/all.yaml", &config_map("web")),
        ("api/all.yaml", &config_map("api")),
    ]);
    let ran = careen(folder.path(), "build --keep-going", &[]);
    assert_eq!(ran.status, 1);
    assert_has(&ran.errors, &["lovely", "Application argocd/web"]);
    assert!(ran.data.contains("name: api") && !ran.data.contains("name: web"), "{}", ran.data);

    write(folder.path(), "careen.toml", "argo-plugin = ['lovely=kustomize']");
    assert_has(&data(folder.path(), "build"), &["name: web"]);
}

#[test]
fn a_generator_that_asks_a_forge_names_what_answers_it() {
    let forge = "{pullRequest: {github: {owner: team, repo: web}}}";
    let folder = checkout(&[("root.yaml", &set(forge)), ("web/all.yaml", &config_map("web"))]);
    let report = careen(folder.path(), "test", &[]).data;
    assert_has(&report, &["[unanswered-generator]", "--supply", "web-pullrequest"]);

    let answer = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web-pullrequest, namespace: argocd},
                  data: {parameters: '[{name: pr-7}]'}}";
    write(folder.path(), "live/answer.txt", answer);
    assert_has(&data(folder.path(), "get apps --supply live/answer.txt"), &["web-pr-7"]);
}

#[test]
fn applications_do_not_look_deleted_when_their_generator_is_unanswered() {
    let folder = checkout(&[
        ("root.yaml", &set("{list: {elements: [{name: a}]}}")),
        ("web/all.yaml", &config_map("web")),
    ]);
    write(folder.path(), "root.yaml", &set("{scmProvider: {github: {organization: team}}}"));
    let plan = data(folder.path(), "diff --base main -o brief");
    assert!(
        !plan.contains("\ndelete")
            && !plan.contains("by hand")
            && plan.contains("none Application argocd/web-a"),
        "{plan}"
    );
}

#[test]
fn a_generated_password_changes_on_every_sync() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ randAlphaNum 12 | quote }} } }";
    let folder = checkout(&[
        ("root.yaml", &application("web", "")),
        ("web/Chart.yaml", CHART),
        ("web/templates/secret.yaml", secret),
    ]);
    assert_has(&data(folder.path(), "test"), &["warning[regenerated]", "Secret default/login"]);
}

#[test]
fn a_large_object_needs_server_side_apply() {
    let large = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: large}}, data: {{k: {}}}}}",
        "x".repeat(270_000)
    );
    let folder = checkout(&[("root.yaml", &application("web", "")), ("web/all.yaml", &large)]);
    let ran = careen(folder.path(), "test", &[]);
    assert_eq!(ran.status, 1);
    assert_has(&ran.data, &["ConfigMap default/large", "262144"]);

    let options = "syncPolicy: {syncOptions: [ServerSideApply=true], ";
    write(folder.path(), "root.yaml", &application("web", "").replace("syncPolicy: {", options));
    data(folder.path(), "test");
}

#[test]
fn a_namespace_is_made_in_a_cluster_that_is_named_by_its_address() {
    let cluster =
        "{apiVersion: v1, kind: Secret, stringData: {name: east, server: 'https://east.example.com'},
        metadata: {name: east, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster}}}\n";
    let elsewhere = |name| {
        application(name, "")
            .replace("kubernetes.default.svc', namespace: default", "east.example.com', namespace: shop")
    };
    let maker =
        elsewhere("web").replace("syncPolicy: {", "syncPolicy: {syncOptions: [CreateNamespace=true], ");
    let folder = checkout(&[
        ("root.yaml", &format!("{cluster}{}{maker}", elsewhere("api"))),
        ("web/all.yaml", &config_map("web")),
        ("api/all.yaml", &config_map("api")),
    ]);
    let report = data(folder.path(), "test");
    assert!(!report.contains("warning"), "{report}");
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let outside = tempfile::tempdir().unwrap();
    write(
        outside.path(),
        "private.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: private-text}}",
    );
    let name = outside.path().file_name().unwrap().to_str().unwrap();
    let file = format!("../../{name}/private.yaml");
    let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd},
        data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}}\n";
    let cases = [
        ("", "web/kustomization.yaml", format!("resources: ['{file}']")),
        ("", "web/all.jsonnet", format!("std.parseYaml(importstr '{file}')")),
        (&*format!("helm: {{valueFiles: ['{file}']}}"), "web/Chart.yaml", CHART.to_owned()),
    ];
    for (source, path, text) in cases {
        let folder =
            checkout(&[("root.yaml", &format!("{settings}{}", application("web", source))), (path, &text)]);
        assert!(folder.path().join("web").join(&file).exists());
        let errors = refusal(folder.path(), "build");
        assert!(errors.contains("private.yaml") && !errors.contains("private-text"), "{errors}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_inside_the_repository_and_no_further() {
    let outside = tempfile::tempdir().unwrap();
    write(outside.path(), "private.yaml", &config_map("private-text"));
    let folder = checkout(&[
        ("root.yaml", &application("web", "")),
        ("common/a.txt", &config_map("old")),
        ("web/README", ""),
    ]);
    let root = folder.path();
    std::os::unix::fs::symlink("../common/a.txt", root.join("web/a.yaml")).unwrap();
    commit(root);
    write(root, "common/a.txt", &config_map("new"));
    assert_has(
        &data(root, "diff --base main -o brief"),
        &["create ConfigMap shop/new", "delete ConfigMap shop/old"],
    );

    std::os::unix::fs::symlink(outside.path().join("private.yaml"), root.join("web/b.yaml")).unwrap();
    let errors = refusal(root, "build");
    assert!(errors.contains("web/b.yaml") && !errors.contains("private-text"), "{errors}");
}

#[test]
fn a_field_is_followed_to_the_element_of_a_generator() {
    let folder = checkout(&[
        ("root.yaml", &set("{list: {elements: [\n    {name: blue},\n    {name: green}]}}")),
        ("web/Chart.yaml", CHART),
        (
            "web/templates/all.yaml",
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {in: {{ .Release.Namespace }} } }",
        ),
    ]);
    let trail = data(folder.path(), "explain cm/web data.in -n green");
    assert_has(
        &trail,
        &["web/templates/all.yaml:1", ".spec.destination.namespace", "{{name}}", "root.yaml:7"],
    );
}

#[test]
fn each_chart_of_an_application_has_its_unused_values() {
    let sources = format!(
        "sources: [{{repoURL: '{URL}', path: api}}, {{helm: {{valuesObject: {{replcas: 2}}}}, repoURL:"
    );
    let root =
        application("web", "").replace("source: {repoURL:", &sources).replace("path: web, }", "path: web}]");
    let folder = checkout(&[
        ("root.yaml", &root),
        ("api/Chart.yaml", CHART),
        ("web/Chart.yaml", CHART),
        ("web/values.yaml", "replicas: 1"),
    ]);
    assert_has(&data(folder.path(), "test"), &["did you mean `replicas`?", "root.yaml:7"]);
}
