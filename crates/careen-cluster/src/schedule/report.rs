//! What a settled cluster comes to: output, failures and warnings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Cluster, Wanted};
use crate::front_end::Outcome;
use crate::{
    Cause, Failure, Key, Object, Output, PlanError, ReleaseSummary, Resource, Scopes, SourceSummary,
    UsedVersion, Verification, Warning, versions,
};

/// What a cluster renders: its selected producers' output, with the failures and warnings.
#[derive(Debug, Default)]
pub struct Build {
    /// The entry folder.
    pub entry: String,
    /// In a comparison with a plan, the producer that is taken to sync the entry folder, if nothing renders one.
    pub implied_root: Option<Producer>,
    /// The versions that it was rendered with. There are none if the entry folder fails.
    pub versions: Vec<UsedVersion>,
    /// The selected producers, by kind, namespace and name.
    pub producers: Vec<Producer>,
    /// What does not render. Faults of an object's own come before those that only say what is missing.
    pub failures: Vec<Failure>,
    /// What is worth saying, and fails nothing.
    pub warnings: Vec<Warning>,
    /// The signatures that objects ask for. None has been checked.
    pub verifications: BTreeMap<Key, Verification>,
    /// Each source of the cluster, with the selected producers that read it.
    pub sources: BTreeMap<SourceSummary, Vec<Key>>,
}

/// One producer of a [`Build`], with what it renders.
#[derive(Debug, Clone)]
pub struct Producer {
    /// Its own object.
    pub resource: Arc<Resource>,
    /// What it renders. `None` if it failed, or was skipped for want of credentials.
    pub output: Option<Arc<Output>>,
    /// Its release and chart, if it renders one.
    pub release: Option<ReleaseSummary>,
    /// The producer that renders this one, unless the entry folder has it.
    pub parent: Option<Key>,
    /// The producers that must be ready before it is applied.
    pub depends_on: Vec<Key>,
    /// Whether it is a root that nothing renders, and that is only taken to sync the entry folder.
    pub is_implied: bool,
    pub(super) outcome: Arc<Outcome>,
}

impl Producer {
    /// Whether it applies `object`, which it renders, only where no other producer has.
    pub fn yields_to_others(&self, object: &Object) -> bool {
        self.outcome.job.as_ref().is_ok_and(|job| job.yields_to_others(object))
    }

    /// Whether it substitutes variables in `object`, which it renders.
    pub fn substitutes_in(&self, object: &Object) -> bool {
        self.outcome.job.as_ref().is_ok_and(|job| job.substitutes_in(object))
    }

    /// Whether `object`, which it renders, is a hook that is made only to run.
    pub fn is_hook(&self, object: &Object) -> bool {
        self.outcome.job.as_ref().is_ok_and(|job| job.is_hook(object))
    }
}

impl Build {
    /// What the producers rendered, in their order. It lacks the part of any that failed.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.producers.iter().flat_map(|producer| &producer.output).flat_map(|output| &output.objects)
    }

    /// Gives each object the namespace that it lands in, and takes it from one that is cluster-scoped.
    pub fn fill_in_namespaces(&mut self, scopes: &Scopes) {
        for output in self.producers.iter_mut().flat_map(|producer| &mut producer.output) {
            let mut objects = output.objects.clone();
            for object in &mut objects {
                let namespace = scopes.address(output, &object.value).id.namespace;
                let metadata = &object.value["metadata"];
                if metadata.as_map().is_none()
                    || metadata["namespace"].as_str().unwrap_or_default() == namespace
                {
                    continue;
                }
                let mut metadata = metadata.clone();
                if namespace.is_empty() {
                    metadata.make_map().remove("namespace");
                } else {
                    metadata.make_map().insert("namespace", namespace);
                }
                object.value.make_map().insert("metadata", metadata);
            }
            Arc::make_mut(output).objects = objects;
        }
    }

    /// The build of a cluster that fails as a whole.
    pub fn failed(cause: Cause) -> Self {
        Self { failures: vec![Failure { object: None, location: None, cause }], ..Self::default() }
    }
}

