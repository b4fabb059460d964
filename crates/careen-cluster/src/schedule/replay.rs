//! A settled cluster whose renders can be run again, observed or with their inputs altered.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use careen_files::{Contents, Files, Question};
use careen_kube::Identity;
use careen_yaml::Text;
use foldhash::{HashMap, HashSet};

use super::{Build, Cluster};
use crate::apply::Side;
use crate::front_end::{AnyJob, FrontEnd, PlanContext, Render, Role};
use crate::sources::Opener;
use crate::{
    Cause, Installation, Key, Object, Output, PlanError, ReleaseInputs, ReleaseSummary, Renderer, Repository,
    Resource, ResourceKind, Resources, Scopes, Selection, UsedVersion,
};

/// A cluster that has settled, and is kept so that its renders can be looked into and run again.
///
/// Where a method takes an optional producer, `None` is the entry folder.
pub struct Settled<'a> {
    pub(crate) cluster: Cluster<'a>,
    pub(super) selection: Selection,
    /// Where the rendered objects are, by their source file and their name. It is made on first use.
    places: OnceLock<HashMap<(Text, Text), Vec<Place>>>,
}

/// Where an object is among the outputs of a cluster.
struct Place {
    producer: Option<Key>,
    position: usize,
}

/// What a replay sees in place of the real thing.
#[derive(Default, Clone, PartialEq)]
pub struct Alteration {
    /// The producer itself, or objects that it refers to.
    pub objects: Vec<(Key, careen_yaml::Value)>,
    /// Files of the producer's manifests, by [`ReadFile::path`].
    pub files: Vec<(String, Contents)>,
    /// Gives each object its [`Object::trace`].
    pub observed: bool,
}

/// A render that was run again.
pub struct Replay {
    /// What it gave.
    pub objects: Vec<Object>,
    /// The producer, then each object that it consulted.
    pub inputs: Vec<Arc<Resource>>,
    /// What an observed render read, unless it is only that of a chart.
    pub files: Vec<ReadFile>,
}

/// A file that a render has read.
pub struct ReadFile {
    /// Its path within its source.
    pub path: String,
    /// What to call it: its path from the repository's root, or else with the folder or address of its source.
    pub display_path: String,
    /// What it holds.
    pub contents: Contents,
}

/// A file that a render read, and that another state of the repository has otherwise.
pub struct EditedFile {
    /// Its path within its source.
    pub path: String,
    /// What to call it, as in [`ReadFile`].
    pub display_path: String,
    /// Its contents, if it is there.
    pub own: Option<Contents>,
    /// Its contents in the other state, if it is there.
    pub other: Option<Contents>,
}

impl Renderer {
    /// As [`Self::build`], but keeps the cluster. Renders that this renderer has done already are reused.
    pub fn settle<'a>(
        &'a self,
        repository: &'a Repository,
        entry: &str,
        selection: &Selection,
    ) -> Result<Settled<'a>, Cause> {
        self.settle_as(Role::Head, repository, entry, selection)
    }

    /// The cluster with its early producers rendered, and of the late ones only those that say how its tool runs.
    pub fn outline<'a>(&'a self, repository: &'a Repository, entry: &str) -> Result<Settled<'a>, Cause> {
        let cluster = Cluster::start(self, repository, entry, Role::Head, &|_| false)?;
        Ok(Settled::new(cluster, Selection::default()))
    }

    /// [`Self::settle`], for either side of a comparison.
    pub(super) fn settle_as<'a>(
        &'a self,
        role: Role,
        repository: &'a Repository,
        entry: &str,
        selection: &Selection,
    ) -> Result<Settled<'a>, Cause> {
        let selected = |resource: &Resource| selection.includes(resource);
        let mut cluster = Cluster::start(self, repository, entry, role, &selected)?;
        let must_match = selection.name.is_some();
        cluster.settle_with_inputs(&selected, must_match)?;
        Ok(Settled::new(cluster, selection.clone()))
    }
}

impl<'a> Settled<'a> {
    pub(super) fn new(cluster: Cluster<'a>, selection: Selection) -> Self {
        Self { cluster, selection, places: OnceLock::new() }
    }

