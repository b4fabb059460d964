//! Opens the trees that plans describe, each once.

use std::sync::Arc;

use careen_files::git::EmptySubmodules;
use careen_files::source::{Artifact, Content, Request, ResolveError, Revision};
use careen_files::{Files, IgnoreScope, Ignoring, Overlay, Recorded, digest_of, inside};

use super::local::unpacked;
use super::opened::{Opened, Read};
use super::{ExternalReads, Origin, Tree};
use crate::{Cause, Renderer, Repository, StandIn};

/// Opens sources for one render, and notes what that render read.
pub struct Opener<'a> {
    /// The renderer of the run.
    pub renderer: &'a Renderer,
    pub(super) repository: &'a Repository,
    /// What has been read of each tree so far.
    pub reads: Vec<Read>,
    pub(crate) external: ExternalReads,
    /// What the render has warned of so far.
    pub warnings: Vec<String>,
}

impl<'a> Opener<'a> {
    /// An opener that has read nothing yet, where the repository under review has the state `repository`.
    pub fn new(renderer: &'a Renderer, repository: &'a Repository) -> Self {
        Self {
            renderer,
            repository,
            reads: Vec::new(),
            external: ExternalReads::default(),
            warnings: Vec::new(),
        }
    }

    /// The files of `tree`. Whatever is asked of them is recorded.
    pub fn open(&mut self, tree: &Tree) -> Result<Arc<dyn Files>, Cause> {
        let files = self.shared(tree)?;
        // A record that outlives the run must not see a later save.
        let outlives_run = self.renderer.caches.is_some() && tree.is_under_review();
        let record = Arc::new(if outlives_run { Recorded::remembering(files) } else { Recorded::new(files) });
        self.reads.push(Read::new(tree.clone(), Arc::clone(&record)));
        Ok(record)
    }

    /// The state of the repository that is rendered.
    pub fn repository(&self) -> &'a Repository {
        self.repository
    }

    /// Notes that the render has used something that a later run cannot check.
    pub fn note_unrecorded(&mut self) {
        self.external.note_unrecorded();
    }

    /// Whether this run has fetched `request` already.
    pub fn has_fetched(&self, request: &Request) -> bool {
        self.renderer.fetches.at_hand(request).is_ok()
    }

    /// The file at an http or https `url`, or what stands in for it.
    pub fn read_url(&mut self, url: &str) -> Result<careen_files::Contents, Cause> {
        let remote = super::RemoteBases::of(self, false, false);
        let source = careen_files::source::Source::File { url: url.to_owned() };
        let artifact = careen_files::source::Resolver::resolve(&*remote, &source.into());
        remote.record_in(self);
        Ok(artifact?.content.into_file(url)?)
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
        for origin in tree.origins() {
            match origin {
                Origin::Remote(request) => drop(self.fetch(request)?),
                Origin::Local(StandIn::Outside(_)) => self.external.note_unrecorded(),
                _ => {}
            }
        }
        self.kept_for(tree).trees.get_or_make(tree, || self.assemble(tree))
    }

    pub(super) fn fetch(&mut self, request: &Request) -> Result<Artifact, ResolveError> {
        let result = self.renderer.fetches.get(request);
        self.external.note_fetch(request, &result);
        let artifact = result?;
        self.warnings.extend(artifact.warnings.iter().cloned());
        Ok(artifact)
    }

    /// The revision of the source. A digest of its files stands in where it has no commit.
    pub fn revision(&mut self, tree: &Tree) -> Result<Revision, Cause> {
        let digest = match &tree.origin {
            Origin::Remote(request) => return Ok(self.fetch(request)?.revision),
            Origin::Commit { id, .. } => id.clone(),
            Origin::Generated(recipe) if let Some(source) = &recipe.revision_of => {
                return self.revision(source);
            }
            Origin::Local(StandIn::Inside(folder)) if folder == "." => {
                let record = Recorded::new(self.shared(tree)?);
                let revision = self.repository.revision().to_owned();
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
        if tree.has_links {
            files = Arc::new(careen_files::FollowingLinks::new(files));
        }
        if let Some(which) = tree.empty_submodules {
            files = Arc::new(EmptySubmodules::new(files, which));
        }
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
            Some(super::Ignore { rules, scope }) => Arc::new(Ignoring::new(files, rules, *scope)),
            None => files,
        })
    }

    fn content(&mut self, origin: &Origin) -> Result<Arc<dyn Files>, Cause> {
        match origin {
            Origin::Local(stand_in) => self.repository.local.open(stand_in),
            Origin::Commit { id, name } => self.repository.local.commit(id, name),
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
