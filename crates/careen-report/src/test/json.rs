//! One shape for any number of clusters. A key with nothing to say is left out.

use careen_review::check::{Finding, Ground, SetAside, Tested, Verdict};
use careen_yaml::{Map, Value, json};

use super::{ClusterTest, Report, severity};

/// Each producer with its verdict and findings, as JSON.
pub fn json(report: &Report) -> String {
    let mut summary = Map::new();
    for verdict in Verdict::NAMES {
        summary.insert(verdict, report.count(verdict) as u64);
    }
    summary.insert("objects", report.objects() as u64);
    summary.insert("withoutSchema", report.objects_without_schema() as u64);
    let set_aside = report.set_aside();
    summary.insert("inBase", set_aside.in_base as u64);
    summary.insert("allowed", set_aside.allowed as u64);
    let mut whole = Map::from_iter([
        ("ok", Value::from(!report.has_failed())),
        ("summary", summary.into()),
        ("clusters", report.clusters.iter().map(cluster).collect()),
    ]);
    if !report.findings.is_empty() {
        whole.insert("findings", Value::from_iter(report.findings.iter().map(finding)));
    }
    json::to_string(&whole.into(), json::Format::INDENTED) + "\n"
}

fn cluster(ClusterTest { name, test }: &ClusterTest) -> Value {
    let mut record = Map::new();
    if let Some(name) = name {
        record.insert("cluster", name.as_str());
    }
    if !test.versions.is_empty() {
        record.insert("versions", crate::versions::to_value(&test.versions));
    }
    record.insert("producers", Value::from_iter(test.producers.iter().map(producer)));
    record.insert("findings", Value::from_iter(test.findings.iter().map(finding)));
    if !test.set_aside.is_empty() {
        record.insert("setAside", Value::from_iter(test.set_aside.iter().map(set_aside)));
    }
    record.into()
}

fn set_aside(set_aside: &SetAside) -> Value {
    let mut value = finding(&set_aside.finding);
    let record = value.make_map();
    if let Some(producer) = &set_aside.producer {
        record.insert("producer", producer.to_string());
    }
    match &set_aside.ground {
        Ground::InBase => record.insert("inBase", true),
        Ground::Excused { reason } => record.insert("allowed", reason.as_str()),
    };
    value
}

fn producer(tested: &Tested) -> Value {
    let key = &tested.key;
    let mut record =
        Map::from_iter([("kind", key.kind.name()), ("namespace", &key.namespace), ("name", &key.name)]);
    if !key.cluster.is_empty() {
        record.insert("kubeConfig", key.cluster.clone());
    }
    record.insert("status", tested.verdict.name());
    if let Verdict::Blocked(culprit) = &tested.verdict {
        record.insert("blockedBy", culprit.to_string());
    }
    record.insert("objects", tested.objects as u64);
    if !tested.without_schema.is_empty() {
        let counts = tested.without_schema.iter().map(|(kind, count)| (kind.as_str(), *count as u64));
        record.insert("withoutSchema", Map::from_iter(counts));
    }
    if !tested.verified.is_empty() {
        let sources = tested.verified.iter().map(|source| Value::from(source.to_string()));
        record.insert("verified", Value::from_iter(sources));
    }
    record.insert("findings", Value::from_iter(tested.findings.iter().map(finding)));
    record.into()
}

fn finding(finding: &Finding) -> Value {
    let mut record = Map::from_iter([
        ("code", finding.code.name()),
        ("level", severity(finding)),
        ("message", &finding.message),
    ]);
    if let Some(object) = &finding.object {
        record.insert("object", object.as_str());
    }
    if !finding.field.is_root() {
        record.insert("field", finding.field.to_string());
    }
    if let Some(location) = &finding.location {
        record.insert("file", location.file.clone());
        if location.line > 0 {
            record.insert("line", i64::from(location.line));
        }
    }
    if let Some(file) = &finding.written_in {
        record.insert("writtenIn", file.clone());
    }
    record.into()
}