    /// The state of the repository that it was rendered from.
    pub fn repository(&self) -> &'a Repository {
        self.cluster.repository
    }

    /// The selected producers' output, with the failures and warnings.
    pub fn build(&self) -> Build {
        self.cluster.report(&|resource| self.selection.includes(resource))
    }

    /// The producer that is taken to sync the entry folder, if nothing renders one that does.
    pub fn implied_root(&self) -> Option<super::Producer> {
        self.cluster.implied_root()
    }

    /// The versions that it is rendered with.
    pub fn versions(&self) -> Vec<UsedVersion> {
        crate::versions::used_by(&*self.cluster.tool, self.cluster.settings)
    }

    /// Which kinds are namespaced, by what is built in, supplied or rendered.
    pub fn scopes(&self) -> Scopes {
        Scopes::of(&Side::of(&self.cluster), &self.cluster.settings.schemas())
    }

    /// The renderer that settled it.
    pub fn renderer(&self) -> &Renderer {
        self.cluster.renderer
    }

    /// The object that references to `key` lead to.
    pub fn resource(&self, key: &Key) -> Option<Arc<Resource>> {
        self.cluster.store.get(key)
    }

    /// The producer that renders `producer`, unless the entry folder has it.
    pub fn parent_of(&self, producer: &Key) -> Option<&Key> {
        self.cluster.store.parent_of(producer)
    }

    /// Every producer, whether or not it is selected.
    pub fn producers(&self) -> impl Iterator<Item = &Key> {
        self.cluster.store.producers().map(|producer| &producer.key)
    }

    /// What a producer rendered. `None` if it failed or was not rendered.
    pub fn output(&self, producer: Option<&Key>) -> Option<&Output> {
        let Some(key) = producer else { return Some(&self.cluster.entry) };
        self.cluster.result_of(self.cluster.nodes.get(key)?).ok().map(|output| &**output)
    }

    /// What each producer rendered, and last the entry folder's objects.
    pub fn outputs(&self) -> impl Iterator<Item = (Option<&Key>, &Output)> {
        self.producers()
            .map(Some)
            .chain([None])
            .filter_map(|producer| Some((producer, self.output(producer)?)))
    }

    /// As [`Replay::inputs`], with no render.
    pub fn inputs(&self, producer: Option<&Key>) -> Vec<Arc<Resource>> {
        self.plan(producer, &Alteration::default()).map(|planned| planned.inputs).unwrap_or_default()
    }

    /// The files that a producer's render has read, and that differ in the state `other`.
    pub fn edited_files(&self, producer: Option<&Key>, other: &Self) -> Vec<EditedFile> {
        let reads = match producer {
            Some(key) => self.cluster.nodes.get(key).map_or(&[][..], |node| &node.outcome.reads),
            None => &self.cluster.entry_outcome.reads,
        };
        let mut edited = Vec::new();
        for read in reads.iter().filter(|read| read.tree.is_under_review()) {
            // The record may be of a render that the other side made, so both trees are opened.
            let ours = self.start_render(None).sources.open(&read.tree).ok();
            let theirs = other.start_render(None).sources.open(&read.tree).ok();
            for question in read.record.questions() {
                let Question::Contents(path) = question else { continue };
                let own = ours.as_ref().and_then(|files| files.read(&path).ok());
                let other = theirs.as_ref().and_then(|files| files.read(&path).ok());
                if own != other {
                    edited.push(EditedFile { display_path: read.tree.display_path(&path), path, own, other });
                }
            }
        }
        edited
    }

    /// The producer that rendered what references to `key` lead to, and its position in the output.
    pub fn owner_of(&self, key: &Key) -> Option<(Option<&Key>, usize)> {
        let wanted = self.resource(key)?;
        let location = wanted.location.as_ref()?;
        let name = Text::from(Identity::of(&wanted.value).name);
        let places = self.places.get_or_init(|| self.index_objects());
        for Place { producer, position } in places.get(&(location.file.clone(), name))? {
            let output = self.output(producer.as_ref())?;
            let object = &output.objects[*position];
            if object.source == *location
                && object.value == wanted.value
                && Key::among(&[key.kind], &object.value, &output.namespace)
                    .is_some_and(|own| own.in_cluster(&output.cluster) == *key)
            {
                return Some((producer.as_ref(), *position));
            }
        }
        None
    }

    fn index_objects(&self) -> HashMap<(Text, Text), Vec<Place>> {
        let mut places = HashMap::<_, Vec<Place>>::default();
        for (producer, output) in self.outputs() {
            for (position, object) in output.objects.iter().enumerate() {
                let name = Identity::of(&object.value).name.into();
                let place = Place { producer: producer.cloned(), position };
                places.entry((object.source.file.clone(), name)).or_default().push(place);
            }
        }
        places
    }

    /// What to call `path`, a file of the producer's source.
    pub fn display_path(&self, producer: Option<&Key>, path: &str) -> String {
        match producer.and_then(|key| self.job(key)?.manifests()) {
            Some(tree) => tree.display_path(path),
            None => path.to_owned(),
        }
    }

    /// Whether the producer's objects are written in files as they are, and not printed by a template.
    pub fn has_manifests(&self, producer: Option<&Key>) -> bool {
        producer.is_none_or(|key| self.job(key).is_some_and(|job| job.manifests().is_some()))
    }

    /// Whether the producer has rendered a chart.
    pub fn is_release(&self, producer: &Key) -> bool {
        self.output(Some(producer)).is_some_and(|output| output.chart.is_some())
    }

    /// Which of the charts of `producer` has printed `object`, if one has.
    pub fn chart_of(&self, producer: &Key, object: &Object) -> Option<usize> {
        if self.job(producer)?.helm().is_some() { Some(0) } else { object.chart }
    }

    fn job(&self, producer: &Key) -> Option<&AnyJob> {
        self.cluster.nodes.get(producer)?.outcome.job.as_ref().ok()
    }

    /// Applies the cluster's objects to an empty cluster, whose server knows `schemas` to begin with.
    pub fn install(&self, schemas: &careen_server::Schemas) -> Result<Installation, Cause> {
        self.renderer().front_end().install(&Side::of(&self.cluster), schemas)
    }

    /// Renders a producer again, under `alteration`. Nothing of it is kept.
    pub fn replay(&self, producer: Option<&Key>, alteration: &Alteration) -> Result<Replay, Cause> {
        self.renderer().check_cancel()?;
        let ReplayPlan { job, inputs } = self.plan(producer, alteration)?;
        let mut render = self.start_render(producer);
        render.observed = alteration.observed;
        render.edits = alteration.files.clone();
        render.is_altered = !alteration.files.is_empty() || !alteration.objects.is_empty();
        let objects = job.render(&mut render)?.objects;

        let mut files = Vec::new();
        if alteration.observed && job.helm().is_none() {
            for read in &render.sources.reads {
                for question in read.record.questions() {
                    if let Question::Contents(path) = question
                        && let Ok(contents) = read.record.read(&path)
                    {
                        files.push(ReadFile { display_path: read.tree.display_path(&path), path, contents });
                    }
                }
            }
        }
        Ok(Replay { objects, inputs, files })
    }

    /// The chart, values and options with which the release `key` is rendered. It is the first, if there are several.
    pub fn release(&self, key: &Key) -> Result<ReleaseInputs, Cause> {
        self.chart(key, 0)
    }

    /// As [`Self::release`], for each chart of the producer `key`.
    pub fn charts(&self, key: &Key) -> Result<Vec<ReleaseInputs>, Cause> {
        let mut render = self.start_render(Some(key));
        let charts = self.planned_job(key)?.charts(&mut render.sources)?;
        charts.jobs.iter().map(|job| job.inputs(&mut render)).collect()
    }

    /// As [`Self::release`], for the chart at `position` among those of the producer `key`.
    pub fn chart(&self, key: &Key, position: usize) -> Result<ReleaseInputs, Cause> {
        let mut render = self.start_render(Some(key));
        let charts = self.planned_job(key)?.charts(&mut render.sources)?;
        charts.jobs.get(position).ok_or_else(|| Cause::NoChart(key.clone()))?.inputs(&mut render)
    }

    /// What the release `key` asks for. It need not have been rendered.
    pub fn release_summary(&self, key: &Key) -> Option<ReleaseSummary> {
        self.planned_job(key).ok()?.release()
    }

    /// The late producers that the selection leaves out, although `build` renders them or an object that they read.
    pub fn unselected_readers_of(&self, build: &Build) -> BTreeSet<&Key> {
        let mut readers = BTreeSet::new();
        if self.selection.is_everything() {
            return readers;
        }
        let mut rendered = BTreeSet::new();
        for output in build.producers.iter().chain(&build.implied_root).flat_map(|producer| &producer.output)
        {
            rendered.extend(output.resources.iter().map(|resource| resource.key.in_entry_cluster()));
        }
        for producer in self.cluster.store.producers() {
            let is_rendered = |input: &Arc<Resource>| rendered.contains(&input.key.in_entry_cluster());
            if producer.info.is_late
                && !self.selection.includes(producer)
                && self.inputs(Some(&producer.key)).iter().any(is_rendered)
            {
                readers.insert(&producer.key);
            }
        }
        readers
    }

    fn start_render(&self, producer: Option<&Key>) -> Render<'_> {
        let served = producer.map(|key| self.cluster.served.seen_by(key)).unwrap_or_default();
        Render::new(Opener::new(self.cluster.renderer, self.cluster.repository), served)
    }

    /// The job of the producer `key`, which need not have been rendered.
    fn planned_job(&self, key: &Key) -> Result<AnyJob, PlanError> {
        let producer = self.resource(key).ok_or_else(|| PlanError::Missing(key.clone()))?;
        self.cluster.plan(&producer).job
    }

    fn plan(&self, producer: Option<&Key>, alteration: &Alteration) -> Result<ReplayPlan, PlanError> {
        let Some(key) = producer else {
            let job = self.renderer().front_end().entry_job(&self.cluster.entry_path);
            return Ok(ReplayPlan { job, inputs: Vec::new() });
        };
        let altered = Altered {
            real: &self.cluster.store,
            front_end: self.renderer().front_end(),
            alteration,
            consulted: Mutex::default(),
        };
        let producer = altered.get(key).ok_or_else(|| PlanError::Missing(key.clone()))?;
        let context = PlanContext { resources: &altered, ..self.cluster.plan_context() };
        let job = self.cluster.plan_in(&producer, context).job?;
        let mut inputs = altered.consulted.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut seen = HashSet::default();
        inputs.retain(|input| seen.insert(input.key.clone()));
        Ok(ReplayPlan { job, inputs })
    }
}

