//! Workflow commands, which GitHub shows on the lines of a pull request.

use careen_review::check::Finding;

use super::{Report, severity, text};
use crate::escape;

/// An annotation for each cause, and then the report as [`text()`].
pub fn github(report: &Report) -> String {
    // GitHub shows only the first few, so errors go first.
    let mut output = String::new();
    for cause in report.causes().iter().rev() {
        output += &annotation(cause.finding);
    }
    output + &text(report)
}

fn annotation(finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(location) = &finding.location {
        properties.push(format!("file={}", property(&location.file)));
        if location.line > 0 {
            properties.push(format!("line={}", location.line));
        }
    }
    properties.push(format!("title={}", finding.code.name()));
    let origin = finding.written_in.as_ref().map(|file| format!("\nfrom {file}")).unwrap_or_default();
    format!("::{} {}::{}\n", severity(finding), properties.join(","), data(&format!("{finding}{origin}")))
}

/// `text` as the message of a workflow command.
fn data(text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| escape::line(line).replace('%', "%25"))).join("%0A")
}

/// `text` as the value of a workflow command's property.
fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
