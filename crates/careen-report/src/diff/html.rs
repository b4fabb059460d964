//! One page that needs nothing else: a summary, a tree, a filter, and each object side by side.

use std::fmt::Write;

use careen_review::diff::{Change, align};

use super::lines::{Row, hunks, yaml_lines};
use super::summary::{headline, not_compared, qualifiers, remarks};
use super::{Report, Style, by_parent, causes, chart_change};
use crate::escape;

pub fn html(report: &Report, style: Style) -> String {
    let (mut alarms, mut tree, mut objects, mut count) = (String::new(), String::new(), String::new(), 0);
    for cluster in &report.clusters {
        let place = cluster.place();
        let diff = &cluster.diff;
        let mut alarm = |class: &str, text: String| {
            let lines = Vec::from_iter(format!("{place}{text}").lines().map(escape::html));
            let _ = write!(alarms, "<li class=\"{class}\">{}</li>", lines.join("\n"));
        };
        for hazard in &diff.hazards {
            alarm("hazard", hazard.to_string());
        }
        for failure in &diff.failures {
            alarm("failure", format!("{}\n{}", headline(failure), failure.message));
        }
        for suppressed in &diff.suppressed {
            alarm("failure", not_compared(suppressed, diff).join("\n"));
        }
        for changes in by_parent(&cluster.diff) {
            let parent = escape::html(&format!("{place}{}", changes[0].parent.key));
            let chart = chart_change(changes)
                .map(|chart| format!(" <small>{}</small>", escape::html(&chart)))
                .unwrap_or_default();
            let _ = write!(tree, "<li><span>{parent}</span><ul>");
            let _ = write!(objects, "<section><h2>{parent}{chart}</h2>");
            for change in changes {
                count += 1;
                let (status, name) = (change.effect.name(), escape::html(&change.id.to_string()));
                let from = change
                    .moved_from
                    .as_ref()
                    .map(|from| format!(" <small>from {}</small>", escape::html(&from.key.to_string())));
                let _ = write!(tree, "<li><a href=\"#o{count}\" class=\"{status}\">{name}</a></li>");
                let _ = write!(
                    objects,
                    "<details id=\"o{count}\" open><summary><b class=\"{status}\">{status}</b> {name}{}{}{}</summary>{}<table>{}</table></details>",
                    qualifiers(change),
                    from.unwrap_or_default(),
                    causes(change)
                        .map(|causes| format!(" <small>{}</small>", escape::html(&causes)))
                        .unwrap_or_default(),
                    remarks(change)
                        .iter()
                        .map(|remark| format!("<p>{}</p>", escape::html(remark)))
                        .collect::<String>(),
                    side_by_side(change, style.context),
                );
            }
            tree += "</ul></li>";
            objects += "</section>";
        }
    }
    alarms.extend(report.all_notes().iter().map(|note| format!("<li>{}</li>", escape::html(note))));
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = include_str!("page/page.js"),
        summary = escape::html(&report.summary()),
        alarms = alarms,
        tree = tree,
        objects = objects
    )
}

fn side_by_side(change: &Change, context: usize) -> String {
    let [old, new] = [&change.old, &change.new].map(|side| yaml_lines(side.as_ref()));
    let cells = |class: &str, line: Option<(usize, String)>| match line {
        Some((index, text)) => format!("<th>{}</th><td class=\"{class}\">{text}</td>", index + 1),
        None => "<th></th><td class=\"none\"></td>".to_owned(),
    };
    let mut bodies = String::new();
    for hunk in hunks(&old, &new, context) {
        bodies += "<tbody>";
        for row in hunk {
            let (classes, left, right) = match row {
                Row::Same(left, right) => (["same"; 2], left..left + 1, right..right + 1),
                Row::Replaced(left, right) => (["old", "new"], left, right),
            };
            for offset in 0..left.len().max(right.len()) {
                let (left, right) = (left.clone().nth(offset), right.clone().nth(offset));
                let [old_text, new_text] =
                    highlighted(left.map(|index| &*old[index]), right.map(|index| &*new[index]));
                let _ = write!(
                    bodies,
                    "<tr>{}{}</tr>",
                    cells(classes[0], left.zip(Some(old_text))),
                    cells(classes[1], right.zip(Some(new_text)))
                );
            }
        }
        bodies += "</tbody>";
    }
    bodies
}

/// Both lines as HTML, with the words that differ marked.
fn highlighted(old: Option<&str>, new: Option<&str>) -> [String; 2] {
    let (Some(old), Some(new)) = (old, new) else {
        return [old, new].map(|line| escape::html(line.unwrap_or_default()));
    };
    let [old, new] = [old, new].map(words);
    let mut lines = [String::new(), String::new()];
    for run in align(&old, &new) {
        for (line, text, tag) in [(0, old[run.old].concat(), "del"), (1, new[run.new].concat(), "ins")] {
            lines[line] += &if run.is_same || text.is_empty() {
                escape::html(&text)
            } else {
                format!("<{tag}>{}</{tag}>", escape::html(&text))
            };
        }
    }
    lines
}

/// Runs of letters and digits, in which a version such as `1.4.2` is whole, and each other character alone.
fn words(line: &str) -> Vec<&str> {
    let is_digit_at = |at: usize| line.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let in_word = |at: usize, c: char| {
        c.is_alphanumeric() || (c == '.' && is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1))
    };
    let characters =
        Vec::from_iter(line.char_indices().map(|(at, c)| (at..at + c.len_utf8(), in_word(at, c))));
    let runs = characters.chunk_by(|a, b| a.1 && b.1);
    runs.map(|run| &line[run[0].0.start..run[run.len() - 1].0.end]).collect()
}
