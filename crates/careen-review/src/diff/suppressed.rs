//! Producers that are not compared, so that a failure never looks like a deletion.

use careen_cluster::{Build, Comparison, Key};

use super::Parent;

/// A producer whose objects are left out on both sides, since one side has none to compare.
#[derive(Debug)]
pub struct Suppressed {
    pub parent: Parent,
    pub side: Side,
    /// How many objects the other side has.
    pub count: usize,
    pub reason: String,
}

/// Where a producer did not render.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
    Both,
}

pub(super) fn of(
    comparison: &Comparison,
    key: &Key,
    failed: Option<&Key>,
    masked: &dyn Fn(&str) -> String,
) -> Option<Suppressed> {
    let builds = [&comparison.before, &comparison.after];
    let find =
        |build: &'_ Build| build.producers.binary_search_by(|producer| producer.resource.key.cmp(key)).ok();
    let [before, after] = builds.map(|build| find(build).map(|index| &build.producers[index]));
    let outputs = [before, after].map(|producer| producer?.output.as_ref());
    let causes = builds.map(|build| build.failures.iter().find(|failure| failure.object.as_ref() == failed));
    let side = match (causes, outputs) {
        ([Some(_), Some(_)], _) => Side::Both,
        ([Some(_), None], _) | ([None, None], [None, Some(_)]) => Side::Before,
        ([None, None], [None, None]) => Side::Both,
        _ => Side::After,
    };
    let reason = match (failed, causes[1].or(causes[0])) {
        (_, None) => "it was skipped, or what renders it was".to_owned(),
        (Some(failed), Some(_)) if failed != key => format!("{failed}, which leads to it, failed"),
        (_, Some(failure)) => failure.cause.to_string(),
    };
    let count = outputs.iter().flatten().map(|output| output.objects.len()).max().unwrap_or(0);
    Some(Suppressed {
        parent: Parent::of(&after.or(before)?.resource, masked),
        side,
        count,
        reason: masked(&reason),
    })
}
