//! The objects that the simulated cluster holds, and those of the clusters that it applies to.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_kube::Identity;
use careen_server::Schemas;
use careen_yaml::{Text, Value};
use foldhash::{HashMap, HashSet};

use super::{Address, Item};
use crate::Key;
use crate::front_end::Tool;

/// One object in a cluster.
#[derive(Clone)]
pub struct LiveObject {
    /// What was last applied.
    pub item: Arc<Item>,
    /// The producer that applied it last. `None` for one that was supplied, or that every cluster has.
    pub owner: Option<Key>,
    /// The producers that had applied it before, and may still hold it.
    pub earlier_owners: Vec<Key>,
    /// New each time that the object is created.
    pub(crate) uid: u64,
    /// New each time that it is written.
    pub(crate) revision: u64,
    /// Whether it was probably there before the change, although careen could not render it in the base.
    pub(crate) was_unknown: bool,
    /// Whether the server refuses `item`, which only stands for an earlier form that the cluster probably has.
    pub(crate) is_refused: bool,
}

/// A custom kind in one cluster.
#[derive(Clone, PartialEq, Eq, Hash)]
struct KindInCluster {
    cluster: Text,
    group: Text,
    kind: Text,
}

impl KindInCluster {
    fn new(cluster: &Text, group: &Text, kind: &Text) -> Self {
        Self { cluster: cluster.clone(), group: group.clone(), kind: kind.clone() }
    }
}

/// The objects of the simulated cluster, and the kinds that its server knows.
#[derive(Clone)]
pub struct Live {
    objects: BTreeMap<Address, LiveObject>,
    /// What a cluster knows before any CRD is applied to it.
    new_server: Schemas,
    servers: HashMap<Text, Schemas>,
    /// The revision of the last change to a CRD, by the kind that it defines.
    definitions: HashMap<Text, u64>,
    /// The kind of each custom resource that has been applied.
    kinds_in_use: HashSet<KindInCluster>,
    revision: u64,
}

impl Live {
    pub(in crate::apply) fn new(new_server: Schemas) -> Self {
        Self {
            objects: BTreeMap::new(),
            new_server,
            servers: HashMap::default(),
            definitions: HashMap::default(),
            kinds_in_use: HashSet::default(),
            revision: 0,
        }
    }

    /// A number that grows with each change.
    pub(in crate::apply) fn revision(&self) -> u64 {
        self.revision
    }

    /// The object at `address`, if it is there.
    pub fn get(&self, address: &Address) -> Option<&LiveObject> {
        self.objects.get(address)
    }

    pub(in crate::apply) fn all(&self) -> impl Iterator<Item = &LiveObject> {
        self.objects.values()
    }

    /// The objects in the namespace `name`.
    pub fn in_namespace(&self, cluster: &Text, name: &str) -> impl Iterator<Item = &LiveObject> {
        let first = Address::new(cluster, Identity { namespace: name, group: "", kind: "", name: "" });
        let from_first = self.objects.range(first.clone()..);
        from_first
            .take_while(move |(address, _)| {
                address.cluster == first.cluster && address.id.namespace == first.id.namespace
            })
            .map(|(_, object)| object)
    }

    /// The objects that have the cluster, namespace, group and kind of `first`, whose name is empty.
    pub(in crate::apply) fn beside(&self, first: Address) -> impl Iterator<Item = &LiveObject> {
        let from_first = self.objects.range(first.clone()..);
        from_first
            .take_while(move |(address, _)| {
                address.cluster == first.cluster
                    && Identity { name: "", ..address.identity() } == first.identity()
            })
            .map(|(_, object)| object)
    }

    /// The objects of a kind in all namespaces. This looks at every object.
    pub(in crate::apply) fn of_kind(
        &self,
        cluster: &str,
        group: &str,
        kind: &str,
    ) -> impl Iterator<Item = &LiveObject> {
        self.all().filter(move |object| {
            object.item.address.identity().is(group, kind) && object.item.address.cluster == cluster
        })
    }

    pub(in crate::apply) fn server(&self, cluster: &Text) -> &Schemas {
        self.servers.get(cluster).unwrap_or(&self.new_server)
    }

