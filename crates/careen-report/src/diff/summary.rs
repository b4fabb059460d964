//! What a plan comes to, in words: the count of effects, and a line for each object and each failure.

use careen_review::diff::{Change, Diff, Effect, Failure, Side, Suppressed};

use super::Report;
use crate::counted;

/// Every effect, in the order in which they are counted.
pub(super) const EFFECTS: [Effect; 6] =
    [Effect::Create, Effect::Update, Effect::Replace, Effect::Delete, Effect::Run, Effect::None];

/// How many objects have `effect`. One that is superseded counts only if something happens to it.
pub(super) fn count(diff: &Diff, effect: Effect) -> usize {
    let own = diff.changes.iter().filter(|change| change.effect == effect).count();
    if effect == Effect::None {
        return own;
    }
    let superseded = diff.changes.iter().filter_map(|change| change.supersedes.as_ref());
    own + superseded.filter(|old| old.effect == effect).count()
}

impl Report {
    /// The whole report in one line, such as `Plan: 1 to create, 2 to update (1 restart); 1 hazard`.
    pub fn summary(&self) -> String {
        let total = |count: &dyn Fn(&Diff) -> usize| {
            self.clusters.iter().map(|cluster| count(&cluster.diff)).sum::<usize>()
        };
        let restarts = total(&|diff| diff.changes.iter().filter(|change| change.restarts).count());
        let mut effects = Vec::new();
        for effect in EFFECTS {
            match (effect, total(&|diff| count(diff, effect))) {
                (_, 0) => {}
                (Effect::None, objects) => effects.push(format!("{objects} with no effect")),
                (Effect::Run, hooks) => effects.push(format!("{} to run", counted(hooks, "hook"))),
                (Effect::Update, objects) if restarts > 0 => {
                    effects.push(format!("{objects} to update ({})", counted(restarts, "restart")));
                }
                (_, objects) => effects.push(format!("{objects} to {}", effect.name())),
            }
        }
        let mut summary = if effects.is_empty() {
            "No object changes".to_owned()
        } else {
            format!("Plan: {}", effects.join(", "))
        };
        let failures = |is_new: bool| {
            total(&|diff| diff.failures.iter().filter(|failure| failure.is_new == is_new).count())
        };
        let mut mention = |count: usize, noun: &str, rest: &str| {
            if count > 0 {
                summary += &format!("; {}{rest}", counted(count, noun));
            }
        };
        mention(total(&|diff| diff.hazards.len()), "hazard", "");
        mention(failures(true), "new failure", "");
        mention(failures(false), "old failure", "");
        mention(total(&|diff| diff.suppressed.len()), "producer", " not compared");
        mention(total(&|diff| diff.hidden), "change", " hidden by --strip-attr and --strip-field");
        summary
    }
}

/// What follows an object's name to qualify its effect, such as `, restarts its pods`.
pub(super) fn qualifiers(change: &Change) -> String {
    let mut text = String::new();
    if change.restarts {
        text += ", restarts its pods";
    }
    if change.is_race {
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

/// A failure's first line: its status, whether the base has it too, and its producer.
pub(super) fn headline(failure: &Failure) -> String {
    let status =
        if failure.status_name() == "unknown" { "cannot be rendered" } else { failure.status_name() };
    format!("{status}{}: {}", if failure.is_new { "" } else { ", as in the base" }, failure.parent.key)
}

/// The lines for a producer that is left out. The reason is given unless a failure has it.
pub(super) fn not_compared(suppressed: &Suppressed, diff: &Diff) -> Vec<String> {
    let side = match suppressed.side {
        Side::Before => "in the base",
        Side::After => "with this change",
        Side::Both => "on either side",
    };
    let headline = format!("not compared: {} does not render {side}", suppressed.parent.key);
    let is_told = |failure: &Failure| {
        failure.parent.key == suppressed.parent.key && failure.message == suppressed.reason
    };
    if diff.failures.iter().any(is_told) {
        return vec![headline];
    }
    Vec::from_iter(format!("{headline}: {}", suppressed.reason).lines().map(str::to_owned))
}
