//! What Helm's install, upgrade and uninstall do to the cluster.

use std::sync::Arc;

use careen_kube::{Identity, annotation};
use careen_server::Verb;
use careen_yaml::Value;

use super::{Action, Installed, RELEASE_NAME, RELEASE_NAMESPACE, Release, Step, created_namespace, is_on};
use crate::apply::cluster::{Item, Sender};
use crate::apply::controllers::{Inventory, has_failure, is_suspended, markers};
use crate::apply::simulation::{Phase, Producer, Simulation};
use crate::apply::{Address, Loss, Problem, ProblemKind, Reason, Reinstall, Status};
use crate::{FluxVersion, Key, Resource};

/// What the controller does once an upgrade has failed.
#[derive(PartialEq)]
enum Remediation {
    None,
    Rollback,
    Uninstall,
}

impl Remediation {
    fn of(upgrade: &Value) -> Self {
        let remediation = &upgrade["remediation"];
        let retries = remediation["retries"].as_i64().unwrap_or(0) != 0;
        let remediates = retries || is_on(&remediation["remediateLastFailure"]);
        match remediation["strategy"].as_str() {
            _ if !remediates || upgrade["strategy"]["name"].as_str() == Some("RetryOnFailure") => Self::None,
            Some("uninstall") => Self::Uninstall,
            _ => Self::Rollback,
        }
    }
}

