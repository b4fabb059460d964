//! Fetches wait on threads of their own, so that they never hold up the pool.
//!
//! A far host needs a thread for each request. A near one answers in less time than a thread takes to start. So there
//! are two at first, and more whenever a moment passes in which no fetch ends.

use std::sync::mpsc::channel;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

const FIRST_THREADS: usize = 2;
const MAX_THREADS: usize = 48;
const PATIENCE: Duration = Duration::from_millis(10);

/// Calls `fetch` for each item, side by side, and returns when all are done.
pub(crate) fn fetch_each<T: Send>(items: Vec<T>, fetch: impl Fn(T) + Sync) {
    let waiting = Mutex::new(items.into_iter());
    let lock = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().next();
    let (sender, finished) = channel();
    let work = || {
        while let Some(item) = next() {
            fetch(item);
            let _ = sender.send(());
        }
    };
    thread::scope(|scope| {
        let mut started = 0;
        let mut wanted = FIRST_THREADS;
        while started < MAX_THREADS && lock().len() > 0 {
            let more = (wanted - started).min(lock().len());
            for _ in 0..more {
                if builder().spawn_scoped(scope, work).is_err() {
                    return work();
                }
            }
            started += more;
            if finished.recv_timeout(PATIENCE).is_err() {
                wanted = (started * 6).clamp(FIRST_THREADS, MAX_THREADS);
            }
        }
    });
}

pub(super) fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(careen_threads::stack_bytes())
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn fetches_that_all_wait_each_get_a_thread() {
        let all_at_once = Barrier::new(40);
        let done = Mutex::new(Vec::new());
        fetch_each(Vec::from_iter(0..80), |number| {
            if number < 40 {
                all_at_once.wait();
            }
            done.lock().unwrap().push(number);
        });
        let mut done = done.into_inner().unwrap();
        done.sort_unstable();
        assert_eq!(done, Vec::from_iter(0..80));
    }
}
