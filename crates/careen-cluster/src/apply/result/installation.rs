//! The repository applied to an empty cluster: each producer's verdict.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use careen_server::Schemas;
use rayon::prelude::*;

use super::verdict::trace_blockers;
use super::{Problem, Status, Verdict};
use crate::apply::assumptions::{Lack, lacks_data};
use crate::apply::simulation::{Phase, Simulation, new_server};
use crate::apply::{ApplyRules, Scopes, Side};
use crate::{Cause, Key, Output, Resource};

/// What a first install of a repository comes to.
#[derive(Debug)]
pub struct Installation {
    /// One for each producer that is rendered, whether or not it reaches the cluster.
    pub verdicts: BTreeMap<Key, Verdict>,
    /// Which kinds are namespaced, by which an object's address is found.
    pub scopes: Scopes,
}

/// Applies the objects of `side` to an empty cluster, whose server knows `schemas` to begin with.
pub fn install<R: ApplyRules>(side: &Side<'_>, schemas: &Schemas) -> Result<Installation, Cause> {
    let server = new_server(side, schemas);
    let scopes = Scopes::new(server.clone(), side.objects());
    let wants = Mutex::default();
    let mut simulation = Simulation::<R>::empty(Phase::FirstInstall, side, server, &scopes, &wants);
    simulation.bootstrap()?;
    let verdicts = simulation.first_verdicts()?;
    drop(simulation);
    Ok(Installation { verdicts, scopes })
}

impl<R: ApplyRules> Simulation<'_, R> {
    fn first_verdicts(&mut self) -> Result<BTreeMap<Key, Verdict>, Cause> {
        let mut verdicts = self.verdicts();
        for producer in self.side.producers() {
            if !verdicts.contains_key(&producer.key) {
                let status = self.status_of_uncreated(&producer.key);
                verdicts.insert(producer.key.clone(), Verdict { status, problems: Vec::new() });
            }
        }
        self.judge_blocked(&mut verdicts)?;
        if !self.settings().self_contained {
            self.block_on_failed_providers(&mut verdicts);
        }
        trace_blockers(&mut verdicts, |_| None);
        Ok(verdicts)
    }

    /// The status of a producer that never reaches the cluster, by the nearest one above it that does.
    fn status_of_uncreated(&self, key: &Key) -> Status {
        let mut above = self.holds_up(key);
        while let Some(parent) = above {
            match self.producers.get(parent).map(|parent| &parent.status) {
                Some(Some(Status::Suspended)) => return Status::Suspended,
                Some(Some(Status::Failed | Status::Blocked(_))) => return Status::Blocked(parent.clone()),
                // A hook that does not run, or an upgrade, would have made it.
                Some(_) => break,
                None => above = self.holds_up(parent).filter(|next| *next != parent),
            }
        }
        Status::Unknown
    }

    /// Adds to each blocked verdict the mistakes in what its producer renders, at which no controller would look.
    fn judge_blocked(&mut self, verdicts: &mut BTreeMap<Key, Verdict>) -> Result<(), Cause> {
        let is_blocked = |verdict: &Verdict| matches!(verdict.status, Status::Blocked(_));
        if !verdicts.values().any(is_blocked) {
            return Ok(());
        }
        for (_, output) in self.side.outputs() {
            for crd in output.objects.iter().filter(|object| careen_kube::is_crd(&object.value)) {
                self.live.define(&output.cluster, &crd.value);
            }
        }
        let pool = self.side.renderer().pool()?;
        pool.install(|| {
            verdicts.par_iter_mut().for_each(|(key, verdict)| {
                if is_blocked(verdict) {
                    verdict.problems.extend(self.problems_of_unapplied(key));
                }
            });
        });
        Ok(())
    }

    fn problems_of_unapplied(&self, key: &Key) -> Vec<Problem> {
        match (self.side.resource(key), self.side.settled(key)) {
            (Some(resource), Some(Ok(output))) if !resource.info.is_suspended => {
                R::judge_unapplied(self, &self.sender(resource), resource, output)
            }
            (_, Some(Err(cause))) => self.stop_for(key, cause.clone()).problems,
            _ => Vec::new(),
        }
    }

    /// Reports a producer that lacks what a failed one makes, or may have made, as blocked by that one.
    ///
    /// One failure must not make errors in other files.
    fn block_on_failed_providers(&self, verdicts: &mut BTreeMap<Key, Verdict>) {
        let mut failed = Vec::new();
        for producer in self.side.producers().filter(|producer| !producer.info.is_late) {
            if let Some(Err(cause)) = self.side.settled(&producer.key)
                && (cause.missing().is_none() || lacks_data(cause))
            {
                failed.push(FailedProducer { resource: producer, cause, output: Default::default() });
            }
        }
        for (key, verdict) in verdicts.iter_mut() {
            let mut culprit = None;
            verdict.problems.retain(|problem| {
                let Some(missing) = problem.cause().and_then(Cause::missing) else { return true };
                let provider = self.side.provider(&Lack::Input(missing.clone()), self.scopes);
                let found = match provider {
                    Some(provider) => Some(Status::Blocked(provider.producer.clone())),
                    None => failed
                        .iter()
                        .find(|other| self.may_have_made(other, missing, key))
                        .map(FailedProducer::status_of_dependents),
                };
                let is_own = found.is_none();
                culprit = culprit.take().or(found);
                is_own
            });
            if let Some(status) = culprit {
                let waits_for_another =
                    matches!(&verdict.status, Status::Blocked(other) if self.side.resource(other).is_some());
                if !waits_for_another {
                    verdict.status = status;
                }
            }
        }
    }

    /// Whether `failed` would render `missing`, or a producer that might, if it rendered at all.
    fn may_have_made(&self, failed: &FailedProducer<'_>, missing: &Key, needer: &Key) -> bool {
        let is_data = missing.kind.holds_data();
        // Two that each lack a ConfigMap would otherwise excuse each other.
        let needer_lacks_data = self.side.settled(needer).is_some_and(|result| result.is_err_and(lacks_data));
        if failed.resource.key == *needer || (is_data && needer_lacks_data && lacks_data(failed.cause)) {
            return false;
        }
        let Some(output) = failed.output.get_or_init(|| self.side.render_leniently(failed.resource)) else {
            return true;
        };
        output.resources.iter().any(|made| {
            let leads_further = made.key.kind.is_producer() && (is_data || !made.info.is_late);
            made.key == *missing || leads_further
        })
    }
}

/// A producer that does not render, so that what it would make is missing for others.
struct FailedProducer<'a> {
    resource: &'a Resource,
    cause: &'a Cause,
    /// What it renders with placeholders for what it lacks, if that is all that is wrong.
    output: std::cell::OnceCell<Option<Arc<Output>>>,
}

impl FailedProducer<'_> {
    fn status_of_dependents(&self) -> Status {
        if self.cause.is_unknowable() { Status::Unknown } else { Status::Blocked(self.resource.key.clone()) }
    }
}
