//! Each changed field by its path, in the manner of the dyff tool, for a terminal or a forge's `diff` fence.

use careen_review::diff::{Change, Difference, Effect, Status};
use careen_yaml::Value;

use super::lines::{Line, hunks, signed_lines, yaml_lines};
use super::summary::{qualifiers, remarks};

/// What starts each kind of line. A forge colours a line by its first character.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    before_path: &'static str,
    after_path: &'static str,
    /// What starts the line that names the object. `None` puts the object on the path's line.
    object: Option<&'static str>,
    /// What starts the line that says how a field changed.
    change: &'static str,
    /// What starts each line of a value, before its sign.
    value: &'static str,
    /// What starts each line of a hazard or a failure.
    pub alarm: &'static str,
    /// What starts a line that is no part of any difference.
    pub comment: &'static str,
}

pub(super) const HUMAN: Dialect = Dialect {
    before_path: "",
    after_path: "",
    object: None,
    change: "  ",
    value: "    ",
    alarm: "! ",
    comment: "",
};
pub(super) const GITHUB: Dialect = Dialect {
    before_path: "@@ ",
    after_path: " @@",
    object: Some("# "),
    change: "! ",
    value: "",
    alarm: "! ",
    comment: "# ",
};
pub(super) const GITLAB: Dialect = Dialect {
    before_path: "= ",
    after_path: " =",
    object: Some("= "),
    change: "# ",
    value: "",
    alarm: "# ",
    comment: "= ",
};
pub(super) const GITEA: Dialect = Dialect { object: Some("= "), ..GITHUB };

/// The lines for one object, which end in a blank one.
pub(super) fn lines(change: &Change, dialect: Dialect, context: usize) -> Vec<Line> {
    let address = &change.address;
    let mut entries = Entries {
        lines: heading(change, dialect),
        object: format!("{}/{}/{}", change.api_version, address.id.kind, address.full_name()),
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
            for field in &change.fields {
                entries.add_field(&field.path, &field.difference, context);
            }
        }
    }
    if !matches!(entries.lines.last(), Some(Line::Same(text)) if text.is_empty()) {
        entries.lines.push(Line::Same(String::new()));
    }
    entries.lines
}

/// The object's effect, and what there is to say of it.
pub(super) fn heading(change: &Change, dialect: Dialect) -> Vec<Line> {
    let start = dialect.comment;
    let effect = if change.effect == Effect::None { "no effect on" } else { change.effect.name() };
    let mut lines = vec![Line::Heading(format!("{start}{effect} {}{}", change.address, qualifiers(change)))];
    lines.extend(remarks(change).into_iter().map(|remark| Line::Notice(format!("{start}  {remark}"))));
    lines
}

/// The lines of one object so far.
struct Entries {
    lines: Vec<Line>,
    object: String,
    dialect: Dialect,
}

impl Entries {
    /// Adds one entry: the path and the object, `what` happened there, the `values`, and a blank line.
    fn add(&mut self, path: &str, what: &str, values: Vec<Line>) {
        let Dialect { before_path, after_path, object, change, .. } = self.dialect;
        let path = if path.is_empty() { "(root level)" } else { path };
        if let Some(start) = object {
            self.lines.push(Line::Heading(format!("{before_path}{path}{after_path}")));
            self.lines.push(Line::Same(format!("{start}{}", self.object)));
        } else {
            self.lines.push(Line::Heading(format!("{path}  ({})", self.object)));
        }
        self.lines.push(Line::Notice(format!("{change}{what}")));
        self.lines.extend(values);
        self.lines.push(Line::Same(String::new()));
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

    /// The difference of two texts, line by line.
    fn by_line(&self, old: &str, new: &str, context: usize) -> Vec<Line> {
        // A final newline that both have is no line of either.
        let (old, new) = old.strip_suffix('\n').zip(new.strip_suffix('\n')).unwrap_or((old, new));
        let old: Vec<&str> = old.split('\n').collect();
        let new: Vec<&str> = new.split('\n').collect();
        let signed = |sign: char, line: &str| format!("{}{sign} {line}", self.dialect.value);
        let mut lines = Vec::new();
        for hunk in hunks(&old, &new, context) {
            if !lines.is_empty() {
                lines.push(Line::Same(signed(' ', "⋯")));
            }
            lines.extend(signed_lines(&hunk, &old, &new, &signed));
        }
        lines
    }

    fn signed(&self, sign: char, lines: Vec<String>) -> Vec<Line> {
        let kind = if sign == '+' { Line::Added } else { Line::Removed };
        lines.iter().map(|line| kind(format!("{}{sign} {line}", self.dialect.value))).collect()
    }
}

/// The size of a map or a list in words, such as `2 map entries`.
fn counted(members: &Value) -> String {
    let (count, kind) = match members.as_map() {
        Some(map) => (map.len(), "map"),
        None => (members.as_list().unwrap_or_default().len(), "list"),
    };
    if count == 1 { format!("one {kind} entry") } else { format!("{count} {kind} entries") }
}
