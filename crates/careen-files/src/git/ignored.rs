//! The ignore rules that hold in one folder of a checkout.

use std::sync::Arc;

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use crate::Kind;

pub(super) const IGNORE_FILE: &str = ".gitignore";

#[derive(Clone)]
pub(super) struct IgnoreRules {
    case: Case,
    /// The weakest first.
    files: Vec<Arc<RulesFile>>,
    /// Whether a rule matches this folder or one above it. No rule then brings anything in it back.
    is_excluded: bool,
}

struct RulesFile {
    /// How much of a path from the top lies above the file, with its slash.
    prefix_bytes: usize,
    patterns: Search,
}

impl IgnoreRules {
    pub(super) fn new(case: Case) -> Self {
        Self { case, files: Vec::new(), is_excluded: false }
    }

    /// What `folder`, which lies in this one, inherits.
    pub(super) fn within(&self, folder: &str) -> Self {
        Self { is_excluded: self.matches(folder, Kind::Folder), ..self.clone() }
    }

    /// Adds the strongest rules so far.
    pub(super) fn add(&mut self, contents: &[u8], prefix_bytes: usize) {
        let mut patterns = Search::default();
        if patterns.add_patterns_buffer(contents, IGNORE_FILE, None, Default::default()).is_ok() {
            self.files.push(Arc::new(RulesFile { prefix_bytes, patterns }));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// `path` is that of an entry of this folder, from the top of the checkout.
    pub(super) fn matches(&self, path: &str, kind: Kind) -> bool {
        let verdict = |file: &Arc<RulesFile>| {
            let below = path[file.prefix_bytes..].into();
            let found =
                file.patterns.pattern_matching_relative_path(below, Some(kind == Kind::Folder), self.case)?;
            Some(!found.pattern.is_negative())
        };
        self.is_excluded || self.files.iter().rev().find_map(verdict).unwrap_or(false)
    }
}
