//! One sync of an Application: a dry run, and then its hooks, prunes and objects by phase and wave.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_cluster::apply::{Item, Phase, Sender, Stop, has_failure};
use careen_cluster::{Loss, Metadata, Problem, ProblemKind, Resource, Status};
use careen_kube::Identity;
use careen_server::{Apply, Code};
use careen_yaml::json;

use super::application::{Difference, spare};
use super::options::{SyncOptions, has_option};
use super::{Producer, Simulation, delete, ending_with, reasons};
use crate::application::ApplicationJob;
use crate::application::hooks::{self, DeletePolicy, SyncPhase};
use crate::kind;
use crate::spec::text_at;

/// The most that an object's annotations may hold.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// A sync that is about to run.
pub(super) struct Operation<'a> {
    job: &'a ApplicationJob,
    /// The Application as it was before this sync.
    before: &'a Producer,
    options: SyncOptions<'a>,
    sender: Sender,
}

/// What is done together. The next wave starts only if all of it succeeds.
#[derive(Default)]
struct Wave<'i> {
    prunes: Vec<&'i Arc<Item>>,
    /// Its objects and hooks.
    applies: Vec<&'i Arc<Item>>,
}

/// The waves of a sync, by their phase and number.
type Waves<'i> = BTreeMap<(SyncPhase, i64), Wave<'i>>;

impl<'a> Operation<'a> {
    pub(super) fn new(
        simulation: &Simulation<'_>,
        application: &'a Resource,
        job: &'a ApplicationJob,
        before: &'a Producer,
    ) -> Self {
        let sender = Sender { cluster: job.cluster.display_name(), ..simulation.sender(application) };
        Self { job, before, options: SyncOptions::of(application), sender }
    }

    pub(super) fn run(
        &self,
        simulation: &mut Simulation<'_>,
        difference: &Difference,
        hook_items: &[Arc<Item>],
    ) -> Stop {
        let waves = self.waves(difference, hook_items);
        let namespace = self.namespace_to_create(simulation, difference);
        let all = Vec::from_iter(
            namespace.iter().chain(waves.values().flat_map(|wave| wave.applies.iter().copied())),
        );
        let mut problems = self.dry_run(simulation, &all);
        if let Some(namespace) = namespace.as_ref().filter(|_| !has_failure(&problems)) {
            super::write(simulation, &self.sender.key, namespace);
        }

        let mut has_started = false;
        let mut awaits_confirmation = false;
        for wave in waves.values() {
            let needs_confirming = |item: &&Arc<Item>| self.options.holds_for(&item.sent, "Prune=confirm");
            awaits_confirmation |= simulation.phase == Phase::Merge
                && !has_failure(&problems)
                && wave.prunes.iter().any(needs_confirming);
            if awaits_confirmation {
                spare(
                    simulation,
                    wave.prunes.iter().chain(&wave.applies).copied(),
                    &reasons::AWAITS_CONFIRMATION,
                );
            } else if has_failure(&problems) {
                // Argo CD stops here, but the user is told of every mistake at once.
                for item in &wave.applies {
                    if !simulation.is_applied(self.before, item) {
                        problems.extend(simulation.judge_alone(&self.sender, item));
                    }
                }
            } else {
                has_started = true;
                self.run_wave(simulation, wave, difference, &mut problems);
            }
        }
        if awaits_confirmation {
            problems.push(Problem::failure(
                ProblemKind::NeverReady,
                "its sync waits until someone confirms the pruning, by `Prune=confirm`",
            ));
            return Stop { status: Status::Blocked(self.sender.key.clone()), problems };
        }
        if has_started && has_failure(&problems) && simulation.phase == Phase::Merge {
            self.run_hooks(simulation, hook_items, SyncPhase::SyncFail);
        }
        ending_with(problems)
    }

    fn waves<'i>(&self, difference: &'i Difference, hook_items: &'i [Arc<Item>]) -> Waves<'i> {
        let mut waves = Waves::new();
        for item in &difference.items {
            waves.entry((SyncPhase::Sync, hooks::wave(&item.sent))).or_default().applies.push(item);
        }
        for item in &difference.extra {
            let wave = if self.options.holds_for(&item.sent, "PruneLast=true") {
                i64::MAX
            } else {
                hooks::wave(&item.sent)
            };
            waves.entry((SyncPhase::Sync, wave)).or_default().prunes.push(item);
        }
        for hook in hook_items {
            for phase in hooks::phases(&hook.sent).into_iter().filter(|phase| *phase <= SyncPhase::PostSync) {
                waves.entry((phase, hooks::wave(&hook.sent))).or_default().applies.push(hook);
            }
        }
        move_definitions_first(&mut waves);
        for wave in waves.values_mut() {
            wave.applies.sort_by_key(|item| rank(item));
        }
        waves
    }

