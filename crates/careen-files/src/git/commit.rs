//! A commit's files, read from git's objects as they are asked for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha1::{Digest, Sha1};

use super::objects::Objects;
use super::{Error, GitFolder, command, run};
use crate::disk::KeptFiles;
use crate::tree::confined;
use crate::{Contents, Disk, Entry, Files, Kind, Memo, Memory, Submodule};

/// The plain files of a commit. Links are absent, as they are from Flux's artifacts, and a submodule is an
/// empty folder.
pub struct Commit {
    objects: Objects,
    /// A tree in which each file holds the id of its blob.
    blobs: Memory,
    submodules: BTreeMap<String, String>,
    /// The commits of the submodules, by path. `None` if they are left empty.
    nested: Option<Memo<String, Result<Arc<Commit>, crate::Error>>>,
    /// Where this commit lies in the outermost one, for messages.
    shown: String,
    lookalike: Option<Arc<dyn Files>>,
    kept_files: KeptFiles,
}

impl Commit {
    pub fn open(repository: &Path, revision: &str) -> Result<Self, Error> {
        let listing = run(command(repository).args([
            "ls-tree",
            "-r",
            "-z",
            "--full-tree",
            "--end-of-options",
            revision,
        ]))?;
        let (mut blobs, mut submodules) = (Memory::default(), BTreeMap::new());
        for (about, path) in
            String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t'))
        {
            match about.split(' ').collect::<Vec<_>>()[..] {
                [mode, "blob", id] if mode != "120000" => blobs.insert(path, id),
                [_, "blob", id] => blobs.insert_link(path, id),
                [_, "commit", id] => {
                    blobs.insert_folder(path);
                    submodules.insert(path.to_owned(), id.to_owned());
                }
                _ => {}
            }
            blobs.admit()?;
        }
        let objects = Objects::of(repository);
        Ok(Self {
            objects,
            blobs,
            submodules,
            nested: None,
            shown: ".".to_owned(),
            lookalike: None,
            kept_files: KeptFiles::default(),
        })
    }

    /// Takes a file from `files` where it has the blob's id there. Hashing a file of the working
    /// tree is several times quicker than asking git for it.
    #[must_use]
    pub fn mostly_like(self, files: Arc<dyn Files>) -> Self {
        Self { lookalike: Some(files), ..self }
    }

    /// Has the files of each submodule too, from the checkout's copy of it.
    #[must_use]
    pub fn with_submodules(self) -> Self {
        Self { nested: Some(Memo::default()), ..self }
    }

    /// The commit of each submodule, by its path.
    pub fn submodules(&self) -> &BTreeMap<String, String> {
        &self.submodules
    }

    /// The id of each file's blob and of each submodule's commit, by its path.
    pub(super) fn ids(&self) -> BTreeMap<String, String> {
        let mut ids = self.submodules.clone();
        for path in self.blobs.paths() {
            let id = self.blobs.read(path).unwrap_or_default();
            ids.insert(path.clone(), String::from_utf8_lossy(&id).into_owned());
        }
        ids
    }

    /// Where git has the objects of the submodule at `folder`. It keeps those of one that has been removed.
    fn repository_of(&self, folder: &str) -> Option<PathBuf> {
        let place = self.objects.repository.join(folder);
        if place.exists() {
            return place.join(".git").exists().then_some(place);
        }
        let kept = GitFolder::of(&self.objects.repository)?.own().join("modules").join(folder);
        kept.join("HEAD").exists().then_some(kept)
    }

    /// The commit of the submodule that `path` is or lies in, and the path within it.
    fn submodule_at<'p>(&self, path: &'p str) -> Result<Option<(Arc<Self>, &'p str)>, crate::Error> {
        let Some(nested) = self.nested.as_ref().filter(|_| !self.submodules.is_empty()) else {
            return Ok(None);
        };
        let mut ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        let Some((folder, id)) = ends.find_map(|end| self.submodules.get_key_value(&path[..end])) else {
            return Ok(None);
        };
        let commit = nested.get_or_make(folder, || {
            let shown = careen_go::path::join(&self.shown, folder);
            let place = self.repository_of(folder).ok_or_else(|| crate::Error::not_checked_out(&shown))?;
            let commit = Self::open(&place, id).map_err(|error| crate::Error::Unknown {
                reason: format!(
                    "cannot read this submodule's commit {id} ({error}); fetch it with `git -C {shown} fetch origin {id}`"
                ),
                path: shown.clone(),
            })?;
            Ok(Arc::new(Self { shown, ..commit.with_submodules().mostly_like(Arc::new(Disk::new(place))) }))
        })?;
        Ok(Some((commit, path.get(folder.len() + 1..).unwrap_or("."))))
    }
}

impl Files for Commit {
    fn links(&self, folder: &str) -> Vec<crate::Link> {
        if let Ok(Some((submodule, within))) = self.submodule_at(folder) {
            return submodule.links(within);
        }
        let mut links = self.blobs.links(folder);
        for target in links.iter_mut().filter_map(|link| link.target.as_mut()) {
            *target =
                String::from_utf8_lossy(&self.objects.read(target.as_bytes(), folder).unwrap_or_default())
                    .into_owned();
        }
        links
    }

    fn read(&self, path: &str) -> Result<Contents, crate::Error> {
        let cleaned = confined(path)?;
        if let Some((submodule, within)) = self.submodule_at(&cleaned)? {
            return submodule.read(within);
        }
        let id = self.blobs.read(&cleaned)?;
        let is_the_blob = |contents: &Contents| {
            let digest = Sha1::new_with_prefix(format!("blob {}\0", contents.len()))
                .chain_update(&**contents)
                .finalize();
            hex::decode(&*id).is_ok_and(|id| id == digest[..])
        };
        self.kept_files.get_or(&cleaned, || {
            match self.lookalike.as_ref().and_then(|files| files.read(path).ok()).filter(is_the_blob) {
                Some(contents) => Ok(contents),
                None => self.objects.read(&id, path),
            }
        })
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, crate::Error> {
        if let Some(kind) = self.blobs.kind(path)? {
            return Ok(Some(kind));
        }
        match self.submodule_at(&confined(path)?)? {
            Some((submodule, within)) => submodule.kind(within),
            None => Ok(None),
        }
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, crate::Error> {
        match self.submodule_at(&confined(folder)?)? {
            Some((submodule, within)) => submodule.list(within),
            None => self.blobs.list(folder),
        }
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        let folder = confined(folder).ok()?;
        if self.submodules.contains_key(&*folder) {
            let is_present = self.nested.is_some() && self.repository_of(&folder).is_some();
            return Some(if is_present { Submodule::Present } else { Submodule::NotCheckedOut });
        }
        let (submodule, within) = self.submodule_at(&folder).ok()??;
        submodule.submodule(within)
    }
}
