//! A pull request comment: a summary, then a folded section for each producer.

use careen_review::diff::Change;

use super::summary::{headline, not_compared};
use super::{Report, Style, by_parent, chart_change, lines, structural, with_causes};
use crate::{counted, escape};

/// The most that a comment on GitHub may hold.
const COMMENT_BYTES: usize = 65_536;

/// The room that is kept free for naming what was left out.
const ROOM_FOR_CUTS: usize = 600;

/// Text that is printed whole or not at all, and what to call it if it is not.
struct Block {
    name: String,
    text: String,
}

/// The report as a pull request comment, cut to fit.
pub fn markdown(report: &Report, style: Style) -> String {
    let notes = report.all_notes();
    if report.is_empty() && notes.is_empty() {
        return String::new();
    }
    let mut blocks =
        vec![Block { name: "the summary".to_owned(), text: format!("**{}**\n\n", report.summary()) }];
    let alarm = |icon: &str, name: &str, text: String| Block {
        name: name.to_owned(),
        text: format!("{icon} {}\n\n", escape::code_span(&text)),
    };
    for cluster in &report.clusters {
        let place = cluster.place();
        for hazard in &cluster.diff.hazards {
            blocks.push(alarm("⚠️", "a hazard", format!("{place}{hazard}")));
        }
        for failure in &cluster.diff.failures {
            blocks.push(with_details(&format!("{place}{}", headline(failure)), failure.message.lines()));
        }
        for suppressed in &cluster.diff.suppressed {
            let lines = not_compared(suppressed, &cluster.diff);
            blocks.push(with_details(&format!("{place}{}", lines[0]), lines[1..].iter().map(String::as_str)));
        }
    }
    for note in notes {
        blocks.push(alarm("ℹ️", "a note", note));
    }
    for cluster in &report.clusters {
        for changes in by_parent(&cluster.diff) {
            blocks.push(section(&cluster.place(), changes, style.context));
        }
    }
    fitted(blocks, style.limit_bytes.unwrap_or(COMMENT_BYTES))
}

/// A headline, and under it a message that may have several lines.
fn with_details<'l>(headline: &str, details: impl Iterator<Item = &'l str>) -> Block {
    let mut text = format!("❌ {}\n\n", escape::code_span(headline));
    let body = Vec::from_iter(details.map(escape::line)).join("\n");
    if !body.is_empty() {
        let fence = escape::backticks_for(&body, 3);
        text += &format!("{fence}text\n{body}\n{fence}\n\n");
    }
    Block { name: "a failure".to_owned(), text }
}

/// A folded section for `changes`, which are all of one producer.
fn section(place: &str, changes: &[Change], context: usize) -> Block {
    let name = format!("{place}{}", changes[0].parent.key);
    let chart = chart_change(changes)
        .map(|chart| format!(", <code>{}</code>", escape::html(&chart)))
        .unwrap_or_default();
    let mut body = String::new();
    for change in changes {
        let lines = with_causes(change, structural::lines(change, structural::GITHUB, context));
        body += &lines::write(&lines, false);
    }
    let fence = escape::backticks_for(&body, 3);
    let mut summary =
        format!("<code>{}</code>: {}{chart}", escape::html(&name), counted(changes.len(), "object"));
    if !changes[0].has_effect() {
        summary += ", with no effect";
    }
    let text = format!(
        "<details><summary>{summary}</summary>\n\n{fence}diff\n{}\n{fence}\n\n</details>\n\n",
        body.trim_end()
    );
    Block { name: escape::code_span(&name), text }
}

/// The blocks that fit in `limit` bytes, and a notice of those that do not.
fn fitted(blocks: Vec<Block>, limit: usize) -> String {
    if blocks.iter().map(|block| block.text.len()).sum::<usize>() <= limit {
        return blocks.into_iter().map(|block| block.text).collect();
    }
    let mut text = String::new();
    let mut left_out = Vec::new();
    for block in blocks {
        if text.len() + block.text.len() + ROOM_FOR_CUTS.min(limit / 2) <= limit {
            text += &block.text
        } else {
            left_out.push(block.name)
        }
    }
    // The notice names as many as there is room for, and counts the rest.
    let mut notice = String::new();
    for named in 0..=left_out.len() {
        let mut names = left_out[..named].to_vec();
        if named < left_out.len() {
            names.push(format!("{} more", left_out.len() - named));
        }
        let longer = format!("Left out to fit the limit: {}.\n", names.join(", "));
        if text.len() + longer.len() > limit {
            break;
        }
        notice = longer;
    }
    text + &notice
}
