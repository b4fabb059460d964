//! Which sources are this repository, and what `[sources]` maps.

use std::path::Path;

use crate::git::{URL, app_from, checkout, commit, config_map, git, names};
use crate::{careen, data, write};

const TENANT: &str = "https://example.com/team/tenant";

fn app_from_tenant() -> String {
    app_from("branch: main").replace(URL, TENANT)
}

#[test]
fn a_remote_is_known_in_each_forges_spelling() {
    let folder = checkout(&[]);
    let root = folder.path();
    write(root, "app/a.yaml", &config_map("new"));
    write(root, ".ssh/config", "Host other\n  HostName example.org\nHost *\nInclude more/*.conf");
    write(root, ".ssh/more/a.conf", "Host w*k !wok\n  Hostname=git.example.com # at work");
    write(root, ".gitconfig", "[url \"https://example.com/\"]\ninsteadOf = ex:");
    let cases = [
        ("https://o@dev.azure.com/o/p/_git/r", "ssh://git@ssh.dev.azure.com/v3/o/p/r", true),
        ("https://git.example.com/scm/p/r.git", "ssh://git@git.example.com:7999/p/r.git", true),
        ("git@github-work:o/r.git", "ssh://git@github.com/o/r", true),
        ("work:o/r", "https://git.example.com/o/r", true),
        ("ex:o/r", "https://example.com/o/r", true),
        ("wok:o/r", "https://git.example.com/o/r", false),
        ("other:o/r", "https://git.example.com/o/r", false),
    ];
    for (remote, url, is_own) in cases {
        git(root, &format!("remote set-url origin {remote}"));
        write(root, "cluster/app.yaml", &app_from("branch: main").replace(URL, url));
        assert_eq!(careen(root, "build", &[]).data.contains("name: new"), is_own, "{remote}");
    }
}

#[test]
fn a_remote_base_at_a_tag_of_this_repository_is_not_fetched() {
    let folder =
        checkout(&[("base/kustomization.yaml", "resources: [a.yaml]"), ("base/a.yaml", &config_map("old"))]);
    let root = folder.path();
    git(root, "tag v1");
    write(root, "base/a.yaml", &config_map("new"));
    write(root, "app/kustomization.yaml", &format!("resources: ['{URL}.git//base?ref=v1']"));
    assert_eq!(names(root, ""), ["old"]);
}

#[test]
fn a_key_matches_any_spelling_and_one_that_matches_nothing_is_reported() {
    let folder =
        checkout(&[("cluster/app.yaml", &app_from_tenant()), ("vendor/app/a.yaml", &config_map("mapped"))]);
    let root = folder.path();
    let map = |keys: &[&str]| {
        let lines = keys.iter().map(|key| format!("'{key}' = 'vendor'\n"));
        write(root, "careen.toml", &format!("[sources]\n{}", String::from_iter(lines)));
    };
    for key in ["https://EXAMPLE.com/team/tenant.git/", "git@example.com:team/tenant"] {
        map(&[key]);
        let ran = careen(root, "build", &[]);
        assert!(ran.data.contains("name: mapped") && ran.errors.is_empty(), "{}", ran.errors);
    }

    let typo = "https://example.com/team/tennant";
    let warning = format!("under [sources], nothing that this run reads matches `{typo}`\n");
    map(&[typo]);
    assert!(careen(root, "build ks app", &[]).errors.contains(&warning));
    map(&[typo, TENANT]);
    commit(root);
    assert!(careen(root, "test", &[]).errors.contains(&warning));
    assert!(careen(root, "diff", &[]).errors.contains(&warning));
    assert_eq!(careen(root, "build ks app", &[]).errors, "", "another producer might read it");

    write(root, "mine.toml", &format!("[sources]\n'{typo}' = 'https://mirror.example.com/tenant'"));
    assert!(careen(root, "build --config mine.toml", &[]).errors.contains(&warning));
}

