//! Remote sources, each resolved once however many ask.

use std::sync::Arc;

use careen_files::Memo;
use careen_files::source::{Artifact, Request, ResolveError, Resolver, Signature};

use crate::error::contained;

/// One run's remote sources.
#[derive(Default)]
pub struct Fetches {
    pub(crate) resolver: Option<Arc<dyn Resolver>>,
    results: Memo<Request, Result<Artifact, ResolveError>>,
}

impl Fetches {
    pub(crate) fn new(resolver: Arc<dyn Resolver>) -> Self {
        Self { resolver: Some(resolver), results: Memo::default() }
    }

    /// The artifact of `request`, which is fetched the first time that anything asks.
    pub fn get(&self, request: &Request) -> Result<Artifact, ResolveError> {
        self.results.get_or_make(request, || match &self.resolver {
            Some(resolver) => {
                contained(|| resolver.resolve(request), |bug| ResolveError::Failed(bug.to_string()))
            }
            None => Err(ResolveError::Failed(format!(
                "{} is not under [sources], and this build fetches nothing",
                request.source
            ))),
        })
    }

    pub(crate) fn verify(&self, request: &Request, keys: &[String]) -> Signature {
        let unchecked = || Signature::Unchecked("this build fetches nothing".to_owned());
        self.resolver.as_ref().map_or_else(unchecked, |resolver| resolver.verify(request, keys))
    }

    pub(crate) fn at_hand(&self, request: &Request) -> Result<Artifact, ResolveError> {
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
