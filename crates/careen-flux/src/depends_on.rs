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

/// A ResourceSet may wait for anything that the cluster has, so only the other kinds are followed.
pub(crate) fn dependencies(producer: &Resource) -> Result<Vec<Key>, PlanError> {
    if producer.value["spec"]["dependsOn"].is_null() {
        return Ok(Vec::new());
    }
    let own = &producer.key;
    let declared = producer.spec::<Spec>()?.depends_on;
    for expression in declared.iter().filter_map(|dependency| dependency.ready_expr.as_deref()) {
        check_ready_expr(expression).map_err(PlanError::Invalid)?;
    }
    let followed =
        declared.into_iter().filter(|_| matches!(own.kind, Kind::Kustomization | Kind::HelmRelease));
    let key = |Dependency { name, namespace, .. }| {
        Key::new(own.kind, if namespace.is_empty() { own.namespace.clone() } else { namespace }, name)
            .in_cluster(&own.cluster)
    };
    Ok(followed.map(key).collect())
}
