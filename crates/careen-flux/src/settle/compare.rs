//! Two states of one cluster, with only what differs between them rendered.
//!
//! Nothing is guessed from file names. Kustomizations are cheap and lead to everything else, so each
//! is rendered once, and again on the other side only if its record does not hold there. A release is
//! rendered only if its job or its chart's files differ, or if something that differs may need it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_files::Memo;
use careen_kube::any_text;

use super::{Build, Cluster, Settled};
use crate::kinds::Job;
use crate::plan::Planner;
use crate::source::{ChartPlan, Opener};
use crate::{Cause, Key, Kind, Renderer, Repository, Resource, Resources, Selection};

/// One state of a cluster.
#[derive(Clone, Copy)]
pub struct State<'a, 'e> {
    pub repository: &'a Repository,
    pub entry: &'e str,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// Each side's selected producers that differ from the other side's, and its failures.
    pub before: Build,
    pub after: Build,
    /// Producers whose objects cannot be compared, by the failed producer that is the reason: itself,
    /// one above it, or `None` for the entry folder.
    pub withheld: BTreeMap<Key, Option<Key>>,
    /// Whether the selection matches any producer, changed or not.
    pub has_selected: bool,
}

impl Renderer {
    /// A side is `None` where the cluster does not exist.
    pub fn compare(
        &self,
        before: Option<State<'_, '_>>,
        after: Option<State<'_, '_>>,
        selection: &Selection,
    ) -> Comparison {
        self.compare_and_keep(before, after, selection).0
    }

    /// Also gives the two clusters, before and after, if both settled.
    pub fn compare_and_keep<'a>(
        &'a self,
        before: Option<State<'a, '_>>,
        after: Option<State<'a, '_>>,
        selection: &Selection,
    ) -> (Comparison, Option<[Settled<'a>; 2]>) {
        before.iter().chain(&after).for_each(|state| self.forget_failures(state.repository));

        let selected = |resource: &Resource| selection.includes(resource);
        let both = before.zip(after).map(|(before, after)| {
            let after = Cluster::start(self, after.repository, after.entry, &|_| false)?;
            let mut sides =
                Sides([Cluster::start(self, before.repository, before.entry, &|_| false)?, after]);
            sides.compare(selection).map(|comparison| (comparison, sides.0))
        });

        if let Some(Ok((comparison, clusters))) = both {
            return (
                comparison,
                Some(clusters.map(|cluster| Settled { cluster, selection: selection.clone() })),
            );
        }

        // One side is absent, or fails as a whole. All of the other is then new, or withheld.
        let whole = |state: Option<State<'_, '_>>| {
            state.map(|state| self.build(state.repository, state.entry, selection))
        };
        let (before, after) = (whole(before).unwrap_or_default(), whole(after).unwrap_or_default());
        let all = || before.producers.iter().chain(&after.producers);
        let any_side_failed =
            before.failures.iter().chain(&after.failures).any(|failure| failure.object.is_none());
        let withheld =
            all().filter(|producer| any_side_failed || producer.output.is_none()).map(|producer| {
                (producer.resource.key.clone(), (!any_side_failed).then(|| producer.resource.key.clone()))
            });
        let comparison = Comparison {
            withheld: withheld.collect(),
            has_selected: all().any(|producer| selected(&producer.resource)),
            before,
            after,
        };
        (comparison, None)
    }
}

/// Before, then after.
struct Sides<'a>([Cluster<'a>; 2]);

