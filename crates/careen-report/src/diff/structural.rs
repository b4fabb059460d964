//! Each changed field by its path, in the manner of the dyff tool, for a terminal or a forge's `diff` fence.

use careen_review::diff::{Difference, Effect, Sides, Status};
use careen_yaml::Value;

use super::grouped::Entry;
use super::lines::{Line, hunks, signed_lines, text_lines, yaml_lines};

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
    /// Whether the edited files are named. Formats that mirror another tool's do without.
    has_causes: bool,
    /// Whether it leaves out what the reader sees anyway: the object above each field, and how that changed.
    is_terse: bool,
}

pub(super) const HUMAN: Dialect = Dialect {
    before_path: "",
    after_path: "",
    object: None,
    change: "  ",
    value: "    ",
    alarm: "! ",
    comment: "",
    has_causes: true,
    is_terse: false,
};
pub(super) const GITHUB: Dialect = Dialect {
    before_path: "@@ ",
    after_path: " @@",
    object: Some("# "),
    change: "! ",
    value: "",
    alarm: "! ",
    comment: "# ",
    has_causes: false,
    is_terse: false,
};
pub(super) const GITLAB: Dialect = Dialect {
    before_path: "= ",
    after_path: " =",
    object: Some("= "),
    change: "# ",
    value: "",
    alarm: "# ",
    comment: "= ",
    has_causes: false,
    is_terse: false,
};
pub(super) const GITEA: Dialect = Dialect { object: Some("= "), ..GITHUB };
pub(super) const COMMENT: Dialect = Dialect { has_causes: true, is_terse: true, ..GITHUB };

/// A line for the effect on `subject`, and one for each of `remarks`.
pub(super) fn effect_lines(
    effect: Effect,
    subject: &str,
    remarks: Vec<String>,
    dialect: Dialect,
) -> Vec<Line> {
    let start = dialect.comment;
    let effect = if effect == Effect::None { "no effect on" } else { effect.name() };
    let mut lines = vec![Line::Heading(format!("{start}{effect} {subject}"))];
    lines.extend(remarks.into_iter().map(|remark| Line::Notice(format!("{start}  {remark}"))));
    lines
}

/// The entry's effect in `clusters`, and what there is to say of it.
pub(super) fn heading(entry: &Entry<'_>, clusters: Option<String>, dialect: Dialect) -> Vec<Line> {
    let place = clusters.map(|names| format!(" (in {names})")).unwrap_or_default();
    let subject = format!("{}{place}{}", entry.subject(), entry.qualifiers());
    let mut lines = effect_lines(entry.first().effect, &subject, entry.remarks(), dialect);
    lines.extend(entry.object_names().map(|names| Line::Same(format!("{}  {names}", dialect.comment))));
    lines
}

/// The lines under the heading, which end in a blank one.
pub(super) fn body(entry: &Entry<'_>, dialect: Dialect, context: usize) -> Vec<Line> {
    let object = match &entry.objects[..] {
        [only] => {
            format!("{}/{}/{}", only.api_version, only.address.id.kind, only.address.identity().full_name())
        }
        _ => entry.subject(),
    };
    let mut fields = Fields { lines: Vec::new(), object, dialect };
    if let Some(moved) = entry.moved() {
        fields.add("", &format!("→ {moved}"), Vec::new());
    }
    if let Some(object) = entry.whole_object() {
        let is_added = entry.first().status() == Status::Added;
        let (sign, what) =
            if is_added { ('+', "+ one document added:") } else { ('-', "- one document removed:") };
        fields.add("", what, fields.signed(sign, yaml_lines(Some(&object))));
    }
    for field in &entry.fields {
        fields.add_field(&field.path, &field.difference, context);
    }
    let mut lines = fields.lines;
    if dialect.has_causes {
        lines.extend(entry.causes().map(|causes| Line::Same(format!("  {causes}"))));
    }
    lines.push(Line::Same(String::new()));
    lines
}

/// The lines of one entry's fields so far.
struct Fields {
    lines: Vec<Line>,
    object: String,
    dialect: Dialect,
}

impl Fields {
    /// Adds one field: the path and the object, `what` happened there, and the `values`.
    fn add(&mut self, path: &str, what: &str, values: Vec<Line>) {
        let Dialect { before_path, after_path, object, change, is_terse, .. } = self.dialect;
        if is_terse {
            if !path.is_empty() {
                self.lines.push(Line::Heading(format!("{before_path}{path}{after_path}")));
            }
        } else {
            if !self.lines.is_empty() {
                self.lines.push(Line::Same(String::new()));
            }
            let path = if path.is_empty() { "(root level)" } else { path };
            if let Some(start) = object {
                self.lines.push(Line::Heading(format!("{before_path}{path}{after_path}")));
                self.lines.push(Line::Same(format!("{start}{}", self.object)));
            } else {
                self.lines.push(Line::Heading(format!("{path}  ({})", self.object)));
            }
        }
        let is_plain_to_see = what.starts_with(['+', '-']) || what.starts_with("± value");
        if !is_terse || !is_plain_to_see {
            self.lines.push(Line::Notice(format!("{change}{what}")));
        }
        self.lines.extend(values);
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
        let Sides { before: old, after: new } = text_lines(old, new);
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
