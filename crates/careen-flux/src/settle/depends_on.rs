//! Checks `dependsOn`. It passes no data, so it orders nothing here; but in a cluster a missing
//! target or a circle waits forever.

use std::collections::BTreeMap;

use careen_yaml::Text;
use serde::Deserialize;

use super::{Cluster, Wanted};
use crate::expressions::check_ready_expr;
use crate::{Cause, Key, Kind, Resource, Resources, Unmet};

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
pub(super) fn dependencies(producer: &Resource) -> Result<Vec<Key>, Unmet> {
    let own = &producer.key;
    let declared = producer.spec::<Spec>()?.depends_on;
    for expression in declared.iter().filter_map(|dependency| dependency.ready_expr.as_deref()) {
        check_ready_expr(expression).map_err(Unmet::Invalid)?;
    }
    let followed =
        declared.into_iter().filter(|_| matches!(own.kind, Kind::Kustomization | Kind::HelmRelease));
    let key = |Dependency { name, namespace, .. }| {
        Key::new(own.kind, if namespace.is_empty() { own.namespace.clone() } else { namespace }, name)
            .in_cluster(&own.cluster)
    };
    Ok(followed.map(key).collect())
}

impl Cluster<'_> {
    pub(super) fn dependency_faults(&self, wanted: Wanted<'_>) -> Vec<(Key, Cause)> {
        let (mut faults, mut graph) = (Vec::new(), BTreeMap::new());
        let counted = self
            .store
            .producers()
            .filter(|producer| producer.key.kind != Kind::HelmRelease || wanted(producer));
        for producer in counted.filter(|producer| !producer.value["spec"]["dependsOn"].is_null()) {
            match dependencies(producer) {
                Ok(targets) => {
                    let missing = targets.iter().filter(|target| self.store.get(target).is_none());
                    faults.extend(
                        missing
                            .map(|target| (producer.key.clone(), Cause::MissingDependency(target.clone()))),
                    );
                    graph.insert(&producer.key, targets);
                }
                Err(unmet) => faults.push((producer.key.clone(), unmet.into())),
            }
        }
        faults.extend(
            circles(&graph).into_iter().map(|circle| (circle[0].clone(), Cause::DependencyCycle(circle))),
        );
        faults
    }
}

/// Circles, each ending on its first member. The walk keeps its own stack, as chains can be long.
fn circles(graph: &BTreeMap<&Key, Vec<Key>>) -> Vec<Vec<Key>> {
    enum Visit {
        OnPath(usize),
        Done,
    }
    let (mut found, mut visits) = (Vec::new(), BTreeMap::new());
    for (start, targets) in graph {
        let mut path = Vec::new();
        visits.entry(*start).or_insert_with(|| {
            path.push((*start, targets.iter()));
            Visit::OnPath(0)
        });
        while let Some((key, targets)) = path.last_mut() {
            let Some(target) = targets.next() else {
                visits.insert(*key, Visit::Done);
                path.pop();
                continue;
            };
            match (visits.get(target), graph.get(target)) {
                (Some(Visit::OnPath(at)), _) => {
                    found.push(path[*at..].iter().map(|(key, _)| *key).chain([target]).cloned().collect())
                }
                (None, Some(further)) => {
                    visits.insert(target, Visit::OnPath(path.len()));
                    path.push((target, further.iter()));
                }
                _ => {}
            }
        }
    }
    found
}
