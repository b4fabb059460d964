//! Renders, between runs.
//!
//! Within a run, an outcome stands wherever its job and its record of the repository hold. A later run has
//! more to ask: the settings must be the same, remote sources must not have moved, and the render must not have
//! used randomness, the clock or DNS. Secrets are learnt as a side effect of rendering, so a render that one may
//! have reached is always done again.

use std::sync::Arc;

use careen_files::Recorded;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use crate::front_end::{AnyJob, Outcome, Served};
use crate::schedule::bytes_of;
use crate::sources::Opener;
use crate::{Key, PlanError, Renderer, Repository, Settings};

/// Whose renders an entry holds. They are those of the latest run that made any, so saves do not pile up.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct RenderKey {
    scope: [u8; 32],
    producer: Key,
}

/// An outcome that holds on to no repository, but only to the answers that it got from one.
pub(super) struct KeptRender(Outcome);

impl Renderer {
    /// Renders `job`, unless an earlier run has left an outcome that holds. Its sources should have been fetched.
    pub(crate) fn render_or_reuse(
        &self,
        key: &Key,
        job: Result<AnyJob, PlanError>,
        repository: &Repository,
        served: &Served,
    ) -> Outcome {
        match self.find_kept(key, &job, repository, served) {
            Some(outcome) => outcome,
            None => Outcome::render(job, self, repository, served.seen_by(key)),
        }
    }

    fn find_kept(
        &self,
        key: &Key,
        job: &Result<AnyJob, PlanError>,
        repository: &Repository,
        served: &Served,
    ) -> Option<Outcome> {
        let caches = self.caches.as_ref()?;
        let place = RenderKey { scope: self.scope?, producer: key.clone() };
        let earlier = Arc::clone(caches.kept().renders.get(&place)?);
        for KeptRender(outcome) in earlier.iter() {
            if outcome.is_valid_for(key, job, served)
                && self.is_free_of_secrets(key, outcome)
                && outcome.is_valid_in(self, repository)
                && Opener::new(self, repository).gives_the_same(&outcome.external)
            {
                caches.kept().reused.renders += 1;
                return Some(outcome.copy(Arc::clone(&repository.files), outcome.reads.clone()));
            }
        }
        None
    }

    /// Hands this run's renders to its [`Caches`](super::Caches), if it has any. Call it when the run is over.
    pub fn keep_renders(&self) {
        let Some(caches) = &self.caches else { return };
        if let Some(scope) = self.scope {
            // Releases of one chart share its record.
            let mut frozen = HashMap::default();
            let by_producer = self.outcomes.by_producer();
            for (producer, outcomes) in &by_producer {
                let mut renders = Vec::new();
                let mut bytes = 0;
                for outcome in outcomes.iter().filter(|outcome| self.may_keep(producer, outcome)) {
                    let render = KeptRender::of(outcome, &mut frozen);
                    bytes += render.bytes();
                    renders.push(render);
                }
                if !renders.is_empty() {
                    caches.kept().renders.put(
                        RenderKey { scope, producer: producer.clone() },
                        renders.into(),
                        bytes,
                    );
                }
            }
        }
        caches.trim();
    }

    fn may_keep(&self, key: &Key, outcome: &Outcome) -> bool {
        let Ok(output) = outcome.lenient_result() else { return false };
        !output.is_unrepeatable && outcome.external.can_be_checked() && self.is_free_of_secrets(key, outcome)
    }

    /// Whether the render that gave `outcome` would teach this run nothing about its secrets.
    fn is_free_of_secrets(&self, key: &Key, outcome: &Outcome) -> bool {
        let (Ok(job), Ok(output)) = (&outcome.job, outcome.lenient_result()) else { return false };
        let mut objects = output.objects.iter().chain(&output.left_alone);
        if self.secrets.is_carrier(key)
            || objects.clone().any(|object| self.secrets.has_reached(&object.value))
        {
            return false;
        }
        match job.helm() {
            Some(release) => !release.carries_secret(&self.secrets),
            None if self.secrets.is_empty() => true,
            None if output.chart.is_some() => false,
            None => job.manifests().is_some() && !objects.any(|object| job.substitutes_in(object)),
        }
    }
}

impl Settings {
    /// What the runs have in common that can share renders of the project called `name`. `None` shares none.
    pub(crate) fn scope_of_renders(&self, name: &str) -> Option<[u8; 32]> {
        if self.may_know_secrets() || self.charts.enable_dns {
            return None;
        }
        // A render that used the seed is not kept. `Debug` writes the same text throughout a process.
        let settings = Self { seed: None, ..self.clone() };
        Some(Sha256::digest(format!("{name:?}{settings:?}")).into())
    }
}

impl KeptRender {
    /// `frozen` has the records that were frozen so far, by the address of the original.
    fn of(outcome: &Outcome, frozen: &mut HashMap<*const Recorded, Arc<Recorded>>) -> Self {
        let mut reads = Vec::new();
        for read in outcome.reads.iter().filter(|read| read.tree.is_under_review()) {
            let record =
                frozen.entry(Arc::as_ptr(&read.record)).or_insert_with(|| read.record.frozen().into());
            let mut read = read.clone();
            read.record = Arc::clone(record);
            reads.push(read);
        }
        Self(outcome.copy(Arc::new(careen_files::Memory::default()), reads))
    }

    fn bytes(&self) -> usize {
        // A record that several share is counted for each, since any one of them may be the last to hold it.
        bytes_of(&self.0) + self.0.reads.iter().map(|read| read.record.frozen_bytes()).sum::<usize>()
    }
}