/// A producer's job under an alteration.
struct ReplayPlan {
    job: AnyJob,
    /// As [`Replay::inputs`].
    inputs: Vec<Arc<Resource>>,
}

/// The cluster's objects under an alteration. It notes which of them are asked for.
struct Altered<'a> {
    real: &'a dyn Resources,
    front_end: &'a dyn FrontEnd,
    alteration: &'a Alteration,
    consulted: Mutex<Vec<Arc<Resource>>>,
}

impl Altered<'_> {
    fn consult(&self, real: Arc<Resource>) -> Arc<Resource> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::clone(&real));
        let altered = self.alteration.objects.iter().find(|(key, _)| *key == real.key);
        match altered.and_then(|(key, value)| self.front_end.resource(value, &key.namespace)) {
            Some(altered) => Arc::new(Resource { key: altered.key.in_cluster(&real.key.cluster), ..altered }),
            None => real,
        }
    }
}

impl Resources for Altered<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        self.real.get(key).map(|real| self.consult(real))
    }

    fn list(&self, kind: ResourceKind, namespace: &str) -> Vec<Arc<Resource>> {
        self.real.list(kind, namespace).into_iter().map(|real| self.consult(real)).collect()
    }

    fn shared_list(&self, kind: ResourceKind, namespace: &str) -> Arc<[Arc<Resource>]> {
        if self.alteration.objects.iter().any(|(key, _)| key.kind == kind) {
            return self.list(kind, namespace).into();
        }
        let real = self.real.shared_list(kind, namespace);
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(&real);
        real
    }
}
