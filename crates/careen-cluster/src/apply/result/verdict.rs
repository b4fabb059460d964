//! How each producer ends, and whose fault it is if it is not ready.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Problem, ProblemKind};
use crate::apply::ApplyRules;
use crate::apply::simulation::Simulation;
use crate::{Cause, Key};

/// What its controller will say of a producer once nothing changes any more.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    /// It has applied its objects.
    Ready,
    /// It is not ready, by its own fault.
    Failed,
    /// It never gets its turn, because of this producer. That one may not exist, or be suspended.
    Blocked(Key),
    /// It is suspended, and does not reconcile.
    Suspended,
    /// careen could not render it, for a reason that the cluster may not have.
    Unknown,
}

/// How one producer ends, and why.
#[derive(Debug, Clone)]
pub struct Verdict {
    /// What its controller will say of it.
    pub status: Status,
    /// Its failures and warnings.
    pub problems: Vec<Problem>,
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// The verdict of each producer in the cluster.
    pub(in crate::apply) fn verdicts(&self) -> BTreeMap<Key, Verdict> {
        let mut verdicts = BTreeMap::new();
        for (key, producer) in &self.producers {
            let status = producer.status.clone().unwrap_or(Status::Ready);
            let mut problems = producer.problems.clone();
            // A producer that stops early repeats what it has found, to tell of every mistake at once.
            let mut seen = foldhash::HashSet::default();
            problems.retain(|problem| seen.insert(problem.to_string()));
            verdicts.insert(key.clone(), Verdict { status, problems });
        }
        verdicts
    }
}

/// Names, in each blocked verdict, the producer at the end of its chain, and reports cycles of dependencies.
///
/// `waits_for` gives the next in the chain for a producer that has no verdict.
pub(in crate::apply) fn trace_blockers<'k>(
    verdicts: &mut BTreeMap<Key, Verdict>,
    waits_for: impl Fn(&Key) -> Option<&'k Key>,
) {
    let mut culprits = HashMap::<Key, Key>::default();
    let mut cycles = Vec::new();
    for (start, _) in verdicts.iter().filter(|(_, verdict)| matches!(verdict.status, Status::Blocked(_))) {
        let mut chain = Vec::<&Key>::new();
        let mut positions = HashMap::default();
        let mut key = start;
        let culprit = loop {
            if let Some(known) = culprits.get(key) {
                break known.clone();
            }
            if let Some(position) = positions.insert(key, chain.len()) {
                let mut cycle: Vec<Key> = chain[position..].iter().copied().cloned().collect();
                cycle.push(key.clone());
                cycles.push(cycle);
                break key.clone();
            }
            let verdict = verdicts.get(key);
            let next = match verdict.map(|verdict| &verdict.status) {
                Some(Status::Blocked(next)) => Some(next),
                Some(_) => None,
                None => waits_for(key),
            };
            let Some(next) = next else { break key.clone() };
            // One whose dependency is missing or suspended has the problem itself.
            let is_own_fault = |problem: &Problem| {
                matches!(
                    problem.kind,
                    ProblemKind::NeverReady | ProblemKind::Render(Cause::MissingDependency(_))
                )
            };
            if verdict.is_some_and(|verdict| verdict.problems.iter().any(is_own_fault)) {
                break key.clone();
            }
            chain.push(key);
            key = next;
        };
        for key in chain {
            culprits.insert(key.clone(), culprit.clone());
        }
    }
    for (key, culprit) in culprits {
        if key != culprit
            && let Some(verdict) = verdicts.get_mut(&key)
        {
            verdict.status = Status::Blocked(culprit);
        }
    }
    for cycle in cycles {
        if let Some(verdict) = verdicts.get_mut(&cycle[0]) {
            let cause = Cause::DependencyCycle(cycle);
            verdict.problems.push(Problem::failure(ProblemKind::Render(cause), String::new()));
        }
    }
}
