use crate::fleet::{Fleet, config_map, object, yaml};

#[test]
fn a_folder_without_a_kustomization_is_walked() {
    let fleet = Fleet::new("")
        .file("app/b.yml", config_map("b", ""))
        .file("app/a/one.yaml", config_map("a", ""))
        .file("app/c/kustomization.yaml", "resources: [listed.yaml]")
        .file("app/c/listed.yaml", config_map("listed", ""))
        .file("app/c/unlisted.yaml", config_map("unlisted", ""))
        .file("app/notes.json", "{}");
    assert_eq!(fleet.names(), ["a", "b", "listed"]);
}

#[test]
fn the_spec_is_written_into_the_file() {
    let fleet = Fleet::new("namePrefix: new-, targetNamespace: shop, images: [{name: web, newTag: v2}]")
        .file(
            "app/kustomization.yaml",
            "namePrefix: old-\nresources: [pod.yaml]\nimages: [{name: web, newName: mirror/web}]",
        )
        .file("app/pod.yaml", object("v1", "Pod", "web", "spec: {containers: [{image: web}]}"));
    let pod = fleet.get("Pod", "new-web");
    assert_eq!(
        (&pod["metadata"]["namespace"], &pod["spec"]),
        (&"shop".into(), &yaml("containers: [{image: 'mirror/web:v2'}]"))
    );

    let older = fleet.with_flux(|flux| flux.version = "2.8".parse().ok());
    assert_eq!(older.get("Pod", "new-web")["spec"], yaml("containers: [{image: 'web:v2'}]"));
}

#[test]
fn common_metadata_comes_after_the_origin_labels() {
    let fleet = Fleet::new("commonMetadata: {labels: {kustomize.toolkit.fluxcd.io/name: mine}}")
        .file("app/a.yaml", config_map("a", ""));
    let labels =
        yaml("{kustomize.toolkit.fluxcd.io/name: mine, kustomize.toolkit.fluxcd.io/namespace: flux-system}");
    assert_eq!(fleet.get("ConfigMap", "a")["metadata"]["labels"], labels);
}

#[test]
fn substituted_text_is_read_as_yaml_again() {
    let fleet = Fleet::new("postBuild: {substitute: {COUNT: '3', FLAG: 'yes'}}").file(
        "app/a.yaml",
        object("v1", "Widget", "a", r#"spec: {count: "${COUNT}", flag: "${FLAG}", kept: "$${X} $Y"}"#),
    );
    assert_eq!(fleet.get("Widget", "a")["spec"], yaml("{count: 3, flag: true, kept: '${X} $Y'}"));
}

#[test]
fn without_variables_not_even_defaults_are_substituted() {
    let with = |spec| {
        Fleet::new(spec).file("app/a.yaml", config_map("a", "k: '${V:=default}'")).get("ConfigMap", "a")
    };
    assert_eq!(with("postBuild: {}")["data"]["k"], "${V:=default}".into());
    assert_eq!(with("postBuild: {substituteStrategy: Always}")["data"]["k"], "default".into());
}

#[test]
fn strictness_follows_the_version_and_gates_that_the_repository_states() {
    let fleet = Fleet::new("postBuild: {substitute: {A: a}}")
        .file("app/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  k: x${UNSET}\n");
    fleet.fails_with("app/a.yaml:6: ConfigMap a: variable not set (strict mode): \"UNSET\"");

    let running = |args: &str| {
        let pod = format!(
            "spec: {{template: {{spec: {{containers: [{{image: 'kustomize-controller:v1.7.3', args: [{args}]}}]}}}}}}"
        );
        fleet.clone().file("cluster/flux.yaml", object("apps/v1", "Deployment", "kustomize-controller", &pod))
    };
    assert_eq!(running("").get("ConfigMap", "a")["data"]["k"], "x".into());
    running("--feature-gates=StrictPostBuildSubstitutions=true").fails_with("UNSET");
    running("").with_flux(|flux| flux.strict_substitutions = Some(true)).fails_with("UNSET");
}

#[test]
fn an_object_that_flux_leaves_alone_is_no_output() {
    let ignored = "{apiVersion: v1, kind: ConfigMap, metadata: {name: b, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}";
    let fleet = Fleet::new("").file("app/a.yaml", config_map("a", "")).file("app/b.yaml", ignored);
    assert_eq!(fleet.names(), ["a"]);
    assert!(fleet.build().warnings[0].to_string().contains("ConfigMap b is marked"));
}

#[test]
fn nothing_outside_the_source_is_read() {
    // A build that stopped the climb at the root, and did not refuse it, would find this file.
    Fleet::new("")
        .file("outside.yaml", config_map("outside", ""))
        .file("app/kustomization.yaml", "resources: [../../outside.yaml]")
        .fails_with("is outside the source root");
    Fleet::new("components: [/etc]")
        .file("app/a.yaml", config_map("a", ""))
        .fails_with("must be local and relative");
}

#[test]
fn no_reference_finds_an_object_that_the_cluster_would_refuse() {
    let numbered = |object: String| object.replace("namespace: flux-system", "namespace: 15");
    let reading =
        Fleet::new("postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}").file("app/a.yaml", "");
    for vars in [numbered(config_map("vars", "")), config_map("vars", "").replace("v1", "v0")] {
        reading
            .clone()
            .file("cluster/vars.yaml", vars)
            .fails_with("nothing renders ConfigMap flux-system/vars");
    }
    let producer = numbered(crate::fleet::sync("other", ""));
    Fleet::new("").file("app/a.yaml", producer).fails_with("has no text in metadata.namespace");
}

#[test]
fn an_object_that_flux_would_skip_in_silence_is_refused() {
    Fleet::new("")
        .file("app/a.yaml", config_map("1e3", ""))
        .fails_with("has no text in metadata.name, so it would never reach the cluster");
    assert_eq!(Fleet::new("").file("app/a.yaml", config_map("'1e3'", "")).names(), ["1e3"]);
}
