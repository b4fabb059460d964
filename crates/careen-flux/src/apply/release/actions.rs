//! What Helm's install, upgrade and uninstall do to the cluster.

use std::sync::Arc;

use careen_cluster::apply::{Inventory, Item, Phase, Sender, has_failure, helm};
use careen_cluster::steps::helm::{RELEASE_NAME, RELEASE_NAMESPACE};
use careen_cluster::{Key, Loss, Note, Problem, ProblemKind, Reason, Reinstall, Resource, Status};
use careen_kube::{Identity, annotation};
use careen_server::Verb;
use careen_yaml::Value;

use super::{Action, Installed, Release, Step, Storage, is_on};
use crate::FluxVersion;
use crate::apply::release::test_hooks;
use crate::apply::{Producer, Simulation, readiness, reasons, sources};
use crate::front_end::controllers_of;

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
        if !remediates || upgrade["strategy"]["name"].as_str() == Some("RetryOnFailure") {
            Self::None
        } else if remediation["strategy"].as_str() == Some("uninstall") {
            Self::Uninstall
        } else {
            Self::Rollback
        }
    }
}

/// The names that differ between an install and an upgrade.
struct ActionNames {
    /// The field of the spec that has the action's options.
    options: &'static str,
    /// The event of the hooks that run before it.
    pre_hook: &'static str,
    /// The event of the hooks that run after it.
    post_hook: &'static str,
}

impl Action {
    fn names(&self) -> ActionNames {
        if self.is_upgrade {
            ActionNames { options: "upgrade", pre_hook: "pre-upgrade", post_hook: "post-upgrade" }
        } else {
            ActionNames { options: "install", pre_hook: "pre-install", post_hook: "post-install" }
        }
    }
}

/// Commits the reconciliation of a HelmRelease.
pub(in crate::apply) fn take_release_step(simulation: &mut Simulation<'_>, resource: &Resource, step: Step) {
    let key = &resource.key;
    let sender = simulation.sender(resource);
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    match step {
        Step::StayUnopened(job) => {
            producer.state.release = Release::Unopened(job);
            producer.has_run = true;
            create_namespace(simulation, resource, &sender);
            simulation.conclude(key, Status::Ready, Vec::new());
        }
        Step::Leave(reason) => {
            // The reason that an upgrade gave stands.
            producer.held_back = producer.held_back.take().or(reason);
            correct_drift(simulation, resource, &sender);
            conclude_release(simulation, key);
        }
        Step::Uninstall { name, why } => reinstall(simulation, resource, &name, why),
        Step::Test(hooks) => {
            let problems =
                test_hooks::run_tests(simulation, &sender, &hooks, &resource.value["spec"]["test"]);
            if let Some(Release::Installed(installed)) =
                simulation.producers.get_mut(key).map(|known| &mut known.state.release)
            {
                let installed = Arc::make_mut(installed);
                installed.has_run_tests = true;
                installed.problems.extend(problems);
            }
            conclude_release(simulation, key);
        }
        Step::Act(action) => act(simulation, resource, &sender, *action),
    }
}

/// Gives the release the status that its last action left it with.
fn conclude_release(simulation: &mut Simulation<'_>, key: &Key) {
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    producer.problems = match &producer.state.release {
        Release::Installed(installed) => installed.problems.clone(),
        Release::Absent | Release::Unopened(_) => Vec::new(),
    };
    if has_failure(&producer.problems) {
        let problems = std::mem::take(&mut producer.problems);
        simulation.conclude(key, Status::Failed, problems);
    } else {
        readiness::check_health(simulation, key);
    }
}

