//! One shape for any number of clusters. A key with nothing to say is left out.

use careen_review::check::{Finding, Tested, Verdict};
use careen_yaml::{Map, Value, json};

use super::{ClusterTest, Report, severity};

pub fn json(report: &Report) -> String {
    let verdicts = Verdict::NAMES.map(|verdict| (verdict, report.count(verdict)));
    let objects = [
        ("objects", report.producers().map(|tested| tested.objects).sum()),
        ("withoutSchema", report.producers().flat_map(|tested| tested.without_schema.values()).sum()),
    ];
    let summary =
        Map::from_iter(verdicts.into_iter().chain(objects).map(|(name, count)| (name, count as u64)));
    let whole = record([
        ("ok", Some((!report.has_failed()).into())),
        ("summary", Some(summary.into())),
        ("clusters", Some(report.clusters.iter().map(cluster).collect())),
    ]);
    json::to_string(&whole, json::Format::INDENTED) + "\n"
}

fn record<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    Map::from_iter(fields.into_iter().filter_map(|(name, value)| Some((name, value?)))).into()
}

fn cluster(ClusterTest { name, test }: &ClusterTest) -> Value {
    record([
        ("cluster", name.clone().map(Value::from)),
        ("producers", Some(test.producers.iter().map(producer).collect())),
        ("findings", Some(test.findings.iter().map(finding).collect())),
    ])
}

fn producer(tested: &Tested) -> Value {
    let without_schema =
        Map::from_iter(tested.without_schema.iter().map(|(kind, count)| (kind.as_str(), *count as u64)));
    let verified = tested.verified.iter().map(|source| Value::from(source.to_string()));
    record([
        ("kind", Some(tested.key.kind.name().into())),
        ("namespace", Some(tested.key.namespace.clone().into())),
        ("name", Some(tested.key.name.clone().into())),
        ("kubeConfig", (!tested.key.cluster.is_empty()).then(|| tested.key.cluster.clone().into())),
        ("status", Some(tested.verdict.name().into())),
        (
            "blockedBy",
            if let Verdict::Blocked(root) = &tested.verdict { Some(root.to_string().into()) } else { None },
        ),
        ("objects", Some((tested.objects as u64).into())),
        ("withoutSchema", (!without_schema.is_empty()).then(|| without_schema.into())),
        ("verified", (!tested.verified.is_empty()).then(|| verified.collect())),
        ("findings", Some(tested.findings.iter().map(finding).collect())),
    ])
}

fn finding(finding: &Finding) -> Value {
    let location = finding.location.as_ref();
    record([
        ("code", Some(finding.code.name().into())),
        ("level", Some(severity(finding).into())),
        ("message", Some(finding.message.as_str().into())),
        ("object", finding.object.as_deref().map(Value::from)),
        ("field", (!finding.field.is_root()).then(|| finding.field.to_string().into())),
        ("file", location.map(|location| location.file.clone().into())),
        (
            "line",
            location.filter(|location| location.line > 0).map(|location| i64::from(location.line).into()),
        ),
        ("writtenIn", finding.written_in.clone().map(Value::from)),
    ])
}
