//! The `dependsOn` of a Kustomization or HelmRelease.

use careen_cluster::{Key, PlanError, Resource};
use careen_yaml::Text;
use serde::Deserialize;

use crate::Kind;
use crate::expressions::check_ready_expr;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(default)]
    depends_on: Vec<Dependency>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    name: Text,
    #[serde(default)]
    namespace: Text,
    ready_expr: Option<String>,
}

/// The producers that `dependsOn` names. A ResourceSet may wait for anything that the cluster has, so its own
/// are left out.
pub(crate) fn dependencies(producer: &Resource) -> Result<Vec<Key>, PlanError> {
    if producer.value["spec"]["dependsOn"].is_null() {
        return Ok(Vec::new());
    }
    let own = &producer.key;
    let declared = producer.spec::<Spec>()?.depends_on;
    for expression in declared.iter().filter_map(|dependency| dependency.ready_expr.as_deref()) {
        check_ready_expr(expression).map_err(PlanError::Invalid)?;
    }
    let mut keys = Vec::new();
    if matches!(own.kind, Kind::Kustomization | Kind::HelmRelease) {
        for Dependency { name, namespace, .. } in declared {
            let mut key = own.sibling(own.kind, name);
            if !namespace.is_empty() {
                key.namespace = namespace;
            }
            keys.push(key);
        }
    }
    Ok(keys)
}
