//! What a checkout's branches, index and ignore rules mean for its sources.

use std::path::Path;
use std::process::{Command, Output};

use careen::{Baseline, Checkout};
use tempfile::TempDir;

use crate::{data, refusal, sync, write};

pub(crate) const URL: &str = "https://example.com/team/fleet";

pub(crate) fn try_git(folder: &Path, line: &str) -> Output {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "protocol.file.allow=always",
    ]);
    git.args(line.split(' ')).output().unwrap()
}

#[track_caller]
pub(crate) fn git(folder: &Path, line: &str) -> String {
    let ran = try_git(folder, line);
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    String::from_utf8(ran.stdout).unwrap().trim().to_owned()
}

pub(crate) fn commit(folder: &Path) -> String {
    git(folder, "add -A");
    git(folder, "commit -q -m change");
    git(folder, "rev-parse HEAD")
}

pub(crate) fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{namespace: shop, name: {name}}}}}")
}

pub(crate) fn source(name: &str, reference: &str) -> String {
    format!(
        "---\n{{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, \
         metadata: {{name: {name}, namespace: flux-system}}, spec: {{interval: 5m, url: '{URL}', ref: {{{reference}}}}}}}\n"
    )
}

/// The Kustomization `app`, with the source that it reads.
pub(crate) fn app_from(reference: &str) -> String {
    source("other", reference) + &sync("app", "").replace("name: flux-system}", "name: other}")
}

/// A checkout of `main` with one commit, in which `app/` has the ConfigMap `old`.
pub(crate) fn checkout(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    git(root, "init -q -b main");
    git(root, &format!("remote add origin {URL}"));
    write(root, "cluster/app.yaml", &sync("app", ""));
    write(root, "app/a.yaml", &config_map("old"));
    files.iter().for_each(|(path, text)| write(root, path, text));
    commit(root);
    folder
}

/// The names of the ConfigMaps that `app` renders.
#[track_caller]
pub(crate) fn names(root: &Path, more: &str) -> Vec<String> {
    let built = data(root, format!("build ks app {more}").trim_end());
    built.lines().filter_map(|line| line.strip_prefix("  name: ")).map(str::to_owned).collect()
}

#[test]
fn an_ignored_file_does_not_exist_unless_it_is_tracked() {
    let folder =
        checkout(&[(".gitignore", "*.local.yaml\n/app/out/\n"), ("app/sub/.gitignore", "!b.local.yaml")]);
    let root = folder.path();
    write(root, ".git/info/exclude", "excluded.yaml");
    write(root, ".gitconfig", "[core]\n\texcludesFile = ~/mine.txt");
    write(root, "mine.txt", "personal.yaml");
    for (path, name) in [
        ("app/b.local.yaml", "ignored"),
        ("app/c.local.yaml", "forced"),
        ("app/d.yaml", "untracked"),
        ("app/excluded.yaml", "excluded"),
        ("app/personal.yaml", "personal"),
        ("app/out/a.yaml", "beside-a-forced-file"),
        ("app/out/b.yaml", "forced-in-folder"),
        ("app/sub/b.local.yaml", "brought-back"),
    ] {
        write(root, path, &config_map(name));
    }
    git(root, "add -f app/c.local.yaml app/out/b.yaml");
    let expected = ["old", "forced", "untracked", "forced-in-folder", "brought-back"];
    assert_eq!(names(root, ""), expected);

    std::fs::remove_dir_all(root.join(".git")).unwrap();
    assert_eq!(names(root, "").len(), 9, "outside a checkout every file counts");
}

#[test]
fn a_folder_with_only_ignored_files_does_not_exist() {
    let folder = checkout(&[(".gitignore", ".DS_Store")]);
    write(folder.path(), "app/sub/.DS_Store", "");
    std::fs::remove_file(folder.path().join("app/a.yaml")).unwrap();
    assert!(refusal(folder.path(), "build").contains("./app is not in the source"));
}

