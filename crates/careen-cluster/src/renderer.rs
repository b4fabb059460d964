//! What one run shares between its renders: settings, threads, and work already done.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use careen_files::source::Resolver;
use careen_files::{Contents, Memo, Store};
use careen_helm::Environment;
use careen_yaml::{Map, Text};
use rayon::ThreadPool;
use sha2::{Digest, Sha256};

use crate::apply::Checks;
use crate::cancel::Cancellable;
use crate::front_end::{AnyJob, FrontEnd, PlanContext};
use crate::schedule::RenderCache;
use crate::sources::{Fetches, Opened};
use crate::{Caches, Cancel, Cause, Key, Object, Repository, Resource, Resources, Secrets, Settings};

const RENDER_CACHE_MIB: usize = 256;
/// From an install to its upgrade. It changes the day, the hour, the minute and the second.
const A_WHILE: std::time::Duration = std::time::Duration::from_secs(90_061);

/// Renders repositories, or single objects, from any number of threads.
///
/// All that it renders shares one seed and one clock, so two builds by one renderer differ only
/// where their inputs do. A source is resolved once in its life: make another to see a branch move,
/// and give both the same [`Caches`].
#[derive(Clone)]
pub struct Renderer {
    /// What the caller says about the cluster, and about the run.
    pub settings: Settings,
    /// The settings for the base of a comparison, if it has other versions.
    pub(crate) base_settings: Option<Settings>,
    front_end: Arc<dyn FrontEnd>,
    pub(crate) chance: Chance,
    pub(crate) fetches: Arc<Fetches>,
    pub(crate) opened: Arc<Opened>,
    pub(crate) helm: Arc<careen_helm::Cache>,
    /// Parsed documents of values, by their object, key and text.
    pub values_documents: Arc<ValuesDocuments>,
    pub(crate) crd_files: Arc<CrdFiles>,
    pub(crate) outcomes: Arc<RenderCache>,
    pub(crate) checks: Arc<Checks>,
    pub(crate) store: Option<Arc<dyn Store>>,
    /// The secret text that has been supplied or decrypted so far.
    pub secrets: Arc<Secrets>,
    pool: Pool,
    cancel: Option<Cancel>,
    pub(crate) caches: Option<Caches>,
    /// What this run has in common with those whose renders it can reuse.
    pub(crate) scope: Option<[u8; 32]>,
}

/// Parsed documents of values, by their object, key and text.
type ValuesDocuments = Memo<(Key, Text, Text), Result<Map, Cause>>;

/// The documents of the files in charts' `crds/`, by their names and contents.
type CrdFiles = Memo<(String, Contents), Result<Vec<Object>, Cause>>;

/// Threads that start when they are first needed.
pub(crate) type Pool = Arc<OnceLock<Result<Arc<ThreadPool>, Cause>>>;

/// What charts see of randomness and the time.
#[derive(Clone, Copy)]
pub(crate) struct Chance {
    seed: [u8; 32],
    pub(crate) now: SystemTime,
}

impl Renderer {
    /// Fails only if the system has no randomness to give.
    pub fn new(front_end: Arc<dyn FrontEnd>, settings: Settings) -> Result<Self, Cause> {
        let mut seed = settings.seed.unwrap_or_default();
        if settings.seed.is_none() {
            getrandom::fill(&mut seed)
                .map_err(|error| Cause::System { action: "draw randomness", reason: error.to_string() })?;
        }
        let now = settings.now.unwrap_or_else(SystemTime::now);
        Ok(Self {
            secrets: Arc::new(Secrets::new(&settings, &*front_end)),
            base_settings: settings.of_base(),
            settings,
            front_end,
            chance: Chance { seed, now },
            fetches: Arc::default(),
            opened: Arc::default(),
            helm: Arc::default(),
            values_documents: Arc::default(),
            crd_files: Arc::default(),
            outcomes: Arc::default(),
            checks: Arc::default(),
            store: None,
            pool: Pool::default(),
            cancel: None,
            caches: None,
            scope: None,
        })
    }

