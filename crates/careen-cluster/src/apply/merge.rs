//! Applies the head over the base.
//!
//! The base is installed first, lazily: the server judges only the producers that the change touches and
//! those that they wait for, and other releases are not even rendered. If the merge turns out to need
//! more than that, it says so in [`Wants`], and the caller renders that much more and asks again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use careen_server::Schemas;
use careen_yaml::Text;

use super::simulation::{Journal, Order, Phase, Simulation, new_server};
use super::{Plan, Reason, Scopes, Side, Status};
use crate::apply::ApplyRules;
use crate::{Cause, Key};

/// What must be rendered and judged too, before a plan can be trusted.
#[derive(Debug, Default)]
pub struct Wants {
    /// Producers that must be judged in the base too.
    pub producers: BTreeSet<Key>,
    /// Releases that are uninstalled.
    pub deleted: BTreeSet<Key>,
    /// Namespaces in which an object is created that one of their releases may print already.
    pub(crate) namespaces: BTreeSet<Text>,
    /// The releases that may define kinds of these groups.
    pub(crate) definitions: crate::sources::Groups,
    /// Whether every release must be rendered.
    pub(crate) all_releases: bool,
}

/// The plan for a change. A side is `None` where the cluster does not exist.
///
/// `touched` has the producers that are judged in the base.
pub fn predict<R: ApplyRules>(
    before: Option<&Side<'_>>,
    after: Option<&Side<'_>>,
    touched: &BTreeSet<Key>,
) -> Result<(Plan, Wants), Cause> {
    let wants = Mutex::<Wants>::default();
    let Some(either) = after.or(before) else {
        return Ok((Plan::nothing(Scopes::new(Schemas::new(0), std::iter::empty()), None), Wants::default()));
    };
    let schemas = either.renderer().settings.schemas();
    let objects = before.into_iter().chain(after).flat_map(Side::objects);
    let scopes = Scopes::new(new_server(either, &schemas), objects);
    let plan = match (before, after) {
        (_, None) => Plan::nothing(scopes, Some(Reason::ClusterRemoved)),
        (None, Some(after)) => {
            let mut install = Simulation::<R>::empty(
                Phase::FirstInstall,
                after,
                new_server(after, &schemas),
                &scopes,
                &wants,
            );
            install.bootstrap()?;
            install.plan()
        }
        (Some(before), Some(after)) => {
            let mut base =
                Simulation::<R>::empty(Phase::Base, before, new_server(before, &schemas), &scopes, &wants);
            base.judged = Some(touched);
            base.head = Some(after);
            base.bootstrap()?;
            base.want_more_for_failures(touched);
            merged(&base, after, touched)?
        }
    };
    Ok((plan, wants.into_inner().unwrap_or_else(PoisonError::into_inner)))
}

/// The worse of the plans for two orders.
fn merged<'a, R: ApplyRules>(
    base: &'a Simulation<'a, R>,
    after: &'a Side<'a>,
    touched: &BTreeSet<Key>,
) -> Result<Plan, Cause> {
    let plan_in = |order: Order| -> Result<Plan, Cause> {
        let mut merge = base.moved_to(after, order);
        merge.run()?;
        merge.want_more_for_failures(touched);
        Ok(merge.plan())
    };
    let mut lucky = plan_in(Order::Lucky)?;
    if lucky.fates.is_empty() {
        // No spec changes and nothing is deleted, so there is nothing to race with.
        return Ok(lucky);
    }
    let mut unlucky = plan_in(Order::Unlucky)?;
    if lucky.severity() > unlucky.severity() {
        lucky.mark_races(&unlucky);
        return Ok(lucky);
    }
    unlucky.mark_races(&lucky);
    Ok(unlucky)
}

impl<'a, R: ApplyRules> Simulation<'a, R> {
    /// This base, at the moment when its sources get the head's commit.
    fn moved_to(&'a self, after: &'a Side<'a>, order: Order) -> Self {
        let mut merge = Self {
            phase: Phase::Merge,
            order,
            side: after,
            base: Some(self),
            judged: None,
            journal: Journal::default(),
            ..self.clone()
        };
        for producer in merge.producers.values_mut() {
            producer.held_back = None;
            producer.awaits_health &= producer.status == Some(Status::Failed);
            producer.judges_everything = false;
        }
        R::start_merge(&mut merge);
        merge
    }

    /// Asks for whatever was left out of the simulation and could explain a failure.
    fn want_more_for_failures(&self, touched: &BTreeSet<Key>) {
        let mut has_failure = false;
        for (key, producer) in &self.producers {
            let old = self.base.and_then(|base| base.producers.get(key));
            let is_unready = matches!(producer.status, Some(Status::Failed | Status::Blocked(_)));
            // It may have failed in the base too, had it been judged there.
            if is_unready && !touched.contains(key) && old.is_some_and(|old| old.status != producer.status) {
                self.want(|wants| {
                    wants.producers.insert(key.clone());
                });
            }
            // What is lacking, or is served, may come from a release that was not rendered.
            let may_be_mended = producer
                .problems
                .iter()
                .any(|problem| problem.fails && (problem.lack.is_some() || problem.cause().is_some()));
            let is_new = self.base.is_some() && old.is_none();
            if producer.status == Some(Status::Failed) && may_be_mended && (touched.contains(key) || is_new) {
                has_failure = true;
            }
        }
        if has_failure && self.has_unopened_releases() {
            self.want(|wants| wants.all_releases = true);
        }
    }
}

/// How far a producer must get for the sake of another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Of a parent it only matters that it applies.
    Applied,
    /// A dependency must be healthy too.
    Ready,
}

impl Side<'_> {
    /// Adds to `touched` the producers above them, and those whose readiness they depend on.
    pub(crate) fn add_what_they_wait_for(&self, touched: &mut BTreeSet<Key>) {
        let root = self.root().resource.key.clone();
        let mut children = BTreeMap::<&Key, Vec<Key>>::new();
        for producer in self.producers() {
            let parent = self.parent_of(&producer.key).unwrap_or(&root);
            children.entry(parent).or_default().push(producer.key.clone());
        }
        let mut pending = Vec::from_iter(touched.iter().map(|key| (key.clone(), Need::Applied)));
        let mut seen = BTreeSet::new();
        while let Some((key, need)) = pending.pop() {
            if !seen.insert((key.clone(), need)) {
                continue;
            }
            if let Some(resource) = self.resource(&key) {
                let own = match children.get(&key) {
                    Some(own) if need == Need::Ready => own.as_slice(),
                    _ => &[],
                };
                for awaited in self.tool().awaited_by(resource, own) {
                    pending.push((awaited, Need::Ready));
                }
                pending.push((self.parent_of(&key).unwrap_or(&root).clone(), Need::Applied));
            }
            touched.insert(key);
        }
    }
}
