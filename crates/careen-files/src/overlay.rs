//! Trees made of parts of other trees, with nothing copied.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_go::path;

use crate::tree::confined;
use crate::{Contents, Entry, Error, Files, Kind, Submodule};

/// Files and folders of other trees, each shown at a path of this one. Folders that meet are
/// joined, and of two files the later hides the earlier.
#[derive(Default, Clone)]
pub struct Overlay {
    mounts: Vec<Mount>,
}

#[derive(Clone)]
struct Mount {
    files: Arc<dyn Files>,
    from: String,
    at: String,
}

impl Overlay {
    /// Shows `from` of `files` at `at`. Neither path can climb out of its tree.
    #[must_use]
    pub fn with(mut self, files: Arc<dyn Files>, from: &str, at: &str) -> Self {
        self.mounts.push(Mount { files, from: inside(from), at: inside(at) });
        self
    }
}

/// `path` from the root of a confined tree, where a leading `/` or `..` leads to that root.
pub fn inside(path: &str) -> String {
    path::clean(&path::join("/", path)[1..]).into_owned()
}

/// What follows `folder` in `path`, if `path` is that folder or lies under it.
fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    match path.strip_prefix(folder) {
        Some("") => Some(""),
        _ if folder == "." => Some(path),
        rest => rest?.strip_prefix('/'),
    }
}

impl Mount {
    fn source_of(&self, path: &str) -> Option<String> {
        below(&self.at, path).map(|rest| path::join(&self.from, rest))
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        match self.source_of(path) {
            Some(source) => self.files.kind(&source),
            None => Ok(below(path, &self.at).map(|_| Kind::Folder)),
        }
    }
}

impl Files for Overlay {
    fn links(&self, folder: &str) -> Vec<crate::Link> {
        let mut links = Vec::new();
        for mount in self.mounts.iter().rev() {
            if let Some(source) = mount.source_of(folder) {
                links.extend(mount.files.links(&source));
            }
        }
        links
    }

    fn read(&self, path: &str) -> Result<Contents, Error> {
        let cleaned = confined(path)?;
        for mount in self.mounts.iter().rev() {
            match (mount.kind(&cleaned)?, mount.source_of(&cleaned)) {
                (Some(Kind::File), Some(source)) => return mount.files.read(&source),
                (Some(_), _) => return Err(Error::IsFolder(path.to_owned())),
                (None, _) => {}
            }
        }
        Err(Error::NotFound(path.to_owned()))
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        let path = confined(path)?;
        let found = self.mounts.iter().rev().find_map(|mount| mount.kind(&path).transpose()).transpose()?;
        Ok(found.or((path == ".").then_some(Kind::Folder)))
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        match self.kind(folder)? {
            Some(Kind::Folder) => {}
            Some(Kind::File) => return Err(Error::NotFolder(folder.to_owned())),
            None => return Err(Error::NotFound(folder.to_owned())),
        }
        let folder = confined(folder)?;
        let mut entries = BTreeMap::new();
        for mount in &self.mounts {
            if let Some(source) = mount.source_of(&folder) {
                if mount.files.kind(&source)? == Some(Kind::Folder) {
                    entries.extend(
                        mount.files.list(&source)?.iter().map(|entry| (entry.name.clone(), entry.kind)),
                    );
                }
            } else if let Some(name) = below(&folder, &mount.at).and_then(|rest| rest.split('/').next()) {
                entries.extend(mount.kind(&path::join(&folder, name))?.map(|kind| (name.to_owned(), kind)));
            }
        }
        Ok(entries.into_iter().map(|(name, kind)| Entry { name, kind }).collect())
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        let folder = confined(folder).ok()?;
        self.mounts.iter().rev().find_map(|mount| mount.files.submodule(&mount.source_of(&folder)?))
    }
}
