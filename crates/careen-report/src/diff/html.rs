//! One page that needs nothing else: a summary, a tree, a filter, and each object side by side.

use std::fmt::Write;

use careen_review::diff::{Change, Sides, align};

use super::lines::{hunks, yaml_lines};
use super::summary::{headline, not_compared, qualifiers, remarks};
use super::{ClusterDiff, Report, Style, by_parent, causes, chart_change};
use crate::escape;

/// The report as one HTML page, which loads nothing else.
pub fn html(report: &Report, style: Style) -> String {
    let mut page = Page::default();
    for cluster in &report.clusters {
        page.add_alarms(cluster);
        for changes in by_parent(&cluster.diff) {
            page.add_producer(&cluster.place(), changes, style.context);
        }
    }
    for note in report.all_notes() {
        let _ = write!(page.alarms, "<li>{}</li>", escape::html(&note));
    }
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = include_str!("page/page.js"),
        summary = escape::html(&report.summary()),
        alarms = page.alarms,
        tree = page.tree,
        objects = page.objects
    )
}

/// The HTML for the three parts of the page that a diff fills.
#[derive(Default)]
struct Page {
    alarms: String,
    /// A link to each object, under its producer.
    tree: String,
    objects: String,
    /// How many objects there are so far, which numbers their anchors.
    count: usize,
}

impl Page {
    fn add_alarms(&mut self, cluster: &ClusterDiff) {
        let place = cluster.place();
        let diff = &cluster.diff;
        let mut alarm = |class: &str, text: String| {
            let lines = Vec::from_iter(format!("{place}{text}").lines().map(escape::html));
            let _ = write!(self.alarms, "<li class=\"{class}\">{}</li>", lines.join("\n"));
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
    }

    /// Adds `changes`, which are all of one producer.
    fn add_producer(&mut self, place: &str, changes: &[Change], context: usize) {
        let parent = escape::html(&format!("{place}{}", changes[0].parent.key));
        let _ = write!(self.tree, "<li><span>{parent}</span><ul>");
        let _ = write!(self.objects, "<section><h2>{parent}{}</h2>", aside(chart_change(changes)));
        for change in changes {
            self.add_object(change, context);
        }
        self.tree += "</ul></li>";
        self.objects += "</section>";
    }

    fn add_object(&mut self, change: &Change, context: usize) {
        self.count += 1;
        let anchor = format!("o{}", self.count);
        let effect = change.effect.name();
        let name = escape::html(&change.address.to_string());
        let _ = write!(self.tree, "<li><a href=\"#{anchor}\" class=\"{effect}\">{name}</a></li>");
        let _ = write!(
            self.objects,
            "<details id=\"{anchor}\" open><summary><b class=\"{effect}\">{effect}</b> {name}{}{}{}</summary>",
            qualifiers(change),
            aside(change.moved_from.as_ref().map(|from| format!("from {}", from.key))),
            aside(causes(change)),
        );
        for remark in remarks(change) {
            let _ = write!(self.objects, "<p>{}</p>", escape::html(&remark));
        }
        let _ = write!(self.objects, "<table>{}</table></details>", side_by_side(change, context));
    }
}

/// `text` in small type after a heading, if there is any.
fn aside(text: Option<String>) -> String {
    text.map(|text| format!(" <small>{}</small>", escape::html(&text))).unwrap_or_default()
}

/// The bodies of a table with the old lines on the left and the new on the right, one for each hunk.
fn side_by_side(change: &Change, context: usize) -> String {
    let old = yaml_lines(change.old.as_ref());
    let new = yaml_lines(change.new.as_ref());
    let mut bodies = String::new();
    for hunk in hunks(&old, &new, context) {
        bodies += "<tbody>";
        for run in hunk {
            let class = if run.is_same {
                Sides { before: "same", after: "same" }
            } else {
                Sides { before: "old", after: "new" }
            };
            for offset in 0..run.old.len().max(run.new.len()) {
                let left = run.old.clone().nth(offset);
                let right = run.new.clone().nth(offset);
                let text = highlighted(left.map(|index| &*old[index]), right.map(|index| &*new[index]));
                let _ = write!(
                    bodies,
                    "<tr>{}{}</tr>",
                    cells(class.before, left, &text.before),
                    cells(class.after, right, &text.after)
                );
            }
        }
        bodies += "</tbody>";
    }
    bodies
}

/// One side of a row: the number of the line at `index`, and its `text`. It is blank where that side has no line.
fn cells(class: &str, index: Option<usize>, text: &str) -> String {
    match index {
        Some(index) => format!("<th>{}</th><td class=\"{class}\">{text}</td>", index + 1),
        None => "<th></th><td class=\"none\"></td>".to_owned(),
    }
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
