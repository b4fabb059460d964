//! The namespaces in which a workload may write objects for itself, as hook Jobs and operators do.
//!
//! A ClusterRoleBinding counts only for the account's own namespace. Nearly every cluster has some
//! controller that may write Secrets everywhere, and that one writes where a custom resource tells it to.

use careen_kube::Identity;
use careen_yaml::Value;
use foldhash::{HashMap, HashSet};

use super::rendered::Rendered;
use super::{Place, Target, pods};

const RBAC: &str = "rbac.authorization.k8s.io";

/// The kinds that some rendered workload may write, in each namespace.
pub(super) struct Rights(HashSet<(Place, Target)>);

impl Rights {
    pub(super) fn new(rendered: &Rendered<'_>) -> Self {
        let mut accounts_in_use = HashSet::default();
        for (address, object) in rendered.all() {
            if let Some(spec) = pods::template(address.identity(), object).map(|pod| &pod["spec"]) {
                let account = spec[pods::account_field(spec)].as_str().unwrap_or("default");
                accounts_in_use.insert((Place::of(address), account));
            }
        }

        let mut writable = HashSet::default();
        let mut roles = HashMap::default();
        for (address, binding) in rendered.all() {
            if address.id.group != RBAC || !address.id.kind.ends_with("Binding") {
                continue;
            }
            let kind = binding["roleRef"]["kind"].as_str().unwrap_or_default();
            let name = binding["roleRef"]["name"].as_str().unwrap_or_default();
            let namespace = if kind == "Role" { address.id.namespace.as_str() } else { "" };
            let role = Identity { group: RBAC, kind, namespace, name };
            let targets = roles
                .entry((&address.cluster, role))
                .or_insert_with(|| written_by(role, rendered.get(&address.cluster, role)));
            let place = Place::of(address);
            for subject in binding["subjects"].as_list().unwrap_or_default() {
                let home = place.in_namespace(subject["namespace"].as_str().unwrap_or(&place.namespace));
                if accounts_in_use.contains(&(home.clone(), subject["name"].as_str().unwrap_or_default())) {
                    let reach = if place.namespace.is_empty() { &home } else { &place };
                    writable.extend(targets.iter().map(|target| (reach.clone(), *target)));
                }
            }
        }
        Self(writable)
    }

    pub(super) fn may_write(&self, place: &Place, target: Target) -> bool {
        self.0.contains(&(place.clone(), target))
    }
}

/// The kinds that `role` may write, going by its rendered `copies`.
fn written_by(role: Identity<'_>, copies: &[&Value]) -> Vec<Target> {
    if role.kind == "ClusterRole" && matches!(role.name, "cluster-admin" | "admin" | "edit") {
        return Target::ALL.to_vec();
    }
    let rules = || copies.iter().flat_map(|role| role["rules"].as_list().unwrap_or_default());
    Target::ALL.into_iter().filter(|target| rules().any(|rule| writes(rule, *target))).collect()
}

/// Whether one rule of a role lets its holder make or change a `target`.
fn writes(rule: &Value, target: Target) -> bool {
    let lists = |field: &str, wanted: &[&str]| {
        let mut listed = rule[field].as_list().unwrap_or_default().iter().filter_map(Value::as_str);
        listed.any(|word| word == "*" || wanted.contains(&word))
    };
    let allows = |verbs: &[&str], resources: &[&str]| {
        lists("apiGroups", &["", "apps", "batch"]) && lists("verbs", verbs) && lists("resources", resources)
    };
    match target {
        Target::ConfigMap => allows(&["create", "patch", "update"], &["configmaps"]),
        Target::Secret => allows(&["create", "patch", "update"], &["secrets"]),
        Target::Claim => allows(&["create"], &["persistentvolumeclaims"]),
        Target::ServiceAccount => allows(&["create"], &["serviceaccounts"]),
        Target::Service => allows(&["create"], &["services"]),
        // Databases label their own pods, to show which one leads.
        Target::Pod => {
            allows(&["create", "patch", "update"], &["pods"])
                || allows(&["create"], &["daemonsets", "deployments", "statefulsets"])
        }
    }
}