    /// Fetches sources, and the web addresses in charts' schemas, through `resolver`. Without one, a source
    /// that has no local stand-in is a failure.
    #[must_use]
    pub fn with_resolver(self, resolver: Arc<dyn Resolver>) -> Self {
        let resolver = match &self.cancel {
            Some(cancel) => Arc::new(Cancellable { resolver, cancel: cancel.clone() }),
            None => resolver,
        };
        let helm = careen_helm::Cache::with_resolver(Arc::clone(&resolver)).with_templates_of(&self.helm);
        let fetches = Fetches::new(Some(resolver), self.fetches.is_provisional);
        Self { fetches: Arc::new(fetches), helm: Arc::new(helm), ..self }
    }

    /// Works on the resolver's last answers while it asks whether they still hold. Its results then count only if
    /// [`Self::confirm_sources`] says so.
    #[must_use]
    pub fn provisional(self) -> Self {
        Self { fetches: Arc::new(Fetches::new(self.fetches.resolver.clone(), true)), ..self }
    }

    /// Whether the sources that it has used so far are as their servers have them now. It waits for the answers.
    pub fn confirm_sources(&self) -> bool {
        self.fetches.confirm()
    }

    /// Keeps the output of releases between runs, but for any that used randomness, the clock or DNS.
    /// With age keys or a supplied Secret nothing is kept, and neither is a release that a Secret's value has reached.
    #[must_use]
    pub fn with_store(self, store: Option<Arc<dyn Store>>) -> Self {
        Self { store, ..self }
    }

    /// Reuses the work of earlier runs, and their threads. [`Self::keep_renders`] leaves this run's for later ones.
    ///
    /// `project` is any name for the repository, so that the renders of two do not replace each other.
    #[must_use]
    pub fn with_caches(self, caches: &Caches, project: &str) -> Self {
        let mut chance = caches.chance(self.chance);
        if let Some(seed) = self.settings.seed {
            chance.seed = seed;
        }
        chance.now = self.settings.now.unwrap_or(chance.now);
        Self {
            chance,
            helm: match Arc::try_unwrap(self.helm) {
                Ok(own) => Arc::new(caches.share_templates(own)),
                Err(shared) => shared,
            },
            pool: caches.pool(),
            caches: Some(caches.clone()),
            scope: self.settings.scope_of_renders(project),
            ..self
        }
    }

