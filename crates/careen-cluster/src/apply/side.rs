//! One state of the repository, as the simulation reads it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use careen_kube::Identity;
use careen_yaml::{Text, Value};
use foldhash::HashMap;

use super::Address;
use super::assumptions::Lack;
use crate::front_end::{AnyJob, Cluster, Outcome, PlanContext, Tool};
use crate::sources::Opener;
use crate::{Cause, Key, Output, PlanError, Renderer, Repository, Resource, ResourceKind, Resources};

/// The base or the head: its files, and what they settle in when everything is applied as it is written.
pub struct Side<'a> {
    cluster: &'a Cluster<'a>,
    repository: &'a Repository,
    /// Why this side does not settle. `cluster` is then the other side's, and stands in for what it can.
    fault: Option<&'a Cause>,
    providers: OnceLock<HashMap<Lack, Provider>>,
    has_hidden_output: OnceLock<bool>,
    has_objects_out_of_sight: OnceLock<bool>,
}

/// A producer that renders what another needs.
pub(super) struct Provider {
    pub producer: Key,
    pub object: Value,
    /// Whether a producer of another kind renders the object too.
    pub is_shared_by_controllers: bool,
}

/// The producer that applies the entry folder.
pub struct Root {
    /// Its object.
    pub resource: Arc<Resource>,
    /// Whether nothing renders it, so that it is taken to be as installing the tool makes it.
    pub is_implied: bool,
}

/// A producer's job, and the objects that were looked for to make it.
pub struct Consulted {
    /// The job, or why there is none.
    pub job: Result<AnyJob, PlanError>,
    /// The objects that were looked for, whether or not they are there.
    pub consulted: Vec<Key>,
}

impl<'a> Side<'a> {
    pub(crate) fn of(cluster: &'a Cluster<'a>) -> Self {
        Self {
            cluster,
            repository: cluster.repository,
            fault: None,
            providers: OnceLock::new(),
            has_hidden_output: OnceLock::new(),
            has_objects_out_of_sight: OnceLock::new(),
        }
    }

    /// A side whose entry folder does not build. The producers below it go on all the same.
    pub(crate) fn broken(other: &'a Cluster<'a>, repository: &'a Repository, fault: &'a Cause) -> Self {
        Self { repository, fault: Some(fault), ..Self::of(other) }
    }

