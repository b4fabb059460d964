//! The sources that need no fetch: the repository itself, and the folders and archives that stand in for others.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use careen_files::source::Source;
use careen_files::{Address, ArchiveLimits, Contents, Disk, Files, Host, Kind, Overlay, unpack};
use foldhash::HashMap;

use super::History;
use crate::{Cause, StandIn};

/// The sources that need no fetch, in one state of a repository.
#[derive(Clone)]
pub struct LocalSources {
    files: Arc<dyn Files>,
    /// The repository's own URLs.
    pub(crate) remotes: Vec<Address>,
    /// Its other branches, tags and commits.
    pub history: Option<Arc<dyn History>>,
    /// The files of other checkouts, by their tops.
    pub(crate) checkouts: BTreeMap<PathBuf, Arc<dyn Files>>,
    /// By the last step of the URL, on which all its spellings agree.
    mappings: HashMap<String, Vec<Mapping>>,
}

#[derive(Clone)]
struct Mapping {
    url: String,
    stand_in: StandIn,
    is_used: Arc<AtomicBool>,
}

impl LocalSources {
    pub(crate) fn new(files: Arc<dyn Files>) -> Self {
        Self {
            files,
            remotes: Vec::new(),
            history: None,
            checkouts: BTreeMap::new(),
            mappings: HashMap::default(),
        }
    }

    pub(crate) fn map(&mut self, url: String, stand_in: StandIn) {
        let namesakes = self.mappings.entry(Address::name_in(&url)).or_default();
        namesakes.insert(0, Mapping { url, stand_in, is_used: Arc::default() });
    }

    /// The stand-in for `source`, if it has one. A key that is spelt as the source is wins over any other.
    pub fn stand_in(&self, source: &Source) -> Option<&StandIn> {
        if self.mappings.is_empty() {
            return None;
        }
        let url = source.url();
        let namesakes = self.mappings.get(&Address::name_in(&url))?;
        let found =
            namesakes.iter().find(|mapping| mapping.url.trim_end_matches('/') == url).or_else(|| {
                let address = Address::new(&url);
                namesakes.iter().find(|mapping| match source {
                    Source::Git { .. } => address.is_same_repository(&Address::new(&mapping.url)),
                    _ => address == Address::new(&mapping.url),
                })
            })?;
        found.is_used.store(true, Ordering::Relaxed);
        Some(&found.stand_in)
    }

    /// Whether `source` has a stand-in.
    pub fn has_stand_in(&self, source: &Source) -> bool {
        self.stand_in(source).is_some()
    }

    /// Whether the git repository at `url` is mapped to the root of this one.
    pub fn is_mapped_to_root(&self, url: &str) -> bool {
        let reference = careen_files::source::GitReference::Name(String::new());
        let stand_in = self.stand_in(&Source::Git { url: url.to_owned(), reference, submodules: false });
        matches!(stand_in, Some(StandIn::Inside(folder)) if folder == ".")
    }

    /// The repository's own files.
    pub fn files(&self) -> &Arc<dyn Files> {
        &self.files
    }

    pub(crate) fn unused(&self) -> impl Iterator<Item = &str> {
        let unused =
            self.mappings.values().flatten().filter(|mapping| !mapping.is_used.load(Ordering::Relaxed));
        unused.map(|mapping| &*mapping.url)
    }

    /// Whether `url` is one of the repository's own, in any spelling.
    pub fn has_remote(&self, url: &str) -> bool {
        let address = Address::new(url);
        self.remotes.iter().any(|remote| remote.is_same_repository(&address))
    }

    /// The files of a folder, or of an archive.
    pub(super) fn open(&self, stand_in: &StandIn) -> Result<Arc<dyn Files>, Cause> {
        let (files, path) = match stand_in {
            StandIn::Inside(path) => (Arc::clone(&self.files), path),
            StandIn::InCheckout { top, folder } => match self.checkouts.get(top) {
                Some(files) => (Arc::clone(files), folder),
                None => (Arc::new(Disk::new(top)) as _, folder),
            },
            StandIn::Outside(path) if path.is_dir() => return Ok(Arc::new(Disk::new(path))),
            StandIn::Outside(path) => return unpacked(&path.to_string_lossy(), &read_outside(path)?),
        };
        if path == "." {
            Ok(files)
        } else if files.kind(path)? == Some(Kind::Folder) {
            Ok(Arc::new(Overlay::default().with(files, path, ".")))
        } else {
            unpacked(path, &files.read(path)?)
        }
    }

    pub(super) fn commit(&self, id: &str, name: &str) -> Result<Arc<dyn Files>, Cause> {
        match &self.history {
            Some(history) => Ok(history.files(id)?),
            None => Err(Cause::NotInSource { what: "commit", path: name.to_owned() }),
        }
    }
}

pub(super) fn read_outside(file: &std::path::Path) -> Result<Contents, careen_files::Error> {
    Host.read(&file.to_string_lossy())
}

pub(super) fn unpacked(name: &str, archive: &[u8]) -> Result<Arc<dyn Files>, Cause> {
    Ok(Arc::new(unpack(name, archive, ArchiveLimits::SOURCE)?))
}
