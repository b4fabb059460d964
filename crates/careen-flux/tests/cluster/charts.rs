//! A release's chart as source-controller packages it.

use careen_cluster::Selection;
use careen_flux::Renderer;

use crate::fleet::{Fleet, OWN, object, objects_of};

const VERSION: &str = "{apiVersion: v1, kind: Version, metadata: {name: web}, is: '{{ .Chart.Version }}'}";

fn with_spec(more: &str) -> Fleet {
    let spec = format!("spec: {{chart: {{spec: {{chart: charts/web, sourceRef: {OWN}, {more}}}}}}}");
    Fleet::new("")
        .file("app/web.yaml", object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", &spec))
        .chart("web", VERSION)
}

fn version_at(revision: &'static str, fleet: &Fleet, renderer: &Renderer) -> String {
    let repository = fleet.repository().with_revision(|| revision.repeat(40));
    let objects = objects_of(&renderer.build(&repository, "cluster", &Selection::default()));
    objects.last().unwrap()["is"].as_str().unwrap().to_owned()
}

#[test]
fn the_commit_and_the_generation_go_into_the_version() {
    let cases = [
        ("", "1.2.3"),
        ("valuesFiles: [./values.yaml]", "1.2.3"),
        ("valuesFiles: [charts/web/values.yaml]", "1.2.3+1"),
        ("reconcileStrategy: Revision", "1.2.3+aaaaaaaaaaaa"),
        ("reconcileStrategy: Revision, valuesFiles: [charts/web/values.yaml]", "1.2.3+aaaaaaaaaaaa.1"),
    ];
    for (spec, expected) in cases {
        let fleet = with_spec(spec).file("charts/web/values.yaml", "a: b");
        assert_eq!(version_at("a", &fleet, &fleet.renderer()), expected, "{spec}");
    }
    with_spec("valuesFiles: [more.yaml]")
        .file("more.yaml", "a: b")
        .fails_with("failed to locate values file");
}

#[test]
fn a_render_that_used_one_commit_does_not_stand_for_another() {
    let fleet = with_spec("reconcileStrategy: Revision");
    let renderer = fleet.renderer();
    assert_eq!(version_at("a", &fleet, &renderer), "1.2.3+aaaaaaaaaaaa");
    assert_eq!(version_at("b", &fleet, &renderer), "1.2.3+bbbbbbbbbbbb");
}

#[test]
fn a_generated_chart_is_versioned_by_its_files_or_by_the_source_that_it_names() {
    let generated = |more: &str| {
        let spec = format!(
            "spec: {{sources: [{{alias: own, kind: GitRepository, name: flux-system}}], \
             artifacts: [{{name: web, copy: [{{from: '@own/charts/web/', to: '@artifact/'}}], {more}}}]}}"
        );
        let generator = object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "charts", &spec);
        let spec = "spec: {chartRef: {kind: ExternalArtifact, name: web}}";
        let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec);
        Fleet::default().file("cluster/all.yaml", generator + &release).chart("web", VERSION)
    };
    let version = |fleet: Fleet| {
        let repository = fleet.repository().with_revision(|| "a".repeat(40));
        let objects = objects_of(&fleet.renderer().build(&repository, "cluster", &Selection::default()));
        objects[0]["is"].as_str().unwrap().to_owned()
    };
    let first = version(generated(""));
    assert_eq!(first.len(), "1.2.3+".len() + 12);
    assert_eq!(version(generated("").file("elsewhere.txt", "")), first);
    assert_eq!(version(generated("").file("charts/web/logo.png", "")), first, "an artifact has no pictures");
    assert_ne!(version(generated("").file("charts/web/notes.txt", "")), first);
    assert_eq!(version(generated("revision: '@own'")), "1.2.3+aaaaaaaaaaaa");
}

#[test]
fn a_dependency_beside_the_chart_must_be_in_its_range() {
    let depending = |range: &str| {
        let dependency = format!("{{name: common, version: '{range}', repository: 'file://../common'}}");
        let metadata = format!("{{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{dependency}]}}");
        with_spec("").chart("common", "").file("charts/web/Chart.yaml", metadata)
    };
    assert_eq!(depending("1.x").names(), ["web", "web"]);
    depending("~1.3.0").fails_with("can't get a valid version for constraint '~1.3.0'");
}

#[test]
fn a_library_chart_installs_and_prints_nothing() {
    let metadata = "{apiVersion: v2, name: web, version: 1.0.0, type: library}";
    assert_eq!(with_spec("").file("charts/web/Chart.yaml", metadata).names(), ["web"]);
}
