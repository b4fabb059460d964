//! Tries again after a passing fault.

use std::time::Duration;

use crate::fault::{Fault, Result};

/// A server that asks for a longer wait is given up on at once.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy)]
pub struct Retries {
    /// Tries after the first.
    pub count: u32,
    /// Each later wait is twice as long.
    pub first_wait: Duration,
}

impl Default for Retries {
    fn default() -> Self {
        Self { count: 3, first_wait: Duration::from_millis(250) }
    }
}

impl Retries {
    /// A 429 is not tried again here, but in its host's queue.
    pub(crate) fn run<T>(self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        for retry in 0..self.count {
            let outcome = attempt();
            let Err(Fault::Passing { wait, .. }) = &outcome else { return outcome };
            let Some(wait) = self.wait_before(retry, *wait) else { return outcome };
            std::thread::sleep(wait);
        }
        attempt()
    }

    /// Retries count from 0. `None` if the server has asked for too long a wait.
    pub(crate) fn wait_before(self, retry: u32, asked: Option<Duration>) -> Option<Duration> {
        let back_off = self.first_wait.saturating_mul(2_u32.saturating_pow(retry)).min(LONGEST_WAIT);
        // The jitter keeps fetches that failed together from coming back together.
        let jitter = back_off.mul_f32(fastrand::f32() / 2.0);
        let wait = asked.unwrap_or(back_off);
        (wait <= LONGEST_WAIT).then(|| wait + jitter)
    }
}
