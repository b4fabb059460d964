//! A chart, an overlay or a folder of manifests, with no Flux.

use std::path::Path;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::git::{commit, config_map, git};
use crate::{careen, data, refusal, repository, sync, write};

const CHART: &str = "{apiVersion: v2, name: web, version: 1.0.0}";
const TEMPLATE: &str = "apiVersion: v1
kind: Pod
metadata: {name: '{{ .Release.Name }}', namespace: '{{ .Release.Namespace }}'}
spec: {containers: [{name: web, image: 'web:{{ .Values.tag }}'}]}
";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {colour: red}\n";

/// A git repository with one commit of these files.
fn checkout(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        write(folder.path(), path, text);
    }
    git(folder.path(), "init -q -b main");
    commit(folder.path());
    folder
}

fn with_chart() -> TempDir {
    checkout(&[("web/Chart.yaml", CHART), ("web/templates/pod.yaml", TEMPLATE), ("live.yaml", "tag: one")])
}

fn with_overlay() -> TempDir {
    checkout(&[
        ("live/kustomization.yaml", "{namespace: shop, resources: [../base]}"),
        ("base/kustomization.yaml", "resources: [settings.yaml]"),
        ("base/settings.yaml", SETTINGS),
    ])
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part} is not in:\n{text}");
}

#[test]
fn a_chart_takes_helms_flags_in_helms_order() {
    let folder = with_chart();
    let root = folder.path();
    assert_has(&data(root, "build -p web -f live.yaml"), "name: web\n  namespace: default");
    assert_has(
        &data(root, "build -p web -f live.yaml -n shop --release-name a"),
        "name: a\n  namespace: shop",
    );
    let cases = [
        ("-f live.yaml", "web:one"),
        ("--set tag=two -f live.yaml", "web:two"),
        ("--set-string tag=3 --set tag=two", "web:3"),
        ("--set tag=two --set-json tag=4", "web:two"),
        ("--set-json tag=4", "web:4"),
        ("--set-literal tag=five --set-string tag=3", "web:five"),
    ];
    for (flags, image) in cases {
        assert_eq!(data(root, &format!("get images -o name -p web {flags}")).trim(), image, "{flags}");
    }
    assert_has(&data(root, "get -p web"), "Chart/web   web     1.0.0");
    assert_has(&data(root, "test -v -p web -f live.yaml"), "passed   Chart web");
    assert_has(
        &data(root, "explain Pod/web .spec.containers[0].image -p web -f live.yaml -n shop"),
        "live.yaml:1",
    );
}

#[test]
fn each_side_reads_the_values_of_the_repository_and_both_read_the_others() {
    let folder = with_chart();
    let root = folder.path();
    write(root, "live.yaml", "tag: two");
    assert_eq!(data(root, "diff images -p web -f live.yaml --include-removed"), "web:one\nweb:two\n");
    assert_eq!(data(&root.join("web"), "diff images -f ../live.yaml"), "web:two\n");

    let elsewhere = tempfile::tempdir().unwrap();
    write(elsewhere.path(), "own.yaml", "tag: three");
    write(root, ".gitignore", "ignored.yaml");
    write(root, "ignored.yaml", "tag: four");
    for file in [&*elsewhere.path().join("own.yaml"), Path::new("ignored.yaml")] {
        assert_eq!(data(root, &format!("diff -p web --exit-code -f {}", file.display())), "");
    }
    std::fs::remove_file(root.join("live.yaml")).unwrap();
    assert_has(&refusal(root, "diff -p web -f live.yaml"), "live.yaml: no such file");
}

#[test]
fn a_changed_overlay_has_a_plan_and_an_exit_code() {
    let folder = with_overlay();
    let root = folder.path();
    assert_eq!(data(root, "diff -p live --exit-code"), "");
    write(root, "base/settings.yaml", &SETTINGS.replace("red", "blue"));
    let ran = careen(root, "diff -p live --exit-code", &[]);
    assert_eq!(ran.status, 2, "{}", ran.errors);
    assert_has(&ran.data, "update ConfigMap shop/settings");
    assert_has(&data(root, "explain cm/settings .data.colour -p live"), "base/settings.yaml:4");
    assert_eq!(data(root, "get -p live -o name"), "Folder/live\n");

    std::fs::remove_dir_all(root.join(".git")).unwrap();
    assert_has(&data(root, "build -p live"), "colour: blue");
}

