//! Finds the state that a cluster settles in.
//!
//! Each round renders the producers whose records are no longer valid against the last round's objects,
//! and then rebuilds the set of objects from the entry folder. Nothing within a round sees another
//! render's output, so the result is the same on any number of threads. Late producers, such as releases,
//! cost the most and feed the least back, so they wait for a round in which nothing else has changed.

mod cache;
mod capabilities;
mod compare;
mod depends_on;
mod guess;
mod lazy;
mod locations;
mod outcome;
mod replay;
mod report;
mod round;
mod store;
mod survey;

use std::hash::BuildHasher;
use std::sync::Arc;

use careen_limits::Limit;
use foldhash::{HashMap, HashSet};

pub(crate) use self::cache::{RenderCache, bytes_of};
pub(crate) use self::capabilities::defined_by;
pub use self::capabilities::{ScopeQuestions, SeenApis, Served};
pub use self::compare::{Comparison, Depth, State};
pub use self::outcome::Outcome;
pub use self::replay::{Alteration, EditedFile, ReadFile, Replay, Settled};
pub use self::report::{Build, Producer};
use self::round::{OutputTotals, Turn};
pub use self::store::Store;
pub use self::survey::{Reach, Survey};
use crate::Settings;
use crate::front_end::{Entry, MissingInputs, PlanContext, Planned, Role, Tool, contained};
use crate::{Cause, Key, Output, PlanError, Renderer, Repository, Resource, Selection};

/// Says which releases are rendered. Every other producer always is.
pub(crate) type Wanted<'w> = &'w (dyn Fn(&Resource) -> bool + Sync);

/// One cluster's producers and their latest renders.
pub struct Cluster<'a> {
    /// The renderer of the run.
    pub renderer: &'a Renderer,
    /// The settings for this side of a comparison.
    pub(crate) settings: &'a Settings,
    /// The state of the repository that is rendered.
    pub repository: &'a Repository,
    /// What the entry folder renders.
    pub(crate) entry: Arc<Output>,
    /// The entry folder, from the repository's root.
    pub entry_path: String,
    entry_outcome: Arc<Outcome>,
    /// The GitOps tool, as this cluster runs it.
    pub(crate) tool: Box<dyn Tool>,
    /// The APIs that its charts see as served.
    pub(crate) served: Served,
    /// The objects that its references can lead to.
    pub store: Store,
    pub(crate) nodes: HashMap<Key, Node>,
    /// The producers that are late by what their jobs are, each with that job.
    deferred: HashMap<Key, crate::front_end::AnyJob>,
    /// Whether the store, and every producer but the releases, is up to date.
    is_current: bool,
    totals: OutputTotals,
}

/// A producer's latest render.
pub(crate) struct Node {
    pub outcome: Arc<Outcome>,
    missing: MissingInputs,
}

impl Renderer {
    /// Renders the cluster whose entry folder is `entry`, and gives the selected producers' output.
    pub fn build(&self, repository: &Repository, entry: &str, selection: &Selection) -> Build {
        self.forget_failures(repository);
        self.settle(repository, entry, selection).map_or_else(Build::failed, |settled| settled.build())
    }
}

impl<'a> Cluster<'a> {
    /// Builds the entry folder, and learns from a lenient pass how the cluster runs its tool.
    /// The charts of the releases that will be `wanted` are fetched meanwhile.
    pub(crate) fn start(
        renderer: &'a Renderer,
        repository: &'a Repository,
        entry_path: &str,
        role: Role,
        wanted: Wanted<'_>,
    ) -> Result<Self, Cause> {
        let mut cluster = Self::of_entry(renderer, repository, entry_path, role)?;
        cluster.settle_rounds(&|_, _| false)?;
        if cluster.store.producers().any(|producer| cluster.tool.is_configured_by(producer)) {
            cluster.fetch_ahead(wanted);
            cluster.settle(&|_| false)?;
        }
        if let Some(configured) = cluster.tool.configured(&cluster) {
            cluster.tool = configured;
        }
        cluster.is_current = false;
        Ok(cluster)
    }

