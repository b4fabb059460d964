//! A unified diff of each object's YAML.

use careen_review::diff::Change;

use super::lines::{Line, Row, hunks, signed_lines, yaml_lines};

pub(super) fn lines(change: &Change, context: usize) -> Vec<Line> {
    let path =
        if change.parent.path.is_empty() { String::new() } else { format!(" ({})", change.parent.path) };
    let moved = change
        .moved_from
        .iter()
        .map(|from| Line::Notice(format!("# moved from {} to {}", from.key, change.parent.key)));
    let heading = super::structural::heading(change, super::structural::GITHUB);
    let mut lines: Vec<_> = heading
        .into_iter()
        .chain(moved)
        .chain(["---", "+++"].map(|sign| Line::Heading(format!("{sign} {}{path}", change.id))))
        .collect();
    let [old, new] = [&change.old, &change.new].map(|side| yaml_lines(side.as_ref()));
    for hunk in hunks(&old, &new, context) {
        let ranges = hunk.iter().map(|row| match row {
            Row::Same(old, new) => [*old..old + 1, *new..new + 1],
            Row::Replaced(old, new) => [old.clone(), new.clone()],
        });
        let spans = ranges
            .reduce(|first, last| [0, 1].map(|side| first[side].start..last[side].end))
            .unwrap_or_default();
        // An empty span is named by the line before it.
        let [from, to] =
            spans.map(|span| format!("{},{}", span.start + usize::from(!span.is_empty()), span.len()));
        lines.push(Line::Notice(format!("@@ -{from} +{to} @@")));
        lines.extend(signed_lines(&hunk, &old, &new, &|sign, line| format!("{sign}{line}")));
    }
    lines
}
