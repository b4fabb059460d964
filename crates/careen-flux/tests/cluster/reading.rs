//! What kustomize-controller and source-watcher make of files that are not quite as they should be.

use careen_cluster::{Remark, RemarkKind};

use crate::fleet::{ECHO, Fleet, config_map, object, release, source, sync, sync_from, yaml};

fn remarks(fleet: &Fleet) -> Vec<Remark> {
    let build = fleet.build();
    assert!(build.failures.is_empty(), "{:?}", build.failures);
    build.producers.iter().flat_map(|producer| producer.output.as_ref().unwrap().remarks.clone()).collect()
}

#[test]
fn only_the_kustomization_at_the_path_is_read_leniently() {
    let loose = "resources: [a.yaml]\ncommonAnnotations: {port: 8080}\n\
                 patches: [{target: {apiVersion: v1, kind: ConfigMap}, patch: '- {op: add, path: /data/b, value: c}'}]";
    let with_file_in = |folder: &str| {
        Fleet::new("")
            .file("app/kustomization.yaml", "resources: [base]")
            .file(&format!("{folder}/kustomization.yaml"), loose)
            .file(&format!("{folder}/a.yaml"), config_map("a", "a: b"))
    };
    let built = with_file_in("app").get("ConfigMap", "a");
    assert_eq!(
        (&built["metadata"]["annotations"], &built["data"]),
        (&yaml("port: '8080'"), &yaml("{a: b, b: c}"))
    );
    with_file_in("app/base").fails_with("put it in quotes");
}

#[test]
fn substitution_can_cost_an_object_its_labels_or_its_name() {
    let with = |objects: &str| {
        Fleet::new("postBuild: {substitute: {BUILD: '42', NAME: a}}").file("app/all.yaml", objects)
    };
    let labelled = with(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {team: shop, build: '${BUILD}'}}}",
    );
    assert_eq!(labelled.get("ConfigMap", "a")["metadata"]["labels"].as_map().unwrap().len(), 2);
    assert!(labelled.build().warnings[0].to_string().contains("loses all its own labels, since `build`"));

    let clashing = with(&(config_map("a", "") + &config_map("'${NAME}'", ""))).build();
    let refusal = clashing.producers[0].output.as_ref().unwrap().refusal.clone();
    assert!(refusal.unwrap().contains("id matched 2 resources"));

    let marked = "{apiVersion: v1, kind: ConfigMap, data: {k: '${NAME}'}, \
                  metadata: {name: a, annotations: {kustomize.toolkit.fluxcd.io/substitute: Disabled}}}";
    assert_eq!(with(marked).get("ConfigMap", "a")["data"], yaml("k: a"));
}

#[test]
fn every_unset_variable_is_reported_at_once() {
    let fleet = Fleet::new("postBuild: {substitute: {A: b}}")
        .file("app/all.yaml", config_map("a", "k: 'x${HOST}${HOST}'") + &config_map("b", "k: 'x${PORT}'"));
    fleet.fails_with(
        "\"HOST\" has no value and no default\n  nor has \"PORT\", in ConfigMap b at app/all.yaml:4",
    );

    let found = remarks(&fleet.with_flux(|flux| flux.version = "2.8".parse().ok()));
    let places = Vec::from_iter(found.iter().map(|remark| (remark.kind, remark.object)));
    assert_eq!(places, [(RemarkKind::EmptyVariable, Some(0)), (RemarkKind::EmptyVariable, Some(1))]);
}