    /// Builds the entry folder, and nothing that it leads to.
    fn of_entry(
        renderer: &'a Renderer,
        repository: &'a Repository,
        entry_path: &str,
        role: Role,
    ) -> Result<Self, Cause> {
        let settings = match (role, &renderer.base_settings) {
            (Role::Base, Some(settings)) => settings,
            _ => &renderer.settings,
        };
        let entry_path = careen_files::inside(entry_path);
        let job = renderer.front_end().entry_job(&entry_path);
        let outcome =
            renderer.pool()?.install(|| Outcome::render(Ok(job), renderer, repository, SeenApis::default()));
        let entry = Arc::clone(outcome.lenient_result().map_err(Cause::clone)?);
        let tool = renderer.front_end().tool(&Entry {
            folder: &entry_path,
            output: &entry,
            repository,
            renderer,
            role,
        });
        Ok(Self {
            renderer,
            settings,
            repository,
            entry,
            entry_path,
            entry_outcome: Arc::new(outcome),
            tool,
            served: Served::new(settings),
            store: Store::new(renderer.supplied()),
            nodes: HashMap::default(),
            deferred: HashMap::default(),
            is_current: false,
            totals: OutputTotals::default(),
        })
    }

    /// Settles the wanted releases, and all others too if one of those might hold what is lacking.
    /// They are also settled if `must_match` and no producer is wanted, as one of them may print it.
    pub(crate) fn settle_with_inputs(&mut self, wanted: Wanted<'_>, must_match: bool) -> Result<(), Cause> {
        self.settle(wanted)?;
        let lacks_something = self.has_missing_inputs(wanted)
            || !self.dependency_failures(wanted).is_empty()
            || (must_match && !self.store.producers().any(|producer| wanted(producer)));
        let all_rendered = self.store.producers().all(|producer| wanted(producer) || !producer.info.is_late);
        if lacks_something && !all_rendered { self.settle(&|_| true) } else { Ok(()) }
    }

    /// Whether a producer that counts looked for something that a release might yet render.
    fn has_missing_inputs(&self, wanted: Wanted<'_>) -> bool {
        self.counted(wanted)
            .any(|(_, node)| node.missing.absent || !self.groups_in_doubt(&node.outcome).is_empty())
    }

    /// The groups in which a CRD that is not rendered yet could change what `outcome` was told.
    fn groups_in_doubt(&self, outcome: &Outcome) -> crate::sources::Groups {
        let mut groups = self.served.groups_in_doubt(&outcome.api_questions);
        outcome.scopes.add_groups_in_doubt(&mut groups);
        groups
    }

