//! Finds the rules that apply to an account, through bindings, aggregation and the server's own roles.

use std::sync::LazyLock;

use careen_kube::Identity;
use careen_yaml::{Dialect, Value};
use foldhash::HashSet;

use super::rules::{self, Action, may_be};
use super::{Account, GROUP};
use crate::Cluster;
use crate::selector::selects;

/// The default roles that are bound to every ServiceAccount.
const FOR_EVERYONE: [&str; 4] = [
    "system:basic-user",
    "system:discovery",
    "system:public-info-viewer",
    "system:service-account-issuer-discovery",
];

fn default_roles() -> &'static [Value] {
    static ROLES: LazyLock<Value> = LazyLock::new(|| {
        careen_yaml::read(include_str!("default_roles.yaml"), Dialect::Kubernetes).unwrap_or_default()
    });
    list(&ROLES)
}

pub(super) fn default_role(name: &str) -> Option<&'static Value> {
    default_roles().iter().find(|role| Identity::of(role).name == name)
}

fn list(value: &Value) -> &[Value] {
    value.as_list().unwrap_or_default()
}

/// Whether `account` may do `action` in `namespace`, or in the whole cluster if that is empty.
pub(super) fn allow(
    account: Account<'_>,
    namespace: &str,
    action: Action<'_>,
    cluster: &dyn Cluster,
) -> bool {
    rules_for(account, namespace, cluster).any(|rule| rules::allows(rule, action))
}

/// Each role is looked up only when those before it have not settled the matter.
pub(super) fn rules_for<'c>(
    account: Account<'c>,
    namespace: &'c str,
    cluster: &'c dyn Cluster,
) -> impl Iterator<Item = &'c Value> {
    let local = if namespace.is_empty() { Vec::new() } else { cluster.list(GROUP, "RoleBinding", namespace) };
    let global = std::iter::once_with(|| cluster.list(GROUP, "ClusterRoleBinding", "")).flatten();
    let bindings = local.into_iter().chain(global).filter(move |binding| binds(binding, account));
    let bound = bindings.filter_map(move |binding| referred_to(&binding["roleRef"], namespace, cluster));
    bound
        .chain(FOR_EVERYONE.into_iter().filter_map(|name| default_role(name)))
        .flat_map(|role| rules_of(role, cluster))
}

fn binds(binding: &Value, account: Account<'_>) -> bool {
    list(&binding["subjects"]).iter().any(|subject| {
        let [kind, name, namespace] =
            ["kind", "name", "namespace"].map(|field| subject[field].as_str().unwrap_or_default());
        match kind {
            "ServiceAccount" => {
                let namespace =
                    if namespace.is_empty() { Identity::of(binding).namespace } else { namespace };
                may_be(name, account.name) && may_be(namespace, account.namespace)
            }
            "User" => may_be(name, &account.to_string()),
            "Group" => {
                matches!(name, "system:authenticated" | "system:serviceaccounts")
                    || name
                        .strip_prefix("system:serviceaccounts:")
                        .is_some_and(|of| may_be(of, account.namespace))
            }
            _ => false,
        }
    })
}

/// The role that the `roleRef` of a binding in `namespace` names.
pub(super) fn referred_to<'c>(
    reference: &Value,
    namespace: &str,
    cluster: &'c dyn Cluster,
) -> Option<&'c Value> {
    let (kind, name) = (reference["kind"].as_str()?, reference["name"].as_str()?);
    if kind == "Role" {
        return cluster.get(Identity { group: GROUP, kind, namespace, name });
    }
    default_role(name).or_else(|| cluster.get(Identity { group: GROUP, kind, namespace: "", name }))
}

/// A role's own rules, or if it aggregates, those of the ClusterRoles that it selects.
pub(super) fn rules_of<'c>(role: &'c Value, cluster: &'c dyn Cluster) -> Vec<&'c Value> {
    let (mut rules, mut pending) = (Vec::new(), vec![role]);
    let mut seen = HashSet::default();
    while let Some(role) = pending.pop() {
        let selectors = list(&role["aggregationRule"]["clusterRoleSelectors"]);
        if selectors.is_empty() {
            rules.extend(list(&role["rules"]));
            continue;
        }
        for other in cluster.list(GROUP, "ClusterRole", "").into_iter().chain(default_roles()) {
            let picks = |selector| selects(selector, |key| &other["metadata"]["labels"][key]) != Some(false);
            if selectors.iter().any(picks) && seen.insert(Identity::of(other).name) {
                pending.push(other);
            }
        }
    }
    rules
}
