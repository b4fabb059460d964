//! Runs the program on the case files of these folders. `xtask/cases` has their format, and `checks.rs` the kinds of check.
//!
//! `CASES=helm/output cargo test --workspace --test cases` runs those whose file or title has that text.

#![allow(clippy::unwrap_used, clippy::panic)]

mod checks;
mod summaries;

use std::fs;
use std::path::Path;
use std::process::Command;

use cases::{Case, Step, Tree};
use rayon::prelude::*;

/// The remote of a case that commits.
const ORIGIN: &str = "https://git.example.com/platform.git";

#[test]
fn helm() {
    run_folder("helm");
}

#[test]
fn flux() {
    run_folder("flux");
}

#[test]
fn argo() {
    run_folder("argo");
}

#[test]
fn values() {
    run_folder("values");
}

#[test]
fn plans() {
    run_folder("plans");
}

fn run_folder(name: &str) {
    let wanted = std::env::var("CASES").unwrap_or_default();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name);
    let mut chosen = Vec::new();
    for path in cases::files_in(&folder).unwrap() {
        let file = format!("{name}/{}", path.file_name().unwrap().display());
        let text = fs::read_to_string(path).unwrap();
        for case in cases::parse(&text).unwrap_or_else(|error| panic!("{file}: {error}")) {
            if file.contains(&wanted) || case.title.contains(&wanted) {
                chosen.push((file.clone(), case));
            }
        }
    }
    assert!(!chosen.is_empty() || !wanted.is_empty(), "{name} has no cases");
    let faults: Vec<String> = chosen.par_iter().flat_map(|(file, case)| faults_of(file, case)).collect();
    assert!(faults.is_empty(), "{} checks fail:\n\n{}", faults.len(), faults.join("\n\n"));
}

fn faults_of(file: &str, case: &Case) -> Vec<String> {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("case");
    fs::create_dir(&folder).unwrap();
    let mut tree = Tree::default();
    let mut faults = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        match step {
            Step::Change(change) => {
                if let Err(error) = tree.apply(change) {
                    return vec![format!("{file}: {}: {error}", case.title)];
                }
            }
            Step::Commit { tag } => {
                tree.write_to(&folder).unwrap();
                commit(&folder);
                if let Some(tag) = tag {
                    git(&folder, &["tag", tag]);
                }
            }
            Step::Check(check) if check.kind == checks::WORDED => {}
            Step::Check(check) => {
                tree.write_to(&folder).unwrap();
                let wording = match case.steps.get(index + 1) {
                    Some(Step::Check(next)) if next.kind == checks::WORDED => Some(next.expected.as_str()),
                    _ => None,
                };
                if let Err(fault) = checks::run(check, wording, &folder) {
                    faults.push(format!("{file}:{}: {}\n{fault}", check.line, case.title));
                }
            }
        }
    }
    faults
}

fn commit(folder: &Path) {
    if !folder.join(".git").exists() {
        git(folder, &["init", "--quiet", "--template=", "--initial-branch=main"]);
        git(folder, &["remote", "add", "origin", ORIGIN]);
    }
    git(folder, &["add", "--all"]);
    git(folder, &["-c", "maintenance.auto=false", "commit", "--quiet", "--message=step"]);
}

fn git(folder: &Path, arguments: &[&str]) {
    let mut git = isolated("git", folder);
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    let output = git.args(arguments).output().unwrap();
    assert!(output.status.success(), "git {arguments:?}: {output:?}");
}

/// A command that runs in a case's folder, and sees no settings of whoever runs the tests.
fn isolated(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", folder.parent().unwrap());
    command
}
