//! How kustomize-controller applies, forces and prunes. flux-operator uses the same library, and so the same rules.

use std::sync::Arc;

use careen_server::Apply;
use rayon::prelude::*;

use super::markers::Markers;
use super::{Inventory, Work, encryption, has_failure, ignore, is_suspended};
use crate::apply::cluster::{Item, Sender, Sending};
use crate::apply::simulation::{Order, Phase, Producer, Simulation};
use crate::apply::{Address, Loss, Problem, ProblemKind, Reason, Status};
use crate::{Key, Kind, Output, Resource};

/// A producer's output, ready to be applied.
#[derive(Clone)]
pub(in crate::apply) struct Rendering {
    pub output: Arc<Output>,
    pub items: Arc<[Arc<Item>]>,
    /// The objects that are marked so that Flux does not touch them.
    left_alone: Vec<Address>,
    /// What the controller says before it sends anything.
    pub problems: Vec<Problem>,
}

/// Each stage is tried as a dry run, and applied only if the server takes all of it.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Definitions,
    Classes,
    Rest,
}

impl Stage {
    fn of(address: &Address) -> Self {
        if address.is_crd() || address.is_namespace() || address.kind == "ClusterRole" {
            Self::Definitions
        } else if address.kind.ends_with("Class") {
            Self::Classes
        } else {
            Self::Rest
        }
    }
}

/// The controller passes most built-in kinds through their Go types, which drops unknown fields.
fn way_of_applying(object: &careen_yaml::Value) -> Apply {
    match object["kind"].as_str() {
        Some("Role" | "ClusterRole" | "CustomResourceDefinition" | "APIService") => Apply::ServerSide,
        _ => Apply::ThroughGoTypes,
    }
}

