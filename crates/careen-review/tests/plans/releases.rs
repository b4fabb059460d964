//! What helm-controller does with a change.

use crate::{CLAIM, DEFINITION, Fleet, SETTINGS, SOURCE, WEB};

const APP: &str = "app/all.yaml";
const TEMPLATE: &str = "chart/templates/all.yaml";

/// The release `web`, whose chart lies in the repository and has one template.
fn with_release(template: &str) -> Fleet {
    let release = format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web, namespace: flux-system}}\n\
         spec: {{interval: 5m, chart: {{spec: {{chart: ./chart, {SOURCE}}}}}, values: {{size: small}}}}\n"
    );
    Fleet::with_app(&release)
        .with("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .with(TEMPLATE, template)
}

fn with_next_version(fleet: &Fleet) -> Fleet {
    fleet.edited("chart/Chart.yaml", "1.0.0", "1.0.1")
}

fn with_other_values(fleet: &Fleet) -> Fleet {
    fleet.edited(APP, "size: small", "size: large")
}

#[test]
fn an_edit_to_a_chart_arrives_only_with_a_new_version() {
    let before = with_release(SETTINGS);
    let after = before.edited(TEMPLATE, "red", "blue");
    before.assert_plan(&after, &["none ConfigMap settings: the chart's version did not change..."]);
    before.assert_plan(&with_next_version(&after), &["update ConfigMap settings"]);
    // An upgrade for its values still has the old files.
    before.assert_plan(
        &with_other_values(&after),
        &["update HelmRelease web", "none ConfigMap settings: the chart's version did not change..."],
    );
}

#[test]
fn a_release_in_the_base_is_upgraded() {
    let before = with_release(&SETTINGS.replace("red", "'{{ .Release.IsUpgrade }}'"));
    before.assert_plan(&with_next_version(&before), &["update ConfigMap settings"]);
    before.assert_plan(&before.edited(APP, "interval: 5m", "interval: 9m"), &["update HelmRelease web"]);
}

#[test]
fn a_generated_password_changes_unless_the_chart_looks_it_up() {
    let secret = |value: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: login, namespace: shop}}\n\
             data: {{password: '{{{{ {value} }}}}'}}\n"
        )
    };
    let anew = with_release(&secret("randAlphaNum 16 | b64enc"));
    anew.assert_plan(&with_next_version(&anew), &["update Secret login: its chart makes a value anew..."]);
    assert!(anew.diff_to(&with_next_version(&anew)).changes[0].fields.is_empty());

    let kept = with_release(&secret(
        r#"lookup "v1" "Secret" "shop" "login" | dig "data" "password" (randAlphaNum 16 | b64enc)"#,
    ));
    kept.assert_plan(&with_next_version(&kept), &[]);
}

#[test]
fn a_secret_that_a_chart_looks_up_stays_masked() {
    let login = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {word: sesame}}";
    let before = with_release(SETTINGS).with("cluster/login.yaml", login);
    let found = r#"lookup "v1" "Secret" "shop" "login" | dig "data" "word" "" | b64dec"#;
    let printed = format!("'{{{{ {found} }}}}', shade: '{{{{ {found} | b32enc }}}}', size: small");
    let diff = before.diff_to(&with_next_version(&before.edited(TEMPLATE, "red", &printed)));
    let data = &diff.changes[0].new.as_ref().unwrap()["data"];
    assert_eq!(
        ["colour", "shade", "size"].map(|key| data[key].as_str().unwrap()),
        ["(secret)", "(secret)", "small"]
    );
}

#[test]
fn an_upgrade_runs_its_own_hooks_and_no_others() {
    let hook = |event: &str| {
        let annotations = format!("annotations: {{helm.sh/hook: {event}}}");
        SETTINGS.replace("annotations: {}", &annotations).replace("name: settings", &format!("name: {event}"))
    };
    let before = with_release(&(hook("pre-install") + &hook("pre-upgrade")));
    before.assert_plan(&with_next_version(&before), &["run ConfigMap pre-upgrade"]);
    before.assert_plan(
        &with_next_version(&before.edited(TEMPLATE, "red", "blue")),
        &[
            "run ConfigMap pre-upgrade",
            "none ConfigMap pre-install: it is a hook that this action does not run...",
        ],
    );
}

