//! Roles and their bindings.

use super::Rules;
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) const RULES: Rules = &[
    ("rbac.v1.AggregationRule", &[|rule| _ = rule.get("clusterRoleSelectors").require()]),
    ("rbac.v1.PolicyRule", &[policy_rule]),
    ("rbac.v1.RoleRef", &[role_reference]),
    ("rbac.v1.Subject", &[subject]),
];

fn is_cluster_wide(field: Field<'_>) -> bool {
    field.object().get("kind").text().starts_with("Cluster")
}

fn policy_rule(rule: Field<'_>) {
    let urls = rule.get("nonResourceURLs");
    if !urls.is_present() {
        rule.get("apiGroups").require_because("resource rules must supply at least one api group");
        rule.get("resources").require_because("resource rules must supply at least one resource");
    } else if !is_cluster_wide(rule) {
        urls.invalid("namespaced rules cannot apply to non-resource URLs");
    } else if rule.set_among(&["apiGroups", "resources", "resourceNames"]).count() > 0 {
        urls.invalid("rules cannot apply to both regular resources and non-resource URLs");
    }
}

fn role_reference(reference: Field<'_>) {
    reference.immutable_because("cannot change roleRef");
    reference.get("apiGroup").one_of(&[GROUP]);
    reference.get("name").require().must_be(Syntax::PathSegment);
    reference.get("kind").require().one_of(if is_cluster_wide(reference) {
        &["ClusterRole"]
    } else {
        &["Role", "ClusterRole"]
    });
}

fn subject(subject: Field<'_>) {
    if !subject.get("kind").require().one_of(&["ServiceAccount", "User", "Group"]).is("ServiceAccount") {
        subject.get("apiGroup").one_of(&[GROUP]);
        return;
    }
    subject.get("name").require().must_be(Syntax::DnsSubdomain);
    subject.get("apiGroup").one_of(&[""]);
    if is_cluster_wide(subject) {
        subject.get("namespace").require_because("is required for a ServiceAccount");
    }
}
