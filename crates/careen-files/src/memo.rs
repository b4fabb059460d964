//! Work that is done once for each key, however many threads ask.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

/// A table of once-only cells. Threads wait only for the key that they asked for.
///
/// The code that fills a cell must not call into a work-stealing pool: a stolen job could ask for
/// the same key on the same thread, and wait forever.
#[derive(Debug)]
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get_or_make<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = match cells.get(key) {
            Some(cell) => Arc::clone(cell),
            None => Arc::clone(cells.entry(key.to_owned()).or_default()),
        };
        drop(cells);
        cell.get_or_init(make).clone()
    }

    /// The result for `key`, if it has been made.
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key)?.get().cloned()
    }

    /// Whether any finished result is one that `picks`.
    pub fn has_any(&self, picks: impl Fn(&V) -> bool) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .any(|cell| cell.get().is_some_and(&picks))
    }

    /// Drops the finished results that `stale` picks, so that they are made again when asked for.
    pub fn forget(&self, stale: impl Fn(&V) -> bool) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|_, cell| !cell.get().is_some_and(&stale));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn many_threads_share_one_result() {
        let (memo, runs) = (Memo::<String, usize>::default(), AtomicUsize::new(0));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope
                    .spawn(|| assert_eq!(memo.get_or_make("key", || runs.fetch_add(1, Ordering::SeqCst)), 0));
            }
        });
        assert_eq!(memo.get_or_make("other", || runs.fetch_add(1, Ordering::SeqCst)), 1);
    }
}
