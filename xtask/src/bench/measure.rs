//! Runs one workload on both sides, in turn, so that a busy moment slows both.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use careen_yaml::json::{self, Format};
use careen_yaml::{Dialect, Value};
use tempfile::tempdir;

use super::workloads::{Reference, Workload, succeed};
use crate::Result;

const OUR_RUNS_A_ROUND: usize = 5;

pub(super) struct Bench {
    careen: PathBuf,
    peers: PathBuf,
    flux_reference: PathBuf,
    rounds: usize,
}

/// Times are medians, in milliseconds.
pub(super) struct Row {
    pub workload: Workload,
    pub theirs: Option<Cost>,
    pub cold: Cost,
    pub warm_ms: f64,
    pub one_core_ms: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub ms: f64,
    pub peak_mib: f64,
}

impl Row {
    pub(super) fn ratio(&self) -> Option<f64> {
        Some(self.theirs?.ms / self.cold.ms)
    }
}

type Words = Vec<OsString>;

impl Bench {
    pub(super) fn new(careen: PathBuf, shared: &Path, rounds: usize) -> Result<Self> {
        let peers = String::from_utf8(Command::new(shared.join("bin/peers")).output()?.stdout)?;
        let flux_reference = shared.join("bin/flux-reference");
        Ok(Self { careen, peers: peers.trim().into(), flux_reference, rounds: rounds.max(1) })
    }

    pub(super) fn measure(&self, workload: Workload) -> Result<Row> {
        let folder = &workload.folder;
        let arguments = Vec::from_iter(workload.arguments.iter().map(OsString::from));
        let ours = [&[self.careen.clone().into()], &arguments[..]].concat();
        let theirs = workload.reference.map(|reference| match reference {
            Reference::Helm => [&[self.peers.join("helm").into()], &arguments[..]].concat(),
            Reference::Kustomize => {
                [&[self.peers.join("kustomize").into(), "build".into()], &arguments[1..]].concat()
            }
            Reference::Flux => [&[self.flux_reference.clone().into()], &arguments[..]].concat(),
        });

        let kept = tempdir()?;
        let (our_output, our_peak) = self.output_and_peak(&ours, folder, kept.path())?;
        let mut their_peak = 0.0;
        if let Some(theirs) = &theirs {
            let run = || self.output_and_peak(theirs, folder, tempdir()?.path());
            let (output, peak) = run()?;
            their_peak = peak;
            let comparable = |output| comparable(output, workload.reference);
            // A chart that makes passwords never prints the same twice.
            if comparable(&output)? != comparable(&our_output)? && output == run()?.0 {
                return Err("the output is not the reference tool's".into());
            }
        }

        let [mut reference, mut cold, mut warm, mut one_core] = [const { Vec::new() }; 4];
        for _ in 0..self.rounds {
            if let Some(theirs) = &theirs {
                reference.push(self.time(theirs, folder, tempdir()?.path())?);
            }
            for _ in 0..OUR_RUNS_A_ROUND {
                cold.push(self.time(&ours, folder, tempdir()?.path())?);
                warm.push(self.time(&ours, folder, kept.path())?);
                allow_cores("0")?;
                one_core.push(self.time(&ours, folder, tempdir()?.path())?);
                allow_cores("0-1023")?;
            }
        }
        Ok(Row {
            theirs: theirs.map(|_| Cost { ms: median(reference), peak_mib: their_peak }),
            cold: Cost { ms: median(cold), peak_mib: our_peak },
            warm_ms: median(warm),
            one_core_ms: median(one_core),
            workload,
        })
    }

    /// What a reference tool takes to do nothing. A program that links it as a library does not pay this.
    pub(super) fn start_up_ms(&self, reference: Reference) -> Result<f64> {
        let tool = match reference {
            Reference::Helm => "helm",
            Reference::Kustomize => "kustomize",
            Reference::Flux => return Ok(0.0),
        };
        let (words, home) = (vec![self.peers.join(tool).into(), "version".into()], tempdir()?);
        Ok(median((0..9).map(|_| self.time(&words, home.path(), home.path())).collect::<Result<_>>()?))
    }

    /// The command that runs `workload` with its cache in `home`.
    pub(super) fn careen(&self, workload: &Workload, home: &Path) -> Command {
        let mut careen = self.command(&[self.careen.clone().into()], &workload.folder, home);
        careen.args(&workload.arguments);
        careen
    }

    /// `home` holds the cache, and none of the user's settings.
    fn command(&self, words: &[OsString], folder: &Path, home: &Path) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(folder).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).env("HOME", home);
        command.env("CAREEN_CACHE_DIR", home.join("cache")).env("CAREEN_PEERS", self.peers.join(".."));
        command
    }

    fn time(&self, words: &Words, folder: &Path, home: &Path) -> Result<f64> {
        let mut command = self.command(words, folder, home);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        command.status()?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    }

    /// A child's peak includes that of the process which started it, so GNU time, which is small, does.
    fn output_and_peak(&self, words: &Words, folder: &Path, home: &Path) -> Result<(Vec<u8>, f64)> {
        let file = home.join("peak");
        let time = ["time".into(), "--quiet".into(), "--format=%M".into(), "--output".into(), (&file).into()];
        let output = self.command(&[&time, &words[..]].concat(), folder, home).output()?;
        // `test` exits 1 when it has findings, but a command that could not do its work prints no data.
        if output.stdout.is_empty() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok((output.stdout, std::fs::read_to_string(file)?.trim().parse::<f64>()? / 1024.0))
    }
}

/// A repository's objects come in any order. The other tools' bytes count.
fn comparable(output: &[u8], reference: Option<Reference>) -> Result<Vec<Vec<u8>>> {
    if reference != Some(Reference::Flux) {
        return Ok(vec![output.to_owned()]);
    }
    let objects = json::read(output, Dialect::Kubernetes)?;
    let text = |object: &Value| json::to_string(object, Format::GO).into_bytes();
    let mut texts = Vec::from_iter(objects.as_list().unwrap_or_default().iter().map(text));
    texts.sort();
    Ok(texts)
}

/// Children inherit this, which keeps taskset itself out of their time.
fn allow_cores(list: &str) -> Result<()> {
    let mut taskset = Command::new("taskset");
    succeed(
        taskset.args(["--pid", "--cpu-list", list, &std::process::id().to_string()]).stdout(Stdio::null()),
    )
}

pub(super) fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
