//! A unified diff of each object's YAML.

use std::ops::Range;

use careen_review::diff::{Change, Sides};

use super::lines::{Line, hunks, signed_lines, yaml_sides};
use super::structural;
use super::summary::{qualifiers, remarks};

/// The lines for one object, with `context` unchanged lines around each hunk.
pub(super) fn lines(change: &Change, context: usize) -> Vec<Line> {
    let subject = format!("{}{}", change.address, qualifiers(change.restarts, change.is_race));
    let mut lines = structural::effect_lines(change.effect, &subject, remarks(change), structural::GITHUB);
    if let Some(from) = &change.moved_from {
        lines.push(Line::Notice(format!("# moved from {} to {}", from.key, change.parent.key)));
    }
    let path =
        if change.parent.path.is_empty() { String::new() } else { format!(" ({})", change.parent.path) };
    lines.push(Line::Heading(format!("--- {}{path}", change.address)));
    lines.push(Line::Heading(format!("+++ {}{path}", change.address)));
    let Sides { before: old, after: new } =
        yaml_sides(Sides { before: change.old.as_ref(), after: change.new.as_ref() });
    for hunk in hunks(&old, &new, context) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let from = span(first.old.start..last.old.end);
        let to = span(first.new.start..last.new.end);
        lines.push(Line::Notice(format!("@@ -{from} +{to} @@")));
        lines.extend(signed_lines(&hunk, &old, &new, &|sign, line| format!("{sign}{line}")));
    }
    lines
}

/// The `start,length` of a hunk's header. Lines count from 1, and an empty span is named by the line before it.
fn span(lines: Range<usize>) -> String {
    let start = if lines.is_empty() { lines.start } else { lines.start + 1 };
    format!("{start},{}", lines.len())
}
