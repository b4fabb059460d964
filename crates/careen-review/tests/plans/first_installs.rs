//! The verdicts of `test`.

use crate::{BOAT, DEFINITION, Fleet, SETTINGS, WEB, namespace};

const AFTER_APP: &str = "prune: true, dependsOn: [{name: app}]";

#[test]
fn a_refusal_fails_and_blocks_while_a_dropped_field_only_flags() {
    let fleet = Fleet::with_app(WEB).with_sync("later", AFTER_APP, SETTINGS);
    fleet.assert_verdicts(&["passed app", "passed later"]);
    fleet
        .edited("app/all.yaml", "{limits:", "{requests: {cpu: 2}, limits:")
        .assert_verdicts(&["failed app [invalid-value]", "blocked later"]);
    fleet
        .edited("app/all.yaml", "replicas", "replcas")
        .assert_verdicts(&["flagged app [dropped-field]", "passed later"]);
}

#[test]
fn fluxs_own_kinds_are_checked() {
    let source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop},
                   spec: {url: 'https://example.com', intervall: 5m}}";
    Fleet::with_app(source).assert_verdicts(&["failed app [unknown-field]"]);
}

#[test]
fn what_nothing_renders_warns_unless_the_cluster_is_self_contained() {
    for (objects, code) in
        [(&*SETTINGS.replace("shop", "by-hand"), "unknown-namespace"), (BOAT, "unknown-kind")]
    {
        let fleet = Fleet::with_app(objects);
        fleet.assert_verdicts(&[&format!("passed app [{code}]")]);
        fleet.self_contained().assert_verdicts(&[&format!("failed app [{code}]")]);
    }
}

#[test]
fn retries_settle_an_order_that_can_work() {
    Fleet::with_app(BOAT)
        .with_sync("boats", "prune: true", DEFINITION)
        .self_contained()
        .assert_verdicts(&["passed app", "passed boats"]);
}

#[test]
fn an_order_that_cannot_work_fails_only_on_an_empty_cluster() {
    let fleet =
        Fleet::with_app(&SETTINGS.replace("shop", "yard")).with_sync("yard", AFTER_APP, &namespace("yard"));
    fleet.assert_verdicts(&["passed app [bootstrap-order]", "passed yard"]);
    fleet.self_contained().assert_verdicts(&["failed app [unknown-namespace]", "blocked yard"]);

    // A change that adds both halves cannot rely on the cluster's past.
    assert!(Fleet::with_app(WEB).diff_to(&fleet).has_failed());
}

#[test]
fn one_failure_makes_no_error_in_an_innocent_file() {
    let variables = SETTINGS.replace("shop", "flux-system");
    let reads = "prune: true, postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}";
    let fleet = Fleet::with_app(&variables).with_sync("reader", reads, WEB);
    fleet.assert_verdicts(&["passed app", "passed reader"]);
    fleet.with("app/more.yaml", "key: [unclosed").assert_verdicts(&["failed app [render]", "blocked reader"]);
}

#[test]
fn a_secrets_data_needs_decryption() {
    let sealed = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop},
                   data: {word: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]'},
                   sops: {mac: 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]', version: 3.9.0}}";
    Fleet::with_app(sealed).assert_verdicts(&["failed app [refused-by-controller]"]);
    Fleet::with_app(sealed)
        .edited("cluster/app.yaml", "prune: true", "prune: true, decryption: {provider: sops}")
        .assert_verdicts(&["passed app"]);
}
