//! Checks the dependencies between producers. They pass no data, so they order nothing here; but in a cluster a missing
//! target or a cycle waits forever.

use std::collections::BTreeMap;

use super::{Cluster, Wanted};
use crate::{Cause, Failure, Key, Resources};

impl Cluster<'_> {
    /// A failure for each dependency that is missing, and for each cycle.
    pub(super) fn dependency_failures(&self, wanted: Wanted<'_>) -> Vec<Failure> {
        let mut failures = Vec::new();
        let mut graph = BTreeMap::new();
        for producer in self.store.producers().filter(|producer| !producer.info.is_late || wanted(producer)) {
            match self.tool.dependencies(producer) {
                Ok(targets) if targets.is_empty() => {}
                Ok(targets) => {
                    for target in targets.iter().filter(|target| self.store.get(target).is_none()) {
                        failures.push(Failure::of(producer, Cause::MissingDependency(target.clone())));
                    }
                    graph.insert(&producer.key, targets);
                }
                Err(error) => failures.push(Failure::of(producer, error.into())),
            }
        }
        for cycle in cycles(&graph) {
            if let Some(first) = self.store.rendered(&cycle[0]) {
                failures.push(Failure::of(first, Cause::DependencyCycle(cycle)));
            }
        }
        failures
    }
}

/// Cycles, each ending on its first member. The walk keeps its own stack, as chains can be long.
fn cycles(graph: &BTreeMap<&Key, Vec<Key>>) -> Vec<Vec<Key>> {
    enum Visit {
        OnPath(usize),
        Done,
    }
    let mut found = Vec::new();
    let mut visits = BTreeMap::new();
    for (start, targets) in graph {
        let mut path = Vec::new();
        if !visits.contains_key(start) {
            visits.insert(*start, Visit::OnPath(0));
            path.push((*start, targets.iter()));
        }
        while let Some((key, targets)) = path.last_mut() {
            let Some(target) = targets.next() else {
                visits.insert(*key, Visit::Done);
                path.pop();
                continue;
            };
            match (visits.get(target), graph.get(target)) {
                (Some(Visit::OnPath(at)), _) => {
                    let mut cycle: Vec<Key> = path[*at..].iter().map(|(key, _)| Key::clone(key)).collect();
                    cycle.push(target.clone());
                    found.push(cycle);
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
