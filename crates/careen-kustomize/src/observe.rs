//! What an observed build remembers of each resource: the steps that changed it, and its way to the top.

use careen_yaml::{Node, Text, Value};

use crate::Location;
use crate::resource::Resource;
use crate::site::Site;
use crate::tree::{self, Trip};

#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// The entries that brought the resource in, innermost first.
    pub included_by: Vec<Instruction>,
    /// Oldest first.
    pub revisions: Vec<Revision>,
}

/// A field of a kustomization, or an entry of one.
#[derive(Debug, Clone)]
pub struct Instruction {
    /// Such as `patches` or `namePrefix`.
    pub field: Text,
    pub location: Location,
    /// Whether it is in the kustomization that the build began with.
    pub is_top: bool,
}

#[derive(Debug, Clone)]
pub struct Revision {
    /// `None` for the steps that end every build: hash suffixes, references to names, and vars.
    pub by: Option<Instruction>,
    pub before: Value,
}

/// A [`Revision`] while the build runs.
pub(crate) type Snapshot = (Option<Site>, Node);

impl Trace {
    pub(crate) fn of(resource: &Resource) -> Self {
        let revision = |(site, node): &Snapshot| Revision {
            by: site.as_ref().map(Instruction::at),
            before: tree::read_back(node, Trip::ToOutput, &resource.source.file).unwrap_or_default(),
        };
        Self {
            included_by: resource.site.iter().flat_map(Site::trail).map(Instruction::at).collect(),
            revisions: resource.snapshots.iter().map(revision).collect(),
        }
    }
}

impl Instruction {
    fn at(site: &Site) -> Self {
        Self { field: site.field(), location: site.location(), is_top: site.trail().count() == 1 }
    }
}
