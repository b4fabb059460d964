//! The formats that are lines of text: the count of effects, hazards and failures first, then each change,
//! as long as they fit.

use careen_review::diff::Change;

use super::lines::{self, Line};
use super::structural::{self, Dialect};
use super::summary::{headline, not_compared, qualifiers, remarks};
use super::{ClusterDiff, Report, Style, with_causes};
use crate::counted;

/// The room that is kept free for saying how much was left out.
const CUT_NOTICE_BYTES: usize = 50;

/// Each changed field by its path, with the edited files that caused it, for a terminal.
pub fn human(report: &Report, style: Style) -> String {
    let dialect = structural::HUMAN;
    write(report, style, dialect, &|change| {
        with_causes(change, structural::lines(change, dialect, style.context))
    })
}

/// Each changed field, for a `diff` fence on GitHub.
pub fn github(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITHUB)
}

/// Each changed field, for a `diff` fence on GitLab.
pub fn gitlab(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITLAB)
}

/// Each changed field, for a `diff` fence on Gitea.
pub fn gitea(report: &Report, style: Style) -> String {
    for_forge(report, style, structural::GITEA)
}

/// A unified diff of each object's YAML.
pub fn unified(report: &Report, style: Style) -> String {
    write(report, style, structural::GITHUB, &|change| super::unified::lines(change, style.context))
}

/// One line for each object.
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
            change.address,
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

/// The whole report, in blocks that are each printed whole or left out. `lines_of` gives one change's block.
fn write(report: &Report, style: Style, dialect: Dialect, lines_of: &dyn Fn(&Change) -> Vec<Line>) -> String {
    if report.is_empty() {
        return String::new();
    }
    let mut blocks = vec![vec![Line::Heading(format!("{}{}", dialect.comment, report.summary()))]];
    for ClusterDiff { name, diff, .. } in report.clusters.iter().filter(|cluster| !cluster.diff.is_empty()) {
        if let Some(name) = name {
            blocks.push(vec![Line::Heading(format!("# Cluster: {name}"))]);
        }
        let alarm = |text: String| Line::Notice(format!("{}{text}", dialect.alarm));
        for hazard in &diff.hazards {
            blocks.push(vec![alarm(format!("hazard {hazard}"))]);
        }
        for failure in &diff.failures {
            let mut block = vec![alarm(headline(failure))];
            block.extend(failure.message.lines().map(|line| alarm(format!("  {line}"))));
            blocks.push(block);
        }
        for suppressed in &diff.suppressed {
            blocks.push(not_compared(suppressed, diff).into_iter().map(alarm).collect());
        }
        blocks.extend(diff.changes.iter().map(lines_of));
    }
    let mut text = String::new();
    let mut left_out = 0;
    for block in &blocks {
        let block = lines::write(block, style.colour);
        if style.limit_bytes.is_some_and(|limit| text.len() + block.len() + CUT_NOTICE_BYTES > limit) {
            left_out += 1;
        } else {
            text += &block;
        }
    }
    if left_out > 0 {
        text += &format!("{}{left_out} more left out to fit --limit-bytes\n", dialect.alarm);
    }
    text
}
