//! One round: plans every producer, and renders those for which no earlier outcome holds.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use careen_files::source::Request;
use careen_limits::{Exceeded, Limit};
use careen_threads::stack_bytes;
use foldhash::{HashMap, HashSet};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Cluster, Node, Wanted};
use crate::front_end::{AnyJob, MissingInputs, Outcome, Planned};
use crate::sources::Package;
use crate::{Cause, Key, Output, PlanError, Resource};

/// Fetches wait on threads of their own, so that they never hold up the pool.
const MAX_FETCHES_AT_ONCE: usize = 48;

pub(super) struct Task<'r> {
    key: &'r Key,
    pub job: Result<AnyJob, PlanError>,
    missing: MissingInputs,
    pub outcome: OnceLock<Arc<Outcome>>,
}

/// What a cluster's renders have made, superseded output included. The sums do not depend on their
/// order, so neither does the verdict, though the renders that are left are skipped.
#[derive(Default)]
pub(super) struct Made {
    objects: AtomicUsize,
    bytes: AtomicUsize,
}

impl Made {
    fn add(&self, output: &Output) {
        self.objects.fetch_add(output.objects.len(), Ordering::Relaxed);
        self.bytes.fetch_add(output.bytes, Ordering::Relaxed);
    }

    fn check(&self) -> Result<(), Exceeded> {
        Limit::Objects.admit(self.objects.load(Ordering::Relaxed))?;
        Limit::ClusterBytes.admit(self.bytes.load(Ordering::Relaxed))
    }
}

impl Cluster<'_> {
    /// Brings `producers` up to date, and gives those whose outcome changed.
    pub(super) fn round(&mut self, producers: Vec<Arc<Resource>>) -> Result<Vec<Key>, Cause> {
        let pool = self.renderer.pool()?;

        let tasks: Vec<Task> =
            pool.install(|| producers.par_iter().map(|producer| self.task(producer)).collect());
        self.render_all(pool, tasks.iter().filter(|task| task.outcome.get().is_none()).collect());
        self.renderer.secrets.end_round();
        self.made.check()?;

        let mut changed = Vec::new();
        for Task { key, missing, outcome, .. } in tasks {
            let Some(outcome) = outcome.into_inner() else { continue };
            let before = self.nodes.insert(key.clone(), Node { outcome: Arc::clone(&outcome), missing });
            if before.is_none_or(|before| !Arc::ptr_eq(&before.outcome, &outcome)) {
                changed.push(key.clone());
            }
        }
        Ok(changed)
    }

    /// Plans a producer. The task is done already if an earlier outcome holds.
    pub(super) fn task<'r>(&self, producer: &'r Resource) -> Task<'r> {
        let key = &producer.key;
        let Planned { job, missing } = self.plan(producer);
        let holds = |outcome: &Arc<Outcome>| outcome.holds_for(key, &job, &self.served);
        let standing =
            self.nodes.get(key).map(|node| &node.outcome).filter(|outcome| holds(outcome)).cloned().or_else(
                || {
                    self.renderer.outcomes.find(key, |outcome| {
                        holds(outcome) && outcome.holds_in(self.renderer, self.repository)
                    })
                },
            );
        Task { key, job, missing, outcome: standing.map(OnceLock::from).unwrap_or_default() }
    }

    /// Starts fetching for these producers, and does not wait.
    pub(super) fn fetch_ahead(&self, wanted: Wanted<'_>) {
        let plan = |producer: &Arc<Resource>| self.plan(producer).job.ok();
        let jobs =
            Vec::from_iter(self.store.producers().filter(|producer| wanted(producer)).filter_map(plan));
        for request in HashSet::from_iter(jobs.iter().flat_map(|job| job.requests()))
            .into_iter()
            .take(MAX_FETCHES_AT_ONCE)
        {
            let (fetches, request) = (Arc::clone(&self.renderer.fetches), Arc::clone(request));
            drop(
                std::thread::Builder::new()
                    .stack_size(stack_bytes())
                    .spawn(move || drop(fetches.get(&request))),
            );
        }
    }

    fn render_all(&self, pool: &ThreadPool, mut tasks: Vec<&Task<'_>>) {
        // The first release of each chart loads it. Starting those first keeps the others from waiting.
        let mut charts = HashSet::<&Package>::default();
        tasks.sort_by_cached_key(|task| {
            task.job
                .as_ref()
                .ok()
                .and_then(AnyJob::helm)
                .is_some_and(|job| !charts.insert(job.chart.package()))
        });

        let mut by_requests = HashMap::<Vec<&Arc<Request>>, Vec<&Task>>::default();
        for task in tasks {
            by_requests
                .entry(task.job.iter().flat_map(|job| job.requests()).collect())
                .or_default()
                .push(task);
        }
        let local = by_requests.remove(&Vec::new()).unwrap_or_default();
        let fetchers = by_requests.len().min(MAX_FETCHES_AT_ONCE);
        let waiting = Mutex::new(by_requests.into_iter());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();

        pool.in_place_scope_fifo(|renders| {
            local.into_iter().for_each(|task| renders.spawn_fifo(|_| self.render(task)));
            let fetch_and_hand_over = || {
                while let Some((requests, tasks)) = next() {
                    // The render asks again, and reports a failure.
                    requests.into_iter().for_each(|request| drop(self.renderer.fetches.get(request)));
                    tasks.into_iter().for_each(|task| renders.spawn_fifo(|_| self.render(task)));
                }
            };
            std::thread::scope(|threads| {
                (1..fetchers).for_each(|_| {
                    drop(
                        std::thread::Builder::new()
                            .stack_size(stack_bytes())
                            .spawn_scoped(threads, fetch_and_hand_over),
                    )
                });
                fetch_and_hand_over();
            });
        });
    }

    fn render(&self, task: &Task<'_>) {
        if self.made.check().is_err() {
            return;
        }
        let outcome =
            Outcome::render(task.job.clone(), self.renderer, self.repository, self.served.seen_by(task.key));
        outcome.result(false).into_iter().for_each(|output| self.made.add(output));
        self.renderer.outcomes.add(task.key, task.outcome.get_or_init(|| outcome.into()));
    }
}
