//! FlowSchemas and their priority levels.

use super::Rules;
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;

const VERBS: &[&str] =
    &["*", "create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"];

pub(super) const RULES: Rules = &[
    ("flowcontrol.v1.ExemptPriorityLevelConfiguration", &[shares]),
    ("flowcontrol.v1.FlowSchemaSpec", &[flow_schema]),
    ("flowcontrol.v1.LimitResponse", &[limit_response]),
    ("flowcontrol.v1.LimitedPriorityLevelConfiguration", &[shares]),
    ("flowcontrol.v1.NonResourcePolicyRule", &[lists, url_rule]),
    ("flowcontrol.v1.PolicyRulesWithSubjects", &[policy_rules]),
    ("flowcontrol.v1.PriorityLevelConfigurationSpec", &[priority_level]),
    ("flowcontrol.v1.QueuingConfiguration", &[queuing]),
    ("flowcontrol.v1.ResourcePolicyRule", &[lists, resource_rule]),
    ("flowcontrol.v1.Subject", &[subject]),
];

fn flow_schema(spec: Field<'_>) {
    spec.get("distinguisherMethod.type").one_of(&["ByNamespace", "ByUser"]);
    spec.get("priorityLevelConfiguration.name").must_be(Syntax::DnsSubdomain);
    let least = if spec.object().get("metadata.name").is("exempt") { 1 } else { 2 };
    spec.get("matchingPrecedence").between(least..=10_000);
}

fn policy_rules(rules: Field<'_>) {
    if rules.set_among(&["resourceRules", "nonResourceRules"]).count() == 0 {
        rules.missing("at least one of resourceRules and nonResourceRules has to be non-empty");
    }
}

fn subject(subject: Field<'_>) {
    subject
        .tagged_union("kind", &[("Group", "group"), ("ServiceAccount", "serviceAccount"), ("User", "user")]);
    subject.get("serviceAccount.namespace").must_be(Syntax::DnsLabel);
    if !subject.get("serviceAccount.name").is("*") {
        subject.get("serviceAccount.name").must_be(Syntax::DnsSubdomain);
    }
}

fn lists(rule: Field<'_>) {
    rule.get("verbs").each(|verb| _ = verb.one_of(VERBS));
    for list in rule.set_among(&["verbs", "apiGroups", "resources", "namespaces", "nonResourceURLs"]) {
        if list.count() > 1 && list.has("*") {
            list.invalid("if '*' is present, must not specify anything else");
        }
    }
}

fn resource_rule(rule: Field<'_>) {
    if !rule.get("clusterScope").is_true() {
        rule.get("namespaces").require_because("is required unless `clusterScope` is true");
    }
    for namespace in rule.get("namespaces").items().filter(|namespace| !namespace.is("*")) {
        namespace.must_be(Syntax::DnsLabel);
    }
}

fn url_rule(rule: Field<'_>) {
    for url in rule.get("nonResourceURLs").items().filter(|url| !url.is("*")) {
        let path = url.text().strip_suffix("/*").unwrap_or(url.text());
        if !url.text().starts_with('/') || path.contains([' ', '*']) || path.contains("//") {
            url.invalid("must start with a slash, and have no space, double slash or inner wildcard");
        }
    }
}

fn priority_level(spec: Field<'_>) {
    match spec.get("type").one_of(&["Exempt", "Limited"]).text() {
        "Limited" => spec.tagged_union("type", &[("Exempt", "exempt"), ("Limited", "limited")]),
        _ if !spec.object().get("metadata.name").is("exempt") => {
            spec.get("type").invalid("must be 'Exempt' if and only if the name is 'exempt'");
        }
        _ => {}
    }
}

fn shares(level: Field<'_>) {
    level.get("nominalConcurrencyShares").at_least(0);
    level.get("borrowingLimitPercent").at_least(0);
    level.get("lendablePercent").between(0..=100);
}

fn limit_response(response: Field<'_>) {
    match response.get("type").one_of(&["Queue", "Reject"]).text() {
        "Queue" => _ = response.get("queuing").require(),
        _ => response.get("queuing").forbid("must be nil unless the type is Queue"),
    }
}

fn queuing(queuing: Field<'_>) {
    queuing.get("queueLengthLimit").at_least(1);
    let queues = queuing.get("queues").between(1..=10_000_000).number().unwrap_or(1);
    let hand_size = queuing.get("handSize").at_least(1).at_most(queues);
    if (queues as f64).log2() * hand_size.number().unwrap_or(1) as f64 > 60.0 {
        hand_size.invalid("needs more than 60 bits of entropy with this many queues");
    }
}
