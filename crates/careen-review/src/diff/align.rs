//! Lines up two sequences.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// The most items that the histogram algorithm may have to pass over. It passes over the rest for each change.
const MAX_PASSED: usize = 4_000_000;

/// A stretch of both sequences, which is the same in each or replaces one with the other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    /// Whether both sequences have the same items here.
    pub is_same: bool,
    /// The positions in the old sequence.
    pub old: std::ops::Range<usize>,
    /// The positions in the new one.
    pub new: std::ops::Range<usize>,
}

/// Runs that cover both sequences in order. None is empty on both sides.
pub fn align<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Run> {
    if let Some(runs) = with_one_replaced(old, new) {
        return runs;
    }
    let mut input =
        InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len()) };
    input.update_before(old.iter());
    input.update_after(new.iter());
    let mut diff = compute(&input);
    diff.postprocess_no_heuristic(&input);

    let mut runs = Vec::new();
    let mut old_done = 0;
    let mut new_done = 0;
    for hunk in diff.hunks() {
        let removed = hunk.before.start as usize..hunk.before.end as usize;
        let added = hunk.after.start as usize..hunk.after.end as usize;
        runs.push(Run { is_same: true, old: old_done..removed.start, new: new_done..added.start });
        old_done = removed.end;
        new_done = added.end;
        runs.push(Run { is_same: false, old: removed, new: added });
    }
    runs.push(Run { is_same: true, old: old_done..old.len(), new: new_done..new.len() });
    runs.retain(|run| !run.old.is_empty() || !run.new.is_empty());
    runs
}

/// The runs, if the sequences differ only in one item, as the words of an edited line mostly do.
fn with_one_replaced<T: Eq>(old: &[T], new: &[T]) -> Option<Vec<Run>> {
    let at = old.iter().zip(new).position(|(old, new)| old != new)?;
    if old[at + 1..] != new[at + 1..] {
        return None;
    }
    let parts = [0..at, at..at + 1, at + 1..old.len()].into_iter().filter(|part| !part.is_empty());
    Some(parts.map(|part| Run { is_same: part.start != at, old: part.clone(), new: part }).collect())
}

/// The histogram algorithm gives the hunks that read best. Myers's stays quick where a long sequence has many.
fn compute<T>(input: &InternedInput<T>) -> Diff {
    let length = input.before.len().max(input.after.len());
    if length.saturating_mul(length) > MAX_PASSED {
        let quick = Diff::compute(Algorithm::Myers, input);
        if quick.hunks().count().saturating_mul(length) > MAX_PASSED {
            return quick;
        }
    }
    Diff::compute(Algorithm::Histogram, input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_of_a_long_sequence_is_a_run_of_its_own() {
        let lines = |age: &str| {
            Vec::from_iter((0..5000).flat_map(|n| [format!("name {n}"), format!("value {age} {n}")]))
        };
        let runs = align(&lines("old"), &lines("new"));
        assert_eq!(runs.len(), 10_000);
        for (line, run) in runs.into_iter().enumerate() {
            assert_eq!(run, Run { is_same: line % 2 == 0, old: line..line + 1, new: line..line + 1 });
        }
    }
}