impl Sides<'_> {
    fn compare(&mut self, selection: &Selection) -> Result<Comparison, Cause> {
        let selected = |resource: &Resource| selection.includes(resource);
        let (mut changed, mut consulted, charts) = (BTreeSet::new(), BTreeSet::new(), Memo::default());
        let mut renders_all = false;
        loop {
            let wanted = |release: &Resource| {
                renders_all || changed.contains(&release.key) || consulted.contains(&release.key)
            };
            for side in self.0.iter_mut().rev() {
                side.settle(&|release| {
                    wanted(release) || crate::controllers::installs_flux_instance(release)
                })?;
            }
            if renders_all {
                break;
            }
            let known = changed.len() + consulted.len();
            let mut lacks_something = false;
            for key in self.keys().into_iter().filter(|key| key.kind == Kind::HelmRelease) {
                match self.assess(&key, &charts) {
                    Release::Differs if selection.kind != Some(Kind::Kustomization) => {
                        _ = changed.insert(key)
                    }
                    Release::MayLeadElsewhere => _ = consulted.insert(key),
                    Release::Unplanned => lacks_something = true,
                    Release::Differs | Release::Same => {}
                }
            }
            if changed.len() + consulted.len() > known {
                continue;
            }
            let is_at_stake =
                |release: &Resource| changed.contains(&release.key) || consulted.contains(&release.key);
            renders_all = lacks_something
                || (selection.kind != Some(Kind::Kustomization) && self.0[0].served != self.0[1].served)
                || self
                    .0
                    .iter()
                    .any(|side| side.has_gaps(&is_at_stake) || !side.dependency_faults(&|_| true).is_empty());
            if !renders_all {
                break;
            }
        }

        let differing: BTreeSet<Key> =
            self.keys().into_iter().filter(|key| changed.contains(key) || self.differs(key)).collect();
        let [before, after] = self.0.each_ref().map(|side| {
            // A release that is as it was can still be left waiting for one that has gone.
            let waiting =
                side.dependency_faults(&selected).into_iter().map(|(key, _)| key).collect::<BTreeSet<_>>();
            side.report(&|producer| {
                selected(producer) && (differing.contains(&producer.key) || waiting.contains(&producer.key))
            })
        });
        let reported = before.producers.iter().chain(&after.producers).map(|producer| &producer.resource.key);
        let withheld =
            reported.filter_map(|key| Some((key.clone(), Some(self.failure_over(key)?)))).collect();
        let has_selected =
            self.0.iter().any(|side| side.store.producers().any(|producer| selected(producer)));
        Ok(Comparison { before, after, withheld, has_selected })
    }

    fn keys(&self) -> BTreeSet<Key> {
        self.0.iter().flat_map(|side| side.store.producers()).map(|producer| producer.key.clone()).collect()
    }

    fn assess(&self, key: &Key, charts: &Memo<ChartPlan, Release>) -> Release {
        let [before, after] = self.0.each_ref().map(|side| {
            let (release, mut planner) = (side.store.get(key)?, Planner::new(side.surroundings()));
            Some((Job::plan(&release, &mut planner), planner.gaps, release))
        });
        match (before, after) {
            (Some((Ok(before), ..)), Some((Ok(after), _, release))) if before == after => match &after {
                _ if may_print_producers(&release) => Release::MayLeadElsewhere,
                Job::Release(job) if job.chart.tree().is_under_review() => {
                    charts.get_or_make(&job.chart, || self.assess_chart(&job.chart))
                }
                _ => Release::Same,
            },
            (Some((Err(before), gaps, old)), Some((Err(after), _, new)))
                if before == after && old.value == new.value =>
            {
                if gaps.absent {
                    Release::Unplanned
                } else {
                    Release::Same
                }
            }
            _ => Release::Differs,
        }
    }

    fn assess_chart(&self, plan: &ChartPlan) -> Release {
        let [mut before, mut after] =
            self.0.each_ref().map(|side| Opener::new(side.renderer, side.repository));
        match after.any_chart_file(plan, &|bytes| names_flux_api(&String::from_utf8_lossy(bytes))) {
            Ok(false) if before.agrees_with(&after.reads) => Release::Same,
            Ok(true) if before.agrees_with(&after.reads) => Release::MayLeadElsewhere,
            _ => Release::Differs,
        }
    }

    /// Whether the producer's outcome differs. One that neither side rendered does not.
    fn differs(&self, key: &Key) -> bool {
        let [before, after] =
            self.0.each_ref().map(|side| side.store.get(key).map(|found| (side, found, side.nodes.get(key))));
        match (before, after) {
            (Some((_, _, None)), Some((_, _, None))) => false,
            (Some((old_side, old, Some(old_node))), Some((new_side, new, Some(new_node)))) => {
                match (old_side.result_of(old_node), new_side.result_of(new_node)) {
                    (Ok(old), Ok(new)) => !Arc::ptr_eq(old, new),
                    (Err(old_cause), Err(new_cause)) => {
                        old.value != new.value
                            || old_node.outcome.job != new_node.outcome.job
                            || old_cause.to_string() != new_cause.to_string()
                    }
                    _ => true,
                }
            }
            _ => true,
        }
    }

    /// The producer that failed on one side, and is `key` or lies above it on the other.
    fn failure_over(&self, key: &Key) -> Option<Key> {
        let [before, after] = &self.0;
        [(before, after), (after, before)].into_iter().find_map(|(this, other)| {
            let mut upwards = std::iter::successors(Some(key), |below| other.store.parent_of(below));
            let nearest = upwards.find(|above| this.store.get(above).is_some())?;
            this.nodes.get(nearest).filter(|node| this.result_of(node).is_err()).map(|_| nearest.clone())
        })
    }
}

#[derive(Clone, Copy)]
enum Release {
    Same,
    /// The same, but it may print Flux objects, which could read something that differs.
    MayLeadElsewhere,
    /// It lacks the same object on both sides, so what else it reads is not known.
    Unplanned,
    Differs,
}

fn names_flux_api(text: &str) -> bool {
    text.contains("toolkit.fluxcd.io/v") || text.contains("fluxcd.controlplane.io/v")
}

fn may_print_producers(release: &Resource) -> bool {
    let spec = &release.value["spec"];

    any_text(&spec["values"], &names_flux_api)
        || spec["chart"]["spec"]["chart"].as_str() == Some("flux2-sync")
}