#[test]
fn a_copy_may_lie_in_the_same_tree_or_anywhere_else() {
    let folder = with_overlay();
    let root = folder.path();
    write(root, "next/kustomization.yaml", "{namespace: shop, resources: [../base, more.yaml]}");
    write(root, "next/more.yaml", &config_map("more"));
    assert_has(&data(root, "diff -p next -P live"), "Plan: 1 to create\ncreate ConfigMap shop/more");

    let elsewhere = tempfile::tempdir().unwrap();
    write(elsewhere.path(), "settings.yaml", SETTINGS);
    write(root, "a/b/c/d/more.yaml", &config_map("more"));
    let line = format!("diff -p a/b/c/d -P {}", elsewhere.path().display());
    assert_has(&data(root, &line), "Plan: 1 to create, 1 to delete\n");

    let without_git = tempfile::tempdir().unwrap();
    for (copy, colour) in [("old", "red"), ("new", "blue")] {
        write(
            without_git.path(),
            &format!("{copy}/live/kustomization.yaml"),
            "resources: [../settings.yaml]",
        );
        write(without_git.path(), &format!("{copy}/settings.yaml"), &SETTINGS.replace("red", colour));
    }
    assert_has(&data(without_git.path(), "diff -p new/live -P old/live"), "Plan: 1 to update\n");
}

#[test]
fn a_root_is_plain_only_with_something_at_its_top() {
    assert_has(&data(checkout(&[("a.yaml", SETTINGS)]).path(), "build"), "name: settings");
    let chart = checkout(&[
        ("Chart.yaml", CHART),
        ("templates/pod.yaml", TEMPLATE),
        ("templates/sync.yaml", &sync("a", "")),
    ]);
    assert_has(&data(chart.path(), "build --set tag=one"), "image: web:one");

    let folder = with_overlay();
    write(folder.path(), "mkdocs.yml", "site_name: shop");
    assert_has(
        &refusal(folder.path(), "build"),
        "no Flux Kustomization, FluxInstance or Argo CD Application",
    );
}

#[test]
fn a_folder_that_yields_a_flux_producer_on_either_side_is_an_entry_folder() {
    let folder = checkout(&[
        ("cluster/kustomization.yaml", "resources: [../shared]"),
        ("shared/kustomization.yaml", "resources: [sync.yaml]"),
        ("shared/sync.yaml", &sync("app", "")),
        ("app/a.yaml", &config_map("a")),
    ]);
    let root = folder.path();
    assert_eq!(data(root, "get -p cluster -o name"), "Kustomization/app\n");
    write(root, "shared/sync.yaml", &config_map("b"));
    assert_has(&careen(root, "diff -p cluster", &[]).data, "ConfigMap shop/a");

    let marked =
        SETTINGS.replace("settings}", "settings, labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}");
    write(root, "app/a.yaml", &marked);
    assert_eq!(data(root, "get -p app -o name"), "Folder/app\n");
}

#[test]
fn the_flags_of_a_chart_are_refused_elsewhere() {
    assert_has(&refusal(repository(&[]).path(), "build --set a=b"), "hint: in a Flux repository");
    assert_has(&refusal(with_overlay().path(), "test -p live --release-name a"), "`live` has no Chart.yaml");
}

#[test]
fn objects_on_standard_input_are_tested() {
    let folder = tempfile::tempdir().unwrap();
    let test = |objects: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
        command.current_dir(folder.path()).env_clear().env("HOME", folder.path());
        let output = command.args(["test", "-", "--offline"]).write_stdin(objects).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    assert_eq!(test(SETTINGS).0, 0);
    let (status, text) = test(&SETTINGS.replace("\ndata:", "\ndate:"));
    assert_eq!(status, 1);
    assert_has(&text, "stdin/objects.yaml:4");
    assert_eq!(test("# Nothing\n"), (1, "error: there is nothing to test\n".to_owned()));
}