#[test]
fn a_submodule_has_its_own_rules() {
    let library = checkout(&[(".gitignore", "scratch.yaml")]);
    let folder = checkout(&[
        (".gitignore", "a.yaml"),
        ("cluster/app.yaml", &sync("app", "").replace("./app", "lib/app")),
    ]);
    git(folder.path(), &format!("submodule -q add {} lib", library.path().display()));
    write(folder.path(), "lib/app/scratch.yaml", &config_map("ignored"));
    assert_eq!(names(folder.path(), "-p cluster"), ["old"]);
}

#[test]
fn an_ignored_folder_that_is_mapped_serves_both_sides() {
    let config = format!("[sources]\n'{URL}' = 'vendor'");
    let entry = app_from("tag: v1");
    let folder =
        checkout(&[(".gitignore", "vendor"), ("careen.toml", &config), ("cluster/app.yaml", &entry)]);
    write(folder.path(), "vendor/app/a.yaml", &config_map("mapped"));
    assert_eq!(names(folder.path(), ""), ["mapped"]);
    assert_eq!(data(folder.path(), "diff --exit-code"), "");

    write(folder.path(), "careen.toml", "");
    assert_eq!(names(folder.path(), "--sources other=vendor"), ["mapped"]);
}

#[test]
fn only_the_branches_that_the_change_lands_on_are_the_working_tree() {
    let folder = checkout(&[]);
    let root = folder.path();
    let first = git(root, "rev-parse HEAD");
    for line in [
        "branch local",
        "update-ref refs/remotes/origin/remote HEAD",
        "tag -a v1 -m v1",
        "switch -q -c change",
    ] {
        git(root, line);
    }
    write(root, "app/a.yaml", &config_map("new"));
    let pinned = format!("commit: {first}");
    let cases = [
        ("branch: main", "", "new"),
        ("branch: change", "", "new"),
        ("branch: local", "", "old"),
        ("branch: local", "--base local", "new"),
        ("branch: remote", "", "old"),
        ("branch: remote", "--base origin/remote", "new"),
        ("tag: v1", "", "old"),
        (&pinned, "", "old"),
    ];
    for (reference, flags, expected) in cases {
        write(root, "cluster/app.yaml", &app_from(reference));
        assert_eq!(names(root, flags), [expected], "{reference} {flags}");
    }
    write(root, "cluster/app.yaml", &app_from("branch: absent"));
    assert!(refusal(root, "build").contains("(absent): is not in the cache"));
}

#[test]
fn the_synced_branch_moves_unless_the_base_names_another() {
    let root_sync = sync("flux-system", "").replace("./flux-system", "./cluster");
    let folder = checkout(&[("cluster/sync.yaml", &(source("flux-system", "branch: live") + &root_sync))]);
    let root = folder.path();
    git(root, "branch live");
    write(root, "app/a.yaml", &config_map("new"));
    assert_eq!(names(root, "--base HEAD"), ["new"]);
    assert_eq!(data(root, "diff --base main --exit-code"), "");

    write(root, "cluster/app.yaml", &app_from("branch: live"));
    assert_eq!(names(root, ""), ["new"]);
}

#[test]
fn the_revision_is_the_commit_until_there_is_something_to_commit() {
    let folder = checkout(&[(".gitignore", "*.log")]);
    let root = folder.path();
    let baseline = Baseline::of_revision(root, "main", false).unwrap();
    let checkout = Checkout::open(root, None).unwrap().with_baseline(Some(&baseline));
    let revision = || checkout.working_tree().revision().to_owned();
    let head = git(root, "rev-parse HEAD");
    assert_eq!(checkout.base().unwrap().revision(), head);

    write(root, "build.log", "ignored");
    write(root, "app/a.yaml", &config_map("old"));
    assert_eq!(revision(), head);

    write(root, "notes.txt", "one");
    let added = revision();
    git(root, "add notes.txt");
    assert!(added != head && added.len() == 40 && revision() == added);
    write(root, "notes.txt", "two");
    assert_ne!(revision(), added);

    let next = commit(root);
    assert_eq!(revision(), next);
    std::fs::remove_file(root.join("notes.txt")).unwrap();
    assert_ne!(revision(), next);
}
