//! The regular expressions of schemas and rules.

use std::sync::Arc;

use careen_files::Memo;
use careen_go::regexp::{self, Regexp};

/// Compiled on first use. One that does not compile refuses nothing.
#[derive(Default)]
pub(crate) struct Patterns {
    compiled: Memo<String, Option<Arc<Regexp>>>,
    checked: Memo<String, Result<(), regexp::Error>>,
}

impl Patterns {
    pub(crate) fn get(&self, pattern: &str) -> Option<Arc<Regexp>> {
        self.compiled.get_or_make(pattern, || regexp::compile(pattern).ok().map(Arc::new))
    }

    /// Checks only the syntax, which costs far less.
    pub(crate) fn check(&self, pattern: &str) -> Result<(), regexp::Error> {
        self.checked.get_or_make(pattern, || regexp::check(pattern))
    }
}
