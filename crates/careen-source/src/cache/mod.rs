//! What was fetched, kept on disk for later runs.
//!
//! `blobs/` holds content under its digest. `notes/` says which blob last answered a question, such
//! as a URL or a tag, under the digest of that question, so no address is written down. A file is
//! made in `drafts/` and renamed into place, and is checked when it is read. So processes share the
//! cache without locks, and whatever is damaged or half written is only a miss.

mod renders;
mod upkeep;

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use careen_files::Contents;
use serde::{Deserialize, Serialize};

pub use self::renders::RenderStore;
pub use self::upkeep::Usage;
use crate::digest::Digest;

const BLOBS: &str = "blobs";
const NOTES: &str = "notes";
const DRAFTS: &str = "drafts";

/// The default one keeps nothing.
#[derive(Debug, Default)]
pub struct Cache {
    root: Option<PathBuf>,
    write_error: OnceLock<io::Error>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub contents: Contents,
    pub digest: Digest,
    pub validators: Validators,
}

/// What lets a server say that a document has not changed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    /// The note's own file name, so that one under another name is not believed.
    question: String,
    blob: String,
    validators: Validators,
}

impl Cache {
    /// Uses a subfolder of `cache_dir`, which is made at the first write.
    pub fn new(cache_dir: &Path) -> Self {
        Self { root: Some(cache_dir.join("sources-v1")), write_error: OnceLock::new() }
    }

    /// The part of `cache_dir` that a [`RenderStore`] uses.
    pub fn of_renders(cache_dir: &Path) -> Self {
        Self { root: Some(cache_dir.join("renders-v1")), write_error: OnceLock::new() }
    }

    /// The first failure to write. Such a failure costs only the caching, so no fetch reports it.
    pub fn write_error(&self) -> Option<&io::Error> {
        self.write_error.get()
    }

    pub(crate) fn blob(&self, digest: &Digest) -> Option<Contents> {
        self.read(BLOBS, digest.hex()).filter(|bytes| digest.matches(bytes)).map(Contents::new)
    }

    pub(crate) fn keep(&self, digest: &Digest, bytes: &[u8]) {
        self.write(BLOBS, digest.hex(), bytes);
    }

    pub(crate) fn recall(&self, key: &[&str]) -> Option<Entry> {
        let question = question(key);
        let note: Note = serde_json::from_slice(&self.read(NOTES, &question)?).ok()?;
        let digest = Digest::parse(&note.blob).ok().filter(|_| note.question == question)?;
        Some(Entry { contents: self.blob(&digest)?, digest, validators: note.validators })
    }

    pub(crate) fn remember(&self, key: &[&str], bytes: Contents, validators: Validators) -> Entry {
        let digest = Digest::of(&bytes);
        self.keep(&digest, &bytes);
        let note = Note { question: question(key), blob: digest.to_string(), validators };
        self.write(NOTES, &note.question, &serde_json::to_vec(&note).unwrap_or_default());
        Entry { contents: bytes, digest, validators: note.validators }
    }

    fn read(&self, folder: &str, name: &str) -> Option<Vec<u8>> {
        let path = self.root.as_ref()?.join(folder).join(name);
        let bytes = std::fs::read(&path).ok()?;
        // A file's age is the time since its last use. In a read-only cache nothing is pruned anyway.
        let _ = filetime::set_file_mtime(&path, filetime::FileTime::now());
        Some(bytes)
    }

    fn write(&self, folder: &str, name: &str, bytes: &[u8]) {
        let Some(root) = &self.root else { return };
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(private_folder(root.join(DRAFTS))?)?;
            draft.write_all(bytes)?;
            draft.persist(private_folder(root.join(folder))?.join(name)).map_err(io::Error::from)
        };
        if let Err(error) = write() {
            self.write_error.get_or_init(|| error);
        }
    }
}

fn question(key: &[&str]) -> String {
    Digest::of(&serde_json::to_vec(key).unwrap_or_default()).hex().to_owned()
}

fn private_folder(path: PathBuf) -> io::Result<PathBuf> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).map(|()| path)
}
