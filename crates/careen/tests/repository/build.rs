//! `careen build` and `careen get`.

use crate::{EXAMPLES, careen, data, refusal, repository, sync};

#[test]
fn the_example_renders_each_cluster_apart() {
    let yaml = data(EXAMPLES.as_ref(), "build");
    let lines: Vec<_> = yaml
        .lines()
        .filter(|line| line.starts_with("# ") || line.starts_with("  replicas") || line.contains("- host"))
        .collect();
    assert_eq!(
        lines,
        [
            "# Cluster: production",
            "  replicas: 3",
            "  - host: shop.example.com",
            "# Cluster: staging",
            "  replicas: 1",
            "  - host: shop.staging.example.com",
        ]
    );
    assert!(
        data(EXAMPLES.as_ref(), "build -o json")
            .starts_with("[\n  {\n    \"cluster\": \"production\",\n    \"objects\": [")
    );
}

#[test]
fn get_lists_in_each_format() {
    let get = |rest: &str| data(EXAMPLES.as_ref(), &format!("get {rest} --path clusters/staging"));
    assert_eq!(get("ks"), "NAMESPACE     NAME   PATH\nflux-system   apps   ./apps/staging\n");
    assert_eq!(get("all -o name"), "Kustomization/apps\nHelmRelease/web\n");
    assert_eq!(get("images --owners=false -o json"), "[\n  \"example.com/shop/web:1.5.0-rc.1\"\n]\n");
    assert!(get("helmreleases -o yaml").contains("  releaseName: web\n"));
    assert_eq!(get("hr -o json -l kustomize.toolkit.fluxcd.io/name=other"), "[]\n");
}

#[test]
fn secrets_are_left_out_and_counted_unless_asked_for() {
    let folder = repository(&[]);
    let kinds = |flags: &str| {
        Vec::from_iter(data(folder.path(), flags).lines().filter_map(|line| line.strip_prefix("kind: ")))
            .join(" ")
    };
    assert_eq!(
        careen(folder.path(), "build", &[]).errors,
        "note: left out 1 Secret; add `--skip-secrets=false` to see them\n"
    );
    assert_eq!(kinds("build"), "ConfigMap");
    assert_eq!(kinds("build --skip-secrets=false"), "ConfigMap Secret");
    assert_eq!(kinds("build --skip-kinds ConfigMap"), "Secret");
    assert_eq!(kinds("build --only-kinds Secret"), "Secret");
}

#[test]
fn a_failed_build_prints_each_cause_once_and_no_data() {
    let needy = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}";
    let folder = repository(&[("cluster/more.yaml", &(sync("a", needy) + &sync("b", needy)))]);
    assert_eq!(
        refusal(folder.path(), "build"),
        "error: nothing renders Secret flux-system/vars\n  \
           required by Kustomization flux-system/a, at cluster/more.yaml:2\n  \
           required by Kustomization flux-system/b, at cluster/more.yaml:7\n\
         hint: if it exists only in the cluster, pass it with `--supply FILE`, or use `--allow-missing-kinds Secret`\n"
    );
    let partial = careen(folder.path(), "build --keep-going", &[]);
    assert!(partial.status == 1 && partial.data.contains("name: plain"));
    assert!(refusal(repository(&[]).path(), "build ks nobody").contains("no Kustomization is named nobody"));
}

#[test]
fn supplied_secrets_are_masked_in_errors() {
    let entry = sync("app", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: vars, namespace: flux-system}, stringData: {V: correct-horse}}";
    let child = sync("child", "").replace("./child", "'./${V}'");
    let folder =
        repository(&[("cluster/sync.yaml", &entry), ("secret.txt", secret), ("app/child.yaml", &child)]);
    assert!(
        refusal(folder.path(), "build --supply secret.txt")
            .starts_with("error: path ./(secret) is not in the source")
    );
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let entry = sync("app", "postBuild: {substitute: {OTHER: a}}");
    let folder =
        repository(&[("cluster/sync.yaml", &entry), ("careen.toml", "\u{feff}flux-version = \"2.8\"\r\n")]);
    let status = |line, environment| careen(folder.path(), line, environment).status;
    assert_eq!(status("build", &[]), 0);
    assert_eq!(status("build", &[("FLATE_FLUX_VERSION", "2.9")]), 1);
    assert_eq!(status("build", &[("FLATE_FLUX_VERSION", "2.9"), ("CAREEN_FLUX_VERSION", "2.7")]), 0);
    assert_eq!(status("build --flux-version 2.9", &[("CAREEN_FLUX_VERSION", "2.7")]), 1);
}

