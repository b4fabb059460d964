//! Holds `explain` and the search for unused values to what real edits do, on seeded samples of a corpus.

mod origins;
mod unused;

use std::path::{Path, PathBuf};

use careen::flux::{Capabilities, Flux, Renderer, Settings};
use careen::{Checkout, Config};

use crate::Result;

/// The two largest repositories of the corpus, with their entry folders.
const REPOSITORIES: [(&str, &str); 2] =
    [("home-ops", "kubernetes/flux/cluster"), ("k8s-gitops", "setup/flux/cluster")];

#[derive(clap::Args)]
pub(crate) struct Trails {
    check: Check,
    /// The folder that holds flux-real and helm-charts
    #[arg(long)]
    corpus: PathBuf,
    #[arg(long, default_value_t = 200)]
    cases: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Check {
    /// Editing the line that `explain` names changes the field
    Origins,
    /// Deleting the values that are reported as unused changes nothing
    Unused,
    /// A misspelled key that changes the output is reported
    Misspellings,
}

impl Trails {
    pub(crate) fn run(self) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        match self.check {
            Check::Origins => origins::check(&self.corpus, self.cases, &mut random),
            Check::Unused => unused::check_deletions(&self.corpus),
            Check::Misspellings => unused::check_misspellings(&self.corpus, self.cases, &mut random),
        }
    }
}

/// `case` is a folder with a careen.toml and a `repo`.
fn checkout(case: &Path, entry: &str) -> Result<Checkout> {
    Ok(Checkout::open(&case.join("repo").join(entry), Some(&Config::read(&case.join("careen.toml"))?))?)
}

/// It has no resolver, and so opens no connection. Schemas would refuse most edits.
fn renderer() -> Result<Renderer> {
    let mut settings =
        Settings { capabilities: Capabilities::Helm, seed: Some([1; 32]), ..Settings::default() };
    (settings.charts.skip_schema, settings.charts.skip_crds) = (true, true);
    Ok(Renderer::for_flux(Flux { version: "2.9".parse().ok(), ..Flux::default() }, settings)?)
}
