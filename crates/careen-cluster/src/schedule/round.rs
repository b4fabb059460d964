//! One round: plans every producer, and renders those for which no earlier outcome is valid.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use careen_files::source::Request;
use careen_limits::{Exceeded, Limit};
use foldhash::{HashMap, HashSet};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::{Cluster, Node, Wanted};
use crate::front_end::{AnyJob, MissingInputs, Outcome, Planned};
use crate::sources::{Package, fetch_each};
use crate::{Cause, Key, Output, PlanError, Repository, Resource};

/// One producer's part in a round.
struct Task<'r> {
    key: &'r Key,
    job: Result<AnyJob, PlanError>,
    missing: MissingInputs,
    outcome: OnceLock<Arc<Outcome>>,
    /// Whether it is yet to be seen if the producer can wait with the late ones.
    may_wait: bool,
    /// Set once it is known to.
    waits: OnceLock<()>,
    /// Whether this is the round in which to render it.
    is_due: bool,
}

/// Whose round it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turn {
    /// Of the early producers, only those that seem to install the tool are rendered. The others are fetched for,
    /// and their charts are loaded, which keeps the other threads busy.
    Installers,
    Early,
    Late,
}

/// What a cluster's renders have made, superseded output included. The sums do not depend on their
/// order, so neither does the verdict, though the renders that are left are skipped.
#[derive(Default)]
pub(super) struct OutputTotals {
    objects: AtomicUsize,
    bytes: AtomicUsize,
}

impl OutputTotals {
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
    pub(super) fn round(&mut self, producers: Vec<Arc<Resource>>, turn: Turn) -> Result<Vec<Key>, Cause> {
        let pool = self.renderer.pool()?;
        let tasks: Vec<Task> =
            pool.install(|| producers.par_iter().map(|producer| self.task(producer, turn)).collect());
        self.render_all(
            pool,
            tasks.iter().filter(|task| task.outcome.get().is_none() && task.waits.get().is_none()).collect(),
        );
        self.renderer.secrets.end_round();
        self.totals.check()?;
        self.renderer.check_cancel()?;

        let mut changed = Vec::new();
        for Task { key, job, missing, outcome, waits, .. } in tasks {
            if let (Some(()), Ok(_)) = (waits.get(), &job) {
                if self.nodes.get(key).is_some_and(|node| node.outcome.job != job) {
                    self.nodes.remove(key);
                    changed.push(key.clone());
                }
                self.deferred.extend(job.map(|job| (key.clone(), job)));
                self.store.make_late(key);
                continue;
            }
            if turn != Turn::Late {
                self.deferred.remove(key);
            }
            let Some(outcome) = outcome.into_inner() else { continue };
            let before = self.nodes.insert(key.clone(), Node { outcome: Arc::clone(&outcome), missing });
            if before.is_none_or(|before| !Arc::ptr_eq(&before.outcome, &outcome)) {
                changed.push(key.clone());
            }
        }
        Ok(changed)
    }

