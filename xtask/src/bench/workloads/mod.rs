//! What is timed: the corpus's `bench` cases, each of the `commands`, and inputs from `outside` the corpus.

mod commands;
mod outside;

use std::path::{Path, PathBuf};
use std::process::Command;

use careen_yaml::{Dialect, Value, json};

pub(super) use self::commands::{EDITED_VALUE, Watched};
use crate::Result;

pub(super) struct Workload {
    pub group: &'static str,
    pub name: String,
    pub folder: PathBuf,
    /// careen's. Those of the reference tool follow from them.
    pub arguments: Vec<String>,
    pub reference: Option<Reference>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reference {
    Helm,
    Kustomize,
    Flux,
}

pub(super) struct Inputs {
    pub corpus: PathBuf,
    /// For inputs that have to be made or edited.
    pub scratch: PathBuf,
}

impl Workload {
    /// `line` is split at its spaces.
    fn new(group: &'static str, name: &str, folder: &Path, line: &str, reference: Option<Reference>) -> Self {
        let arguments = line.split_whitespace().map(str::to_owned).collect();
        Self { group, name: name.to_owned(), folder: folder.to_owned(), arguments, reference }
    }
}

impl Inputs {
    pub(super) fn of_corpus(&self) -> Result<Vec<Workload>> {
        let suites = [
            ("helm-charts", Reference::Helm),
            ("kustomize-real", Reference::Kustomize),
            ("flux-real", Reference::Flux),
        ];
        let mut workloads = Vec::new();
        for (group, reference) in suites {
            let suite = self.corpus.join(group);
            for line in std::fs::read_to_string(suite.join("cases.jsonl"))?.lines() {
                let case = json::read(line.as_bytes(), Dialect::Kubernetes)?;
                let arguments = case["args"].as_list().unwrap_or_default().iter().flat_map(Value::as_str);
                workloads.extend((case["bench"] == Value::Bool(true)).then(|| Workload {
                    group,
                    name: case["id"].as_str().unwrap_or_default().to_owned(),
                    folder: suite.join(case["cwd"].as_str().unwrap_or(".")),
                    arguments: arguments.map(str::to_owned).collect(),
                    reference: Some(reference),
                }));
            }
        }
        Ok(workloads)
    }

    /// A copy of `folder` that may be edited.
    fn copy(&self, folder: &Path, name: &str) -> Result<PathBuf> {
        let copy = self.scratch.join(name);
        succeed(Command::new("cp").args(["-R", "--no-preserve=mode"]).arg(folder).arg(&copy))?;
        Ok(copy)
    }
}

pub(super) fn succeed(command: &mut Command) -> Result<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

fn edit(file: &Path, from: &str, to: &str) -> Result<()> {
    let text = std::fs::read_to_string(file)?;
    if !text.contains(from) {
        return Err(format!("{} does not hold {from:?}", file.display()).into());
    }
    Ok(std::fs::write(file, text.replacen(from, to, 1))?)
}
