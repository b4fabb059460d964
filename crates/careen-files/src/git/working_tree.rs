//! A checkout's files as the commit would hold them that `git add -A` prepares.
//!
//! Each folder is read when it is first asked for, with its rules. The index is read only once something
//! depends on it: a rule has matched, a file needs converting, or the checkout is sparse.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use careen_go::path;
use gix_index::entry::Mode;

use super::GitFolder;
use super::attributes::{ATTRIBUTES_FILE, AttributeRules};
use super::conversion::{Found, as_committed};
use super::ignored::{IGNORE_FILE, IgnoreRules};
use super::index::Freshness;
use super::sparse::{Sparseness, Staged, StagedEntries, staged_in_tree};
use crate::disk::KeptFiles;
use crate::host::{list_with_links, place_of, read_file};
use crate::tree::{confined, kind_in};
use crate::{Contents, Entry, Error, Files, Kind, Memo, Submodule};

/// Like a [`Disk`](crate::Disk) it is confined, and has neither links nor `.git`. It does have the files of
/// the submodules that are checked out, each by its own rules.
pub struct WorkingTree {
    root: PathBuf,
    folders: Memo<String, Result<Arc<Folder>, Error>>,
    kept_files: KeptFiles,
}

/// What git makes of a path in a working tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Tracked,
    Untracked,
    Ignored,
}

struct Folder {
    /// With the folders that have no file in them.
    entries: Arc<[Entry]>,
    /// Without those. It takes a look into each, so it is made only for one who lists this folder.
    listing: OnceLock<Arc<[Entry]>>,
    has_files: OnceLock<bool>,
    /// The symbolic links on disk, whether or not git ignores them.
    links: Vec<crate::Link>,
    /// Those that come from the index.
    staged: StagedEntries,
    submodule: Option<Submodule>,
    /// `None` outside a checkout.
    rules: Option<Rules>,
}

/// What holds in one folder of a checkout.
struct Rules {
    git: Arc<GitFolder>,
    sparseness: Option<Arc<Sparseness>>,
    /// From the top of the checkout.
    folder: String,
    ignored: IgnoreRules,
    attributes: AttributeRules,
}

