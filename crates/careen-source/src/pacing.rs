//! Queues the requests to a host that has answered 429.
//!
//! Requests that each tried again by themselves would use up their tries on each other. In the queue
//! only the first one asks, and the count of tries is the host's: it starts again whenever one gets through.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use careen_files::Memo;

use crate::Retries;
use crate::fault::{Fault, Result};

/// A host that has served this run is rationing and not down, so it is waited for longer.
const MORE_TRIES_IF_RATIONING: u32 = 2;

pub(crate) struct Pacer {
    retries: Retries,
    hosts: Memo<String, Arc<Host>>,
}

#[derive(Default)]
struct Host {
    /// How many refused requests are waiting. While there are none, requests go side by side.
    waiting: AtomicUsize,
    has_served: AtomicBool,
    /// The tries that were refused since a queued request got through. Whoever holds it may ask.
    turn: Mutex<u32>,
}

impl Pacer {
    pub(crate) fn new(retries: Retries) -> Self {
        Self { retries, hosts: Memo::default() }
    }

    pub(crate) fn run<T>(&self, host: &str, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let host = self.hosts.get_or_make(host, Arc::default);
        let outcome = {
            let _turn = (host.waiting.load(Ordering::Relaxed) > 0).then(|| host.turn());
            attempt()
        };
        host.has_served.fetch_or(outcome.is_ok(), Ordering::Relaxed);
        let Err(Fault::Throttled { wait, .. }) = &outcome else { return outcome };
        let Some(wait) = self.retries.wait_before(0, *wait).filter(|_| self.retries.count > 0) else {
            return outcome;
        };
        host.waiting.fetch_add(1, Ordering::Relaxed);
        let outcome = self.in_turn(&host, Instant::now() + wait, attempt);
        host.waiting.fetch_sub(1, Ordering::Relaxed);
        outcome
    }

    /// Once the host's tries are spent, each request that waits gets one more, so that all fail soon.
    fn in_turn<T>(
        &self,
        host: &Host,
        not_before: Instant,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut refused = host.turn();
        std::thread::sleep(not_before.saturating_duration_since(Instant::now()));
        loop {
            let outcome = attempt();
            let Err(Fault::Throttled { wait, .. }) = &outcome else {
                *refused = 0;
                host.has_served.fetch_or(outcome.is_ok(), Ordering::Relaxed);
                return outcome;
            };
            *refused = refused.saturating_add(1);
            let more = if host.has_served.load(Ordering::Relaxed) { MORE_TRIES_IF_RATIONING } else { 0 };
            match self.retries.wait_before(*refused, *wait) {
                Some(wait) if *refused < self.retries.count.saturating_add(more) => std::thread::sleep(wait),
                _ => return outcome,
            }
        }
    }
}

impl Host {
    fn turn(&self) -> MutexGuard<'_, u32> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
