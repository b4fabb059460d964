//! The library, as a program that embeds it uses it.

#![allow(clippy::unwrap_used, clippy::panic)]

mod caches;
mod cancel;
mod project;
mod provisional;
#[path = "../../examples/server.rs"]
mod server;
mod surface;

use std::path::Path;
use std::process::Command;

use careen::report::diff::{Style, json};
use careen::{Baseline, DiffOptions, Options, Project};
use tempfile::TempDir;

const SYNC: &str = "
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 5m, prune: true, path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}}
";

const RELEASE: &str = "
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: flux-system}
spec:
  interval: 5m
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  values: {colour: red}
";

const CHART: &str = "{apiVersion: v2, name: web, version: 1.0.0}";

const TEMPLATE: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {colour: '{{ .Values.colour }}'}
";

/// [`RELEASE`], with its chart in another repository.
fn remote_release() -> String {
    let source = "
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: charts, namespace: flux-system}
spec: {interval: 5m, url: 'https://example.com/charts', ref: {branch: main}}
";
    format!("{source}---{}", RELEASE.replace("name: flux-system", "name: charts"))
}

/// A git repository with one commit: a cluster with one release, and then these files.
fn repository(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let usual = [
        ("cluster/sync.yaml", SYNC),
        ("apps/release.yaml", RELEASE),
        ("chart/Chart.yaml", CHART),
        ("chart/templates/map.yaml", TEMPLATE),
    ];
    for (path, text) in usual.iter().chain(files) {
        write(folder.path(), path, text);
    }
    git(folder.path(), "init -q -b main");
    commit(folder.path());
    folder
}

fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

fn git(root: &Path, line: &str) {
    let mut git = Command::new("git");
    git.current_dir(root).env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    assert!(git.args(line.split(' ')).status().unwrap().success());
}

fn commit(root: &Path) {
    git(root, "add -A");
    git(root, "commit -q -m change");
}

/// What the one cluster renders, as YAML.
fn built(root: &Path, options: &Options) -> String {
    let built = Project::open(root, options.clone()).unwrap().build(&Default::default()).unwrap();
    assert!(built.failures.is_empty(), "{}", built.failures);
    built.objects().map(|object| careen::yaml::to_yaml(&object.value)).collect()
}

/// The plan for what is not committed, as JSON.
fn planned(root: &Path, options: &Options) -> String {
    let baseline = Some(Baseline::of_revision(root, "HEAD", false).unwrap());
    let project = Project::open(root, Options { baseline, ..options.clone() }).unwrap();
    json(&project.diff(&DiffOptions::default()).unwrap().report, Style::default())
}
