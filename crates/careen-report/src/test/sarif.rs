//! SARIF 2.1.0, which GitHub's code scanning and many editors read.

use std::collections::BTreeSet;

use careen_cluster::Location;
use careen_review::check::{Code, Level};
use careen_yaml::{Value, json};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Cause, Report, fingerprint, severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// What is escaped in a file's path, to make it a relative URI.
const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// One run, with a result for each cause and a rule for each code that occurs.
pub fn sarif(report: &Report) -> String {
    let causes = report.causes();
    let codes = BTreeSet::from_iter(causes.iter().map(|cause| cause.finding.code));
    let results = causes.iter().zip(fingerprint::of_each(&causes)).rev();
    let driver = record([
        ("name", "careen".into()),
        ("semanticVersion", env!("CARGO_PKG_VERSION").into()),
        ("rules", codes.into_iter().map(rule).collect()),
    ]);
    let run = record([
        ("tool", record([("driver", driver)])),
        ("results", results.map(|(cause, fingerprint)| result(cause, fingerprint)).collect()),
    ]);
    let log = record([("$schema", SCHEMA.into()), ("version", "2.1.0".into()), ("runs", vec![run].into())]);
    json::to_string(&log, json::Format::INDENTED) + "\n"
}

fn rule(code: Code) -> Value {
    let level = match code.default_level() {
        Level::Deny => "error",
        Level::Warn => "warning",
        Level::Allow => "none",
    };
    record([
        ("id", code.name().into()),
        ("shortDescription", message(code.meaning())),
        ("fullDescription", message(code.meaning())),
        ("help", message(code.advice().unwrap_or(code.meaning()))),
        ("defaultConfiguration", record([("level", level.into())])),
    ])
}

fn result(cause: &Cause<'_>, fingerprint: String) -> Value {
    // GitHub refuses a whole log in which one result has no place.
    let root = Location { file: ".".into(), line: 0 };
    record([
        ("ruleId", cause.finding.code.name().into()),
        ("level", severity(cause.finding).into()),
        ("message", message(&cause.description())),
        ("locations", vec![location(cause.finding.location.as_ref().unwrap_or(&root))].into()),
        ("partialFingerprints", record([("careen/v1", fingerprint.into())])),
    ])
}

fn location(Location { file, line }: &Location) -> Value {
    let uri = utf8_percent_encode(file, NOT_IN_A_PATH).to_string();
    let physical = record([
        ("artifactLocation", record([("uri", uri.into()), ("uriBaseId", "%SRCROOT%".into())])),
        ("region", record([("startLine", i64::from(*line).max(1).into())])),
    ]);
    record([("physicalLocation", physical)])
}

/// A message in which nothing reads as one of SARIF's placeholders, `{0}`, or links, `[text](target)`.
fn message(text: &str) -> Value {
    record([("text", text.replace('{', "{{").replace('}', "}}").replace("](", "] (").into())])
}

fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Map(fields.into_iter().collect())
}
