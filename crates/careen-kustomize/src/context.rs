//! The state of one build that is not resources: its schema, its warnings and its limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_limits::Limit;
use careen_yaml::{Content, Node};

use crate::error::{Problem, Result};
use crate::schema::Schema;
use crate::site::Site;
use crate::{Concern, Warning};

/// With less text than this, another thread costs more than it saves.
const BYTES_FOR_A_THREAD: usize = 192 << 10;
/// With less than this, handing it to a thread that already runs does.
const BYTES_TO_HAND_OVER: usize = 32 << 10;

/// Whether work on this much text is worth sharing between threads.
pub(crate) fn is_worth_sharing(bytes: usize) -> bool {
    bytes >= if careen_threads::is_worker() { BYTES_TO_HAND_OVER } else { BYTES_FOR_A_THREAD }
}

/// How a build treats the bases that one kustomization lists.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bases {
    #[default]
    InTurn,
    /// Each may be built in a [fork](Context::fork), beside the others.
    MayFork,
    /// Some were, so a failure may be due to that, or not be the first in order.
    Forked,
    /// This context is such a fork.
    InFork,
}

#[derive(Default)]
pub(crate) struct Context {
    pub(crate) bases: Bases,
    pub(crate) charts: Arc<crate::ChartContext>,
    pub(crate) schema: Schema,
    pub(crate) has_read_resources: bool,
    pub(crate) budget: Budget,
    pub(crate) warnings: Vec<Warning>,
    /// Raised by the step that is running, which does not know where it was written.
    concerns: Vec<Concern>,
    pub(crate) observed: bool,
    /// In an observed build, the place of the step that is running.
    pub(crate) running: Option<Site>,
}

impl Context {
    pub(crate) fn new(observed: bool) -> Self {
        Self { observed, ..Self::default() }
    }

    /// A context for one base that is built beside others. It spends the same budget.
    pub(crate) fn fork(&self) -> Self {
        let budget = Budget(Arc::clone(&self.budget.0));
        Self { bases: Bases::InFork, charts: Arc::clone(&self.charts), budget, ..Self::default() }
    }

    pub(crate) fn join(&mut self, fork: Self) {
        self.has_read_resources |= fork.has_read_resources;
        self.warnings.extend(fork.warnings);
        self.concerns.extend(fork.concerns);
    }

    pub(crate) fn warn(&mut self, concern: Concern) {
        self.concerns.push(concern);
    }

    /// The files that were read only in part, which a later step may miss the rest of.
    pub(crate) fn files_cut_short(&self) -> Vec<Concern> {
        let raised = self.warnings.iter().map(|warning| &warning.concern).chain(&self.concerns);
        raised.filter(|concern| matches!(concern, Concern::Utf16(_))).cloned().collect()
    }

    /// Runs `step`, and gives its errors and warnings the location of `site`.
    pub(crate) fn at<T>(&mut self, site: &Site, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.observed.then(|| self.running.replace(site.clone()));
        let done = step(self).map_err(|error| error.within(site))?;
        if let Some(outer) = outer {
            self.running = outer;
        }
        let raised = self.concerns.drain(..).map(|concern| Warning { location: site.location(), concern });
        self.warnings.extend(raised);
        Ok(done)
    }
}

/// Work that a small input can multiply without end. Each limit is far above any real tree.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Work {
    /// Kustomizations built, counting a base each time that it is named.
    Kustomizations,
    /// Text that was read, counted in the same way.
    BytesRead,
    /// What patches, replacements, vars, labels and affixes copy into resources.
    BytesCopied,
}

#[derive(Debug, Default)]
pub(crate) struct Budget(Arc<[AtomicUsize; 3]>);

impl Budget {
    pub(crate) fn spend(&mut self, work: Work, amount: usize) -> Result<()> {
        let limit = match work {
            Work::Kustomizations => Limit::Kustomizations,
            Work::BytesRead => Limit::KustomizeReadBytes,
            Work::BytesCopied => Limit::KustomizeCopiedBytes,
        };
        let add = |spent: usize| spent.saturating_add(amount);
        admit(limit, add(self.0[work as usize].update(Ordering::Relaxed, Ordering::Relaxed, add)))
    }
}

/// What a value costs to copy, apart from its text.
pub(crate) const NODE_BYTES: usize = 32;

/// Refuses nesting that would exhaust the stack.
pub(crate) fn check_depth(depth: usize) -> Result<()> {
    admit(Limit::KustomizeNesting, depth)
}

pub(crate) fn admit(limit: Limit, amount: usize) -> Result<()> {
    limit.admit(amount).map_err(|why| Problem::Limit(why).into())
}

/// Roughly the bytes of `node` as text, where each alias and copy is written out and each line indented.
/// The count stops soon after `most`.
pub(crate) fn written_bytes(node: &Node, depth: usize, most: usize) -> usize {
    let add = |bytes: usize, child: &Node| match child.text() {
        Some(text) => bytes + 4 + depth + text.len() * (1 + depth / 32),
        None if bytes > most => bytes,
        None => bytes + 4 + written_bytes(child, depth + 1, most - bytes),
    };
    match &node.content {
        Content::Scalar(text) => text.len(),
        Content::List(items) => items.iter().fold(depth, add),
        Content::Map(entries) => {
            entries.iter().fold(depth, |bytes, (key, value)| add(add(bytes, key), value))
        }
    }
}
