//! A tree as a clone that does not recurse has it: each submodule is an empty folder.

use std::sync::Arc;

use careen_go::path;

use crate::tree::confined;
use crate::{Contents, Entry, Error, Files, Kind, Memo, Submodule};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum WhichSubmodules {
    All,
    /// Only those that are not checked out, which are an error to look into otherwise.
    Missing,
}

pub struct EmptySubmodules {
    inner: Arc<dyn Files>,
    which: WhichSubmodules,
    /// Whether each folder is an emptied submodule, or lies in one.
    emptied: Memo<String, bool>,
}

impl EmptySubmodules {
    pub fn new(inner: Arc<dyn Files>, which: WhichSubmodules) -> Self {
        Self { inner, which, emptied: Memo::default() }
    }

    fn is_emptied(&self, folder: &str) -> bool {
        let is_own = || match self.inner.submodule(folder) {
            Some(submodule) => self.which == WhichSubmodules::All || submodule == Submodule::NotCheckedOut,
            None => false,
        };
        folder != "." && self.emptied.get_or_make(folder, || self.is_hidden(folder) || is_own())
    }

    /// `path` is clean.
    fn is_hidden(&self, path: &str) -> bool {
        path.rsplit_once('/').is_some_and(|(folder, _)| self.is_emptied(folder))
    }
}

impl Files for EmptySubmodules {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        if self.is_hidden(&confined(path)?) {
            Err(Error::NotFound(path.to_owned()))
        } else {
            self.inner.read(path)
        }
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        if self.is_hidden(&confined(path)?) { Ok(None) } else { self.inner.kind(path) }
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let cleaned = confined(folder)?;
        match self.is_emptied(&cleaned) {
            true if self.is_hidden(&cleaned) => Err(Error::NotFound(folder.to_owned())),
            true => Ok(Arc::default()),
            false => self.inner.list(folder),
        }
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        if self.is_hidden(&path::clean(folder)) { None } else { self.inner.submodule(folder) }
    }
}
