//! What becomes of values that careen cannot know, and of failures that it cannot judge.

use std::sync::Arc;

use careen_cluster::{Selection, State};
use careen_files::source::{Artifact, Request, ResolveError, Resolver};
use careen_flux::{Kind, Renderer};

use crate::fleet::{ECHO, Fleet, config_map, object, release, source, sync_from, yaml};

const FROM_SECRET: &str = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}";

fn allowing_secrets(fleet: Fleet) -> Fleet {
    fleet.with(|settings| settings.allow_missing = vec![Kind::Secret])
}

fn is_partly_unknown(fleet: &Fleet) -> bool {
    fleet.build().producers.last().unwrap().output.as_ref().unwrap().is_partly_unknown
}

#[test]
fn no_operator_spoils_a_placeholder() {
    let using = |text: &str| {
        allowing_secrets(Fleet::new(FROM_SECRET).file("app/a.yaml", config_map("a", &format!("k: '{text}'"))))
    };
    for text in ["${V/./-}", "${V//./-}", "${V:0:3}", "${V%%.*}", "${V##*.}"] {
        assert_eq!(using(text).get("ConfigMap", "a")["data"], yaml("k: ..PLACEHOLDER_V.."), "{text}");
        assert!(!is_partly_unknown(&using(text)));
    }
    assert!(is_partly_unknown(&using("${#V}")));
}

#[test]
fn a_resource_set_says_what_it_does_not_know() {
    let set = |spec: &str| {
        let set = object("fluxcd.controlplane.io/v1", "ResourceSet", "set", &format!("spec: {{{spec}}}"));
        allowing_secrets(Fleet::new(FROM_SECRET).file("app/set.yaml", set))
    };
    let copying = set("resources: [{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, \
         metadata: {name: copy, annotations: {fluxcd.controlplane.io/copyFrom: flux-system/pull}}}]");
    assert!(careen_kube::holds_placeholder(
        &copying.get("Secret", "copy")["stringData"][".dockerconfigjson"]
    ));
    assert!(!is_partly_unknown(&copying));

    assert!(is_partly_unknown(&set(
        "inputs: [{host: '${V}'}], resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: '<< inputs.host | trunc 3 >>'}}]"
    )));
}

#[test]
fn a_chart_that_only_fails_on_a_placeholder_is_not_known_to_fail() {
    let failure = |action: &str| {
        let fleet = Fleet::new(FROM_SECRET)
            .file("app/web.yaml", release("web", "values: {version: '${V}'}"))
            .chart("web", &format!("# {{{{ {action} }}}}"));
        allowing_secrets(fleet).build().failures.remove(0).cause
    };
    assert!(failure(r#"semverCompare ">1" .Values.version"#).is_unknowable());
    assert!(!failure(".Values.absent.field").is_unknowable());
}

fn ciphertext(data: &str, kind: &str) -> String {
    format!("ENC[AES256_GCM,data:{data},iv:aXY=,tag:dGFn,type:{kind}]")
}

#[test]
fn an_encrypted_boolean_is_unknown() {
    let file = format!("enabled: {}", ciphertext("ZmFsc2U=", "bool"));
    let fleet = Fleet::new("")
        .file(
            "app/values.yaml",
            object("v1", "Secret", "values", &format!("stringData: {{values.yaml: '{file}'}}")),
        )
        .file("app/web.yaml", release("web", "valuesFrom: [{kind: Secret, name: values}]"))
        .chart("web", ECHO);
    assert!(is_partly_unknown(&fleet));
    assert!(
        fleet.build().warnings[0].to_string().ends_with("only the cluster has: Secret flux-system/values")
    );
}

#[test]
fn encrypting_a_value_anew_reaches_the_releases_that_use_it() {
    let fleet = |data: &str| {
        let fields = format!(
            "stringData: {{USED: '{}', OTHER: '{}'}}",
            ciphertext(data, "str"),
            ciphertext("YQ==", "str")
        );
        let releases = [
            release("direct", "valuesFrom: [{kind: Secret, name: vars, valuesKey: USED, targetPath: a}]"),
            release("substituted", "values: {a: '${USED}'}"),
            release("untouched", "values: {a: '${OTHER}'}"),
        ];
        Fleet::new(FROM_SECRET)
            .file("cluster/vars.yaml", object("v1", "Secret", "vars", &fields))
            .file("app/all.yaml", releases.concat())
            .chart("direct", ECHO)
            .chart("substituted", ECHO)
            .chart("untouched", ECHO)
    };
    let [before, after] = [fleet("b2xk").repository(), fleet("bmV3").repository()];
    let state = |repository| Some(State { repository, entry: "cluster" });
    let comparison = fleet("").renderer().compare(state(&before), state(&after), &Selection::default());
    let keys = comparison.after.producers.iter().map(|producer| &producer.resource.key);
    let releases = Vec::from_iter(keys.filter(|key| key.kind == Kind::HelmRelease).map(|key| &*key.name));
    assert_eq!(releases, ["direct", "substituted"]);
}

struct Answering(ResolveError);

impl Resolver for Answering {
    fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
        Err(self.0.clone())
    }
}

#[test]
fn only_a_source_that_answers_is_known_to_be_broken() {
    let other = source("GitRepository", "other", "url: 'https://example.com/other'");
    let dependency = "{apiVersion: v2, name: web, version: 1.0.0, \
                      dependencies: [{name: db, version: 1.x, repository: 'https://example.com/charts'}]}";
    let fleets = [
        Fleet::default()
            .file("cluster/all.yaml", other + &sync_from("{kind: GitRepository, name: other}", "app", "")),
        Fleet::new("")
            .file("app/kustomization.yaml", "resources: ['https://example.com/base.git//app?ref=v1']"),
        Fleet::new("").file("app/web.yaml", release("web", "")).file("charts/web/Chart.yaml", dependency),
    ];
    let answers = [
        (ResolveError::Broken("404".into()), false),
        (ResolveError::Failed("timed out".into()), true),
        (ResolveError::Unauthorized("401".into()), true),
    ];
    for fleet in &fleets {
        for (answer, expected) in &answers {
            let renderer = Renderer::new(fleet.settings.clone())
                .unwrap()
                .with_resolver(Arc::new(Answering(answer.clone())));
            let build = renderer.build(&fleet.repository(), "cluster", &Selection::default());
            assert_eq!(build.failures[0].cause.is_unknowable(), *expected, "{}", build.failures[0]);
        }
    }
}

#[test]
fn a_secret_with_a_quote_or_a_backslash_goes_into_no_address() {
    let supplied = yaml(&object("v1", "Secret", "vars", r#"stringData: {V: 'pass"word\1'}"#));
    let other = source("GitRepository", "other", "url: 'https://example.com/${V}'");
    let fleet = Fleet::new(FROM_SECRET)
        .file("app/all.yaml", other + &sync_from("{kind: GitRepository, name: other}", "team", ""))
        .with(|settings| settings.supplied = vec![supplied]);
    fleet.fails_with("holds secret text");
    assert!(fleet.server.asked.lock().unwrap().is_empty());
}
