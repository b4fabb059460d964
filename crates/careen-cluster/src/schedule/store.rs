//! The objects that references can lead to in one round.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_yaml::Text;

use crate::objects::Data;
use crate::{Key, Output, Resource, ResourceKind, Resources};

/// The objects that references can lead to.
#[derive(Default, Clone)]
pub struct Store {
    rendered: BTreeMap<Key, Arc<Resource>>,
    /// For each producer that is not in the entry folder, the one that first led to it.
    parents: BTreeMap<Key, Key>,
    /// Those that exist only in the cluster. They are never rendered themselves.
    supplied: BTreeMap<Key, Arc<Resource>>,
    lists: SharedLists,
}

/// The lists that have been given out and still hold, by kind and namespace.
#[derive(Default)]
struct SharedLists(Mutex<Lists>);

type Lists = BTreeMap<(ResourceKind, Text), Arc<[Arc<Resource>]>>;

impl SharedLists {
    fn lock(&self) -> MutexGuard<'_, Lists> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the list that the object `key` belongs in.
    fn forget(&self, key: &Key) {
        self.lock().remove(&(key.kind, key.namespace.clone()));
    }
}

impl Clone for SharedLists {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

/// An output that the entry folder leads to.
struct Reached<'o> {
    /// The producer that rendered it. `None` for the entry folder itself.
    producer: Option<&'o Key>,
    /// The topmost release on the way to it.
    release: Option<&'o Key>,
    output: &'o Output,
}

impl Reached<'_> {
    /// `resource`, which is in this output, with the release that it lies under.
    fn place(&self, resource: &Arc<Resource>) -> Arc<Resource> {
        match self.release {
            Some(release) if resource.key.kind.is_producer() => {
                Arc::new(Resource { under_release: Some(release.clone()), ..Resource::clone(resource) })
            }
            _ => Arc::clone(resource),
        }
    }
}

impl Store {
    pub(crate) fn new(supplied: impl Iterator<Item = Resource>) -> Self {
        Self {
            rendered: BTreeMap::new(),
            parents: BTreeMap::new(),
            lists: SharedLists::default(),
            supplied: supplied.map(|resource| (resource.key.clone(), resource.into())).collect(),
        }
    }

    /// Starts again from the entry folder, so that output which nothing leads to any more is dropped.
    /// Of two renderings of one object, the one further from the entry folder counts.
    pub(super) fn rebuild<'o>(&mut self, entry: &'o Output, output_of: impl Fn(&Key) -> Option<&'o Output>) {
        self.rendered.clear();
        self.parents.clear();
        self.lists.lock().clear();
        let mut queue = VecDeque::from([Reached { producer: None, release: None, output: entry }]);
        while let Some(reached) = queue.pop_front() {
            for resource in &reached.output.resources {
                let key = &resource.key;
                match self.rendered.entry(key.clone()) {
                    Entry::Occupied(mut known) => {
                        // What another controller will make does not replace what is written out.
                        if !resource.is_unknown() || known.get().is_unknown() {
                            known.insert(reached.place(resource));
                        }
                    }
                    Entry::Vacant(vacant) => {
                        vacant.insert(reached.place(resource));
                        if let Some(parent) = reached.producer
                            && key.kind.is_producer()
                        {
                            self.parents.insert(key.clone(), parent.clone());
                        }
                        if let Some(output) = output_of(key) {
                            let mut release = reached.release;
                            if release.is_none() && resource.info.is_late {
                                release = Some(key);
                            }
                            queue.push_back(Reached { producer: Some(key), release, output });
                        }
                    }
                }
            }
        }
    }

    pub(crate) fn insert(&mut self, resource: Arc<Resource>) {
        self.lists.forget(&resource.key);
        self.rendered.insert(resource.key.clone(), resource);
    }

    /// Makes the producer `key` late, if it is there.
    pub(super) fn make_late(&mut self, key: &Key) {
        if let Some(producer) = self.rendered.get_mut(key).filter(|producer| !producer.info.is_late) {
            Arc::make_mut(producer).info.is_late = true;
            self.lists.forget(key);
        }
    }

    pub(crate) fn remove(&mut self, key: &Key) {
        self.lists.forget(key);
        self.rendered.remove(key);
    }

    /// What was rendered under exactly this key, with nothing that is supplied.
    pub fn rendered(&self, key: &Key) -> Option<&Arc<Resource>> {
        self.rendered.get(key)
    }

    /// Whether `key` is a [late](crate::objects::ProducerInfo::is_late) producer.
    pub(crate) fn is_late(&self, key: &Key) -> bool {
        self.rendered(key).is_some_and(|producer| producer.info.is_late)
    }

    pub(crate) fn parent_of(&self, producer: &Key) -> Option<&Key> {
        self.parents.get(producer)
    }

    /// Every object that was rendered, by key.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.rendered.values()
    }

    /// Every producer that was rendered, by key.
    pub fn producers(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.all().filter(|resource| resource.key.kind.is_producer())
    }
}

impl Resources for Store {
    /// The repository wins over what is supplied, key by key, except with what it cannot read.
    fn get(&self, key: &Key) -> Option<Arc<Resource>> {
        let rendered = self.rendered.get(key);
        let supplied = self.supplied.get(key);
        let (Some(own), Some(other)) = (rendered, supplied) else { return rendered.or(supplied).cloned() };
        let (Data::Known(own_data), Data::Known(other_data)) = (&own.data, &other.data) else {
            return supplied.cloned();
        };
        let readable = own_data
            .iter()
            .filter(|(key, value)| !other_data.contains_key(key) || !crate::sops::holds_placeholder(value));
        let data = Data::Known(other_data.iter().chain(readable).cloned().collect());
        Some(Arc::new(Resource { data, ..Resource::clone(own) }))
    }

    fn list(&self, kind: ResourceKind, namespace: &str) -> Vec<Arc<Resource>> {
        let mut found = BTreeMap::new();
        for resources in [&self.supplied, &self.rendered] {
            let from_first = resources.range(Key::new(kind, namespace, "")..);
            for (key, resource) in
                from_first.take_while(|(key, _)| key.kind == kind && key.namespace == namespace)
            {
                // What another controller will make does not replace what is supplied.
                if !resource.is_unknown() || !found.contains_key(key) {
                    found.insert(key, resource);
                }
            }
        }
        found.into_values().cloned().collect()
    }

    fn shared_list(&self, kind: ResourceKind, namespace: &str) -> Arc<[Arc<Resource>]> {
        let mut lists = self.lists.lock();
        Arc::clone(lists.entry((kind, namespace.into())).or_insert_with(|| self.list(kind, namespace).into()))
    }
}
