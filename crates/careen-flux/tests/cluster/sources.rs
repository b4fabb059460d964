use careen_files::source::{GitReference, Source};
use careen_flux::Kind;

use crate::fleet::{Fleet, OWN, config_map, object, release, source, sync_from};

const OTHER: &str = "{kind: GitRepository, name: other}";

fn from_git(spec: &str) -> Fleet {
    Fleet::new("")
        .file("app/all.yaml", source("GitRepository", "other", spec) + &sync_from(OTHER, "team", ""))
        .file("team/a.yaml", config_map("working-tree", ""))
}

#[test]
fn a_branch_of_a_remote_is_the_working_tree_and_a_pin_is_not() {
    let url = "https://example.com/team/fleet";
    assert_eq!(from_git(&format!("url: '{url}', ref: {{name: refs/heads/main}}")).names()[2], "working-tree");

    let pinned = from_git(&format!("url: '{url}', ref: {{tag: v1, semver: '*'}}"))
        .serving(url, &[("team/a.yaml", &config_map("tagged", ""))]);
    assert_eq!(pinned.names()[2], "tagged");
    let expected =
        Source::Git { url: url.into(), reference: GitReference::Tag("v1".into()), submodules: false };
    assert_eq!(
        Vec::from_iter(pinned.server.asked.lock().unwrap().iter().map(|request| request.source.clone())),
        [expected]
    );
}

#[test]
fn a_references_name_is_a_full_one_and_may_be_peeled() {
    let url = "https://example.com/other";
    let peeled = from_git(&format!("url: '{url}', ref: {{name: 'refs/tags/v1^{{}}'}}"))
        .serving(url, &[("team/a.yaml", &config_map("tagged", ""))]);
    assert_eq!(peeled.names()[2], "tagged");
    let reference = GitReference::Name("refs/tags/v1".into());
    assert_eq!(
        peeled.server.asked.lock().unwrap()[0].source,
        Source::Git { url: url.into(), reference, submodules: false }
    );
    from_git(&format!("url: '{url}', ref: {{name: main}}")).fails_with("such as refs/heads/main");
}

#[test]
fn includes_and_ignore_rules_shape_the_artifact() {
    let spec = "url: 'https://example.com/a', ignore: skipped.yaml, include: [{repository: {name: lib}, fromPath: base, toPath: team/lib}]";
    let fleet = from_git(spec)
        .file("app/lib.yaml", source("GitRepository", "lib", "url: 'https://example.com/lib'"))
        .serving("https://example.com/a", &[("team/own.yaml", &config_map("own", ""))])
        .serving(
            "https://example.com/lib",
            &[("base/kept.yaml", &config_map("kept", "")), ("base/skipped.yaml", "[")],
        );
    assert_eq!(fleet.names()[3..], ["kept", "own"]);
    from_git("url: u, include: [{repository: {name: other}}]").fails_with("includes itself");
}

#[test]
fn readable_credentials_go_with_the_request_and_missing_ones_may_be_forgiven() {
    let fleet = from_git("url: 'https://example.com/private', secretRef: {name: login}")
        .file("app/login.yaml", object("v1", "Secret", "login", "stringData: {username: me}"));
    fleet.fails_with("401");
    assert_eq!(fleet.server.asked.lock().unwrap()[0].access.credentials.get("username"), Some("me"));
    let forgiven = fleet.with(|settings| settings.allow_missing = vec![Kind::Secret]).build();
    assert!(
        forgiven.failures.is_empty()
            && forgiven.warnings[0].to_string().contains("skipped for want of credentials")
    );
}

#[test]
fn an_oci_chart_gets_its_digest_and_is_fetched_once() {
    let from_oci = |name| {
        object(
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            name,
            "spec: {chartRef: {kind: OCIRepository, name: oci}}",
        )
    };
    let template =
        "{apiVersion: v1, kind: Version, metadata: {name: {{ .Release.Name }} }, is: {{ .Chart.Version }} }";
    let serving = |version: &str| {
        Fleet::new("")
            .file(
                "app/all.yaml",
                source("OCIRepository", "oci", "url: 'oci://example.com/web'")
                    + &from_oci("a")
                    + &from_oci("b"),
            )
            .serving(
                "oci://example.com/web",
                &[
                    ("web/Chart.yaml", &format!("name: web\nversion: {version}")),
                    ("web/templates/v.yaml", template),
                ],
            )
    };
    let fleet = serving("1.2.3");
    assert_eq!(fleet.get("Version", "b")["is"], "1.2.3+0123456789ab".into());
    assert_eq!(fleet.server.asked.lock().unwrap().len(), 1);
    assert_eq!(
        fleet.with_flux(|flux| flux.disable_chart_digest_tracking = true).get("Version", "a")["is"],
        "1.2.3".into()
    );
    serving("9.9.9").fails_with("artifact revision 1.2.3 does not match chart version 9.9.9");
}

#[test]
fn a_chart_folder_gets_its_dependencies_built() {
    let needs = "apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies:\n- {name: near, version: '*', repository: 'file://../near'}\n\
                 - {name: far, version: '*', repository: 'https://example.com/charts/'}";
    let fleet = Fleet::new("")
        .file("app/web.yaml", release("web", ""))
        .file("charts/web/Chart.yaml", needs)
        .chart("near", &config_map("near", ""))
        .serving(
            "https://example.com/charts/far",
            &[("Chart.yaml", "name: far\nversion: 1.0.0"), ("templates/a.yaml", &config_map("far", ""))],
        );
    assert_eq!(fleet.names(), ["web", "far", "near"]);
}

