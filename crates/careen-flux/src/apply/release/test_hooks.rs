//! Runs the test hooks that a HelmRelease's `spec.test` chooses.

use std::sync::Arc;

use careen_cluster::Problem;
use careen_cluster::apply::{Item, Sender};
use careen_yaml::Value;

use super::is_on;
use crate::apply::Simulation;

/// Runs the tests that `spec.test` chooses.
pub(super) fn run_tests(
    simulation: &mut Simulation<'_>,
    sender: &Sender,
    hooks: &[Arc<Item>],
    test: &Value,
) -> Vec<Problem> {
    let filters = test["filters"].as_list().unwrap_or_default();
    let mut chosen = Vec::new();
    for hook in hooks {
        let is_chosen =
            match filters.iter().find(|filter| filter["name"].as_str() == Some(&hook.address.id.name)) {
                Some(own) => !is_on(&own["exclude"]),
                None => filters.iter().all(|filter| is_on(&filter["exclude"])),
            };
        if is_chosen {
            chosen.push(Arc::clone(hook));
        }
    }
    let mut problems = simulation.run_hooks(sender, &chosen, "test");
    if is_on(&test["ignoreFailures"]) {
        problems.retain(|problem| !problem.fails);
    }
    problems
}
