//! Finds the candidates that reach a field, in few renders.

use std::cmp::Reverse;

use super::candidate::Rank;
use super::field::Field;
use super::marker;

/// The most renders that one search may take.
const MAX_RENDERS: usize = 80;
/// The most parts of one field that are followed.
const MAX_PARTS: usize = 4;

/// Text in a render's inputs that looks like the field, and may be its origin.
pub(super) struct Candidate<P> {
    /// Where the text is.
    pub place: P,
    /// The text that is marked.
    pub text: String,
    /// How likely it is, which decides when it is tried.
    pub rank: Rank,
}

/// Renders with some candidates marked, and gives the field's text. `None` if it fails or lacks the field.
pub(super) type Experiment<'a, P> = &'a dyn Fn(&[Candidate<P>]) -> Option<String>;

/// The candidate that is all of the field, if there is one.
pub(super) fn whole<P>(
    field: &Field,
    mut candidates: Vec<Candidate<P>>,
    run: Experiment<'_, P>,
) -> Vec<Candidate<P>> {
    candidates.sort_by_key(|candidate| candidate.rank);
    confirmed(field, candidates, 1, run)
}

/// The candidates that are parts of the field, from the longest down.
pub(super) fn parts<P>(
    field: &Field,
    mut candidates: Vec<Candidate<P>>,
    run: Experiment<'_, P>,
) -> Vec<Candidate<P>> {
    candidates.sort_by_key(|candidate| (Reverse(candidate.text.len()), candidate.rank));
    confirmed(field, candidates, MAX_PARTS, run)
}

/// Of candidates with equal text, some that reach the field when all are marked, and not without any one.
/// Empty if there are none, or too many to tell.
pub(super) fn together<P>(
    field: &Field,
    mut group: Vec<Candidate<P>>,
    run: Experiment<'_, P>,
) -> Vec<Candidate<P>> {
    let reaches = |group: &[Candidate<P>]| {
        group
            .first()
            .is_some_and(|first| run(group).is_some_and(|text| marker::reaches(field, &text, &first.text)))
    };
    if !(2..MAX_RENDERS).contains(&group.len()) || !reaches(&group) {
        return Vec::new();
    }
    for position in (0..group.len()).rev() {
        let left_out = group.remove(position);
        if !reaches(&group) {
            group.insert(position, left_out);
        }
    }
    group
}

/// Up to `wanted` of `candidates` that each reach the field. Tries groups that double in size. One that
/// leaves the field alone is cleared, and any other is halved, because one marker can change what another
/// reaches: only a candidate on its own is confirmed.
fn confirmed<P>(
    field: &Field,
    candidates: Vec<Candidate<P>>,
    wanted: usize,
    run: Experiment<'_, P>,
) -> Vec<Candidate<P>> {
    // The groups to try, as ranges of `candidates`. The likeliest is last.
    let mut pending = Vec::new();
    let mut start = 0;
    while start < candidates.len() {
        let end = candidates.len().min(start * 2 + 1);
        pending.push(start..end);
        start = end;
    }
    pending.reverse();

    let mut found = Vec::new();
    let mut explained_bytes = 0;
    for _ in 0..MAX_RENDERS {
        let Some(group) = pending.pop() else { break };
        let members = &candidates[group.clone()];
        let text = run(members);
        if text.as_ref() == Some(&field.text) {
            continue;
        }
        let [only] = members else {
            let middle = group.start.midpoint(group.end);
            pending.push(middle..group.end);
            pending.push(group.start..middle);
            continue;
        };
        if text.is_some_and(|text| marker::reaches(field, &text, &only.text)) {
            found.push(group.start);
            // Parts are mostly joined by one character.
            explained_bytes += only.text.len() + 1;
            if found.len() == wanted || explained_bytes >= field.focus.len() {
                break;
            }
        }
    }
    let positioned = candidates.into_iter().enumerate();
    positioned.filter(|(position, _)| found.contains(position)).map(|(_, candidate)| candidate).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn one_of_a_thousand_lookalikes_is_found_in_few_renders() {
        let candidates = (0..1000)
            .map(|place| Candidate { place, text: "web".to_owned(), rank: Rank::SamePath })
            .collect();
        let renders = Cell::new(0);
        let found = whole(&Field::value(Default::default(), &"web".into()), candidates, &|marked| {
            renders.set(renders.get() + 1);
            let has = |place| marked.iter().any(|candidate| candidate.place == place);
            (!has(2)).then(|| if has(777) { "web970000" } else { "web" }.to_owned())
        });
        assert_eq!(Vec::from_iter(found.iter().map(|candidate| candidate.place)), [777]);
        assert!(renders.get() < 32, "{} renders", renders.get());
    }
}
