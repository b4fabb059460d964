//! A folder on disk that nothing can read outside of.
//!
//! A path exists only if each of its steps is in its parent's listing as a plain file or folder.
//! So links are absent, as they are from Flux's artifacts, and names are case-sensitive on every
//! platform, as they are in the cluster. Listings are kept, so asking what exists costs no call to
//! the system. `.git` is absent too, since in CI its config holds a token.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use careen_go::path;
use foldhash::HashMap;

use crate::host::{list_with_links, place_of, read_file};
use crate::tree::{confined, kind_in};
use crate::{Contents, Entry, Error, Files, Kind, Memo};

/// A file of up to this size is kept from its first read.
const SMALL_FILE_BYTES: usize = 16 << 10;
/// A larger one is kept after this many, which it takes a fleet to reach.
const READS_OF_A_LARGE_FILE: usize = 8;
/// The most bytes of large files that one tree keeps.
const MAX_LARGE_BYTES: usize = 32 << 20;

pub struct Disk {
    root: PathBuf,
    listings: Memo<String, Result<Arc<[Entry]>, Error>>,
    kept_files: KeptFiles,
    /// The links of each folder that has been listed, if it has any.
    links: Mutex<HashMap<String, Vec<crate::Link>>>,
}

impl Disk {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            listings: Memo::default(),
            kept_files: KeptFiles::default(),
            links: Mutex::default(),
        }
    }

    fn read_folder(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let listed = list_with_links(&place_of(&self.root, folder));
        let (mut entries, links) = listed.map_err(|error| Error::from_io(folder, &error))?;
        if !links.is_empty() {
            self.links.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned(), links);
        }
        entries.retain(|entry| entry.name != ".git");
        Ok(entries.into())
    }
}

impl std::fmt::Debug for Disk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Disk").field("root", &self.root).finish_non_exhaustive()
    }
}

impl Files for Disk {
    fn links(&self, folder: &str) -> Vec<crate::Link> {
        drop(self.list(folder));
        self.links.lock().unwrap_or_else(PoisonError::into_inner).get(folder).cloned().unwrap_or_default()
    }

    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.kept_files.get_or_read(self, path, || read_file(&place_of(&self.root, &confined(path)?), path))
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        let path = confined(path)?;
        if path == "." {
            return Ok(Some(Kind::Folder));
        }
        match self.list(&path::dir(&path)) {
            Ok(listing) => Ok(kind_in(&listing, path::base(&path))),
            Err(Error::NotFound(_) | Error::NotFolder(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let folder = &*confined(folder)?;
        self.listings.get_or_make(folder, || match self.kind(folder)? {
            Some(Kind::Folder) => self.read_folder(folder),
            Some(Kind::File) => Err(Error::NotFolder(folder.to_owned())),
            None => Err(Error::NotFound(folder.to_owned())),
        })
    }
}

/// The files that are kept once they have been read, since a component, a base or a chart is read by many builds.
#[derive(Default)]
pub(crate) struct KeptFiles(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    contents: HashMap<String, Contents>,
    /// How often each large file has been read.
    reads: HashMap<String, usize>,
    large_bytes: usize,
}

impl KeptFiles {
    /// `read` is called only if `tree` lists a file at `path`.
    pub(crate) fn get_or_read(
        &self,
        tree: &impl Files,
        path: &str,
        read: impl FnOnce() -> Result<Contents, Error>,
    ) -> Result<Contents, Error> {
        self.get_or(path, || match tree.kind(path)? {
            Some(Kind::File) => read(),
            Some(Kind::Folder) => Err(Error::IsFolder(path.to_owned())),
            None => Err(Error::NotFound(path.to_owned())),
        })
    }

    /// The file at `path`, which `read` gives unless it is kept.
    pub(crate) fn get_or(
        &self,
        path: &str,
        read: impl FnOnce() -> Result<Contents, Error>,
    ) -> Result<Contents, Error> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(contents) = kept().contents.get(path) {
            return Ok(Arc::clone(contents));
        }
        let contents = read()?;
        kept().offer(path, &contents);
        Ok(contents)
    }
}

impl Kept {
    fn offer(&mut self, path: &str, contents: &Contents) {
        if contents.len() > SMALL_FILE_BYTES {
            let reads = self.reads.entry(path.to_owned()).or_default();
            *reads += 1;
            if *reads < READS_OF_A_LARGE_FILE || self.large_bytes + contents.len() > MAX_LARGE_BYTES {
                return;
            }
            self.large_bytes += contents.len();
        }
        self.contents.insert(path.to_owned(), Arc::clone(contents));
    }
}
