//! git's index: the tracked files, each with its blob and with how it looked on disk when it was staged.

use std::io::Read;
use std::path::Path;

use gix_index::entry::{Stat, stat};
use gix_index::hash::{Kind as HashKind, ObjectId};
use gix_index::{Entry, File};

use crate::Error;

pub(super) struct Index(File);

/// What a file's size and time say of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freshness {
    Untouched,
    /// They are as they were, but it was staged within a second of its last edit, so git looks at its contents.
    JustStaged,
    Touched,
}

impl Index {
    pub(super) fn read(file: &Path, hash: HashKind) -> Result<Self, Error> {
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = File::at_or_default(file, hash, true, options);
        index
            .map(Self)
            .map_err(|error| Error::Unreadable { path: ".git/index".into(), reason: error.to_string() })
    }

    /// Whether the index in `file` can mark an entry `skip-worktree`. Its usual format has no room for
    /// that, so the header spares most runs from reading the rest.
    pub(super) fn may_skip_files(file: &Path) -> bool {
        let mut header = [0; 8];
        let read = std::fs::File::open(file).and_then(|mut file| file.read_exact(&mut header));
        read.is_ok() && header != *b"DIRC\0\0\0\x02"
    }

    pub(super) fn entry(&self, path: &str) -> Option<&Entry> {
        self.0.entry_by_path(path.into())
    }

    pub(super) fn path_of(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.0)
    }

    /// The entries whose paths start with `prefix`, in order.
    pub(super) fn starting_with(&self, prefix: &[u8]) -> &[Entry] {
        let all = self.0.entries();
        let onwards = &all[all.partition_point(|entry| self.path_of(entry) < prefix)..];
        &onwards[..onwards.partition_point(|entry| self.path_of(entry).starts_with(prefix))]
    }

    pub(super) fn has_anything_under(&self, folder: &str) -> bool {
        !self.starting_with(format!("{folder}/").as_bytes()).is_empty()
    }

    /// Whether it has `path`, or anything under it.
    pub(super) fn tracks(&self, path: &str) -> bool {
        self.0.entry_index_by_path(path.into()).is_ok() || self.has_anything_under(path)
    }

    /// `place` is where the file of `entry` lies on disk.
    pub(super) fn freshness(&self, entry: &Entry, place: &Path) -> Freshness {
        let found = gix_index::fs::Metadata::from_path_no_follow(place).ok();
        let Some(now) = found.and_then(|found| Stat::from_fs(&found).ok()) else { return Freshness::Touched };
        // Some builds of git record whole seconds. A copy of the checkout has other inodes and owners.
        let is_same_time =
            now.mtime.secs == entry.stat.mtime.secs && [0, now.mtime.nsecs].contains(&entry.stat.mtime.nsecs);
        if !is_same_time || now.size != entry.stat.size || entry.stage_raw() != 0 {
            Freshness::Touched
        } else if entry.stat.is_racy(self.0.timestamp(), stat::Options::default()) {
            Freshness::JustStaged
        } else {
            Freshness::Untouched
        }
    }

    /// The id that `contents` have as a blob.
    pub(super) fn id_of(&self, contents: &[u8]) -> Option<ObjectId> {
        let mut hasher = gix_index::hash::hasher(self.0.object_hash());
        hasher.update(format!("blob {}\0", contents.len()).as_bytes());
        hasher.update(contents);
        hasher.try_finalize().ok()
    }
}
