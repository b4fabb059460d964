//! Follows a producer's references, to make the [`Job`](super::Job) that renders it.

use std::sync::Arc;

use crate::front_end::AnyJob;
use crate::sources::Fetches;
use crate::{Key, PlanError, Repository, Resource, ResourceKind, Resources, Secrets, Settings};

/// All that a plan may consult.
#[derive(Clone, Copy)]
pub struct PlanContext<'a> {
    /// Where references lead.
    pub resources: &'a dyn Resources,
    /// The state of the repository that is rendered.
    pub repository: &'a Repository,
    /// The settings of the run.
    pub settings: &'a Settings,
    /// The secret text that the run knows of.
    pub secrets: &'a Secrets,
    /// The fetches of the run.
    pub fetches: &'a Fetches,
}

/// A producer's job, and what was missing on the way to it.
pub struct Planned {
    /// The job, or why there is none.
    pub job: Result<AnyJob, PlanError>,
    /// What was looked for and not found in full.
    pub missing: MissingInputs,
}

/// Finds the objects that a producer refers to, and notes those that are not there.
pub struct Planner<'a> {
    /// What it may consult.
    pub context: PlanContext<'a>,
    /// What it has not found in full so far.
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
    /// A planner that has looked for nothing yet.
    pub fn new(context: PlanContext<'a>) -> Self {
        Self { context, missing: MissingInputs::default() }
    }

    /// The object called `key`, if there is one.
    ///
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

    /// The object called `key`. Its absence is an error, and is noted.
    pub fn require(&mut self, key: &Key) -> Result<Arc<Resource>, PlanError> {
        let Some(found) = self.find(key) else {
            self.missing.absent = true;
            return Err(PlanError::Missing(key.clone()));
        };
        Ok(found)
    }

    /// A ConfigMap or Secret that variables or values are read from, and that may be absent.
    pub fn optional_input(&mut self, key: Key) -> Result<Option<Arc<Resource>>, PlanError> {
        check_holds_data(&key)?;
        let Ok(found) = self.require(&key) else { return Ok(None) };
        if found.is_unknown() {
            self.missing.unknown.push(key);
        }
        Ok(Some(found))
    }

    /// A ConfigMap or Secret that variables or values are read from, and that must be there unless the
    /// settings allow it to be missing.
    pub fn required_input(&mut self, key: Key) -> Result<Arc<Resource>, PlanError> {
        check_holds_data(&key)?;
        let found = match self.require(&key) {
            Ok(found) => found,
            Err(_) if self.context.settings.allow_missing.contains(&key.kind) => {
                Arc::new(Resource::unknown(key.clone(), Vec::new()))
            }
            Err(missing) => return Err(missing),
        };
        if found.is_unknown() {
            self.missing.unknown.push(key);
        }
        Ok(found)
    }

    /// The input of a reference that says whether it is `optional`.
    pub fn input(&mut self, key: Key, optional: bool) -> Result<Option<Arc<Resource>>, PlanError> {
        if optional { self.optional_input(key) } else { self.required_input(key).map(Some) }
    }
}

fn check_holds_data(key: &Key) -> Result<(), PlanError> {
    if key.kind.holds_data() {
        Ok(())
    } else {
        Err(PlanError::Invalid(format!("{key} is neither a ConfigMap nor a Secret")))
    }
}
