//! What kustomize-controller does with a change.

use crate::{BOAT, CLAIM, DEFINITION, Fleet, SETTINGS, WEB};

const APP: &str = "app/all.yaml";

fn marked(object: &str, marker: &str) -> String {
    object.replace("annotations: {}", &format!("annotations: {{kustomize.toolkit.fluxcd.io/{marker}}}"))
}

#[test]
fn only_a_difference_in_the_pod_template_restarts() {
    let before = Fleet::with_app(WEB);
    before.assert_plan(&before.edited(APP, "replicas: 1", "replicas: 2"), &["update Deployment web"]);
    before.assert_plan(&before.edited(APP, "web:1.0", "web:1.1"), &["update Deployment web, restarts"]);
    // The checksum is a hidden field.
    before.assert_plan(&before.edited(APP, "first", "second"), &["update Deployment web, restarts"]);
}

#[test]
fn another_spelling_of_the_same_object_has_no_effect() {
    let before = Fleet::with_app(WEB);
    let same = ["none Deployment web: the server stores the same object..."];
    before.assert_plan(&before.edited(APP, "1000m", "1"), &same);
    before.assert_plan(&before.edited(APP, "replicas: 1", "revisionHistoryLimit: 10\n  replicas: 1"), &same);
}

#[test]
fn a_removed_object_goes_only_where_pruning_reaches_it() {
    let before = Fleet::with_app(&[SETTINGS, CLAIM].concat());
    let lost = ["hazard pruned PersistentVolumeClaim shop/data", "delete PersistentVolumeClaim data"];
    before.assert_plan(&before.with(APP, SETTINGS), &lost);

    let unpruned = before.edited("cluster/app.yaml", "prune: true", "prune: false");
    unpruned.assert_plan(
        &unpruned.with(APP, SETTINGS),
        &["none PersistentVolumeClaim data: left in the cluster: pruning is off..."],
    );
    Fleet::with_app(&(marked(CLAIM, "prune: Disabled") + SETTINGS)).assert_plan(
        &before.with(APP, SETTINGS),
        &["none PersistentVolumeClaim data: left in the cluster: it is marked `prune: disabled`..."],
    );
}

#[test]
fn markers_hold_back_an_update() {
    for (marker, reason) in [
        ("reconcile: disabled", "it is marked `reconcile: disabled`"),
        ("ssa: IfNotPresent", "it is marked `ssa: IfNotPresent`"),
    ] {
        let before = Fleet::with_app(&marked(SETTINGS, marker));
        before.assert_plan(
            &before.edited(APP, "red", "blue"),
            &[&format!("none ConfigMap settings: {reason}...")],
        );
    }
}

#[test]
fn a_suspended_kustomization_applies_nothing() {
    let before = Fleet::with_app("").with_sync("app", "prune: true, suspend: true", SETTINGS);
    before.assert_plan(
        &before.edited(APP, "red", "blue"),
        &["none ConfigMap settings: Kustomization flux-system/app is suspended..."],
    );
}

#[test]
fn a_renamed_kustomization_may_lose_its_claim_unless_it_orphans() {
    let renamed = |fleet: &Fleet| fleet.edited("cluster/app.yaml", "name: app", "name: shop");
    let before = Fleet::with_app(CLAIM);
    before.assert_plan(
        &renamed(&before),
        &[
            "hazard pruned PersistentVolumeClaim shop/data",
            "delete Kustomization app",
            "create Kustomization shop",
            "replace PersistentVolumeClaim data, race",
        ],
    );
    let orphaning = before.edited("cluster/app.yaml", "prune: true", "prune: true, deletionPolicy: Orphan");
    orphaning.assert_plan(
        &renamed(&orphaning),
        &["delete Kustomization app", "create Kustomization shop", "update PersistentVolumeClaim data"],
    );
}

#[test]
fn a_move_is_safe_where_the_old_owner_waits_for_the_new() {
    let before = Fleet::with_app("")
        .with_sync("app", "prune: true, dependsOn: [{name: storage}]", &[CLAIM, SETTINGS].concat())
        .with_sync("storage", "prune: true", WEB);
    let after = before.with(APP, SETTINGS).with("storage/claim.yaml", CLAIM);
    before.assert_plan(&after, &["update PersistentVolumeClaim data"]);
}

#[test]
fn a_namespace_or_definition_takes_what_it_holds() {
    let before = Fleet::with_app(&marked(SETTINGS, "prune: disabled"));
    let diff = before.diff_to(&before.without("cluster/shop.yaml"));
    let lost = diff.changes.iter().find(|change| change.address.id.kind == "ConfigMap").unwrap();
    assert_eq!((lost.effect.name(), lost.reason.as_deref()), ("delete", Some("it goes with Namespace shop")));
    assert_eq!(diff.hazards[0].subject, "Namespace shop");

    let before = Fleet::with_app(BOAT).with("cluster/boats.yaml", DEFINITION);
    before.assert_plan(
        &before.without("cluster/boats.yaml"),
        &[
            "hazard pruned CustomResourceDefinition boats.example.com",
            "new failed app: Boat shop/skiff...",
            "delete Boat skiff: it goes with CustomResourceDefinition boats.example.com",
            "delete CustomResourceDefinition boats.example.com",
        ],
    );
}

#[test]
fn force_replaces_what_cannot_be_updated() {
    let before = Fleet::with_app(WEB);
    before.assert_plan(
        &before.edited(APP, "app: web", "app: site"),
        &[
            "hazard immutable Deployment shop/web",
            "new failed app: Deployment shop/web: .spec.selector: field is immutable",
            "none Deployment web: Kustomization flux-system/app fails...",
        ],
    );
    let forced = before.with_sync("app", "prune: true, force: true", &[WEB, CLAIM].concat());
    forced.assert_plan(&forced.edited(APP, "app: web", "app: site"), &["replace Deployment web"]);
    forced.assert_plan(
        &forced.edited(APP, "2Gi", "1Gi"),
        &["hazard pruned PersistentVolumeClaim shop/data", "replace PersistentVolumeClaim data"],
    );
}

#[test]
fn the_entry_folders_own_objects_are_planned() {
    let before = Fleet::with_app(WEB).with("cluster/settings.yaml", SETTINGS);
    before
        .assert_plan(&before.edited("cluster/settings.yaml", "red", "blue"), &["update ConfigMap settings"]);
    before.assert_plan(&before.without("cluster/settings.yaml"), &["delete ConfigMap settings"]);
}

#[test]
fn no_advice_is_to_delete_a_claim() {
    let before = Fleet::with_app(CLAIM);
    let diff = before.diff_to(&before.edited(APP, "2Gi", "1Gi"));
    assert!(diff.hazards[0].advice.starts_with("Leave that field as it is"), "{}", diff.hazards[0]);
}