#[test]
fn another_release_name_loses_a_claim_that_is_not_kept() {
    let renamed = |fleet: &Fleet| fleet.edited(APP, "interval: 5m", "interval: 5m, releaseName: site");
    let before = with_release(CLAIM);
    before.assert_plan(
        &renamed(&before),
        &[
            "hazard pruned PersistentVolumeClaim shop/data",
            "hazard reinstall HelmRelease flux-system/web",
            "update HelmRelease web",
            "replace PersistentVolumeClaim data",
        ],
    );
    let kept = before.edited(TEMPLATE, "annotations: {}", "annotations: {helm.sh/resource-policy: keep}");
    kept.assert_plan(
        &renamed(&kept),
        &[
            "hazard reinstall HelmRelease flux-system/web",
            "update HelmRelease web",
            "update PersistentVolumeClaim data",
        ],
    );
}

#[test]
fn a_release_that_was_never_rendered_is_uninstalled_with_its_kustomization() {
    let before = with_release(CLAIM);
    before.assert_plan(
        &before.without("cluster/app.yaml"),
        &[
            "hazard pruned PersistentVolumeClaim shop/data",
            "delete HelmRelease web",
            "delete Kustomization app",
            "delete PersistentVolumeClaim data",
        ],
    );
}

#[test]
fn pruning_deletes_an_object_that_a_release_prints_too() {
    let before = with_release(SETTINGS).with("app/settings.yaml", SETTINGS);
    before.assert_plan(&before.without("app/settings.yaml"), &["delete ConfigMap settings"]);
}

#[test]
fn force_on_an_upgrade_replaces_nothing() {
    let before = with_release(WEB).edited(APP, "interval: 5m", "interval: 5m, upgrade: {force: true}");
    before.assert_plan(
        &with_next_version(&before.edited(TEMPLATE, "app: web", "app: site")),
        &[
            "hazard immutable Deployment shop/web",
            "new failed web: Deployment shop/web: .spec.selector: field is immutable",
            "none Deployment web: HelmRelease flux-system/web fails...",
        ],
    );
}

#[test]
fn nothing_from_the_crds_folder_is_deleted() {
    let before = with_release(SETTINGS).with("chart/crds/boats.yaml", DEFINITION);
    before.assert_plan(
        &with_next_version(&before.without("chart/crds/boats.yaml")),
        &["none CustomResourceDefinition boats.example.com: left in the cluster: Helm never deletes..."],
    );
}

#[test]
fn an_optional_reference_is_followed_into_another_release() {
    let given = "{{ if eq .Release.Name \"giver\" }}\napiVersion: v1\nkind: ConfigMap\n\
                 metadata: {name: given, namespace: flux-system}\ndata: {values.yaml: 'colour: blue'}\n{{ else }}\n";
    let template =
        [given, &SETTINGS.replace("red", "{{ .Values.colour | default \"red\" }} "), "{{ end }}"].concat();
    let fleet = with_release(&template);
    let before = fleet.with("app/giver.yaml", &fleet.files[APP].replace("name: web", "name: giver"));
    let reference = "interval: 5m, valuesFrom: [{kind: ConfigMap, name: given, optional: true}]";
    before.assert_plan(
        &before.edited(APP, "interval: 5m", reference),
        &["update HelmRelease web", "update ConfigMap settings"],
    );
}

#[test]
fn a_reinstall_takes_only_the_abandoned_release_of_its_own_name() {
    let release = |name: &str, chart: &str, spec: &str| {
        format!(
            "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: flux-system}}\n\
             spec: {{interval: 5m, chart: {{spec: {{chart: {chart}, {SOURCE}}}}}, {spec}}}\n"
        )
    };
    let names = ["a", "b", "c", "d"];
    let before = with_release(&SETTINGS.replace("settings", "'{{ .Release.Name }}'"))
        .with("other/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}")
        .with(APP, &String::from_iter(names.map(|name| release(name, "./chart", "suspend: true"))));
    for name in names {
        let after = before.with(APP, &release("heir", "./other", &format!("releaseName: {name}")));
        let diff = before.diff_to(&after);
        let lost = diff
            .changes
            .iter()
            .filter(|change| change.effect.loses() && change.address.id.kind == "ConfigMap");
        assert_eq!(Vec::from_iter(lost.map(|change| change.address.id.name.as_str())), [name]);
    }
}

#[test]
fn a_release_that_is_refused_on_both_sides_is_not_mended() {
    let refused = with_release(SETTINGS).edited(APP, "interval: 5m, ", "");
    let before = refused.with("app/claim.yaml", CLAIM);
    for after in [refused.clone(), with_other_values(&before)] {
        let diff = before.diff_to(&after);
        assert_eq!(diff.notes, [""; 0]);
        let failures = diff.failures.iter().map(|failure| (failure.parent.key.name.as_str(), failure.is_new));
        assert_eq!(Vec::from_iter(failures), [("app", false)]);
    }
    assert!(before.diff_to(&with_release(SETTINGS)).notes[0].contains("mends"));
}
