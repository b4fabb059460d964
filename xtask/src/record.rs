//! Rewrites the recordings in the case files from the real tools. careen is never run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use careen_yaml::Dialect;
use cases::{Check, REFUSED, Request, Step, Tree};
use clap::Args;

use crate::Result;
use crate::kubernetes::Recorder;
use crate::system::root;

const FOLDERS: [&str; 4] = [
    "crates/careen/tests/cases/helm",
    "crates/careen/tests/cases/flux",
    "crates/careen-kustomize/tests/trees",
    "crates/careen-server/tests/objects",
];

#[derive(Args)]
pub(crate) struct Record {
    /// The case files to record [default: all]
    files: Vec<PathBuf>,
    /// The folder with helm 4.2.0, kustomize 5.8.1 and flux 2.8.8
    #[arg(long, value_name = "DIR")]
    peers: PathBuf,
    #[command(flatten)]
    server: Recorder,
}

impl Record {
    pub(crate) fn run(mut self) -> Result<()> {
        self.peers = self.peers.canonicalize()?;
        let mut files = self.files.clone();
        if files.is_empty() {
            for folder in FOLDERS {
                files.extend(cases::files_in(&root().join(folder))?);
            }
        }
        for file in files {
            let text = fs::read_to_string(&file)?;
            let recorded = self.record(&text).map_err(|error| format!("{}: {error}", file.display()))?;
            if recorded != text {
                fs::write(&file, recorded)?;
                println!("rewrote {}", file.display());
            }
        }
        Ok(())
    }

    /// The text of a case file, with each recording made anew.
    fn record(&mut self, text: &str) -> Result<String> {
        let mut recorded = String::new();
        let mut copied = 0;
        for case in cases::parse(text)? {
            let mut tree = Tree::default();
            for step in &case.steps {
                match step {
                    Step::Change(change) => tree.apply(change)?,
                    Step::Commit { .. } => {}
                    Step::Check(check) => {
                        if let Some(answer) = self.real_answer(check, &tree)? {
                            recorded += &text[copied..check.span.start];
                            recorded += &answer;
                            copied = check.span.end;
                        }
                    }
                }
            }
        }
        Ok(recorded + &text[copied..])
    }

    /// `None` for a check that is written by hand.
    fn real_answer(&mut self, check: &Check, tree: &Tree) -> Result<Option<String>> {
        if let Some(request) = Request::of(check, tree)? {
            return self.server.answer(&request).map(Some);
        }
        real_command(check, tree)?.map(|words| output_of(&words, tree, &self.peers)).transpose()
    }
}

/// The command whose output a check holds, unless the check is written by hand.
fn real_command(check: &Check, tree: &Tree) -> Result<Option<Vec<String>>> {
    let words: Vec<&str> = check.words.iter().map(String::as_str).collect();
    let line = match (check.kind.as_str(), &words[..]) {
        ("output", []) => "kustomize build --enable-helm".to_owned(),
        ("recorded", ["helm", ..]) => return Ok(Some(check.words.clone())),
        ("recorded", ["flux", "build", "kustomization", name]) => {
            let file = format!("cluster/{name}.yaml");
            let text = tree.files.get(&file).ok_or_else(|| format!("there is no {file}"))?;
            let kustomization = careen_yaml::read(text, Dialect::Kubernetes)?;
            let path = kustomization["spec"]["path"].as_str().unwrap_or(".");
            format!("flux build kustomization {name} --dry-run --kustomization-file {file} --path {path}")
        }
        ("recorded", _) => return Err(format!("line {}: no tool is known for this", check.line).into()),
        _ => return Ok(None),
    };
    Ok(Some(line.split(' ').map(String::from).collect()))
}

fn output_of(words: &[String], tree: &Tree, peers: &Path) -> Result<String> {
    let home = tempfile::tempdir()?;
    let folder = home.path().canonicalize()?.join("case");
    fs::create_dir(&folder)?;
    tree.write_to(&folder)?;
    let mut command = Command::new(peers.join(&words[0]));
    command.args(&words[1..]).current_dir(&folder).env_clear().env("HOME", home.path()).env("PATH", peers);
    let output = command.output().map_err(|error| format!("{}: {error}", words[0]))?;
    if output.status.success() {
        return Ok(cases::as_recorded(&String::from_utf8(output.stdout)?));
    }
    let message = String::from_utf8(output.stderr)?.replace(&*folder.to_string_lossy(), ".");
    let mut recording = REFUSED.to_owned();
    for line in message.lines() {
        // Log lines and advice on flags say nothing of the cause.
        let is_noise =
            line.trim().is_empty() || line.starts_with("level=") || line.starts_with("Use --debug");
        if !is_noise {
            recording += line.trim_end();
            recording.push('\n');
        }
    }
    Ok(recording)
}
