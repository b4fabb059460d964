//! Old and new lines side by side, with the words that differ marked.

use std::fmt::Write;
use std::ops::Range;

use careen_review::diff::{Difference, Run, Sides, align};
use careen_yaml::Value;

use crate::diff::lines::{text_lines, yaml_sides};
use crate::{counted, escape};

/// The table for one changed field.
pub(super) fn of_field(difference: &Difference, context: usize) -> String {
    match difference {
        Difference::Added(members) => of_values(Sides { before: None, after: Some(members) }, context),
        Difference::Removed(members) => of_values(Sides { before: Some(members), after: None }, context),
        Difference::Changed { old: Value::String(old), new: Value::String(new) }
            if old.contains('\n') || new.contains('\n') =>
        {
            of_lines(&text_lines(old, new), context)
        }
        Difference::Changed { old, new } => of_values(Sides { before: Some(old), after: Some(new) }, context),
        Difference::Reordered { old, new } => {
            of_lines(&Sides { before: old, after: new }.map(|names| vec![names.join(", ")]), context)
        }
    }
}

/// The table for the YAML of two values.
pub(super) fn of_values(values: Sides<Option<&Value>>, context: usize) -> String {
    of_lines(&yaml_sides(values), context)
}

/// Unchanged lines that are more than `context` away from a change are folded.
fn of_lines(lines: &Sides<Vec<impl AsRef<str>>>, context: usize) -> String {
    let lines = Sides { before: &lines.before, after: &lines.after };
    let lines = lines.map(|side| Vec::from_iter(side.iter().map(AsRef::as_ref)));
    if lines.before.is_empty() || lines.after.is_empty() {
        let (class, only) =
            if lines.before.is_empty() { ("new", lines.after) } else { ("old", lines.before) };
        let row = |line: &str| format!("<div><code class=\"{class}\">{}</code></div>", escape::html(line));
        return format!("<div class=\"lines one\">{}</div>", String::from_iter(only.into_iter().map(row)));
    }
    let runs = align(&lines.before, &lines.after);
    let mut rows = String::new();
    for (position, run) in runs.iter().enumerate() {
        if !run.is_same {
            rows += &changed_rows(run, &lines);
            continue;
        }
        let same = |part: Range<usize>| {
            let row = |line: &&str| {
                format!(
                    "<div><code class=\"same\">{0}</code><code class=\"same\">{0}</code></div>",
                    escape::html(line)
                )
            };
            String::from_iter(lines.before[part].iter().map(row))
        };
        let Range { start, end } = run.old;
        let fold_start = if position == 0 { start } else { start.saturating_add(context) };
        let fold_end = if position + 1 == runs.len() { end } else { end.saturating_sub(context) };
        if fold_end <= fold_start.saturating_add(1) {
            rows += &same(start..end);
            continue;
        }
        let _ = write!(
            rows,
            "{}<details class=\"gap\"><summary>{}</summary>{}</details>{}",
            same(start..fold_start),
            counted(fold_end - fold_start, "unchanged line"),
            same(fold_start..fold_end),
            same(fold_end..end),
        );
    }
    format!("<div class=\"lines\">{rows}</div>")
}

fn changed_rows(run: &Run, lines: &Sides<Vec<&str>>) -> String {
    let mut rows = String::new();
    for offset in 0..run.old.len().max(run.new.len()) {
        let old = run.old.clone().nth(offset).map(|index| lines.before[index]);
        let new = run.new.clone().nth(offset).map(|index| lines.after[index]);
        let text = highlighted(old, new);
        let _ = write!(
            rows,
            "<div><code class=\"{}\">{}</code><code class=\"{}\">{}</code></div>",
            if old.is_some() { "old" } else { "absent" },
            text.before,
            if new.is_some() { "new" } else { "absent" },
            text.after
        );
    }
    rows
}

/// Both lines as HTML, with the words that differ marked.
fn highlighted(old: Option<&str>, new: Option<&str>) -> Sides<String> {
    let (Some(old), Some(new)) = (old, new) else {
        return Sides { before: old, after: new }.map(|line| escape::html(line.unwrap_or_default()));
    };
    let old = words(old);
    let new = words(new);
    let mut lines = Sides::<String>::default();
    for run in align(&old, &new) {
        let tagged = |tag: &str, words: &[&str]| {
            let text = escape::html(&words.concat());
            if run.is_same || text.is_empty() { text } else { format!("<{tag}>{text}</{tag}>") }
        };
        lines.before += &tagged("del", &old[run.old.clone()]);
        lines.after += &tagged("ins", &new[run.new.clone()]);
    }
    lines
}

/// Runs of letters and digits, in which a version such as `1.4.2` is whole, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let is_digit_at = |at: usize| line.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let in_word = |at: usize, c: char| {
        c.is_alphanumeric() || (c == '.' && is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1))
    };
    let mut words = Vec::new();
    let mut start = 0;
    let mut follows_word = false;
    for (at, character) in line.char_indices() {
        let is_in_word = in_word(at, character);
        if at > 0 && !(is_in_word && follows_word) {
            words.push(&line[start..at]);
            start = at;
        }
        follows_word = is_in_word;
    }
    if !line.is_empty() {
        words.push(&line[start..]);
    }
    words
}
