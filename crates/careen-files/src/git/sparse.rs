//! What a commit takes from the index, whatever is on disk: the files outside a sparse checkout, and those
//! marked `skip-worktree`.

use std::collections::BTreeMap;

use gix_ignore::Search;
use gix_index::entry::{Flags, Mode};
use gix_index::hash::ObjectId;

use super::GitFolder;
use super::index::Index;
use crate::tree::kind_in;
use crate::{Entry, Error, Kind};

/// What the index has at a name.
#[derive(Clone, Copy)]
pub(super) enum Staged {
    File(ObjectId),
    /// The index has entries under it.
    Folder,
    /// A folder for which a sparse index has one entry.
    Tree(ObjectId),
    Submodule,
    /// A symbolic link, which no listing has.
    Link(ObjectId),
    /// A file of which only the name was added.
    Absent,
}

impl Staged {
    fn of(mode: Mode, id: ObjectId) -> Self {
        match mode {
            Mode::DIR => Self::Tree(id),
            Mode::COMMIT => Self::Submodule,
            Mode::SYMLINK => Self::Link(id),
            _ => Self::File(id),
        }
    }

    pub(super) fn kind(self) -> Option<Kind> {
        match self {
            Self::File(_) => Some(Kind::File),
            Self::Folder | Self::Tree(_) | Self::Submodule => Some(Kind::Folder),
            Self::Link(_) | Self::Absent => None,
        }
    }
}

/// By name.
pub(super) type StagedEntries = BTreeMap<String, Staged>;

pub(super) struct Sparseness {
    /// Those of the paths that are checked out. `None` unless the checkout is sparse.
    patterns: Option<Search>,
}

impl Sparseness {
    /// `None` if the disk says all, which is known without reading the index.
    pub(super) fn of(checkout: &GitFolder) -> Option<Self> {
        let settings = checkout.settings();
        let read_patterns = || {
            let file = checkout.own().join("info/sparse-checkout");
            let mut patterns = Search::default();
            patterns.add_patterns_buffer(&std::fs::read(&file).ok()?, file, None, Default::default()).ok()?;
            Some(patterns)
        };
        let patterns = settings.is_sparse.then(read_patterns).flatten();
        let needs_index =
            patterns.is_some() || !settings.has_links || Index::may_skip_files(&checkout.own().join("index"));
        needs_index.then_some(Self { patterns })
    }

    /// The entries of `folder` that the index decides.
    pub(super) fn staged_in(
        &self,
        checkout: &GitFolder,
        folder: &str,
        on_disk: &[Entry],
    ) -> Result<StagedEntries, Error> {
        let index = checkout.index()?;
        let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
        let mut staged = StagedEntries::new();
        let mut rest = index.starting_with(prefix.as_bytes());
        while let Some(entry) = rest.first() {
            let path = index.path_of(entry);
            let below = &path[prefix.len()..];
            let name_bytes = memchr::memchr(b'/', below).unwrap_or(below.len());
            let name = String::from_utf8_lossy(&below[..name_bytes]).into_owned();
            let is_on_disk = kind_in(on_disk, &name).is_some();
            let mut taken = 1;
            if name_bytes + 1 < below.len() {
                let within = index.starting_with(&path[..=prefix.len() + name_bytes]);
                taken = within.len();
                if !is_on_disk
                    && within.iter().any(|entry| self.skips(checkout, index.path_of(entry), entry, false))
                {
                    staged.insert(name, Staged::Folder);
                }
            } else if entry.mode == Mode::DIR
                || (entry.mode == Mode::SYMLINK && !checkout.settings().has_links)
                || self.skips(checkout, path, entry, is_on_disk)
            {
                let has_no_blob = entry.flags.contains(Flags::INTENT_TO_ADD);
                staged.insert(
                    name,
                    if has_no_blob { Staged::Absent } else { Staged::of(entry.mode, entry.id) },
                );
            }
            rest = &rest[taken.clamp(1, rest.len())..];
        }
        Ok(staged)
    }

    /// Whether `git add -A` leaves `entry` as it is.
    fn skips(&self, checkout: &GitFolder, path: &[u8], entry: &gix_index::Entry, is_on_disk: bool) -> bool {
        let is_marked = entry.flags.contains(Flags::SKIP_WORKTREE);
        let Some(patterns) = &self.patterns else { return is_marked };
        // In a sparse checkout, git takes the mark off a file that it finds on disk.
        if is_marked && !is_on_disk {
            return true;
        }
        // The nearest of the file and its folders that a pattern matches decides.
        let folders = memchr::memrchr_iter(b'/', path).map(|slash| (&path[..slash], true));
        let verdict = [(path, false)].into_iter().chain(folders).find_map(|(place, is_folder)| {
            patterns.pattern_matching_relative_path(place.into(), Some(is_folder), checkout.settings().case)
        });
        verdict.is_none_or(|found| found.pattern.is_negative())
    }
}

/// The entries of the tree `id`. Each is a mode in octal, a space, a name, a zero byte and an id.
pub(super) fn staged_in_tree(
    checkout: &GitFolder,
    id: ObjectId,
    folder: &str,
) -> Result<StagedEntries, Error> {
    let tree = checkout.object(id, folder)?;
    let id_bytes = id.as_slice().len();
    let mut staged = StagedEntries::new();
    let mut rest = &tree[..];
    while let Some(end) = memchr::memchr(0, rest)
        && let Some((id, after)) = rest[end + 1..].split_at_checked(id_bytes)
        && let Some((mode, name)) = String::from_utf8_lossy(&rest[..end]).split_once(' ')
        && let (Ok(mode), Ok(id)) = (u32::from_str_radix(mode, 8), ObjectId::try_from(id))
    {
        staged.insert(name.to_owned(), Staged::of(Mode::from_bits_truncate(mode), id));
        rest = after;
    }
    Ok(staged)
}
