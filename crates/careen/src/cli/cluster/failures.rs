//! A failed build in words: each root cause once, with the objects that it stops.

use careen::flux::{Cause, Failure, Kind, PlanError};
use careen::{Failures, Refusal};
use indexmap::{IndexMap, IndexSet};

use crate::cli::{diagnostic, output};

/// Objects named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

/// Fails with each root cause, if there is any.
pub(in crate::cli) fn check(failures: &Failures) -> Result<(), output::Failure> {
    if failures.is_empty() {
        return Ok(());
    }
    let mut by_cause = IndexMap::<String, Group<'_>>::new();
    let mut by_refusal = IndexMap::<&Refusal, Vec<&str>>::new();
    for cluster in &failures.clusters {
        let has_own_faults = cluster.renders.iter().any(|failure| failure.cause.missing().is_none());
        for failure in &cluster.renders {
            let group = by_cause.entry(failure.cause.at_its_root().to_string()).or_default();
            group.failures.push(failure);
            group.clusters.extend(cluster.name.as_deref());
            group.follows_faults |= has_own_faults;
        }
        for refusal in &cluster.refusals {
            by_refusal.entry(refusal).or_default().extend(cluster.name.as_deref());
        }
    }
    let mut errors = Vec::from_iter(by_cause.into_values().map(Group::describe));
    for (Refusal { producer, message }, clusters) in by_refusal {
        errors.push(in_clusters(format!("error: {message}\n  in {producer}"), &clusters));
    }
    Err(output::Failure::formatted(failures.mask(&errors.join("\n\n"))))
}

/// The failures that have one root cause, in any cluster.
#[derive(Default)]
struct Group<'f> {
    failures: Vec<&'f Failure>,
    /// The name of each one's cluster, where there are several.
    clusters: Vec<&'f str>,
    /// Whether something in those clusters fails by a fault of its own.
    follows_faults: bool,
}

impl Group<'_> {
    fn describe(mut self) -> String {
        let mut cause = self.failures[0].cause.clone();
        let whole = cause.to_string();
        if self.failures.iter().any(|failure| failure.cause.to_string() != whole) {
            cause = cause.at_its_root();
        }
        let mut text = match &cause {
            Cause::Helm(error) => diagnostic::helm(error),
            other => format!("error: {other}"),
        };
        let role = if matches!(cause, Cause::Plan(PlanError::Missing(_))) { "required by" } else { "in" };
        let mut lines = IndexSet::new();
        for Failure { object, location, .. } in &self.failures {
            let Some(object) = object else { continue };
            let place = location.as_ref().map(|location| format!(", at {location}")).unwrap_or_default();
            lines.insert(format!("\n  {role} {object}{place}"));
        }
        text.extend(lines.iter().take(MAX_NAMED).map(String::as_str));
        if lines.len() > MAX_NAMED {
            text += &format!("\n  and {} more", lines.len() - MAX_NAMED);
        }
        self.clusters.dedup();
        let hint = if self.follows_faults { hint_after_faults(&cause) } else { hint(&cause) };
        followed_by(in_clusters(text, &self.clusters), hint)
    }
}

fn in_clusters(error: String, clusters: &[&str]) -> String {
    match clusters {
        [] => error,
        [only] => error.replacen("error: ", &format!("error: cluster {only}: "), 1),
        several => format!("{error}\nnote: in the clusters {}", several.join(", ")),
    }
}

/// One cause by itself, with what to do about it.
pub(in crate::cli) fn with_hint(cause: &Cause) -> String {
    followed_by(cause.to_string(), hint(cause))
}

fn followed_by(text: String, hint: Option<String>) -> String {
    match hint {
        Some(hint) => format!("{text}\nhint: {hint}"),
        None => text,
    }
}

fn hint(cause: &Cause) -> Option<String> {
    if let Cause::Tool(error) = cause {
        return error.hint();
    }
    let kind = cause.missing()?.kind;
    if !matches!(kind, Kind::Secret | Kind::ConfigMap) {
        return None;
    }
    Some(format!(
        "if it exists only in the cluster, pass it with `--supply FILE`, or use `--allow-missing-kinds {kind}`"
    ))
}

/// The hint where something else has failed, which may be what would render a missing object.
fn hint_after_faults(cause: &Cause) -> Option<String> {
    const MAY_FOLLOW: &str = "it may come from what failed above";
    match hint(cause) {
        hint if cause.missing().is_none() => hint,
        Some(hint) => Some(format!("{MAY_FOLLOW}; {hint}")),
        None => Some(MAY_FOLLOW.to_owned()),
    }
}
