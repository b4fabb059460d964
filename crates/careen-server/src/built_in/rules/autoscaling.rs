//! HorizontalPodAutoscalers.

use super::{Rules, resources};
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;
use crate::{Code, Quantity};

/// Each type of metric, and the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("ContainerResource", "containerResource"),
    ("External", "external"),
    ("Object", "object"),
    ("Pods", "pods"),
    ("Resource", "resource"),
];

pub(super) const RULES: Rules = &[
    ("autoscaling.v1.CrossVersionObjectReference", &[reference]),
    (
        "autoscaling.v1.HorizontalPodAutoscalerSpec",
        &[replicas, scale_target, |spec| _ = spec.get("targetCPUUtilizationPercentage").at_least(1)],
    ),
    ("autoscaling.v2.ContainerResourceMetricSource", &[resource_target, container_resource]),
    ("autoscaling.v2.CrossVersionObjectReference", &[reference]),
    (
        "autoscaling.v2.ExternalMetricSource",
        &[|source| source.get("target").exactly_one(&["value", "averageValue"], "target value")],
    ),
    ("autoscaling.v2.HPAScalingPolicy", &[policy]),
    ("autoscaling.v2.HPAScalingRules", &[scaling_rules]),
    ("autoscaling.v2.HorizontalPodAutoscalerSpec", &[replicas, scale_target]),
    (
        "autoscaling.v2.MetricIdentifier",
        &[|metric| _ = metric.get("name").require().must_be(Syntax::PathSegment)],
    ),
    ("autoscaling.v2.MetricSpec", &[metric]),
    ("autoscaling.v2.MetricTarget", &[target]),
    ("autoscaling.v2.ObjectMetricSource", &[object_target]),
    ("autoscaling.v2.PodsMetricSource", &[|source| _ = source.get("target.averageValue").require()]),
    ("autoscaling.v2.ResourceMetricSource", &[resource_target]),
];

fn replicas(spec: Field<'_>) {
    let (least, most) = (spec.get("minReplicas"), spec.get("maxReplicas").at_least(1));
    if most.number() < least.number() {
        most.invalid("must be greater than or equal to `minReplicas`");
    }
    if least.number() != Some(0) {
        least.at_least(1);
    } else if spec.release() < 37 {
        // The gate `HPAScaleToZero` allows it.
        least.fault(Code::InvalidByDefault, "must be greater than or equal to 1");
    } else if !spec
        .get("metrics")
        .items()
        .any(|metric| matches!(metric.get("type").text(), "Object" | "External"))
    {
        least.invalid(
            "must specify at least one Object or External metric to support scaling to zero replicas",
        );
    }
}

fn reference(reference: Field<'_>) {
    reference.get("kind").require().must_be(Syntax::PathSegment);
    reference.get("name").require().must_be(Syntax::PathSegment);
}

fn scale_target(spec: Field<'_>) {
    let version = spec.get("scaleTargetRef.apiVersion");
    let has_group =
        version.text().split_once('/').is_some_and(|(group, rest)| !group.is_empty() && !rest.contains('/'));
    if spec.release() >= 34 && !has_group && !spec.get("scaleTargetRef.kind").is("ReplicationController") {
        version.invalid("apiVersion must specify API group");
    }
}

fn metric(metric: Field<'_>) {
    metric.tagged_union("type", &SOURCES);
}

fn target(target: Field<'_>) {
    target.get("type").require().one_of(&["Utilization", "Value", "AverageValue"]);
    target.get("averageUtilization").at_least(1);
    for amount in target.set_among(&["value", "averageValue"]) {
        if amount.quantity() <= Some(Quantity::default()) {
            amount.invalid("must be positive");
        }
    }
}

fn resource_target(source: Field<'_>) {
    let target = source.get("target");
    match target.set_among(&["averageUtilization", "averageValue"]).count() {
        0 => target.missing("must set either a target raw value or a target utilization"),
        1 => {}
        _ => target.invalid("may not set both a target raw value and a target utilization"),
    }
}

fn container_resource(source: Field<'_>) {
    source.get("container").must_be(Syntax::DnsLabel);
    if !resources::is_for_containers(source.get("name").text()) {
        source.get("name").invalid("must be a standard resource for containers");
    }
}

fn object_target(source: Field<'_>) {
    let target = source.get("target");
    if target.set_among(&["value", "averageValue"]).count() == 0 {
        target.missing("must set either a target value or averageValue");
    }
}

fn scaling_rules(rules: Field<'_>) {
    rules.get("stabilizationWindowSeconds").at_least(0).at_most(3600);
    rules.get("selectPolicy").one_of(&["Max", "Min", "Disabled"]);
}

fn policy(policy: Field<'_>) {
    policy.get("type").one_of(&["Pods", "Percent"]);
    policy.get("value").at_least(1);
    policy.get("periodSeconds").at_least(1).at_most(1800);
}
