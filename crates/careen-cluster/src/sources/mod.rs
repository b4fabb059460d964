//! The files that jobs read: those of the repository, of its other commits, and of remote sources.
//!
//! A plan describes the files that it needs as a [`Tree`], which is plain data and can be compared.
//! A render opens it, which happens once however many renders ask.

mod chart;
mod contents;
mod fetches;
mod history;
mod load;
mod local;
mod open;
mod opened;
mod recipe;
mod remote_bases;
mod verify;

use std::sync::Arc;

use careen_files::git::WhichSubmodules;
use careen_files::source::Request;
use careen_files::{Files, IgnoreScope, inside, without_credentials};
use careen_go::path::join;

pub use self::chart::{ChartPlan, Package, VersionSuffix};
pub use self::contents::Mentions;
pub use self::fetches::Fetches;
pub use self::history::History;
pub use self::load::read_map;
pub use self::local::LocalSources;
pub use self::open::Opener;
pub use self::opened::{Opened, Read};
pub use self::recipe::{Recipe, Strategy, Transfer};
pub use self::remote_bases::RemoteBases;
pub use self::verify::Verification;
use crate::{Cause, StandIn};

/// Where a source's content comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    Local(StandIn),
    /// A commit of the repository under review, which no change moves. `name` is what the source calls it.
    Commit {
        id: String,
        name: String,
    },
    Remote(Arc<Request>),
    Generated(Arc<Recipe>),
}

/// An artifact's files.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tree {
    pub origin: Origin,
    /// Which submodules are empty folders.
    pub empty_submodules: Option<WhichSubmodules>,
    /// If there are any, only these folders are kept.
    pub sparse: Vec<String>,
    pub includes: Vec<Include>,
    /// The source's own rules for ignoring files, and which other rules apply. `None` keeps every file.
    pub ignore: Option<(String, IgnoreScope)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
/// Another tree's folder, placed in this one.
pub struct Include {
    pub tree: Tree,
    pub from: String,
    pub to: String,
}

impl Tree {
    pub fn whole(origin: Origin) -> Self {
        Self { origin, empty_submodules: None, sparse: Vec::new(), includes: Vec::new(), ignore: None }
    }

    /// Every file of the repository under review.
    pub fn repository() -> Self {
        Self::whole(Origin::working_tree())
    }

    /// The repository under review, as a source with no rules of its own. Nothing says whether it recurses,
    /// so it has the submodules that are checked out.
    pub fn working_tree() -> Self {
        Self {
            empty_submodules: Some(WhichSubmodules::Missing),
            ignore: Some((String::new(), IgnoreScope::Repository)),
            ..Self::whole(Origin::working_tree())
        }
    }

    /// The origins at the bottom of this tree.
    pub fn origins(&self) -> Vec<&Origin> {
        let own = match &self.origin {
            Origin::Generated(recipe) => {
                let trees = recipe.copies.iter().map(|copy| &copy.tree).chain(&recipe.revision_of);
                trees.flat_map(Tree::origins).collect()
            }
            origin => vec![origin],
        };
        own.into_iter().chain(self.includes.iter().flat_map(|include| include.tree.origins())).collect()
    }

    pub fn requests(&self) -> Vec<&Arc<Request>> {
        let remote = self.origins().into_iter().filter_map(|origin| match origin {
            Origin::Remote(request) => Some(request),
            _ => None,
        });
        remote.collect()
    }

    /// The folder that is its root, if that is in the repository under review.
    pub fn folder_in_repository(&self) -> Option<&str> {
        if let Origin::Local(StandIn::Inside(folder)) = &self.origin { Some(folder) } else { None }
    }

    /// What to call the file at `path`: from the repository's root, if that is where it lies.
    pub fn shown(&self, path: &str) -> String {
        for include in self.includes.iter().rev() {
            if let Some(rest) = path.strip_prefix(&format!("{}/", inside(&include.to))) {
                return include.tree.shown(&join(&include.from, rest));
            }
        }
        match &self.origin {
            Origin::Local(stand_in) => join(&stand_in.shown(), path),
            Origin::Remote(request) => format!("{}//{path}", without_credentials(&request.source.url())),
            Origin::Commit { name, .. } => format!("{name}:{path}"),
            Origin::Generated(_) => format!("(generated artifact)/{path}"),
        }
    }

    /// Whether any of its files are the repository's or another checkout's, and so differ between revisions.
    pub fn is_under_review(&self) -> bool {
        self.origins()
            .iter()
            .any(|origin| matches!(origin, Origin::Local(StandIn::Inside(_) | StandIn::InCheckout { .. })))
    }
}

/// Why `files`, which are a source's, have no `what` at `path`.
pub fn absence(files: &dyn Files, what: &'static str, path: &str) -> Cause {
    let cleaned = inside(path);
    let mut folders = cleaned.match_indices('/').map(|(slash, _)| &cleaned[..slash]);
    let is_emptied = |folder: &&str| {
        files.submodule(folder).is_some() && files.list(folder).is_ok_and(|found| found.is_empty())
    };
    let absent = Cause::NotInSource { what, path: path.to_owned() };
    match folders.find(is_emptied) {
        Some(submodule) => Cause::Refused(format!(
            "{absent}: the submodule {submodule} is empty unless it is checked out and the source has `recurseSubmodules`"
        )),
        None => absent,
    }
}

impl Origin {
    pub fn working_tree() -> Self {
        Self::Local(StandIn::Inside(".".to_owned()))
    }
}
