//! A name for the contents of a whole tree.

use careen_go::path;
use sha1::{Digest, Sha1};

use crate::{Files, Kind};

/// 40 hex digits that change when any path or contents do. What cannot be read counts as empty.
pub fn digest_of(files: &dyn Files) -> String {
    let mut digest = Sha1::new();
    let mut folders = vec![".".to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in files.list(&folder).unwrap_or_default().iter() {
            let path = path::join(&folder, &entry.name);
            if entry.kind == Kind::Folder {
                folders.push(path);
                continue;
            }
            let contents = files.read(&path).unwrap_or_default();
            digest.update(format!("{path}\0{}\0", contents.len()));
            digest.update(&*contents);
        }
    }
    hex::encode(digest.finalize())
}
