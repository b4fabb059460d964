//! A cache whose bound is in bytes.

use std::hash::Hash;

use lru::LruCache;

/// Values with their sizes, in the order of their last use.
pub(crate) struct SizedLru<K: Hash + Eq, V> {
    entries: LruCache<K, Entry<V>>,
    bytes: usize,
}

struct Entry<V> {
    value: V,
    bytes: usize,
}

impl<K: Hash + Eq, V> Default for SizedLru<K, V> {
    fn default() -> Self {
        Self { entries: LruCache::unbounded(), bytes: 0 }
    }
}

impl<K: Hash + Eq, V> SizedLru<K, V> {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The value for `key`, which counts as used.
    pub(crate) fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|entry| &entry.value)
    }

    pub(crate) fn contains(&self, key: &K) -> bool {
        self.entries.contains(key)
    }

    /// Adds or replaces the value for `key`. Nothing else is dropped before [`Self::trim`].
    pub(crate) fn put(&mut self, key: K, value: V, bytes: usize) {
        self.bytes += bytes;
        if let Some(replaced) = self.entries.put(key, Entry { value, bytes }) {
            self.bytes -= replaced.bytes;
        }
    }

    pub(crate) fn remove(&mut self, key: &K) {
        if let Some(removed) = self.entries.pop(key) {
            self.bytes -= removed.bytes;
        }
    }

    /// Drops the least recently used until the rest fit in `capacity` bytes.
    pub(crate) fn trim(&mut self, capacity: usize) {
        while self.bytes > capacity
            && let Some((_, dropped)) = self.entries.pop_lru()
        {
            self.bytes -= dropped.bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::SizedLru;

    #[test]
    fn the_least_recently_used_go_first() {
        let mut cache = SizedLru::default();
        for key in ["a", "b", "c", "c"] {
            cache.put(key, (), 10);
        }
        cache.get(&"a");
        cache.trim(25);
        assert_eq!(["a", "b", "c"].map(|key| cache.contains(&key)), [true, false, true]);
        assert_eq!(cache.bytes(), 20);
    }
}
