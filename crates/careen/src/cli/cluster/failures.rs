//! A failed build in words: each root cause once, with the objects that it stops.

use std::collections::HashMap;

use careen::flux::{Cause, Failure, Kind, PlanError};

use crate::cli::diagnostic;

/// Objects named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

pub(super) fn heading(cluster: Option<&str>) -> String {
    cluster.map(|name| format!("cluster {name}: ")).unwrap_or_default()
}

pub(super) fn describe(cluster: Option<&str>, failures: &[Failure]) -> Vec<String> {
    let (mut groups, mut by_cause) = (Vec::<Vec<&Failure>>::new(), HashMap::new());
    for failure in failures {
        let index = *by_cause.entry(failure.cause.to_string()).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[index].push(failure);
    }
    let has_own_faults = failures.iter().any(|failure| failure.cause.missing().is_none());
    groups.iter().map(|group| describe_group(&heading(cluster), group, has_own_faults)).collect()
}

fn describe_group(heading: &str, group: &[&Failure], has_own_faults: bool) -> String {
    let cause = &group[0].cause;
    let mut text = match cause {
        Cause::Helm(error) => diagnostic::helm(error).replacen("error: ", &format!("error: {heading}"), 1),
        other => format!("error: {heading}{other}"),
    };
    let role = if matches!(cause, Cause::Plan(PlanError::Missing(_))) { "required by" } else { "in" };
    for failure in group.iter().take(MAX_NAMED) {
        text += &match (&failure.object, &failure.location) {
            (Some(object), Some(location)) => format!("\n  {role} {object}, at {location}"),
            (Some(object), None) => format!("\n  {role} {object}"),
            (None, _) => String::new(),
        };
    }
    if group.len() > MAX_NAMED {
        text += &format!("\n  and {} more", group.len() - MAX_NAMED);
    }
    text.extend(hint(cause, has_own_faults).map(|hint| format!("\nhint: {hint}")));
    text
}

/// One cause by itself, with what to do about it.
pub(in crate::cli) fn with_hint(cause: &Cause) -> String {
    format!("{cause}{}", hint(cause, false).map(|hint| format!("\nhint: {hint}")).unwrap_or_default())
}

fn hint(cause: &Cause, has_own_faults: bool) -> Option<String> {
    match (cause, cause.missing().map(|key| key.kind)) {
        (_, Some(kind @ (Kind::Secret | Kind::ConfigMap))) => Some(format!(
            "{}if it exists only in the cluster, pass it with `--supply FILE`, or use `--allow-missing-kinds {kind}`",
            if has_own_faults { "it may come from what failed above; " } else { "" }
        )),
        (_, Some(_)) if has_own_faults => Some("it may come from what failed above".to_owned()),
        (Cause::Tool(error), _) => error.hint(),
        _ => None,
    }
}
