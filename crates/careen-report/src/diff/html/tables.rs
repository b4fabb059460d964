//! Old and new lines side by side, with the words that differ marked.

use std::fmt::Write;
use std::ops::Range;

use careen_review::diff::{Difference, Run, Sides, align};
use careen_yaml::Value;

use crate::diff::lines::{text_lines, yaml_sides};
use crate::{counted, escape};

/// Adds the table for one changed field to `page`.
pub(super) fn add_field(page: &mut String, difference: &Difference, context: usize) {
    match difference {
        Difference::Added(members) => add_values(page, Sides { before: None, after: Some(members) }, context),
        Difference::Removed(members) => {
            add_values(page, Sides { before: Some(members), after: None }, context)
        }
        Difference::Changed { old: Value::String(old), new: Value::String(new) }
            if old.contains('\n') || new.contains('\n') =>
        {
            add_lines(page, &text_lines(old, new), context)
        }
        Difference::Changed { old, new } => {
            add_values(page, Sides { before: Some(old), after: Some(new) }, context)
        }
        Difference::Reordered { old, new } => {
            add_lines(page, &Sides { before: old, after: new }.map(|names| vec![names.join(", ")]), context)
        }
    }
}

/// Adds the table for the YAML of two values.
pub(super) fn add_values(page: &mut String, values: Sides<Option<&Value>>, context: usize) {
    add_lines(page, &yaml_sides(values), context)
}

/// Unchanged lines that are more than `context` away from a change are folded.
fn add_lines(rows: &mut String, lines: &Sides<Vec<impl AsRef<str>>>, context: usize) {
    let lines = Sides { before: &lines.before, after: &lines.after };
    let lines = lines.map(|side| Vec::from_iter(side.iter().map(AsRef::as_ref)));
    if lines.before.is_empty() || lines.after.is_empty() {
        let (class, only) =
            if lines.before.is_empty() { ("new", lines.after) } else { ("old", lines.before) };
        let row = |line: &str| format!("<div><code class=\"{class}\">{}</code></div>", escape::html(line));
        let _ =
            write!(rows, "<div class=\"lines one\">{}</div>", String::from_iter(only.into_iter().map(row)));
        return;
    }
    let runs = align(&lines.before, &lines.after);
    rows.push_str("<div class=\"lines\">");
    for (position, run) in runs.iter().enumerate() {
        if !run.is_same {
            add_changed_rows(rows, run, &lines);
            continue;
        }
        let Range { start, end } = run.old;
        let fold_start = if position == 0 { start } else { start.saturating_add(context) };
        let fold_end = if position + 1 == runs.len() { end } else { end.saturating_sub(context) };
        if fold_end <= fold_start.saturating_add(1) {
            add_same_rows(rows, &lines.before[start..end]);
            continue;
        }
        add_same_rows(rows, &lines.before[start..fold_start]);
        let folded = counted(fold_end - fold_start, "unchanged line");
        let _ = write!(rows, "<details class=\"gap\"><summary>{folded}</summary>");
        add_same_rows(rows, &lines.before[fold_start..fold_end]);
        rows.push_str("</details>");
        add_same_rows(rows, &lines.before[fold_end..end]);
    }
    rows.push_str("</div>");
}

fn add_same_rows(rows: &mut String, lines: &[&str]) {
    for line in lines {
        let text = escape::html(line);
        rows.extend([
            "<div><code class=\"same\">",
            &text,
            "</code><code class=\"same\">",
            &text,
            "</code></div>",
        ]);
    }
}

fn add_changed_rows(rows: &mut String, run: &Run, lines: &Sides<Vec<&str>>) {
    for offset in 0..run.old.len().max(run.new.len()) {
        let old = run.old.clone().nth(offset).map(|index| lines.before[index]);
        let new = run.new.clone().nth(offset).map(|index| lines.after[index]);
        let text = highlighted(old, new);
        rows.extend([
            "<div><code class=\"",
            if old.is_some() { "old" } else { "absent" },
            "\">",
            &text.before,
        ]);
        rows.extend([
            "</code><code class=\"",
            if new.is_some() { "new" } else { "absent" },
            "\">",
            &text.after,
        ]);
        rows.push_str("</code></div>");
    }
}

/// Both lines as HTML, with the words that differ marked.
fn highlighted(old: Option<&str>, new: Option<&str>) -> Sides<String> {
    let (Some(old), Some(new)) = (old, new) else {
        return Sides { before: old, after: new }.map(|line| escape::html(line.unwrap_or_default()));
    };
    let mut lines = Sides { before: old, after: new }.map(|line| String::with_capacity(2 * line.len() + 16));
    let old = words(old);
    let new = words(new);
    for run in align(&old, &new) {
        let add = |line: &mut String, tag: &str, words: &[&str]| {
            let is_marked = !run.is_same && !words.is_empty();
            if is_marked {
                line.extend(["<", tag, ">"]);
            }
            escape::push_html(line, &words.concat());
            if is_marked {
                line.extend(["</", tag, ">"]);
            }
        };
        add(&mut lines.before, "del", &old[run.old.clone()]);
        add(&mut lines.after, "ins", &new[run.new.clone()]);
    }
    lines
}

/// Runs of letters and digits, in which a version such as `1.4.2` is whole, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let is_digit_at = |at: usize| line.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let in_word = |at: usize, c: char| {
        c.is_alphanumeric() || (c == '.' && is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1))
    };
    let mut words = Vec::with_capacity(line.len());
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
