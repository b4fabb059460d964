//! Decides which findings count, and so which producers fail the run.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::Key;

use super::values_lines::ValuesLines;
use super::{Code, Excuse, Finding, Ground, Level, SetAside, Test, Tested, Verdict, history};

/// The producers that each one waits for, by `wait` or a health check, and that do not become ready.
pub(super) type Awaited = BTreeMap<Key, Vec<Key>>;

impl Test {
    /// Sets aside each finding that one of `excuses` matches.
    pub(super) fn excuse(&mut self, excuses: &[&Excuse], lines: Option<&ValuesLines<'_>>) {
        let mut in_use = BTreeSet::new();
        self.set_aside_where(|producer, finding| {
            // Reports point at the line of values, so an excuse may name that file.
            let traced = std::cell::LazyCell::new(|| {
                let line = lines?.line_of(producer?, finding)?;
                Some(finding.clone().at(Some(line)))
            });
            let mut ground = None;
            for (position, excuse) in excuses.iter().enumerate() {
                let is_there = |finding: &Finding| excuse.is_for_file_of(finding);
                if excuse.may_cover(producer, finding)
                    && (is_there(finding) || (*traced).as_ref().is_some_and(is_there))
                {
                    in_use.insert(position);
                    ground.get_or_insert_with(|| Ground::Excused { reason: excuse.reason.clone() });
                }
            }
            ground
        });
        let is_unjudged = |tested: &&Tested| matches!(tested.verdict, Verdict::Unknown | Verdict::Skipped);
        for tested in self.producers.iter().filter(is_unjudged) {
            for (position, excuse) in excuses.iter().enumerate() {
                if excuse.is_for_producer(Some(&tested.key)) {
                    in_use.insert(position);
                }
            }
        }
        self.excuses_in_use = in_use;
    }

    /// Sets aside what only follows from excused errors: the failure of a producer that waits for them.
    pub(super) fn excuse_consequences(&mut self, awaited: &Awaited) {
        let mut reasons = BTreeMap::new();
        for SetAside { producer, finding, ground } in &self.set_aside {
            if let Some(producer) = producer
                && finding.level == Level::Deny
            {
                reasons.insert(producer.clone(), ground.clone());
            }
        }
        let own_errors = self.producers.iter().filter(|tested| tested.findings.iter().any(is_cause));
        for tested in own_errors {
            reasons.remove(&tested.key);
        }
        // Each pass reaches one step further along the chains of waiting, which are short.
        let mut followers = BTreeMap::new();
        while !reasons.is_empty() {
            let known = reasons.len();
            for tested in &self.producers {
                let culprits = match (&tested.verdict, awaited.get(&tested.key)) {
                    (Verdict::Blocked(culprit), _) => std::slice::from_ref(culprit),
                    (_, Some(culprits)) => culprits,
                    _ => continue,
                };
                if culprits.iter().all(|culprit| reasons.contains_key(culprit))
                    && let Some(ground) = culprits.first().and_then(|first| reasons.get(first)).cloned()
                {
                    followers.insert(tested.key.clone(), ground.clone());
                    reasons.insert(tested.key.clone(), ground);
                }
            }
            if reasons.len() == known {
                break;
            }
        }
        self.set_aside_where(|producer, finding| {
            if finding.code == Code::Unhealthy { followers.get(producer?).cloned() } else { None }
        });
    }

    /// Sets aside each finding that `base` has too.
    pub(super) fn subtract(&mut self, base: &Self) {
        let old = history::old_findings(self, base);
        let mut positions = 0..;
        self.set_aside_where(|_, _| old.contains(&positions.next()?).then_some(Ground::InBase));
    }

    /// Asks `ground_for` about each finding, in the order of [`Self::all_findings`].
    fn set_aside_where(&mut self, mut ground_for: impl FnMut(Option<&Key>, &Finding) -> Option<Ground>) {
        let of_producers = self.producers.iter_mut().map(|tested| (Some(&tested.key), &mut tested.findings));
        for (producer, findings) in [(None, &mut self.findings)].into_iter().chain(of_producers) {
            for finding in std::mem::take(findings) {
                match ground_for(producer, &finding) {
                    Some(ground) => {
                        self.set_aside.push(SetAside { producer: producer.cloned(), finding, ground })
                    }
                    None => findings.push(finding),
                }
            }
        }
    }

    /// Says of each producer whether it fails the run, by the findings that are left.
    pub(super) fn conclude(&mut self) {
        let mut with_errors = BTreeSet::new();
        for tested in &mut self.producers {
            tested.has_error = tested.findings.iter().any(|finding| finding.level == Level::Deny);
            if tested.has_error {
                with_errors.insert(tested.key.clone());
                if tested.verdict == Verdict::Passed {
                    tested.verdict = Verdict::Flagged;
                }
            }
        }
        for tested in &mut self.producers {
            if let Verdict::Blocked(culprit) = &tested.verdict {
                tested.has_error |= with_errors.contains(culprit);
            }
        }
        soften_consequences(&mut self.producers);
    }
}

/// Whether it is an error that does not only follow from another's.
fn is_cause(finding: &Finding) -> bool {
    finding.level == Level::Deny && finding.code != Code::Unhealthy
}

/// Turns into warnings the findings that only follow from another's error.
///
/// A producer that waits for a broken one does fail, but its own file has no mistake to report as an error.
fn soften_consequences(producers: &mut [Tested]) {
    if !producers.iter().flat_map(|tested| &tested.findings).any(is_cause) {
        return;
    }
    for finding in producers.iter_mut().flat_map(|tested| &mut tested.findings) {
        if finding.code == Code::Unhealthy {
            finding.level = Level::Warn;
        }
    }
}
