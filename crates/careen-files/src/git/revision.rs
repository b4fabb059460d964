//! The commit that a working tree is, or would become.
//!
//! `git status` would say, but it runs the filters that a repository's attributes choose.

use std::collections::BTreeMap;
use std::path::Path;

use careen_go::path;
use gix_index::entry::{Flags, Stat, stat};
use sha1::{Digest, Sha1};

use super::{Commit, GitFolder, command, run};
use crate::{Disk, Files, Kind};

/// The id of `HEAD` if the checkout at `root` has nothing to commit. Otherwise 40 hex digits that are made
/// of that id and of the changes. `None` where git has no commit there.
pub fn working_revision(root: &Path) -> Option<String> {
    let head = run(command(root).args(["rev-parse", "--verify", "HEAD"])).ok()?;
    let head = String::from_utf8_lossy(&head).trim().to_owned();
    let mut committed = Commit::open(root, &head).ok()?.ids();
    let (checkout, files) = (GitFolder::of(root)?, Disk::without_ignored(root));
    let index = checkout.index().ok()?;

    let mut changes = BTreeMap::new();
    let mut folders = vec![".".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in files.list(&folder).unwrap_or_default().iter() {
            let path = path::join(&folder, &entry.name);
            let place = root.join(&path);
            let id = match entry.kind {
                Kind::File => {
                    unchanged_id(index, &path, &place).or_else(|| blob_id(index, &files.read(&path).ok()?))
                }
                Kind::Folder if place.join(".git").exists() => working_revision(&place),
                // A submodule that is not checked out is an empty folder.
                Kind::Folder if committed.get(&path).is_some_and(|_| is_empty(&files, &path)) => {
                    committed.get(&path).cloned()
                }
                Kind::Folder => {
                    folders.push(path);
                    continue;
                }
            };
            if committed.remove(&path) != id {
                changes.insert(path, id);
            }
        }
    }
    let deleted = committed.into_keys().filter(|path| !is_outside_sparse_checkout(index, path));
    changes.extend(deleted.map(|path| (path, None)));

    if changes.is_empty() {
        return Some(head);
    }
    let mut digest = Sha1::new_with_prefix(head);
    for (path, id) in changes {
        digest.update(format!("{path}\0{}\0", id.unwrap_or_default()));
    }
    Some(hex::encode(digest.finalize()))
}

fn is_empty(files: &Disk, folder: &str) -> bool {
    files.list(folder).is_ok_and(|entries| entries.is_empty())
}

/// The index's id for a file that has not been touched since it was staged.
fn unchanged_id(index: &gix_index::File, path: &str, place: &Path) -> Option<String> {
    let entry = index.entry_by_path(path.into())?;
    let now = Stat::from_fs(&gix_index::fs::Metadata::from_path_no_follow(place).ok()?).ok()?;
    let options = stat::Options { use_nsec: true, trust_ctime: false, ..stat::Options::default() };
    let is_unchanged = entry.stat.matches(&now, options) && !entry.stat.is_racy(index.timestamp(), options);
    is_unchanged.then(|| entry.id.to_string())
}

fn blob_id(index: &gix_index::File, contents: &[u8]) -> Option<String> {
    let mut hasher = gix_index::hash::hasher(index.object_hash());
    hasher.update(format!("blob {}\0", contents.len()).as_bytes());
    hasher.update(contents);
    Some(hasher.try_finalize().ok()?.to_string())
}

/// A sparse index has one entry for a whole folder that is left out.
fn is_outside_sparse_checkout(index: &gix_index::File, path: &str) -> bool {
    let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
    let mut entries = folders.chain([path]).filter_map(|place| index.entry_by_path(place.into()));
    entries.any(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
}