#[test]
fn a_file_under_review_may_only_describe_the_cluster() {
    for setting in [
        "output-file = 'x'",
        "decrypt = true",
        "path = '..'",
        "[sources]\nu = '..'",
        "[sources]\nu = 'https://example.com'",
    ] {
        assert!(
            refusal(repository(&[("careen.toml", setting)]).path(), "build").contains("--config"),
            "{setting}"
        );
    }
    let folder = repository(&[("careen.toml", "output-file = 'out.yaml'"), ("typo.toml", "outptu = 'json'")]);
    assert_eq!(data(folder.path(), "build --config careen.toml"), "");
    assert!(std::fs::read_to_string(folder.path().join("out.yaml")).unwrap().contains("name: plain"));
    assert!(refusal(folder.path(), "build --config typo.toml").contains("unknown key `outptu`"));
}

#[test]
fn other_tools_workflows_run_unchanged() {
    let folder = repository(&[]);
    let all = data(folder.path(), "build --skip-secrets=false");
    assert_eq!(
        data(
            folder.path(),
            "--log-level INFO build all ./cluster --enable-helm -A --no-skip-secrets --sources flux-system"
        ),
        all
    );
    assert_eq!(
        data(
            folder.path(),
            "build kustomizations app -p . --allow-missing-secrets --no-progress=true --skip-kinds="
        ),
        all
    );
    assert!(refusal(folder.path(), "build --substitute A=b").contains("careen has no `--substitute`"));
}

#[test]
fn a_linked_worktree_knows_its_remotes() {
    let source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, \
                  spec: {url: 'ssh://git@example.com/team/fleet'}}";
    let main = repository(&[
        (".git/config", "[remote \"origin\"]\n\turl = https://example.com/team/fleet.git\n"),
        (".git/worktrees/w/commondir", "../..\n"),
    ]);
    let linked = repository(&[("cluster/source.yaml", source)]);
    assert!(refusal(linked.path(), "build").contains("example.com/team/fleet"));
    std::fs::remove_dir_all(linked.path().join(".git")).unwrap();
    std::fs::write(
        linked.path().join(".git"),
        format!("gitdir: {}/.git/worktrees/w\n", main.path().display()),
    )
    .unwrap();
    assert!(data(linked.path(), "build").contains("name: plain"));
}

#[cfg(feature = "sops")]
#[test]
fn decrypt_finds_the_key_where_sops_does() {
    let sealed = |name: &str| {
        std::fs::read_to_string(format!("{EXAMPLES}/../crates/careen-flux/tests/cluster/sealed/{name}"))
            .unwrap()
    };
    let folder = repository(&[
        ("cluster/sync.yaml", &sync("app", "decryption: {provider: sops}")),
        ("app/s.yaml", &sealed("partial.yaml")),
    ]);
    assert!(data(folder.path(), "build --only-kinds Secret").contains("a: ..PLACEHOLDER_a.."));
    assert!(refusal(folder.path(), "build --decrypt").contains("SOPS_AGE_KEY"));
    assert!(
        careen(folder.path(), "build --decrypt --only-kinds Secret", &[("SOPS_AGE_KEY", &sealed("key.txt"))])
            .data
            .contains("a: only-this")
    );
}

#[test]
fn a_supplied_object_needs_a_namespace_only_if_references_find_it_by_one() {
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com}}";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}}";
    let folder = repository(&[("crd.txt", crd), ("secret.txt", secret)]);
    assert!(data(folder.path(), "build --supply crd.txt").contains("name: plain"));
    assert!(refusal(folder.path(), "build --supply secret.txt").contains("needs a name and a namespace"));
}
