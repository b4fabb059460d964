//! What is kept of the trees and charts that renders have opened, and of what they read there.

use std::sync::Arc;

use careen_files::{Files, Memo, Recorded};
use careen_helm::Chart;

use super::chart::Package;
use super::{ExternalReads, Tree};
use crate::Cause;

/// What has been opened so far.
#[derive(Default)]
pub struct Opened {
    pub(super) trees: Memo<Tree, Result<Arc<dyn Files>, Cause>>,
    pub(super) charts: Memo<Package, Arc<LoadedChart>>,
    /// What the text of each chart has, of the words of one front end.
    pub(super) mentions: Memo<(Package, &'static [&'static str]), super::Mentions>,
    /// Whether the templates of each chart have any of those words.
    pub(super) has_words: Memo<(Package, &'static [&'static str]), Result<bool, Cause>>,
}

impl Opened {
    pub(crate) fn forget_failures(&self) {
        self.trees.forget(Result::is_err);
        self.charts.forget(|loaded| loaded.chart.is_err());
    }
}

/// What a render asked of one tree.
#[derive(Clone)]
pub struct Read {
    /// The tree.
    pub(crate) tree: Tree,
    /// Each question, with its answer.
    pub(crate) record: Arc<Recorded>,
    /// The repository's revision, if the render used it.
    pub(super) revision: Option<String>,
}

impl Read {
    /// The reads in `record`, by a render that did not use the repository's revision.
    pub(crate) fn new(tree: Tree, record: Arc<Recorded>) -> Self {
        Self { tree, record, revision: None }
    }
}

/// A chart with its dependencies, and what loading it read and warned of, which each of its releases inherits.
pub(crate) struct LoadedChart {
    pub chart: Result<Chart, Cause>,
    /// The tree that values files are read from, if it is not the chart's own.
    pub root: Option<Arc<dyn Files>>,
    pub reads: Vec<Read>,
    pub external: ExternalReads,
    pub warnings: Vec<String>,
}
