//! A resource under construction: its tree, and what the build remembers about it.
//!
//! kustomize keeps that memory in annotations. Here it is in fields, and only its visible trace is
//! kept: a resource that has any has a `metadata.annotations` map, if an empty one.

mod id;
pub(crate) mod metadata;
mod read;
mod set;
mod ties;

use careen_yaml::{Node, Text, Value};

pub(crate) use self::id::{Id, NO_NAMESPACE};
pub(crate) use self::read::{Documents, Extent, check_identity, read_resources};
pub(crate) use self::set::{Facet, Resources, Slot, at_most_one};
pub(crate) use self::ties::Tie;
use crate::error::{Error, Problem, Result};
use crate::location::Location;
use crate::observe::Snapshot;
use crate::schema::Schema;
use crate::site::Site;
use crate::tree::{self, Mismatch, Trip};

#[derive(Clone)]
pub(crate) struct Resource {
    /// Null once a patch has deleted the resource.
    pub(crate) node: Node,
    /// Follows `node` whenever [`Resources`] has lent the resource out.
    pub(crate) id: Id,
    pub(crate) history: History,
    pub(crate) ties: Vec<Tie>,
    /// The vars whose value is in this resource.
    pub(crate) vars: Vec<Text>,
    pub(crate) source: Location,
    /// The entry of a kustomization that brought the resource in.
    pub(crate) site: Option<Site>,
    /// Empty unless the build is observed.
    pub(crate) snapshots: Vec<Snapshot>,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    /// Oldest first.
    pub(crate) ids: Vec<Id>,
    pub(crate) prefixes: Vec<Text>,
    pub(crate) suffixes: Vec<Text>,
    pub(crate) needs_hash: bool,
    pub(crate) maker: Maker,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Maker {
    #[default]
    File,
    Generator,
    Chart,
}

impl Resource {
    pub(crate) fn new(node: Node, source: Location, schema: &Schema) -> Self {
        let id = Id::of(&node, schema);
        Self {
            node,
            id,
            history: History::default(),
            ties: Vec::new(),
            vars: Vec::new(),
            source,
            site: None,
            snapshots: Vec::new(),
        }
    }

    pub(crate) fn original_id(&self) -> &Id {
        self.history.ids.first().unwrap_or(&self.id)
    }

    /// The previous ids, then the current one.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &Id> {
        self.history.ids.iter().chain([&self.id])
    }

    /// Call this before a change that references to the resource should follow.
    pub(crate) fn remember_id(&mut self) -> Result<()> {
        let namespace = self.id.effective_namespace().into();
        self.history.ids.push(Id { namespace, cluster_scoped: false, ..self.id.clone() });
        self.leave_trace()
    }

    pub(crate) fn leave_trace(&mut self) -> Result<()> {
        let made = metadata::map_mut(&mut self.node, metadata::ANNOTATIONS).map(|_| ());
        made.map_err(|mismatch| self.mismatch("metadata/annotations", mismatch))
    }

    pub(crate) fn has_history(&self) -> bool {
        !self.history.ids.is_empty() || self.history.maker != Maker::File
    }

    /// Makes each annotation a string of its spelling, as kustomize does whenever it sets one.
    pub(crate) fn rewrite_annotations(&mut self) -> Result<()> {
        metadata::stringify(&mut self.node, metadata::ANNOTATIONS);
        self.ties.iter_mut().for_each(|tie| tie.release("metadata/annotations"));
        if self.has_history() { self.leave_trace() } else { Ok(()) }
    }

    pub(crate) fn forget_history(&mut self) -> Result<()> {
        (self.history, self.ties, self.vars) = Default::default();
        self.rewrite_annotations()
    }

    pub(crate) fn set_name(&mut self, name: &str) -> Result<()> {
        metadata::set(&mut self.node, "name", Node::plain(name))
            .map_err(|mismatch| self.mismatch("metadata", mismatch))
    }

    pub(crate) fn to_value(&self, trip: Trip) -> Result<Value> {
        tree::read_back(&self.node, trip, &self.source.file).map_err(|error| self.traced(error))
    }

    /// Blames this resource's own text for `error`.
    pub(crate) fn traced(&self, error: Error) -> Error {
        let error = error.at(self.source.clone());
        if let Some(site) = &self.site { error.within(site) } else { error }
    }

    pub(crate) fn mismatch(&self, path: &str, mismatch: Mismatch) -> Error {
        Problem::Field { resource: self.id.to_string(), path: path.to_owned(), reason: mismatch.to_string() }
            .into()
    }

    /// Brings what is derived from the tree up to date with it.
    fn settle(&mut self, schema: &Schema) {
        self.ties.iter_mut().for_each(|tie| tie.spread(&mut self.node));
        self.id = Id::of(&self.node, schema);
        for previous in &mut self.history.ids {
            // Only the kind, namespace and name of a previous id are kept.
            previous.gvk.group.clone_from(&self.id.gvk.group);
            previous.gvk.version.clone_from(&self.id.gvk.version);
        }
    }
}
