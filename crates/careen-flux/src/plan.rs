//! Follows a producer's references, to make the [`Job`](crate::kinds::Job) that renders it.

use std::sync::Arc;

use crate::controllers::Controllers;
use crate::source::{Fetches, OwnSources};
use crate::{Key, Kind, Repository, Resource, Resources, Secrets, Settings, Unmet};

/// All that a plan may consult.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub resources: &'a dyn Resources,
    pub repository: &'a Repository,
    pub own_sources: &'a OwnSources,
    pub controllers: &'a Controllers,
    pub settings: &'a Settings,
    pub secrets: &'a Secrets,
    pub fetches: &'a Fetches,
}

pub(crate) struct Planner<'a> {
    pub around: Surroundings<'a>,
    pub gaps: Gaps,
}

/// What a plan looked for and did not find in full.
#[derive(Debug, Default, Clone)]
pub(crate) struct Gaps {
    /// Whether something was absent that a chart might yet render.
    pub absent: bool,
    /// The Secrets and ConfigMaps that placeholders stand for.
    pub unknown: Vec<Key>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(around: Surroundings<'a>) -> Self {
        Self { around, gaps: Gaps::default() }
    }

    pub(crate) fn require(&mut self, key: &Key) -> Result<Arc<Resource>, Unmet> {
        self.around.resources.get(key).ok_or_else(|| {
            self.gaps.absent = true;
            Unmet::Missing(key.clone())
        })
    }

    /// A ConfigMap or Secret that variables or values are read from.
    pub(crate) fn input(&mut self, key: Key, optional: bool) -> Result<Option<Arc<Resource>>, Unmet> {
        if !matches!(key.kind, Kind::ConfigMap | Kind::Secret) {
            return Err(Unmet::Invalid(format!("{key} is neither a ConfigMap nor a Secret")));
        }
        let found = match self.require(&key) {
            Ok(found) => found,
            Err(_) if optional => return Ok(None),
            Err(_) if self.around.settings.allow_missing.contains(&key.kind) => {
                Arc::new(Resource::unknown(key.clone(), Vec::new()))
            }
            Err(missing) => return Err(missing),
        };
        if found.is_unknown() {
            self.gaps.unknown.push(key);
        }
        Ok(Some(found))
    }
}
