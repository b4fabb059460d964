//! The remote bases and files that kustomizations name: mapped to local ones, or fetched with the run's other sources.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_files::source::{
    Artifact, Content, GitReference, Request, ResolveError, Resolver, Revision, Source,
};
use careen_files::{Files, Recorded};

use super::local::read_outside;
use super::{ExternalReads, Fetches, LocalSources, Opener, Origin, Read, Tree};
use crate::{Cause, Secrets, StandIn};

/// What one kustomize build gets its remote bases and files from.
pub(crate) struct RemoteBases {
    fetches: Arc<Fetches>,
    local: Arc<LocalSources>,
    secrets: Arc<Secrets>,
    /// An altered render may name an address that nobody wrote, so it gets only what is at hand.
    is_altered: bool,
    /// Whether a base may come from git. Where a controller forbids that, a file by URL still loads.
    allows_git: bool,
    reads: Mutex<Vec<Read>>,
    external: Mutex<ExternalReads>,
}

impl RemoteBases {
    pub(crate) fn of(sources: &Opener<'_>, is_altered: bool, allows_git: bool) -> Arc<Self> {
        Arc::new(Self {
            fetches: Arc::clone(&sources.renderer.fetches),
            local: Arc::clone(&sources.repository.local),
            secrets: Arc::clone(&sources.renderer.secrets),
            is_altered,
            allows_git,
            reads: Mutex::default(),
            external: Mutex::default(),
        })
    }

    /// Adds what was read and fetched to the record of the render.
    pub(crate) fn record_in(&self, sources: &mut Opener<'_>) {
        sources.reads.append(&mut self.reads.lock().unwrap_or_else(PoisonError::into_inner));
        sources.external.extend(&self.external());
    }

    fn external(&self) -> MutexGuard<'_, ExternalReads> {
        self.external.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The content of `source`, unless it must be fetched.
    fn at_hand(&self, source: &Source) -> Result<Option<Content>, Cause> {
        Ok(Some(match (source, self.local.stand_in(source)) {
            (Source::File { .. }, Some(StandIn::Outside(file))) => Content::File(read_outside(file)?),
            (Source::File { .. }, Some(stand_in)) => match stand_in.in_its_checkout() {
                Some((checkout, path)) => Content::File(self.open(checkout)?.read(path)?),
                None => return Ok(None),
            },
            (Source::Chart { name, version, .. }, Some(stand_in)) => {
                Content::Tree(chart_served_as(self.open(stand_in.clone())?, name, version)?)
            }
            (_, Some(stand_in)) => Content::Tree(self.open(stand_in.clone())?),
            (Source::Git { url, reference, submodules }, None) if self.local.has_remote(url) => {
                // A base's `ref` is a tag if there is one of that name. A branch may have moved, so it is fetched.
                let pinned = match reference {
                    GitReference::Name(name) => {
                        GitReference::Tag(name.trim_start_matches("refs/tags/").into())
                    }
                    other => other.clone(),
                };
                match self.local.history.as_ref().and_then(|history| history.commit(&pinned, *submodules)) {
                    Some(id) => Content::Tree(self.local.commit(&id, reference.name())?),
                    None => return Ok(None),
                }
            }
            (_, None) => return Ok(None),
        }))
    }

    fn open(&self, stand_in: StandIn) -> Result<Arc<dyn Files>, Cause> {
        let record = Arc::new(Recorded::new(self.local.open(&stand_in)?));
        let read = Read::new(Tree::whole(Origin::Local(stand_in)), Arc::clone(&record));
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).push(read);
        Ok(record)
    }
}

impl Resolver for RemoteBases {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        if !self.allows_git && matches!(request.source, Source::Git { .. }) {
            let why = "is a remote base, which the cluster's controller refuses by --no-remote-bases";
            return Err(ResolveError::Broken(format!("{} {why}", request.source)));
        }
        // Substitution can put a secret into `spec.components`, and so into an address.
        if self.secrets.is_in_address(&request.source) {
            return Err(ResolveError::Failed(
                "a remote address holds secret text, so it is not fetched".to_owned(),
            ));
        }
        let unreadable = |cause| ResolveError::Failed(format!("{}: {cause}", request.source));
        if let Some(content) = self.at_hand(&request.source).map_err(unreadable)? {
            self.external().note_unrecorded();
            return Ok(Artifact::new(content, Revision::default()));
        }
        let result = if self.is_altered { self.fetches.at_hand(request) } else { self.fetches.get(request) };
        self.external().note_mapping(&request.source, None);
        self.external().note_fetch(request, &result);
        result
    }
}

/// The files of a stand-in as `helm pull` would unpack the chart that was asked for: in a folder, under that name and version.
fn chart_served_as(files: Arc<dyn Files>, name: &str, version: &str) -> Result<Arc<dyn Files>, Cause> {
    let folder = match &*files.list(".")? {
        [only] if only.kind == careen_files::Kind::Folder => only.name.clone(),
        _ => ".".to_owned(),
    };
    let name = careen_go::path::base(name);
    let file = careen_go::path::join(&folder, "Chart.yaml");
    let mut metadata = super::read_map(&file, &files.read(&file)?)?;
    metadata.insert("name", name);
    if super::dependencies::is_exact(version) {
        metadata.insert("version", version);
    }
    let edits = vec![(file, Arc::new(careen_yaml::to_yaml(&metadata.into()).into_bytes()))];
    let edited = Arc::new(careen_files::Edited { original: files, edits });
    Ok(Arc::new(careen_files::Overlay::default().with(edited, &folder, name)))
}
