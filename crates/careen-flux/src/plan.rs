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

    /// The repository seldom shows how another cluster was set up, so the entry folder's cluster stands in
    /// for what that one lacks.
    pub(crate) fn find(&self, key: &Key) -> Option<Arc<Resource>> {
        let resources = self.around.resources;
        match resources.get(key) {
            None if !key.cluster.is_empty() => resources.get(&key.in_entry_cluster()),
            found => found,
        }
    }

    /// The objects of one kind that [`Self::find`] gives in the namespace and cluster of `beside`.
    pub(crate) fn list(&self, kind: Kind, beside: &Key) -> Vec<Arc<Resource>> {
        let mut found = self.around.resources.list(kind, &beside.namespace);
        found.retain(|resource| {
            let Key { cluster, name, .. } = &resource.key;
            *cluster == beside.cluster
                || (cluster.is_empty()
                    && self.around.resources.get(&beside.sibling(kind, name.clone())).is_none())
        });
        found
    }

    pub(crate) fn require(&mut self, key: &Key) -> Result<Arc<Resource>, Unmet> {
        self.find(key).ok_or_else(|| {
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