fn generating(spec: &str, artifact: &str) -> Fleet {
    let spec = format!("spec: {{sources: [{}], {spec}}}", OWN.replace('{', "{alias: repo, "));
    let generator = object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "parts", &spec);
    Fleet::default().file(
        "cluster/all.yaml",
        generator + &sync_from(&format!("{{kind: ExternalArtifact, name: {artifact}}}"), "out", ""),
    )
}

#[test]
fn an_artifact_is_copied_together_as_cp_would() {
    let copies = "artifacts: [{name: app, copy: [{from: '@repo/base/**', to: '@artifact/out/', exclude: ['*.bak.yaml']}, \
        {from: '@repo/extra/', to: '@artifact/out/'}, {from: '@repo/over.yaml', to: '@artifact/out/a.yaml', strategy: Merge}]}]";
    let fleet = generating(copies, "app")
        .file("base/a.yaml", config_map("a", "k: base, j: base"))
        .file("base/deep/old.bak.yaml", "[")
        .file("extra/b.yaml", config_map("b", ""))
        .file("over.yaml", "data: {k: merged}");
    assert_eq!(fleet.names(), ["a", "b", "app"]);
    assert_eq!(fleet.get("ConfigMap", "a")["data"], crate::fleet::yaml("{k: merged, j: base}"));
}

#[test]
fn artifacts_that_each_copy_the_last_many_times_are_refused() {
    let copies =
        Vec::from_iter((0..10).map(|n| format!("{{from: '@last/**', to: '@artifact/{n}/'}}"))).join(", ");
    let generators = (1..12).map(|n| {
        let source = format!("{{alias: last, kind: ExternalArtifact, name: a{}}}", n - 1);
        let spec = format!("spec: {{sources: [{source}], artifacts: [{{name: a{n}, copy: [{copies}]}}]}}");
        object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", &format!("g{n}"), &spec)
    });
    let fleet =
        generating("artifacts: [{name: a0, copy: [{from: '@repo/a.yaml', to: '@artifact/'}]}]", "a11")
            .file("a.yaml", config_map("a", ""))
            .file("cluster/chain.yaml", String::from_iter(generators));
    fleet.fails_with("included-sources");
}

#[test]
fn a_path_pattern_makes_an_artifact_for_each_folder() {
    let spec = "pathPattern: '@repo/apps/{app}', artifacts: [{name: 'x-{app}', copy: [{from: '@repo/apps/{app}/**', to: '@artifact/out/'}]}]";
    let fleet = generating(spec, "x-web")
        .file("apps/Web/a.yaml", config_map("web", ""))
        .file("apps/db/a.yaml", config_map("db", ""));
    assert_eq!(fleet.names(), ["web", "x-web", "x-db"]);
}

#[test]
fn an_artifact_pushed_from_a_subfolder_starts_there() {
    let fleet = Fleet::default()
        .file("k8s/cluster/app.yaml", sync_from("{kind: OCIRepository, name: flux-system}", "app", ""))
        .file("k8s/app/a.yaml", config_map("a", ""));
    let build = fleet.renderer().build(&fleet.repository(), "k8s/cluster", &Default::default());
    assert_eq!(crate::fleet::objects_of(&build).len(), 1);

    // A git repository has no such subfolder, so there the path is simply wrong.
    let from_git = fleet.file("k8s/cluster/app.yaml", sync_from(OWN, "app", ""));
    assert_eq!(
        from_git.renderer().build(&from_git.repository(), "k8s/cluster", &Default::default()).failures.len(),
        1
    );
}

#[test]
fn a_kustomization_may_name_a_remote_base() {
    let base =
        [("base/kustomization.yaml", "resources: [map.yaml]"), ("base/map.yaml", &config_map("remote", ""))];
    let fleet = Fleet::new("")
        .file("app/kustomization.yaml", "resources: ['ssh://git@example.com/lib//base?ref=v1']")
        .serving("ssh://git@example.com/lib", &base);
    assert_eq!(fleet.names(), ["remote"]);
    let running = |flag: &str| {
        let pod = format!("spec: {{template: {{spec: {{containers: [{{args: [{flag}]}}]}}}}}}");
        fleet.clone().file("cluster/flux.yaml", object("apps/v1", "Deployment", "kustomize-controller", &pod))
    };
    running("--no-remote-bases=true").fails_with("refuses by --no-remote-bases");
    assert_eq!(running("--no-remote-bases=false").names(), ["remote"]);
    let instance =
        object("fluxcd.controlplane.io/v1", "FluxInstance", "flux", "spec: {cluster: {multitenant: true}}");
    fleet.clone().file("cluster/flux.yaml", instance).fails_with("refuses by --no-remote-bases");
    let with_base = |text| {
        Fleet { server: Default::default(), ..fleet.clone() }
            .serving("ssh://git@example.com/lib", &[("base/kustomization.yaml", text)])
    };
    with_base("resources: ['ssh://git@example.com/lib//base?ref=v1']").fails_with("cycle detected");
    with_base("resources: [../../app]").fails_with("outside the source root");
}
