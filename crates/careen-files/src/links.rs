//! A confined tree in which symbolic links work, as long as they stay inside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen_go::path;
use careen_limits::Limit;

use crate::tree::confined;
use crate::{Contents, Entry, Error, Files, Kind, Link, Memo, Submodule};

/// Linux's own limit on the links in one path.
const MAX_LINKS: usize = 40;

/// Shows each link of a tree as what it leads to. One that is absolute or leaves the tree is an error.
pub struct FollowingLinks {
    inner: Arc<dyn Files>,
    /// The links in each real folder.
    links: Memo<String, Arc<[Link]>>,
    listings: Memo<String, Result<Arc<[Entry]>, Error>>,
    /// How many entries have been listed through links. A few links to folders can make a tree without end.
    linked_entries: AtomicUsize,
}

/// What a path comes down to.
struct Resolved {
    /// Its spelling without links.
    path: String,
    kind: Kind,
}

impl FollowingLinks {
    /// `inner`, with its links.
    pub fn new(inner: Arc<dyn Files>) -> Self {
        Self { inner, links: Memo::default(), listings: Memo::default(), linked_entries: AtomicUsize::new(0) }
    }

    fn links_in(&self, folder: &str) -> Arc<[Link]> {
        self.links.get_or_make(folder, || self.inner.links(folder).into())
    }

    /// `None` where nothing is at `asked`, or a link leads nowhere.
    fn resolve(&self, asked: &str) -> Result<Option<Resolved>, Error> {
        let cleaned = confined(asked)?;
        if let Some(kind) = self.inner.kind(&cleaned)? {
            return Ok(Some(Resolved { path: cleaned.into_owned(), kind }));
        }
        let mut reached = Resolved { path: ".".to_owned(), kind: Kind::Folder };
        let mut steps_left = Vec::from_iter(cleaned.rsplit('/').map(str::to_owned));
        let mut followed = 0;
        while let Some(step) = steps_left.pop() {
            if reached.kind == Kind::File {
                return Ok(None);
            }
            let next = path::join(&reached.path, &step);
            confined(&next).map_err(|_| Error::Outside(asked.to_owned()))?;
            if matches!(step.as_str(), "" | "." | "..") {
                reached.path = next;
            } else if let Some(kind) = self.inner.kind(&next)? {
                reached = Resolved { path: next, kind };
            } else {
                match self
                    .links_in(&reached.path)
                    .iter()
                    .find(|link| link.name == step)
                    .map(|link| &link.target)
                {
                    None => return Ok(None),
                    Some(None) => reached.path = next,
                    Some(Some(target)) if target.starts_with('/') => {
                        return Err(Error::Outside(asked.to_owned()));
                    }
                    Some(Some(_)) if followed == MAX_LINKS => {
                        return Err(Error::Unreadable {
                            path: asked.to_owned(),
                            reason: "too many levels of symbolic links".to_owned(),
                        });
                    }
                    Some(Some(target)) => {
                        followed += 1;
                        steps_left.extend(target.rsplit('/').map(str::to_owned));
                    }
                }
            }
        }
        Ok(Some(reached))
    }

    fn read_folder(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let real = match self.resolve(folder)? {
            Some(Resolved { path, kind: Kind::Folder }) => path,
            Some(_) => return Err(Error::NotFolder(folder.to_owned())),
            None => return Err(Error::NotFound(folder.to_owned())),
        };
        let mut listing =
            if self.inner.kind(&real)?.is_some() { self.inner.list(&real)? } else { Arc::default() };
        let links = self.links_in(&real);
        if !links.is_empty() {
            let mut entries = listing.to_vec();
            for link in links.iter() {
                // A link to a folder above it would make a walk go on for ever.
                let is_above = |target: &Resolved| {
                    target.path == "." || std::path::Path::new(&real).starts_with(&target.path)
                };
                if let Some(target) =
                    self.resolve(&path::join(&real, &link.name))?.filter(|target| !is_above(target))
                {
                    entries.push(Entry { name: link.name.clone(), kind: target.kind });
                }
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            listing = entries.into();
        }
        if real != folder {
            let listed = self.linked_entries.fetch_add(listing.len(), Ordering::Relaxed);
            Limit::Files.admit(listed).map_err(|why| Error::TooLarge { path: folder.to_owned(), why })?;
        }
        Ok(listing)
    }
}

impl Files for FollowingLinks {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        match self.inner.read(path) {
            Err(Error::NotFound(_)) => match self.resolve(path)? {
                Some(Resolved { path, kind: Kind::File }) => self.inner.read(&path),
                Some(_) => Err(Error::IsFolder(path.to_owned())),
                None => Err(Error::NotFound(path.to_owned())),
            },
            read => read,
        }
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        Ok(self.resolve(path)?.map(|found| found.kind))
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let folder = &*confined(folder)?;
        self.listings.get_or_make(folder, || self.read_folder(folder))
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        self.inner.submodule(folder)
    }

    fn real_path(&self, path: &str) -> Result<String, Error> {
        self.resolve(path)?.map(|found| found.path).ok_or_else(|| Error::NotFound(path.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    fn tree(links: &[[&str; 2]]) -> FollowingLinks {
        let mut files = Memory::from_iter([("shared/values.yaml", "size: 1"), ("app/Chart.yaml", "")]);
        for [path, target] in links {
            files.insert_link(path, target);
        }
        FollowingLinks::new(Arc::new(files))
    }

    #[test]
    fn links_to_files_and_folders_are_followed() {
        let files = tree(&[
            ["app/values.yaml", "../shared/values.yaml"],
            ["app/charts/common", "../../shared"],
            ["app/top", ".."],
        ]);
        assert_eq!(
            files.files_under("app").unwrap(),
            ["app/Chart.yaml", "app/charts/common/values.yaml", "app/values.yaml"]
        );
        assert_eq!(**files.read("app/charts/common/values.yaml").unwrap(), *b"size: 1");
        assert_eq!(files.real_path("app/top/app/values.yaml").unwrap(), "shared/values.yaml");
    }

    #[test]
    fn a_link_that_leaves_the_tree_or_never_ends_is_an_error() {
        let files = tree(&[
            ["up", "../outside"],
            ["absolute", "/etc/hostname"],
            ["a", "b"],
            ["b", "a"],
            ["dangling", "absent"],
        ]);
        for path in ["up", "absolute"] {
            assert_eq!(files.read(path), Err(Error::Outside(path.to_owned())));
        }
        assert!(matches!(files.read("a"), Err(Error::Unreadable { .. })));
        assert_eq!(files.kind("dangling"), Ok(None));
    }
}
