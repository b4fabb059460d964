//! Earlier outcomes, by producer. One stands wherever its record still holds: in a later round, in
//! another cluster, or on the other side of a diff.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_yaml::{Text, Value};
use foldhash::HashMap;

use crate::Key;
use crate::front_end::Outcome;

#[derive(Default)]
pub(crate) struct RenderCache {
    entries: Mutex<HashMap<Key, Vec<Entry>>>,
    clock: AtomicU64,
}

struct Entry {
    outcome: Arc<Outcome>,
    last_used: u64,
    /// Measured at the first trim, so a renderer that builds once never pays for it.
    bytes: Option<usize>,
}

impl RenderCache {
    pub(crate) fn find(&self, producer: &Key, holds: impl Fn(&Arc<Outcome>) -> bool) -> Option<Arc<Outcome>> {
        // `holds` reads files, so it runs without the lock.
        let earlier =
            Vec::from_iter(self.lock().get(producer)?.iter().map(|entry| Arc::clone(&entry.outcome)));
        let found = earlier.into_iter().find(holds)?;
        let mut entries = self.lock();
        let mut own = entries.get_mut(producer).into_iter().flatten();
        if let Some(entry) = own.find(|entry| Arc::ptr_eq(&entry.outcome, &found)) {
            entry.last_used = self.tick();
        }
        Some(found)
    }

    pub(crate) fn add(&self, producer: &Key, outcome: &Arc<Outcome>) {
        let entry = Entry { outcome: Arc::clone(outcome), last_used: self.tick(), bytes: None };
        self.lock().entry(producer.clone()).or_default().push(entry);
    }

    /// Drops the failures, and then the least recently used until the rest fit in `capacity` bytes.
    ///
    /// It runs between builds. Within one, a state that repeats is known by its repeated outcomes.
    pub(crate) fn trim(&self, capacity: usize) {
        let mut entries = self.lock();
        entries.values_mut().for_each(|own| own.retain(|entry| entry.outcome.lenient_result().is_ok()));
        let mut uses: Vec<_> =
            entries.values_mut().flatten().map(|entry| (entry.last_used, entry.bytes())).collect();
        uses.sort_unstable();
        let mut total = 0;
        let newest_out = uses.iter().rev().find(|(_, bytes)| {
            total += bytes;
            total > capacity
        });
        entries.retain(|_, own| {
            own.retain(|entry| newest_out.is_none_or(|(time, _)| entry.last_used > *time));
            !own.is_empty()
        });
    }

    fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Key, Vec<Entry>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    fn bytes(&mut self) -> usize {
        let objects = self.outcome.lenient_result().into_iter().flat_map(|output| &output.objects);
        *self.bytes.get_or_insert_with(|| {
            size_of::<Outcome>() + objects.map(|object| bytes_in(&object.value)).sum::<usize>()
        })
    }
}

/// An estimate, which counts shared storage each time that it is reached.
fn bytes_in(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::List(items) => items.iter().map(bytes_in).sum(),
            Value::Map(map) => {
                map.iter().map(|(key, value)| size_of::<Text>() + key.len() + bytes_in(value)).sum()
            }
            _ => 0,
        }
}
