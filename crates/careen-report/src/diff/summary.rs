//! What a plan comes to, in words: the count of effects, and what there is to say of each object's.

use std::collections::BTreeMap;

use careen_review::diff::{Change, Effect};

use super::Report;
use super::grouped::{AlarmKind, Clusters, alarms};
use crate::counted;

/// How many objects have each effect.
#[derive(Default)]
pub(super) struct Effects {
    /// In the order in which they are reported. None is zero.
    pub counts: BTreeMap<Effect, usize>,
    restarts: usize,
}

impl Effects {
    pub(super) fn of<'c>(changes: impl IntoIterator<Item = &'c Change>) -> Self {
        let mut effects = Self::default();
        for change in changes {
            effects.add(change);
        }
        effects
    }

    /// An object that is superseded counts only if something happens to it.
    pub(super) fn add(&mut self, change: &Change) {
        *self.counts.entry(change.effect).or_default() += 1;
        if let Some(old) = change.supersedes.as_ref().filter(|old| old.effect != Effect::None) {
            *self.counts.entry(old.effect).or_default() += 1;
        }
        self.restarts += usize::from(change.restarts);
    }

    /// Such as `1 to create, 2 to update (1 restart)`. `None` if there are no objects.
    pub(super) fn describe(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (&effect, &objects) in &self.counts {
            parts.push(match effect {
                Effect::None => format!("{objects} with no effect"),
                Effect::Run => format!("{} to run", counted(objects, "hook")),
                Effect::Update if self.restarts > 0 => {
                    format!("{objects} to update ({})", counted(self.restarts, "restart"))
                }
                _ => format!("{objects} to {}", effect.name()),
            });
        }
        if parts.is_empty() { None } else { Some(parts.join(", ")) }
    }
}

impl Report {
    /// The whole report in one line, such as `Plan: 1 to create, 2 to update (1 restart); 1 hazard`. Objects are
    /// counted in each cluster. A hazard or a failure that several have counts once.
    pub fn summary(&self) -> String {
        let clusters = Clusters::of(self);
        let diffs = || self.clusters.iter().map(|cluster| &cluster.diff);
        let mut summary = match Effects::of(diffs().flat_map(|diff| &diff.changes)).describe() {
            Some(effects) if clusters.count_changed() > 1 => {
                format!("Plan: {effects} in {} clusters", clusters.count_changed())
            }
            Some(effects) => format!("Plan: {effects}"),
            None => "No object changes".to_owned(),
        };
        let alarms = alarms(self, &clusters);
        let count = |is_wanted: fn(AlarmKind) -> bool| {
            alarms.iter().filter(|alarm| is_wanted(alarm.kind)).map(|alarm| alarm.count).sum::<usize>()
        };
        let mut mention = |count: usize, noun: &str, rest: &str| {
            if count > 0 {
                summary += &format!("; {}{rest}", counted(count, noun));
            }
        };
        mention(count(|kind| matches!(kind, AlarmKind::Hazard(_))), "hazard", "");
        mention(count(|kind| matches!(kind, AlarmKind::Failure { is_new: true, .. })), "new failure", "");
        mention(count(|kind| matches!(kind, AlarmKind::Failure { is_new: false, .. })), "old failure", "");
        mention(count(|kind| matches!(kind, AlarmKind::NotCompared(_))), "producer", " not compared");
        mention(diffs().map(|diff| diff.hidden).sum(), "change", " hidden by --strip-attr and --strip-field");
        summary
    }
}

/// What follows an object's name to qualify its effect, such as `, restarts its pods`.
pub(super) fn qualifiers(restarts: bool, is_race: bool) -> String {
    let mut text = String::new();
    if restarts {
        text += ", restarts its pods";
    }
    if is_race {
        text += ", at worst: the order of reconciliation decides";
    }
    text
}

/// What else there is to say of an object's effect.
pub(super) fn remarks(change: &Change) -> Vec<String> {
    let mut remarks = Vec::from_iter(change.reason.clone());
    if let Some(old) = &change.supersedes {
        let fate = match &old.reason {
            Some(reason) => reason,
            None if old.effect == Effect::Delete => "it is deleted",
            None => old.effect.name(),
        };
        remarks.push(format!("it supersedes {}: {fate}", old.name));
    }
    remarks
}
