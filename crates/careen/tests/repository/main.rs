//! The commands on a Flux or Argo CD repository, as a user runs them.

#![allow(clippy::unwrap_used)]

mod adopting;
mod argo;
mod build;
mod cluster_settings;
mod diff;
mod explain;
mod fleet;
mod gate;
mod git;
mod inventory;
mod limits;
mod plain;
#[cfg(unix)]
mod safety;
mod saved;
mod secrets;
mod sources;
mod test;
mod usage;
mod versions;
mod watch;
mod working_tree;

use std::path::Path;

use assert_cmd::Command;
use tempfile::TempDir;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

struct Ran {
    status: i32,
    data: String,
    errors: String,
}

fn careen(folder: &Path, line: &str, environment: &[(&str, &str)]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_careen"));
    command
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", folder)
        .envs(environment.iter().copied());
    let output = command.args(line.split(' ')).arg("--offline").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), data: text(output.stdout), errors: text(output.stderr) }
}

#[track_caller]
fn data(folder: &Path, line: &str) -> String {
    let ran = careen(folder, line, &[]);
    assert_eq!(ran.status, 0, "{}", ran.errors);
    ran.data
}

#[track_caller]
fn refusal(folder: &Path, line: &str) -> String {
    let ran = careen(folder, line, &[]);
    assert_eq!((ran.status, &*ran.data), (1, ""), "{}", ran.errors);
    ran.errors
}

fn sync(name: &str, more: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 5m, prune: true, path: ./{name}, sourceRef: {{kind: GitRepository, name: flux-system}}, {more}}}\n"
    )
}

const OBJECTS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {k: 'x${V}'}}\n---\n\
                       {apiVersion: v1, kind: Secret, metadata: {name: hidden}}\n";

/// A repository with one cluster, whose Kustomization `app` renders [`OBJECTS`].
fn repository(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let entry = sync("app", "");
    for (path, text) in
        [(".git/config", ""), ("cluster/sync.yaml", &*entry), ("app/all.yaml", OBJECTS)].iter().chain(files)
    {
        write(folder.path(), path, text);
    }
    folder
}

fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}
