//! An explanation as text or JSON.

use careen_review::explain::{Explanation, Role, Step, Trail};
use careen_values::Step as PathStep;
use careen_yaml::json::{self, Format};
use careen_yaml::{Map, Value};

use crate::escape;

/// The length at which a value or a line of a template is cut. JSON has all of it.
const MAX_CHARS: usize = 100;

/// One line of a table with two columns.
struct Row {
    left: String,
    right: String,
}

/// One field's steps, or for a map or a list, each of its lines beside its origin.
pub fn text(explanation: &Explanation) -> String {
    let Explanation { object, path, trails, producers } = explanation;
    match &trails[..] {
        [only] if only.path.0.len() == path.0.len() => {
            let rows = Vec::from_iter(only.steps.iter().chain(producers).map(step_row));
            format!(
                "{}\n{}",
                escape::line(&format!("{object} {path} = {}", shown(&only.value))),
                table(&rows)
            )
        }
        _ => format!("{}\n{}", escape::line(&format!("{object} {path}")), table(&blame(explanation))),
    }
}

/// Every field's origin and steps, as JSON.
pub fn json(explanation: &Explanation) -> String {
    let of_trail = |trail: &Trail| {
        Value::Map(Map::from_iter([
            ("path", trail.path.to_string().into()),
            ("value", trail.value.clone()),
            ("origin", trail.origin().map(step_record).unwrap_or_default()),
            ("steps", trail.steps.iter().map(step_record).collect()),
        ]))
    };
    let record = Map::from_iter([
        ("object", Value::from(explanation.object.as_str())),
        ("fields", explanation.trails.iter().map(of_trail).collect()),
        ("producers", explanation.producers.iter().map(step_record).collect()),
    ]);
    json::to_string(&record.into(), Format::INDENTED) + "\n"
}

fn step_record(step: &Step) -> Value {
    let mut record = Map::from_iter([
        ("step", Value::from(step.role.name())),
        ("what", step.what.as_str().into()),
        ("file", Value::Null),
        ("line", Value::Null),
    ]);
    if let Some(location) = &step.location {
        record.insert("file", location.file.clone());
        if location.line > 0 {
            record.insert("line", i64::from(location.line));
        }
    }
    if let Some(before) = &step.before {
        record.insert("before", before.clone());
    }
    if let Some(value) = &step.value {
        record.insert("value", value.clone());
    }
    record.into()
}

fn step_row(step: &Step) -> Row {
    let values = match (&step.before, &step.value) {
        (Some(before), Some(after)) => format!("{} → {}", shown(before), shown(after)),
        (_, value) => value.as_ref().map(shown).unwrap_or_default(),
    };
    let colon = if step.what.is_empty() || values.is_empty() { "" } else { ": " };
    let place = step.location.as_ref().map(ToString::to_string).unwrap_or_default();
    let what = if step.role == Role::Printed { cut(&step.what) } else { step.what.clone() };
    Row { left: format!("  {:9} {place}", step.role.name()), right: format!("{what}{colon}{values}") }
}

/// The trails as YAML. A line that only opens a map or a list has no origin.
fn blame(explanation: &Explanation) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut previous: &[PathStep] = &[];
    for trail in &explanation.trails {
        let steps = &trail.path.0[explanation.path.0.len()..];
        let shared = steps.iter().zip(previous).take_while(|(a, b)| a == b).count();
        let mut line = "  ".repeat(shared);
        for (depth, step) in steps.iter().enumerate().skip(shared) {
            match step {
                PathStep::Index(_) => line += "- ",
                PathStep::Key(key) if depth + 1 == steps.len() => line = format!("{line}{key}: "),
                PathStep::Key(key) => {
                    rows.push(Row { left: String::new(), right: format!("{line}{key}:") });
                    line = "  ".repeat(depth + 1);
                }
            }
        }
        let origin = match trail.origin() {
            Some(Step { role: Role::Written, location: Some(location), .. }) => location.to_string(),
            Some(Step { role: Role::Given, what, .. }) => format!("(given {what})"),
            _ => "(the trail is lost)".to_owned(),
        };
        rows.push(Row { left: origin, right: line + &shown(&trail.value) });
        previous = steps;
    }
    rows
}

fn table(rows: &[Row]) -> String {
    let width = rows.iter().map(|row| escape::line(&row.left).chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for row in rows {
        let line = format!("{:width$}  {}", escape::line(&row.left), escape::line(&row.right));
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// `value` in one short line.
fn shown(value: &Value) -> String {
    let yaml = careen_yaml::to_yaml(value);
    let is_one_line = yaml.lines().count() == 1;
    cut(&if is_one_line { yaml.trim_end().to_owned() } else { json::to_string(value, Format::COMPACT) })
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
