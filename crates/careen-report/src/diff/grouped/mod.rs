//! A report with all that repeats said once. The terminal's output, the comment and the page are written from it.
//!
//! | Module | Gathers |
//! |---|---|
//! | `clusters` | The entry folders and their destinations, and the rows of the table |
//! | `alarms` | Hazards and failures that have the same words |
//! | `entries` | Changes that are the same in several clusters, or in many objects |
//!
//! `own_names` makes the work of differently named producers comparable, and `names` words the lists.
//! Each thing is hashed once and looked up once, so the time is linear in the size of the report.

mod alarms;
mod clusters;
mod entries;
pub(super) mod names;
mod own_names;

use std::collections::BTreeSet;

use careen_cluster::Key;
use indexmap::IndexMap;

pub(super) use self::alarms::{Alarm, AlarmKind, alarms};
pub(super) use self::clusters::{ClusterSet, Clusters};
pub(super) use self::entries::Entry;
use super::Report;

/// A report, grouped.
pub(super) struct Grouped<'r> {
    pub clusters: Clusters<'r>,
    /// Hazards, then failures, then what is not compared.
    pub alarms: Vec<Alarm>,
    /// Those with an effect, then the others. In each part, what several producers share comes first.
    pub sections: Vec<Section<'r>>,
}

/// The entries that come from the same producers.
pub(super) struct Section<'r> {
    /// In order, and without their clusters.
    pub producers: Vec<Key>,
    pub has_effect: bool,
    pub clusters: ClusterSet,
    pub entries: Vec<Entry<'r>>,
}

impl<'r> Grouped<'r> {
    /// The clusters and alarms alone, for a format that lists each object by itself.
    pub(super) fn without_sections(report: &'r Report) -> Self {
        let clusters = Clusters::of(report);
        Self { alarms: alarms(report, &clusters), clusters, sections: Vec::new() }
    }

    pub(super) fn of(report: &'r Report) -> Self {
        let Self { clusters, alarms, mut sections } = Self::without_sections(report);
        let mut by_producers = IndexMap::<_, Vec<Entry<'r>>>::new();
        for entry in entries::entries(report, &clusters) {
            let producers = entry.members.iter().map(|member| member.change.parent.key.in_entry_cluster());
            let producers = BTreeSet::from_iter(producers);
            let key = (!entry.first().has_effect(), producers.len() == 1, producers);
            by_producers.entry(key).or_default().push(entry);
        }
        by_producers.sort_keys();
        for ((has_no_effect, _, producers), entries) in by_producers {
            sections.push(Section {
                producers: producers.into_iter().collect(),
                has_effect: !has_no_effect,
                clusters: entries.iter().flat_map(|entry| &entry.clusters).copied().collect(),
                entries,
            });
        }
        Self { clusters, alarms, sections }
    }
}

/// Every producer that has a change, without its cluster.
pub(super) fn producers(report: &Report) -> BTreeSet<Key> {
    let changes = report.clusters.iter().flat_map(|cluster| &cluster.diff.changes);
    changes.map(|change| change.parent.key.in_entry_cluster()).collect()
}

impl Section<'_> {
    /// How many objects it has. One that several clusters have counts once.
    pub(super) fn count(&self) -> usize {
        let members = self.entries.iter().flat_map(|entry| &entry.members);
        BTreeSet::from_iter(members.map(|member| &member.change.address.id)).len()
    }

    /// Each change of a chart, such as `web-1.1.0 → web-1.2.0`.
    pub(super) fn chart_changes(&self) -> BTreeSet<String> {
        let mut charts = BTreeSet::new();
        for member in self.entries.iter().flat_map(|entry| &entry.members) {
            let change = member.change;
            if let (Some(old), Some(new), None) = (&change.old_chart, &change.new_chart, &change.moved_from)
                && old != new
            {
                charts.insert((old, new));
            }
        }
        charts.into_iter().map(|(old, new)| format!("{old} → {new}")).collect()
    }
}

/// `text` without the words that name `destination`, which a group says once for all its members.
fn without_cluster(text: &str, destination: &str) -> String {
    if destination.is_empty() {
        return text.to_owned();
    }
    let words = format!(" in cluster {destination}");
    let mut parts = text.split(&words);
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        // It may be the start of another cluster's name.
        let rest = part.strip_prefix('.').unwrap_or(part);
        if rest.starts_with(|next: char| next.is_alphanumeric() || matches!(next, '-' | '_' | '/')) {
            result += &words;
        }
        result += part;
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_own_cluster_is_taken_out() {
        assert_eq!(without_cluster("A in cluster c1: B in cluster c10", "c1"), "A: B in cluster c10");
        assert_eq!(without_cluster("A in cluster c1. Then", "c1"), "A. Then");
    }
}