impl Simulation<'_> {
    pub(in crate::apply) fn take_release_step(&mut self, resource: &Resource, step: Step) {
        let key = &resource.key;
        let sender = self.sender(resource);
        let Some(producer) = self.producers.get_mut(key) else { return };
        match step {
            Step::StayUnopened(job) => {
                producer.release = Release::Unopened(job);
                producer.has_run = true;
                self.create_namespace(resource, &sender);
                self.conclude(key, Status::Ready, Vec::new());
            }
            Step::Leave(reason) => {
                // The reason that an upgrade gave stands.
                producer.held_back = producer.held_back.take().or(reason);
                self.correct_drift(resource, &sender);
                self.conclude_release(key);
            }
            Step::Uninstall(why) => self.reinstall(resource, why),
            Step::Test(hooks) => {
                let problems = self.run_tests(&sender, &hooks, &resource.value["spec"]["test"]);
                if let Some(Release::Installed(installed)) =
                    self.producers.get_mut(key).map(|known| &mut known.release)
                {
                    let installed = Arc::make_mut(installed);
                    installed.has_run_tests = true;
                    installed.problems.extend(problems);
                }
                self.conclude_release(key);
            }
            Step::Act(action) => self.act(resource, &sender, *action),
        }
    }

    /// Gives the release the status that its last action left it with.
    fn conclude_release(&mut self, key: &Key) {
        let Some(producer) = self.producers.get_mut(key) else { return };
        producer.problems = match &producer.release {
            Release::Installed(installed) => installed.problems.clone(),
            Release::Absent | Release::Unopened(_) => Vec::new(),
        };
        if has_failure(&producer.problems) {
            let problems = std::mem::take(&mut producer.problems);
            self.conclude(key, Status::Failed, problems);
        } else {
            self.check_health(key);
        }
    }

    fn act(&mut self, resource: &Resource, sender: &Sender, action: Action) {
        let Action { is_upgrade, mut installed, crds, held_back, too_large } = action;
        let (key, spec) = (&resource.key, &resource.value["spec"]);
        let name = if is_upgrade { "upgrade" } else { "install" };
        let options = &spec[name];
        let runs_hooks = !is_on(&options["disableHooks"]);
        let (before, after) = (format!("pre-{name}"), format!("post-{name}"));

        let mut problems = self.preconditions(resource, sender);
        let storage =
            Identity { group: "", kind: "Secret", namespace: &installed.storage_namespace, name: "" };
        problems.extend(
            [Verb::List, Verb::Create]
                .into_iter()
                .find_map(|verb| self.judge_rights(sender, verb, storage, None)),
        );
        if !has_failure(&problems) {
            problems.extend(self.apply_crds(sender, &crds, options, installed.is_server_side));
        }
        if sender.is_judged && !has_failure(&problems) {
            // Helm asks once which kinds are served, so a CRD under templates/ serves nothing of its own chart.
            let will_run = |hook: &&Arc<Item>| {
                runs_hooks && [&before, &after].iter().any(|event| markers::runs_at(&hook.sent, event))
            };
            for item in installed.manifests.iter().chain(installed.hooks.iter().filter(will_run)) {
                problems.extend(self.judge_kind(item).filter(|problem| problem.fails));
            }
            problems.extend(self.judge_ownership(&installed, options));
        }
        if !has_failure(&problems) {
            if !is_upgrade {
                self.create_namespace(resource, sender);
            }
            if sender.is_judged {
                problems.extend(self.judge_namespace(&sender.cluster, &installed.storage_namespace));
            }
            problems.extend(too_large);
        }
        if has_failure(&problems) {
            // Nothing is stored, so the controller tries again. The user is told of every mistake at once.
            problems.extend(installed.manifests.iter().flat_map(|item| self.judge_alone(sender, item)));
            return self.conclude(key, Status::Failed, problems);
        }

        self.spare_hooks(&installed.hooks, &Reason::HookDoesNotRun);
        if runs_hooks {
            problems.extend(self.run_hooks(sender, &installed.hooks, &before));
        }
        let remediation = if is_upgrade { Remediation::of(options) } else { Remediation::None };
        if remediation != Remediation::None
            && let refusals =
                Vec::from_iter(installed.manifests.iter().flat_map(|item| self.judge_alone(sender, item)))
            && let Some(refusal) = refusals.iter().find(|problem| problem.fails)
        {
            if remediation == Remediation::Uninstall {
                return self.reinstall(
                    resource,
                    format!("the upgrade fails, and `upgrade.remediation` uninstalls: {refusal}"),
                );
            }
            problems.extend(refusals);
            return self.conclude(key, Status::Failed, problems);
        }
        if !has_failure(&problems) {
            problems.extend(self.apply_manifests(sender, &installed.manifests));
        }
        if !has_failure(&problems) {
            self.delete_dropped(key, &installed, &crds);
            if runs_hooks {
                problems.extend(self.run_hooks(sender, &installed.hooks, &after));
            }
        }
        if installed.has_run_tests && !has_failure(&problems) {
            problems.extend(self.run_tests(sender, &installed.hooks, &spec["test"]));
        }
        if problems.iter().any(|problem| problem.fails && problem.lack.is_some()) {
            // What is lacking may yet come.
            return self.conclude(key, Status::Failed, problems);
        }

        // Since Flux 2.8, Helm waits for custom resources too, and so for the Flux objects that a chart prints.
        let waits = self.side.controllers().server_side_releases == Some(true)
            && !is_on(&options["disableWait"])
            && spec["waitStrategy"]["name"].as_str() != Some("legacy");
        if let Release::Installed(old) =
            self.producers.get(key).map_or(&Release::Absent, |known| &known.release)
            && old.job.sealed_digest() != installed.job.sealed_digest()
        {
            self.journal.notes.insert((
                key.clone(),
                "is upgraded with encrypted values that have changed; `--decrypt` shows what they do",
            ));
        }
        let Some(producer) = self.producers.get_mut(key) else { return };
        let mut inventory =
            if has_failure(&problems) { Inventory::clone(&producer.inventory) } else { Inventory::new() };
        inventory.extend(installed.manifests.iter().map(|item| (item.address.clone(), Arc::clone(item))));
        installed.problems = problems;
        producer.inventory = Arc::new(inventory);
        producer.release = Release::Installed(Arc::new(installed));
        producer.held_back = held_back.or(Some(Reason::SameWhenStored));
        producer.has_run = true;
        producer.awaits_health = waits;
        self.conclude_release(key);
    }

    /// Applies the chart's `crds/`. `Create`, the default, updates too if the release is applied server-side.
    fn apply_crds(
        &mut self,
        sender: &Sender,
        crds: &[Arc<Item>],
        options: &Value,
        is_server_side: bool,
    ) -> Vec<Problem> {
        let policy = options["crds"].as_str().unwrap_or("Create");
        let mut problems = Vec::new();
        for crd in crds {
            let is_there = self.live.get(&crd.address).is_some();
            if policy == "Skip" || (is_there && policy != "CreateReplace" && !is_server_side) {
                self.journal.spared.insert(crd.address.clone(), Reason::CrdPolicy);
                continue;
            }
            // Charts often share a CRD, and each labels it in turn. That is no change worth telling of.
            let installed = self.producers.get(&sender.key).map(|producer| &producer.release);
            if let Some(Release::Installed(old)) = installed
                && is_there
                && old.output.objects[..old.output.from_crds_folder]
                    .iter()
                    .any(|old| old.value == crd.rendered.value)
            {
                continue;
            }
            let found = self.judge(sender, crd);
            if !has_failure(&found) {
                self.write(&sender.key, crd);
            }
            problems.extend(found);
        }
        problems
    }

    /// Helm goes on after an object is refused, so the others are applied.
    fn apply_manifests(&mut self, sender: &Sender, manifests: &[Arc<Item>]) -> Vec<Problem> {
        let Some(producer) = self.producers.get(&sender.key).cloned() else { return Vec::new() };
        let has_failed = producer.status == Some(Status::Failed);
        let mut problems = Vec::new();
        for item in manifests {
            let is_applied = self.is_applied(&producer, item);
            if is_applied && !has_failed && !producer.judges_everything {
                continue;
            }
            let found = self.judge(sender, item);
            if !has_failure(&found) && !is_applied {
                self.write(&sender.key, item);
            }
            problems.extend(found);
        }
        problems
    }

    /// An upgrade deletes what the chart no longer prints, whoever has adopted it since.
    fn delete_dropped(&mut self, key: &Key, installed: &Installed, crds: &[Arc<Item>]) {
        let Some(producer) = self.producers.get(key) else { return };
        let mut dropped = Inventory::clone(&producer.inventory);
        if let Release::Installed(old) = producer.release.clone() {
            self.spare_hooks(&old.hooks, &Reason::HookDoesNotRun);
            for crd in &old.output.objects[..old.output.from_crds_folder] {
                let address = self.scopes.address(key, &old.output, &crd.value);
                if crds.iter().all(|kept| kept.address != address) {
                    self.journal.spared.insert(address, Reason::InCrdsFolder);
                }
            }
        }
        for item in &installed.manifests {
            dropped.remove(&item.address);
        }
        for (address, own) in dropped {
            // Helm reads the live object, which keeps Helm's annotations beside those of a producer that adopts it.
            let adopted = self.live.get(&address).map(|live| &live.item);
            if [&own].into_iter().chain(adopted).any(|item| markers::survives_upgrade(&item.sent)) {
                self.journal.spared.insert(address, Reason::KeptByPolicy);
            } else {
                self.delete(&address, Loss::DroppedByUpgrade { release: key.clone() });
            }
        }
    }

    /// The problems with objects that exist and are not the release's, unless it may take them over.
    fn judge_ownership(&self, installed: &Installed, options: &Value) -> Vec<Problem> {
        let mut problems = Vec::new();
        if self.side.controllers().version >= FluxVersion::V2_5 && !is_on(&options["disableTakeOwnership"]) {
            return problems;
        }
        let ours = [RELEASE_NAME, RELEASE_NAMESPACE];
        for item in &installed.manifests {
            let Some(live) = self.live.get(&item.address) else { continue };
            if ours.iter().any(|name| annotation(&live.item.sent, name) != annotation(&item.sent, name)) {
                let owner =
                    live.owner.as_ref().map(|owner| format!("; {owner} applies it")).unwrap_or_default();
                let message = format!(
                    "exists and cannot be imported into the current release: invalid ownership metadata{owner}"
                );
                problems.push(Problem::failure(ProblemKind::RefusedByController, message).about(item));
            }
        }
        problems
    }

    fn create_namespace(&mut self, resource: &Resource, sender: &Sender) {
        let Some(name) = created_namespace(resource) else { return };
        let namespace = Item::namespace(&sender.cluster, name);
        let is_in_use =
            self.base.is_some_and(|base| base.live.in_namespace(&sender.cluster, name).next().is_some());
        let was_deleted = self.journal.losses.contains_key(&namespace.address);
        if self.live.get(&namespace.address).is_none() && (!is_in_use || was_deleted) {
            self.write(&sender.key, &Arc::new(namespace));
        }
    }

    /// With drift detection on, the controller makes again what something else has deleted.
    fn correct_drift(&mut self, resource: &Resource, sender: &Sender) {
        if resource.value["spec"]["driftDetection"]["mode"].as_str() != Some("enabled") {
            return;
        }
        let inventory = self.producers.get(&sender.key).map(|producer| Arc::clone(&producer.inventory));
        for (address, item) in inventory.iter().flat_map(|inventory| inventory.iter()) {
            if self.live.get(address).is_none() && !has_failure(&self.judge(sender, item)) {
                self.write(&sender.key, item);
            }
        }
    }

    fn reinstall(&mut self, resource: &Resource, why: String) {
        let key = &resource.key;
        let Some(producer) = self.producers.get_mut(key) else { return };
        let mut release = std::mem::replace(&mut producer.release, Release::Absent);
        producer.inventory = Arc::default();
        if matches!(release, Release::Absent) {
            // It was about to take over the release that another HelmRelease left.
            let storage = super::storage_namespace(resource);
            let left = self.abandoned.extract_if(|(namespace, _), _| *namespace == storage).next();
            release = left.map_or(Release::Absent, |(_, release)| release);
        }
        if let Release::Installed(installed) = release {
            self.uninstall(resource, &installed);
        }
        self.journal.reinstalls.push(Reinstall { release: key.clone(), why });
        self.wake(key);
    }

    pub(in crate::apply) fn finalize_release(&mut self, producer: &Producer) {
        let (resource, key) = (&producer.resource, &producer.resource.key);
        match &producer.release {
            Release::Absent if producer.was_unknown => {
                self.journal.notes.insert((
                    key.clone(),
                    "is uninstalled, and careen could not render the objects that go with it",
                ));
            }
            Release::Absent => {}
            Release::Unopened(_) => self.want(|wants| _ = wants.deleted.insert(key.clone())),
            Release::Installed(installed) if is_suspended(resource) && self.phase == Phase::Merge => {
                let reason = Reason::RemovedWhileSuspended(key.clone());
                for object in &installed.output.objects {
                    self.journal
                        .spared
                        .insert(self.scopes.address(key, &installed.output, &object.value), reason.clone());
                }
                let place = (installed.storage_namespace.clone(), installed.job.name.clone());
                self.abandoned.insert(place, producer.release.clone());
            }
            Release::Installed(installed) => self.uninstall(resource, installed),
        }
    }

    /// It goes by the installed revision's manifest. `resource` has the HelmRelease as it is now.
    fn uninstall(&mut self, resource: &Resource, installed: &Installed) {
        let (key, spec) = (&resource.key, &resource.value["spec"]);
        let sender = Sender { is_judged: false, ..self.sender(resource) };
        let runs_hooks = !is_on(&spec["uninstall"]["disableHooks"]) && self.phase == Phase::Merge;
        self.spare_hooks(&installed.hooks, &Reason::HookIsLeft);
        for crd in &installed.output.objects[..installed.output.from_crds_folder] {
            self.journal
                .spared
                .insert(self.scopes.address(key, &installed.output, &crd.value), Reason::InCrdsFolder);
        }
        if runs_hooks {
            self.run_hooks(&sender, &installed.hooks, "pre-delete");
        }
        // Helm looks for an object that prints no namespace in the namespace that is the target now.
        let target =
            spec["targetNamespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(&key.namespace);
        for item in &installed.manifests {
            let Address { namespace, .. } = &item.address;
            let prints_none =
                !namespace.is_empty() && Identity::of(&item.rendered.value).namespace.is_empty();
            if markers::survives_uninstall(&item.sent) {
                self.journal.spared.insert(item.address.clone(), Reason::KeptByPolicy);
            } else if prints_none && namespace != target {
                self.journal.spared.insert(item.address.clone(), Reason::Stranded);
            } else {
                self.delete(&item.address, Loss::Uninstalled { release: key.clone() });
            }
        }
        if runs_hooks {
            self.run_hooks(&sender, &installed.hooks, "post-delete");
        }
    }
}
