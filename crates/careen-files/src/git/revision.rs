//! The commit that a working tree is, or would become.
//!
//! `git status` would say, but it runs the filters that a repository's attributes choose.

use std::collections::BTreeMap;
use std::path::Path;

use careen_go::path;
use sha1::{Digest, Sha1};

use super::{Commit, WorkingTree, command, run};
use crate::{Files, Kind, Submodule};

/// The id of `HEAD` if the checkout at `root` has nothing to commit. Otherwise 40 hex digits that are made
/// of that id and of the changes. `None` where git has no commit there.
pub fn working_revision(root: &Path) -> Option<String> {
    let head = run(command(root).args(["rev-parse", "--verify", "HEAD"])).ok()?;
    let head = String::from_utf8_lossy(&head).trim().to_owned();
    let mut committed = Commit::open(root, &head).ok()?.ids();
    let files = WorkingTree::new(root);

    let mut changes = BTreeMap::new();
    let mut folders = vec![".".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in files.list(&folder).unwrap_or_default().iter() {
            let path = path::join(&folder, &entry.name);
            let id = match entry.kind {
                Kind::File => files.blob_id(&path),
                Kind::Folder => match files.submodule(&path) {
                    Some(Submodule::Present) => working_revision(&root.join(&path)),
                    Some(Submodule::NotCheckedOut) => committed.get(&path).cloned(),
                    None => {
                        folders.push(path);
                        continue;
                    }
                },
            };
            if committed.remove(&path) != id {
                changes.insert(path, id);
            }
        }
    }
    changes.extend(committed.into_keys().map(|deleted| (deleted, None)));

    if changes.is_empty() {
        return Some(head);
    }
    let mut digest = Sha1::new_with_prefix(head);
    for (path, id) in changes {
        digest.update(format!("{path}\0{}\0", id.unwrap_or_default()));
    }
    Some(hex::encode(digest.finalize()))
}
