//! What a chart's `lookup` finds.
//!
//! A render never asks a cluster. It is given the answers as data, and notes each question, so that the
//! caller can answer the new ones and render again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Mutex, PoisonError};

use careen_yaml::{Text, Value};

/// The arguments of one call of `lookup`. An empty name asks for a list.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lookup {
    pub api_version: Text,
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
}

/// The object or list that each question finds, or the server's error. Any other question finds nothing.
pub type LookupAnswers = BTreeMap<Lookup, Result<Value, String>>;

/// The answers for one render, and the questions that it has asked. Those outlast a failed render.
#[derive(Default)]
pub struct Lookups {
    answers: LookupAnswers,
    asked: Mutex<BTreeSet<Lookup>>,
}

impl Lookups {
    pub fn new(answers: LookupAnswers) -> Self {
        Self { answers, asked: Mutex::default() }
    }

    pub fn asked(&self) -> BTreeSet<Lookup> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn ask(&self, question: Lookup) -> Option<&Result<Value, String>> {
        let answer = self.answers.get(&question);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(question);
        answer
    }
}

/// An answer may be a Secret, so none is shown.
impl fmt::Debug for Lookups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.answers.keys()).finish()
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.namespace.as_str(), self.name.as_str()) {
            ("", "") => write!(f, "any {}", self.kind),
            (namespace, "") => write!(f, "any {} in {namespace}", self.kind),
            ("", name) => write!(f, "{} {name}", self.kind),
            (namespace, name) => write!(f, "{} {namespace}/{name}", self.kind),
        }
    }
}
