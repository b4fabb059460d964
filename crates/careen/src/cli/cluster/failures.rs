//! A failed build in words: each root cause once, with the objects that it stops.

use std::collections::HashMap;

use careen::flux::{Cause, Failure, Kind, PlanError};
use careen::{ClusterFailures, Failures, Refusal};

use crate::cli::{diagnostic, output};

/// Objects named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

/// Fails with each root cause, if there is any.
pub(in crate::cli) fn check(failures: &Failures) -> Result<(), output::Failure> {
    if failures.is_empty() {
        return Ok(());
    }
    // What fails alike in several clusters is told once.
    let mut errors = Vec::<(String, Vec<&str>)>::new();
    let mut positions = HashMap::new();
    for cluster in &failures.clusters {
        for error in describe(cluster) {
            let position = *positions.entry(error.clone()).or_insert(errors.len());
            if position == errors.len() {
                errors.push((error, Vec::new()));
            }
            errors[position].1.extend(cluster.name.as_deref());
        }
    }
    let with_clusters = |(error, clusters): (String, Vec<&str>)| match &clusters[..] {
        [] => error,
        [only] => error.replacen("error: ", &format!("error: cluster {only}: "), 1),
        several => format!("{error}\nnote: in the clusters {}", several.join(", ")),
    };
    let errors = Vec::from_iter(errors.into_iter().map(with_clusters));
    Err(output::Failure::formatted(failures.mask(&errors.join("\n\n"))))
}

fn describe(cluster: &ClusterFailures) -> Vec<String> {
    let has_own_faults = cluster.renders.iter().any(|failure| failure.cause.missing().is_none());
    let mut errors = Vec::new();
    for group in by_cause(&cluster.renders) {
        let cause = &group[0].cause;
        let hint = if has_own_faults { hint_after_faults(cause) } else { hint(cause) };
        errors.push(followed_by(describe_group(&group), hint));
    }
    for Refusal { producer, message } in &cluster.refusals {
        errors.push(format!("error: {message}\n  in {producer}"));
    }
    errors
}

/// The failures that have the same message, in the order of each one's first.
fn by_cause(failures: &[Failure]) -> Vec<Vec<&Failure>> {
    let mut groups = Vec::new();
    let mut positions = HashMap::new();
    for failure in failures {
        let position = *positions.entry(failure.cause.to_string()).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(failure);
    }
    groups
}

fn describe_group(group: &[&Failure]) -> String {
    let cause = &group[0].cause;
    let mut text = match cause {
        Cause::Helm(error) => diagnostic::helm(error),
        other => format!("error: {other}"),
    };
    let role = if matches!(cause, Cause::Plan(PlanError::Missing(_))) { "required by" } else { "in" };
    for failure in group.iter().take(MAX_NAMED) {
        let Some(object) = &failure.object else { continue };
        text += &format!("\n  {role} {object}");
        if let Some(location) = &failure.location {
            text += &format!(", at {location}");
        }
    }
    if group.len() > MAX_NAMED {
        text += &format!("\n  and {} more", group.len() - MAX_NAMED);
    }
    text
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
