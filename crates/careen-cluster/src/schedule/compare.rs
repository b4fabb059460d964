//! Two states of one cluster, with only what differs between them rendered.
//!
//! Nothing is guessed from file names. Early producers are cheap and lead to everything else, so each
//! is rendered once, and again on the other side only if its record is not valid there. `lazy` decides
//! which releases are rendered.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::lazy::Sides;
use super::{Build, Cluster, Settled};
use crate::apply::{Plan, Side, Status, Unready};
use crate::front_end::Role;
use crate::{Address, Cause, Failure, Key, Renderer, Repository, Resource, Selection, Warning};

/// One state of a cluster.
#[derive(Clone, Copy)]
pub struct State<'a, 'e> {
    /// The repository in that state.
    pub repository: &'a Repository,
    /// The cluster's entry folder, from the repository's root.
    pub entry: &'e str,
}

/// How two states of a cluster differ.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The selected producers of the base that differ from the head's, and its failures.
    pub before: Build,
    /// The same for the head.
    pub after: Build,
    /// Producers whose objects cannot be compared, by the failed producer that is the reason: itself,
    /// one above it, or `None` for the entry folder.
    pub withheld: BTreeMap<Key, Option<Key>>,
    /// Whether the selection matches any producer, changed or not.
    pub has_selected: bool,
    /// What the cluster will do with the selected producers. `None` if that was not asked for, or if a
    /// side fails as a whole.
    pub plan: Option<Plan>,
    /// What to call the entry folder, where it fails.
    pub entry_key: Option<Key>,
}

/// How far a comparison goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Which producers render differently.
    Renders,
    /// That, and the [`Plan`].
    Plan,
}

impl Renderer {
    /// What differs, and what the cluster will do about it. A side is `None` where the cluster does not exist.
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
        self.compare_to_depth(before, after, selection, Depth::Plan)
    }

    /// As [`Self::compare_and_keep`], for a caller that may not need the plan.
    pub fn compare_to_depth<'a>(
        &'a self,
        before: Option<State<'a, '_>>,
        after: Option<State<'a, '_>>,
        selection: &Selection,
        depth: Depth,
    ) -> (Comparison, Option<[Settled<'a>; 2]>) {
        for state in before.iter().chain(&after) {
            self.forget_failures(state.repository);
        }
        let entry_key = after.or(before).map(|state| self.front_end().entry_key(state.entry));
        if let (Some(before), Some(after)) = (before, after)
            && let Ok((mut comparison, sides)) = self.compare_both(before, after, selection, depth)
        {
            comparison.entry_key = entry_key;
            let settled = |cluster| Settled::new(cluster, selection.clone());
            return (comparison, Some([settled(sides.before), settled(sides.after)]));
        }
        (Comparison { entry_key, ..self.compare_whole(before, after, selection, depth) }, None)
    }

    /// Whether `selection` can include a late producer.
    fn may_select_late(&self, selection: &Selection) -> bool {
        selection.kind.is_none_or(|kind| self.front_end().may_be_late(kind))
    }

    fn compare_both<'a>(
        &'a self,
        before: State<'a, '_>,
        after: State<'a, '_>,
        selection: &Selection,
        depth: Depth,
    ) -> Result<(Comparison, Sides<'a>), Cause> {
        let after = Cluster::start(self, after.repository, after.entry, Role::Head, &|_| false)?;
        let before = Cluster::start(self, before.repository, before.entry, Role::Base, &|_| false)?;
        let mut sides = Sides::new(before, after, self.may_select_late(selection));
        sides.settle()?;
        let plan = if depth == Depth::Plan { Some(sides.plan()?) } else { None };
        let mut comparison = sides.report(selection);
        if let Some(plan) = plan {
            comparison.add_plan(plan, Some(&sides.before), Some(&sides.after), selection);
        }
        Ok((comparison, sides))
    }

    /// The comparison where one side is absent, or fails as a whole. All of the other is then new, gone or withheld.
    fn compare_whole(
        &self,
        before: Option<State<'_, '_>>,
        after: Option<State<'_, '_>>,
        selection: &Selection,
        depth: Depth,
    ) -> Comparison {
        let everything = Selection::default();
        let rendered = if depth == Depth::Plan { &everything } else { selection };
        let old = WholeSide::of(self, before, Role::Base, rendered);
        let new = WholeSide::of(self, after, Role::Head, rendered);
        let any_side_failed = old.has_failed() || new.has_failed();
        let mut comparison = Comparison {
            before: old.report(selection),
            after: new.report(selection),
            ..Comparison::default()
        };
        for producer in comparison.before.producers.iter().chain(&comparison.after.producers) {
            let key = &producer.resource.key;
            comparison.has_selected = true;
            if any_side_failed {
                comparison.withheld.insert(key.clone(), None);
            } else if producer.output.is_none() {
                comparison.withheld.insert(key.clone(), Some(key.clone()));
            }
        }
        if depth == Depth::Plan {
            self.plan_whole(&mut comparison, &old, &new, after, selection);
        }
        comparison
    }

    /// Adds the plan to a comparison of whole sides, if one can be made.
    fn plan_whole<'a>(
        &self,
        comparison: &mut Comparison,
        old: &WholeSide<'a>,
        new: &WholeSide<'a>,
        after: Option<State<'a, '_>>,
        selection: &Selection,
    ) {
        let new_side = match (new, old.cluster(), after) {
            (WholeSide::Settled(cluster), ..) => Some(Side::of(cluster)),
            // The root fails, and the producers below it go on with their old specs.
            (WholeSide::Failed(cause), Some(old), Some(after))
                if after.repository.files.kind(after.entry).is_ok() =>
            {
                Some(Side::broken(old, after.repository, cause))
            }
            (WholeSide::Failed(_), ..) => return,
            (WholeSide::Absent, ..) => None,
        };
        // A base that does not build has left a running cluster as it was, and careen cannot know how that is.
        if old.has_failed() && !self.settings.self_contained {
            return;
        }
        let mut all = BTreeSet::new();
        if let Some(old) = old.cluster() {
            all.extend(old.store.producers().map(|producer| producer.key.clone()));
        }
        let old_side = old.cluster().map(Side::of);
        match self.front_end().predict(old_side.as_ref(), new_side.as_ref(), &all) {
            Ok((plan, _)) => comparison.add_plan(plan, old.cluster(), new.cluster(), selection),
            Err(cause) => comparison.after.failures.push(Failure { object: None, location: None, cause }),
        }
        if old.has_failed()
            && let (Some(plan), Some(new)) = (&mut comparison.plan, new.cluster())
        {
            // Bootstrapping had made the root and its source before the root failed.
            plan.leave_out(&Side::of(new).bootstrapped());
        }
    }
}