#[test]
fn a_patch_that_selects_nothing_is_remarked_on_unless_it_is_for_whatever_there_is() {
    let patches =
        |target: &str| format!("patches: [{{target: {{{target}}}, patch: '- {{op: remove, path: /data}}'}}]");
    let base = |spec: &str| Fleet::new(spec).file("app/a.yaml", config_map("a", "a: b"));
    let in_file = |target: &str| {
        base("").file("app/kustomization.yaml", format!("resources: [a.yaml]\n{}", patches(target)))
    };
    let in_component = |target: &str| {
        let component =
            format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{}", patches(target));
        base("components: [../shared]").file("shared/kustomization.yaml", component)
    };
    let in_release = |target: &str| {
        let spec = format!("postRenderers: [{{kustomize: {{{}}}}}]", patches(target));
        base("").file("app/web.yaml", release("web", &spec)).chart("web", ECHO)
    };
    let cases = [
        ("in the spec", base(&patches("name: b")), Some("")),
        ("in the spec, and matching", base(&patches("name: a")), None),
        ("in the spec, for a whole kind", base(&patches("kind: Job, labelSelector: skip!=true")), None),
        ("in the file", in_file("kind: Job"), Some("app/kustomization.yaml:2")),
        ("in a component", in_component("name: b"), Some("shared/kustomization.yaml:3")),
        ("in a component, for a whole kind", in_component("kind: Job"), None),
        ("in a post-renderer", in_release("name: b"), Some("")),
        ("in a post-renderer, and matching", in_release("name: web"), None),
    ];
    for (why, fleet, expected) in cases {
        let place = |remark: Remark| remark.location.map(|location| location.to_string()).unwrap_or_default();
        assert_eq!(Vec::from_iter(remarks(&fleet).into_iter().map(place)), expected.as_slice(), "{why}");
    }
}

#[test]
fn a_failure_beside_the_instance_does_not_change_the_version() {
    let instance =
        object("fluxcd.controlplane.io/v1", "FluxInstance", "flux", "spec: {distribution: {version: 2.8.x}}");
    let build = Fleet::new("postBuild: {substitute: {A: b}}")
        .file("app/a.yaml", config_map("a", "k: 'x${UNSET}'"))
        .file("cluster/infra.yaml", sync("infra", ""))
        .file("infra/kustomization.yaml", "resources: [typo.yaml, below.yaml]")
        .file("infra/below.yaml", sync("flux", ""))
        .file("flux/instance.yaml", instance)
        .build();
    assert_eq!(
        Vec::from_iter(build.failures.iter().map(|failure| &*failure.object.as_ref().unwrap().name)),
        ["infra"]
    );
}

#[test]
fn a_supplied_controller_states_the_version() {
    let controller = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller, \
                      namespace: flux-system, labels: {app.kubernetes.io/version: v2.7.5}}}";
    let fleet =
        Fleet::new("postBuild: {substitute: {A: b}}").file("app/a.yaml", config_map("a", "k: 'x${UNSET}'"));
    fleet.fails_with("strict mode");
    assert_eq!(fleet.with(|settings| settings.supplied = vec![yaml(controller)]).names(), ["a"]);
}

#[test]
fn a_source_that_nothing_renders_is_missing_once_the_entry_folders_own_is_rendered() {
    let fleet = Fleet::default()
        .file("cluster/app.yaml", sync_from("{kind: GitRepository, name: fleet}", "app", ""))
        .file("app/a.yaml", config_map("a", ""));
    assert_eq!(fleet.names(), ["a"]);
    let own = source("GitRepository", "flux-system", "url: 'https://example.com/team/fleet'")
        + &sync("cluster", "");
    fleet.file("cluster/sync.yaml", own).fails_with("nothing renders GitRepository flux-system/fleet");
}

#[test]
fn a_generators_glob_takes_two_stars_for_one_step_and_merges_no_folder() {
    let copying = |copies: &str| {
        let spec = format!(
            "spec: {{sources: [{{alias: own, kind: GitRepository, name: flux-system}}], artifacts: [{{name: made, copy: [{copies}]}}]}}"
        );
        let generator = object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "made", &spec);
        Fleet::default()
            .file(
                "cluster/all.yaml",
                generator + &sync_from("{kind: ExternalArtifact, name: made}", "app", ""),
            )
            .file("app/top.yaml", config_map("top", ""))
            .file("app/a/one.yaml", config_map("one", "a: b"))
            .file("app/a/b/two.yaml", config_map("two", ""))
            .file("over/a/one.yaml", config_map("one", "c: d"))
    };
    assert_eq!(copying("{from: '@own/app/**/*.yaml', to: '@artifact/'}").names(), ["one", "made"]);

    let merged = |from: &str, to: &str| {
        let copies = format!(
            "{{from: '@own/app', to: '@artifact/'}}, {{from: '@own/{from}', to: '@artifact/{to}', strategy: Merge}}"
        );
        copying(&copies).get("ConfigMap", "one")["data"].clone()
    };
    assert_eq!(merged("over/a/**", "app/a/"), yaml("{a: b, c: d}"));
    assert_eq!(merged("over/a", "app/"), yaml("c: d"));
}
