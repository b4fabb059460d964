//! Settings for each cluster of a fleet.

use tempfile::TempDir;

use crate::test::{assert_has, release, tested};
use crate::{careen, data, refusal, sync, write};

const TEMPLATE: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {seen: \
    '{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has \"example.com/v1\" }} {{ .Values.region }}'}}";

fn variables(kind: &str, region: &str) -> String {
    let field = if kind == "Secret" { "stringData" } else { "data" };
    format!(
        "{{apiVersion: v1, kind: {kind}, metadata: {{name: live, namespace: flux-system}}, {field}: {{REGION: {region}}}}}"
    )
}

/// Three clusters that share one release, which prints what it sees of each.
fn fleet(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let sources =
        "[{kind: ConfigMap, name: live, optional: true}, {kind: Secret, name: live, optional: true}]";
    let entry = sync("app", &format!("postBuild: {{substitute: {{A: b}}, substituteFrom: {sources}}}"));
    for cluster in ["dev", "prod-eu", "prod-us"] {
        write(folder.path(), &format!("clusters/{cluster}/sync.yaml"), &entry);
    }
    let common = [
        (".git/config", ""),
        ("app/all.yaml", &release("web", "values: {region: '${REGION:=none}'}")),
        ("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}"),
        ("chart/templates/it.yaml", TEMPLATE),
    ];
    for (path, text) in common.iter().chain(files) {
        write(folder.path(), path, text);
    }
    folder
}

/// What the release prints in each cluster.
#[track_caller]
fn seen(folder: &TempDir, flags: &str) -> Vec<String> {
    let built = data(folder.path(), format!("build hr {flags}").trim());
    built.lines().filter_map(|line| line.strip_prefix("  seen: ")).map(str::to_owned).collect()
}

const TABLES: &str = "kube-version = '1.30'\n\
    [clusters.'prod-*']\nkube-version = '1.31'\napi-versions = ['example.com/v1']\n\
    [clusters.'clusters/prod-us']\nkube-version = '1.32'\nsupply = ['live/us.yaml']\n";

#[test]
fn one_run_covers_a_mixed_fleet() {
    let folder = fleet(&[("careen.toml", TABLES), ("live/us.yaml", &variables("ConfigMap", "us"))]);
    assert_eq!(seen(&folder, ""), ["30 false none", "31 true none", "32 true us"]);
    assert_eq!(seen(&folder, "-p clusters/prod-us"), ["32 true us"]);
    assert_eq!(seen(&folder, "--config careen.toml"), seen(&folder, ""));
    assert_eq!(seen(&folder, "--kube-version 1.36"), ["36 false none", "36 true none", "36 true us"]);
    assert_eq!(careen(folder.path(), "build ks -p clusters/dev", &[]).errors, "");
}

#[test]
fn a_file_in_an_entry_folder_wins_and_the_rest_is_inherited() {
    let folder = fleet(&[
        ("careen.toml", &format!("supply = ['live/all.yaml']\n{TABLES}")),
        ("clusters/prod-eu/careen.toml", "kube-version = '1.28'\nflux-version = '2.4'"),
        ("live/all.yaml", &variables("ConfigMap", "all")),
        ("live/us.yaml", &variables("ConfigMap", "us")),
    ]);
    assert_eq!(seen(&folder, ""), ["30 false all", "28 true all", "32 true us"]);
    assert_eq!(seen(&folder, "-p clusters/prod-eu"), ["28 true all"]);
    let listed = data(folder.path(), "get clusters");
    assert_eq!(
        Vec::from_iter(listed.lines().map(|line| line.contains("Flux 2.4"))),
        [false, false, true, false]
    );
}

#[test]
fn each_cluster_is_judged_by_its_own_version_and_excuses() {
    let old = "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: it},
                spec: {priorityLevelConfiguration: {name: it}}}";
    let folder = fleet(&[("careen.toml", TABLES), ("live/us.yaml", ""), ("app/all.yaml", old)]);
    let text = tested(&folder, "", 1);
    assert_has(&text, "cluster prod-us\nfailed ");
    assert_has(&text, "2 passed, 1 failed");
    let excuse = "[[allow]]\ncode = 'unserved-api'\nreason = 'moving'";
    write(folder.path(), "clusters/dev/careen.toml", excuse);
    assert_has(&tested(&folder, "", 1), "--> clusters/dev/careen.toml:1");
    write(folder.path(), "clusters/prod-us/careen.toml", excuse);
    tested(&folder, "", 0);
}

#[test]
fn a_secret_that_one_cluster_supplies_is_masked() {
    let folder = fleet(&[
        ("clusters/dev/careen.toml", "supply = '../../live.yaml'"),
        ("live.yaml", &variables("Secret", "open sesame")),
        (
            "app/all.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {a: '${REGION:=none}'}}}",
        ),
    ]);
    let text = tested(&folder, "", 1);
    assert!(text.contains("`(secret)` must be") && !text.contains("sesame"), "{text}");
}

