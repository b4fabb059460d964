//! Where pods may run: affinities, tolerations, spreading, priorities and runtimes.

use foldhash::HashSet;

use super::{Rules, metadata};
use crate::Code;
use crate::built_in::field::{Field, Unique};
use crate::built_in::syntax::Syntax;

const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;

pub(super) const RULES: Rules = &[
    ("core.v1.NodeSelector", &[node_selector]),
    ("core.v1.NodeSelectorTerm", &[node_selector_term]),
    ("core.v1.PodAffinityTerm", &[affinity_term]),
    ("core.v1.PreferredSchedulingTerm", &[weight]),
    ("core.v1.Taint", &[|taint| _ = taint.get("key").must_be(Syntax::QualifiedName)]),
    ("core.v1.Toleration", &[toleration]),
    ("core.v1.TopologySpreadConstraint", &[spread_constraint]),
    ("core.v1.WeightedPodAffinityTerm", &[weight]),
    ("node.v1.RuntimeClass", &[runtime_class]),
    ("scheduling.v1.PriorityClass", &[priority_class]),
];

fn weight(term: Field<'_>) {
    let weight = term.get("weight");
    if weight.number().is_some_and(|number| !(1..=100).contains(&number)) {
        weight.invalid("must be in the range 1-100");
    }
}

fn node_selector(selector: Field<'_>) {
    selector.get("nodeSelectorTerms").require_because("must have at least one node selector term").each(
        |term| {
            // A term that is only preferred may have any values.
            for requirement in term.get("matchExpressions").items().filter(|_| term.release() >= 33) {
                requirement.get("values").each(|value| _ = value.must_be(Syntax::LabelValue));
            }
        },
    );
}

fn node_selector_term(term: Field<'_>) {
    term.get("matchExpressions").each(|requirement| {
        requirement.get("key").require().must_be(Syntax::LabelKey);
        metadata::values_fit_operator(requirement);
        if matches!(requirement.get("operator").text(), "Gt" | "Lt") && requirement.get("values").count() != 1
        {
            requirement
                .get("values")
                .invalid("must be specified single value when `operator` is 'Lt' or 'Gt'");
        }
    });
    term.get("matchFields").each(|requirement| {
        requirement.get("key").one_of(&["metadata.name"]);
        requirement.get("operator").one_of(&["In", "NotIn"]);
        let values = requirement.get("values");
        values.each(|name| _ = name.must_be(Syntax::DnsSubdomain));
        if values.count() != 1 {
            values
                .invalid("must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
        }
    });
}

fn affinity_term(term: Field<'_>) {
    term.get("topologyKey").require_because("can not be empty").must_be(Syntax::LabelKey);
    term.get("namespaces").each(|name| _ = name.must_be(Syntax::DnsLabel));
    label_keys(term, "matchLabelKeys");
    label_keys(term, "mismatchLabelKeys");
    let mismatched = HashSet::from_iter(term.get("mismatchLabelKeys").items().map(Field::text));
    term.get("matchLabelKeys").each(|key| {
        if mismatched.contains(key.text()) {
            key.invalid("exists in both matchLabelKeys and mismatchLabelKeys");
        }
    });
}

/// The keys of a pod's own labels that are added to a selector.
fn label_keys(owner: Field<'_>, name: &'static str) {
    owner.key(name).each(|key| _ = key.must_be(Syntax::LabelKey));
    if !owner.get("labelSelector").is_present() {
        owner.key(name).forbid("must not be specified when labelSelector is not set");
    }
}

fn spread_constraint(constraint: Field<'_>) {
    constraint.get("maxSkew").at_least(1);
    label_keys(constraint, "matchLabelKeys");
    let min_domains = constraint.get("minDomains").at_least(1);
    if constraint.get("whenUnsatisfiable").is("ScheduleAnyway") {
        min_domains.forbid("can only use minDomains if whenUnsatisfiable=DoNotSchedule");
    }
}

pub(super) fn unique_spread_constraints(pod_spec: Field<'_>) {
    let mut seen = Unique::default();
    pod_spec.get("topologySpreadConstraints").each(|constraint| {
        let [key, action] = ["topologyKey", "whenUnsatisfiable"].map(|name| constraint.key(name).text());
        seen.add_as(constraint, format_args!("{key}, {action}"));
    });
}

fn toleration(toleration: Field<'_>) {
    let (key, operator, value) = (toleration.get("key"), toleration.get("operator"), toleration.get("value"));
    key.must_be(Syntax::LabelKey);
    toleration.get("effect").check(|effect| {
        if toleration.get("tolerationSeconds").is_present() && !effect.is("NoExecute") {
            effect.invalid("effect must be 'NoExecute' when `tolerationSeconds` is set");
        }
    });
    if operator.is("Exists") {
        value.forbid("value must be empty when `operator` is 'Exists'");
    } else {
        value.must_be(Syntax::LabelValue);
        key.require_because("is required: operator must be Exists when `key` is empty");
    }
}

fn priority_class(class: Field<'_>) {
    let (name, value) = (class.get("metadata.name"), class.get("value"));
    value.immutable_because("may not be changed in an update");
    class.get("preemptionPolicy").one_of(&["PreemptLowerPriority", "Never"]).immutable();
    match name.text() {
        "system-cluster-critical" | "system-node-critical" => {}
        reserved if reserved.starts_with("system-") => {
            name.fault(Code::InvalidName, "names with the 'system-' prefix are reserved for system use only");
        }
        _ if value.number() > Some(HIGHEST_USER_PRIORITY) => {
            value.invalid(format!(
                "the maximum allowed value of a user defined priority is {HIGHEST_USER_PRIORITY}"
            ));
        }
        _ => {}
    }
}

fn runtime_class(class: Field<'_>) {
    class.get("handler").require().must_be(Syntax::DnsLabel).immutable();
    metadata::labels(class.get("scheduling.nodeSelector"));
    let mut seen = Unique::default();
    class.get("scheduling.tolerations").each(|toleration| {
        seen.add_as(
            toleration,
            ["key", "operator", "value", "effect"].map(|name| toleration.key(name).text()).join(" "),
        );
    });
}
