//! Lines of a plain text report, and the line-by-line difference that several formats share.

use careen_review::diff::{Run, Sides, align};
use careen_yaml::Value;

use crate::escape;

/// One line of a report. Its text is whole, with any `+` or `-`, and the variant gives its colour.
pub(super) enum Line {
    Heading(String),
    Notice(String),
    Same(String),
    Removed(String),
    Added(String),
}

/// The text of `lines`, each escaped, and in a terminal's colours if `colour`.
pub(super) fn write(lines: &[Line], colour: bool) -> String {
    let mut written = String::new();
    for line in lines {
        let (code, text) = match line {
            Line::Heading(text) => ("1", text),
            Line::Notice(text) => ("33", text),
            Line::Same(text) => ("", text),
            Line::Removed(text) => ("31", text),
            Line::Added(text) => ("32", text),
        };
        let text = escape::inside_fence(escape::line(text).into_owned());
        if colour && !code.is_empty() {
            written += &format!("\x1b[{code}m{text}\x1b[0m");
        } else {
            written += &text;
        }
        written.push('\n');
    }
    written
}

/// A value's YAML. Text that could only be written in one folded pair of quotes is listed by line.
pub(super) fn yaml_lines(value: Option<&Value>) -> Vec<String> {
    yaml_sides(Sides { before: None, after: value }).after
}

/// The same for two values that are compared. If either must list its text, both do, so that their lines pair.
pub(super) fn yaml_sides(values: Sides<Option<&Value>>) -> Sides<Vec<String>> {
    let lists_text = values.before.into_iter().chain(values.after).any(needs_escapes);
    values.map(|value| match value {
        None => Vec::new(),
        Some(value) if lists_text => {
            let listed = careen_yaml::to_yaml(&by_line(value));
            let remark = "# Text that needs escapes is shown as a list of its lines.";
            listed.lines().chain([remark]).map(str::to_owned).collect()
        }
        Some(value) => careen_yaml::to_yaml(value).lines().map(str::to_owned).collect(),
    })
}

/// Whether `value` holds text of several lines that a block scalar cannot.
fn needs_escapes(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            text.trim_end().contains('\n') && !careen_yaml::to_yaml(value).starts_with('|')
        }
        Value::List(items) => items.iter().any(needs_escapes),
        Value::Map(map) => map.iter().any(|(_, value)| needs_escapes(value)),
        _ => false,
    }
}

/// `value` with each text of several lines as a list of them.
fn by_line(value: &Value) -> Value {
    match value {
        Value::String(text) if text.trim_end().contains('\n') => text.split('\n').map(Value::from).collect(),
        Value::List(items) => items.iter().map(by_line).collect(),
        Value::Map(map) => Value::Map(map.iter().map(|(key, value)| (key.clone(), by_line(value))).collect()),
        other => other.clone(),
    }
}

/// The lines of two texts. A final newline that both have is no line of either.
pub(super) fn text_lines<'t>(old: &'t str, new: &'t str) -> Sides<Vec<&'t str>> {
    let (before, after) = old.strip_suffix('\n').zip(new.strip_suffix('\n')).unwrap_or((old, new));
    Sides { before, after }.map(|text| text.split('\n').collect())
}

/// The changes between two lists of lines, in groups with up to `context` unchanged lines around each.
pub(super) fn hunks(old: &[impl AsRef<str>], new: &[impl AsRef<str>], context: usize) -> Vec<Vec<Run>> {
    let old: Vec<&str> = old.iter().map(AsRef::as_ref).collect();
    let new: Vec<&str> = new.iter().map(AsRef::as_ref).collect();
    let runs = align(&old, &new);
    let mut hunks = Vec::new();
    let mut open = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        if !run.is_same {
            open.push(run.clone());
            continue;
        }
        // The head of an unchanged run follows the last change, and its tail leads to the next.
        let length = run.old.len();
        let head = if index == 0 { 0 } else { context.min(length) };
        let tail = if index + 1 == runs.len() { 0 } else { context.min(length - head) };
        let part = |start: usize, end: usize| Run {
            is_same: true,
            old: run.old.start + start..run.old.start + end,
            new: run.new.start + start..run.new.start + end,
        };
        if head > 0 {
            open.push(part(0, head));
        }
        if head + tail < length && !open.is_empty() {
            hunks.push(std::mem::take(&mut open));
        }
        if tail > 0 {
            open.push(part(length - tail, length));
        }
    }
    if !open.is_empty() {
        hunks.push(open);
    }
    hunks
}

/// A hunk's lines. `signed` puts the sign in front of each.
pub(super) fn signed_lines(
    hunk: &[Run],
    old: &[impl AsRef<str>],
    new: &[impl AsRef<str>],
    signed: &dyn Fn(char, &str) -> String,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for run in hunk {
        let old = old[run.old.clone()].iter().map(AsRef::as_ref);
        let new = new[run.new.clone()].iter().map(AsRef::as_ref);
        if run.is_same {
            lines.extend(old.map(|line| Line::Same(signed(' ', line))));
        } else {
            lines.extend(old.map(|line| Line::Removed(signed('-', line))));
            lines.extend(new.map(|line| Line::Added(signed('+', line))));
        }
    }
    lines
}