#[test]
fn settings_and_supplied_files_are_the_bases() {
    let state = |region: &str, own: &str| {
        fleet(&[
            ("careen.toml", TABLES),
            ("live/us.yaml", &variables("ConfigMap", region)),
            ("live/flag.yaml", &variables("ConfigMap", region)),
            ("clusters/dev/careen.toml", own),
        ])
    };
    let (base, head) = (state("old", ""), state("new", "kube-version = '1.28'"));
    write(head.path(), "chart/templates/it.yaml", &TEMPLATE.replace("name: it", "name: renamed"));
    let against = format!("--path-orig {}", base.path().display());
    assert_eq!(seen(&head, &against), ["30 false none", "31 true none", "32 true old"]);
    assert_eq!(seen(&head, &format!("{against} --supply live/flag.yaml"))[0], "30 false old");
    let told = careen(head.path(), &format!("test {against}"), &[]).errors;
    assert_has(&told, "clusters/dev/careen.toml: it was edited");
    assert_has(&data(head.path(), &format!("diff {against} -o markdown")), "live/us.yaml");

    // What would stop every later change fails this one.
    write(head.path(), "clusters/dev/careen.toml", "kube-versoin = '1.28'");
    assert_has(&refusal(head.path(), &format!("test {against}")), "did you mean `kube-version`?");
}

#[test]
fn no_file_or_table_is_ignored_silently() {
    let folder = fleet(&[
        ("careen.toml", "[clusters.'stage-*']\nkube-version = '1.30'"),
        ("app/careen.toml", ""),
        ("clusters/dev/careen.toml", "[sources]\n'https://example.com/a' = '.'"),
        ("mine.toml", ""),
    ]);
    let told = careen(folder.path(), "build", &[]).errors;
    assert_has(&told, "[clusters.\"stage-*\"] matches no entry folder");
    assert_has(&told, "careen.toml: it is not read, since no entry folder is at or under it");
    assert_has(&told, "its [sources] count only");
    let told = careen(folder.path(), "build --config mine.toml", &[]).errors;
    assert_eq!(told.matches("it is not read, since --config names another").count(), 3, "{told}");

    write(folder.path(), "careen.toml", "decrypt = true");
    write(folder.path(), "clusters/dev/careen.toml", "");
    let ran = careen(folder.path(), "build -p clusters/dev", &[]);
    assert_has(&ran.errors, "it is not read: only --config can set `decrypt`");
}

#[test]
fn a_mistake_in_a_table_is_named_and_no_file_outside_is_supplied() {
    let outside = tempfile::tempdir().unwrap();
    write(outside.path(), "live.yaml", &variables("ConfigMap", "x"));
    let absolute = format!("[clusters.dev]\nsupply = ['{}']", outside.path().join("live.yaml").display());
    let cases = [
        ("[clusters.none]\nkube-version = '1.63'", "[clusters.\"none\"]: `kube-version`: this is more than"),
        ("[clusters.dev]\nkube-version = 1.30", "in quotes"),
        ("[clusters.dev]\ndecrypt = true", "unknown key `decrypt`"),
        ("[clusters]\nkube-version = '1.30'", "write `[clusters.\"GLOB\"]`"),
        ("[clusters.dev]\nsupply = ['absent.yaml']", "careen.toml: `supply`: absent.yaml"),
        ("supply = ['../live.yaml']", "a path outside it"),
        (&absolute, "a path outside it"),
    ];
    for (config, expected) in cases {
        assert_has(&refusal(fleet(&[("careen.toml", config)]).path(), "build"), expected);
    }
    #[cfg(unix)]
    {
        let folder = fleet(&[("careen.toml", "supply = ['link.yaml']")]);
        std::os::unix::fs::symlink(outside.path().join("live.yaml"), folder.path().join("link.yaml"))
            .unwrap();
        refusal(folder.path(), "build");
    }
}

#[test]
fn each_installation_of_argo_cd_has_its_version() {
    let application =
        "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd},
        spec: {project: default, destination: {name: in-cluster, namespace: shop},
               source: {repoURL: 'https://example.com/fleet', path: web, plugin: {name: own}}}}";
    let folder = tempfile::tempdir().unwrap();
    let config = "[sources]\n'https://example.com/fleet' = '.'\n\
                  [clusters.bootstrap]\nargo-version = '3.1'\nargo-plugin = ['own=directory']";
    write(folder.path(), "careen.toml", config);
    write(folder.path(), "bootstrap/web.yaml", application);
    write(folder.path(), "web/it.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}}");
    assert_has(&data(folder.path(), "get clusters -p bootstrap"), "Argo CD 3.1");
    assert_has(&data(folder.path(), "build -p bootstrap"), "kind: ConfigMap");
}

#[test]
fn a_supplied_file_is_no_root_of_argo_cd() {
    let application =
        "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd},
        spec: {project: default, destination: {name: in-cluster, namespace: shop},
               source: {repoURL: 'https://example.com/fleet', path: web}}}";
    let folder = tempfile::tempdir().unwrap();
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm, namespace: argocd}\n";
    write(folder.path(), "live/argocd.yaml", settings);
    write(folder.path(), "bootstrap/web.yaml", application);
    write(folder.path(), "web/it.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}}");
    write(folder.path(), "careen.toml", "[sources]\n'https://example.com/fleet' = '.'");
    assert_has(&careen(folder.path(), "build", &[]).errors, "live/argocd.yaml");
    let ran = careen(folder.path(), "build --supply live/argocd.yaml", &[]);
    assert!(ran.status == 0 && !ran.errors.contains("live/argocd.yaml"), "{}", ran.errors);
}
