//! A commit's files, read from git's objects as they are asked for.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use careen_limits::Limit;
use sha1::{Digest, Sha1};

use super::{Error, command, run};
use crate::tree::confined;
use crate::{Contents, Entry, Files, Kind, Memory};

/// The plain files of a commit. Links are absent, as they are from Flux's artifacts.
pub struct Commit {
    repository: PathBuf,
    /// A tree in which each file holds the id of its blob.
    blobs: Memory,
    submodules: BTreeMap<String, String>,
    lookalike: Option<Arc<dyn Files>>,
    reader: Mutex<Option<Reader>>,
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
                [_, "commit", id] => _ = submodules.insert(path.to_owned(), id.to_owned()),
                _ => {}
            }
            blobs.admit()?;
        }
        Ok(Self {
            repository: repository.to_owned(),
            blobs,
            submodules,
            lookalike: None,
            reader: Mutex::default(),
        })
    }

    /// Takes a file from `files` where it has the blob's id there. Hashing a file of the working
    /// tree is several times quicker than asking git for it.
    #[must_use]
    pub fn mostly_like(self, files: Arc<dyn Files>) -> Self {
        Self { lookalike: Some(files), ..self }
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

    fn ask_git(&self, id: &[u8]) -> io::Result<Vec<u8>> {
        let mut idle = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        // A reader that fails may be in mid-answer, so only one that succeeds is kept.
        let mut reader = idle.take().map_or_else(|| Reader::start(&self.repository), Ok)?;
        let blob = reader.blob(id)?;
        *idle = Some(reader);
        Ok(blob)
    }
}

impl Files for Commit {
    fn read(&self, path: &str) -> Result<Contents, crate::Error> {
        let id = self.blobs.read(&confined(path)?)?;
        let is_the_blob = |contents: &Contents| {
            let digest = Sha1::new_with_prefix(format!("blob {}\0", contents.len()))
                .chain_update(&**contents)
                .finalize();
            hex::decode(&*id).is_ok_and(|id| id == digest[..])
        };
        match self.lookalike.as_ref().and_then(|files| files.read(path).ok()).filter(is_the_blob) {
            Some(contents) => Ok(contents),
            None => self
                .ask_git(&id)
                .map(Arc::new)
                .map_err(|error| crate::Error::Unreadable { path: path.into(), reason: error.to_string() }),
        }
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, crate::Error> {
        self.blobs.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, crate::Error> {
        self.blobs.list(folder)
    }
}

/// A running `git cat-file --batch`.
struct Reader {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Reader {
    fn start(repository: &Path) -> io::Result<Self> {
        let mut git = command(repository);
        let mut git = git
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { git, answers })
    }

    fn blob(&mut self, id: &[u8]) -> io::Result<Vec<u8>> {
        self.git.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&[id, b"\n"].concat())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have this file's contents"))?;
        Limit::FileBytes.admit(size).map_err(io::Error::other)?;
        let mut blob = vec![0; size + 1];
        self.answers.read_exact(&mut blob)?;
        blob.pop();
        Ok(blob)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.git.kill().and_then(|()| self.git.wait());
    }
}
