//! What a sync does with a change, for one Application in each setting.

#![allow(clippy::unwrap_used)]

use std::sync::Arc;

use careen_argo::Argo;
use careen_cluster::{Renderer, Repository, Selection, Settings, State};
use careen_files::Memory;
use careen_review::diff::{Diff, Noise, Options};

const PRUNING: &str = "syncPolicy: {automated: {prune: true}}";
const FINALIZER: &str = "finalizers: [resources-finalizer.argocd.argoproj.io]";

/// The Application `web`, with further fields of its metadata and its spec.
fn application(metadata: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: web, namespace: argocd, {metadata}}},
  spec: {{project: default, source: {{repoURL: 'https://example.com/fleet', path: web}},
    destination: {{name: in-cluster, namespace: default}}, {spec}}}}}\n"
    )
}

fn config_map(name: &str, sync_options: &str, colour: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: ConfigMap, data: {{colour: {colour}}},
  metadata: {{name: {name}, annotations: {{argocd.argoproj.io/sync-options: '{sync_options}'}}}}}}\n"
    )
}

/// A root that prunes, and syncs `applications`. `web` syncs `objects`.
fn repository(applications: &str, objects: &str) -> Repository {
    let root = application("", PRUNING).replace("web", "apps");
    let constant = config_map("constant", "", "red");
    let files = [
        ("root/root.yaml", &*root),
        ("apps/web.yaml", applications),
        ("apps/constant.yaml", &constant),
        ("web/all.yaml", objects),
    ];
    Repository::new(Arc::new(files.into_iter().collect::<Memory>()))
}

/// A line for each failure, and for each ConfigMap that the change from `before` to `after` touches.
fn plan(before: &Repository, after: &Repository) -> Vec<String> {
    let renderer = Renderer::new(Arc::new(Argo::default()), Settings::default()).unwrap();
    let state = |repository| Some(State { repository, entry: "root" });
    let comparison = renderer.compare(state(before), state(after), &Selection::default());
    let noise = Noise { attributes: Vec::new(), fields: Vec::new() };
    let shows_kind = |kind: &str| kind == "ConfigMap";
    let diff = Diff::of(
        &comparison,
        Options { noise: &noise, shows_kind: &shows_kind, holds_data: &[], secrets: None },
    );
    let mut lines = Vec::from_iter(
        diff.failures.iter().map(|failure| format!("{} {}", failure.status_name(), failure.parent.key.name)),
    );
    for change in &diff.changes {
        lines.push(format!("{} {}", change.effect.name(), change.address.id.name));
    }
    lines
}

#[test]
fn an_edit_is_applied_only_by_an_automated_sync_that_sees_it() {
    let ignoring =
        format!("{PRUNING}, ignoreDifferences: [{{kind: ConfigMap, jsonPointers: [/data/colour]}}]");
    let by_jq =
        format!("{PRUNING}, ignoreDifferences: [{{kind: ConfigMap, jqPathExpressions: [.data.colour]}}]");
    for (spec, expected) in [
        (PRUNING, "update a"),
        ("", "none a"),
        ("syncPolicy: {automated: {enabled: false}}", "none a"),
        (&ignoring, "none a"),
        (&by_jq, "none a"),
    ] {
        let side = |colour| repository(&application("", spec), &config_map("a", "", colour));
        assert_eq!(plan(&side("red"), &side("blue")), [expected], "{spec}");
    }
}

#[test]
fn a_removed_object_is_deleted_only_by_pruning() {
    for (spec, sync_options, expected) in [
        (PRUNING, "", "delete a"),
        ("syncPolicy: {automated: {}}", "", "none a"),
        (PRUNING, "Prune=false", "none a"),
        (PRUNING, "Prune=confirm", "blocked web, none a"),
        (PRUNING, "Delete=false", "delete a"),
    ] {
        let (web, kept) = (application("", spec), config_map("kept", "", "red"));
        let before = repository(&web, &(config_map("a", sync_options, "red") + &kept));
        assert_eq!(plan(&before, &repository(&web, &kept)).join(", "), expected, "{spec} {sync_options}");
    }
}

#[test]
fn a_removed_application_takes_its_objects_only_by_its_finalizer() {
    for (metadata, sync_options, expected) in [
        (FINALIZER, "", "delete a"),
        ("", "", "none a"),
        (FINALIZER, "Delete=false", "none a"),
        (FINALIZER, "Prune=false", "delete a"),
    ] {
        let objects = config_map("a", sync_options, "red");
        let before = repository(&application(metadata, PRUNING), &objects);
        assert_eq!(plan(&before, &repository("", &objects)), [expected], "{metadata} {sync_options}");
    }
}

#[test]
fn an_immutable_object_is_replaced_only_by_force() {
    for (sync_options, expected) in
        [("", &["failed web", "none a"][..]), ("Replace=true,Force=true", &["replace a"])]
    {
        let side = |colour| {
            let object =
                config_map("a", sync_options, colour).replace("ConfigMap,", "ConfigMap, immutable: true,");
            repository(&application("", PRUNING), &object)
        };
        assert_eq!(plan(&side("red"), &side("blue")), expected, "{sync_options}");
    }
}

#[test]
fn what_may_keep_a_sync_from_happening_is_noted() {
    let notes = |applications: &str| {
        let renderer = Renderer::new(Arc::new(Argo::default()), Settings::default()).unwrap();
        let [before, after] =
            ["red", "blue"].map(|colour| repository(applications, &config_map("a", "", colour)));
        let state = |repository| Some(State { repository, entry: "root" });
        let plan = renderer.compare(state(&before), state(&after), &Selection::default()).plan.unwrap();
        plan.notes.iter().filter(|note| note.producer.name == "web").map(|note| note.text).collect::<String>()
    };
    let ignoring = |expression: &str| {
        let rule = format!("ignoreDifferences: [{{kind: ConfigMap, jqPathExpressions: ['{expression}']}}]");
        application("", &format!("{PRUNING}, {rule}"))
    };
    assert_eq!(notes(&ignoring(".data.other")), "");
    assert!(notes(&ignoring(".data.colour, .data.other")).contains("jq expression"));

    let with_window = |pattern: &str| {
        let project = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {{name: shop, namespace: argocd}},
  spec: {{sourceRepos: ['*'], destinations: [{{name: '*', namespace: '*'}}],
    syncWindows: [{{kind: deny, schedule: '0 22 * * *', duration: 1h, applications: ['{pattern}']}}]}}}}"
        );
        format!("{project}\n---\n{}", application("", PRUNING).replace("project: default", "project: shop"))
    };
    assert_eq!(notes(&with_window("other-*")), "");
    assert!(notes(&with_window("w*")).contains("sync window"));
}
