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
use crate::sources::{Opener, Tree};
use crate::steps::helm::HelmJob;
use crate::{Cause, Object, Output};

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

    /// Whether `object`, which it renders, is applied only where no other producer has applied it.
    fn yields_to_others(&self, _object: &Object) -> bool {
        false
    }

    /// Whether it substitutes variables in `object`, which it renders.
    fn substitutes_in(&self, _object: &Object) -> bool {
        false
    }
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
    pub fn new(sources: Opener<'a>, served: Arc<[Text]>) -> Self {
        Self {
            sources,
            served,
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
