//! A repository's objects, read by id through one running `git cat-file --batch`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use careen_limits::Limit;

use super::command;
use super::program::NO_FETCHING;
use crate::{Contents, Error};

/// git is started for the first object.
pub(super) struct Objects {
    pub repository: PathBuf,
    may_fetch: bool,
    reader: Mutex<Option<Reader>>,
}

impl Objects {
    pub(super) fn of(repository: &Path) -> Self {
        Self { repository: repository.to_owned(), may_fetch: true, reader: Mutex::default() }
    }

    /// Only those that a partial clone has already.
    pub(super) fn at_hand(repository: &Path) -> Self {
        Self { may_fetch: false, ..Self::of(repository) }
    }

    /// `id` is in hex digits, and `path` is for messages.
    pub(super) fn read(&self, id: &[u8], path: &str) -> Result<Contents, Error> {
        let unreadable =
            |error: io::Error| Error::Unreadable { path: path.into(), reason: error.to_string() };
        let mut idle = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        // A reader that fails may be in mid-answer, so only one that succeeds is kept.
        let mut reader = idle.take().map_or_else(|| Reader::start(self), Ok).map_err(unreadable)?;
        let object = reader.object(id).map_err(unreadable)?;
        *idle = Some(reader);
        Ok(Arc::new(object))
    }
}

struct Reader {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Reader {
    fn start(objects: &Objects) -> io::Result<Self> {
        let mut git = command(&objects.repository);
        if !objects.may_fetch {
            git.envs(NO_FETCHING);
        }
        let mut git = git
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { git, answers })
    }

    fn object(&mut self, id: &[u8]) -> io::Result<Vec<u8>> {
        let withheld = || {
            io::Error::other(
                "git does not give its contents; a partial clone must fetch them, and another user's \
                 checkout must be in `safe.directory`",
            )
        };
        let questions = self.git.stdin.as_mut().ok_or_else(withheld)?;
        questions.write_all(&[id, b"\n"].concat()).map_err(|_| withheld())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let size = size.ok_or_else(withheld)?;
        Limit::FileBytes.admit(size).map_err(io::Error::other)?;
        let mut object = vec![0; size + 1];
        self.answers.read_exact(&mut object)?;
        object.pop();
        Ok(object)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.git.kill().and_then(|()| self.git.wait());
    }
}