    /// The renderer of the run.
    pub fn renderer(&self) -> &'a Renderer {
        self.cluster.renderer
    }

    /// The tool as this side's cluster runs it.
    pub fn tool(&self) -> &'a dyn Tool {
        &*self.cluster.tool
    }

    /// The producer that applies the entry folder.
    pub fn root(&self) -> Root {
        self.tool().root(self)
    }

    /// The entry folder, from the repository's root.
    pub fn entry_folder(&self) -> &'a str {
        &self.cluster.entry_path
    }

    /// The job of the producer `key`, if it could be planned.
    pub fn job(&self, key: &Key) -> Option<&'a AnyJob> {
        self.cluster.nodes.get(key)?.outcome.job.as_ref().ok()
    }

    pub(super) fn is_late(&self, key: &Key) -> bool {
        self.cluster.store.is_late(key)
    }

    /// This side's files.
    pub fn repository(&self) -> &'a Repository {
        self.repository
    }

    /// What opens sources, where the repository under review has the state `files`.
    pub fn opener_in<'f>(&self, files: &'f Repository) -> Opener<'f>
    where
        'a: 'f,
    {
        Opener::new(self.cluster.renderer, files)
    }

    /// The object `key`, if this side renders it.
    pub fn resource(&self, key: &Key) -> Option<&'a Arc<Resource>> {
        if self.fault.is_some() {
            return None;
        }
        self.cluster.store.rendered(key)
    }

    /// Every producer that this side renders.
    pub fn producers(&self) -> impl Iterator<Item = &'a Arc<Resource>> {
        self.cluster.store.producers()
    }

    /// The producer that renders `key`. The root stands for the entry folder.
    pub fn parent_of(&self, key: &Key) -> Option<&'a Key> {
        self.cluster.store.parent_of(key)
    }

    /// What `key` renders on this side, if it has been rendered.
    pub fn settled(&self, key: &Key) -> Option<Result<&'a Arc<Output>, &'a Cause>> {
        self.resource(key)?;
        Some(self.cluster.result_of(self.cluster.nodes.get(key)?))
    }

    /// What the entry folder renders.
    pub fn entry(&self) -> Result<&'a Arc<Output>, &'a Cause> {
        self.fault.map_or(Ok(&self.cluster.entry), Err)
    }

    /// What each producer renders on this side, if it has been rendered.
    pub fn outputs(&self) -> impl Iterator<Item = (&'a Key, &'a Arc<Output>)> {
        self.producers().filter_map(|producer| Some((&producer.key, self.settled(&producer.key)?.ok()?)))
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &'a Value> {
        let outputs = self.outputs().map(|(_, output)| output).chain(self.entry());
        outputs.flat_map(|output| &output.objects).map(|object| &object.value)
    }

    /// Whether a producer's output is not known, so that anything might be in it.
    pub(super) fn has_hidden_output(&self) -> bool {
        *self.has_hidden_output.get_or_init(|| {
            self.producers().any(|producer| !matches!(self.settled(&producer.key), Some(Ok(_))))
        })
    }

    /// Whether the tool applies objects that careen cannot read: those of an early producer whose source is out of
    /// reach, or one whose kind is encrypted.
    pub(super) fn has_objects_out_of_sight(&self) -> bool {
        let is_out_of_reach = |producer: &Arc<Resource>| {
            let cause = self.settled(&producer.key).and_then(Result::err);
            !producer.info.is_late && cause.is_some_and(Cause::is_unknowable)
        };
        *self.has_objects_out_of_sight.get_or_init(|| {
            self.producers().any(is_out_of_reach)
                || self.objects().any(|object| careen_kube::holds_placeholder(&object["kind"]))
        })
    }

    /// Follows the references of `producer` in `resources`.
    pub fn plan(&self, producer: &Resource, resources: &dyn Resources) -> Consulted {
        let noting = Noting { resources, consulted: Mutex::default() };
        let context =
            PlanContext { resources: &noting, repository: self.repository, ..self.cluster.plan_context() };
        let job = self.cluster.plan_in(producer, context).job;
        Consulted { job, consulted: noting.consulted.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }

    /// Renders `job` from `files`, which are this side's or the base's, unless an earlier outcome is still valid.
    pub fn render(&self, key: &Key, job: AnyJob, files: &Repository) -> Arc<Outcome> {
        let job = Ok(job);
        if let Some(earlier) = self.cluster.earlier_outcome(key, &job, files) {
            return earlier;
        }
        let renderer = self.cluster.renderer;
        let outcome = Arc::new(renderer.render_or_reuse(key, job, files, &self.cluster.served));
        renderer.outcomes.add(key, &outcome);
        outcome
    }

    /// What a producer that does not render would, with placeholders for the variables that it lacks.
    pub(super) fn render_leniently(&self, producer: &Resource) -> Option<Arc<Output>> {
        let settings =
            crate::Settings { allow_missing: ResourceKind::DATA.to_vec(), ..self.cluster.settings.clone() };
        let context = PlanContext { settings: &settings, ..self.cluster.plan_context() };
        let job = self.cluster.plan_in(producer, context).job.ok()?;
        self.render(&producer.key, job, self.repository).lenient_result().ok().cloned()
    }

    /// The root and what it reads, which bootstrapping makes before anything is applied.
    pub fn bootstrapped(&self) -> Vec<Key> {
        let root = self.root().resource;
        let mut keys = self.plan(&root, &self.cluster.store).consulted;
        keys.push(root.key.clone());
        keys
    }

    /// The output of `outcome`, as strictly as this side's tool takes it.
    pub fn output_of(&self, outcome: &Outcome) -> Result<Arc<Output>, Cause> {
        outcome.result(self.tool().is_strict()).cloned().map_err(Cause::clone)
    }

    /// The groups in which a CRD that has not been rendered could change what this render was told is served.
    pub(super) fn groups_in_doubt(&self, outcome: &Outcome) -> crate::sources::Groups {
        self.cluster.served.groups_in_doubt(&outcome.api_questions)
    }

    /// The producer that renders what is lacking, if any does.
    pub(super) fn provider(&self, lack: &Lack, scopes: &super::Scopes) -> Option<&Provider> {
        self.providers.get_or_init(|| self.find_providers(scopes)).get(lack)
    }

    fn find_providers(&self, scopes: &super::Scopes) -> HashMap<Lack, Provider> {
        let root = self.root().resource.key.clone();
        let mut providers = HashMap::default();
        let mut provide = |lack: Lack, producer: &Key, object: &Value| {
            let first = providers.entry(lack).or_insert_with(|| Provider {
                producer: producer.clone(),
                object: object.clone(),
                is_shared_by_controllers: false,
            });
            first.is_shared_by_controllers |= first.producer.kind != producer.kind;
        };
        for (producer, output) in self.entry().into_iter().map(|entry| (&root, entry)).chain(self.outputs()) {
            for object in output.objects.iter().map(|object| &object.value) {
                let address = scopes.address(output, object);
                let spec = &object["spec"];
                if address.is_crd()
                    && let Some(group) = spec["group"].as_str()
                    && let Some(kind) = spec["names"]["kind"].as_str()
                {
                    let cluster = output.cluster.clone();
                    let group = Text::new(group);
                    let kind = Text::new(kind);
                    provide(Lack::Kind { cluster, group, kind }, producer, object);
                }
                provide(Lack::Object(address), producer, object);
            }
            for resource in &output.resources {
                provide(Lack::Input(resource.key.clone()), producer, &Value::Null);
            }
        }
        for release in self.producers() {
            if release.info.creates_namespace {
                let name = &release.info.target_namespace;
                // A spec may have the address of a cluster that its output knows by name.
                let output = self.settled(&release.key).and_then(Result::ok);
                let cluster =
                    output.map_or_else(|| release.target_cluster(), |output| output.cluster.clone());
                let address = Address::new(&cluster, Identity::namespace(name));
                provide(Lack::Object(address), &release.key, &Value::Null);
            }
        }
        providers
    }
}

/// Notes which objects are asked for, whether or not they are there.
struct Noting<'r> {
    resources: &'r dyn Resources,
    consulted: Mutex<Vec<Key>>,
}

impl Resources for Noting<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).push(key.clone());
        self.resources.get(key)
    }

    fn list(&self, kind: ResourceKind, namespace: &str) -> Vec<Arc<Resource>> {
        self.shared_list(kind, namespace).to_vec()
    }

    /// A key with no name stands for the list.
    fn shared_list(&self, kind: ResourceKind, namespace: &str) -> Arc<[Arc<Resource>]> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).push(Key::new(kind, namespace, ""));
        self.resources.shared_list(kind, namespace)
    }
}