/// Runs an install or an upgrade, with its hooks and tests.
fn act(simulation: &mut Simulation<'_>, resource: &Resource, sender: &Sender, action: Action) {
    let key = &resource.key;
    let spec = &resource.value["spec"];
    let names = action.names();
    let options = &spec[names.options];
    let runs_hooks = !is_on(&options["disableHooks"]);
    let installed = &action.installed;

    let mut problems = start_action(simulation, resource, sender, &action);
    if has_failure(&problems) {
        // Nothing is stored, so the controller tries again. The user is told of every mistake at once.
        problems.extend(judge_manifests(simulation, sender, installed));
        return simulation.conclude(key, Status::Failed, problems);
    }

    simulation.spare_hooks(&installed.hooks, &Reason::HookDoesNotRun);
    if runs_hooks {
        problems.extend(simulation.run_hooks(sender, &installed.hooks, names.pre_hook));
    }
    let remediation = if action.is_upgrade { Remediation::of(options) } else { Remediation::None };
    if remediation != Remediation::None {
        let refusals = judge_manifests(simulation, sender, installed);
        if let Some(refusal) = refusals.iter().find(|problem| problem.fails) {
            if remediation == Remediation::Uninstall {
                let why = format!("the upgrade fails, and `upgrade.remediation` uninstalls: {refusal}");
                return reinstall(simulation, resource, &installed.job.name, why);
            }
            problems.extend(refusals);
            return simulation.conclude(key, Status::Failed, problems);
        }
    }
    if !has_failure(&problems) {
        problems.extend(simulation.apply_manifests(sender, &installed.manifests));
    }
    if !has_failure(&problems) {
        delete_dropped(simulation, key, installed, &action.crds);
        if runs_hooks {
            problems.extend(simulation.run_hooks(sender, &installed.hooks, names.post_hook));
        }
    }
    if installed.has_run_tests && !has_failure(&problems) {
        problems.extend(test_hooks::run_tests(simulation, sender, &installed.hooks, &spec["test"]));
    }
    if problems.iter().any(|problem| problem.fails && problem.lack.is_some()) {
        // What is lacking may yet come.
        return simulation.conclude(key, Status::Failed, problems);
    }
    store_revision(simulation, resource, action, problems);
}

/// Does what comes before an action's hooks: the checks, the chart's `crds/` and the namespace.
fn start_action(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    sender: &Sender,
    action: &Action,
) -> Vec<Problem> {
    let installed = &action.installed;
    let names = action.names();
    let options = &resource.value["spec"][names.options];

    let mut problems = sources::preconditions(simulation, resource, sender);
    let storage = Identity { group: "", kind: "Secret", namespace: &installed.storage_namespace, name: "" };
    for verb in [Verb::List, Verb::Create] {
        if let Some(forbidden) = simulation.judge_rights(sender, verb, storage, None) {
            problems.push(forbidden);
            break;
        }
    }
    if !has_failure(&problems) {
        problems.extend(apply_crds(simulation, sender, action, options));
    }
    if sender.is_judged && !has_failure(&problems) {
        // Helm asks once which kinds are served, so a CRD under templates/ serves nothing of its own chart.
        let runs_hooks = !is_on(&options["disableHooks"]);
        let will_run = |hook: &&Arc<Item>| {
            runs_hooks
                && (helm::markers::runs_at(&hook.sent, names.pre_hook)
                    || helm::markers::runs_at(&hook.sent, names.post_hook))
        };
        for item in installed.manifests.iter().chain(installed.hooks.iter().filter(will_run)) {
            if let Some(problem) = simulation.judge_kind(item)
                && problem.fails
            {
                problems.push(problem);
            }
        }
        problems.extend(judge_ownership(simulation, installed, options));
    }
    if !has_failure(&problems) {
        if !action.is_upgrade {
            create_namespace(simulation, resource, sender);
        }
        if sender.is_judged {
            problems.extend(simulation.judge_namespace(&sender.cluster, &installed.storage_namespace));
        }
        problems.extend(action.too_large.clone());
    }
    problems
}

/// What is wrong with a revision's manifests, whatever else the cluster holds.
fn judge_manifests(simulation: &Simulation<'_>, sender: &Sender, installed: &Installed) -> Vec<Problem> {
    let mut problems = Vec::new();
    for item in &installed.manifests {
        problems.extend(simulation.judge_alone(sender, item));
    }
    problems
}

/// Ends an action that has run, well or not, by storing its revision.
fn store_revision(
    simulation: &mut Simulation<'_>,
    resource: &Resource,
    action: Action,
    problems: Vec<Problem>,
) {
    let key = &resource.key;
    let spec = &resource.value["spec"];
    // Since Flux 2.8, Helm waits for custom resources too, and so for the Flux objects that a chart prints.
    let waits = controllers_of(simulation.side).server_side_releases == Some(true)
        && !is_on(&spec[action.names().options]["disableWait"])
        && spec["waitStrategy"]["name"].as_str() != Some("legacy");
    let Action { mut installed, held_back, .. } = action;
    if let Some(producer) = simulation.producers.get(key)
        && let Release::Installed(old) = &producer.state.release
        && old.job.values.sealed_digest() != installed.job.values.sealed_digest()
    {
        simulation.journal.notes.insert(Note {
            producer: key.clone(),
            text: "is upgraded with encrypted values that have changed; `--decrypt` shows what they do",
        });
    }
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    let mut inventory =
        if has_failure(&problems) { Inventory::clone(&producer.inventory) } else { Inventory::new() };
    for item in &installed.manifests {
        inventory.insert(item.address.clone(), Arc::clone(item));
    }
    installed.problems = problems;
    producer.inventory = Arc::new(inventory);
    producer.state.release = Release::Installed(Arc::new(installed));
    producer.held_back = held_back.or(Some(Reason::SameWhenStored));
    producer.has_run = true;
    producer.awaits_health = waits;
    conclude_release(simulation, key);
}

