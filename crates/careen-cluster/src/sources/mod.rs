//! The files that jobs read: those of the repository, of its other commits, and of remote sources.
//!
//! A plan describes the files that it needs as a [`Tree`], which is plain data and can be compared.
//! A render opens it, which happens once however many renders ask.

mod chart;
mod contents;
mod dependencies;
mod external;
mod fetches;
mod groups;
mod history;
mod load;
mod local;
mod open;
mod opened;
mod recipe;
mod remote_bases;
mod threads;
mod verify;

use std::sync::Arc;

use careen_files::git::WhichSubmodules;
use careen_files::source::Request;
use careen_files::{Files, IgnoreScope, inside, without_credentials};
use careen_go::path::join;

pub use self::chart::{ChartPlan, ChartReference, ChartRepository, Package, Packager, VersionSuffix};
pub(crate) use self::contents::Mentions;
pub(crate) use self::external::ExternalReads;
pub use self::fetches::Fetches;
pub(crate) use self::groups::Groups;
pub use self::history::History;
pub use self::load::read_map;
pub use self::local::LocalSources;
pub use self::open::Opener;
pub(crate) use self::opened::LoadedChart;
pub use self::opened::{Opened, Read};
pub use self::recipe::{Recipe, Strategy, Transfer};
pub(crate) use self::remote_bases::RemoteBases;
pub(crate) use self::threads::fetch_each;
pub use self::verify::Verification;
use crate::{Cause, StandIn};

/// Where a source's content comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A folder or archive that is at hand.
    Local(StandIn),
    /// A commit of the repository under review, which no change moves.
    Commit {
        /// The commit's id.
        id: String,
        /// What the source calls it.
        name: String,
    },
    /// What this request fetches.
    Remote(Arc<Request>),
    /// Copies from other sources.
    Generated(Arc<Recipe>),
}

/// An artifact's files.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tree {
    /// Where its content comes from.
    pub origin: Origin,
    /// Which submodules are empty folders.
    pub empty_submodules: Option<WhichSubmodules>,
    /// If there are any, only these folders are kept.
    pub sparse: Vec<String>,
    /// The folders of other trees that are placed in it.
    pub includes: Vec<Include>,
    /// Which of its files are left out. `None` keeps every file.
    pub ignore: Option<Ignore>,
    /// Whether symbolic links work, as far as they stay inside it. Otherwise they are absent.
    pub has_links: bool,
}

/// The rules by which a source leaves files out of its artifact.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Ignore {
    /// The source's own, in the form of a `.gitignore`.
    pub rules: String,
    /// Which other rules apply.
    pub scope: IgnoreScope,
}

/// Another tree's folder, placed in this one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Include {
    /// The other tree.
    pub tree: Tree,
    /// The folder there.
    pub from: String,
    /// Where it is placed.
    pub to: String,
}

impl Tree {
    /// Every file of `origin`.
    pub fn whole(origin: Origin) -> Self {
        Self {
            origin,
            empty_submodules: None,
            sparse: Vec::new(),
            includes: Vec::new(),
            ignore: None,
            has_links: false,
        }
    }

    /// Every file of `origin`, as a checkout has them: with its symbolic links.
    pub fn with_links(origin: Origin) -> Self {
        Self { has_links: true, ..Self::whole(origin) }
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
            ignore: Some(Ignore { rules: String::new(), scope: IgnoreScope::Repository }),
            ..Self::whole(Origin::working_tree())
        }
    }

    /// The origins at the bottom of this tree.
    pub fn origins(&self) -> Vec<&Origin> {
        let mut origins = Vec::new();
        if let Origin::Generated(recipe) = &self.origin {
            for copy in &recipe.copies {
                origins.extend(copy.tree.origins());
            }
            if let Some(tree) = &recipe.revision_of {
                origins.extend(tree.origins());
            }
        } else {
            origins.push(&self.origin);
        }
        for include in &self.includes {
            origins.extend(include.tree.origins());
        }
        origins
    }

    /// What must be fetched before it can be opened.
    pub fn requests(&self) -> Vec<&Arc<Request>> {
        let mut requests = Vec::new();
        for origin in self.origins() {
            if let Origin::Remote(request) = origin {
                requests.push(request);
            }
        }
        requests
    }

    /// The folder that is its root, if that is in the repository under review.
    pub fn folder_in_repository(&self) -> Option<&str> {
        if let Origin::Local(StandIn::Inside(folder)) = &self.origin { Some(folder) } else { None }
    }

    /// Where the repository under review has the file at `path`, or the one that it is a copy of.
    pub(crate) fn path_in_repository(&self, path: &str) -> Option<String> {
        if let Origin::Generated(recipe) = &self.origin {
            let (tree, file) = recipe.source_of(path)?;
            return tree.path_in_repository(&file);
        }
        Some(join(self.folder_in_repository()?, path))
    }

    /// What to call the file at `path`: from the repository's root, if that is where it lies.
    pub fn display_path(&self, path: &str) -> String {
        for include in self.includes.iter().rev() {
            if let Some(rest) = path.strip_prefix(&format!("{}/", inside(&include.to))) {
                return include.tree.display_path(&join(&include.from, rest));
            }
        }
        match &self.origin {
            Origin::Local(stand_in) => join(&stand_in.display_path(), path),
            Origin::Remote(request) => format!("{}//{path}", without_credentials(&request.source.url())),
            Origin::Commit { name, .. } => format!("{name}:{path}"),
            Origin::Generated(recipe) => match recipe.source_of(path) {
                Some((tree, file)) => tree.display_path(&file),
                None => format!("(generated artifact)/{path}"),
            },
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
    /// The root of the repository under review.
    pub fn working_tree() -> Self {
        Self::Local(StandIn::Inside(".".to_owned()))
    }
}
