//! Earlier outcomes, by producer. One stands wherever its record is still valid: in a later round, in
//! another cluster, or on the other side of a diff.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_yaml::{Text, Value};
use foldhash::HashMap;

use crate::Key;
use crate::caches::SizedLru;
use crate::front_end::Outcome;

/// The most outcomes of one producer that outlast a build. Where each cluster of a fleet renders it differently,
/// more would only take memory, and time to look through.
const MAX_OF_A_PRODUCER: usize = 16;

/// The outcomes of one run.
#[derive(Default)]
pub(crate) struct RenderCache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// The latest to be used is last.
    by_producer: HashMap<Key, Vec<Arc<Outcome>>>,
    /// The size and last use of each outcome, by its serial.
    sizes: SizedLru<u64, ()>,
    /// Those that are not in `sizes` yet. They are measured at the next trim, so a single build never pays for it.
    unmeasured: Vec<Arc<Outcome>>,
}

impl RenderCache {
    /// The latest outcome of `producer` that `is_valid`.
    pub(crate) fn find(
        &self,
        producer: &Key,
        is_valid: impl Fn(&Arc<Outcome>) -> bool,
    ) -> Option<Arc<Outcome>> {
        // `is_valid` reads files, so it runs without the lock.
        let earlier = self.lock().by_producer.get(producer)?.clone();
        let found = earlier.into_iter().rfind(is_valid)?;
        let Entries { by_producer, sizes, .. } = &mut *self.lock();
        sizes.get(&found.serial);
        if let Some(outcomes) = by_producer.get_mut(producer) {
            outcomes.sort_by_key(|outcome| outcome.serial == found.serial);
        }
        Some(found)
    }

    pub(crate) fn add(&self, producer: &Key, outcome: &Arc<Outcome>) {
        let mut entries = self.lock();
        entries.by_producer.entry(producer.clone()).or_default().push(Arc::clone(outcome));
        entries.unmeasured.push(Arc::clone(outcome));
    }

    pub(crate) fn by_producer(&self) -> HashMap<Key, Vec<Arc<Outcome>>> {
        self.lock().by_producer.clone()
    }

    /// Drops the failures, and then the least recently used until the rest are few and fit in `capacity` bytes.
    ///
    /// It runs between builds. Within one, a state that repeats is known by its repeated outcomes.
    pub(crate) fn trim(&self, capacity: usize) {
        let Entries { by_producer, sizes, unmeasured } = &mut *self.lock();
        for outcome in unmeasured.drain(..) {
            if outcome.lenient_result().is_ok() {
                sizes.put(outcome.serial, (), bytes_of(&outcome));
            }
        }
        for outcomes in by_producer.values() {
            for outcome in outcomes.iter().rev().skip(MAX_OF_A_PRODUCER) {
                sizes.remove(&outcome.serial);
            }
        }
        sizes.trim(capacity);
        by_producer.retain(|_, outcomes| {
            outcomes.retain(|outcome| sizes.contains(&outcome.serial));
            !outcomes.is_empty()
        });
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Roughly the memory that the objects of `outcome` take.
pub(crate) fn bytes_of(outcome: &Outcome) -> usize {
    let objects = outcome.lenient_result().into_iter().flat_map(|output| &output.objects);
    size_of::<Outcome>() + objects.map(|object| bytes_in(&object.value)).sum::<usize>()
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
