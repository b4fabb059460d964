//! Each changed field by its path, in the manner of the dyff tool, for a terminal or a forge's `diff` fence.

use careen_review::diff::{Change, Difference, Effect, Status};
use careen_yaml::Value;

use super::lines::{Line, hunks, signed_lines, yaml_lines};
use super::summary::{qualifiers, remarks};

/// What starts each kind of line. A forge colours a line by its first character.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    path: [&'static str; 2],
    /// `None` puts the object on the path's line.
    object: Option<&'static str>,
    change: &'static str,
    value: &'static str,
    pub alarm: &'static str,
    /// For a line that is no part of any difference.
    pub comment: &'static str,
}

pub(super) const HUMAN: Dialect =
    Dialect { path: ["", ""], object: None, change: "  ", value: "    ", alarm: "! ", comment: "" };
pub(super) const GITHUB: Dialect =
    Dialect { path: ["@@ ", " @@"], object: Some("# "), change: "! ", value: "", alarm: "! ", comment: "# " };
pub(super) const GITLAB: Dialect =
    Dialect { path: ["= ", " ="], object: Some("= "), change: "# ", value: "", alarm: "# ", comment: "= " };
pub(super) const GITEA: Dialect = Dialect { object: Some("= "), ..GITHUB };

pub(super) fn lines(change: &Change, dialect: Dialect, context: usize) -> Vec<Line> {
    let id = &change.id;
    let mut entries = Entries {
        lines: heading(change, dialect),
        object: format!("{}/{}/{}", id.api_version, id.kind, id.full_name()),
        dialect,
    };
    if let Some(from) = &change.moved_from {
        entries.add("", &format!("→ moved from {} to {}", from.key, change.parent.key), Vec::new());
    }
    match change.status() {
        Status::Added => {
            entries.add("", "+ one document added:", entries.signed('+', yaml_lines(change.new.as_ref())))
        }
        Status::Removed => {
            entries.add("", "- one document removed:", entries.signed('-', yaml_lines(change.old.as_ref())))
        }
        Status::Changed => {
            change.fields.iter().for_each(|field| entries.add_field(&field.path, &field.difference, context))
        }
    }
    if !matches!(entries.lines.last(), Some(Line::Same(text)) if text.is_empty()) {
        entries.lines.push(Line::Same(String::new()));
    }
    entries.lines
}

/// The object's effect, and what there is to say of it.
pub(super) fn heading(change: &Change, dialect: Dialect) -> Vec<Line> {
    let (start, effect) = (dialect.comment, change.effect.name());
    let effect = if change.effect == Effect::None { "no effect on" } else { effect };
    let mut lines = vec![Line::Heading(format!("{start}{effect} {}{}", change.id, qualifiers(change)))];
    lines.extend(remarks(change).into_iter().map(|remark| Line::Notice(format!("{start}  {remark}"))));
    lines
}

struct Entries {
    lines: Vec<Line>,
    object: String,
    dialect: Dialect,
}

impl Entries {
    fn add(&mut self, path: &str, what: &str, values: Vec<Line>) {
        let (Dialect { path: [before, after], object, change, .. }, id) = (self.dialect, &self.object);
        let path = if path.is_empty() { "(root level)" } else { path };
        match object {
            None => self.lines.push(Line::Heading(format!("{path}  ({id})"))),
            Some(start) => self.lines.extend([
                Line::Heading(format!("{before}{path}{after}")),
                Line::Same(format!("{start}{id}")),
            ]),
        }
        self.lines.push(Line::Notice(format!("{change}{what}")));
        self.lines.extend(values.into_iter().chain([Line::Same(String::new())]));
    }

    fn add_field(&mut self, path: &str, difference: &Difference, context: usize) {
        let replaced = |old, new| self.signed('-', old).into_iter().chain(self.signed('+', new)).collect();
        let (what, values) = match difference {
            Difference::Added(members) => {
                (format!("+ {} added:", counted(members)), self.signed('+', yaml_lines(Some(members))))
            }
            Difference::Removed(members) => {
                (format!("- {} removed:", counted(members)), self.signed('-', yaml_lines(Some(members))))
            }
            Difference::Reordered { old, new } => {
                ("⇆ order changed".to_owned(), replaced(vec![old.join(", ")], vec![new.join(", ")]))
            }
            Difference::Changed { old: Value::String(old), new: Value::String(new) }
                if old.contains('\n') || new.contains('\n') =>
            {
                ("± value change in multiline text".to_owned(), self.by_line(old, new, context))
            }
            Difference::Changed { old: Value::String(old), new: Value::String(new) }
                if [old, new].iter().all(|text| text.trim() == *text && !text.is_empty()) =>
            {
                ("± value change".to_owned(), replaced(vec![old.to_string()], vec![new.to_string()]))
            }
            Difference::Changed { old, new } => {
                let what = match (old.kind_name(), new.kind_name()) {
                    (from, to) if from == to => "± value change".to_owned(),
                    (from, to) => format!("± type change from {from} to {to}"),
                };
                (what, replaced(yaml_lines(Some(old)), yaml_lines(Some(new))))
            }
        };
        self.add(path, &what, values);
    }

    fn by_line(&self, old: &str, new: &str, context: usize) -> Vec<Line> {
        let ends_alike = old.ends_with('\n') && new.ends_with('\n');
        let [old, new] =
            [old, new].map(|text| Vec::from_iter(text[..text.len() - usize::from(ends_alike)].split('\n')));
        let signed = |sign: char, line: &str| format!("{}{sign} {line}", self.dialect.value);
        let mut lines = Vec::new();
        for hunk in hunks(&old, &new, context) {
            lines.extend((!lines.is_empty()).then(|| Line::Same(signed(' ', "⋯"))));
            lines.extend(signed_lines(&hunk, &old, &new, &signed));
        }
        lines
    }

    fn signed(&self, sign: char, lines: Vec<String>) -> Vec<Line> {
        let kind = if sign == '+' { Line::Added } else { Line::Removed };
        lines.iter().map(|line| kind(format!("{}{sign} {line}", self.dialect.value))).collect()
    }
}

fn counted(members: &Value) -> String {
    let (count, kind) = members
        .as_map()
        .map_or_else(|| (members.as_list().unwrap_or_default().len(), "list"), |map| (map.len(), "map"));
    if count == 1 { format!("one {kind} entry") } else { format!("{count} {kind} entries") }
}
