//! Lines up two sequences.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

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
    let mut input =
        InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len()) };
    input.update_before(old.iter());
    input.update_after(new.iter());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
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
