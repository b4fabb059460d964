//! Ending a call from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use careen_files::source::{Artifact, Request, ResolveError, Resolver, Signature};

use crate::Cause;

/// A signal that ends a run: no further render starts, and nothing waits for a fetch any longer.
///
/// Clones share the signal. A render or a fetch that is under way goes on to its end.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    is_cancelled: Mutex<bool>,
    changed: Condvar,
}

/// Wakes the waiter when the work ends, by a panic too.
struct Done {
    cancel: Cancel,
    is_done: Arc<AtomicBool>,
}

impl Drop for Done {
    fn drop(&mut self) {
        // Under the lock, so that the waiter cannot miss it between its check and its sleep.
        let _held = self.cancel.lock();
        self.is_done.store(true, Ordering::Relaxed);
        self.cancel.0.changed.notify_all();
    }
}

impl Cancel {
    /// Gives the signal. It cannot be taken back.
    pub fn cancel(&self) {
        *self.lock() = true;
        self.0.changed.notify_all();
    }

    /// Whether the signal has been given.
    pub fn is_cancelled(&self) -> bool {
        *self.lock()
    }

    /// Runs `work` on a thread of its own, and waits until it is done or this is cancelled.
    pub(crate) fn wait_for<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Cause> {
        if self.is_cancelled() {
            return Err(Cause::Cancelled);
        }
        let is_done = Arc::new(AtomicBool::new(false));
        let done = Done { cancel: self.clone(), is_done: Arc::clone(&is_done) };
        let thread = std::thread::Builder::new().stack_size(careen_threads::stack_bytes()).spawn(move || {
            let _done = done;
            work()
        });
        let thread =
            thread.map_err(|error| Cause::System { action: "start a thread", reason: error.to_string() })?;

        let must_wait = |is_cancelled: &mut bool| !*is_cancelled && !is_done.load(Ordering::Relaxed);
        drop(self.0.changed.wait_while(self.lock(), must_wait));
        if self.is_cancelled() {
            return Err(Cause::Cancelled);
        }
        thread.join().map_err(|_| Cause::Bug("a panic".to_owned()))
    }

    fn lock(&self) -> MutexGuard<'_, bool> {
        self.0.is_cancelled.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A resolver that is waited for only until `cancel` is used.
pub(crate) struct Cancellable {
    pub resolver: Arc<dyn Resolver>,
    pub cancel: Cancel,
}

impl Resolver for Cancellable {
    fn last_answer(&self, request: &Request) -> Option<Artifact> {
        self.resolver.last_answer(request)
    }

    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        let resolver = Arc::clone(&self.resolver);
        let request = request.clone();
        let waited = self.cancel.wait_for(move || resolver.resolve(&request));
        waited.map_err(|cause| ResolveError::Failed(cause.to_string()))?
    }

    fn verify(&self, request: &Request, keys: &[String]) -> Signature {
        let resolver = Arc::clone(&self.resolver);
        let request = request.clone();
        let keys = keys.to_vec();
        let waited = self.cancel.wait_for(move || resolver.verify(&request, &keys));
        waited.unwrap_or_else(|cause| Signature::Unchecked(cause.to_string()))
    }
}
