//! Producers that are not compared, so that a failure never looks like a deletion.

use std::collections::BTreeSet;

use careen_cluster::{Comparison, Key};

use super::destinations::Destinations;
use super::{Parent, Sides};

/// A producer whose objects are left out on both sides, since one side has none to compare.
#[derive(Debug)]
pub struct Suppressed {
    /// The producer.
    pub parent: Parent,
    /// Where it did not render.
    pub side: Side,
    /// How many objects the other side has.
    pub count: usize,
    /// Why it did not.
    pub reason: String,
}

/// Where a producer did not render.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// In the base.
    Before,
    /// With the change.
    After,
    /// On either side.
    Both,
}

/// Each producer that `comparison` leaves out.
pub(super) fn all(comparison: &Comparison, masked: &dyn Fn(&str) -> String) -> Vec<Suppressed> {
    let fates = comparison.plan.iter().flat_map(|plan| plan.fates.values());
    let applied: BTreeSet<&Key> = fates.filter_map(|fate| Some(&fate.after.as_ref()?.producer.key)).collect();
    let destinations = Destinations::of(comparison);
    let mut all = Vec::new();
    for (key, failed) in &comparison.withheld {
        let Some(suppressed) = one(comparison, key, failed.as_ref(), &destinations, masked) else { continue };
        // A producer that the change mends has nothing to be compared with, and its objects are simply new.
        let is_mended = suppressed.side == Side::Before && applied.contains(key);
        if !is_mended {
            all.push(suppressed);
        }
    }
    all
}

/// The producer `key`, which is left out because of `failed`: itself, or one that leads to it.
fn one(
    comparison: &Comparison,
    key: &Key,
    failed: Option<&Key>,
    destinations: &Destinations,
    masked: &dyn Fn(&str) -> String,
) -> Option<Suppressed> {
    let builds = Sides { before: &comparison.before, after: &comparison.after };
    let producer = builds.map(|build| {
        let index = build.producers.binary_search_by(|producer| producer.resource.key.cmp(key)).ok()?;
        Some(&build.producers[index])
    });
    let objects = producer.map(|producer| Some(producer?.output.as_ref()?.objects.len()));
    let failure = builds.map(|build| build.failures.iter().find(|failure| failure.object.as_ref() == failed));
    let side = match (failure.before, failure.after) {
        (Some(_), Some(_)) => Side::Both,
        (Some(_), None) => Side::Before,
        (None, Some(_)) => Side::After,
        // With no failure it was skipped, on the side that has no output.
        (None, None) if objects.before.is_some() => Side::After,
        (None, None) if objects.after.is_some() => Side::Before,
        (None, None) => Side::Both,
    };
    let reason = match (failed, failure.after.or(failure.before)) {
        (_, None) => "it was skipped, or what renders it was".to_owned(),
        (Some(failed), Some(_)) if failed != key => format!("{failed}, which leads to it, failed"),
        (_, Some(failure)) => failure.cause.to_string(),
    };
    let resource = &producer.after.or(producer.before)?.resource;
    Some(Suppressed {
        parent: Parent::of(resource, &destinations.of_producer(resource), masked),
        side,
        count: objects.before.max(objects.after).unwrap_or(0),
        reason: masked(&reason),
    })
}
