//! The formats that are lines of text: the count of effects, hazards and failures first, then each change, as long as they fit.

use careen_review::diff::Change;

use super::lines::{self, Line};
use super::structural::{self, Dialect};
use super::summary::{headline, not_compared, qualifiers, remarks};
use super::{ClusterDiff, Report, Style, with_causes};
use crate::counted;

/// Kept free for saying how much was left out.
const CUT_NOTICE_BYTES: usize = 50;

pub fn human(report: &Report, style: Style) -> String {
    let dialect = structural::HUMAN;
    write(report, style, dialect, &|change| {
        with_causes(change, structural::lines(change, dialect, style.context))
    })
}

pub fn github(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITHUB)
}

pub fn gitlab(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITLAB)
}

pub fn gitea(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITEA)
}

pub fn unified(report: &Report, style: Style) -> String {
    write(report, style, structural::GITHUB, &|change| super::unified::lines(change, style.context))
}

pub fn brief(report: &Report, style: Style) -> String {
    let lines_of = |change: &Change| {
        let fields = if change.fields.is_empty() {
            String::new()
        } else {
            format!(", {}", counted(change.fields.len(), "field"))
        };
        let moved =
            change.moved_from.as_ref().map(|from| format!(", moved from {}", from.key)).unwrap_or_default();
        let mut line = format!(
            "{} {} ({}{fields}{moved}){}",
            change.effect.name(),
            change.id,
            change.parent.key,
            qualifiers(change)
        );
        for remark in remarks(change) {
            line += &format!(": {remark}");
        }
        vec![Line::Same(line)]
    };
    write(report, style, structural::HUMAN, &lines_of)
}

fn for_forge(report: &Report, style: Style, dialect: Dialect) -> String {
    write(report, style, dialect, &|change| structural::lines(change, dialect, style.context))
}

fn write(report: &Report, style: Style, dialect: Dialect, lines_of: &dyn Fn(&Change) -> Vec<Line>) -> String {
    if report.is_empty() {
        return String::new();
    }
    let mut blocks = vec![vec![Line::Heading(format!("{}{}", dialect.comment, report.summary()))]];
    for ClusterDiff { name, diff, .. } in report.clusters.iter().filter(|cluster| !cluster.diff.is_empty()) {
        blocks.extend(name.iter().map(|name| vec![Line::Heading(format!("# Cluster: {name}"))]));
        let alarm = |text: String| Line::Notice(format!("{}{text}", dialect.alarm));
        blocks.extend(diff.hazards.iter().map(|hazard| vec![alarm(format!("hazard {hazard}"))]));
        for failure in &diff.failures {
            let message = failure.message.lines().map(|line| alarm(format!("  {line}")));
            blocks.push([alarm(headline(failure))].into_iter().chain(message).collect());
        }
        blocks.extend(
            diff.suppressed.iter().map(|each| not_compared(each, diff).into_iter().map(alarm).collect()),
        );
        blocks.extend(diff.changes.iter().map(lines_of));
    }
    let (mut text, mut left_out) = (String::new(), 0);
    for block in blocks.iter().map(|block| lines::write(block, style.colour)) {
        match style.limit_bytes {
            Some(limit) if text.len() + block.len() + CUT_NOTICE_BYTES > limit => left_out += 1,
            _ => text += &block,
        }
    }
    if left_out > 0 {
        text += &format!("{}{left_out} more left out to fit --limit-bytes\n", dialect.alarm);
    }
    text
}
