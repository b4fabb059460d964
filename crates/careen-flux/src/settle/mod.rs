//! Finds the state that a cluster settles in.
//!
//! Each round renders the producers whose records no longer hold against the last round's objects,
//! and then rebuilds the set of objects from the entry folder. Nothing within a round sees another
//! render's output, so the result is the same on any number of threads. Releases cost the most and
//! feed the least back, so they wait for a round in which nothing else has changed.

mod compare;
mod depends_on;
mod lazy;
mod replay;
mod report;
mod round;
mod salvage;
mod store;
mod whereabouts;

use std::hash::BuildHasher;
use std::sync::Arc;

use careen_limits::Limit;
use foldhash::{HashMap, HashSet};

pub use self::compare::{Comparison, Depth, State};
pub use self::replay::{Alteration, EditedFile, ReadFile, Replay, Settled};
pub use self::report::{Build, Producer};
use self::round::Made;
pub(crate) use self::store::Store;
use crate::apis::Served;
use crate::controllers::{Controllers, installs_flux_instance};
use crate::kinds::{Job, kustomization};
use crate::outcome::Outcome;
use crate::plan::{Gaps, Surroundings};
use crate::source::OwnSources;
use crate::{Cause, Key, Kind, Output, Renderer, Repository, Resource, Selection};

/// Says which releases are rendered. Every other producer always is.
pub(crate) type Wanted<'w> = &'w (dyn Fn(&Resource) -> bool + Sync);

pub(crate) struct Cluster<'a> {
    pub renderer: &'a Renderer,
    pub repository: &'a Repository,
    pub entry: Arc<Output>,
    pub entry_path: String,
    entry_outcome: Arc<Outcome>,
    own_sources: OwnSources,
    pub controllers: Controllers,
    pub served: Served,
    pub store: Store,
    pub nodes: HashMap<Key, Node>,
    /// Whether the store, and every producer but the releases, is up to date.
    is_current: bool,
    made: Made,
}

/// A producer's latest render.
pub(crate) struct Node {
    pub outcome: Arc<Outcome>,
    gaps: Gaps,
}

impl Renderer {
    /// Renders the cluster whose entry folder is `entry`, and gives the selected producers' output.
    pub fn build(&self, repository: &Repository, entry: &str, selection: &Selection) -> Build {
        self.forget_failures(repository);
        self.settle(repository, entry, selection).map_or_else(Build::failed, |settled| settled.build())
    }
}

impl<'a> Cluster<'a> {
    /// Builds the entry folder, and learns from a lenient pass how the cluster's Flux behaves.
    /// The charts of the releases that will be `wanted` are fetched meanwhile.
    pub(crate) fn start(
        renderer: &'a Renderer,
        repository: &'a Repository,
        entry_path: &str,
        wanted: Wanted<'_>,
    ) -> Result<Self, Cause> {
        let (settings, entry_path) = (&renderer.settings, careen_files::inside(entry_path));
        let job = Job::Kustomization(kustomization::Job::for_entry(&entry_path).into());
        let outcome =
            renderer.pool()?.install(|| Outcome::render(Ok(job), renderer, repository, Arc::default()));
        let entry = Arc::clone(outcome.result(false).map_err(Cause::clone)?);
        let own_sources = OwnSources::of_entry(&entry.resources, &entry_path, &*repository.files);
        let assumed = Controllers::read(entry.resources.iter().map(|resource| &**resource), settings);
        let mut cluster = Self {
            renderer,
            repository,
            entry,
            entry_path,
            entry_outcome: Arc::new(outcome),
            own_sources,
            controllers: Controllers { strict_substitutions: false, ..assumed },
            served: Served::new(settings),
            store: Store::new(settings.supplied.iter().filter_map(|object| Resource::new(object, ""))),
            nodes: HashMap::default(),
            is_current: false,
            made: Made::default(),
        };
        cluster.settle(&|_| false)?;
        if cluster.store.producers().any(|producer| installs_flux_instance(producer)) {
            cluster.fetch_ahead(wanted);
            cluster.settle(&installs_flux_instance)?;
        }
        cluster.controllers = cluster.stated_controllers();
        cluster.is_current = false;
        Ok(cluster)
    }

