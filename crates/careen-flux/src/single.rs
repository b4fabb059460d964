//! One Kustomization or HelmRelease on its own, for embedders: no entry folder and no rounds.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use careen_helm::{Chart, Rendered};
use careen_yaml::Value;

use crate::apis::Served;
use crate::controllers::Controllers;
use crate::kinds::{Job, Render};
use crate::outcome::Outcome;
use crate::plan::{Planner, Surroundings};
use crate::source::{Opener, OwnSources};
use crate::{Cause, Key, Object, Renderer, Repository, Resource, Resources};

/// A producer whose references are resolved and whose sources are at hand.
pub struct Prepared<'a> {
    renderer: &'a Renderer,
    repository: &'a Repository,
    key: Key,
    job: Job,
    strict_substitutions: bool,
}

/// Ends a wait in [`Renderer::prepare`]. The fetch itself goes on, since others may share it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<(Mutex<bool>, Condvar)>);

impl Cancel {
    pub fn cancel(&self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.0.1.notify_all();
    }

    /// Runs `work` on a thread of its own, and waits until it is done or this is cancelled.
    fn wait_for(&self, work: impl FnOnce() + Send + 'static) -> Result<(), Cause> {
        /// Wakes the waiter when the work ends, by a panic too.
        struct Done(Cancel, Option<Arc<()>>);
        impl Drop for Done {
            fn drop(&mut self) {
                let _held = self.0.0.0.lock();
                self.1 = None;
                self.0.0.1.notify_all();
            }
        }
        let running = Arc::new(());
        let done = Done(self.clone(), Some(Arc::clone(&running)));
        let started = std::thread::Builder::new().spawn(move || {
            let _done = done;
            work();
        });
        started.map_err(|error| Cause::Refused(format!("cannot start a thread: {error}")))?;
        let (cancelled, changed) = &*self.0;
        let guard = cancelled.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = changed.wait_while(guard, |cancelled| !*cancelled && Arc::strong_count(&running) > 1);
        if *waited.unwrap_or_else(PoisonError::into_inner) { Err(Cause::Cancelled) } else { Ok(()) }
    }
}

impl Renderer {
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
        let (controllers, own_sources) =
            (Controllers::read(std::iter::empty(), &self.settings), &OwnSources::default());
        let around = Surroundings {
            resources,
            repository,
            own_sources,
            controllers: &controllers,
            settings: &self.settings,
            secrets: &self.secrets,
            fetches: &self.fetches,
        };
        let job = Job::plan(&producer, &mut Planner::new(around))?;

        self.forget_failures(repository);
        let (fetches, requests) =
            (Arc::clone(&self.fetches), Vec::from_iter(job.requests().into_iter().cloned()));
        if !requests.is_empty() {
            cancel.wait_for(move || requests.iter().for_each(|request| drop(fetches.get(request))))?;
        }
        Ok(Prepared {
            renderer: self,
            repository,
            key: producer.key,
            job,
            strict_substitutions: controllers.strict_substitutions,
        })
    }
}

impl Prepared<'_> {
    /// Leaves the origin labels and `commonMetadata` out of what [`Self::objects`] gives.
    #[must_use]
    pub fn unlabelled(mut self) -> Self {
        match &mut self.job {
            Job::Kustomization(job) => job.unlabelled(),
            Job::Release(job) => job.unlabelled(),
            _ => {}
        }
        self
    }

    /// The objects as the controller would apply them.
    pub fn objects(&self) -> Result<Vec<Object>, Cause> {
        let served = Served::new(&self.renderer.settings).seen_by(&self.key);
        let outcome = Outcome::render(Ok(self.job.clone()), self.renderer, self.repository, served);
        outcome.result(self.strict_substitutions).map(|output| output.objects.clone()).map_err(Cause::clone)
    }

    /// A release's chart, with its values files and dependencies.
    pub fn chart(&self) -> Result<LocatedChart, Cause> {
        let Job::Release(job) = &self.job else { return Err(self.no_release()) };
        let mut sources = Opener::new(self.renderer, self.repository);
        let chart = sources.chart(&job.chart)?;
        Ok(LocatedChart { path: job.chart.path(), fingerprint: sources.fingerprint(&job.chart)?, chart })
    }

    /// What Helm gives for a release, before any post-rendering.
    pub fn helm_output(&self) -> Result<Rendered, Cause> {
        let Job::Release(job) = &self.job else { return Err(self.no_release()) };
        let served = Served::new(&self.renderer.settings).seen_by(&self.key);
        let mut render = Render::new(Opener::new(self.renderer, self.repository), served);
        job.run_helm(&render.sources.chart(&job.chart)?, &mut render)
    }

    fn no_release(&self) -> Cause {
        Cause::Refused(format!("{} has no chart", self.key))
    }
}

pub struct LocatedChart {
    pub chart: Chart,
    /// Its path in its source or on this machine, or else the URL that it came from.
    pub path: String,
    /// A SHA-256 in hex, which changes when the chart's own files do.
    pub fingerprint: String,
}
