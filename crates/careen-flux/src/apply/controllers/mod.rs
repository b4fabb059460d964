//! How each controller waits, applies, prunes, forces and runs hooks.
//!
//! A reconciliation has three parts. [`Simulation::obstacle`] says whether it starts at all,
//! [`Simulation::prepare`] renders and changes nothing, and the controller's own module commits the work.

mod encryption;
mod ignore;
mod kustomization;
pub(crate) mod markers;
mod readiness;
mod release;
mod sources;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use self::kustomization::Rendering;
pub(super) use self::markers::is_suspended;
pub(super) use self::readiness::awaited_by;
pub(super) use self::release::{Release, Step, created_namespace};
use super::assumptions::Lack;
use super::cluster::Item;
use super::simulation::{Phase, Producer, Simulation};
use super::{Address, Problem, Status};
use crate::kinds::Job;
use crate::{Key, Kind, Resource};

/// The objects that a producer has applied.
pub(super) type Inventory = BTreeMap<Address, Arc<Item>>;

/// A reconciliation that is ready to be committed.
pub(super) struct Prepared {
    /// The producer as it was when the reconciliation began.
    pub resource: Arc<Resource>,
    pub consulted: Vec<Key>,
    pub work: Work,
}

pub(super) enum Work {
    Stop(Stop),
    /// Any producer but a release applies its objects, and prunes.
    Apply(Rendering),
    Release(Step),
}

/// The end of a reconciliation that changes nothing.
pub(super) struct Stop {
    pub status: Status,
    pub problems: Vec<Problem>,
}

impl Stop {
    fn failed(problem: Problem) -> Self {
        Self { status: Status::Failed, problems: vec![problem] }
    }
}

impl Work {
    /// Whether it drops any object of `inventory`.
    pub(super) fn removes_from(&self, inventory: &Inventory) -> bool {
        let items = match self {
            Self::Apply(rendering) => &rendering.items[..],
            Self::Release(Step::Act(action)) => &action.installed.manifests,
            Self::Release(Step::Uninstall(_)) => return true,
            Self::Stop(_) | Self::Release(_) => return false,
        };
        items.iter().filter(|item| inventory.contains_key(&item.address)).count() < inventory.len()
    }
}

impl Simulation<'_> {
    /// Puts the root in place, as bootstrapping does, and reconciles until nothing changes.
    pub(super) fn bootstrap(&mut self) -> Result<(), crate::Cause> {
        let root = self.side.root();
        let key = root.resource.key.clone();
        self.root = Some(key.clone());
        if root.is_implied {
            self.producers
                .insert(key.clone(), Producer { is_implied: true, ..Producer::new(&root.resource, 0) });
            self.wake(&key);
            return self.run();
        }
        // The root needs its source, and perhaps variables, before it can apply them itself.
        let first = self.side.bootstrapped();
        for resource in first.iter().filter_map(|key| self.side.resource(key)) {
            self.publish(resource, None);
        }
        if let Some(Ok(output)) = self.side.settled(&key) {
            for item in self.rendering(&root.resource, Arc::clone(output)).items.iter() {
                if item.resources.iter().any(|resource| first.contains(&resource.key)) {
                    self.write(&key, item);
                }
            }
        }
        self.run()
    }

    /// What keeps `key` from starting to reconcile, if anything does.
    pub(super) fn obstacle(&mut self, key: &Key) -> Option<Stop> {
        let producer = self.producers.get(key)?;
        let resource = Arc::clone(&producer.resource);
        if is_suspended(&resource) {
            // The repository cannot say when it was suspended. A running cluster has probably applied it.
            let is_taken_as_run = match self.phase {
                Phase::FirstInstall => !self.settings().self_contained || self.root.as_ref() == Some(key),
                Phase::Base => true,
                Phase::Merge => false,
            };
            let stop = Stop { status: Status::Suspended, problems: Vec::new() };
            return (!is_taken_as_run).then_some(stop);
        }
        if self.judges(key)
            && let Some(problem) = self.refusal_by_controller(&resource)
        {
            return Some(Stop::failed(problem));
        }
        let waiting = self.wait_for_dependencies(&resource)?;
        Some(self.missing_source(&resource).unwrap_or(waiting))
    }

    pub(super) fn prepare(&self, producer: &Producer) -> Prepared {
        let resource = Arc::clone(&producer.resource);
        if producer.is_implied {
            let work = match self.side.entry() {
                Ok(output) => self.prepare_objects(producer, Arc::clone(output)),
                Err(cause) => Work::Stop(self.stop_for(&resource.key, cause.clone())),
            };
            return Prepared { resource, consulted: Vec::new(), work };
        }
        let sourced = self.plan_with_sources(&resource);
        let work = match (sourced.without_artifact, sourced.job) {
            (Some(problem), _) => Work::Stop(Stop::failed(problem)),
            (_, Err(unmet)) => Work::Stop(self.stop_for(&resource.key, unmet.into())),
            (_, Ok(Job::Release(job))) => match self.prepare_release(producer, *job, sourced.files) {
                Ok(step) => Work::Release(step),
                Err(stop) => Work::Stop(stop),
            },
            (_, Ok(job)) => match self.side.output_of(&self.side.render(&resource.key, job, sourced.files)) {
                Ok(output) => self.prepare_objects(producer, output),
                Err(cause) => Work::Stop(self.stop_for(&resource.key, cause)),
            },
        };
        Prepared { resource, consulted: sourced.consulted, work }
    }

    /// Ends a reconciliation that applied nothing.
    pub(super) fn stop(&mut self, key: &Key, stop: Stop) {
        let Stop { status, problems } = stop;
        let Some(producer) = self.producers.get_mut(key) else { return };
        producer.awaits_health = false;
        if self.phase == Phase::Base && status == Status::Unknown {
            producer.was_unknown = true;
            for problem in &problems {
                if let Some(Lack::Input(missing)) = &problem.lack {
                    self.guesses.insert((key.clone(), missing.clone()));
                }
            }
        }
        self.conclude(key, status, problems);
    }

    /// Ends a reconciliation.
    fn conclude(&mut self, key: &Key, status: Status, problems: Vec<Problem>) {
        let Some(producer) = self.producers.get_mut(key) else { return };
        if is_suspended(&producer.resource) {
            producer.problems = Vec::new();
            return self.set_status(key, Status::Suspended);
        }
        producer.problems = problems;
        self.set_status(key, status);
    }

    /// What the controller does when `producer` is deleted.
    pub(super) fn finalize(&mut self, producer: &Producer) {
        let resource = &producer.resource;
        self.journal.removed.insert(resource.key.clone(), Arc::clone(resource));
        if resource.key.kind == Kind::HelmRelease {
            self.finalize_release(producer);
        } else {
            self.finalize_objects(producer);
        }
    }

    /// What is wrong with the objects of a producer that never gets its turn.
    pub(super) fn judge_unapplied(&self, resource: &Resource, output: &Arc<crate::Output>) -> Vec<Problem> {
        if is_suspended(resource) {
            return Vec::new();
        }
        let (items, mut problems) = if resource.key.kind == Kind::HelmRelease {
            (self.items_of_install(resource, output), Vec::new())
        } else {
            let rendering = self.rendering(resource, Arc::clone(output));
            (rendering.items.to_vec(), rendering.problems)
        };
        let sender = self.sender(resource);
        for item in items {
            problems.extend(self.judge_alone(&sender, &item));
        }
        problems
    }
}

fn has_failure(problems: &[Problem]) -> bool {
    problems.iter().any(|problem| problem.fails)
}
