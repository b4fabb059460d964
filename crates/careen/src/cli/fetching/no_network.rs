//! What stands for the network in a build without that feature: every fetch is refused.

use std::sync::Arc;

use careen::files::Store;
use careen::files::source::{Artifact, Request, ResolveError, Resolver};

use super::{FetchFlags, Preferences};

const REASON: &str = "this careen was built without the `network` feature";

pub(crate) struct Network;

impl Network {
    pub(super) fn new(_: &FetchFlags, _: &Preferences) -> Self {
        Self
    }

    pub(crate) fn resolver(&self) -> Arc<dyn Resolver> {
        Arc::new(Self)
    }

    pub(crate) fn uncached(&self) -> Arc<dyn Resolver> {
        Arc::new(Self)
    }

    pub(crate) fn renders(&self, _: u64) -> Option<Arc<dyn Store>> {
        None
    }

    pub(crate) fn helm_repository_url(&self, _: &str) -> Result<Option<&str>, ResolveError> {
        Ok(None)
    }

    pub(crate) fn cached(&self) -> Result<usize, &std::io::Error> {
        Ok(0)
    }
}

impl Resolver for Network {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        Err(ResolveError::Failed(format!("{}: {REASON}", request.source)))
    }
}
