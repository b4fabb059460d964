//! A line for each producer, each cause once, and a summary.

use careen_review::check::{Finding, Level, Tested, Verdict};

use super::{Cause, Report, severity};
use crate::{counted, escape};

/// Producers named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

pub fn text(report: &Report) -> String {
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        lines.extend(cluster.name.iter().map(|name| format!("cluster {name}")));
        lines.extend(cluster.test.producers.iter().map(row));
    }
    let causes = report.causes();
    for Cause { finding, sufferers } in &causes {
        lines.push(String::new());
        lines.extend(details(finding));
        lines.extend(sufferers.iter().take(MAX_NAMED).map(|sufferer| format!("  in {sufferer}")));
        lines.extend(
            (sufferers.len() > MAX_NAMED).then(|| format!("  and {} more", sufferers.len() - MAX_NAMED)),
        );
    }
    lines.push(String::new());
    lines.push(summary(report, causes.iter().filter(|cause| cause.finding.level == Level::Warn).count()));
    // A GitHub runner takes a line that starts with `::`, even after spaces, for a command.
    let inert = |line: &String| {
        if line.trim_start().starts_with("::") { format!("  | {line}") } else { line.clone() }
    };
    lines.iter().map(|line| format!("{}\n", escape::line(&inert(line)).replace("##[", "## ["))).collect()
}

fn row(tested: &Tested) -> String {
    let note = match &tested.verdict {
        Verdict::Blocked(root) => format!("  by {root}"),
        _ => String::new(),
    };
    format!("{:<8} {}{note}", tested.verdict.name(), tested.key)
}

/// The lines are not escaped yet.
pub(super) fn details(finding: &Finding) -> Vec<String> {
    let headline = format!("{}[{}]: {finding}", severity(finding), finding.code.name());
    let indented = |(index, line): (usize, &str)| format!("{}{line}", if index == 0 { "" } else { "  " });
    let mut lines = Vec::from_iter(headline.lines().enumerate().map(indented));
    lines.extend(finding.location.iter().map(|location| format!("  --> {location}")));
    lines.extend(finding.written_in.iter().map(|file| format!("  from {file}")));
    lines
}

fn summary(report: &Report, warnings: usize) -> String {
    let total = |of: fn(&Tested) -> usize| report.producers().map(of).sum::<usize>();
    let verdicts = Verdict::NAMES.map(|verdict| (report.count(verdict), verdict));
    let shown = verdicts.iter().filter(|(count, verdict)| *count > 0 || *verdict == "passed");
    let mut text = Vec::from_iter(shown.map(|(count, verdict)| format!("{count} {verdict}"))).join(", ");
    let (objects, unknown) =
        (total(|tested| tested.objects), total(|tested| tested.without_schema.values().sum()));
    text += &format!("; {}, {unknown} with no schema", counted(objects, "object"));
    let verified = total(|tested| tested.verified.len());
    text.extend((verified > 0).then(|| format!("; {} verified", counted(verified, "signature"))));
    text.extend((warnings > 0).then(|| format!("; {}", counted(warnings, "warning"))));
    text
}
