//! The producers that do not pass, each cause once, and a summary.

use std::collections::BTreeMap;

use careen_review::check::{Finding, Ground, Level, Test, Verdict};

use super::{Report, severity};
use crate::{counted, escape};

/// The most producers that are listed unless all are asked for. The summary counts them all.
const MAX_LISTED: usize = 20;

/// The report for a person to read.
pub fn text(report: &Report) -> String {
    let mut lines = listing(report);
    let causes = report.causes();
    for cause in &causes {
        start_paragraph(&mut lines);
        lines.extend(details(cause.finding));
        lines.extend(cause.whose().iter().map(|line| format!("  {line}")));
    }
    start_paragraph(&mut lines);
    lines.extend(clusters_by_result(report));
    lines.push(summary(report, causes.iter().filter(|cause| cause.finding.level == Level::Warn).count()));
    lines.iter().map(|line| inert(line) + "\n").collect()
}

/// `line`, escaped so that no terminal or CI runner takes it for a command.
fn inert(line: &str) -> String {
    // A GitHub runner takes a line that starts with `::`, even after spaces, for a command.
    let margin = if line.trim_start().starts_with("::") { "  | " } else { "" };
    format!("{margin}{}", escape::line(line).replace("##[", "## ["))
}

fn start_paragraph(lines: &mut Vec<String>) {
    if !lines.is_empty() {
        lines.push(String::new());
    }
}

/// A line for each producer that is listed, under the name of its cluster.
fn listing(report: &Report) -> Vec<String> {
    let mut room = if report.lists_every_producer { usize::MAX } else { MAX_LISTED };
    let mut unlisted = 0;
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        let rows = rows(&cluster.test, report.lists_every_producer);
        let listed = rows.len().min(room);
        room -= listed;
        unlisted += rows.len() - listed;
        if let Some(name) = &cluster.name
            && (listed > 0 || report.lists_every_producer)
        {
            lines.push(format!("cluster {name}"));
        }
        lines.extend(rows.into_iter().take(listed));
    }
    if unlisted > 0 {
        lines.push(format!("and {unlisted} more that do not pass"));
    }
    lines
}

fn rows(test: &Test, with_passed: bool) -> Vec<String> {
    let mut grounds = BTreeMap::new();
    for set_aside in test.set_aside.iter().filter(|set_aside| set_aside.finding.level == Level::Deny) {
        grounds.extend(set_aside.producer.as_ref().map(|producer| (producer, &set_aside.ground)));
    }
    let mut rows = Vec::new();
    for tested in test.producers.iter().filter(|tested| with_passed || tested.verdict != Verdict::Passed) {
        let note = match (&tested.verdict, grounds.get(&tested.key)) {
            (Verdict::Blocked(root), _) => format!("  by {root}"),
            _ if tested.has_error || tested.verdict == Verdict::Passed => String::new(),
            (_, Some(Ground::InBase)) => "  as in the base".to_owned(),
            (_, Some(Ground::Excused { reason })) => format!("  allowed: {reason}"),
            (_, None) => String::new(),
        };
        rows.push(format!("{:<8} {}{note}", tested.verdict.name(), tested.key));
    }
    rows
}

/// The lines for one finding, not escaped yet.
pub(super) fn details(finding: &Finding) -> Vec<String> {
    let message = format!("{}[{}]: {finding}", severity(finding), finding.code.name());
    let mut lines = Vec::new();
    for line in message.lines() {
        let indent = if lines.is_empty() { "" } else { "  " };
        lines.push(format!("{indent}{line}"));
    }
    if let Some(location) = &finding.location {
        lines.push(format!("  --> {location}"));
    }
    if let Some(file) = &finding.written_in {
        lines.push(format!("  from {file}"));
    }
    lines
}

/// The lines that name a fleet's clusters, so that a reader can tell which were tested.
fn clusters_by_result(report: &Report) -> Vec<String> {
    if report.clusters.len() < 2 {
        return Vec::new();
    }
    let mut with_errors = Vec::new();
    let mut without_errors = Vec::new();
    for cluster in &report.clusters {
        let names = if cluster.test.has_failed() { &mut with_errors } else { &mut without_errors };
        names.extend(cluster.name.as_deref());
    }
    let mut lines = Vec::new();
    if !without_errors.is_empty() {
        lines.push(format!("no errors in {}", without_errors.join(", ")));
    }
    if !with_errors.is_empty() {
        lines.push(format!("errors in {}", with_errors.join(", ")));
    }
    lines
}

/// The last line, such as `3 passed, 1 failed; 40 objects, 0 with no schema`.
fn summary(report: &Report, warnings: usize) -> String {
    let mut verdicts = Vec::new();
    for verdict in Verdict::NAMES {
        let count = report.count(verdict);
        if count > 0 || verdict == "passed" {
            verdicts.push(format!("{count} {verdict}"));
        }
    }
    let mut text = verdicts.join(", ");
    text += &format!(
        "; {}, {} with no schema",
        counted(report.objects(), "object"),
        report.objects_without_schema()
    );
    let verified: usize = report.producers().map(|tested| tested.verified.len()).sum();
    if verified > 0 {
        text += &format!("; {} verified", counted(verified, "signature"));
    }
    if warnings > 0 {
        text += &format!("; {}", counted(warnings, "warning"));
    }
    let set_aside = report.set_aside();
    if set_aside.in_base > 0 {
        text += &format!("; {} already in the base", counted(set_aside.in_base, "finding"));
    }
    if set_aside.allowed > 0 {
        text += &format!("; {} allowed", counted(set_aside.allowed, "finding"));
    }
    text
}
