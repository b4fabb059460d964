//! How each of Flux's controllers waits, applies, prunes, forces and runs hooks. Only these modules read its markers.
//!
//! The authority is a recording of the real controllers, Flux 2.9 on Kubernetes 1.34.

mod encryption;
mod ignore;
mod kustomization;
pub(crate) mod markers;
mod readiness;
mod reasons;
mod reinstalls;
mod release;
mod sources;

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_cluster::apply::{
    self, ApplyRules, Inventory, LiveProducer, Phase, Prepared, Sender, Side, Stop, Wants,
};
use careen_cluster::{Address, Cause, Key, Output, Plan, Problem, Reason, Resource, Status};
use careen_yaml::Text;
use foldhash::HashMap;

use self::kustomization::Rendering;
pub(crate) use self::readiness::awaited_by;
use self::release::{Release, Step, Storage};
use crate::Kind;
use crate::front_end::controllers_of;

/// A cluster that runs Flux.
type Simulation<'a> = apply::Simulation<'a, FluxRules>;

/// A Kustomization, release or other producer in that cluster.
type Producer = LiveProducer<FluxRules>;

/// Flux's rules of applying, and what its controllers remember of a cluster.
#[derive(Clone, Default)]
pub(crate) struct FluxRules {
    /// Kustomizations that have applied their objects and have yet to prune, in the lucky order.
    postponed: Vec<Key>,
    /// Releases whose HelmRelease went without an uninstall.
    abandoned: HashMap<Storage, Release>,
}

/// What a controller remembers of one producer.
#[derive(Clone, Default)]
pub(crate) struct State {
    /// Its latest render, applied or not.
    rendering: Option<Rendering>,
    /// The objects that it has applied and no longer renders, until it has pruned.
    stale: Vec<Address>,
    release: Release,
}

/// A reconciliation that is ready to be committed.
pub(crate) enum Work {
    /// Any producer but a release applies its objects, and prunes.
    Apply(Rendering),
    Release(Step),
}

/// The plan for a change, with what only shows in the whole of it.
pub(crate) fn predict(
    before: Option<&Side<'_>>,
    after: Option<&Side<'_>>,
    touched: &BTreeSet<Key>,
) -> Result<(Plan, Wants), Cause> {
    let (mut plan, wants) = apply::predict::<FluxRules>(before, after, touched)?;
    for side in before.into_iter().chain(after) {
        for producer in side.producers().filter(|producer| producer.key.kind == Kind::ArtifactGenerator) {
            plan.set_reason(&producer.key, reasons::GENERATED);
        }
    }
    plan.reinstalls.extend(reinstalls::of_deleted_releases(&plan));
    Ok((plan, wants))
}

impl ApplyRules for FluxRules {
    type State = State;
    type Work = Work;

    const MISSING_NAMESPACE: &'static str =
        "has no namespace, and a Kustomization has no default one; set it here or in `spec.targetNamespace`";

    fn bootstrap(simulation: &mut Simulation<'_>) {
        let side = simulation.side;
        let root = side.root();
        let key = &root.resource.key;
        if root.is_implied {
            simulation
                .producers
                .insert(key.clone(), Producer { is_implied: true, ..Producer::new(&root.resource, 0) });
            return simulation.wake(key);
        }
        // The root needs its source, and perhaps variables, before it can apply them itself.
        let first = side.bootstrapped();
        for resource in first.iter().filter_map(|key| side.resource(key)) {
            simulation.publish(resource, None);
        }
        if let Some(Ok(output)) = side.settled(key) {
            let rendering = kustomization::rendering(simulation, &root.resource, Arc::clone(output));
            for item in rendering.items.iter() {
                if item.resources.iter().any(|resource| first.contains(&resource.key)) {
                    simulation.write(key, item);
                }
            }
        }
    }

    fn start_merge(simulation: &mut Simulation<'_>) {
        let Some(base) = simulation.base else { return };
        let head = simulation.side;
        let before = controllers_of(base.side);
        let after = controllers_of(head);
        if before.version != after.version {
            simulation.live.define_kinds_of(head.tool());
        }
        let has_other_flags = before != after;
        let mut due = Vec::new();
        for (key, producer) in &mut simulation.producers {
            producer.judges_everything = has_other_flags;
            let is_unchanged = match (&producer.state.release, &producer.state.rendering, head.settled(key)) {
                (Release::Unopened(_), ..) => true,
                (_, Some(old), Some(Ok(new))) => {
                    Arc::ptr_eq(&old.output, new) && producer.status == Some(Status::Ready)
                }
                _ => false,
            };
            // A dependency that is suspended stays behind at each commit.
            let awaits_suspended = awaited_by(&producer.resource, &[])
                .iter()
                .any(|other| base.producers.get(other).is_some_and(|other| other.resource.info.is_suspended));
            if !is_unchanged || awaits_suspended || has_other_flags {
                due.push(key.clone());
            }
        }
        for key in &due {
            simulation.wake(key);
        }
    }