    /// The Namespace that `CreateNamespace` makes or labels, if there is anything to do.
    pub(super) fn namespace_to_create(
        &self,
        simulation: &Simulation<'_>,
        difference: &Difference,
    ) -> Option<Arc<Item>> {
        let mut namespace = Item::namespace(&self.sender.cluster, &self.job.namespace);
        let is_rendered = difference.items.iter().any(|item| item.address == namespace.address);
        if !self.options.has("CreateNamespace=true") || self.job.namespace.is_empty() || is_rendered {
            return None;
        }
        let metadata: Metadata =
            careen_yaml::from_value(self.options.namespace_metadata()).unwrap_or_default();
        if let Some(live) = simulation.live.get(&namespace.address) {
            namespace.sent = live.item.sent.clone();
            metadata.apply(&mut namespace.sent);
            if namespace.sent == live.item.sent {
                return None;
            }
        }
        metadata.apply(&mut namespace.sent);
        namespace.rendered.value = namespace.sent.clone();
        Some(Arc::new(namespace))
    }

    /// What fails the sync before anything is applied: the project, a kind that is not served, a shared object.
    fn dry_run(&self, simulation: &Simulation<'_>, items: &[&Arc<Item>]) -> Vec<Problem> {
        let mut problems = Vec::new();
        if !self.sender.is_judged {
            return problems;
        }
        let mut defined = BTreeSet::new();
        for spec in items.iter().filter(|item| item.address.is_crd()).map(|crd| &crd.sent["spec"]) {
            defined.insert([text_at(spec, "group"), text_at(&spec["names"], "kind")]);
        }
        for item in items {
            let identity = item.address.identity();
            let refuse =
                |message: String| Problem::failure(ProblemKind::RefusedByController, message).about(item);
            // `CreateNamespace` does not ask for a namespace that was made by hand.
            let may_exist =
                item.rendered.source.file.is_empty() && !simulation.is_complete(&item.address.cluster);
            if let Some(is_namespaced) = simulation.scopes.is_namespaced(item.api_version(), identity.kind)
                && let Some(refusal) = self.job.project.refusal_of(identity, is_namespaced, &self.job.cluster)
            {
                let unless = format!("{refusal}, unless the namespace is there already");
                problems.push(if may_exist {
                    Problem::warning(ProblemKind::Unconfirmed, unless).about(item)
                } else {
                    refuse(refusal)
                });
            }
            let may_come = defined.contains(&[identity.group, identity.kind])
                || self.options.holds_for(&item.sent, "SkipDryRunOnMissingResource=true");
            if !may_come {
                problems.extend(simulation.judge_kind(item).filter(|problem| problem.fails));
            }
            let owner = simulation.live.get(&item.address).and_then(|live| live.owner.as_ref());
            if let Some(other) =
                owner.filter(|owner| owner.kind == kind::APPLICATION && **owner != self.sender.key)
                && self.options.has("FailOnSharedResource=true")
                && !item.address.is_crd()
                && simulation.producers.contains_key(other)
            {
                problems
                    .push(refuse(format!("is part of {other} too, and `FailOnSharedResource` refuses that")));
            }
        }
        problems
    }

    fn run_wave(
        &self,
        simulation: &mut Simulation<'_>,
        wave: &Wave<'_>,
        difference: &Difference,
        problems: &mut Vec<Problem>,
    ) {
        for item in &wave.prunes {
            if self.options.holds_for(&item.sent, "Prune=false") {
                simulation.journal.spared.insert(item.address.clone(), reasons::MARKED_AGAINST_PRUNING);
            } else {
                delete::prune(simulation, &self.sender.key, &item.address);
            }
        }
        for item in &wave.applies {
            if hooks::is_hook(&item.sent) {
                problems.extend(self.run_hook(simulation, item));
            } else if difference.out_of_sync.contains(&item.address)
                || !self.options.has("ApplyOutOfSyncOnly=true")
            {
                problems.extend(self.apply(simulation, item));
            }
        }
    }

