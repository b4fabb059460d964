//! The repository applied to an empty cluster: each producer's verdict.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use careen_server::Schemas;
use rayon::prelude::*;

use super::verdict::trace_blockers;
use super::{Status, Verdict};
use crate::apply::assumptions::{Lack, lacks_data};
use crate::apply::simulation::{Phase, Simulation, new_server};
use crate::apply::{ApplyRules, Scopes, Side};
use crate::{Cause, Key, Output, Resource};

/// What a first install of a repository comes to.
#[derive(Debug)]
pub struct Installation {
    /// One for each producer that is rendered, whether or not it reaches the cluster.
    pub verdicts: BTreeMap<Key, Verdict>,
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
            self.excuse_the_innocent(&mut verdicts);
        }
        trace_blockers(&mut verdicts, |_| None);
        Ok(verdicts)
    }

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

    /// No controller looks at what a blocked producer renders. Its mistakes are reported all the same.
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
        let judge =
            |(key, verdict): (&Key, &mut Verdict)| match (self.side.resource(key), self.side.settled(key)) {
                (Some(resource), Some(Ok(_))) if resource.info.is_suspended => {}
                (Some(resource), Some(Ok(output))) => verdict.problems.extend(R::judge_unapplied(
                    self,
                    &self.sender(resource),
                    resource,
                    output,
                )),
                (_, Some(Err(cause))) => verdict.problems.extend(self.stop_for(key, cause.clone()).problems),
                _ => {}
            };
        self.side
            .renderer()
            .pool()?
            .install(|| verdicts.par_iter_mut().filter(|(_, verdict)| is_blocked(verdict)).for_each(judge));
        Ok(())
    }

    /// One failure must not make errors in other files. A producer that lacks what a failed one makes, or
    /// may have made, is blocked by that one.
    fn excuse_the_innocent(&self, verdicts: &mut BTreeMap<Key, Verdict>) {
        let mut suspects = Vec::new();
        for producer in self.side.producers().filter(|producer| !producer.info.is_late) {
            if let Some(Err(cause)) = self.side.settled(&producer.key)
                && (cause.missing().is_none() || lacks_data(cause))
            {
                suspects.push(Suspect { resource: producer, cause, output: Default::default() });
            }
        }
        for (key, verdict) in verdicts.iter_mut() {
            let mut culprit = None;
            verdict.problems.retain(|problem| {
                let Some(missing) = problem.cause().and_then(Cause::missing) else { return true };
                let provider = self.side.provider(&Lack::Input(missing.clone()), self.scopes);
                let suspect = || suspects.iter().find(|suspect| self.may_have_made(suspect, missing, key));
                let found = match provider {
                    Some(provider) => Some(Status::Blocked(provider.producer.clone())),
                    None => suspect().map(Suspect::status_of_its_victim),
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

    fn may_have_made(&self, suspect: &Suspect<'_>, missing: &Key, needer: &Key) -> bool {
        let is_data = missing.kind.holds_data();
        // Two that each lack a ConfigMap would otherwise excuse each other.
        let is_itself_suspect = self.side.settled(needer).is_some_and(|result| result.is_err_and(lacks_data));
        if suspect.resource.key == *needer || (is_data && is_itself_suspect && lacks_data(suspect.cause)) {
            return false;
        }
        let Some(output) = suspect.output.get_or_init(|| self.side.render_leniently(suspect.resource)) else {
            return true;
        };
        output.resources.iter().any(|made| {
            let leads_further = made.key.kind.is_producer() && (is_data || !made.info.is_late);
            made.key == *missing || leads_further
        })
    }
}

/// A producer that does not render, so that what it would make is missing for others.
struct Suspect<'a> {
    resource: &'a Resource,
    cause: &'a Cause,
    /// What it renders with placeholders for what it lacks, if that is all that is wrong.
    output: std::cell::OnceCell<Option<Arc<Output>>>,
}

impl Suspect<'_> {
    fn status_of_its_victim(&self) -> Status {
        if self.cause.is_unknowable() { Status::Unknown } else { Status::Blocked(self.resource.key.clone()) }
    }
}
