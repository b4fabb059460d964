//! `careen cache`: where the cache is, how large it is, and pruning it.

use std::io;
use std::time::Duration;

use careen::source::{self, Usage};
use careen_report::counted;

use super::fetching::CacheDir;
use super::output::{self, Failure};

#[derive(clap::Args)]
pub(super) struct Cache {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the cache's folder
    #[command(after_help = "Example:\n  careen cache dir")]
    Dir(CacheDir),
    /// Print how much the cache holds
    #[command(after_help = "Example:\n  careen cache size")]
    Size(CacheDir),
    /// Remove what no run has used for a while
    #[command(after_help = "Example:\n  careen cache gc --max-age 168h")]
    Gc {
        /// How long an unused entry is kept; 0 keeps it for ever
        #[arg(long, default_value = "720h", value_name = "DURATION", value_parser = duration)]
        max_age: Duration,
        /// Only say how much would be removed
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        folder: CacheDir,
    },
    /// Remove every cached source and render
    #[command(after_help = "Example:\n  careen cache clean")]
    Clean(CacheDir),
}

impl Cache {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (Action::Dir(folder) | Action::Size(folder) | Action::Gc { folder, .. } | Action::Clean(folder)) =
            &self.action;
        let folder = folder.required()?;
        let sources = source::Cache::new(&folder);
        let renders = source::Cache::of_renders(&folder);
        let count = |age| io::Result::Ok(describe(sources.unused_for(age)? + renders.unused_for(age)?));
        let prune =
            |age| io::Result::Ok(format!("removed {}", describe(sources.prune(age)? + renders.prune(age)?)));
        let line = match self.action {
            Action::Dir(_) => Ok(folder.display().to_string()),
            Action::Size(_) => count(Duration::ZERO),
            Action::Clean(_) => prune(Duration::ZERO),
            Action::Gc { max_age, dry_run: false, .. } => prune(max_age),
            Action::Gc { max_age, dry_run: true, .. } => {
                count(max_age).map(|usage| format!("would remove {usage}"))
            }
        };
        let line = line.map_err(|error| Failure::new(format_args!("{}: {error}", folder.display())))?;
        output::print(format!("{line}\n").as_bytes())
    }
}

fn describe(Usage { files, bytes }: Usage) -> String {
    format!("{:.1} MiB in {}", bytes as f64 / f64::from(1 << 20), counted(files, "file"))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    match careen_go::time::Duration::parse(text).ok().and_then(|span| u64::try_from(span.0).ok()) {
        Some(0) => Ok(Duration::MAX),
        Some(nanoseconds) => Ok(Duration::from_nanos(nanoseconds)),
        None => Err("expected a duration such as 720h or 90m"),
    }
}
