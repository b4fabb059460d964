//! Times careen as whole processes, beside the reference tool where there is one.
//!
//! `workloads` say what to run, `measure` runs one, and `table` and `chart` show the rows.

mod chart;
mod measure;
mod table;
mod watch;
mod workloads;

use std::path::PathBuf;
use std::process::Command;

use self::measure::Bench;
use self::workloads::Inputs;
use crate::Result;

#[derive(clap::Args)]
pub(crate) struct Benchmark {
    /// The folder with the corpus, `bin/peers` and `bin/flux-reference`
    #[arg(long, default_value = "../shared")]
    shared: PathBuf,
    /// A folder with a clone at OWNER/NAME of each repository in xtask/src/bench/workloads/outside.rs
    #[arg(long, value_name = "DIR")]
    outside: Option<PathBuf>,
    /// The binary to time
    #[arg(long, default_value = "target/release/careen")]
    careen: PathBuf,
    /// Timed runs of a reference tool. careen gets five for each
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Draw the ratios into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Only the rows whose `group/name` holds one of these. `library` is a group too
    only: Vec<String>,
}

impl Benchmark {
    pub(crate) fn run(self) -> Result<()> {
        let (shared, scratch) = (self.shared.canonicalize()?, tempfile::tempdir()?);
        let inputs = Inputs { corpus: shared.join("corpus"), scratch: scratch.path().to_owned() };
        let mut workloads = inputs.of_corpus()?;
        let (commands, watched) = inputs.of_commands()?;
        workloads.extend(commands);
        if let Some(clones) = &self.outside {
            workloads.extend(inputs.of_clones(&clones.canonicalize()?)?);
        }
        let is_wanted = |name: &str| self.only.is_empty() || self.only.iter().any(|part| name.contains(part));
        workloads.retain(|workload| is_wanted(&format!("{}/{}", workload.group, workload.name)));

        let bench = Bench::new(self.careen.canonicalize()?, &shared, self.rounds)?;
        let mut rows = Vec::new();
        println!("{}", table::HEADING);
        for workload in workloads {
            let name = workload.name.clone();
            rows.push(bench.measure(workload).map_err(|error| format!("{name}: {error}"))?);
            rows.last().iter().for_each(|row| println!("{row}"));
        }
        println!("\n{}", table::summary(&rows, &bench)?);
        if let Some(file) = &self.chart {
            std::fs::write(file, chart::draw(&rows))?;
        }
        if is_wanted("home-ops/watch") {
            let diff = bench.careen(&watched.diff, scratch.path());
            let ms = watch::save_to_redraw_ms(diff, &watched)?;
            println!("`diff --watch` of home-ops, from a save to the redraw: {ms:.1} ms\n");
        }
        if is_wanted("library") {
            // This program is not optimised, so the library is timed by one that is.
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["bench", "--quiet", "--package", "careen", "--bench", "library", "--"]);
            if !cargo.arg(&inputs.corpus).status()?.success() {
                return Err("the library's benchmark failed".into());
            }
        }
        Ok(())
    }
}