#[test]
fn a_kustomizations_urls_can_be_mapped_and_their_edits_are_seen() {
    let folder = checkout(&[
        (
            "careen.toml",
            &format!("[sources]\n'https://example.com/a.yaml' = 'vendor/a.yaml'\n'{TENANT}' = 'vendor'"),
        ),
        (
            "app/kustomization.yaml",
            &format!("resources: ['https://example.com/a.yaml', '{TENANT}.git//base?ref=v1']"),
        ),
        ("vendor/a.yaml", &config_map("file")),
        ("vendor/base/kustomization.yaml", "resources: [b.yaml]"),
        ("vendor/base/b.yaml", &config_map("base")),
    ]);
    let root = folder.path();
    assert_eq!(names(root, ""), ["file", "base"]);
    for file in ["vendor/a.yaml", "vendor/base/b.yaml"] {
        write(root, file, &config_map("new"));
        assert!(data(root, "diff").contains("ConfigMap shop/new"), "{file}");
        git(root, "checkout -q .");
    }
}

#[track_caller]
fn assert_adds_one(folder: &Path, line: &str) {
    let said = data(folder, line);
    assert!(said.contains("ConfigMap shop/new") && !said.contains("shop/old"), "{line}: {said}");
}

#[test]
fn a_mapped_checkout_has_a_base_of_its_own() {
    let (fleet, tenant) = (checkout(&[("cluster/app.yaml", &app_from_tenant())]), checkout(&[]));
    let (fleet, tenant) = (fleet.path(), tenant.path());
    write(tenant, "careen.toml", &format!("[sources]\n'{TENANT}' = '.'"));
    let first = commit(tenant);
    let flags = format!("-p {} --config {}/careen.toml", fleet.display(), tenant.display());
    assert_eq!(data(tenant, &format!("diff --exit-code {flags}")), "");

    git(tenant, "switch -q -c change");
    write(tenant, "app/b.yaml", &config_map("new"));
    commit(tenant);
    for (folder, base) in
        [(tenant, ""), (fleet, ""), (fleet, " --base main"), (tenant, &*format!(" --base {first}"))]
    {
        assert_adds_one(folder, &format!("diff {flags}{base}"));
    }

    git(tenant, "branch -q -D main");
    assert!(careen(fleet, &format!("diff {flags}"), &[]).errors.contains("has no merge base"));
    std::fs::remove_dir_all(fleet.join(".git")).unwrap();
    assert_adds_one(tenant, &format!("diff {flags} --base {first}"));
}

#[test]
fn so_has_a_clone_inside_the_repository() {
    for ignored in ["", "tenant"] {
        let config = format!("[sources]\n'{TENANT}' = 'tenant'");
        let fleet = checkout(&[
            ("cluster/app.yaml", &app_from_tenant()),
            ("careen.toml", &config),
            (".gitignore", ignored),
        ]);
        let tenant = checkout(&[]);
        git(fleet.path(), &format!("clone -q {} tenant", tenant.path().display()));
        write(fleet.path(), "tenant/app/b.yaml", &config_map("new"));
        assert_adds_one(fleet.path(), "diff");
    }
}

#[test]
fn a_mapped_dependency_gets_its_own_dependencies() {
    let chart = |name: &str, needs: &str| {
        format!(
            "{{apiVersion: v2, name: {name}, version: 1.0.0, \
             dependencies: [{{name: {needs}, version: 1.0.0, repository: 'https://charts.example.com'}}]}}"
        )
    };
    let release = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: flux-system}, \
                   spec: {interval: 5m, chart: {spec: {chart: top, sourceRef: {kind: GitRepository, name: flux-system}}}}}";
    let folder = crate::repository(&[
        (
            "careen.toml",
            "[sources]\n'https://charts.example.com/mid' = 'mid'\n'https://charts.example.com/lib' = 'lib'",
        ),
        ("app/all.yaml", release),
        ("top/Chart.yaml", &chart("top", "mid")),
        ("mid/Chart.yaml", &chart("mid", "lib")),
        (
            "mid/templates/a.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ template \"name\" }}",
        ),
        ("lib/Chart.yaml", "{apiVersion: v2, name: lib, version: 1.0.0, type: library}"),
        ("lib/templates/_name.tpl", "{{ define \"name\" }}from-the-library{{ end }}"),
    ]);
    assert!(crate::data(folder.path(), "build hr").contains("name: from-the-library"));
    crate::write(folder.path(), "lib/Chart.yaml", &chart("lib", "mid"));
    assert!(crate::refusal(folder.path(), "build hr").contains("in a circle"));
}
