//! Checks the dependencies between producers. They pass no data, so they order nothing here; but in a cluster a missing
//! target or a circle waits forever.

use std::collections::BTreeMap;

use super::{Cluster, Wanted};
use crate::{Cause, Key, Resources};

impl Cluster<'_> {
    pub(super) fn dependency_faults(&self, wanted: Wanted<'_>) -> Vec<(Key, Cause)> {
        let (mut faults, mut graph) = (Vec::new(), BTreeMap::new());
        let counted = self.store.producers().filter(|producer| !producer.info.is_late || wanted(producer));
        for producer in counted {
            match self.tool.dependencies(producer) {
                Ok(targets) if targets.is_empty() => {}
                Ok(targets) => {
                    let missing = targets.iter().filter(|target| self.store.get(target).is_none());
                    faults.extend(
                        missing
                            .map(|target| (producer.key.clone(), Cause::MissingDependency(target.clone()))),
                    );
                    graph.insert(&producer.key, targets);
                }
                Err(error) => faults.push((producer.key.clone(), error.into())),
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
