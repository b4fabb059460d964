//! The results of the latest experiments. Fields with the same text have the same candidates, and so share renders.

use std::cell::RefCell;
use std::collections::VecDeque;

/// The most results that are kept.
const MAX_RESULTS: usize = 96;
/// The most objects that they may hold between them.
const MAX_OBJECTS: usize = 4000;

/// Results by what was marked for them. The latest to be used is first.
pub(super) struct Recent<K, V>(RefCell<VecDeque<Entry<K, V>>>);

struct Entry<K, V> {
    marked: K,
    result: V,
    objects: usize,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    /// The result for `marked`, which `run` gives unless it is kept. `count` says how many objects a result holds.
    pub(super) fn get_or_run(
        &self,
        marked: K,
        run: impl FnOnce() -> V,
        count: impl FnOnce(&V) -> usize,
    ) -> V {
        let position = self.0.borrow().iter().position(|entry| entry.marked == marked);
        let known = position.and_then(|position| self.0.borrow_mut().remove(position));
        let entry = known.unwrap_or_else(|| {
            let result = run();
            Entry { marked, objects: count(&result), result }
        });
        let result = entry.result.clone();
        let mut entries = self.0.borrow_mut();
        entries.push_front(entry);
        while entries.len() > MAX_RESULTS
            || entries.iter().map(|entry| entry.objects).sum::<usize>() > MAX_OBJECTS
        {
            entries.pop_back();
        }
        result
    }
}
