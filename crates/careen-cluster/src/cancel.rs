//! Ending a call from another thread.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::Cause;

/// Ends the wait for a fetch. The fetch itself goes on, since others may share it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<(Mutex<bool>, Condvar)>);

impl Cancel {
    pub fn cancel(&self) {
        *self.0.0.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.0.1.notify_all();
    }

    /// Runs `work` on a thread of its own, and waits until it is done or this is cancelled.
    pub fn wait_for(&self, work: impl FnOnce() + Send + 'static) -> Result<(), Cause> {
        /// Wakes the waiter when the work ends, by a panic too.
        struct Done(Cancel, Option<Arc<()>>);
        impl Drop for Done {
            fn drop(&mut self) {
                let _held = self.0.0.0.lock();
                self.1 = None;
                self.0.0.1.notify_all();
            }
        }
        let running = Arc::new(());
        let done = Done(self.clone(), Some(Arc::clone(&running)));
        let started = std::thread::Builder::new().spawn(move || {
            let _done = done;
            work();
        });
        started.map_err(|error| Cause::System { action: "start a thread", reason: error.to_string() })?;
        let (cancelled, changed) = &*self.0;
        let guard = cancelled.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = changed.wait_while(guard, |cancelled| !*cancelled && Arc::strong_count(&running) > 1);
        if *waited.unwrap_or_else(PoisonError::into_inner) { Err(Cause::Cancelled) } else { Ok(()) }
    }
}
