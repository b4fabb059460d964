//! Follows a producer's references, to make the [`Job`](super::Job) that renders it.

use std::sync::Arc;

use crate::front_end::AnyJob;
use crate::sources::Fetches;
use crate::{Key, PlanError, Repository, Resource, ResourceKind, Resources, Secrets, Settings};

/// All that a plan may consult.
#[derive(Clone, Copy)]
pub struct PlanContext<'a> {
    pub resources: &'a dyn Resources,
    pub repository: &'a Repository,

    pub settings: &'a Settings,
    pub secrets: &'a Secrets,
    pub fetches: &'a Fetches,
}

/// A producer's job, and what was missing on the way to it.
pub struct Planned {
    pub job: Result<AnyJob, PlanError>,
    pub missing: MissingInputs,
}

/// Finds the objects that a producer refers to, and notes those that are not there.
pub struct Planner<'a> {
    pub context: PlanContext<'a>,
    pub missing: MissingInputs,
}

/// What a plan looked for and did not find in full.
#[derive(Debug, Default, Clone)]
pub struct MissingInputs {
    /// Whether something was absent that a chart might yet render.
    pub absent: bool,
    /// The Secrets and ConfigMaps that placeholders stand for.
    pub unknown: Vec<Key>,
}

impl<'a> Planner<'a> {
    pub fn new(context: PlanContext<'a>) -> Self {
        Self { context, missing: MissingInputs::default() }
    }

    /// The repository seldom shows how another cluster was set up, so the entry folder's cluster stands in
    /// for what that one lacks.
    pub fn find(&self, key: &Key) -> Option<Arc<Resource>> {
        let resources = self.context.resources;
        match resources.get(key) {
            None if !key.cluster.is_empty() => resources.get(&key.in_entry_cluster()),
            found => found,
        }
    }

    /// The objects of one kind that [`Self::find`] gives in the namespace and cluster of `beside`.
    pub fn list(&self, kind: ResourceKind, beside: &Key) -> Vec<Arc<Resource>> {
        let mut found = self.context.resources.list(kind, &beside.namespace);
        found.retain(|resource| {
            let Key { cluster, name, .. } = &resource.key;
            *cluster == beside.cluster
                || (cluster.is_empty()
                    && self.context.resources.get(&beside.sibling(kind, name.clone())).is_none())
        });
        found
    }

    pub fn require(&mut self, key: &Key) -> Result<Arc<Resource>, PlanError> {
        self.find(key).ok_or_else(|| {
            self.missing.absent = true;
            PlanError::Missing(key.clone())
        })
    }

    /// A ConfigMap or Secret that variables or values are read from.
    pub fn input(&mut self, key: Key, optional: bool) -> Result<Option<Arc<Resource>>, PlanError> {
        if !key.kind.holds_data() {
            return Err(PlanError::Invalid(format!("{key} is neither a ConfigMap nor a Secret")));
        }
        let found = match self.require(&key) {
            Ok(found) => found,
            Err(_) if optional => return Ok(None),
            Err(_) if self.context.settings.allow_missing.contains(&key.kind) => {
                Arc::new(Resource::unknown(key.clone(), Vec::new()))
            }
            Err(missing) => return Err(missing),
        };
        if found.is_unknown() {
            self.missing.unknown.push(key);
        }
        Ok(Some(found))
    }
}