impl WorkingTree {
    /// `root` is the top of a checkout. Under any other folder, git's rules hold only in the checkouts within.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), folders: Memo::default(), kept_files: KeptFiles::default() }
    }

    /// `path` need not exist.
    pub fn tracking(&self, path: &str, kind: Kind) -> Tracking {
        let parent = path::dir(path);
        let Ok(folder) = self.folder(&parent) else {
            let is_ignored = parent != "." && self.tracking(&parent, Kind::Folder) == Tracking::Ignored;
            return if is_ignored { Tracking::Ignored } else { Tracking::Untracked };
        };
        let Some(rules) = &folder.rules else { return Tracking::Untracked };
        let own = path::join(&rules.folder, path::base(path));
        if rules.git.index().is_ok_and(|index| index.tracks(&own)) {
            Tracking::Tracked
        } else if rules.ignored.matches(&own, kind) {
            Tracking::Ignored
        } else {
            Tracking::Untracked
        }
    }

    /// The paths of the folders in `folder` that git does not ignore, even if they have no file yet.
    pub fn folders_in(&self, folder: &str) -> Result<Vec<String>, Error> {
        let found = self.folder(&confined(folder)?)?;
        let folders = found.entries.iter().filter(|entry| entry.kind == Kind::Folder);
        Ok(folders.map(|entry| path::join(folder, &entry.name)).collect())
    }

    /// The id of the blob that the file at `path` would be. An untouched file is not read.
    pub(super) fn blob_id(&self, path: &str) -> Option<String> {
        let (folder, name) = (self.folder(&path::dir(path)).ok()?, path::base(path));
        if let Some(Staged::File(id)) = folder.staged.get(name) {
            return Some(id.to_string());
        }
        let rules = folder.rules.as_ref()?;
        let index = rules.git.index().ok()?;
        match index.entry(&path::join(&rules.folder, name)) {
            Some(entry) if index.freshness(entry, &place_of(&self.root, path)) == Freshness::Untouched => {
                Some(entry.id.to_string())
            }
            _ => Some(index.id_of(&self.read(path).ok()?)?.to_string()),
        }
    }

    /// `path` is clean.
    fn folder(&self, path: &str) -> Result<Arc<Folder>, Error> {
        self.folders.get_or_make(path, || match self.kind_in_parent(path)? {
            Some(Kind::Folder) => self.read_folder(path).map(Arc::new),
            Some(Kind::File) => Err(Error::NotFolder(path.to_owned())),
            None => Err(Error::NotFound(path.to_owned())),
        })
    }

    fn kind_in_parent(&self, path: &str) -> Result<Option<Kind>, Error> {
        if path == "." {
            return Ok(Some(Kind::Folder));
        }
        match self.folder(&path::dir(path)) {
            Ok(parent) if parent.submodule == Some(Submodule::NotCheckedOut) => {
                Err(Error::not_checked_out(&path::dir(path)))
            }
            Ok(parent) => Ok(kind_in(&parent.entries, path::base(path))),
            Err(Error::NotFound(_) | Error::NotFolder(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A commit has no folder without a file. One that cannot be read counts, so that its reader learns why.
    fn is_committed(&self, path: &str) -> bool {
        if path == "." {
            return true;
        }
        let Ok(folder) = self.folder(path) else { return true };
        *folder.has_files.get_or_init(|| {
            folder.submodule.is_some()
                || folder.entries.iter().any(|entry| entry.kind == Kind::File)
                || folder.entries.iter().any(|entry| self.is_committed(&path::join(path, &entry.name)))
        })
    }

    fn read_folder(&self, path: &str) -> Result<Folder, Error> {
        let (place, name) = (place_of(&self.root, path), path::base(path));
        let parent = if path == "." { None } else { Some(self.folder(&path::dir(path))?) };
        let as_staged = parent.as_ref().and_then(|parent| parent.staged.get(name).copied());
        let mut rules =
            parent.as_ref().and_then(|parent| parent.rules.as_ref()).map(|above| above.within(name));
        let is_untracked = |rules: &Option<Rules>| match rules {
            Some(rules) => rules.git.index().map(|index| !index.has_anything_under(&rules.folder)),
            None => Ok(false),
        };

        let (mut entries, links) = match list_with_links(&place) {
            Ok(listed) => listed,
            Err(error) if error.kind() == ErrorKind::NotFound && as_staged.is_some() => Default::default(),
            // git passes over it too.
            Err(error) if error.kind() == ErrorKind::PermissionDenied && is_untracked(&rules)? => {
                Default::default()
            }
            Err(error) => return Err(Error::from_io(path, &error)),
        };
        let mut submodule = None;
        // `git add` makes a submodule of any checkout within another, unless that has files there already.
        if kind_in(&entries, ".git").is_some()
            && (rules.is_none() || is_untracked(&rules)?)
            && let Some(git) = GitFolder::of(&place)
        {
            submodule = rules.is_some().then_some(Submodule::Present);
            rules = Some(Rules::at_top(git, &place));
        } else if let Some(rules) = rules.as_ref().filter(|_| entries.is_empty())
            && (matches!(as_staged, Some(Staged::Submodule))
                || rules.git.index()?.entry(&rules.folder).is_some_and(|entry| entry.mode == Mode::COMMIT))
        {
            submodule = Some(Submodule::NotCheckedOut);
        }
        entries.retain(|entry| entry.name != ".git");

        let mut staged = StagedEntries::new();
        if let Some(rules) = &mut rules {
            staged = match (as_staged, &rules.sparseness) {
                (Some(Staged::Tree(id)), _) => staged_in_tree(&rules.git, id, path)?,
                (_, Some(sparseness)) => sparseness.staged_in(&rules.git, &rules.folder, &entries)?,
                (_, None) => staged,
            };
            rules.add_own(&place, &entries, &staged);
            entries = with_staged(rules.without_ignored(entries)?, &staged);
        }
        Ok(Folder {
            entries: entries.into(),
            listing: OnceLock::new(),
            has_files: OnceLock::new(),
            links,
            staged,
            submodule,
            rules,
        })
    }

    fn read_file(&self, path: &str) -> Result<Contents, Error> {
        let cleaned = confined(path)?;
        let (folder, name) = (self.folder(&path::dir(&cleaned))?, path::base(&cleaned));
        let place = place_of(&self.root, &cleaned);
        let Some(rules) = &folder.rules else { return read_file(&place, path) };
        if let Some(Staged::File(id)) = folder.staged.get(name) {
            return rules.git.object(*id, path);
        }
        let contents = read_file(&place, path)?;
        let found = Found { place: &place, path: &path::join(&rules.folder, name), shown: path, contents };
        as_committed(found, &rules.attributes, &rules.git)
    }
}

fn with_staged(mut entries: Vec<Entry>, staged: &StagedEntries) -> Vec<Entry> {
    if !staged.is_empty() {
        entries.retain(|entry| !staged.contains_key(&entry.name));
        for (name, staged) in staged {
            entries.extend(staged.kind().map(|kind| Entry { name: name.clone(), kind }));
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
    }
    entries
}

impl Rules {
    /// Like git, this passes over a file of rules that cannot be read.
    fn at_top(git: GitFolder, place: &Path) -> Self {
        let settings = git.settings();
        let read = |file: &Path| read_file(&place.join(file), "").ok();
        let mut ignored = IgnoreRules::new(settings.case);
        for file in settings.users_ignore_file.iter().chain([&git.common().join("info/exclude")]) {
            read(file).inspect(|contents| ignored.add(contents, 0));
        }
        let mut attributes = AttributeRules::new(settings.case, read(&git.common().join("info/attributes")));
        if let Some(contents) = settings.users_attributes_file.as_deref().and_then(read) {
            attributes.add(contents, 0);
        }
        let sparseness = Sparseness::of(&git).map(Arc::new);
        Self { git: Arc::new(git), sparseness, folder: ".".to_owned(), ignored, attributes }
    }

    fn within(&self, name: &str) -> Self {
        let folder = path::join(&self.folder, name);
        Self {
            git: Arc::clone(&self.git),
            sparseness: self.sparseness.clone(),
            ignored: self.ignored.within(&folder),
            attributes: self.attributes.clone(),
            folder,
        }
    }

    /// Adds the folder's own files of rules.
    fn add_own(&mut self, place: &Path, on_disk: &[Entry], staged: &StagedEntries) {
        let read = |name: &str| match (kind_in(on_disk, name), staged.get(name)) {
            (Some(Kind::File), _) => read_file(&place.join(name), name).ok(),
            // They can matter only to files on disk.
            (None, Some(Staged::File(id))) if !on_disk.is_empty() => self.git.object(*id, name).ok(),
            _ => None,
        };
        let prefix_bytes = if self.folder == "." { 0 } else { self.folder.len() + 1 };
        if let Some(contents) = read(IGNORE_FILE) {
            self.ignored.add(&contents, prefix_bytes);
        }
        // git does not look in the index for the attributes of a folder outside the cone.
        let is_left_out = self.git.settings().is_cone && kind_in(on_disk, ATTRIBUTES_FILE).is_none();
        if !is_left_out && let Some(contents) = read(ATTRIBUTES_FILE) {
            self.attributes.add(contents, prefix_bytes);
        }
    }

    /// A tracked file is never ignored.
    fn without_ignored(&self, entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
        if self.ignored.is_empty() {
            return Ok(entries);
        }
        let mut kept = Vec::with_capacity(entries.len());
        for entry in entries {
            let path = path::join(&self.folder, &entry.name);
            if !self.ignored.matches(&path, entry.kind) || self.git.index()?.tracks(&path) {
                kept.push(entry);
            }
        }
        Ok(kept)
    }
}

impl Files for WorkingTree {
    fn links(&self, folder: &str) -> Vec<crate::Link> {
        let Ok(found) = self.folder(folder) else { return Vec::new() };
        let mut links = found.links.clone();
        links.retain(|link| {
            !found.staged.contains_key(&link.name)
                && self.tracking(&path::join(folder, &link.name), Kind::File) != Tracking::Ignored
        });
        for (name, staged) in &found.staged {
            if let (Staged::Link(id), Some(rules)) = (staged, &found.rules) {
                let target =
                    String::from_utf8_lossy(&rules.git.object(*id, name).unwrap_or_default()).into_owned();
                links.push(crate::Link { name: name.clone(), target: Some(target) });
            }
        }
        for entry in found.entries.iter().filter(|entry| entry.kind == Kind::Folder) {
            let inner = path::join(folder, &entry.name);
            if !self.is_committed(&inner) && !self.links(&inner).is_empty() {
                links.push(crate::Link { name: entry.name.clone(), target: None });
            }
        }
        links
    }

    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.kept_files.get_or_read(self, path, || self.read_file(path))
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        let path = confined(path)?;
        Ok(self.kind_in_parent(&path)?.filter(|kind| *kind == Kind::File || self.is_committed(&path)))
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        let path = confined(folder)?;
        let found = self.folder(&path)?;
        if found.submodule == Some(Submodule::NotCheckedOut) {
            return Err(Error::not_checked_out(folder));
        } else if !self.is_committed(&path) {
            return Err(Error::NotFound(folder.to_owned()));
        }
        Ok(Arc::clone(found.listing.get_or_init(|| {
            let is_kept = |entry: &Entry| {
                entry.kind == Kind::File || self.is_committed(&path::join(&path, &entry.name))
            };
            match found.entries.iter().all(is_kept) {
                true => Arc::clone(&found.entries),
                false => found.entries.iter().filter(|entry| is_kept(entry)).cloned().collect(),
            }
        })))
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        self.folder(&confined(folder).ok()?).ok()?.submodule
    }
}