    fn obstacle(simulation: &mut Simulation<'_>, key: &Key) -> Option<Stop> {
        let producer = simulation.producers.get(key)?;
        let resource = Arc::clone(&producer.resource);
        if resource.info.is_suspended {
            // The repository cannot say when it was suspended. A running cluster has probably applied it.
            let is_taken_as_run = match simulation.phase {
                Phase::FirstInstall => {
                    !simulation.settings().self_contained || simulation.root.as_ref() == Some(key)
                }
                Phase::Base => true,
                Phase::Merge => false,
            };
            if is_taken_as_run {
                return None;
            }
            return Some(Stop { status: Status::Suspended, problems: Vec::new() });
        }
        if simulation.judges(key)
            && let Some(problem) = sources::refusal_by_controller(simulation, &resource)
        {
            return Some(Stop::failed(problem));
        }
        let waiting = readiness::wait_for_dependencies(simulation, &resource)?;
        Some(sources::missing_source(simulation, &resource).unwrap_or(waiting))
    }

    fn prepare(simulation: &Simulation<'_>, producer: &Producer) -> Prepared<Self> {
        let side = simulation.side;
        let key = &producer.resource.key;
        let apply_objects = |rendered: Result<Arc<Output>, Cause>| match rendered {
            Ok(output) => Ok(kustomization::prepare_objects(simulation, producer, output)),
            Err(cause) => Err(simulation.stop_for(key, cause)),
        };
        if producer.is_implied {
            return Prepared {
                consulted: Vec::new(),
                work: apply_objects(side.entry().cloned().map_err(Cause::clone)),
            };
        }
        let sourced = sources::plan_with_sources(simulation, &producer.resource);
        let work = match (sourced.without_artifact, sourced.job) {
            (Some(problem), _) => Err(Stop::failed(problem)),
            (None, Err(error)) => Err(simulation.stop_for(key, error.into())),
            (None, Ok(job)) => match job.helm() {
                Some(job) => release::prepare_release(simulation, producer, job.clone(), sourced.files)
                    .map(Work::Release),
                None => apply_objects(side.output_of(&side.render(key, job, sourced.files))),
            },
        };
        Prepared { consulted: sourced.consulted, work }
    }

    fn removes_from(work: &Work, inventory: &Inventory) -> bool {
        let items = match work {
            Work::Apply(rendering) => &rendering.items[..],
            Work::Release(Step::Act(action)) => &action.installed.manifests,
            Work::Release(Step::Uninstall { .. }) => return true,
            Work::Release(_) => return false,
        };
        items.iter().filter(|item| inventory.contains_key(&item.address)).count() < inventory.len()
    }

    fn commit(simulation: &mut Simulation<'_>, producer: &Resource, work: Work) {
        match work {
            Work::Apply(rendering) => kustomization::apply_objects(simulation, producer, rendering),
            Work::Release(step) => release::take_release_step(simulation, producer, step),
        }
    }

    fn finish_postponed(simulation: &mut Simulation<'_>) -> bool {
        let postponed = std::mem::take(&mut simulation.rules.postponed);
        for key in &postponed {
            kustomization::prune_and_check_health(simulation, key);
        }
        !postponed.is_empty()
    }

    fn finalize(simulation: &mut Simulation<'_>, producer: &Producer) {
        if producer.resource.key.kind == Kind::HelmRelease {
            release::finalize_release(simulation, producer);
        } else {
            kustomization::finalize_objects(simulation, producer);
        }
    }

    fn account(simulation: &Simulation<'_>, producer: &Resource) -> Option<Text> {
        let key = &producer.key;
        let controllers = controllers_of(simulation.side);
        let by_default = match key.kind {
            Kind::Kustomization => controllers.kustomize.default_service_account.clone(),
            Kind::HelmRelease => controllers.helm.default_service_account.clone(),
            _ => None,
        };
        let account = producer.value["spec"]["serviceAccountName"].as_str().map(Text::new).or(by_default)?;
        // Installing Flux makes its own accounts administrators.
        let is_of_flux = key.namespace == controllers.namespace
            && matches!(account.as_str(), "kustomize-controller" | "helm-controller" | "flux-operator");
        // flux-operator gives the Kustomization that it makes the controller's own account.
        let is_of_instance = key.kind == Kind::Kustomization
            && simulation.side.parent_of(key).is_some_and(|parent| parent.kind == Kind::FluxInstance);
        // Another cluster's roles are not known.
        let is_elsewhere = !producer.target_cluster().is_empty();
        if is_of_flux || is_of_instance || is_elsewhere { None } else { Some(account) }
    }

    fn judge_unapplied(
        simulation: &Simulation<'_>,
        sender: &Sender,
        producer: &Resource,
        output: &Arc<Output>,
    ) -> Vec<Problem> {
        let (items, mut problems) = if producer.key.kind == Kind::HelmRelease {
            (release::items_of_install(simulation, producer, output), Vec::new())
        } else {
            let rendering = kustomization::rendering(simulation, producer, Arc::clone(output));
            (rendering.items.to_vec(), rendering.problems)
        };
        for item in items {
            problems.extend(simulation.judge_alone(sender, &item));
        }
        problems
    }

    fn is_unrendered(state: &State) -> bool {
        matches!(state.release, Release::Unopened(_))
    }

    fn held_back(simulation: &Simulation<'_>, producer: &Producer) -> Option<Reason> {
        match sources::suspended_source(simulation, &producer.resource) {
            Some(source) => Some(Reason::Suspended(source)),
            None => producer.held_back.clone(),
        }
    }

    fn advice_on_immutable(producer: &Resource) -> &'static str {
        if producer.key.kind == Kind::HelmRelease {
            "Give the object a new name, or delete it by hand before the upgrade."
        } else {
            "Give the object a new name, or mark it `force: enabled` to have it deleted and made again."
        }
    }
}
