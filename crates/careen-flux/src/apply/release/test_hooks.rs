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
    let is_chosen = |hook: &&Arc<Item>| {
        let own = filters.iter().find(|filter| filter["name"].as_str() == Some(&hook.address.name));
        own.map_or_else(
            || filters.iter().all(|filter| is_on(&filter["exclude"])),
            |own| !is_on(&own["exclude"]),
        )
    };
    let chosen = Vec::from_iter(hooks.iter().filter(is_chosen).cloned());
    let mut problems = simulation.run_hooks(sender, &chosen, "test");
    if is_on(&test["ignoreFailures"]) {
        problems.retain(|problem| !problem.fails);
    }
    problems
}
