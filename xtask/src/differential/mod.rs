//! Runs careen and a reference tool on seeded inputs, and demands the same answer.
//!
//! A [`Suite`] makes the cases. Everything here is the same for any tool.

mod answer;
mod case;
mod helm;
mod kustomize;
mod mutate;
mod report;
mod runner;
mod subcharts;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Args;
use fastrand::Rng;

use self::case::Case;
pub(crate) use self::mutate::Mutate;
use self::report::Report;
use self::runner::Runner;
use crate::Result;

const SUITES: &[Suite] = &[helm::SUITE, kustomize::SUITE, subcharts::SUITE];

struct Suite {
    name: &'static str,
    /// The reference program and its verb.
    reference: [&'static str; 2],
    /// The command of careen that stands for it.
    command: &'static str,
    generate: fn(&mut Rng) -> Case,
    /// What the cases must cover. A feature counts only in a case that the reference renders.
    features: fn() -> Vec<&'static str>,
}

/// The reference must render this share of a full run, or the cases mostly compare refusals.
const LEAST_RENDERED_PERCENT: u64 = 70;
/// Each feature must appear this often in a full run.
const LEAST_USES: u64 = 20;
const FULL_RUN: u64 = 5000;

#[derive(Args)]
pub(crate) struct Differential {
    /// The suites to run [default: all]
    #[arg(value_parser = SUITES.iter().map(|suite| suite.name).collect::<Vec<_>>())]
    suites: Vec<String>,
    /// How many cases to run. Coverage is checked from the default up
    #[arg(long, default_value_t = FULL_RUN)]
    cases: u64,
    /// The first case's seed. Each further case takes the next number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this many disagreements
    #[arg(long, default_value_t = 10)]
    most_failures: usize,
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,
    /// The folder that holds the reference tools [default: search PATH]
    #[arg(long)]
    peers: Option<PathBuf>,
    /// Where the reference's answers are kept, and the inputs of each disagreement
    #[arg(long, default_value = "target/differential")]
    work: PathBuf,
}

/// Writes out the first `count` cases of each suite. `visit` gets each one's folder, and careen's arguments.
pub(crate) fn for_each_generated(count: u64, visit: impl Fn(&Path, &[String]) -> Result<()>) -> Result<()> {
    for suite in SUITES {
        for seed in 0..count {
            let (case, folder) = ((suite.generate)(&mut Rng::with_seed(seed)), tempfile::tempdir()?);
            case.write_to(folder.path())?;
            visit(folder.path(), &[&[suite.command.to_owned()], &case.args[..]].concat())?;
        }
    }
    Ok(())
}

impl Differential {
    pub(crate) fn run(self) -> Result<()> {
        let mut passed = true;
        for suite in SUITES
            .iter()
            .filter(|suite| self.suites.is_empty() || self.suites.contains(&suite.name.to_owned()))
        {
            passed &= self.run_suite(suite)?.print(suite, self.cases >= FULL_RUN);
        }
        if passed { Ok(()) } else { Err("the differential check failed".into()) }
    }

    fn run_suite(&self, suite: &Suite) -> Result<Report> {
        let runner = Runner::new(suite, self)?;
        let (next, report) = (AtomicU64::new(self.seed), Mutex::new(Report::default()));
        let work = || -> Result<()> {
            loop {
                let seed = next.fetch_add(1, Ordering::Relaxed);
                if seed >= self.seed + self.cases {
                    return Ok(());
                }
                let case = (suite.generate)(&mut Rng::with_seed(seed));
                let verdict = runner.compare(&case, seed)?;
                let mut report = report.lock().map_err(|_| "a worker panicked")?;
                report.add(&case, verdict);
                if report.failures() >= self.most_failures {
                    return Ok(());
                }
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..std::thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| "a worker panicked")?)
        })?;
        Ok(report.into_inner().map_err(|_| "a worker panicked")?)
    }
}