    pub(in crate::apply) fn definition_revision(&self, kind: &str) -> u64 {
        self.definitions.get(kind).copied().unwrap_or_default()
    }

    pub(in crate::apply) fn has_had_kind(&self, cluster: &Text, group: &Text, kind: &Text) -> bool {
        self.kinds_in_use.contains(&KindInCluster::new(cluster, group, kind))
    }

    /// Gives the tool's own kinds the schemas that `tool` has for them.
    pub fn define_kinds_of(&mut self, tool: &dyn Tool) {
        for server in self.servers.values_mut().chain([&mut self.new_server]) {
            tool.define_kinds(server);
        }
    }

    /// Stores an object that no producer applies.
    pub(in crate::apply) fn put_unowned(&mut self, item: Item) {
        let was_unknown = false;
        self.put(&Arc::new(item), None, was_unknown);
    }

    /// Creates the object, or updates it.
    pub(in crate::apply) fn put(&mut self, item: &Arc<Item>, owner: Option<&Key>, was_unknown: bool) {
        self.revision += 1;
        let revision = self.revision;
        let object = self.objects.entry(item.address.clone()).or_insert_with(|| LiveObject {
            item: Arc::clone(item),
            owner: None,
            earlier_owners: Vec::new(),
            uid: revision,
            revision,
            was_unknown,
            is_refused: false,
        });
        object.is_refused = false;
        if object.owner.as_ref() != owner {
            let earlier = std::mem::replace(&mut object.owner, owner.cloned());
            object.earlier_owners.retain(|known| Some(known) != owner);
            object.earlier_owners.extend(earlier);
        }
        object.item = Arc::clone(item);
        object.revision = revision;
        let cluster = &item.address.cluster;
        let group = &item.address.id.group;
        let kind = &item.address.id.kind;
        if group.contains('.') {
            self.kinds_in_use.insert(KindInCluster::new(cluster, group, kind));
        }
        if item.address.is_crd() || item.address.id.kind == "APIService" {
            self.define(&item.address.cluster, &item.sent);
        }
    }

    pub(in crate::apply) fn mark_refused(&mut self, address: &Address) {
        if let Some(object) = self.objects.get_mut(address) {
            object.is_refused = true;
        }
    }

    /// Serves what a CRD or an APIService defines.
    pub(in crate::apply) fn define(&mut self, cluster: &Text, definition: &Value) {
        self.changing_server(cluster, definition).define(definition);
    }

    pub(in crate::apply) fn remove(&mut self, address: &Address) -> Option<LiveObject> {
        let object = self.objects.remove(address)?;
        self.revision += 1;
        if address.is_crd() {
            self.changing_server(&address.cluster, &object.item.sent).forget(&object.item.sent);
        }
        Some(object)
    }

    fn changing_server(&mut self, cluster: &Text, definition: &Value) -> &mut Schemas {
        self.revision += 1;
        if let Some(kind) = definition["spec"]["names"]["kind"].as_str() {
            self.definitions.insert(kind.into(), self.revision);
        }
        self.servers.entry(cluster.clone()).or_insert_with(|| self.new_server.clone())
    }

    /// One cluster, taken to have nothing but what the simulation holds.
    pub(in crate::apply) fn complete_view<'a>(&'a self, cluster: &'a Text) -> impl careen_server::Cluster {
        View { live: self, cluster, is_complete: true }
    }

    /// One cluster, as admission sees it.
    pub(in crate::apply) fn view<'a>(
        &'a self,
        cluster: &'a Text,
        is_complete: bool,
    ) -> impl careen_server::Cluster {
        View { live: self, cluster, is_complete }
    }
}

struct View<'a> {
    live: &'a Live,
    cluster: &'a Text,
    is_complete: bool,
}

impl careen_server::Cluster for View<'_> {
    fn get(&self, identity: Identity<'_>) -> Option<&Value> {
        Some(&self.live.get(&Address::new(self.cluster, identity))?.item.sent)
    }

    fn list(&self, group: &str, kind: &str, namespace: &str) -> Vec<&Value> {
        let first = Address::new(self.cluster, Identity { group, kind, namespace, name: "" });
        self.live.beside(first).map(|object| &object.item.sent).collect()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}