impl Comparison {
    /// Keeps the part of `plan` that is about selected producers.
    fn add_plan(
        &mut self,
        mut plan: Plan,
        before: Option<&Cluster<'_>>,
        after: Option<&Cluster<'_>>,
        selection: &Selection,
    ) {
        // Only the settled cluster knows which release a producer lies under.
        let is_selected = |producer: &Resource| {
            let placed =
                [after, before].into_iter().flatten().find_map(|side| side.store.rendered(&producer.key));
            selection.includes(placed.map_or(producer, |placed| placed))
        };
        plan.fates.retain(|_, fate| {
            fate.before.iter().chain(&fate.after).any(|version| is_selected(&version.producer))
        });
        plan.unready.retain(|unready| {
            // An early producer that does not render could hide a selected producer.
            let may_hide = !unready.producer.info.is_late
                && unready.verdict.problems.iter().any(|problem| problem.cause().is_some());
            (is_selected(&unready.producer) || may_hide) && self.is_worth_reporting(unready, after)
        });
        plan.mended.retain(|mended| is_selected(&mended.producer));
        let is_key_selected = |key: &Key| {
            [after, before]
                .into_iter()
                .flatten()
                .filter_map(|side| side.store.rendered(key))
                .any(|producer| selection.includes(producer))
        };
        plan.reinstalls.retain(|reinstall| {
            let fate = plan.fates.get(&Address::of_key(&reinstall.release));
            is_key_selected(&reinstall.release) || fate.is_some_and(|fate| fate.effect.loses())
        });
        plan.notes.retain(|note| is_key_selected(&note.producer));
        self.plan = Some(plan);

        let is_comparable = self.withheld.values().all(Option::is_some);
        if is_comparable {
            let selected_root = |side: Option<&Cluster<'_>>| {
                side?.implied_root().filter(|root| selection.includes(&root.resource))
            };
            self.before.implied_root = selected_root(before);
            self.after.implied_root = selected_root(after);
        }
    }

    /// Whether to tell of a producer that is not ready: not if the settings excuse its failure, nor if careen
    /// could render it on neither side and it is unchanged.
    fn is_worth_reporting(&self, unready: &Unready, after: Option<&Cluster<'_>>) -> bool {
        if let Some(after) = after {
            let mut causes = unready.verdict.problems.iter().filter_map(|problem| problem.cause());
            if causes.any(|cause| after.renderer.settings.excuses(cause)) {
                return false;
            }
        }
        if unready.verdict.status != Status::Unknown || unready.is_new {
            return true;
        }
        let key = &unready.producer.key;
        self.after.producers.binary_search_by(|changed| changed.resource.key.cmp(key)).is_ok()
    }
}

