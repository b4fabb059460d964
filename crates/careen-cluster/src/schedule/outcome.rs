//! A render's result with the record of all that it consulted.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use careen_files::Files;
use careen_helm::{ApiQuestions, Lookup};
use careen_yaml::Text;

use crate::error::contained;
use crate::front_end::{AnyJob, Render, Served};
use crate::sources::{ExternalReads, Opener, Read};
use crate::{Cause, Key, Output, PlanError, Renderer, Repository};

static RENDERS: AtomicU64 = AtomicU64::new(0);

/// A render's result, with the record of all that it consulted.
pub struct Outcome {
    /// A number that no other outcome has. An address would be given out again once the cache drops its owner.
    pub(crate) serial: u64,
    /// What was rendered. Every object that the render consulted is in it.
    pub(crate) job: Result<AnyJob, PlanError>,
    /// The repository's files, in the state that was rendered.
    pub(crate) repository: Arc<dyn Files>,
    /// What the render read of each source.
    pub(crate) reads: Vec<Read>,
    /// What it took from outside the repository.
    pub(crate) external: ExternalReads,
    served: Arc<[Text]>,
    /// What a chart asked of the served APIs.
    pub(crate) api_questions: ApiQuestions,
    /// What the render asked of the scopes of custom kinds.
    pub(crate) scopes: super::ScopeQuestions,
    /// What a chart looked up. The answers that it got are in its job.
    pub(crate) lookups: BTreeSet<Lookup>,
    result: Result<Arc<Output>, Cause>,
    if_strict: Option<Cause>,
    /// What the render has warned of.
    pub(crate) warnings: Vec<String>,
}

impl std::fmt::Debug for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Outcome").field("serial", &self.serial).finish_non_exhaustive()
    }
}

impl Outcome {
    /// Renders `job`, for which `served` are the APIs. A panic is its own failure.
    pub fn render(
        job: Result<AnyJob, PlanError>,
        renderer: &Renderer,
        repository: &Repository,
        served: super::SeenApis,
    ) -> Self {
        let mut render = Render::new(Opener::new(renderer, repository), served);
        let result = match &job {
            Ok(_) if renderer.is_cancelled() => Err(Cause::Cancelled),
            Ok(job) => contained(|| job.render(&mut render), |bug| bug),
            Err(error) => Err(error.clone().into()),
        };
        let Render { sources, served, api_questions, scopes, lookups, if_strict, .. } = render;
        let repository = Arc::clone(&repository.files);
        let result = result.map(Arc::new);
        Self {
            serial: RENDERS.fetch_add(1, Ordering::Relaxed),
            job,
            repository,
            reads: sources.reads,
            external: sources.external,
            served,
            api_questions,
            scopes,
            lookups,
            result,
            if_strict,
            warnings: sources.warnings,
        }
    }

    /// The same result under a new serial, as if it had been rendered from `repository` with these `reads`.
    pub(crate) fn copy(&self, repository: Arc<dyn Files>, reads: Vec<Read>) -> Self {
        Self {
            serial: RENDERS.fetch_add(1, Ordering::Relaxed),
            job: self.job.clone(),
            repository,
            reads,
            external: self.external.clone(),
            served: Arc::clone(&self.served),
            api_questions: self.api_questions.clone(),
            scopes: self.scopes.clone(),
            lookups: self.lookups.clone(),
            result: self.result.clone(),
            if_strict: self.if_strict.clone(),
            warnings: self.warnings.clone(),
        }
    }

    /// The output, or why there is none, where only what fails under any version of the tool is a failure.
    pub fn lenient_result(&self) -> Result<&Arc<Output>, &Cause> {
        self.result.as_ref()
    }

    /// The output, or why there is none. Strictness is applied late, because the tool's version is only known after a lenient pass.
    pub fn result(&self, strict_substitutions: bool) -> Result<&Arc<Output>, &Cause> {
        match &self.if_strict {
            Some(cause) if strict_substitutions => Err(cause),
            _ => self.result.as_ref(),
        }
    }

    /// Whether this is a render of `job` that would get the same answers about served APIs now.
    pub(crate) fn is_valid_for(&self, key: &Key, job: &Result<AnyJob, PlanError>, served: &Served) -> bool {
        self.job == *job
            && served.answers_alike(key, &self.api_questions, &self.served)
            && served.has_scopes_alike(&self.scopes)
    }

    /// Whether the render would read the same in `repository`.
    pub fn is_valid_in(&self, renderer: &Renderer, repository: &Repository) -> bool {
        // A failure to open a tree leaves no record to compare.
        Arc::ptr_eq(&self.repository, &repository.files)
            || (self.result.is_ok() && Opener::new(renderer, repository).agrees_with(&self.reads))
    }
}