    /// Applies one object, which `Force=true` may delete first.
    fn apply(&self, simulation: &mut Simulation<'_>, item: &Arc<Item>) -> Vec<Problem> {
        let live = simulation.live.get(&item.address).filter(|_| simulation.phase == Phase::Merge);
        let forces = live.is_some_and(|live| {
            has_option(&live.item.sent, "Force=true") || has_option(&item.sent, "Force=true")
        });
        // Argo CD updates these in place, since all that is in them would go with them.
        let holds_others = item.address.is_crd() || item.address.is_namespace();
        // A failed sync is tried again, and once is enough to tell of.
        let is_replaced_already = simulation.journal.losses.contains_key(&item.address);
        if forces && item.apply == Apply::Replace && !holds_others && !is_replaced_already {
            super::remove(simulation, &item.address, reasons::forced());
        } else if simulation.is_applied(self.before, item) && !self.before.judges_everything {
            return Vec::new();
        }
        let mut problems = self.judge(simulation, item);
        let is_invalid = |problem: &Problem| {
            problem.fails && matches!(problem.kind, ProblemKind::Server(code) if code.is_invalid())
        };
        if forces && item.apply == Apply::ClientSide && problems.iter().any(is_invalid) {
            super::remove(simulation, &item.address, reasons::forced());
            problems = self.judge(simulation, item);
        }
        if !has_failure(&problems) && !simulation.is_applied(self.before, item) {
            super::write(simulation, &self.sender.key, item);
        }
        problems
    }

    fn judge(&self, simulation: &Simulation<'_>, item: &Item) -> Vec<Problem> {
        let mut problems = simulation.judge(&self.sender, item);
        // A client-side apply keeps a copy of the whole object in an annotation.
        if self.sender.is_judged && item.apply == Apply::ClientSide {
            let size_of = |value| json::to_string(value, json::Format::GO).len();
            if size_of(&item.sent) + size_of(&item.sent["metadata"]["annotations"]) > MAX_ANNOTATION_BYTES {
                let message = format!(
                    "metadata.annotations: Too long: may not be more than {MAX_ANNOTATION_BYTES} bytes, as a client-side \
                     apply copies the object there; give it the sync option `ServerSideApply=true`"
                );
                problems.push(Problem::failure(ProblemKind::Server(Code::InvalidValue), message).about(item));
            }
        }
        problems
    }

    /// Runs the hooks of a phase that is no part of a successful sync.
    pub(super) fn run_hooks(
        &self,
        simulation: &mut Simulation<'_>,
        hook_items: &[Arc<Item>],
        phase: SyncPhase,
    ) {
        for hook in hook_items.iter().filter(|hook| hooks::phases(&hook.sent).contains(&phase)) {
            self.run_hook(simulation, hook);
        }
    }

    fn run_hook(&self, simulation: &mut Simulation<'_>, hook: &Arc<Item>) -> Vec<Problem> {
        let key = &self.sender.key;
        let policy = DeletePolicy::of(&hook.sent);
        let has_new_name = Identity::of(&hook.rendered.value).name.is_empty();
        if simulation.phase == Phase::Merge && (policy.before_creation || has_new_name) {
            super::remove(simulation, &hook.address, Loss::Hook { release: key.clone() });
        }
        let problems = self.judge(simulation, hook);
        if has_failure(&problems) {
            return problems;
        }
        super::write(simulation, key, hook);
        simulation.note_hook_run(&hook.address);
        if policy.after_success && !hook.address.is_namespace() && !hook.address.is_crd() {
            super::remove(simulation, &hook.address, Loss::Hook { release: key.clone() });
        } else if let Some(producer) = simulation.producers.get_mut(key)
            && !producer.state.hook_objects.contains(&hook.address)
        {
            producer.state.hook_objects.push(hook.address.clone());
        }
        problems
    }
}

/// The order within a wave, as far as the server's answers depend on it.
fn rank(item: &Item) -> u8 {
    match item.address.id.kind.as_str() {
        "Namespace" => 0,
        "ResourceQuota" | "LimitRange" | "ServiceAccount" | "CustomResourceDefinition" => 1,
        _ => 2,
    }
}

/// Moves each Namespace and each CRD to the first wave that has an object which needs it, if that comes before its own.
fn move_definitions_first(waves: &mut Waves<'_>) {
    if waves.len() < 2 {
        return;
    }
    let mut definitions = Vec::new();
    for (own, wave) in waves.iter_mut() {
        let is_definition = |item: &mut &Arc<Item>| {
            (item.address.is_namespace() || item.address.is_crd()) && !hooks::is_hook(&item.sent)
        };
        definitions.extend(wave.applies.extract_if(.., is_definition).map(|item| (*own, item)));
    }
    for (own, definition) in definitions {
        let spec = &definition.sent["spec"];
        let needs_it = |item: &&Arc<Item>| {
            if definition.address.is_namespace() {
                item.address.id.namespace == definition.address.id.name
            } else {
                item.address.identity().is(text_at(spec, "group"), text_at(&spec["names"], "kind"))
            }
        };
        let earliest = waves
            .range(..own)
            .find(|(_, wave)| wave.applies.iter().any(needs_it))
            .map_or(own, |(key, _)| *key);
        waves.entry(earliest).or_default().applies.push(definition);
    }
}
