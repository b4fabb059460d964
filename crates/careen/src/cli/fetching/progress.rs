//! One line on a terminal's standard error while sources are on their way.

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen::files::source::{Artifact, Request, ResolveError, Resolver, Signature, Source};

/// A line that wraps cannot be drawn over.
const MAX_COLUMNS: usize = 78;

pub(super) struct Progress {
    inner: Arc<dyn Resolver>,
    is_wanted: bool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// The longest wait first.
    waiting: Vec<Source>,
    fetched: HashSet<Source>,
}

impl Progress {
    pub(super) fn new(inner: Arc<dyn Resolver>, is_wanted: bool) -> Self {
        Self { inner, is_wanted, tally: Mutex::default() }
    }

    pub(super) fn fetched(&self) -> usize {
        self.tally().fetched.len()
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = self.tally();
        change(&mut tally);
        if !self.is_wanted || !std::io::stderr().is_terminal() {
            return;
        }
        let done = tally.fetched.len();
        let all = done + tally.waiting.len();
        let line = tally.waiting.first().map(|source| format!("fetching {done}/{all} {source}"));
        let line = line.unwrap_or_default().replace(char::is_control, " ");
        let _ = write!(std::io::stderr(), "\r{line:MAX_COLUMNS$.MAX_COLUMNS$}\r");
    }
}

impl Resolver for Progress {
    fn last_answer(&self, request: &Request) -> Option<Artifact> {
        self.inner.last_answer(request)
    }

    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        if matches!(request.source, Source::Git { .. }) {
            crate::cli::signals::watch();
        }
        self.update(|tally| tally.waiting.push(request.source.clone()));
        let result = self.inner.resolve(request);
        self.update(|tally| {
            tally.waiting.retain(|source| *source != request.source);
            if result.is_ok() {
                tally.fetched.insert(request.source.clone());
            }
        });
        result
    }

    fn verify(&self, request: &Request, keys: &[String]) -> Signature {
        self.inner.verify(request, keys)
    }

    fn has_unused_mirror(&self, prefix: &str) -> bool {
        self.inner.has_unused_mirror(prefix)
    }
}
