//! A producer's output, ready to be synced.

use std::sync::Arc;

use careen_cluster::apply::{Item, Phase, Prepared, Sending, Side};
use careen_cluster::front_end::AnyJob;
use careen_cluster::{Output, Problem, ProblemKind, Resource};
use careen_kube::Identity;
use careen_server::Apply;
use foldhash::HashMap;
use rayon::prelude::*;

use super::options::SyncOptions;
use super::{ArgoRules, Producer, Simulation, Work};
use crate::application::{ApplicationJob, hooks};
use crate::kind;

/// What a producer renders, as its controller sends it.
#[derive(Clone)]
pub(crate) struct Rendering {
    pub job: Option<AnyJob>,
    pub output: Arc<Output>,
    /// The objects that it keeps in sync.
    pub items: Arc<[Arc<Item>]>,
    pub hooks: Arc<[Arc<Item>]>,
    /// The warnings about objects that differ with every render.
    pub warnings: Vec<Problem>,
}

/// Whether `side` has `producer` as it is, and has had no need to render it.
pub(super) fn is_unrendered_in(side: &Side<'_>, producer: &Resource) -> bool {
    let key = &producer.key;
    side.settled(key).is_none()
        && side.resource(key).is_some_and(|own| own.value["spec"] == producer.value["spec"])
}

/// Plans and renders `producer`, and has the server check its objects.
pub(super) fn prepare(simulation: &Simulation<'_>, producer: &Producer) -> Prepared<ArgoRules> {
    let (side, key) = (simulation.side, &producer.resource.key);
    if producer.is_implied {
        let work = match side.entry() {
            Ok(output) => Ok(ready(simulation, producer, None, Arc::clone(output))),
            Err(cause) => Err(simulation.stop_for(key, cause.clone())),
        };
        return Prepared { consulted: Vec::new(), work };
    }
    let planned = side.plan(&producer.resource, &simulation.store);
    let work = match planned.job {
        Err(error) => Err(simulation.stop_for(key, error.into())),
        Ok(_) if is_unrendered_in(side, &producer.resource) && !producer.is_new => Ok(Work::LeaveUnrendered),
        Ok(_) if simulation.phase == Phase::Merge && producer.state.is_unrendered => {
            simulation.want(|wants| {
                wants.producers.insert(key.clone());
            });
            Ok(Work::LeaveUnrendered)
        }
        Ok(job) => match side.output_of(&side.render(key, job.clone(), side.repository())) {
            Ok(output) => Ok(ready(simulation, producer, Some(job), output)),
            Err(cause) => Err(simulation.stop_for(key, cause)),
        },
    };
    Prepared { consulted: planned.consulted, work }
}

fn ready(simulation: &Simulation<'_>, producer: &Producer, job: Option<AnyJob>, output: Arc<Output>) -> Work {
    if let Some(known) = &producer.state.rendering
        && Arc::ptr_eq(&known.output, &output)
        && !producer.judges_everything
    {
        return Work::Apply(known.clone());
    }
    let mut rendering = Rendering::new(simulation, &producer.resource, job, output);
    if simulation.judges(&producer.resource.key) {
        if rendering.output.is_unrepeatable {
            rendering.find_regenerated(simulation, &producer.resource);
        }
        // The answers are kept with the items, for the commit.
        let needs_judging =
            |item: &&Arc<Item>| producer.judges_everything || !simulation.is_applied(producer, item);
        rendering.items.par_iter().filter(needs_judging).for_each(|item| drop(simulation.faults(item)));
    }
    Work::Apply(rendering)
}

impl Rendering {
    pub(super) fn new(
        simulation: &Simulation<'_>,
        producer: &Resource,
        job: Option<AnyJob>,
        output: Arc<Output>,
    ) -> Self {
        let is_application = producer.key.kind == kind::APPLICATION;
        let options = SyncOptions::of(producer);
        let sending = Sending::new(simulation.scopes, &output);
        let (mut items, mut hook_items) = (Vec::new(), Vec::new());
        for object in &output.objects {
            let apply =
                if is_application { options.way_of_applying(&object.value) } else { Apply::ClientSide };
            let mut item = sending.item(object, apply);
            if producer.key.kind == kind::APPLICATION_SET {
                add_uid_of_owner(&mut item);
            }
            if !is_application || !hooks::is_hook(&object.value) {
                items.push(Arc::new(item));
                continue;
            }
            // The controller names such a hook after the commit and the time.
            if Identity::of(&item.sent).name.is_empty() {
                let name = format!("{}0000000", item.address.id.name);
                item.sent.make_map().slot("metadata").make_map().insert("name", name);
            }
            hook_items.push(Arc::new(item));
        }
        Self { job, output, items: items.into(), hooks: hook_items.into(), warnings: Vec::new() }
    }

    /// The job, if it is an Application's.
    pub(super) fn application(&self) -> Option<&ApplicationJob> {
        self.job.as_ref()?.downcast()
    }

    /// Renders again with other randomness. What differs then is new with each sync, as `lookup` finds nothing.
    fn find_regenerated(&mut self, simulation: &Simulation<'_>, producer: &Resource) {
        let Some(job) = self.application().cloned() else { return };
        let side = simulation.side;
        let anew = side.render(&producer.key, AnyJob::new(job.drawn_anew()), side.repository());
        let Ok(anew) = side.output_of(&anew) else { return };
        let anew = Self::new(simulation, producer, None, anew);
        let anew = HashMap::from_iter(anew.items.iter().map(|item| (&item.address, item)));
        let mut items = self.items.to_vec();
        for item in &mut items {
            let Some(other) = anew.get(&item.address).filter(|other| other.sent != item.sent) else {
                continue;
            };
            if super::ignore::keeping_ignored_fields(producer, &job, item, other).sent == item.sent {
                continue;
            }
            let message = "is different in every render, so each sync replaces its random or timed text: Argo CD runs \
                           `helm template`, where `lookup` finds nothing";
            self.warnings.push(Problem::warning(ProblemKind::Regenerated, message).about(item));
            if simulation.phase == Phase::Merge {
                let mut regenerated = item.unchecked_copy();
                regenerated.sent = other.sent.clone();
                regenerated.is_regenerated = true;
                *item = Arc::new(regenerated);
            }
        }
        self.items = items.into();
    }
}

/// Completes the reference of a generated Application to its set. Only the cluster knows the real `uid`.
fn add_uid_of_owner(item: &mut Item) {
    if let careen_yaml::Value::List(owners) =
        item.sent.make_map().slot("metadata").make_map().slot("ownerReferences")
    {
        for owner in owners.make_mut() {
            owner.make_map().insert("uid", "00000000-0000-0000-0000-000000000000");
        }
    }
}