    /// Lets another thread end this renderer's work. What is left of it then fails with [`Cause::Cancelled`].
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        let resolver = self.fetches.resolver.clone();
        let renderer = Self { cancel: Some(cancel), ..self };
        match resolver {
            Some(resolver) => renderer.with_resolver(resolver),
            None => renderer,
        }
    }

    /// A renderer of the same run that reads repositories as another tool does. The two share all their work.
    #[must_use]
    pub fn with_front_end(&self, front_end: Arc<dyn FrontEnd>) -> Self {
        Self { front_end, ..self.clone() }
    }

    /// A renderer of the same run, for a cluster that `settings` describe. They must say the same of the run itself.
    ///
    /// It reuses the renders of the first of `groups` with which that is sound, or else starts a group.
    #[must_use]
    pub fn for_cluster(&self, settings: Settings, groups: &mut Vec<Self>) -> Self {
        self.secrets.add_supplied(&settings, &*self.front_end);
        let group = groups.iter().find(|group| group.settings.renders_jobs_like(&settings));
        let renderer = Self {
            base_settings: settings.of_base(),
            settings,
            outcomes: group.map(|group| Arc::clone(&group.outcomes)).unwrap_or_default(),
            scope: group.and_then(|group| group.scope),
            ..self.clone()
        };
        if group.is_none() {
            groups.push(renderer.clone());
        }
        renderer
    }

    /// The values in `text`, which messages call `name`. Each text is parsed once.
    pub fn values_in(
        &self,
        name: &str,
        text: &Text,
        format: careen_values::ValuesFormat,
    ) -> Result<Map, Cause> {
        let place =
            (Key::new(crate::ResourceKind::CONFIG_MAP, "", name), format!("{format:?}").into(), text.clone());
        self.values_documents.get_or_make(&place, || {
            format.read(text.as_bytes()).map_err(|error| Cause::Refused(format!("{name}: {error}")))
        })
    }

    /// Whether its [`Cancel`] has been used, so that any result may be incomplete.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }

    pub(crate) fn check_cancel(&self) -> Result<(), Cause> {
        if self.is_cancelled() { Err(Cause::Cancelled) } else { Ok(()) }
    }

    /// Whether the latest build asked for a source that could not be had.
    pub fn has_failed_to_fetch(&self) -> bool {
        self.fetches.has_failures()
    }

    /// The tool that repositories are read as.
    pub fn front_end(&self) -> &dyn FrontEnd {
        &*self.front_end
    }

    /// What was supplied, as far as references can lead to it.
    pub fn supplied(&self) -> impl Iterator<Item = Resource> {
        self.settings.supplied.iter().filter_map(|object| self.front_end.resource(object, ""))
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The templates and schemas that have been compiled so far.
    pub fn helm_cache(&self) -> &careen_helm::Cache {
        &self.helm
    }

    /// The secret text that has been supplied or decrypted so far. Mask reports with it.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// The threads that do the rendering, for callers with more work of the same kind.
    pub fn pool(&self) -> Result<&Arc<ThreadPool>, Cause> {
        let started = self.pool.get_or_init(|| {
            let threads = self.settings.concurrency.or_else(|| std::thread::available_parallelism().ok());
            careen_threads::pool(threads.map_or(1, NonZeroUsize::get))
                .map(Arc::new)
                .map_err(|error| Cause::System { action: "start threads", reason: error.to_string() })
        });
        started.as_ref().map_err(Cause::clone)
    }

    /// All that a plan may consult, where references lead into `resources`.
    pub fn plan_context<'a>(
        &'a self,
        resources: &'a dyn Resources,
        repository: &'a Repository,
    ) -> PlanContext<'a> {
        PlanContext {
            resources,
            repository,
            settings: &self.settings,
            secrets: &self.secrets,
            fetches: &self.fetches,
        }
    }

    /// Fetches what `job` needs, and waits for that unless the call is cancelled. Its render reports a failure.
    pub fn fetch_for(&self, job: &AnyJob, repository: &Repository, cancel: &Cancel) -> Result<(), Cause> {
        self.forget_failures(repository);
        let requests = Vec::from_iter(job.requests().into_iter().cloned());
        if requests.is_empty() {
            return Ok(());
        }
        let fetches = Arc::clone(&self.fetches);
        cancel.wait_for(move || {
            for request in &requests {
                drop(fetches.get(request));
            }
        })
    }

    /// The randomness and the clock for `producer`. Each has its own, so the order of renders cannot show in the output.
    pub fn environment_for(&self, producer: &Key) -> Environment {
        let seed = Sha256::new().chain_update(self.chance.seed).chain_update(producer.to_string()).finalize();
        Environment { seed: Some(seed.into()), now: Some(self.chance.now), dns: false }
    }

    /// As [`Self::environment_for`], but at another time and with other randomness.
    pub(crate) fn later_environment_for(&self, producer: &Key) -> Environment {
        let Environment { seed, now, dns } = self.environment_for(producer);
        Environment {
            seed: seed.map(|seed| Sha256::digest(seed).into()),
            now: now.map(|now| now + A_WHILE),
            dns,
        }
    }

    /// A fault of the network may have passed by the next call. This also holds the caches of renders and checks to their caps.
    pub(crate) fn forget_failures(&self, repository: &crate::Repository) {
        self.fetches.forget_failures();
        self.opened.forget_failures();
        repository.opened.forget_failures();
        self.checks.start_cluster();
        self.outcomes
            .trim(self.settings.render_cache_mib.unwrap_or(RENDER_CACHE_MIB).saturating_mul(1 << 20));
    }
}
