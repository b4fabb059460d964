//! A pull request comment: a summary, then a folded section for each producer.

use careen_review::diff::Change;

use super::summary::{headline, not_compared};
use super::{ClusterDiff, Report, Style, by_parent, chart_change, lines, structural, with_causes};
use crate::{counted, escape};

/// The most that a comment on GitHub may hold.
const COMMENT_BYTES: usize = 65_536;

/// Kept free for naming what was left out.
const ROOM_FOR_CUTS: usize = 600;

/// Text that is printed whole or not at all, and what to call it if it is not.
struct Block {
    name: String,
    text: String,
}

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
    for cluster @ ClusterDiff { diff, .. } in &report.clusters {
        blocks.extend(
            diff.hazards.iter().map(|hazard| alarm("⚠️", "a hazard", format!("{}{hazard}", cluster.place()))),
        );
        for failure in &diff.failures {
            blocks.push(with_details(&(cluster.place() + &headline(failure)), failure.message.lines()));
        }
        for lines in diff.suppressed.iter().map(|each| not_compared(each, diff)) {
            blocks.push(with_details(&(cluster.place() + &lines[0]), lines[1..].iter().map(String::as_str)));
        }
    }
    blocks.extend(notes.into_iter().map(|note| alarm("ℹ️", "a note", note)));
    for cluster in &report.clusters {
        blocks.extend(
            by_parent(&cluster.diff).map(|changes| section(&cluster.place(), changes, style.context)),
        );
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

fn section(place: &str, changes: &[Change], context: usize) -> Block {
    let name = format!("{place}{}", changes[0].parent.key);
    let chart = chart_change(changes)
        .map(|chart| format!(", <code>{}</code>", escape::html(&chart)))
        .unwrap_or_default();
    let body: String = changes
        .iter()
        .map(|change| {
            lines::write(&with_causes(change, structural::lines(change, structural::GITHUB, context)), false)
        })
        .collect();
    let (fence, count) = (escape::backticks_for(&body, 3), changes.len());
    let summary = format!("<code>{}</code>: {}{chart}", escape::html(&name), counted(count, "object"));
    let summary = if changes[0].has_effect() { summary } else { summary + ", with no effect" };
    let text = format!(
        "<details><summary>{summary}</summary>\n\n{fence}diff\n{}\n{fence}\n\n</details>\n\n",
        body.trim_end()
    );
    Block { name: escape::code_span(&name), text }
}

fn fitted(blocks: Vec<Block>, limit: usize) -> String {
    if blocks.iter().map(|block| block.text.len()).sum::<usize>() <= limit {
        return blocks.into_iter().map(|block| block.text).collect();
    }
    let (mut text, mut left_out) = (String::new(), Vec::new());
    for block in blocks {
        if text.len() + block.text.len() + ROOM_FOR_CUTS.min(limit / 2) <= limit {
            text += &block.text
        } else {
            left_out.push(block.name)
        }
    }
    let notice = |named: usize| {
        let more = (named < left_out.len()).then(|| format!("{} more", left_out.len() - named));
        format!(
            "Left out to fit the limit: {}.\n",
            Vec::from_iter(left_out[..named].iter().cloned().chain(more)).join(", ")
        )
    };
    let fitting =
        (0..=left_out.len()).map(notice).take_while(|notice| text.len() + notice.len() <= limit).last();
    text + &fitting.unwrap_or_default()
}