    /// Plans a producer. The task is done already if an earlier outcome is still valid.
    fn task<'r>(&self, producer: &'r Resource, turn: Turn) -> Task<'r> {
        let key = &producer.key;
        let Planned { job, missing } = self.plan(producer);
        let mut task = Task {
            key,
            job,
            missing,
            outcome: OnceLock::new(),
            may_wait: false,
            waits: OnceLock::new(),
            is_due: turn != Turn::Installers || self.tool.seems_to_be_installed_by(producer),
        };
        if turn != Turn::Late && self.renderer.front_end().may_be_late(key.kind) {
            match self.deferred.get(key) {
                Some(deferred) if task.job.as_ref() == Ok(deferred) => {
                    return Task { waits: OnceLock::from(()), ..task };
                }
                None if self.nodes.get(key).is_some_and(|node| node.outcome.job == task.job) => {}
                _ => return Task { may_wait: true, ..task },
            }
        }
        if let Some(earlier) = self.earlier_outcome(key, &task.job, self.repository) {
            task.outcome = OnceLock::from(earlier);
        }
        task
    }

    /// A render of `job` that has been done already, and that would read the same in `repository`.
    pub(crate) fn earlier_outcome(
        &self,
        key: &Key,
        job: &Result<AnyJob, PlanError>,
        repository: &Repository,
    ) -> Option<Arc<Outcome>> {
        if std::ptr::eq(repository, self.repository)
            && let Some(node) = self.nodes.get(key)
            && node.outcome.is_valid_for(key, job, &self.served)
        {
            return Some(Arc::clone(&node.outcome));
        }
        self.renderer.outcomes.find(key, |outcome| {
            outcome.is_valid_for(key, job, &self.served) && outcome.is_valid_in(self.renderer, repository)
        })
    }

    /// Starts fetching for these producers, and does not wait.
    pub(super) fn fetch_ahead(&self, wanted: Wanted<'_>) {
        let mut requests = Vec::new();
        for producer in self.store.producers() {
            if wanted(producer)
                && let Ok(job) = self.plan(producer).job
            {
                requests.extend(job.requests().into_iter().map(|request| Request::clone(request)));
            }
        }
        self.renderer.fetches.start(requests);
    }

    fn render_all(&self, pool: &ThreadPool, mut tasks: Vec<&Task<'_>>) {
        // The first release of each chart loads it. Starting those first keeps the others from waiting.
        let mut charts = HashSet::<&Package>::default();
        tasks.sort_by_cached_key(|task| match task.job.as_ref().ok().and_then(AnyJob::helm) {
            Some(release) => !charts.insert(release.chart.package()),
            None => !task.is_due,
        });

        let fetches = &self.renderer.fetches;
        pool.in_place_scope_fifo(|renders| {
            let mut by_requests = HashMap::<Vec<&Arc<Request>>, Vec<&Task>>::default();
            for task in tasks {
                let requests = task.job.as_ref().map(|job| job.requests()).unwrap_or_default();
                if requests.iter().all(|request| fetches.is_ready(request)) {
                    renders.spawn_fifo(|_| self.render(task));
                } else {
                    by_requests.entry(requests).or_default().push(task);
                }
            }
            fetches.start_confirming();
            fetch_each(Vec::from_iter(by_requests), |(requests, tasks)| {
                // The render asks again, and reports a failure.
                for request in requests {
                    drop(fetches.get(request));
                }
                for task in tasks {
                    renders.spawn_fifo(|_| self.render(task));
                }
            });
        });
    }

    /// Whether `job` is only charts, which cannot print what other producers read.
    fn can_wait(&self, job: &AnyJob) -> bool {
        let mut sources = crate::sources::Opener::new(self.renderer, self.repository);
        let Ok(charts) = job.charts(&mut sources) else { return false };
        let is_quiet = |release: &crate::steps::helm::HelmJob| {
            // One that cannot be had fails in its turn, and hides nothing that careen could see.
            let Ok(producers) = sources.may_print_producers(&release.chart) else {
                return !release.chart.tree().is_under_review();
            };
            let mut mentions = crate::sources::Mentions { producers, ..Default::default() };
            mentions.add_values_of(release, self.renderer);
            !mentions.producers
        };
        charts.print_all && !charts.jobs.is_empty() && charts.jobs.iter().all(is_quiet)
    }

    fn render(&self, task: &Task<'_>) {
        if self.totals.check().is_err() {
            return;
        }
        if task.may_wait {
            if task
                .job
                .as_ref()
                .is_ok_and(|job| crate::error::contained(|| Ok(self.can_wait(job)), drop) == Ok(true))
            {
                task.waits.get_or_init(|| ());
                return;
            }
            if let Some(earlier) = self.earlier_outcome(task.key, &task.job, self.repository) {
                task.outcome.get_or_init(|| earlier);
                return;
            }
        }
        if !task.is_due {
            return;
        }
        let outcome =
            self.renderer.render_or_reuse(task.key, task.job.clone(), self.repository, &self.served);
        if let Ok(output) = outcome.lenient_result() {
            self.totals.add(output);
        }
        self.renderer.outcomes.add(task.key, task.outcome.get_or_init(|| outcome.into()));
    }
}