impl Sides<'_> {
    fn report(&self, selection: &Selection) -> Comparison {
        let mut reported = self.differing();
        // A release that is as it was can still be left waiting for one that has gone.
        let waiting = |side: &Cluster<'_>| -> BTreeSet<Key> {
            side.dependency_failures(&|_| true).into_iter().filter_map(|failure| failure.object).collect()
        };
        reported.extend(waiting(&self.after).difference(&waiting(&self.before)).cloned());
        let is_reported =
            |producer: &Resource| selection.includes(producer) && reported.contains(&producer.key);
        let mut before = self.before.report(&is_reported);
        let mut after = self.after.report(&is_reported);
        // Releases that were opened only to see what they hold may fail without a word.
        if !self.has_sought_inputs {
            for build in [&mut before, &mut after] {
                build.warnings.retain(|warning| !matches!(warning, Warning::FailedOptionalReleases(_)));
            }
        }
        let mut withheld = BTreeMap::new();
        for producer in before.producers.iter().chain(&after.producers) {
            let key = &producer.resource.key;
            if let Some(failed) = self.failure_over(key) {
                withheld.insert(key.clone(), Some(failed));
            }
        }
        let mut all = self.before.store.producers().chain(self.after.store.producers());
        let has_selected = all.any(|producer: &Arc<Resource>| selection.includes(producer));
        Comparison { before, after, withheld, has_selected, plan: None, entry_key: None }
    }

    /// The producer that failed on one side, and is `key` or lies above it on the other.
    fn failure_over(&self, key: &Key) -> Option<Key> {
        self.before.failure_over(key, &self.after).or_else(|| self.after.failure_over(key, &self.before))
    }
}

impl Cluster<'_> {
    /// The nearest producer of this side at or above `key`, if it has failed. `other` has the way up.
    fn failure_over(&self, key: &Key, other: &Self) -> Option<Key> {
        let mut nearest = key;
        while self.store.rendered(nearest).is_none() {
            nearest = other.store.parent_of(nearest)?;
        }
        let has_failed = self.result_of(self.nodes.get(nearest)?).is_err();
        if has_failed { Some(nearest.clone()) } else { None }
    }
}

/// One side of a comparison in which the other is absent, or one of them fails as a whole.
enum WholeSide<'a> {
    /// The cluster does not exist on this side.
    Absent,
    Failed(Cause),
    Settled(Box<Cluster<'a>>),
}

impl<'a> WholeSide<'a> {
    fn of(renderer: &'a Renderer, state: Option<State<'a, '_>>, role: Role, rendered: &Selection) -> Self {
        match state.map(|state| renderer.settle_as(role, state.repository, state.entry, rendered)) {
            None => Self::Absent,
            Some(Err(cause)) => Self::Failed(cause),
            Some(Ok(settled)) => Self::Settled(settled.cluster.into()),
        }
    }

    fn cluster(&self) -> Option<&Cluster<'a>> {
        if let Self::Settled(cluster) = self { Some(cluster) } else { None }
    }

    fn has_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    fn report(&self, selection: &Selection) -> Build {
        match self {
            Self::Absent => Build::default(),
            Self::Failed(cause) => Build::failed(cause.clone()),
            Self::Settled(cluster) => cluster.report(&|resource| selection.includes(resource)),
        }
    }
}
