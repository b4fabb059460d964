//! Which releases a comparison renders.
//!
//! A release is rendered if its job or its chart's files differ between the sides. An unchanged one is
//! rendered only if it could matter to what differs: it may print producers, or something that differs
//! looks for an object or an API that it may have, or the plan asks for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_files::Memo;
use careen_yaml::Text;
use rayon::prelude::*;

use super::Cluster;
use crate::apply::{Plan, Side, Wants};
use crate::front_end::{AnyJob, Planned};
use crate::sources::{ChartPlan, Groups, Mentions, Opener};
use crate::{Cause, Key, Resource};

/// The two sides of a comparison, while they settle.
pub(super) struct Sides<'a> {
    pub before: Cluster<'a>,
    pub after: Cluster<'a>,
    /// Whether releases are rendered for their own sake. Not where only early producers are asked about.
    renders_changed_releases: bool,
    /// The releases whose job or chart differs.
    changed: BTreeSet<Key>,
    /// Those and the others that are rendered.
    opened: BTreeSet<Key>,
    /// The releases with the same job on both sides, and with a spec or references that are not the same.
    respecified: BTreeSet<Key>,
    unchanged: BTreeMap<Key, Unchanged>,
    charts: Memo<ChartPlan, Option<Mentions>>,
    /// Whether releases were opened to find an object or an API that something lacks.
    pub has_sought_inputs: bool,
}

/// What is known of a release that need not be rendered.
struct Unchanged {
    namespace: Text,
    mentions: Mentions,
}

/// How a release compares between the sides, as far as that shows without a render.
enum Assessment {
    Differs,
    /// The job is the same, but it looks for other objects, or is installed in another way.
    Respecified,
    Same(Unchanged),
    /// It lacks the same object on both sides, so what else it reads is not known.
    Unplanned,
}

impl<'a> Sides<'a> {
    pub(super) fn new(before: Cluster<'a>, after: Cluster<'a>, renders_changed_releases: bool) -> Self {
        Self {
            before,
            after,
            renders_changed_releases,
            changed: BTreeSet::new(),
            opened: BTreeSet::new(),
            respecified: BTreeSet::new(),
            unchanged: BTreeMap::new(),
            charts: Memo::default(),
            has_sought_inputs: false,
        }
    }

    /// Settles both sides, with every release that could make a difference.
    pub(super) fn settle(&mut self) -> Result<(), Cause> {
        loop {
            let wanted = |release: &Resource| self.opened.contains(&release.key);
            self.after.settle(&wanted)?;
            self.before.settle(&wanted)?;
            let known = self.opened.len();
            let is_any_unplanned = self.assess_releases()?;
            if self.opened.len() == known {
                self.open_for_inputs(is_any_unplanned);
                self.has_sought_inputs |= self.opened.len() > known;
            }
            if self.opened.len() == known {
                return Ok(());
            }
        }
    }

    /// Predicts the merge, and renders whatever that turns out to need.
    pub(super) fn plan(&mut self) -> Result<Plan, Cause> {
        let mut touched = BTreeSet::new();
        loop {
            touched.extend(self.differing());
            touched.extend(self.respecified.iter().cloned());
            let before = Side::of(&self.before);
            let after = Side::of(&self.after);
            for root in [before.root(), after.root()] {
                if root.is_implied {
                    touched.insert(root.resource.key.clone());
                }
            }
            before.add_what_they_wait_for(&mut touched);
            after.add_what_they_wait_for(&mut touched);
            let opened_so_far = self.opened.len();
            let touched_so_far = touched.len();
            if self.renders_changed_releases {
                let late = Vec::from_iter(touched.iter().filter(|key| self.is_late(key)).cloned());
                self.opened.extend(late);
            }
            if self.opened.len() == opened_so_far {
                let (plan, wants) =
                    self.after.renderer.front_end().predict(Some(&before), Some(&after), &touched)?;
                self.grant(wants, &mut touched);
                if self.opened.len() == opened_so_far && touched.len() == touched_so_far {
                    return Ok(plan);
                }
            }
            self.settle()?;
        }
    }

    /// Opens the releases, and touches the producers, that a prediction has asked for.
    fn grant(&mut self, wants: Wants, touched: &mut BTreeSet<Key>) {
        let Wants { producers, deleted, namespaces, definitions, all_releases } = wants;
        touched.extend(producers);
        if self.renders_changed_releases {
            self.opened.extend(deleted);
            self.open_unchanged(|release| {
                all_releases
                    || definitions.meets(&release.mentions.definitions)
                    || namespaces.contains(&release.namespace)
            });
        }
    }

    fn open_unchanged(&mut self, is_wanted: impl Fn(&Unchanged) -> bool) {
        for (key, release) in &self.unchanged {
            if is_wanted(release) {
                self.opened.insert(key.clone());
            }
        }
    }

    fn is_late(&self, key: &Key) -> bool {
        self.before.store.is_late(key) || self.after.store.is_late(key)
    }

    fn keys(&self) -> BTreeSet<Key> {
        let producers = self.before.store.producers().chain(self.after.store.producers());
        producers.map(|producer| producer.key.clone()).collect()
    }

    /// The producers that render differently, or may.
    pub(super) fn differing(&self) -> BTreeSet<Key> {
        self.keys().into_iter().filter(|key| self.changed.contains(key) || self.differs(key)).collect()
    }

