//! Remote sources, each resolved once however many ask.
//!
//! A run may be *provisional*: it works on the answers that an earlier run got, while other threads ask whether they
//! still hold. Nothing that it finds counts until [`Fetches::confirm`] says so.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_files::Memo;
use careen_files::source::{Artifact, Request, ResolveError, Resolver, Signature};
use foldhash::HashSet;

use super::threads;
use crate::error::contained;

/// One run's remote sources.
#[derive(Default)]
pub struct Fetches {
    pub(crate) resolver: Option<Arc<dyn Resolver>>,
    pub(crate) is_provisional: bool,
    results: Memo<Request, Result<Artifact, ResolveError>>,
    /// What the resolver last answered, for the requests that have such an answer.
    earlier: Memo<Request, Option<Artifact>>,
    /// Whether each of those answers still holds.
    confirmations: Memo<Request, bool>,
    /// The requests that got an earlier answer.
    to_confirm: Mutex<Vec<Request>>,
    /// The requests that were given to another thread.
    started: Mutex<HashSet<Request>>,
}

impl Fetches {
    pub(crate) fn new(resolver: Option<Arc<dyn Resolver>>, is_provisional: bool) -> Self {
        Self { resolver, is_provisional, ..Self::default() }
    }

    /// The artifact of `request`, which is fetched the first time that anything asks.
    pub fn get(&self, request: &Request) -> Result<Artifact, ResolveError> {
        match self.earlier_answer(request) {
            Some(artifact) => Ok(artifact),
            None => self.results.get_or_make(request, || self.resolve(request)),
        }
    }

    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        match &self.resolver {
            Some(resolver) => {
                contained(|| resolver.resolve(request), |bug| ResolveError::Failed(bug.to_string()))
            }
            None => Err(ResolveError::Failed(format!(
                "{} is not under [sources], and this build fetches nothing",
                request.source
            ))),
        }
    }

    fn earlier_answer(&self, request: &Request) -> Option<Artifact> {
        let resolver = self.resolver.as_ref().filter(|_| self.is_provisional)?;
        self.earlier.get_or_make(request, || {
            let artifact = contained(|| Ok(resolver.last_answer(request)), drop).ok()??;
            lock(&self.to_confirm).push(request.clone());
            Some(artifact)
        })
    }

    /// Whether [`Self::get`] would answer without the network.
    pub(crate) fn is_ready(&self, request: &Request) -> bool {
        self.earlier_answer(request).is_some() || self.results.get(request).is_some()
    }

    /// Starts to fetch or to confirm `requests`, and does not wait.
    pub(crate) fn start(self: &Arc<Self>, mut requests: Vec<Request>) {
        let mut started = lock(&self.started);
        requests.retain(|request| started.insert(request.clone()));
        if requests.is_empty() {
            return;
        }
        let fetches = Arc::clone(self);
        // If no thread can be started, whoever needs an answer asks for it.
        let _ = threads::builder().spawn(move || {
            threads::fetch_each(requests, |request| {
                fetches.still_holds(&request);
                drop(fetches.get(&request));
            });
        });
    }

    /// Starts to confirm the earlier answers that have been used so far, and does not wait.
    pub(crate) fn start_confirming(self: &Arc<Self>) {
        let requests = lock(&self.to_confirm).clone();
        self.start(requests);
    }

    /// Whether each earlier answer that the run has used is also today's.
    pub(crate) fn confirm(self: &Arc<Self>) -> bool {
        self.start_confirming();
        let requests = lock(&self.to_confirm).clone();
        requests.iter().all(|request| self.still_holds(request))
    }

    fn still_holds(&self, request: &Request) -> bool {
        let Some(earlier) = self.earlier_answer(request) else { return true };
        self.confirmations.get_or_make(request, || {
            self.resolve(request)
                .is_ok_and(|now| now.revision == earlier.revision && now.warnings == earlier.warnings)
        })
    }

    pub(crate) fn verify(&self, request: &Request, keys: &[String]) -> Signature {
        let unchecked = || Signature::Unchecked("this build fetches nothing".to_owned());
        self.resolver.as_ref().map_or_else(unchecked, |resolver| resolver.verify(request, keys))
    }

    pub(crate) fn at_hand(&self, request: &Request) -> Result<Artifact, ResolveError> {
        if let Some(Some(artifact)) = self.earlier.get(request) {
            return Ok(artifact);
        }
        self.results
            .get(request)
            .unwrap_or_else(|| Err(ResolveError::Failed(format!("{} is not fetched", request.source))))
    }

    pub(crate) fn has_failures(&self) -> bool {
        self.results.has_any(Result::is_err)
    }

    pub(crate) fn forget_failures(&self) {
        self.results.forget(Result::is_err);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
