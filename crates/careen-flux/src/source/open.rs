//! Opens the trees that plans describe, each once.

use std::sync::Arc;

use careen_files::source::{Artifact, Content, Request, ResolveError, Revision};
use careen_files::{
    ArchiveLimits, Disk, Files, Host, IgnoreScope, Ignoring, Kind, Memo, Overlay, Recorded, digest_of,
    inside, unpack,
};

use super::chart::Package;
use super::load::Loaded;
use super::{Origin, Tree};
use crate::{Cause, Renderer, Repository, StandIn};

/// What has been opened so far.
#[derive(Default)]
pub(crate) struct Opened {
    trees: Memo<Tree, Result<Arc<dyn Files>, Cause>>,
    pub(super) charts: Memo<Package, Arc<Loaded>>,
}

impl Opened {
    pub(crate) fn forget_failures(&self) {
        self.trees.forget(Result::is_err);
        self.charts.forget(|loaded| loaded.chart.is_err());
    }
}

/// What a render asked of one tree.
#[derive(Clone)]
pub(crate) struct Read {
    pub tree: Tree,
    pub record: Arc<Recorded>,
    /// The repository's revision, if the render used it.
    revision: Option<String>,
}

/// Opens sources for one render, and notes what that render read.
pub(crate) struct Opener<'a> {
    pub renderer: &'a Renderer,
    pub(super) repository: &'a Repository,
    pub reads: Vec<Read>,
    pub warnings: Vec<String>,
}

impl<'a> Opener<'a> {
    pub(crate) fn new(renderer: &'a Renderer, repository: &'a Repository) -> Self {
        Self { renderer, repository, reads: Vec::new(), warnings: Vec::new() }
    }

    pub(crate) fn open(&mut self, tree: &Tree) -> Result<Arc<dyn Files>, Cause> {
        let record = Arc::new(Recorded::new(self.shared(tree)?));
        self.reads.push(Read { tree: tree.clone(), record: Arc::clone(&record), revision: None });
        Ok(record)
    }

    /// Whether a render of another repository would have read the same in this one.
    pub(crate) fn agrees_with(&mut self, reads: &[Read]) -> bool {
        let mut under_review = reads.iter().filter(|read| read.tree.is_under_review());
        under_review.all(|read| {
            self.shared(&read.tree).is_ok_and(|files| read.record.holds_in(&*files))
                && read.revision.as_ref().is_none_or(|used| used == self.repository.revision())
        })
    }

    /// What depends on the repository's files is kept with it. All else serves every revision.
    pub(super) fn kept_for(&self, tree: &Tree) -> &'a Opened {
        if tree.is_under_review() { &self.repository.opened } else { &self.renderer.opened }
    }

    pub(super) fn shared(&mut self, tree: &Tree) -> Result<Arc<dyn Files>, Cause> {
        for request in tree.requests() {
            self.fetch(request)?;
        }
        self.kept_for(tree).trees.get_or_make(tree, || self.assemble(tree))
    }

    pub(super) fn fetch(&mut self, request: &Request) -> Result<Artifact, ResolveError> {
        let artifact = self.renderer.fetches.get(request)?;
        self.warnings.extend(artifact.warnings.iter().cloned());
        Ok(artifact)
    }

    /// What source-controller calls this state of the source. A digest of its files stands in where it has no commit.
    pub(super) fn revision(&mut self, tree: &Tree) -> Result<Revision, Cause> {
        let digest = match &tree.origin {
            Origin::Remote(request) => return Ok(self.fetch(request)?.revision),
            Origin::Commit { id, .. } => id.clone(),
            Origin::Generated(recipe) if let Some(source) = &recipe.revision_of => {
                return self.revision(source);
            }
            Origin::Local(StandIn::Inside(folder)) if folder == "." => {
                let (record, revision) =
                    (Recorded::new(self.shared(tree)?), self.repository.revision().to_owned());
                self.reads.push(Read {
                    tree: tree.clone(),
                    record: record.into(),
                    revision: Some(revision.clone()),
                });
                revision
            }
            Origin::Local(_) | Origin::Generated(_) => digest_of(&*self.open(tree)?),
        };
        Ok(Revision { name: None, digest: Some(digest) })
    }

    fn assemble(&mut self, tree: &Tree) -> Result<Arc<dyn Files>, Cause> {
        let mut files = self.content(&tree.origin)?;
        if !tree.sparse.is_empty() || !tree.includes.is_empty() {
            let whole = [".".to_owned()];
            let mut overlay = Overlay::default();
            for folder in if tree.sparse.is_empty() { &whole[..] } else { &tree.sparse } {
                overlay = overlay.with(
                    holding(Arc::clone(&files), "sparse checkout folder", folder)?,
                    folder,
                    folder,
                );
            }
            for include in &tree.includes {
                let included = holding(self.shared(&include.tree)?, "included path", &include.from)?;
                overlay = overlay.with(included, &include.from, &include.to);
            }
            files = Arc::new(overlay);
        }
        Ok(match &tree.ignore {
            Some((rules, scope)) => Arc::new(Ignoring::new(files, rules, *scope)),
            None => files,
        })
    }

    fn content(&mut self, origin: &Origin) -> Result<Arc<dyn Files>, Cause> {
        let unpacked = |name: &str, archive: &[u8]| -> Result<Arc<dyn Files>, Cause> {
            Ok(Arc::new(unpack(name, archive, ArchiveLimits::SOURCE)?))
        };
        let own = Arc::clone(&self.repository.files);
        match origin {
            Origin::Local(StandIn::Inside(path)) if path == "." => Ok(own),
            Origin::Local(StandIn::Inside(path)) if own.kind(path)? == Some(Kind::Folder) => {
                Ok(Arc::new(Overlay::default().with(own, path, ".")))
            }
            Origin::Local(StandIn::Inside(path)) => unpacked(path, &own.read(path)?),
            Origin::Local(StandIn::Outside(path)) if path.is_dir() => Ok(Arc::new(Disk::new(path))),
            Origin::Local(StandIn::Outside(path)) => {
                unpacked(&path.to_string_lossy(), &Host.read(&path.to_string_lossy())?)
            }
            Origin::Commit { id, name } => match &self.repository.history {
                Some(history) => Ok(history.files(id)?),
                None => Err(Cause::NotInSource { what: "commit", path: name.clone() }),
            },
            Origin::Remote(request) => match self.fetch(request)?.content {
                Content::Tree(files) => Ok(files),
                Content::File(archive) => unpacked(&request.source.to_string(), &archive),
            },
            Origin::Generated(recipe) => {
                let copied = Arc::new(recipe.follow(|tree| self.shared(tree))?);
                Ok(Arc::new(Ignoring::new(copied, "", IgnoreScope::BuiltIn)))
            }
        }
    }
}

fn holding(files: Arc<dyn Files>, what: &'static str, path: &str) -> Result<Arc<dyn Files>, Cause> {
    match files.kind(&inside(path))? {
        Some(_) => Ok(files),
        None => Err(Cause::NotInSource { what, path: path.to_owned() }),
    }
}
