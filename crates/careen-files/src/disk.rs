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

use crate::git::IgnoreRules;
use crate::host::{list_folder, read_file};
use crate::tree::{confined, kind_in};
use crate::{Contents, Entry, Error, Files, Kind, Memo};

/// Files up to this size are kept, since a component or a base is read by many builds.
const SMALL_FILE_BYTES: usize = 16 << 10;

pub struct Disk {
    root: PathBuf,
    hides_ignored: bool,
    listings: Memo<String, Result<Listing, Error>>,
    small_files: Mutex<HashMap<String, Contents>>,
}

#[derive(Clone)]
struct Listing {
    entries: Arc<[Entry]>,
    /// What the folders in it inherit, if git's rules hold there.
    rules: Option<Arc<IgnoreRules>>,
}

impl Disk {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            hides_ignored: false,
            listings: Memo::default(),
            small_files: Mutex::default(),
        }
    }

    /// Without what git ignores, in each checkout at or under `root`. A tracked file is never ignored.
    pub fn without_ignored(root: impl Into<PathBuf>) -> Self {
        Self { hides_ignored: true, ..Self::new(root) }
    }

    /// `folder` is a clean path.
    fn listing(&self, folder: &str) -> Result<Listing, Error> {
        self.listings.get_or_make(folder, || match self.kind(folder)? {
            Some(Kind::Folder) => self.read_folder(folder),
            Some(Kind::File) => Err(Error::NotFolder(folder.to_owned())),
            None => Err(Error::NotFound(folder.to_owned())),
        })
    }

    fn read_folder(&self, folder: &str) -> Result<Listing, Error> {
        let place = self.root.join(folder);
        let mut entries = list_folder(&place, |_| None).map_err(|error| Error::from_io(folder, &error))?;
        let mut rules = None;
        if self.hides_ignored {
            let above = if folder == "." { None } else { self.listing(&path::dir(folder))?.rules };
            rules = IgnoreRules::of(&place, &entries, above.as_deref());
        }
        entries.retain(|entry| entry.name != ".git");
        if let Some(rules) = &rules {
            entries = rules.filter(entries)?;
        }
        Ok(Listing { entries: entries.into(), rules: rules.map(Arc::new) })
    }
}

impl std::fmt::Debug for Disk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Disk").field("root", &self.root).finish_non_exhaustive()
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        let small_files = || self.small_files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = small_files().get(path) {
            return Ok(Arc::clone(kept));
        }
        match self.kind(path)? {
            Some(Kind::File) => {
                let contents = read_file(&self.root.join(&*confined(path)?), path)?;
                if contents.len() <= SMALL_FILE_BYTES {
                    small_files().insert(path.to_owned(), Arc::clone(&contents));
                }
                Ok(contents)
            }
            Some(Kind::Folder) => Err(Error::IsFolder(path.to_owned())),
            None => Err(Error::NotFound(path.to_owned())),
        }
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
        Ok(self.listing(&confined(folder)?)?.entries)
    }
}
