//! The record of what a render asked of a tree, which decides whether its result stands for another.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::{Contents, Entry, Error, Files, Kind, Memo, Submodule};

/// A tree that notes every question put to it: reads, listings, and paths found or absent.
///
/// Only the questions are kept. The answers are asked for again when two trees are compared, so a
/// render that is never compared pays for no digests.
pub struct Recorded {
    inner: Arc<dyn Files>,
    questions: Mutex<HashSet<Question>>,
    /// What each file held when it was first read, if that is kept.
    first_reads: Option<Memo<String, Result<Contents, Error>>>,
    frozen_bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Question {
    Kind(String),
    Listing(String),
    Contents(String),
}

impl Recorded {
    pub fn new(inner: Arc<dyn Files>) -> Self {
        Self { inner, questions: Mutex::default(), first_reads: None, frozen_bytes: 0 }
    }

    /// A record that also keeps what it reads, so that a file which is saved later cannot pass for what was read.
    pub fn remembering(inner: Arc<dyn Files>) -> Self {
        Self { first_reads: Some(Memo::default()), ..Self::new(inner) }
    }

    /// A copy that has the answers so far in place of the tree, which can then be freed or edited.
    pub fn frozen(&self) -> Self {
        let questions = self.questions();
        let mut answers = Answers::default();
        let mut frozen_bytes = 0;
        for question in &questions {
            let (Question::Kind(path) | Question::Listing(path) | Question::Contents(path)) = question;
            frozen_bytes += 2 * (size_of::<Question>() + path.len());
            match question {
                Question::Kind(_) => {
                    answers.kinds.insert(path.clone(), self.inner.kind(path));
                }
                Question::Listing(_) => {
                    let listing = self.inner.list(path);
                    frozen_bytes += listing.as_ref().map_or(0, |entries| 2 * size_of_val(&**entries));
                    answers.listings.insert(path.clone(), listing);
                }
                Question::Contents(_) => {
                    let contents = self.contents(path);
                    frozen_bytes += contents.as_ref().map_or(0, |contents| contents.len());
                    answers.contents.insert(path.clone(), contents);
                }
            }
        }
        Self {
            questions: Mutex::new(questions.into_iter().collect()),
            frozen_bytes,
            ..Self::new(Arc::new(answers))
        }
    }

    /// Roughly the size of the answers, in a record that [`Self::frozen`] gave.
    pub fn frozen_bytes(&self) -> usize {
        self.frozen_bytes
    }

    fn contents(&self, path: &str) -> Result<Contents, Error> {
        match &self.first_reads {
            Some(first_reads) => first_reads.get_or_make(path, || self.inner.read(path)),
            None => self.inner.read(path),
        }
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
            Question::Contents(path) => self.contents(path) == other.read(path),
        })
    }

    fn note(&self, question: Question) {
        self.questions.lock().unwrap_or_else(PoisonError::into_inner).insert(question);
    }
}

impl Files for Recorded {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        self.note(Question::Contents(path.to_owned()));
        self.contents(path)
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

/// The answers that a tree once gave. It knows no others.
#[derive(Default)]
struct Answers {
    kinds: HashMap<String, Result<Option<Kind>, Error>>,
    listings: HashMap<String, Result<Arc<[Entry]>, Error>>,
    contents: HashMap<String, Result<Contents, Error>>,
}

fn answer_in<T: Clone>(answers: &HashMap<String, Result<T, Error>>, path: &str) -> Result<T, Error> {
    match answers.get(path) {
        Some(answer) => answer.clone(),
        None => Err(Error::Unknown { path: path.to_owned(), reason: "it was never asked for".to_owned() }),
    }
}

impl Files for Answers {
    fn read(&self, path: &str) -> Result<Contents, Error> {
        answer_in(&self.contents, path)
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, Error> {
        answer_in(&self.kinds, path)
    }

    fn list(&self, folder: &str) -> Result<Arc<[Entry]>, Error> {
        answer_in(&self.listings, folder)
    }
}