impl Cause {
    /// The object whose absence this is, if it is one.
    pub fn missing(&self) -> Option<&Key> {
        match self {
            Self::Plan(PlanError::Missing(key)) | Self::MissingDependency(key) => Some(key),
            _ => None,
        }
    }
}

impl Cluster<'_> {
    pub(crate) fn report(&self, wanted: Wanted<'_>) -> Build {
        let mut build = Build {
            entry: self.entry_path.clone(),
            versions: versions::used_by(&*self.tool, self.settings),
            ..Build::default()
        };
        let mut failures = self.dependency_failures(wanted);
        let mut warnings = BTreeSet::new();
        let mut unknown = BTreeSet::new();
        for (producer, node) in self.counted(wanted) {
            let about = |message: String| Warning::About(producer.key.clone(), message);
            let result = self.result_of(node);
            match result {
                Err(reason) if self.renderer.settings.excuses(reason) => {
                    warnings.insert(about(format!("skipped for want of credentials: {reason}")));
                }
                Err(cause) => failures.push(Failure::of(producer, cause.clone())),
                Ok(output) => failures.extend(output.error.clone().map(|cause| Failure::of(producer, cause))),
            }
            unknown.extend(node.missing.unknown.iter().cloned());
            if wanted(producer) {
                warnings.extend(node.outcome.warnings.iter().cloned().map(about));
                let release = node.outcome.job.as_ref().ok().and_then(|job| job.release());
                build.producers.push(Producer {
                    resource: Arc::clone(producer),
                    output: result.ok().cloned(),
                    release,
                    parent: self.store.parent_of(&producer.key).cloned(),
                    depends_on: self.tool.dependencies(producer).unwrap_or_default(),
                    is_implied: false,
                    outcome: Arc::clone(&node.outcome),
                });
            }
        }
        if !unknown.is_empty() {
            warnings.insert(Warning::Unknown(unknown.into_iter().collect()));
        }
        let failed = self.failed_optional_releases(wanted);
        if !failed.is_empty() {
            warnings.insert(Warning::FailedOptionalReleases(failed));
        }
        build.warnings = warnings.into_iter().collect();

        for resource in self.store.all() {
            if let Some(verification) = self.tool.verification(resource, self.plan_context()) {
                build.verifications.insert(resource.key.clone(), verification);
            }
            for source in self.renderer.front_end().sources(resource, &self.store) {
                let readers = build.sources.entry(source).or_default();
                let is_reader = resource.key.kind.is_producer() && wanted(resource);
                if is_reader && readers.last() != Some(&resource.key) {
                    readers.push(resource.key.clone());
                }
            }
        }
        failures.sort_by(|a, b| (a.cause.missing(), &a.object).cmp(&(b.cause.missing(), &b.object)));
        build.failures = failures;
        build
    }

    pub(crate) fn implied_root(&self) -> Option<Producer> {
        let side = crate::apply::Side::of(self);
        let root = side.root();
        if !root.is_implied {
            return None;
        }
        Some(Producer {
            resource: root.resource,
            output: Some(self.tool.output_of_root(&side).unwrap_or_else(|| Arc::clone(&self.entry))),
            release: None,
            parent: None,
            depends_on: Vec::new(),
            is_implied: true,
            outcome: Arc::clone(&self.entry_outcome),
        })
    }

    /// The releases that were rendered only for what they might hold, and failed.
    fn failed_optional_releases(&self, wanted: Wanted<'_>) -> Vec<Key> {
        let mut failed = Vec::new();
        for producer in self.store.producers() {
            if producer.info.is_late && !wanted(producer) && self.has_failed(&producer.key) {
                failed.push(producer.key.clone());
            }
        }
        failed
    }
}
