//! The record of what a render asked of a tree, which decides whether its result stands for another.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

use crate::{Contents, Entry, Error, Files, Kind, Submodule};

/// A tree that notes every question put to it: reads, listings, and paths found or absent.
///
/// Only the questions are kept. The answers are asked for again when two trees are compared, so a
/// render that is never compared pays for no digests.
pub struct Recorded {
    inner: Arc<dyn Files>,
    questions: Mutex<HashSet<Question>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Question {
    Kind(String),
    Listing(String),
    Contents(String),
}

impl Recorded {
    pub fn new(inner: Arc<dyn Files>) -> Self {
        Self { inner, questions: Mutex::default() }
    }

    /// The questions so far, sorted.
    pub fn questions(&self) -> Vec<Question> {
        let mut all =
            Vec::from_iter(self.questions.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned());
        all.sort_unstable();
        all
    }

    /// Whether `other` gives the same answer to every question so far.
    pub fn holds_in(&self, other: &dyn Files) -> bool {
        self.questions().iter().all(|question| match question {
            Question::Kind(path) => self.inner.kind(path) == other.kind(path),
            Question::Listing(folder) => self.inner.list(folder) == other.list(folder),
            Question::Contents(path) => self.inner.read(path) == other.read(path),
        })
    }

    fn note(&self, question: Question) {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).insert(question);
    }
}

impl Files for Recorded {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.note(Question::Contents(path.to_owned()));
        self.inner.read(path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        self.note(Question::Kind(path.to_owned()));
        self.inner.kind(path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        self.note(Question::Listing(folder.to_owned()));
        self.inner.list(folder)
    }

    fn submodule(&self, folder: &str) -> Option<Submodule> {
        self.note(Question::Kind(folder.to_owned()));
        self.inner.submodule(folder)
    }

    fn real_path(&self, path: &str) -> Result<String, Error> {
        self.note(Question::Kind(path.to_owned()));
        self.inner.real_path(path)
    }
}
