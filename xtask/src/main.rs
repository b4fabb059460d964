//! careen's own tooling. `cargo xtask --help` lists the tasks.

mod action;
mod bench;
mod differential;
mod dist;
mod e2e;
mod installers;
mod kind_tables;
mod kubernetes;
mod page;
mod record;
mod registry;
mod system;
mod trails;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Make the release archive for this platform, and try it in another folder
    Dist(dist::Dist),
    /// Run the inputs that guide the release build, to see that they still work
    Train(dist::Train),
    /// Write the install script and the Homebrew formula for a folder of archives
    Installers(installers::Installers),
    /// Install the Linux archive and wheel in each way, from a release on loopback
    TryInstallers(installers::TryInstallers),
    /// Run the GitHub Action against a forge on loopback
    Action(action::Action),
    /// Time every command and the library, beside the real tools
    Bench(bench::Benchmark),
    /// Compare careen with the real tools on generated inputs
    Differential(differential::Differential),
    /// Damage the corpus line by line, and compare careen with the real tools on a sample
    Mutate(differential::Mutate),
    /// Rewrite the recordings in the case files from the real tools
    Record(record::Record),
    /// Run careen against real servers on loopback
    E2e(e2e::E2e),
    /// Test the HTML report in Chromium
    Page(page::Page),
    /// Compare the checks of `careen test` with a real API server's dry run
    DryRun(kubernetes::DryRun),
    /// Make the embedded schemas of the built-in kinds from Kubernetes' Go modules
    SchemaTable(kubernetes::SchemaTable),
    /// Make the embedded schemas of Flux's kinds from the CRDs of its releases
    FluxTable(kind_tables::FluxTable),
    /// Make the embedded schemas of Argo CD's kinds from the CRDs of its releases
    ArgoTable(kind_tables::ArgoTable),
    /// Check `explain` and unused values against real edits
    Trails(trails::Trails),
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Dist(task) => task.run(),
        Task::Train(task) => task.run(),
        Task::Installers(task) => task.run(),
        Task::TryInstallers(task) => task.run(),
        Task::Action(task) => task.run(),
        Task::Bench(task) => task.run(),
        Task::Differential(task) => task.run(),
        Task::Mutate(task) => task.run(),
        Task::Record(task) => task.run(),
        Task::E2e(task) => task.run(),
        Task::Page(task) => task.run(),
        Task::DryRun(task) => task.run(),
        Task::SchemaTable(task) => task.run(),
        Task::FluxTable(task) => task.run(),
        Task::ArgoTable(task) => task.run(),
        Task::Trails(task) => task.run(),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
