//! What a settled cluster comes to: output, failures and warnings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Cluster, Wanted};
use crate::apply::markers::{self, Markers};
use crate::kinds::Job;
use crate::outcome::Outcome;
use crate::plan::Planner;
use crate::{
    Cause, Failure, Key, Kind, Object, Output, ReleaseSummary, Resource, Resources, Unmet, Verification,
    Warning,
};

#[derive(Debug, Default)]
pub struct Build {
    /// The entry folder.
    pub entry: String,
    /// In a comparison with a plan, the Kustomization that is taken to sync the entry folder, if nothing renders one.
    pub implied_root: Option<Producer>,
    /// The selected producers, by kind, namespace and name.
    pub producers: Vec<Producer>,
    /// Faults of an object's own come before those that only say what is missing.
    pub failures: Vec<Failure>,
    pub warnings: Vec<Warning>,
    /// What each object with a `spec.verify` asks for. None of it has been checked.
    pub verifications: BTreeMap<Key, Verification>,
}

#[derive(Debug, Clone)]
pub struct Producer {
    pub resource: Arc<Resource>,
    /// `None` if it failed, or was skipped for want of credentials.
    pub output: Option<Arc<Output>>,
    pub release: Option<ReleaseSummary>,
    /// The producer that renders this one, unless the entry folder has it.
    pub parent: Option<Key>,
    pub(super) outcome: Arc<Outcome>,
}

impl Producer {
    /// Whether it is a root that nothing renders, and that is only taken to sync the entry folder.
    pub fn is_implied(&self) -> bool {
        self.resource.location.is_none() && self.resource.key.kind == Kind::Kustomization
    }

    /// Whether it applies `object`, which it renders, only where no other producer has.
    pub fn yields_to_others(&self, object: &Object) -> bool {
        match self.resource.key.kind {
            // Charts often bring the same CRD.
            Kind::HelmRelease => careen_kube::is_crd(&object.value),
            kind => Markers::of(kind).only_creates(&object.value),
        }
    }

    /// Whether it substitutes variables in `object`, which it renders.
    pub fn substitutes_in(&self, object: &Object) -> bool {
        !self.resource.value["spec"]["postBuild"].is_null() && !markers::forbids_substitution(&object.value)
    }

    /// Whether `object`, which it renders, is a hook that is made only to run.
    pub fn is_hook(&self, object: &Object) -> bool {
        self.release.is_some() && markers::is_hook(&object.value)
    }

    /// The targets of its `dependsOn`.
    pub fn depends_on(&self) -> Vec<Key> {
        super::depends_on::dependencies(&self.resource).unwrap_or_default()
    }
}

impl Build {
    /// What the producers rendered, in their order. It lacks the part of any that failed.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.producers.iter().flat_map(|producer| &producer.output).flat_map(|output| &output.objects)
    }

    pub(crate) fn failed(cause: Cause) -> Self {
        Self { failures: vec![Failure { object: None, location: None, cause }], ..Self::default() }
    }
}

impl Cause {
    /// The object whose absence this is, if it is one.
    pub fn missing(&self) -> Option<&Key> {
        match self {
            Self::Unmet(Unmet::Missing(key)) | Self::MissingDependency(key) => Some(key),
            _ => None,
        }
    }
}

impl Cluster<'_> {
    pub(crate) fn report(&self, wanted: Wanted<'_>) -> Build {
        let mut build = Build { entry: self.entry_path.clone(), ..Build::default() };
        let mut faults = self.dependency_faults(wanted);
        let (mut warnings, mut unknown) = (BTreeSet::new(), BTreeSet::new());
        for (producer, node) in self.counted(wanted) {
            let about = |message: String| Warning::About(producer.key.clone(), message);
            let result = self.result_of(node);
            match result {
                Err(reason) if self.renderer.settings.excuses(reason) => {
                    warnings.insert(about(format!("skipped for want of credentials: {reason}")));
                }
                Err(cause) => faults.push((producer.key.clone(), cause.clone())),
                Ok(_) => {}
            }
            unknown.extend(node.gaps.unknown.iter().cloned());
            if wanted(producer) {
                warnings.extend(node.outcome.warnings.iter().cloned().map(about));
                let release =
                    if let Ok(Job::Release(job)) = &node.outcome.job { Some(job.summary()) } else { None };
                build.producers.push(Producer {
                    resource: Arc::clone(producer),
                    output: result.ok().cloned(),
                    release,
                    parent: self.store.parent_of(&producer.key).cloned(),
                    outcome: Arc::clone(&node.outcome),
                });
            }
        }
        warnings.extend((!unknown.is_empty()).then(|| Warning::Unknown(unknown.into_iter().collect())));
        warnings.extend(self.unconsulted(wanted));
        build.warnings = warnings.into_iter().collect();
        let mut planner = Planner::new(self.surroundings());
        let to_verify =
            |resource: &Arc<Resource>| Some((resource.key.clone(), planner.verification(resource)?));
        build.verifications = self.store.all().filter_map(to_verify).collect();

        faults.sort_by(|(a, a_cause), (b, b_cause)| (a_cause.missing(), a).cmp(&(b_cause.missing(), b)));
        let located = faults.into_iter().map(|(key, cause)| Failure {
            location: self.store.get(&key).and_then(|found| found.location.clone()),
            object: Some(key),
            cause,
        });
        build.failures = located.collect();
        build
    }

    pub(crate) fn implied_root(&self) -> Option<Producer> {
        let root = crate::apply::Side::of(self).root();
        root.is_implied.then(|| Producer {
            resource: root.resource,
            output: Some(Arc::clone(&self.entry)),
            release: None,
            parent: None,
            outcome: Arc::clone(&self.entry_outcome),
        })
    }

    /// Releases that were rendered only for what they might hold, and failed.
    fn unconsulted(&self, wanted: Wanted<'_>) -> Option<Warning> {
        let is_unasked =
            |producer: &&Arc<Resource>| producer.key.kind == Kind::HelmRelease && !wanted(producer);
        let has_failed =
            |key: &&Key| self.nodes.get(key).is_some_and(|node| node.outcome.result(false).is_err());
        let failed: Vec<Key> = self
            .store
            .producers()
            .filter(is_unasked)
            .map(|producer| &producer.key)
            .filter(has_failed)
            .cloned()
            .collect();
        (!failed.is_empty()).then_some(Warning::Unconsulted(failed))
    }
}
