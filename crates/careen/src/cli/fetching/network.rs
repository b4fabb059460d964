//! One run's fetcher, in the forms that the engines take it in.

use std::path::PathBuf;
use std::sync::Arc;

use careen::SourceTarget;
use careen::files::Store;
use careen::files::source::{ResolveError, Resolver};
use careen::limits::Limit;
use careen::source::{Fetcher, Mirrors, RenderStore, Retries, Settings};
use careen_source::Uncached;

use super::progress::Progress;
use super::{FetchFlags, Preferences};

pub(crate) struct Network {
    fetcher: Arc<Fetcher>,
    progress: Arc<Progress>,
    cache_dir: Option<PathBuf>,
}

impl Network {
    pub(super) fn new(flags: &FetchFlags, preferences: &Preferences) -> Self {
        let sources = preferences.config.iter().flat_map(|config| &config.sources);
        let mirrors = sources.filter_map(|(prefix, target)| match target {
            SourceTarget::Mirror(mirror) => Some((prefix, mirror)),
            SourceTarget::Path(_) => None,
        });
        let mirrors: Mirrors = mirrors.collect();
        let cache_dir = flags.cache.find();
        let fetcher = Arc::new(Fetcher::new(Settings {
            cache_dir: cache_dir.clone(),
            offline: flags.offline,
            restrict_egress: flags.restrict_egress,
            mirrors,
            registry_config: flags.registry_config.clone(),
            repository_config: preferences.repository_config.map(ToOwned::to_owned),
            skip_tls_verification: preferences.skip_tls_verification,
            follow_oci_in_index: !preferences.as_flux,
            retries: Retries { count: flags.retries, ..Retries::default() },
        }));
        let progress = Arc::new(Progress::new(fetcher.clone(), !flags.no_progress && !flags.offline));
        Self { fetcher, progress, cache_dir }
    }

    pub(crate) fn resolver(&self) -> Arc<dyn Resolver> {
        self.progress.clone()
    }

    pub(crate) fn uncached(&self) -> Arc<dyn Resolver> {
        Arc::new(Uncached(Arc::clone(&self.fetcher)))
    }

    pub(crate) fn renders(&self, mebibytes: u64) -> Option<Arc<dyn Store>> {
        if mebibytes == 0 {
            return None;
        }
        let cache_dir = self.cache_dir.as_ref()?;
        // Two builds from source can share a version, but not the size and time of their file.
        let program = std::env::current_exe().and_then(std::fs::metadata).ok()?;
        let limits = Vec::from_iter(Limit::all().map(Limit::get));
        let build =
            format!("{:?}", (env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?, limits));
        Some(Arc::new(RenderStore::new(cache_dir, build, mebibytes.saturating_mul(1 << 20))))
    }

    pub(crate) fn helm_repository_url(&self, name: &str) -> Result<Option<&str>, ResolveError> {
        self.fetcher.helm_repository_url(name)
    }

    /// How many sources are now in the cache for this run, unless it could not be written.
    pub(crate) fn cached(&self) -> Result<usize, &std::io::Error> {
        self.fetcher.cache().write_error().map_or(Ok(self.progress.fetched()), Err)
    }
}