    /// Opens the releases that differ or may print producers. Says whether any cannot be planned.
    fn assess_releases(&mut self) -> Result<bool, Cause> {
        let mut keys = Vec::new();
        for key in self.keys() {
            if self.is_late(&key) && !self.changed.contains(&key) {
                keys.push(key);
            }
        }
        if self.unchanged.is_empty() && self.renders_changed_releases {
            self.after.fetch_ahead(&|producer| producer.info.is_late);
        }
        let assessed: Vec<Assessment> =
            self.after.renderer.pool()?.install(|| keys.par_iter().map(|key| self.assess(key)).collect());
        let mut is_any_unplanned = false;
        for (key, assessment) in keys.into_iter().zip(assessed) {
            match assessment {
                Assessment::Differs | Assessment::Respecified if !self.renders_changed_releases => {}
                Assessment::Differs => {
                    self.changed.insert(key.clone());
                    self.opened.insert(key);
                }
                Assessment::Respecified => {
                    self.respecified.insert(key.clone());
                    self.opened.insert(key);
                }
                Assessment::Same(release) => {
                    if release.mentions.producers || release.mentions.policies {
                        self.opened.insert(key.clone());
                    }
                    self.unchanged.insert(key, release);
                }
                Assessment::Unplanned => {
                    is_any_unplanned = true;
                    self.opened.insert(key);
                }
            }
        }
        Ok(is_any_unplanned)
    }

    fn assess(&self, key: &Key) -> Assessment {
        let (Some(old), Some(new)) = (self.before.store.rendered(key), self.after.store.rendered(key)) else {
            return Assessment::Differs;
        };
        let Planned { job: new_job, missing } = self.after.plan(new);
        if self.before.plan(old).job != new_job {
            return Assessment::Differs;
        }
        if let Ok(job) = &new_job {
            let Some(unchanged) = self.unchanged_charts(job) else { return Assessment::Differs };
            if old.value["spec"] != new.value["spec"] {
                return Assessment::Respecified;
            }
            return Assessment::Same(unchanged);
        }
        if old.value != new.value {
            Assessment::Differs
        } else if missing.absent {
            Assessment::Unplanned
        } else {
            Assessment::Same(Unchanged { namespace: key.namespace.clone(), mentions: Mentions::default() })
        }
    }

    /// What the charts of `job` may print. `None` if any file that they are made from differs between the sides.
    fn unchanged_charts(&self, job: &AnyJob) -> Option<Unchanged> {
        let renderer = self.after.renderer;
        let mut after = Opener::new(renderer, self.after.repository);
        let charts = job.charts(&mut after).ok()?;
        if !charts.print_all || !Opener::new(renderer, self.before.repository).agrees_with(&after.reads) {
            return None;
        }
        let mut mentions = Mentions::default();
        for release in &charts.jobs {
            mentions
                .join(self.charts.get_or_make(&release.chart, || self.mentions_of_chart(&release.chart))?);
            mentions.add_values_of(release, renderer);
        }
        Some(Unchanged { namespace: charts.jobs.first()?.namespace.as_str().into(), mentions })
    }

    /// What a chart's own text may print. `None` if its files differ between the sides.
    fn mentions_of_chart(&self, chart: &ChartPlan) -> Option<Mentions> {
        let renderer = self.after.renderer;
        let is_under_review = chart.tree().is_under_review();
        if !is_under_review && !self.renders_changed_releases {
            return Some(Mentions::default());
        }
        let mut after = Opener::new(renderer, self.after.repository);
        let Ok(mentions) = after.mentions(chart) else {
            // A remote chart that cannot be had is no concern of this change.
            return if is_under_review { None } else { Some(Mentions::default()) };
        };
        let is_same_before = Opener::new(renderer, self.before.repository).agrees_with(&after.reads);
        if is_same_before { Some(mentions) } else { None }
    }

    /// Opens the unchanged releases that may print what another producer looks for.
    fn open_for_inputs(&mut self, is_any_unplanned: bool) {
        let mut lacks_object = is_any_unplanned;
        let mut groups_in_doubt = Groups::default();
        let mut namespaces = BTreeSet::new();
        let at_stake = |release: &Resource| {
            let key = &release.key;
            let may_lead_elsewhere =
                self.unchanged.get(key).is_some_and(|release| release.mentions.producers);
            self.changed.contains(key) || self.respecified.contains(key) || may_lead_elsewhere
        };
        for side in [&self.before, &self.after] {
            for (producer, node) in side.counted(&at_stake) {
                lacks_object |= node.missing.absent;
                groups_in_doubt.join(&side.groups_in_doubt(&node.outcome));
                // A release may print another copy of a ConfigMap or Secret that was found.
                if producer.info.reads_data && self.differs(&producer.key) {
                    namespaces.insert(producer.key.namespace.clone());
                }
            }
        }
        let serves_other_apis =
            self.renders_changed_releases && !self.before.served.has_same_apis(&self.after.served);
        self.open_unchanged(|release| {
            lacks_object
                || serves_other_apis
                || groups_in_doubt.meets(&release.mentions.definitions)
                || namespaces.contains(&release.namespace)
        });
    }

    /// Whether the producer's outcome differs. One that neither side rendered does not.
    fn differs(&self, key: &Key) -> bool {
        let (Some(old), Some(new)) = (self.before.store.rendered(key), self.after.store.rendered(key)) else {
            return true;
        };
        let (old_node, new_node) = match (self.before.nodes.get(key), self.after.nodes.get(key)) {
            (Some(old_node), Some(new_node)) => (old_node, new_node),
            (old_node, new_node) => return old_node.is_some() != new_node.is_some(),
        };
        match (self.before.result_of(old_node), self.after.result_of(new_node)) {
            (Ok(old_output), Ok(new_output)) => !Arc::ptr_eq(old_output, new_output),
            (Err(old_cause), Err(new_cause)) => {
                old.value != new.value
                    || old_node.outcome.job != new_node.outcome.job
                    || old_cause.to_string() != new_cause.to_string()
            }
            _ => true,
        }
    }
}
