//! A renderer of Flux repositories, which also takes one Kustomization or HelmRelease on its own.

use std::ops::Deref;
use std::sync::Arc;

use careen_cluster::front_end::{AnyJob, Outcome, Render, Served, Tool, contained};
use careen_cluster::sources::Opener;
use careen_cluster::{Cancel, Cause, Key, Object, Repository, ResourceKind, Settings};
use careen_files::source::Resolver;
use careen_helm::{Chart, Rendered};
use careen_yaml::Value;

use crate::Flux;
use crate::kinds::kustomization;
use crate::resource::resource_of;

/// A [`careen_cluster::Renderer`] whose front end is Flux.
pub struct Renderer {
    renderer: careen_cluster::Renderer,
    flux: Flux,
}

impl Deref for Renderer {
    type Target = careen_cluster::Renderer;

    fn deref(&self) -> &Self::Target {
        &self.renderer
    }
}

/// An object that a reference can lead to.
pub struct Resource(careen_cluster::Resource);

impl Resource {
    /// `None` if Flux's references cannot lead to this kind. `namespace` is for an object that has none.
    pub fn new(object: &Value, namespace: &str) -> Option<Self> {
        resource_of(object, namespace).map(Self)
    }
}

impl Deref for Resource {
    type Target = careen_cluster::Resource;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Where references lead. A controller can answer from its cluster.
pub trait Resources: Sync {
    /// The object called `key`, if there is one.
    fn get(&self, key: &Key) -> Option<Arc<Resource>>;

    /// Those of one kind in one namespace, by name. Only label selectors, and the credentials for a
    /// chart's dependencies, need it.
    fn list(&self, _kind: ResourceKind, _namespace: &str) -> Vec<Arc<Resource>> {
        Vec::new()
    }
}

/// A caller's [`Resources`], as a planner asks them.
struct Given<'a>(&'a dyn Resources);

impl careen_cluster::Resources for Given<'_> {
    fn get(&self, key: &Key) -> Option<Arc<careen_cluster::Resource>> {
        self.0.get(key).map(|found| Arc::new(found.0.clone()))
    }

    fn list(&self, kind: ResourceKind, namespace: &str) -> Vec<Arc<careen_cluster::Resource>> {
        self.0.list(kind, namespace).iter().map(|found| Arc::new(found.0.clone())).collect()
    }
}

/// A producer whose references are resolved and whose sources are at hand.
pub struct Prepared<'a> {
    renderer: &'a Renderer,
    repository: &'a Repository,
    key: Key,
    job: AnyJob,
    strict_substitutions: bool,
}

impl Renderer {
    /// A renderer that takes Flux's version and flags from each repository.
    pub fn new(settings: Settings) -> Result<Self, Cause> {
        Self::for_flux(Flux::default(), settings)
    }

    /// A renderer for clusters that run `flux`.
    pub fn for_flux(flux: Flux, settings: Settings) -> Result<Self, Cause> {
        Ok(Self { renderer: careen_cluster::Renderer::new(Arc::new(flux), settings)?, flux })
    }

    /// See [`careen_cluster::Renderer::with_resolver`].
    #[must_use]
    pub fn with_resolver(self, resolver: Arc<dyn Resolver>) -> Self {
        Self { renderer: self.renderer.with_resolver(resolver), ..self }
    }

    /// See [`careen_cluster::Renderer::with_store`].
    #[must_use]
    pub fn with_store(self, store: Option<Arc<dyn careen_files::Store>>) -> Self {
        Self { renderer: self.renderer.with_store(store), ..self }
    }

    /// Follows the references of `producer` in `resources`, and fetches its sources. `repository`
    /// holds the stand-ins, if there are any.
    pub fn prepare<'a>(
        &'a self,
        producer: &Value,
        resources: &dyn Resources,
        repository: &'a Repository,
        cancel: &Cancel,
    ) -> Result<Prepared<'a>, Cause> {
        let producer = Resource::new(producer, "default").ok_or_else(|| {
            Cause::Refused("the object is no Kustomization or HelmRelease with a name".to_owned())
        })?;
        let flux = self.flux.installed(self.settings());
        let given = Given(resources);
        let context = self.plan_context(&given, repository);
        let job = contained(|| flux.plan(&producer, context).job.map_err(Cause::from), |bug| bug)?;
        self.fetch_for(&job, repository, cancel)?;
        Ok(Prepared {
            renderer: self,
            repository,
            key: producer.key.clone(),
            job,
            strict_substitutions: flux.is_strict(),
        })
    }
}

impl Prepared<'_> {
    /// Leaves the origin labels and `commonMetadata` out of what [`Self::objects`] gives.
    #[must_use]
    pub fn unlabelled(mut self) -> Self {
        if let Some(mut job) = self.job.downcast::<kustomization::Job>().cloned() {
            job.unlabelled();
            self.job = AnyJob::new(job);
        } else if let Some(mut job) = self.job.helm().cloned() {
            job.unlabelled();
            self.job = AnyJob::new(job);
        }
        self
    }

    /// The objects as the controller would apply them.
    pub fn objects(&self) -> Result<Vec<Object>, Cause> {
        let served = Served::new(self.renderer.settings()).seen_by(&self.key);
        let outcome = Outcome::render(Ok(self.job.clone()), self.renderer, self.repository, served);
        outcome.result(self.strict_substitutions).map(|output| output.objects.clone()).map_err(Cause::clone)
    }

    /// A release's chart, with its values files and dependencies.
    pub fn chart(&self) -> Result<LocatedChart, Cause> {
        let Some(job) = self.job.helm() else { return Err(self.no_release()) };
        let mut sources = Opener::new(self.renderer, self.repository);
        let chart = sources.chart(&job.chart)?;
        Ok(LocatedChart { path: job.chart.path(), fingerprint: sources.fingerprint(&job.chart)?, chart })
    }

    /// What Helm gives for a release, before any post-rendering.
    pub fn helm_output(&self) -> Result<Rendered, Cause> {
        let Some(job) = self.job.helm() else { return Err(self.no_release()) };
        let served = Served::new(self.renderer.settings()).seen_by(&self.key);
        let mut render = Render::new(Opener::new(self.renderer, self.repository), served);
        job.run_helm(&render.sources.chart(&job.chart)?, &mut render)
    }

    fn no_release(&self) -> Cause {
        Cause::NoChart(self.key.clone())
    }
}

/// A release's chart, and where it came from.
pub struct LocatedChart {
    /// The chart, with its values files and dependencies.
    pub chart: Chart,
    /// Its path in its source or on this machine, or else the URL that it came from.
    pub path: String,
    /// A SHA-256 in hex, which changes when the chart's own files do.
    pub fingerprint: String,
}
