//! What outlives a run: threads, compiled templates, loaded charts and renders.
//!
//! A run has its own seed, clock, secrets and answers from servers, so nothing is kept that depends on the first
//! three, and what depends on the last is checked again. `renders` and `charts` have the rules.

mod charts;
mod renders;
mod sized;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use self::renders::{KeptRender, RenderKey};
pub(crate) use self::sized::SizedLru;
use crate::renderer::{Chance, Pool};
use crate::sources::{LoadedChart, Package};

const DEFAULT_MIB: usize = 256;
/// Roughly how much larger than its text a compiled template is.
const TEMPLATE_GROWTH: usize = 8;

/// Work that later runs reuse, within a bound on memory. Clones share it, from any number of threads.
///
/// A run with caches gives the same result as one without.
#[derive(Clone)]
pub struct Caches(Arc<Shared>);

struct Shared {
    pool: Pool,
    /// The seed and clock of every run, if they are to be the same.
    chance: Option<OnceLock<Chance>>,
    kept: Mutex<Kept>,
}

struct Kept {
    renders: SizedLru<RenderKey, Arc<[KeptRender]>>,
    charts: SizedLru<Package, Arc<LoadedChart>>,
    templates: careen_helm::Cache,
    capacity: usize,
    reused: Reused,
}

/// How often runs have found their work in a set of [`Caches`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reused {
    /// Renders of producers.
    pub renders: usize,
    /// Charts from remote sources.
    pub charts: usize,
}

impl Default for Caches {
    /// Caches of 256 MiB.
    fn default() -> Self {
        Self::new(DEFAULT_MIB << 20)
    }
}

impl std::fmt::Debug for Caches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Caches").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
}

impl Caches {
    /// Caches that keep about `bytes` between runs: half for renders, and a quarter each for charts and templates.
    pub fn new(bytes: usize) -> Self {
        Self::with_chance(bytes, None)
    }

    /// As [`Self::new`], but every run gets the first one's seed and clock. A generated password is then the
    /// same in each, which suits one person who watches a change, and not a server.
    pub fn with_fixed_seed_and_clock(bytes: usize) -> Self {
        Self::with_chance(bytes, Some(OnceLock::new()))
    }

    fn with_chance(capacity: usize, chance: Option<OnceLock<Chance>>) -> Self {
        let kept = Kept {
            renders: SizedLru::default(),
            charts: SizedLru::default(),
            templates: careen_helm::Cache::default(),
            capacity,
            reused: Reused::default(),
        };
        Self(Arc::new(Shared { pool: Pool::default(), chance, kept: Mutex::new(kept) }))
    }

    /// An estimate of the memory that is kept now.
    pub fn bytes(&self) -> usize {
        let kept = self.kept();
        kept.renders.bytes() + kept.charts.bytes() + kept.template_bytes()
    }

    /// How much work has been reused so far.
    pub fn reused(&self) -> Reused {
        self.kept().reused
    }

    pub(crate) fn pool(&self) -> Pool {
        Arc::clone(&self.0.pool)
    }

    /// The seed and clock for a run that has drawn `own`.
    pub(crate) fn chance(&self, own: Chance) -> Chance {
        match &self.0.chance {
            Some(first) => *first.get_or_init(|| own),
            None => own,
        }
    }

    /// Has `cache` use the templates that earlier runs compiled.
    pub(crate) fn share_templates(&self, cache: careen_helm::Cache) -> careen_helm::Cache {
        cache.with_templates_of(&self.kept().templates)
    }

    /// Drops what was used least recently, until the rest fits.
    pub(crate) fn trim(&self) {
        let kept = &mut *self.kept();
        kept.renders.trim(kept.capacity / 2);
        kept.charts.trim(kept.capacity / 4);
        // Templates are quick to compile, so their use is not tracked.
        if kept.template_bytes() > kept.capacity / 4 {
            kept.templates = careen_helm::Cache::default();
        }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Kept {
    fn template_bytes(&self) -> usize {
        self.templates.template_bytes() * TEMPLATE_GROWTH
    }
}
