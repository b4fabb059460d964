use careen_yaml::Value;

use crate::fleet::{ECHO, Fleet, config_map, release, yaml};

fn installing(spec: &str, beside: &str, template: &str) -> Fleet {
    Fleet::new("").file("app/release.yaml", release("web", spec) + beside).chart("web", template)
}

fn values(fleet: &Fleet) -> Value {
    yaml(fleet.get("ConfigMap", "web")["data"]["values"].as_str().unwrap())
}

#[test]
fn values_merge_in_order_with_inline_ones_last() {
    let spec = "values: {a: inline}, valuesFrom: [{kind: ConfigMap, name: v}, {kind: ConfigMap, name: v, valuesKey: more}, \
                {kind: Secret, name: absent, optional: true}]";
    let fleet =
        installing(spec, &config_map("v", "values.yaml: '{a: 1, b: {c: 1, d: 1}}', more: 'b: {c: 2}'"), ECHO);
    assert_eq!(values(&fleet), yaml("{a: inline, b: {c: 2, d: 1}}"));
}

#[test]
fn a_target_path_wins_only_inside_a_map_that_the_inline_values_brought() {
    let at = |path: &str| {
        let spec = format!(
            "values: {{top: inline, map: {{key: inline}}}}, valuesFrom: [{{kind: ConfigMap, name: v, valuesKey: k, targetPath: {path}}}]"
        );
        values(&installing(&spec, &config_map("v", "k: '7'"), ECHO))
    };
    assert_eq!(at("top"), yaml("{top: inline, map: {key: inline}}"));
    assert_eq!(at("map.key"), yaml("{top: inline, map: {key: 7}}"));
}

#[test]
fn a_long_release_name_is_shortened_with_its_digest() {
    let names = installing(&format!("releaseName: {}", "a".repeat(54)), "", ECHO).names();
    assert_eq!(names[1], format!("{}-a3f01b693925", "a".repeat(40)));
}

const WITH_HOOKS: &str = "
{apiVersion: v1, kind: Pod, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}";

#[test]
fn hooks_are_post_rendered_from_flux_2_9() {
    let spec = "commonMetadata: {labels: {team: a}}, postRenderers: [{kustomize: {patches: [{target: {kind: Pod}, \
                patch: '[{\"op\": \"add\", \"path\": \"/mark\", \"value\": \"patched\"}]'}]}}]";
    let fleet = installing(spec, "", WITH_HOOKS);
    let hook = fleet.get("Pod", "hook");
    assert_eq!((&hook["mark"], &hook["metadata"]["labels"]["team"]), (&"patched".into(), &"a".into()));

    let untouched = fleet.with_flux(|flux| flux.version = "2.8".parse().ok()).get("Pod", "hook");
    assert!(untouched["mark"].is_null() && untouched["metadata"]["labels"].is_null());
}

#[test]
fn helms_options_choose_among_hooks_and_templates() {
    let fleet =
        installing("", "", WITH_HOOKS).file("charts/web/templates/other.yaml", config_map("other", ""));
    assert_eq!(fleet.names()[1..], ["other", "hook"]);
    assert_eq!(
        fleet.clone().with(|settings| settings.charts.tests = true).names()[1..],
        ["other", "hook", "test"]
    );
    assert_eq!(fleet.clone().with(|settings| settings.charts.no_hooks = true).names()[1..], ["other"]);
    assert_eq!(
        fleet.with(|settings| settings.charts.show_only = vec!["templates/a*".into()]).names()[1..],
        ["hook"]
    );
}

#[test]
fn what_kustomize_cannot_read_fails_although_helm_prints_it() {
    installing("", "", &(config_map("twin", "") + &config_map("twin", ""))).fails_with("twin");
}

#[test]
fn randomness_is_real_unless_seeded_and_differs_between_releases() {
    let template = "{apiVersion: v1, kind: Secret, metadata: {name: x{{ randAlpha 20 | lower }} }}";
    let fleet = installing("", &release("other", ""), template).chart("other", template);
    assert_ne!(fleet.names(), fleet.names());
    let seeded = fleet.with(|settings| settings.seed = Some([1; 32]));
    let names = seeded.names();
    assert_eq!(names, seeded.names());
    assert_ne!(names[2], names[3]);
}

#[test]
fn a_repository_cannot_turn_dns_on() {
    let pod = "spec: {template: {spec: {containers: [{args: ['--feature-gates=AllowDNSLookups=true']}]}}}";
    let template = ECHO.replace("toJson .Values", "getHostByName `127.0.0.1`");
    let fleet = installing("", "", &template)
        .file("cluster/flux.yaml", crate::fleet::object("apps/v1", "Deployment", "helm-controller", pod));
    assert_eq!(fleet.get("ConfigMap", "web")["data"]["values"], "".into());
    let allowed = fleet.with(|settings| settings.charts.enable_dns = true);
    assert_eq!(allowed.get("ConfigMap", "web")["data"]["values"], "127.0.0.1".into());
}
