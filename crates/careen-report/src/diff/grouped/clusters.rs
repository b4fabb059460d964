//! The clusters that a report tells apart: each entry folder's own, and each destination of its producers.

use std::collections::{BTreeMap, BTreeSet};

use careen_review::diff::{Diff, Status};
use indexmap::IndexMap;

use crate::counted;
use crate::diff::summary::Effects;
use crate::diff::{ClusterDiff, Report};

/// A list of more clusters than this is shortened, where the table has them all.
pub(super) const MAX_ALWAYS_NAMED: usize = 8;

/// The most clusters that follow "all but".
const MAX_EXCEPTIONS: usize = 3;

/// Some of the [`Clusters`], by their positions.
pub(in crate::diff) type ClusterSet = BTreeSet<usize>;

/// Every cluster of a report.
pub(in crate::diff) struct Clusters<'r> {
    all: Vec<Cluster>,
    /// By the entry folder's position in the report, and the destination.
    positions: BTreeMap<(usize, &'r str), usize>,
    /// Those that have anything to report.
    changed: ClusterSet,
}

struct Cluster {
    name: String,
    status: Status,
    effects: Effects,
    hazards: usize,
    failures: usize,
    not_compared: usize,
}

/// One row of the table: the clusters in which a change comes to the same counts.
pub(in crate::diff) struct Row<'a> {
    pub names: Vec<&'a str>,
    pub effects: String,
}

impl<'r> Clusters<'r> {
    pub(in crate::diff) fn of(report: &'r Report) -> Self {
        let mut clusters = Self { all: Vec::new(), positions: BTreeMap::new(), changed: ClusterSet::new() };
        for (folder, cluster) in report.clusters.iter().enumerate() {
            let destinations = destinations(&cluster.diff);
            for &destination in &destinations {
                clusters.positions.insert((folder, destination), clusters.all.len());
                clusters.all.push(Cluster::new(cluster, destination, destinations.len() > 1));
            }
            let diff = &cluster.diff;
            for change in &diff.changes {
                clusters.mark(folder, &change.address.cluster).effects.add(change);
            }
            for hazard in &diff.hazards {
                clusters.mark(folder, &hazard.cluster).hazards += 1;
            }
            for failure in diff.failures.iter().filter(|failure| failure.is_new) {
                clusters.mark(folder, &failure.parent.destination).failures += 1;
            }
            for suppressed in &diff.suppressed {
                clusters.mark(folder, &suppressed.parent.destination).not_compared += 1;
            }
            if cluster.status != Status::Changed {
                clusters.mark(folder, "");
            }
        }
        clusters
    }

    /// Notes that a cluster has something to report.
    fn mark(&mut self, folder: usize, destination: &'r str) -> &mut Cluster {
        let position = self.position(folder, destination);
        self.changed.insert(position);
        &mut self.all[position]
    }

    /// The position of a destination of the report's entry folder at `folder`.
    pub(super) fn position(&self, folder: usize, destination: &'r str) -> usize {
        self.positions.get(&(folder, destination)).copied().unwrap_or_default()
    }

    /// Whether there are clusters to tell apart.
    pub(in crate::diff) fn are_several(&self) -> bool {
        self.all.len() > 1
    }

    /// How many have anything to report.
    pub(in crate::diff) fn count_changed(&self) -> usize {
        self.changed.len()
    }

    pub(in crate::diff) fn name(&self, position: usize) -> &str {
        &self.all[position].name
    }

    /// The table, in which those with no change come last. A lone cluster needs none, unless it comes or goes.
    pub(in crate::diff) fn rows(&self) -> Vec<Row<'_>> {
        if !self.are_several() && self.all.iter().all(|only| only.status == Status::Changed) {
            return Vec::new();
        }
        let mut rows = IndexMap::<String, Vec<&str>>::new();
        let unchanged = (0..self.all.len()).filter(|position| !self.changed.contains(position));
        for position in self.changed.iter().copied().chain(unchanged) {
            rows.entry(self.all[position].effects()).or_default().push(self.name(position));
        }
        rows.into_iter().map(|(effects, names)| Row { names, effects }).collect()
    }

    /// The names of `set`, each through `quoted`. `None` if there is only one cluster.
    pub(in crate::diff) fn describe(
        &self,
        set: &ClusterSet,
        quoted: &dyn Fn(&str) -> String,
    ) -> Option<String> {
        if !self.are_several() {
            return None;
        }
        let listed = |set: &mut dyn Iterator<Item = &usize>| {
            Vec::from_iter(set.map(|position| quoted(self.name(*position)))).join(", ")
        };
        let is_nearly_all = set.len() > MAX_ALWAYS_NAMED
            && set.len() + MAX_EXCEPTIONS >= self.changed.len()
            && set.is_subset(&self.changed);
        Some(if !is_nearly_all {
            listed(&mut set.iter())
        } else if set.len() == self.changed.len() {
            format!("all {} changed clusters", set.len())
        } else {
            format!("all changed clusters but {}", listed(&mut self.changed.difference(set)))
        })
    }
}

/// The clusters that `diff` speaks of. The first is the entry folder's own.
fn destinations(diff: &Diff) -> BTreeSet<&str> {
    let mut all = BTreeSet::from([""]);
    all.extend(diff.changes.iter().map(|change| change.address.cluster.as_str()));
    all.extend(diff.hazards.iter().map(|hazard| hazard.cluster.as_str()));
    all.extend(diff.failures.iter().map(|failure| failure.parent.destination.as_str()));
    all.extend(diff.suppressed.iter().map(|suppressed| suppressed.parent.destination.as_str()));
    all
}

impl Cluster {
    fn new(folder: &ClusterDiff, destination: &str, is_hub: bool) -> Self {
        let name = match (&folder.name, destination) {
            (Some(name), "") => name.clone(),
            (Some(name), _) => format!("{name} → {destination}"),
            (None, "") if is_hub => "(hub)".to_owned(),
            (None, "") => folder.entry.clone(),
            (None, _) => destination.to_owned(),
        };
        let status = if destination.is_empty() { folder.status } else { Status::Changed };
        Self { name, status, effects: Effects::default(), hazards: 0, failures: 0, not_compared: 0 }
    }

    /// Such as `2 to update (1 restart); 1 hazard`.
    fn effects(&self) -> String {
        let mut parts = Vec::new();
        match self.status {
            Status::Added => parts.push("new cluster".to_owned()),
            Status::Removed => parts.push("removed cluster".to_owned()),
            Status::Changed => {}
        }
        parts.extend(self.effects.describe());
        for (count, noun, rest) in [
            (self.hazards, "hazard", ""),
            (self.failures, "new failure", ""),
            (self.not_compared, "producer", " not compared"),
        ] {
            if count > 0 {
                parts.push(format!("{}{rest}", counted(count, noun)));
            }
        }
        if parts.is_empty() { "no change".to_owned() } else { parts.join("; ") }
    }
}
