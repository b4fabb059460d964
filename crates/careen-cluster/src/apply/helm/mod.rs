//! What Helm does with a release, whichever controller runs it: its parts, hooks, lookups and size.

mod hooks;
mod lookup;
pub mod markers;
mod size;

use std::sync::Arc;

use careen_server::Apply;
use careen_yaml::Map;
use foldhash::HashMap;

pub use self::lookup::Answered;
use crate::apply::{ApplyRules, Item, Phase, Sender, Sending, Simulation, has_failure};
use crate::front_end::AnyJob;
use crate::steps::helm::{RELEASE_NAME, RELEASE_NAMESPACE};
use crate::{Key, Loss, Metadata, Output, Problem, Reason, Repository, Status};

/// A release's objects, by what Helm does with them.
#[derive(Default)]
pub struct Parts {
    /// Those of the chart's `crds/` folder.
    pub crds: Vec<Arc<Item>>,
    /// Those that the release owns, Namespaces first.
    pub manifests: Vec<Arc<Item>>,
    /// The hooks, in the order in which they run.
    pub hooks: Vec<Arc<Item>>,
}

impl<R: ApplyRules> Simulation<'_, R> {
    /// The objects of `output`, as the release called `name` sends them.
    pub fn parts_of(&self, name: &str, output: &Output, apply: Apply) -> Parts {
        let ownership = Metadata {
            labels: Map::from_iter([("app.kubernetes.io/managed-by", "Helm")]),
            annotations: Map::from_iter([(RELEASE_NAME, name), (RELEASE_NAMESPACE, &output.namespace)]),
        };
        let sending = Sending::new(self.scopes, output);
        let mut parts = Parts::default();
        for (position, object) in output.objects.iter().enumerate() {
            let mut item = sending.item(object, apply);
            if position < output.from_crds_folder {
                parts.crds.push(Arc::new(item));
            } else if markers::is_hook(&object.value) {
                parts.hooks.push(Arc::new(item));
            } else {
                ownership.apply(&mut item.sent);
                parts.manifests.push(Arc::new(item));
            }
        }
        parts.manifests.sort_by_key(|item| !item.address.is_namespace());
        parts
            .hooks
            .sort_by_cached_key(|hook| (markers::hook_weight(&hook.sent), hook.address.id.name.clone()));
        parts
    }

    /// The objects that an install or an upgrade sends. In a merge, what its chart draws at random is new.
    pub fn parts_of_action(&self, key: &Key, answered: &Answered, files: &Repository, apply: Apply) -> Parts {
        let Answered { job, output, .. } = answered;
        let mut parts = self.parts_of(&job.name, output, apply);
        if output.is_unrepeatable && self.phase == Phase::Merge {
            let anew = self.side.render(key, AnyJob::new(job.clone().drawn_anew()), files);
            if let Ok(anew) = self.side.output_of(&anew) {
                parts.manifests =
                    regenerated(&parts.manifests, self.parts_of(&job.name, &anew, apply).manifests);
            }
        }
        if self.judges(key) {
            self.check_ahead(output, Vec::from_iter(parts.crds.iter().chain(&parts.manifests)), apply);
        }
        parts
    }

    /// Applies a release's manifests. Helm goes on after an object is refused, so the others are applied.
    pub fn apply_manifests(&mut self, sender: &Sender, manifests: &[Arc<Item>]) -> Vec<Problem> {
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

    /// Deletes an object that the chart of `release` no longer prints, unless its policy keeps it.
    pub fn delete_by_upgrade(&mut self, release: &Key, item: &Arc<Item>) {
        // Helm reads the live object, which keeps Helm's annotations beside those of a producer that adopts it.
        let adopted = self.live.get(&item.address).map(|live| &live.item);
        if [item].into_iter().chain(adopted).any(|item| markers::survives_upgrade(&item.sent)) {
            self.journal.spared.insert(item.address.clone(), Reason::KeptByPolicy);
        } else {
            self.delete(&item.address, Loss::DroppedByUpgrade { release: release.clone() });
        }
    }
}

/// The items of a render with new randomness. Each shows its form in `usual`, which has the base's
/// randomness, so that a report has no noise and still tells of the update.
fn regenerated(usual: &[Arc<Item>], anew: Vec<Arc<Item>>) -> Vec<Arc<Item>> {
    let usual = HashMap::from_iter(usual.iter().map(|item| (&item.address, item)));
    let mut items = Vec::with_capacity(anew.len());
    for item in anew {
        items.push(match usual.get(&item.address) {
            Some(usual) if usual.sent == item.sent => Arc::clone(usual),
            Some(usual) => {
                Arc::new(Item { sent: item.sent.clone(), is_regenerated: true, ..Item::clone(usual) })
            }
            None => item,
        });
    }
    items
}