impl Simulation<'_> {
    pub(super) fn rendering(&self, producer: &Resource, output: Arc<Output>) -> Rendering {
        let (key, markers) = (&producer.key, Markers::of(producer.key.kind));
        let decrypts = key.kind != Kind::Kustomization
            || !producer.value["spec"]["decryption"].is_null()
            || self.producers.get(key).is_some_and(|known| known.is_implied);
        let sending = Sending::new(self.scopes, key, &output);
        let (mut items, mut left_alone, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        problems
            .extend(output.refusal.iter().map(|why| Problem::failure(ProblemKind::RefusedByController, why)));
        for object in output.objects.iter().chain(&output.left_alone) {
            let mut item = sending.item(object, way_of_applying(&object.value));
            if !decrypts {
                problems.extend(encryption::keep_ciphertext(&mut item));
            }
            item.is_partly_unknown |= markers.merges(&object.value) && !self.is_complete(&output.cluster);
            if markers.leaves_alone(&object.value) {
                left_alone.push(item.address);
            } else {
                items.push(Arc::new(item));
            }
        }
        Rendering { items: items.into(), left_alone, problems, output }
    }

    pub(super) fn prepare_objects(&self, producer: &Producer, output: Arc<Output>) -> Work {
        let is_current =
            |known: &&Rendering| Arc::ptr_eq(&known.output, &output) && !producer.judges_everything;
        if let Some(known) = producer.rendering.as_ref().filter(is_current) {
            return Work::Apply(known.clone());
        }
        let rendering = self.rendering(&producer.resource, output);
        if self.judges(&producer.resource.key) {
            // The answers are kept with the items, for the commit.
            let needs_judging =
                |item: &&Arc<Item>| producer.judges_everything || !self.is_applied(producer, item);
            rendering.items.par_iter().filter(needs_judging).for_each(|item| drop(self.faults(item)));
        }
        Work::Apply(rendering)
    }

    /// Whether the merge finds `item` as `producer` left it, so that there is nothing to judge or to write.
    pub(super) fn is_applied(&self, producer: &Producer, item: &Item) -> bool {
        self.phase == Phase::Merge
            && producer.inventory.get(&item.address).is_some_and(|applied| applied.is_same_as(item))
            && self.live.get(&item.address).is_some_and(|live| {
                // A failed reconciliation may have written another form since.
                live.owner.as_ref() != Some(&producer.resource.key) || live.item.is_same_as(item)
            })
    }

    pub(in crate::apply) fn apply_objects(&mut self, resource: &Resource, rendering: Rendering) {
        let key = &resource.key;
        let Some(producer) = self.producers.get(key).cloned() else { return };
        if key.kind == Kind::ArtifactGenerator {
            return self.publish_artifacts(&producer, rendering);
        }
        let sender = self.sender(resource);
        let mut problems = self.preconditions(resource, &sender);
        if sender.is_judged {
            problems.extend(rendering.problems.iter().cloned());
        }
        let mut inventory = Inventory::new();
        for stage in [Stage::Definitions, Stage::Classes, Stage::Rest] {
            let items = rendering.items.iter().filter(|item| Stage::of(&item.address) == stage);
            if has_failure(&problems) {
                // Flux stops here, but the user is told of every mistake at once.
                let unapplied = items.filter(|item| !self.is_applied(&producer, item));
                problems.extend(unapplied.flat_map(|item| self.judge_alone(&sender, item)));
                continue;
            }
            let mut to_write = Vec::new();
            for item in items {
                let item = ignore::keeping_ignored_fields(self, resource, item);
                if self.dry_run(resource, &producer, &sender, &item, &mut problems) {
                    to_write.push(Arc::clone(&item));
                }
                inventory.insert(item.address.clone(), item);
            }
            if !has_failure(&problems) {
                to_write.iter().for_each(|item| self.write(key, item));
            }
        }

        let has_failed = has_failure(&problems);
        if has_failed {
            self.keep_what_a_running_cluster_has(key, &rendering, &problems);
        }
        for address in &rendering.left_alone {
            self.journal.spared.insert(address.clone(), Reason::LeftAlone);
            inventory.extend(producer.inventory.get(address).map(|item| (address.clone(), Arc::clone(item))));
        }
        let Some(current) = self.producers.get_mut(key) else { return };
        current.rendering = Some(rendering);
        current.awaits_health = false;
        if has_failed {
            return self.conclude(key, Status::Failed, problems);
        }
        // A spec that arrived meanwhile has yet to be judged.
        current.judges_everything = current.resource.value != resource.value;
        current.has_run = true;
        current.problems = problems;
        let stale = producer.inventory.keys().filter(|address| !inventory.contains_key(address));
        let stale = Vec::from_iter(stale.cloned());
        current.inventory = Arc::new(inventory);
        self.plan_pruning(resource, stale);
    }

    /// Tries `item` as a dry run, forcing it if need be. Says whether it is to be written.
    fn dry_run(
        &mut self,
        resource: &Resource,
        producer: &Producer,
        sender: &Sender,
        item: &Item,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let markers = Markers::of(resource.key.kind);
        let live = self.live.get(&item.address);
        // A first install may apply an object more than once, and settles on its last form.
        let is_there =
            live.is_some_and(|live| self.phase == Phase::Merge || live.owner.as_ref() != Some(&resource.key));
        if is_there && markers.only_creates(&item.sent) {
            self.journal.spared.insert(item.address.clone(), Reason::OnlyCreated);
            return false;
        }
        let is_applied = self.is_applied(producer, item);
        if is_applied && !producer.judges_everything {
            return false;
        }
        let mut found = self.judge(sender, item);
        let forces = live.is_some_and(|live| markers.asks_for_force(&live.item.sent))
            || markers.asks_for_force(&item.sent)
            || resource.value["spec"]["force"].as_bool() == Some(true);
        // Flux takes any invalid object for one with an immutable field. The server decodes before it validates.
        let is_invalid =
            |problem: &Problem| matches!(problem.kind, ProblemKind::Server(code) if code.is_invalid());
        let refusals = Vec::from_iter(found.iter().filter(|problem| problem.fails));
        if let Some(first) = refusals.first()
            && forces
            && is_there
            && self.phase == Phase::Merge
            && refusals.iter().all(|problem| is_invalid(problem))
        {
            self.delete(&item.address, Loss::Forced { refusal: first.to_string() });
            found = self.judge(sender, item);
            problems.append(&mut found);
            return true;
        }
        problems.append(&mut found);
        !is_applied
    }

    /// A base whose Kustomization is refused did not always fail, so what lies below it is probably running.
    /// To take that as never created would hide what a change does to it.
    fn keep_what_a_running_cluster_has(&mut self, key: &Key, rendering: &Rendering, problems: &[Problem]) {
        let is_final = problems.iter().any(|problem| problem.fails && problem.lack.is_none());
        if self.phase == Phase::Base && is_final && !self.settings().self_contained {
            for item in rendering.items.iter().filter(|item| !item.resources.is_empty()) {
                self.write(key, item);
            }
        }
    }

    fn plan_pruning(&mut self, resource: &Resource, stale: Vec<Address>) {
        let key = &resource.key;
        let prunes =
            key.kind != Kind::Kustomization || resource.value["spec"]["prune"].as_bool() == Some(true);
        let Some(producer) = self.producers.get_mut(key) else { return };
        if prunes || self.phase != Phase::Merge {
            producer.stale.extend(stale);
        } else {
            self.journal.spared.extend(stale.into_iter().map(|address| (address, Reason::PruningIsOff)));
        }
        producer.status = None;
        if self.phase == Phase::Merge && self.order == Order::Lucky && !producer.stale.is_empty() {
            self.postponed.push(key.clone());
        } else {
            self.prune_and_check_health(key);
        }
    }

    pub(in crate::apply) fn prune_and_check_health(&mut self, key: &Key) {
        let Some(producer) = self.producers.get_mut(key) else { return };
        let (stale, inventory) = (std::mem::take(&mut producer.stale), Arc::clone(&producer.inventory));
        let is_last_reconciliation = producer.status.is_none();
        for address in stale.iter().filter(|address| !inventory.contains_key(address)) {
            self.collect(key, address, Loss::Pruned { by: key.clone() });
        }
        if is_last_reconciliation {
            self.check_health(key);
        }
    }

    /// Deletes an object that `key` has applied, unless it is protected or another producer has taken it.
    fn collect(&mut self, key: &Key, address: &Address, loss: Loss) {
        let Some(live) = self.live.get(address) else { return };
        let holds_it = |other: &&Key| {
            other.kind != Kind::HelmRelease
                && *other != key
                && self.producers.get(other).is_some_and(|other| other.inventory.contains_key(address))
        };
        // Two Kustomizations that both hold an object label it in turn, and only the one in its label prunes it.
        let is_shared = live.owner.iter().chain(&live.earlier_owners).any(|other| holds_it(&other));
        let was_shared = self.base.is_some_and(|base| {
            live.owner
                .as_ref()
                .and_then(|owner| base.producers.get(owner))
                .is_some_and(|owner| owner.inventory.contains_key(address))
        });
        let is_own = match self.order {
            Order::Lucky => live.owner.as_ref() == Some(key) && !is_shared,
            Order::Unlucky => live.owner.as_ref() == Some(key) || was_shared,
        };
        if !is_own {
            self.journal.spared.insert(address.clone(), Reason::HeldByAnother);
        } else if self.phase == Phase::Merge && Markers::of(key.kind).forbids_pruning(&live.item.sent) {
            self.journal.spared.insert(address.clone(), Reason::MarkedAgainstPruning);
        } else {
            self.delete(address, loss);
        }
    }

    /// What becomes of a deleted producer's objects. It goes by the spec that the cluster had.
    pub(super) fn finalize_objects(&mut self, producer: &Producer) {
        let (key, spec) = (&producer.resource.key, &producer.resource.value["spec"]);
        if key.kind == Kind::ArtifactGenerator {
            for artifact in producer.rendering.iter().flat_map(|rendering| &rendering.output.resources) {
                self.withdraw(artifact);
            }
            return;
        }
        let spared = match (key.kind, spec["deletionPolicy"].as_str()) {
            _ if self.phase != Phase::Merge => None,
            _ if is_suspended(&producer.resource) => Some(Reason::RemovedWhileSuspended(key.clone())),
            // flux-operator takes Flux away, and leaves what Flux had applied.
            (Kind::FluxInstance, _) | (_, Some("Orphan")) => Some(Reason::Orphaned(key.clone())),
            (Kind::ResourceSet, _) | (_, Some("Delete" | "WaitForTermination")) => None,
            _ if spec["prune"].as_bool() == Some(true) => None,
            _ => Some(Reason::PruningIsOff),
        };
        for address in producer.inventory.keys().chain(&producer.stale) {
            match &spared {
                Some(reason) => _ = self.journal.spared.insert(address.clone(), reason.clone()),
                None => self.collect(key, address, Loss::WithProducer(key.clone())),
            }
        }
    }

    /// An ArtifactGenerator's objects only record its artifacts, so they have no effects of their own.
    fn publish_artifacts(&mut self, producer: &Producer, rendering: Rendering) {
        let key = &producer.resource.key;
        let made = &rendering.output.resources;
        for earlier in producer.rendering.iter().flat_map(|earlier| &earlier.output.resources) {
            if made.iter().all(|artifact| artifact.key != earlier.key) {
                self.withdraw(earlier);
            }
        }
        for artifact in made {
            self.publish(artifact, Some(key));
        }
        if let Some(producer) = self.producers.get_mut(key) {
            producer.has_run = true;
            producer.rendering = Some(rendering);
        }
        self.conclude(key, Status::Ready, Vec::new());
    }
}
