//! The interface through which every engine reads files.

use std::sync::Arc;

use careen_limits::Exceeded;

/// A file's bytes, cheap to clone.
pub type Contents = Arc<Vec<u8>>;

/// A read-only tree of files.
///
/// Paths are slash-separated text. In a confined tree they are relative to its root, which is `.`,
/// and one that is absolute or climbs out is refused. [`Host`](crate::Host) alone is not confined.
pub trait Files: Send + Sync {
    fn read(&self, path: &str) -> Result<Contents, Error>;

    /// What is at `path`, or `None` where nothing is.
    fn kind(&self, path: &str) -> Result<Option<Kind>, Error>;

    /// A folder's entries, in bytewise order of their names.
    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error>;

    /// Whether the folder is a git submodule.
    fn submodule(&self, _folder: &str) -> Option<Submodule> {
        None
    }

    /// What the folder's listing leaves out for being links. [`FollowingLinks`](crate::FollowingLinks) shows those.
    fn links(&self, _folder: &str) -> Vec<Link> {
        Vec::new()
    }

    /// The path of every file at any depth under `folder`.
    fn files_under(&self, folder: &str) -> Result<Vec<String>, Error> {
        let mut files = Vec::new();
        for entry in self.list(folder)?.iter() {
            let path = careen_go::path::join(folder, &entry.name);
            match entry.kind {
                Kind::File => files.push(path),
                Kind::Folder => files.extend(self.files_under(&path)?),
            }
        }
        Ok(files)
    }

    /// The one spelling of an existing path, with links resolved, for comparing locations.
    fn real_path(&self, path: &str) -> Result<String, Error> {
        match self.kind(path)? {
            Some(_) => Ok(careen_go::path::clean(path).into_owned()),
            None => Err(Error::NotFound(path.to_owned())),
        }
    }

    /// As [`Self::real_path`] for a clean `path`, where `_known` is a real path that may spare some work.
    fn real_path_from(&self, _known: &str, path: &str) -> Result<String, Error> {
        self.real_path(path)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    File,
    Folder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Submodule {
    Present,
    NotCheckedOut,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
}

/// A symbolic link, or a folder that has nothing but links.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Its name in its folder.
    pub name: String,
    /// The path that it holds. `None` for such a folder.
    pub target: Option<String>,
}

/// Each variant carries the path that was asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}: no such file or directory")]
    NotFound(String),
    #[error("{0}: is a directory")]
    IsFolder(String),
    #[error("{0}: not a directory")]
    NotFolder(String),
    #[error("{0}: is outside the source root")]
    Outside(String),
    #[error("{path}: {why}")]
    TooLarge { path: String, why: Exceeded },
    #[error("{path}: {reason}")]
    Unreadable { path: String, reason: String },
    /// Holds the message of a resolver, which names the address.
    #[error("{0}")]
    NotFetched(String),
    /// The checkout does not show what a commit holds here. A search of a whole tree passes over it.
    #[error("{path}: {reason}")]
    Unknown { path: String, reason: String },
}

impl Error {
    pub(crate) fn not_checked_out(submodule: &str) -> Self {
        let reason = "this submodule is not checked out; run `git submodule update --init --recursive`";
        Self::Unknown { path: submodule.to_owned(), reason: reason.to_owned() }
    }

    pub(crate) fn from_io(path: &str, error: &std::io::Error) -> Self {
        let path = path.to_owned();
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::NotFound(path),
            std::io::ErrorKind::IsADirectory => Self::IsFolder(path),
            std::io::ErrorKind::NotADirectory => Self::NotFolder(path),
            _ => Self::Unreadable { path, reason: error.to_string() },
        }
    }
}

/// `path`, cleaned, if it stays inside a confined tree.
pub(crate) fn confined(path: &str) -> Result<std::borrow::Cow<'_, str>, Error> {
    let cleaned = careen_go::path::clean(path);
    if cleaned.starts_with('/') || cleaned == ".." || cleaned.starts_with("../") {
        return Err(Error::Outside(path.to_owned()));
    }
    Ok(cleaned)
}

/// The kind of the entry called `name` in a sorted listing.
pub(crate) fn kind_in(listing: &[Entry], name: &str) -> Option<Kind> {
    listing.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| listing[index].kind)
}