    /// What the entry folder and each producer have rendered so far, even leniently.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        let nodes = self.store.producers().filter_map(|producer| self.nodes.get(&producer.key));
        nodes
            .filter_map(|node| node.outcome.lenient_result().ok())
            .chain([&self.entry])
            .map(|output| &**output)
    }

    pub(crate) fn result_of<'n>(&self, node: &'n Node) -> Result<&'n Arc<Output>, &'n Cause> {
        node.outcome.result(self.tool.is_strict())
    }

    /// Settles the early producers, the `wanted` late ones, and those that say how the tool runs.
    fn settle(&mut self, wanted: Wanted<'_>) -> Result<(), Cause> {
        self.settle_rounds(&|tool, producer| wanted(producer) || tool.is_configured_by(producer))
    }

    /// Runs rounds until nothing changes. `is_due` says which late producers are rendered.
    fn settle_rounds(&mut self, is_due: &dyn Fn(&dyn Tool, &Resource) -> bool) -> Result<(), Cause> {
        let mut states = HashSet::default();
        let hasher = foldhash::quality::RandomState::default();
        for _ in 0..Limit::Rounds.get() {
            let mut changed = Vec::new();
            if !self.is_current {
                self.rebuild_store();
                Limit::Producers.admit(self.store.producers().count())?;
                if self.guess_at_tool()? {
                    continue;
                }
                changed = self.round(self.early_producers(), Turn::Early)?;
                if changed.is_empty() {
                    self.learn_apis();
                }
            }
            if changed.is_empty() {
                let late =
                    self.producers_where(|producer| producer.info.is_late && is_due(&*self.tool, producer));
                changed = self.round(late, Turn::Late)?;
            }
            self.is_current = changed.is_empty();
            if self.is_current {
                return Ok(());
            }
            // Equal records share one outcome, so the outcomes' serials stand for the whole state.
            let mut state: u64 = 0;
            for node in self.nodes.values() {
                state = state.wrapping_add(hasher.hash_one(node.outcome.serial));
            }
            if !states.insert(state) {
                return Err(Cause::NeverSettles(changed));
            }
        }
        Err(Limit::Rounds.exceeded().into())
    }

    /// The early producers, and the deferred ones, which may have other jobs by now.
    fn early_producers(&self) -> Vec<Arc<Resource>> {
        self.producers_where(|producer| !producer.info.is_late || self.deferred.contains_key(&producer.key))
    }

    fn producers_where(&self, is_wanted: impl Fn(&Resource) -> bool) -> Vec<Arc<Resource>> {
        self.store.producers().filter(|producer| is_wanted(producer)).cloned().collect()
    }

    /// Follows the references of `producer` in what has been rendered.
    pub(crate) fn plan(&self, producer: &Resource) -> Planned {
        self.plan_in(producer, self.plan_context())
    }

    /// Follows the references of `producer`. A panic is its own failure.
    pub(crate) fn plan_in(&self, producer: &Resource, context: PlanContext<'_>) -> Planned {
        let planned =
            contained(|| Ok(self.tool.plan(producer, context)), |bug| PlanError::Unknowable(bug.to_string()));
        planned.unwrap_or_else(|bug| Planned { job: Err(bug), missing: MissingInputs::default() })
    }

    /// Whether the latest render of the producer called `key` has failed, even leniently.
    pub fn has_failed(&self, key: &Key) -> bool {
        self.nodes.get(key).is_some_and(|node| node.outcome.lenient_result().is_err())
    }

    fn rebuild_store(&mut self) {
        let nodes = &self.nodes;
        let strict = self.tool.is_strict();
        self.store.rebuild(&self.entry, |key| Some(&**nodes.get(key)?.outcome.result(strict).ok()?));
        for key in self.deferred.keys() {
            self.store.make_late(key);
        }
        self.tool.observe(&self.store);
    }

    fn learn_apis(&mut self) {
        let entry_key = self.renderer.front_end().entry_key(&self.entry_path);
        let strict = self.tool.is_strict();
        let mut outputs = Vec::new();
        for producer in self.store.producers() {
            if let Some(node) = self.nodes.get(&producer.key)
                && let Ok(output) = node.outcome.result(strict)
            {
                outputs.push((&producer.key, &**output));
            }
        }
        outputs.push((&entry_key, &*self.entry));
        self.served.learn(outputs.into_iter());
    }

    /// All that a plan may consult.
    pub fn plan_context(&self) -> PlanContext<'_> {
        PlanContext { settings: self.settings, ..self.renderer.plan_context(&self.store, self.repository) }
    }

    /// The producers whose failure fails the build: the wanted releases, and all of any other kind,
    /// since one of those could hide a wanted one.
    fn counted(&self, wanted: Wanted<'_>) -> impl Iterator<Item = (&Arc<Resource>, &Node)> {
        let counts = move |producer: &&Arc<Resource>| !producer.info.is_late || wanted(producer);
        self.store
            .producers()
            .filter(counts)
            .filter_map(|producer| Some((producer, self.nodes.get(&producer.key)?)))
    }
}
