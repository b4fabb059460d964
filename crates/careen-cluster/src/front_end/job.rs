//! A job: all that one producer's render depends on, as plain data.
//!
//! *Planning* follows references and gives a job. *Rendering* reads nothing else but the files that it
//! records and the served APIs that it asks about. So equal jobs with equal answers give equal output.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use careen_files::Contents;
use careen_files::source::Request;
use careen_helm::{ApiQuestions, Lookup};
use careen_yaml::Text;

use super::{Comparable, SameAs};
use crate::schedule::{ScopeQuestions, SeenApis};
use crate::sources::{Opener, Tree};
use crate::steps::helm::HelmJob;
use crate::{Cause, Object, Output, ReleaseSummary};

/// One producer's render, with every reference resolved.
pub trait Job: SameAs + fmt::Debug + Send + Sync {
    /// Makes the producer's objects.
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause>;

    /// The files that its objects are written in, if they are written as they are and not printed.
    fn manifests(&self) -> Option<&Tree> {
        None
    }

    /// What must be fetched before the render can start.
    fn requests(&self) -> Vec<&Arc<Request>> {
        self.manifests().map(Tree::requests).unwrap_or_default()
    }

    /// The charts that it renders, as far as that shows without a render. `sources` records what is read to find out.
    fn charts(&self, _sources: &mut Opener<'_>) -> Result<Charts, Cause> {
        Ok(Charts::default())
    }

    /// The release that it installs, if its spec names a chart.
    fn release(&self) -> Option<ReleaseSummary> {
        None
    }

    /// Whether `object`, which it renders, is a hook that is made only to run.
    fn is_hook(&self, _object: &Object) -> bool {
        false
    }

    /// Whether `object`, which it renders, is applied only where no other producer has applied it.
    fn yields_to_others(&self, _object: &Object) -> bool {
        false
    }

    /// Whether it substitutes variables in `object`, which it renders.
    fn substitutes_in(&self, _object: &Object) -> bool {
        false
    }
}

/// The charts of one job.
#[derive(Default)]
pub struct Charts {
    /// The release of each.
    pub jobs: Vec<HelmJob>,
    /// Whether they print all of its objects.
    pub print_all: bool,
}

/// A job of any front end.
pub type AnyJob = Comparable<dyn Job>;

impl AnyJob {
    /// Wraps `job`.
    pub fn new(job: impl Job) -> Self {
        Self(Arc::new(job))
    }

    /// The job, if it renders a chart.
    pub fn helm(&self) -> Option<&HelmJob> {
        self.downcast()
    }
}

/// One render's way to the outside, and its notes on what it used.
pub struct Render<'a> {
    /// What opens its sources, and records what is read there.
    pub sources: Opener<'a>,
    /// The APIs that a chart sees as served.
    pub served: Arc<[Text]>,
    /// What a chart asked of those.
    pub api_questions: ApiQuestions,
    /// Which custom kinds have no namespace, and what was asked of that.
    pub scopes: ScopeQuestions,
    /// What a chart looked up.
    pub lookups: BTreeSet<Lookup>,
    /// The failure that this render is, if substitution is strict.
    pub if_strict: Option<Cause>,
    /// Whether a chart went without values that only the cluster has.
    pub lacked_values: bool,
    /// Whether each step is traced, for a replay: see [`Alteration`](crate::Alteration).
    pub observed: bool,
    /// Whether a replay has changed its inputs.
    pub is_altered: bool,
    /// The files that a replay has changed, by path, with their new contents.
    pub edits: Vec<(String, Contents)>,
}

impl<'a> Render<'a> {
    /// A render that has used nothing yet, and is no replay.
    pub fn new(sources: Opener<'a>, seen: SeenApis) -> Self {
        Self {
            sources,
            served: seen.names,
            scopes: ScopeQuestions::new(seen.cluster_wide),
            api_questions: ApiQuestions::default(),
            lookups: BTreeSet::new(),
            if_strict: None,
            lacked_values: false,
            observed: false,
            is_altered: false,
            edits: Vec::new(),
        }
    }
}
