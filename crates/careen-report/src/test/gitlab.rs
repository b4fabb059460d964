//! GitLab's Code Quality report, which a merge request shows beside its lines.

use careen_review::check::Level;
use careen_yaml::{Map, Value, json};

use super::{Report, fingerprint};

/// An issue for each cause, as JSON.
pub fn gitlab(report: &Report) -> String {
    let causes = report.causes();
    let mut issues = Vec::new();
    for (cause, fingerprint) in causes.iter().zip(fingerprint::of_each(&causes)).rev() {
        let finding = cause.finding;
        // GitLab requires a path and a line.
        let (path, line) =
            finding.location.as_ref().map_or((".", 1), |place| (&place.file, place.line.max(1)));
        let lines = Map::from_iter([("begin", i64::from(line))]);
        issues.push(Value::from(Map::from_iter([
            ("check_name", Value::from(finding.code.name())),
            ("description", cause.description().into()),
            ("fingerprint", fingerprint.into()),
            ("severity", if finding.level == Level::Deny { "critical" } else { "minor" }.into()),
            ("location", Map::from_iter([("path", Value::from(path)), ("lines", lines.into())]).into()),
        ])));
    }
    json::to_string(&issues.into(), json::Format::INDENTED) + "\n"
}