    /// Settles the wanted releases, and all others too if one of those might hold what is lacking.
    /// `must_match` says that it is a lack if no producer is wanted.
    pub(crate) fn settle_with_inputs(&mut self, wanted: Wanted<'_>, must_match: bool) -> Result<(), Cause> {
        self.settle(&|release| wanted(release) || installs_flux_instance(release))?;
        let lacks_something = self.has_gaps(wanted)
            || !self.dependency_faults(wanted).is_empty()
            || (must_match && !self.store.producers().any(|producer| wanted(producer)));
        let all_rendered =
            self.store.producers().all(|producer| wanted(producer) || producer.key.kind != Kind::HelmRelease);
        if lacks_something && !all_rendered { self.settle(&|_| true) } else { Ok(()) }
    }

    /// Whether a producer that counts looked for something that a release might yet render.
    fn has_gaps(&self, wanted: Wanted<'_>) -> bool {
        self.counted(wanted)
            .any(|(_, node)| node.gaps.absent || self.served.may_yet_answer(&node.outcome.api_questions))
    }

    pub(crate) fn result_of<'n>(&self, node: &'n Node) -> Result<&'n Arc<Output>, &'n Cause> {
        node.outcome.result(self.controllers.strict_substitutions)
    }

    fn settle(&mut self, wanted: Wanted<'_>) -> Result<(), Cause> {
        let (mut states, hasher) = (HashSet::default(), foldhash::quality::RandomState::default());
        for _ in 0..Limit::Rounds.get() {
            let mut changed = Vec::new();
            if !self.is_current {
                self.rebuild_store();
                Limit::Producers.admit(self.store.producers().count())?;
                changed = self.round(&|producer| producer.key.kind != Kind::HelmRelease)?;
                if changed.is_empty() {
                    self.learn_apis();
                }
            }
            if changed.is_empty() {
                changed =
                    self.round(&|producer| producer.key.kind == Kind::HelmRelease && wanted(producer))?;
            }
            self.is_current = changed.is_empty();
            if self.is_current {
                return Ok(());
            }
            // Equal records share one outcome, so the outcomes' serials stand for the whole state.
            let state = self.nodes.values().map(|node| hasher.hash_one(node.outcome.serial));
            if !states.insert(state.fold(0, u64::wrapping_add)) {
                return Err(Cause::NeverSettles(changed));
            }
        }
        Err(Limit::Rounds.exceeded().into())
    }

    fn rebuild_store(&mut self) {
        let (nodes, strict) = (&self.nodes, self.controllers.strict_substitutions);
        self.store.rebuild(&self.entry, |key| Some(&**nodes.get(key)?.outcome.result(strict).ok()?));
        for instance in self.store.producers().filter(|producer| producer.key.kind == Kind::FluxInstance) {
            self.own_sources.read_instance(instance);
        }
    }

    fn learn_apis(&mut self) {
        let (entry_key, strict) = (kustomization::entry_key(), self.controllers.strict_substitutions);
        let outputs = self.store.producers().filter_map(|producer| {
            Some((&producer.key, &**self.nodes.get(&producer.key)?.outcome.result(strict).ok()?))
        });
        self.served.learn(outputs.chain([(&entry_key, &*self.entry)]));
    }

    pub(crate) fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            resources: &self.store,
            repository: self.repository,
            own_sources: &self.own_sources,
            controllers: &self.controllers,
            settings: &self.renderer.settings,
            secrets: &self.renderer.secrets,
            fetches: &self.renderer.fetches,
        }
    }

    /// The producers whose failure fails the build: the wanted releases, and all of any other kind,
    /// since one of those could hide a wanted one.
    fn counted(&self, wanted: Wanted<'_>) -> impl Iterator<Item = (&Arc<Resource>, &Node)> {
        let counts =
            move |producer: &&Arc<Resource>| producer.key.kind != Kind::HelmRelease || wanted(producer);
        self.store
            .producers()
            .filter(counts)
            .filter_map(|producer| Some((producer, self.nodes.get(&producer.key)?)))
    }
}
