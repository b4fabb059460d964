//! Lets requests to one host wait a moment for each other's connections.
//!
//! A near host answers in less time than a handshake takes, so a few connections serve all requests best. A far one
//! needs a connection for each. Which it is shows only by how long a request has to wait.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// How many connections are opened at once.
const FIRST: usize = 2;

/// How long a request waits before it opens another. That is small beside the round trips of a handshake with a far host.
const PATIENCE: Duration = Duration::from_millis(15);

/// The connections to one host.
pub(super) struct Connections {
    /// How many requests may start now.
    idle: Mutex<usize>,
    has_idle: Condvar,
}

/// One request's use of a connection, which is idle again once this is dropped.
pub(super) struct InUse<'a>(&'a Connections);

impl Default for Connections {
    fn default() -> Self {
        Self { idle: Mutex::new(FIRST), has_idle: Condvar::new() }
    }
}

impl Connections {
    pub(super) fn take(&self) -> InUse<'_> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.has_idle.wait_timeout_while(idle, PATIENCE, |idle| *idle == 0);
        let (mut idle, _) = waited.unwrap_or_else(PoisonError::into_inner);
        // With none idle, this request opens one more.
        *idle = idle.saturating_sub(1);
        InUse(self)
    }
}

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        *self.0.idle.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.has_idle.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn connections_are_added_only_while_all_are_in_use() {
        let connections = Connections::default();
        let count = || *connections.idle.lock().unwrap();
        for _ in 0..10 {
            drop(connections.take());
        }
        assert_eq!(count(), FIRST);
        drop(Vec::from_iter((0..4).map(|_| connections.take())));
        assert_eq!(count(), 4);
    }
}