/// Applies the chart's `crds/`. `Create`, the default, updates too if the release is applied server-side.
fn apply_crds(
    simulation: &mut Simulation<'_>,
    sender: &Sender,
    action: &Action,
    options: &Value,
) -> Vec<Problem> {
    let policy = options["crds"].as_str().unwrap_or("Create");
    let is_server_side = action.installed.is_server_side;
    let mut problems = Vec::new();
    for crd in &action.crds {
        let is_there = simulation.live.get(&crd.address).is_some();
        if policy == "Skip" || (is_there && policy != "CreateReplace" && !is_server_side) {
            simulation.journal.spared.insert(crd.address.clone(), reasons::CRD_POLICY);
            continue;
        }
        // Charts often share a CRD, and each labels it in turn. That is no change worth telling of.
        let installed = simulation.producers.get(&sender.key).map(|producer| &producer.state.release);
        if let Some(Release::Installed(old)) = installed
            && is_there
            && old.output.objects[..old.output.from_crds_folder]
                .iter()
                .any(|old| old.value == crd.rendered.value)
        {
            continue;
        }
        let found = simulation.judge(sender, crd);
        if !has_failure(&found) {
            simulation.write(&sender.key, crd);
        }
        problems.extend(found);
    }
    problems
}

/// Deletes what the chart no longer prints, as an upgrade does, whoever has adopted it since.
fn delete_dropped(simulation: &mut Simulation<'_>, key: &Key, installed: &Installed, crds: &[Arc<Item>]) {
    let Some(producer) = simulation.producers.get(key) else { return };
    let mut dropped = Inventory::clone(&producer.inventory);
    if let Release::Installed(old) = producer.state.release.clone() {
        simulation.spare_hooks(&old.hooks, &Reason::HookDoesNotRun);
        for crd in &old.output.objects[..old.output.from_crds_folder] {
            let address = simulation.scopes.address(&old.output, &crd.value);
            if crds.iter().all(|kept| kept.address != address) {
                simulation.journal.spared.insert(address, Reason::InCrdsFolder);
            }
        }
    }
    for item in &installed.manifests {
        dropped.remove(&item.address);
    }
    for item in dropped.values() {
        simulation.delete_by_upgrade(key, item);
    }
}

/// The problems with objects that exist and are not the release's, unless it may take them over.
fn judge_ownership(simulation: &Simulation<'_>, installed: &Installed, options: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    if controllers_of(simulation.side).version >= FluxVersion::V2_5
        && !is_on(&options["disableTakeOwnership"])
    {
        return problems;
    }
    let ours = [RELEASE_NAME, RELEASE_NAMESPACE];
    for item in &installed.manifests {
        let Some(live) = simulation.live.get(&item.address) else { continue };
        if ours.iter().any(|name| annotation(&live.item.sent, name) != annotation(&item.sent, name)) {
            let owner = live.owner.as_ref().map(|owner| format!("; {owner} applies it")).unwrap_or_default();
            let message = format!(
                "exists and cannot be imported into the current release: invalid ownership metadata{owner}"
            );
            problems.push(Problem::failure(ProblemKind::RefusedByController, message).about(item));
        }
    }
    problems
}

/// Creates the target namespace, if the release asks for that and it is not there.
fn create_namespace(simulation: &mut Simulation<'_>, resource: &Resource, sender: &Sender) {
    if !resource.info.creates_namespace {
        return;
    }
    let name = &resource.info.target_namespace;
    let namespace = Item::namespace(&sender.cluster, name);
    let is_in_use =
        simulation.base.is_some_and(|base| base.live.in_namespace(&sender.cluster, name).next().is_some());
    let was_deleted = simulation.journal.losses.contains_key(&namespace.address);
    if simulation.live.get(&namespace.address).is_none() && (!is_in_use || was_deleted) {
        simulation.write(&sender.key, &Arc::new(namespace));
    }
}

