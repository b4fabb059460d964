//! A line for each producer, each cause once, and a summary.

use careen_review::check::{Finding, Level, Tested, Verdict};

use super::{Cause, Report, severity};
use crate::{counted, escape};

/// The most producers that are named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

/// The report for a person to read.
pub fn text(report: &Report) -> String {
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        if let Some(name) = &cluster.name {
            lines.push(format!("cluster {name}"));
        }
        lines.extend(cluster.test.producers.iter().map(row));
    }
    let causes = report.causes();
    for Cause { finding, affected } in &causes {
        lines.push(String::new());
        lines.extend(details(finding));
        for name in affected.iter().take(MAX_NAMED) {
            lines.push(format!("  in {name}"));
        }
        if affected.len() > MAX_NAMED {
            lines.push(format!("  and {} more", affected.len() - MAX_NAMED));
        }
    }
    lines.push(String::new());
    lines.push(summary(report, causes.iter().filter(|cause| cause.finding.level == Level::Warn).count()));
    lines.iter().map(|line| inert(line) + "\n").collect()
}

/// `line`, escaped so that no terminal or CI runner takes it for a command.
fn inert(line: &str) -> String {
    // A GitHub runner takes a line that starts with `::`, even after spaces, for a command.
    let margin = if line.trim_start().starts_with("::") { "  | " } else { "" };
    format!("{margin}{}", escape::line(line).replace("##[", "## ["))
}

fn row(tested: &Tested) -> String {
    let note = match &tested.verdict {
        Verdict::Blocked(root) => format!("  by {root}"),
        _ => String::new(),
    };
    format!("{:<8} {}{note}", tested.verdict.name(), tested.key)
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
    text
}
