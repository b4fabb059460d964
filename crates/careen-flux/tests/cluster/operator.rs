//! FluxInstance and ResourceSet.

use std::sync::Arc;

use careen_files::source::{Artifact, Content, Request, ResolveError, Resolver, Source};

use crate::fleet::{Fleet, config_map, object, objects_of, release, yaml};

const API: &str = "fluxcd.controlplane.io/v1";

#[test]
fn an_instance_syncs_the_entry_folder_and_states_the_version() {
    let patches = "[{target: {kind: Kustomization}, patch: '[{\"op\": \"add\", \"path\": \"/spec/wait\", \"value\": true}]'}, \
                   {patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller}}'}]";
    let spec = format!(
        "spec: {{distribution: {{version: 2.7.x}}, kustomize: {{patches: {patches}}}, \
         sync: {{kind: GitRepository, url: 'https://example.com/unknown', ref: refs/heads/main, path: cluster}}}}"
    );
    let fleet = Fleet::new("postBuild: {substitute: {A: a}}")
        .file("app/all.yaml", release("flux-instance", "") + &config_map("a", "k: 'x${UNSET}'"))
        .chart("flux-instance", &object(API, "FluxInstance", "flux", &spec));
    assert_eq!(fleet.get("ConfigMap", "a")["data"]["k"], "x".into());
    assert_eq!(fleet.get("Kustomization", "flux-system")["spec"]["wait"], true.into());
    assert_eq!(
        fleet.get("Kustomization", "app")["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"],
        "flux-system".into()
    );
    assert!(fleet.server.asked.lock().unwrap().is_empty());
}

fn with_set(spec: &str) -> Fleet {
    Fleet::default().file("cluster/set.yaml", object(API, "ResourceSet", "set", &format!("spec: {{{spec}}}")))
}

fn named(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: '{name}', namespace: flux-system}}}}")
}

fn provider(name: &str, spec: &str) -> String {
    object(API, "ResourceSetInputProvider", name, &format!("spec: {{{spec}}}"))
        .replace("metadata: {", "metadata: {labels: {use: it}, ")
}

#[test]
fn templates_run_once_for_each_input_and_the_first_object_wins() {
    let resources = format!("resources: [{}, {}]", named("<< inputs.team | slugify >>"), named("shared"));
    let fleet = with_set(&format!(
        "inputs: [{{team: Team A}}, {{team: b}}], {resources}, commonMetadata: {{labels: {{k: v}}}}"
    ));
    assert_eq!(fleet.names(), ["team-a", "b", "shared"]);
    let labels = "{k: v, resourceset.fluxcd.controlplane.io/name: set, resourceset.fluxcd.controlplane.io/namespace: flux-system}";
    assert_eq!(fleet.get("ConfigMap", "b")["metadata"]["labels"], yaml(labels));
    with_set(&format!("inputs: [{{other: x}}], {resources}")).fails_with("map has no entry for key \"team\"");
    with_set(&format!("steps: [{{resources: [{0}]}}, {{resources: [{0}]}}]", named("a")))
        .fails_with("ConfigMap a is in two steps");
}

#[test]
fn providers_are_flattened_or_permuted() {
    let providers = provider("zone-a", "type: Static, defaultValues: {v: z}")
        + &provider("pulls", "type: GitHubPullRequest");
    let with = |strategy: &str, name: &str| {
        let from = "inputs: [{v: i}, {v: j}], inputsFrom: [{selector: {matchLabels: {use: it}}}]";
        with_set(&format!("{from}, inputStrategy: {{{strategy}}}, resources: [{}]", named(name)))
            .file("cluster/providers.yaml", providers.clone())
    };
    let flattened = with("", "<< inputs.provider.name >>-<< inputs.v >>");
    assert_eq!(flattened.names(), ["set-i", "set-j", "zone-a-z"]);
    assert!(flattened.build().warnings[0].to_string().contains("pulls asks a live service"));
    assert_eq!(with("name: Permute", "<< inputs.set.v >><< inputs.zone_a.v >>").names(), ["iz", "jz"]);
    assert_eq!(with("name: Permute, includeEmptyProviders: true", "x").names(), [""; 0]);
}

#[test]
fn a_copy_takes_its_data_from_the_original() {
    let copy = named("copy").replace(
        "metadata: {",
        "metadata: {annotations: {fluxcd.controlplane.io/copyFrom: flux-system/original}, ",
    );
    let fleet = with_set(&format!("resources: [{copy}]"))
        .file("cluster/original.yaml", config_map("original", "k: v"));
    assert_eq!(fleet.get("ConfigMap", "copy")["data"], yaml("k: v"));
}

#[test]
fn a_checksum_follows_the_data_that_it_names() {
    let checksum_with = |outer: &str, own: &str| {
        let references = "ConfigMap/flux-system/outer, ConfigMap/flux-system/own, Secret/flux-system/by-hand";
        let own = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: own, namespace: flux-system}}, data: {{k: {own}}}}}"
        );
        let workload = format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, namespace: flux-system}}, \
             spec: {{template: {{metadata: {{annotations: {{fluxcd.controlplane.io/checksumFrom: '{references}'}}}}}}}}}}"
        );
        let fleet = with_set(&format!("resources: [{workload}, {own}]"))
            .file("cluster/outer.yaml", config_map("outer", &format!("k: {outer}")));
        let annotations = &fleet.get("Deployment", "web")["spec"]["template"]["metadata"]["annotations"];
        annotations["fluxcd.controlplane.io/checksum"].as_str().unwrap().to_owned()
    };
    let first = checksum_with("a", "a");
    assert!(first.starts_with("sha256:"));
    assert_eq!(checksum_with("a", "a"), first);
    assert_ne!(checksum_with("b", "a"), first);
    assert_ne!(checksum_with("a", "b"), first);
}

struct Registry;

impl Resolver for Registry {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        let Source::Tags { filter, .. } = &request.source else { panic!("{request:?}") };
        assert_eq!((filter.range.as_deref(), filter.limit), (Some("1.x"), 100));
        Ok(Artifact::new(Content::File(Arc::new("v2 sha256:b\nv1 sha256:a\n".into())), Default::default()))
    }
}

#[test]
fn a_registrys_tags_are_inputs() {
    let name = named("<< inputs.app >>-<< inputs.tag >>-<< inputs.digest >>");
    let spec = "type: OCIArtifactTag, url: 'oci://example.com/web', filter: {semver: 1.x}, defaultValues: {app: web}";
    let fleet = with_set(&format!("inputsFrom: [{{name: tags}}], resources: [{name}]"))
        .file("cluster/tags.yaml", provider("tags", spec));
    let renderer = fleet.renderer().with_resolver(Arc::new(Registry));
    let objects = objects_of(&renderer.build(&fleet.repository(), "cluster", &Default::default()));
    let names = Vec::from_iter(objects.iter().filter_map(|object| object["metadata"]["name"].as_str()));
    assert_eq!(names, ["web-v2-sha256:b", "web-v1-sha256:a"]);
    fleet.fails_with("oci://example.com/web: 401");
}
