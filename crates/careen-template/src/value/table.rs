//! The storage of a map, in key order.
//!
//! A map from a document stays frozen while it is only read, and shares the document's storage. The
//! collections in it are thawed when first reached and then kept, which gives each its identity.

use super::{Str, Value};
use std::cmp::Ordering;
use std::collections::BTreeMap;

pub(super) enum Table {
    Frozen(Frozen),
    Sorted(Vec<(Str, Value)>),
    /// For maps that grew so large that shifting entries on each insert would be quadratic.
    Tree(BTreeMap<Str, Value>),
}

pub(super) struct Frozen {
    pub(super) source: careen_yaml::Map,
    pub(super) reached: Reached,
}

/// The collections of a frozen map that have been thawed, by the positions of their entries.
pub(super) enum Reached {
    /// A place for each entry, which is nil until it is reached. Empty until one is.
    Dense(Vec<Value>),
    /// For maps so large that making a place for each entry would cost more than the render.
    Sparse(BTreeMap<usize, Value>),
}

const MAX_DENSE: usize = 512;

const MAX_SORTED: usize = 128;

impl Default for Table {
    fn default() -> Self {
        Self::Sorted(Vec::new())
    }
}

impl Table {
    /// The last of a repeated key wins.
    pub(super) fn from_entries(mut entries: Vec<(Str, Value)>) -> Self {
        if !entries.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            entries.reverse();
            entries.sort_by(|a, b| order(&a.0, &b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        Self::Sorted(entries)
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Frozen(frozen) => frozen.source.len(),
            Self::Sorted(entries) => entries.len(),
            Self::Tree(entries) => entries.len(),
        }
    }

    pub(super) fn contains_key(&self, key: &[u8]) -> bool {
        match self {
            Self::Frozen(frozen) => frozen.position(key).is_some(),
            Self::Sorted(entries) => position(entries, key, |entry| &entry.0).is_some(),
            Self::Tree(entries) => entries.contains_key(key),
        }
    }

    #[inline]
    pub(super) fn get(&mut self, key: &[u8]) -> Option<Value> {
        match self {
            Self::Frozen(frozen) => frozen.position(key).map(|index| frozen.reach(index)),
            Self::Sorted(entries) => {
                position(entries, key, |entry| &entry.0).map(|index| entries[index].1.clone())
            }
            Self::Tree(entries) => entries.get(key).cloned(),
        }
    }

    pub(super) fn keys(&self) -> Vec<Str> {
        match self {
            Self::Frozen(frozen) => frozen.source.keys().map(|key| key.clone().into()).collect(),
            Self::Sorted(entries) => entries.iter().map(|(key, _)| key.clone()).collect(),
            Self::Tree(entries) => entries.keys().cloned().collect(),
        }
    }

    pub(super) fn entries(&mut self) -> Vec<(Str, Value)> {
        match self {
            Self::Frozen(frozen) => (0..frozen.source.len())
                .map(|index| (frozen.source.entries()[index].0.clone().into(), frozen.reach(index)))
                .collect(),
            Self::Sorted(entries) => entries.clone(),
            Self::Tree(entries) => entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect(),
        }
    }

    /// Gives back the value that was replaced.
    pub(super) fn insert(&mut self, key: Str, value: Value) -> Option<Value> {
        match self {
            Self::Tree(entries) => return entries.insert(key, value),
            Self::Frozen(_) => *self = Self::Sorted(self.entries()),
            Self::Sorted(entries) => match entries.binary_search_by(|(known, _)| order(known, &key)) {
                Ok(index) => return Some(std::mem::replace(&mut entries[index].1, value)),
                Err(index) if entries.len() < MAX_SORTED => {
                    entries.insert(index, (key, value));
                    return None;
                }
                Err(_) => *self = Self::Tree(entries.drain(..).collect()),
            },
        }
        self.insert(key, value)
    }

    pub(super) fn remove(&mut self, key: &[u8]) -> Option<Value> {
        match self {
            Self::Tree(entries) => return entries.remove(key),
            Self::Frozen(frozen) => {
                frozen.position(key)?;
                *self = Self::Sorted(self.entries());
            }
            Self::Sorted(entries) if entries.len() <= MAX_SORTED => {
                return position(entries, key, |entry| &entry.0).map(|index| entries.remove(index).1);
            }
            Self::Sorted(entries) => *self = Self::Tree(entries.drain(..).collect()),
        }
        self.remove(key)
    }
}

impl Frozen {
    #[inline]
    fn position(&self, key: &[u8]) -> Option<usize> {
        position(self.source.entries(), key, |entry| entry.0.as_bytes())
    }

    #[inline]
    fn reach(&mut self, index: usize) -> Value {
        if let Some(reached) = self.reached.get(index) {
            return reached.clone();
        }
        let value = Value::thaw(&self.source.entries()[index].1);
        if value.is_collection() {
            match &mut self.reached {
                Reached::Dense(places) if self.source.len() <= MAX_DENSE => {
                    places.resize(self.source.len(), Value::Nil);
                    places[index] = value.clone();
                }
                Reached::Dense(_) => self.reached = Reached::Sparse([(index, value.clone())].into()),
                Reached::Sparse(places) => drop(places.insert(index, value.clone())),
            }
        }
        value
    }
}

impl Reached {
    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<&Value> {
        match self {
            Self::Dense(places) => places.get(index).filter(|reached| !reached.is_nil()),
            Self::Sparse(places) => places.get(&index),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Dense(places) if places.is_empty())
    }
}

#[inline]
fn position<T>(entries: &[T], key: &[u8], key_of: impl Fn(&T) -> &[u8]) -> Option<usize> {
    let mut candidates = 0..entries.len();
    while candidates.len() > 8 {
        let middle = candidates.start + candidates.len() / 2;
        if order(key, key_of(&entries[middle])).is_lt() {
            candidates.end = middle;
        } else {
            candidates.start = middle;
        }
    }
    // Lengths and last bytes rule out most of the rest.
    let is_key = |known: &[u8]| known.len() == key.len() && known.last() == key.last() && known == key;
    Some(candidates.start + entries[candidates].iter().map(key_of).position(is_key)?)
}

/// Keys mostly differ in their first bytes, which this reaches sooner than a call to `memcmp` does.
#[inline]
fn order(left: &[u8], right: &[u8]) -> Ordering {
    left.iter()
        .zip(right)
        .find(|(a, b)| a != b)
        .map_or_else(|| left.len().cmp(&right.len()), |(a, b)| a.cmp(b))
}
