//! The remote bases and files that kustomizations name, fetched with the run's other sources.

use std::sync::Arc;

use careen_files::source::{Artifact, Request, ResolveError, Resolver, Source};

use super::Fetches;
use crate::{Renderer, Secrets};

pub(crate) struct RemoteBases {
    fetches: Arc<Fetches>,
    secrets: Arc<Secrets>,
    /// An altered render may name an address that nobody wrote, so it gets only what is at hand.
    is_altered: bool,
    /// Flux forbids a base by hiding the folder that git clones into, so a file by URL still loads.
    allows_git: bool,
}

impl RemoteBases {
    pub(crate) fn of(renderer: &Renderer, is_altered: bool, allows_git: bool) -> Arc<dyn Resolver> {
        Arc::new(Self {
            fetches: Arc::clone(&renderer.fetches),
            secrets: Arc::clone(&renderer.secrets),
            is_altered,
            allows_git,
        })
    }
}

impl Resolver for RemoteBases {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        if !self.allows_git && matches!(request.source, Source::Git { .. }) {
            let why = "is a remote base, which the cluster's Flux refuses by --no-remote-bases";
            return Err(ResolveError::Broken(format!("{} {why}", request.source)));
        }
        // Substitution can put a secret into `spec.components`, and so into an address.
        if self.secrets.is_in_address(&request.source) {
            return Err(ResolveError::Failed(
                "a remote address holds secret text, so it is not fetched".to_owned(),
            ));
        }
        if self.is_altered { self.fetches.at_hand(request) } else { self.fetches.get(request) }
    }
}
