//! The formats that are lines of text: the count of effects, the clusters, hazards and failures first, then each
//! change, as long as they fit.

use careen_review::diff::Change;

use super::fit::{Block, Notice, fitted};
use super::grouped::{Alarm, AlarmKind, Clusters, Grouped, names, producers};
use super::lines::{self, Line};
use super::structural::{self, Dialect};
use super::summary::{qualifiers, remarks};
use super::{Report, Style};
use crate::{counted, escape};

/// The width at which a row of the table goes on in another line.
const NAMES_WIDTH: usize = 60;

/// How the changes are listed.
#[derive(Clone, Copy)]
enum Listing<'a> {
    /// What repeats is said once.
    Grouped,
    /// Each object of each cluster by itself, in these lines.
    EachObject(&'a dyn Fn(&Change) -> Vec<Line>),
}

/// Each changed field by its path, with the edited files that caused it, for a terminal.
pub fn human(report: &Report, style: Style) -> String {
    write(report, style, structural::HUMAN, Listing::Grouped)
}

/// Each changed field, for a `diff` fence on GitHub.
pub fn github(report: &Report, style: Style) -> String {
    write(report, style, structural::GITHUB, Listing::Grouped)
}

/// Each changed field, for a `diff` fence on GitLab.
pub fn gitlab(report: &Report, style: Style) -> String {
    write(report, style, structural::GITLAB, Listing::Grouped)
}

/// Each changed field, for a `diff` fence on Gitea.
pub fn gitea(report: &Report, style: Style) -> String {
    write(report, style, structural::GITEA, Listing::Grouped)
}

/// A unified diff of each object's YAML.
pub fn unified(report: &Report, style: Style) -> String {
    write(
        report,
        style,
        structural::GITHUB,
        Listing::EachObject(&|change| super::unified::lines(change, style.context)),
    )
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
            qualifiers(change.restarts, change.is_race)
        );
        for remark in remarks(change) {
            line += &format!(": {remark}");
        }
        vec![Line::Same(line)]
    };
    write(report, style, structural::HUMAN, Listing::EachObject(&lines_of))
}

fn write(report: &Report, style: Style, dialect: Dialect, listing: Listing<'_>) -> String {
    if report.is_empty() {
        return String::new();
    }
    let grouped = match listing {
        Listing::Grouped => Grouped::of(report),
        Listing::EachObject(_) => Grouped::without_sections(report),
    };
    let clusters = &grouped.clusters;
    let text = |lines: &[Line]| lines::write(lines, style.colour);
    // The first line of an alarm or a change names it, and the others are detail.
    let optional = |lines: &[Line]| Block {
        forms: vec![String::new(), text(&lines[..1]), text(lines)],
        is_urgent: false,
    };
    let mut blocks =
        vec![Block::whole(text(&[Line::Heading(format!("{}{}", dialect.comment, report.summary()))]))];
    let table = table(clusters, dialect);
    if !table.is_empty() {
        blocks.push(Block::whole(text(&table)));
    }
    for alarm in &grouped.alarms {
        let forms = [false, true].map(|is_whole| text(&alarm_lines(alarm, is_whole, clusters, dialect)));
        blocks.push(Block { forms: forms.into(), is_urgent: true });
    }
    match listing {
        Listing::Grouped => {
            for entry in grouped.sections.iter().flat_map(|section| &section.entries) {
                let mut lines =
                    structural::heading(entry, clusters.describe(&entry.clusters, &str::to_owned), dialect);
                lines.extend(structural::body(entry, dialect, style.context));
                blocks.push(optional(&lines));
            }
        }
        Listing::EachObject(lines_of) => {
            for cluster in report.clusters.iter().filter(|cluster| !cluster.diff.changes.is_empty()) {
                if let Some(name) = &cluster.name {
                    blocks.push(Block::whole(text(&[Line::Heading(format!("# Cluster: {name}"))])));
                }
                blocks.extend(cluster.diff.changes.iter().map(|change| optional(&lines_of(change))));
            }
        }
    }
    let naming = |_: &[usize]| {
        let producers = names::listed(producers(report));
        let producers =
            if producers.is_empty() { producers } else { format!("; the changes are of {producers}") };
        format!("{}detail is left out to fit --limit-bytes{}\n", dialect.alarm, escape::line(&producers))
    };
    let last_resort = &format!("{}more is left out to fit --limit-bytes\n", dialect.alarm);
    fitted(&blocks, style.limit_bytes.unwrap_or(usize::MAX), &Notice { naming: &naming, last_resort })
}

/// The clusters on the left, and their effects on the right.
fn table(clusters: &Clusters<'_>, dialect: Dialect) -> Vec<Line> {
    let rows = clusters.rows();
    let wrapped = Vec::from_iter(rows.iter().map(|row| wrapped(&row.names)));
    let width = wrapped.iter().map(|lines| lines[0].chars().count()).max().unwrap_or_default();
    let mut table = Vec::new();
    for (row, lines) in rows.iter().zip(wrapped) {
        table.push(Line::Same(format!("{}  {:width$}  {}", dialect.comment, lines[0], row.effects)));
        table.extend(lines[1..].iter().map(|line| Line::Same(format!("{}    {line}", dialect.comment))));
    }
    table
}

/// `names` between commas, in at least one line.
fn wrapped(names: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for name in names {
        if !line.is_empty() {
            line.push(',');
            if line.len() + name.len() < NAMES_WIDTH {
                line.push(' ');
            } else {
                lines.push(std::mem::take(&mut line));
            }
        }
        line += name;
    }
    lines.push(line);
    lines
}

fn alarm_lines(alarm: &Alarm, is_whole: bool, clusters: &Clusters<'_>, dialect: Dialect) -> Vec<Line> {
    let place = clusters.describe(&alarm.clusters, &str::to_owned);
    let headline = alarm.headline() + &place.map(|names| format!(" (in {names})")).unwrap_or_default();
    let message = if is_whole { &*alarm.message } else { "" };
    let mut lines = Vec::new();
    match alarm.kind {
        AlarmKind::Hazard(_) if is_whole => lines.push(format!("hazard {headline}: {message}")),
        AlarmKind::Hazard(_) => lines.push(format!("hazard {headline}")),
        AlarmKind::Failure { .. } | AlarmKind::NotCompared(_) => {
            lines.push(headline);
            lines.extend(message.lines().map(|line| format!("  {line}")));
        }
    }
    lines.into_iter().map(|line| Line::Notice(format!("{}{line}", dialect.alarm))).collect()
}
