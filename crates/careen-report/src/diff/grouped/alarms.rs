//! Hazards, failures and producers that are not compared, each once.

use std::collections::{HashMap, HashSet};

use careen_review::diff::{Diff, HazardKind, Parent, Side};
use indexmap::{IndexMap, IndexSet};

use super::clusters::MAX_ALWAYS_NAMED;
use super::{ClusterSet, Clusters, names, without_cluster};
use crate::diff::Report;

/// What goes wrong in the same words, for one or more subjects in one or more clusters.
pub(in crate::diff) struct Alarm {
    pub kind: AlarmKind,
    /// The objects or producers, without their clusters.
    pub subjects: Vec<String>,
    /// The whole message, which may have several lines or none.
    pub message: String,
    pub clusters: ClusterSet,
    /// How many times it counts: as often as it happens in the cluster that has it most.
    pub count: usize,
}

/// The sorts of alarm, in the order in which they are reported.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::diff) enum AlarmKind {
    Hazard(HazardKind),
    Failure {
        /// `failed`, `blocked` or `cannot be rendered`.
        status: &'static str,
        is_new: bool,
        /// Whether it is a cause, and not only held up by one.
        counts: bool,
    },
    /// With the side on which the producers do not render, in words.
    NotCompared(&'static str),
}

impl AlarmKind {
    fn rank(self) -> impl Ord {
        match self {
            Self::Hazard(kind) => (0, Some(kind), [false; 3]),
            Self::Failure { status, is_new, counts } => (1, None, [!counts, !is_new, status == "blocked"]),
            Self::NotCompared(_) => (2, None, [false; 3]),
        }
    }
}

impl Alarm {
    /// Its first line, which names the subjects. That of a hazard lacks the message that goes on after it.
    pub(in crate::diff) fn headline(&self) -> String {
        if matches!(self.kind, AlarmKind::Hazard(_))
            && self.count == 1
            && self.subjects.len() > MAX_ALWAYS_NAMED
        {
            // Each cluster has one, so their names say the rest.
            return self.headline_with(&names::first_few(self.subjects.iter(), 1));
        }
        self.headline_with(&names::listed(&self.subjects))
    }

    /// The same, with other words for the subjects.
    pub(in crate::diff) fn headline_with(&self, subjects: &str) -> String {
        match self.kind {
            AlarmKind::Hazard(kind) => format!("[{}] {subjects}", kind.code()),
            AlarmKind::Failure { status, is_new: true, .. } => format!("{status}: {subjects}"),
            AlarmKind::Failure { status, .. } => format!("{status}, as in the base: {subjects}"),
            AlarmKind::NotCompared(side) => {
                let verb = if self.subjects.len() == 1 { "does" } else { "do" };
                format!("not compared: {subjects} {verb} not render {side}")
            }
        }
    }
}

/// The subjects that one message has been seen with, each with its cluster.
type Sightings = IndexMap<(AlarmKind, String), IndexSet<(String, usize)>>;

/// Every alarm of `report`: hazards, then failures with their causes first, then what is not compared.
pub(in crate::diff) fn alarms<'r>(report: &'r Report, clusters: &Clusters<'r>) -> Vec<Alarm> {
    // Failures with one root are told by that alone, unless they all came upon it in the same way.
    let mut messages_by_root = HashMap::<&str, HashSet<&str>>::new();
    for failure in report.clusters.iter().flat_map(|cluster| &cluster.diff.failures) {
        messages_by_root.entry(&failure.root_message).or_default().insert(&failure.message);
    }
    messages_by_root.retain(|_, messages| messages.len() > 1);
    let shared_roots = HashSet::from_iter(messages_by_root.into_keys());
    let mut sightings = Sightings::new();
    for (folder, cluster) in report.clusters.iter().enumerate() {
        add_sightings(
            &cluster.diff,
            &shared_roots,
            &|destination| clusters.position(folder, destination),
            &mut sightings,
        );
    }
    let mut alarms = Vec::new();
    for ((kind, message), seen) in sightings {
        // One alarm must not claim a subject for a cluster that does not have it. So subjects go together if they
        // are in the same clusters, or if each is the only one in its own.
        let mut by_subject = IndexMap::<String, ClusterSet>::new();
        let mut by_cluster = HashMap::<usize, usize>::new();
        for (subject, cluster) in seen {
            by_subject.entry(subject).or_default().insert(cluster);
            *by_cluster.entry(cluster).or_default() += 1;
        }
        if by_cluster.values().all(|subjects| *subjects == 1) {
            let subjects = by_subject.into_keys().collect();
            alarms.push(Alarm {
                kind,
                subjects,
                message,
                clusters: by_cluster.into_keys().collect(),
                count: 1,
            });
            continue;
        }
        let mut by_set = IndexMap::<ClusterSet, Vec<String>>::new();
        for (subject, set) in by_subject {
            by_set.entry(set).or_default().push(subject);
        }
        for (clusters, subjects) in by_set {
            alarms.push(Alarm { kind, count: subjects.len(), subjects, message: message.clone(), clusters });
        }
    }
    alarms.sort_by_key(|alarm| alarm.kind.rank());
    alarms
}

fn add_sightings<'r>(
    diff: &'r Diff,
    shared_roots: &HashSet<&str>,
    position: &dyn Fn(&'r str) -> usize,
    sightings: &mut Sightings,
) {
    for hazard in &diff.hazards {
        let message = without_cluster(&format!("{}. {}", hazard.detail, hazard.advice), &hazard.cluster);
        let seen = sightings.entry((AlarmKind::Hazard(hazard.kind), message)).or_default();
        seen.insert((without_cluster(&hazard.subject, &hazard.cluster), position(&hazard.cluster)));
    }
    let mut add = |kind: AlarmKind, parent: &'r Parent, message: &str| {
        let seen = sightings.entry((kind, without_cluster(message, &parent.destination))).or_default();
        seen.insert((
            without_cluster(&parent.key.to_string(), &parent.destination),
            position(&parent.destination),
        ));
    };
    for failure in &diff.failures {
        let status = match failure.status_name() {
            "unknown" => "cannot be rendered",
            other => other,
        };
        let kind = AlarmKind::Failure { status, is_new: failure.is_new, counts: failure.counts() };
        let is_shared = shared_roots.contains(&*failure.root_message);
        add(kind, &failure.parent, if is_shared { &failure.root_message } else { &failure.message });
    }
    let told =
        HashSet::<_>::from_iter(diff.failures.iter().map(|failure| (&failure.parent.key, &failure.message)));
    for suppressed in &diff.suppressed {
        let side = match suppressed.side {
            Side::Before => "in the base",
            Side::After => "with this change",
            Side::Both => "on either side",
        };
        let is_told = told.contains(&(&suppressed.parent.key, &suppressed.reason));
        add(AlarmKind::NotCompared(side), &suppressed.parent, if is_told { "" } else { &suppressed.reason });
    }
}
