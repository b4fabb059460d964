//! Which failures a change brings about, and what they hold back.

use crate::{BOAT, DEFINITION, Fleet, SETTINGS, WEB};

const APP: &str = "app/all.yaml";

#[test]
fn one_refused_object_holds_back_the_others_and_the_dependants() {
    let before = Fleet::with_app(&[WEB, SETTINGS].concat()).with_sync(
        "later",
        "prune: true, dependsOn: [{name: app}]",
        &SETTINGS.replace("settings", "later"),
    );
    let after =
        before.with(APP, &WEB.replace("replicas: 1", "replicas: -1")).edited("later/all.yaml", "red", "blue");
    before.assert_plan(
        &after,
        &[
            "new failed app: Deployment shop/web: .spec.replicas: ...",
            "new blocked later: it waits for Kustomization flux-system/app",
            "none ConfigMap settings: Kustomization flux-system/app fails...",
            "none Deployment web: Kustomization flux-system/app fails...",
            "none ConfigMap later: Kustomization flux-system/later waits for Kustomization flux-system/app...",
        ],
    );
    assert!(before.diff_to(&after).has_failed());
}

#[test]
fn an_old_failure_does_not_fail_an_unrelated_change() {
    let before = Fleet::with_app(SETTINGS).with_sync("broken", "prune: true", "key: [unclosed");
    let after = before.edited(APP, "red", "blue");
    before.assert_plan(&after, &["old failed broken: ...", "update ConfigMap settings"]);
    assert!(!before.diff_to(&after).has_failed());
}

#[test]
fn a_missing_dependency_blocks_and_counts() {
    let before = Fleet::with_app(SETTINGS);
    let after = before.edited("cluster/app.yaml", "prune: true", "prune: true, dependsOn: [{name: absent}]");
    before.assert_plan(&after, &["new blocked app: depends on...", "update Kustomization app"]);
    assert!(before.diff_to(&after).has_failed());
}

#[test]
fn a_transition_rule_refuses_an_update() {
    let before = Fleet::with_app(BOAT).with("cluster/boats.yaml", DEFINITION);
    let diff = before.diff_to(&before.edited(APP, "oak", "ash"));
    assert!(diff.has_failed() && diff.failures[0].message.contains("is built once"), "{:?}", diff.failures);
}

#[test]
fn a_namespace_that_nothing_renders_fails_only_a_self_contained_cluster() {
    let before = Fleet::with_app(WEB);
    let after = before.with("app/settings.yaml", &SETTINGS.replace("shop", "by-hand"));
    before.assert_plan(&after, &["create ConfigMap settings"]);
    assert!(before.self_contained().diff_to(&after).has_failed());
}
