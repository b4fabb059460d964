//! A tree held in memory: an unpacked archive, or files that a caller supplies.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Link;
use careen_go::path;
use careen_limits::{Exceeded, Limit};
use foldhash::HashMap;

use crate::tree::confined;
use crate::{Contents, Entry, Error, Files, Kind};

#[derive(Debug, Clone, Default)]
pub struct Memory {
    files: HashMap<String, Contents>,
    folders: HashMap<String, BTreeMap<String, Kind>>,
    /// What each folder has of links, by name, as in [`Link::target`].
    links: HashMap<String, BTreeMap<String, Option<String>>>,
    order: Vec<String>,
    bytes: usize,
}

impl Memory {
    /// Adds or replaces a file, with the folders above it. A leading `/` or `..` is dropped.
    pub fn insert(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        let path = path::join("/", path).split_off(1);
        self.add_to_listings(&path, Kind::File);
        let contents = contents.into();
        self.bytes += contents.len();
        if self.files.insert(path.clone(), Arc::new(contents)).is_none() {
            self.order.push(path);
        }
    }

    /// Adds a symbolic link, which only [`Files::links`] shows.
    pub fn insert_link(&mut self, path: &str, target: &str) {
        let path = crate::inside(path);
        let (mut child, mut target) = (path.as_str(), Some(target.to_owned()));
        while child != "." {
            let (parent, name) = child.rsplit_once('/').unwrap_or((".", child));
            self.bytes += child.len() + target.as_ref().map_or(0, String::len);
            self.links.entry(parent.to_owned()).or_default().insert(name.to_owned(), target.take());
            child = parent;
        }
    }

    /// Adds a folder, which may stay empty.
    pub(crate) fn insert_folder(&mut self, path: &str) {
        let path = crate::inside(path);
        self.add_to_listings(&path, Kind::Folder);
        self.folders.entry(path).or_default();
    }

    fn add_to_listings(&mut self, mut child: &str, mut kind: Kind) {
        while child != "." {
            let (parent, name) = child.rsplit_once('/').unwrap_or((".", child));
            self.bytes += parent.len();
            let siblings = self.folders.entry(parent.to_owned()).or_default();
            if siblings.insert(name.to_owned(), kind).is_some() {
                break;
            }
            (child, kind) = (parent, Kind::Folder);
        }
    }

    /// The bytes of all that was added, and of the paths of its folders.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// To be asked while filling a tree from a stranger's input. A path can bring thousands of folders.
    pub fn admit(&self) -> Result<(), Exceeded> {
        Limit::Files.admit(self.files.len().max(self.folders.len()).max(self.links.len()))?;
        Limit::SourceBytes.admit(self.bytes)
    }

    /// Every file's path, in the order in which they were added.
    pub fn paths(&self) -> &[String] {
        &self.order
    }
}

impl<P: AsRef<str>, C: Into<Vec<u8>>> FromIterator<(P, C)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        let mut tree = Self::default();
        for (path, contents) in files {
            tree.insert(path.as_ref(), contents);
        }
        tree
    }
}

impl Files for Memory {
    fn links(&self, folder: &str) -> Vec<Link> {
        let mut links = Vec::new();
        for (name, target) in self.links.get(folder).into_iter().flatten() {
            if self.kind(&path::join(folder, name)) == Ok(None) {
                links.push(Link { name: name.clone(), target: target.clone() });
            }
        }
        links
    }

    fn read(&self, path: &str) -> Result<Contents, Error> {
        match self.files.get(&*confined(path)?) {
            Some(contents) => Ok(Arc::clone(contents)),
            None if self.kind(path)?.is_some() => Err(Error::IsFolder(path.to_owned())),
            None => Err(Error::NotFound(path.to_owned())),
        }
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        let path = &*confined(path)?;
        Ok(if self.files.contains_key(path) {
            Some(Kind::File)
        } else {
            (path == "." || self.folders.contains_key(path)).then_some(Kind::Folder)
        })
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        match self.kind(folder)? {
            Some(Kind::Folder) => {
                let entries = self.folders.get(&*confined(folder)?).into_iter().flatten();
                Ok(entries.map(|(name, &kind)| Entry { name: name.clone(), kind }).collect())
            }
            Some(Kind::File) => Err(Error::NotFolder(folder.to_owned())),
            None => Err(Error::NotFound(folder.to_owned())),
        }
    }
}
