//! The flags of every command that may fetch, and the network that they describe.

#[cfg_attr(not(feature = "network"), path = "no_network.rs")]
mod network;
#[cfg(feature = "network")]
mod progress;

use std::path::{Path, PathBuf};

use careen::Config;
use etcetera::BaseStrategy;

pub(crate) use self::network::Network;
use super::output::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Fetching")]
pub(crate) struct FetchFlags {
    /// Never open a connection: take sources from the cache
    #[arg(long)]
    pub(crate) offline: bool,

    /// Refuse private addresses, except your mirrors and proxy
    #[arg(long)]
    restrict_egress: bool,

    /// Registry logins, in place of Docker's and Helm's own files
    #[arg(long, value_name = "FILE")]
    registry_config: Option<PathBuf>,

    /// How often to retry after a temporary failure
    #[arg(long, default_value_t = 3, value_name = "N")]
    retries: u32,

    /// Show no progress on a terminal
    #[arg(long)]
    no_progress: bool,

    #[command(flatten)]
    pub(crate) cache: CacheDir,
}

/// What only some commands can say about fetching.
#[derive(Default)]
#[cfg_attr(not(feature = "network"), expect(dead_code))]
pub(crate) struct Preferences<'a> {
    /// For its mirrors.
    pub(crate) config: Option<&'a Config>,
    /// Whether sources are read as Flux reads them, and not as helm does.
    pub(crate) as_flux: bool,
    pub(crate) repository_config: Option<&'a Path>,
    pub(crate) skip_tls_verification: bool,
}

impl FetchFlags {
    pub(crate) fn network(&self, preferences: Preferences) -> Network {
        Network::new(self, &preferences)
    }
}

#[derive(clap::Args)]
pub(crate) struct CacheDir {
    /// Where fetched sources are kept [default: CAREEN_CACHE_DIR, else the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

impl CacheDir {
    fn find(&self) -> Option<PathBuf> {
        let named =
            self.cache_dir.clone().or_else(|| std::env::var_os("CAREEN_CACHE_DIR").map(PathBuf::from));
        let standard = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("careen"));
        named.filter(|folder| !folder.as_os_str().is_empty()).or_else(standard)
    }

    pub(crate) fn required(&self) -> Result<PathBuf, Failure> {
        let homeless = || Failure::new("there is no home folder to keep a cache in");
        self.find().ok_or_else(|| homeless().with_hint("name a folder with `--cache-dir`"))
    }
}
