//! Go's string-keyed maps, which are references: a change through one alias is seen through all.

use super::table::{Frozen, Reached, Table};
use super::types::{self, Type};
use super::{Str, Value};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

#[derive(Clone)]
pub struct Map {
    shared: Rc<Shared>,
    go_type: &'static Type,
}

#[derive(Default)]
struct Shared {
    table: RefCell<Table>,
    is_nil: bool,
    is_watched: Cell<bool>,
}

impl Map {
    /// An empty `map[string]interface {}`.
    pub fn new() -> Self {
        Self::from_table(Table::default())
    }

    /// A map that was never made: it is empty, JSON writes it as `null`, and Go cannot add to it.
    pub fn nil() -> Self {
        let shared = Shared { table: RefCell::default(), is_nil: true, is_watched: Cell::new(false) };
        Self { shared: Rc::new(shared), go_type: &types::MAP }
    }

    /// A new map with the content of `source`, made in constant time.
    pub fn thaw(source: &careen_yaml::Map) -> Self {
        Self::from_table(Table::Frozen(Frozen {
            source: source.clone(),
            reached: Reached::Dense(Vec::new()),
        }))
    }

    pub(super) fn from_table(table: Table) -> Self {
        let shared = Shared { table: table.into(), is_nil: false, is_watched: Cell::new(false) };
        Self { shared: Rc::new(shared), go_type: &types::MAP }
    }

    /// The same map, seen as another type.
    pub fn with_type(&self, go_type: &'static Type) -> Self {
        Self { shared: self.shared.clone(), go_type }
    }

    pub fn go_type(&self) -> &'static Type {
        self.go_type
    }

    pub fn is_nil(&self) -> bool {
        self.shared.is_nil
    }

    /// Whether both are aliases of one map.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared)
    }

    pub fn len(&self) -> usize {
        self.table().borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn contains_key(&self, key: impl AsRef<[u8]>) -> bool {
        self.table().borrow().contains_key(key.as_ref())
    }

    #[inline]
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.table().borrow_mut().get(key.as_ref())
    }

    /// The value under `key`, or else the zero of the element type.
    #[inline]
    pub(crate) fn get_or_zero(&self, key: &[u8]) -> Value {
        self.get(key).unwrap_or_else(|| self.go_type.element.zero())
    }

    /// In bytewise order.
    pub fn keys(&self) -> Vec<Str> {
        self.table().borrow().keys()
    }

    /// A snapshot, in bytewise key order.
    pub fn entries(&self) -> Vec<(Str, Value)> {
        self.table().borrow_mut().entries()
    }

    /// If `value` might hold this map, use [`Context::store`](crate::Context::store), which frees cycles.
    pub fn insert(&self, key: impl Into<Str>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into());
        let _replaced = self.table().borrow_mut().insert(key, value);
    }

    pub fn remove(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.table().borrow_mut().remove(key.as_ref())
    }

    /// The document that this map was thawed from, if no collection in it has been reached since.
    pub(super) fn untouched_source(&self) -> Option<careen_yaml::Map> {
        match &*self.table().borrow() {
            Table::Frozen(frozen) if frozen.reached.is_empty() => Some(frozen.source.clone()),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn table(&self) -> &RefCell<Table> {
        &self.shared.table
    }

    /// A handle that can empty this map later. Only the first call gives one.
    pub(crate) fn watch(&self) -> Option<WeakMap> {
        (!self.shared.is_watched.replace(true)).then(|| WeakMap(Rc::downgrade(&self.shared)))
    }
}

/// Refers to a map without keeping it alive.
pub(crate) struct WeakMap(Weak<Shared>);

impl WeakMap {
    pub(crate) fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub(crate) fn clear(&self) {
        if let Some(shared) = self.0.upgrade() {
            drop(shared.table.take());
        }
    }
}

impl Default for Map {
    fn default() -> Self {
        Self::new()
    }
}

/// The last of a repeated key wins.
impl<K: Into<Str>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self::from_table(Table::from_entries(
            entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
        ))
    }
}

/// Only the keys, since a map may hold itself.
impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.keys()).finish()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        super::release(self.table.take());
    }
}
