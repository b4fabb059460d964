//! The producers that are not ready after the merge.

use careen_cluster::{Cause, Comparison, Key, Problem, ProblemKind, Status, Unready};

use super::Parent;
use super::destinations::Destinations;

/// A producer that will be failed or blocked, or that careen could not render.
#[derive(Debug)]
pub struct Failure {
    /// The producer.
    pub parent: Parent,
    /// What becomes of it: `Failed`, `Blocked` or `Unknown`.
    pub status: Status,
    /// Whether the change brings it about. An old one is the same in the base.
    pub is_new: bool,
    /// Whether it has a fault of its own, and is not only waiting for another or for a suspension to end.
    pub is_at_fault: bool,
    /// What is wrong, in full and perhaps in several lines.
    pub message: String,
    /// The same without the files that led this producer to the fault, so that all that share a fault have the same.
    pub root_message: String,
}

impl Failure {
    /// Whether the change should not be merged for it.
    pub fn counts(&self) -> bool {
        self.is_new && self.is_at_fault
    }

    /// The producer at the end of the chain that it waits for, if it is blocked.
    pub fn blocked_by(&self) -> Option<&Key> {
        if let Status::Blocked(culprit) = &self.status { Some(culprit) } else { None }
    }

    /// The word that reports use for the status.
    pub fn status_name(&self) -> &'static str {
        match self.status {
            Status::Blocked(_) => "blocked",
            Status::Unknown => "unknown",
            Status::Failed | Status::Ready | Status::Suspended => "failed",
        }
    }
}

/// Every failure after the merge. Those that count come first, so that a cause stands before all that it
/// stops.
pub(super) fn of(comparison: &Comparison, masked: &dyn Fn(&str) -> String) -> Vec<Failure> {
    let destinations = Destinations::of(comparison);
    let mut failures = Vec::new();
    for unready in comparison.plan.iter().flat_map(|plan| &plan.unready) {
        failures.push(of_unready(unready, &destinations, masked));
    }
    // Without a plan, all that is known is what does not render. No plan covers a cluster that fails as a whole.
    for failure in &comparison.after.failures {
        let message = masked(&failure.cause.to_string());
        let is_told = || failures.iter().any(|known: &Failure| known.message == message);
        if comparison.plan.is_some() && (failure.object.is_some() || is_told()) {
            continue;
        }
        let Some(key) = failure.object.clone().or_else(|| comparison.entry_key.clone()) else { continue };
        failures.push(Failure {
            parent: Parent {
                key: masked_key(&key, masked),
                path: String::new(),
                destination: key.cluster.clone(),
            },
            status: status_of(&failure.cause),
            is_new: comparison.before.failures.iter().all(|old| old.object != failure.object),
            is_at_fault: true,
            root_message: masked(&failure.cause.at_its_root().to_string()),
            message,
        });
    }
    failures.sort_by_key(|failure| {
        (!failure.counts(), !failure.is_new, matches!(failure.status, Status::Blocked(_)))
    });
    failures
}

fn status_of(cause: &Cause) -> Status {
    match cause {
        Cause::MissingDependency(key) => Status::Blocked(key.clone()),
        _ if cause.is_unknowable() => Status::Unknown,
        _ => Status::Failed,
    }
}

fn masked_key(key: &Key, masked: &dyn Fn(&str) -> String) -> Key {
    Key::new(key.kind, masked(&key.namespace), masked(&key.name)).in_cluster(&key.cluster)
}

fn of_unready(unready: &Unready, destinations: &Destinations, masked: &dyn Fn(&str) -> String) -> Failure {
    let problems = &unready.verdict.problems;
    // Where careen cannot tell, a warning is all that there is.
    let is_telling = |problem: &&Problem| problem.fails || unready.verdict.status == Status::Unknown;
    let mut lines = Vec::from_iter(problems.iter().filter(is_telling).map(Problem::to_string));
    let mut status = unready.verdict.status.clone();
    if let Status::Blocked(culprit) = &mut status {
        if lines.is_empty() {
            lines.push(format!("it waits for {culprit}"));
        }
        *culprit = masked_key(culprit, masked);
    }
    let message = lines.join("\n");
    let mut root_message = message.clone();
    for cause in problems.iter().filter_map(Problem::cause) {
        root_message = root_message.replace(&cause.to_string(), &cause.at_its_root().to_string());
    }
    let is_own_fault = |problem: &Problem| problem.fails && !matches!(problem.kind, ProblemKind::NeverReady);
    Failure {
        parent: Parent::of(&unready.producer, &destinations.of_producer(&unready.producer), masked),
        status,
        is_new: unready.is_new,
        is_at_fault: problems.iter().any(is_own_fault),
        message: masked(&message),
        root_message: masked(&root_message),
    }
}

/// A line for each failure of the base that is gone.
pub(super) fn mended(comparison: &Comparison) -> Vec<String> {
    let note = |what: String| {
        format!("this change mends a failure in the base: {}", what.lines().next().unwrap_or_default())
    };
    let mut notes = Vec::new();
    for old in comparison.plan.iter().flat_map(|plan| &plan.mended) {
        if let Some(problem) = old.verdict.problems.iter().find(|problem| problem.fails) {
            notes.push(note(format!("{}: {problem}", old.producer.key)));
        }
    }
    for old in &comparison.before.failures {
        let is_planned = comparison.plan.is_some() && old.object.is_some();
        if !is_planned && comparison.after.failures.iter().all(|new| new.object != old.object) {
            notes.push(note(old.to_string()));
        }
    }
    notes
}