/// Makes again what something else has deleted, if drift detection is on.
fn correct_drift(simulation: &mut Simulation<'_>, resource: &Resource, sender: &Sender) {
    if resource.value["spec"]["driftDetection"]["mode"].as_str() != Some("enabled") {
        return;
    }
    let Some(producer) = simulation.producers.get(&sender.key) else { return };
    let inventory = Arc::clone(&producer.inventory);
    for (address, item) in inventory.iter() {
        if simulation.live.get(address).is_none() && !has_failure(&simulation.judge(sender, item)) {
            simulation.write(&sender.key, item);
        }
    }
}

/// Uninstalls the release called `name`, and wakes it so that it is installed afresh.
fn reinstall(simulation: &mut Simulation<'_>, resource: &Resource, name: &str, why: String) {
    let key = &resource.key;
    let Some(producer) = simulation.producers.get_mut(key) else { return };
    let mut release = std::mem::replace(&mut producer.state.release, Release::Absent);
    producer.inventory = Arc::default();
    if matches!(release, Release::Absent) {
        // It was about to take over the release that another HelmRelease left.
        release = simulation.rules.abandoned.remove(&Storage::of(resource, name)).unwrap_or(Release::Absent);
    }
    if let Release::Installed(installed) = release {
        uninstall(simulation, resource, &installed);
    }
    simulation.journal.reinstalls.push(Reinstall {
        release: key.clone(),
        detail: format!("it is uninstalled and installed afresh, as {why}"),
        advice: "To keep its objects, annotate them `helm.sh/resource-policy: keep` in an earlier change.",
    });
    simulation.wake(key);
}

/// What becomes of a release whose HelmRelease is deleted.
pub(in crate::apply) fn finalize_release(simulation: &mut Simulation<'_>, producer: &Producer) {
    let resource = &producer.resource;
    let key = &producer.resource.key;
    match &producer.state.release {
        Release::Absent if producer.was_unknown => {
            simulation.journal.notes.insert(Note {
                producer: key.clone(),
                text: "is uninstalled, and careen could not render the objects that go with it",
            });
        }
        Release::Absent => {}
        Release::Unopened(_) => simulation.want(|wants| {
            wants.deleted.insert(key.clone());
        }),
        Release::Installed(installed) if resource.info.is_suspended && simulation.phase == Phase::Merge => {
            let reason = Reason::RemovedWhileSuspended(key.clone());
            for object in &installed.output.objects {
                let address = simulation.scopes.address(&installed.output, &object.value);
                simulation.journal.spared.insert(address, reason.clone());
            }
            let place = Storage {
                namespace: installed.storage_namespace.clone(),
                ..Storage::of(resource, &installed.job.name)
            };
            simulation.rules.abandoned.insert(place, producer.state.release.clone());
        }
        Release::Installed(installed) => uninstall(simulation, resource, installed),
    }
}

/// Uninstalls a release, by the manifest of its `installed` revision. `resource` is the HelmRelease as it is now.
fn uninstall(simulation: &mut Simulation<'_>, resource: &Resource, installed: &Installed) {
    let key = &resource.key;
    let spec = &resource.value["spec"];
    let sender = Sender { is_judged: false, ..simulation.sender(resource) };
    let runs_hooks = !is_on(&spec["uninstall"]["disableHooks"]) && simulation.phase == Phase::Merge;
    simulation.spare_hooks(&installed.hooks, &Reason::HookIsLeft);
    for crd in &installed.output.objects[..installed.output.from_crds_folder] {
        let address = simulation.scopes.address(&installed.output, &crd.value);
        simulation.journal.spared.insert(address, Reason::InCrdsFolder);
    }
    if runs_hooks {
        simulation.run_hooks(&sender, &installed.hooks, "pre-delete");
    }
    // Helm looks for an object that prints no namespace in the namespace that is the target now.
    let target = spec["targetNamespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(&key.namespace);
    for item in &installed.manifests {
        let namespace = &item.address.id.namespace;
        let prints_none = !namespace.is_empty() && Identity::of(&item.rendered.value).namespace.is_empty();
        if helm::markers::survives_uninstall(&item.sent) {
            simulation.journal.spared.insert(item.address.clone(), Reason::KeptByPolicy);
        } else if prints_none && namespace != target {
            simulation.journal.spared.insert(item.address.clone(), reasons::STRANDED);
        } else {
            simulation.delete(&item.address, Loss::Uninstalled { release: key.clone() });
        }
    }
    if runs_hooks {
        simulation.run_hooks(&sender, &installed.hooks, "post-delete");
    }
}
