//! Which entries of a folder git ignores: those that a rule matches and that are not tracked.
//!
//! Rules are read with the folder that holds them, and the index only once a rule has matched.

use std::path::Path;
use std::sync::Arc;

use careen_go::path;
use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use super::GitFolder;
use crate::host::read_file;
use crate::tree::kind_in;
use crate::{Entry, Error, Kind};

const RULES_FILE: &str = ".gitignore";

/// The rules that hold in one folder of a checkout.
pub(crate) struct IgnoreRules {
    checkout: Arc<GitFolder>,
    case: Case,
    /// From the top of the checkout.
    folder: String,
    /// Each file of rules, the weakest first.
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
    /// The rules for the folder at `place`, which has `entries`. `None` if it is in no checkout.
    /// `above` are those of its parent. A submodule starts afresh.
    pub(crate) fn of(place: &Path, entries: &[Entry], above: Option<&Self>) -> Option<Self> {
        let own_checkout = kind_in(entries, ".git").and_then(|_| GitFolder::of(place));
        let mut rules = match own_checkout {
            Some(checkout) => Self::at_top(checkout, place),
            None => above?.within(&place.file_name()?.to_string_lossy()),
        };
        if kind_in(entries, RULES_FILE) == Some(Kind::File) {
            rules.add(&place.join(RULES_FILE));
        }
        Some(rules)
    }

    fn at_top(checkout: GitFolder, place: &Path) -> Self {
        let exclude_files = checkout.exclude_files();
        let mut rules = Self {
            case: if checkout.ignores_case() { Case::Fold } else { Case::Sensitive },
            checkout: Arc::new(checkout),
            folder: ".".to_owned(),
            files: Vec::new(),
            is_excluded: false,
        };
        for file in exclude_files {
            rules.add(&place.join(file));
        }
        rules
    }

    fn within(&self, name: &str) -> Self {
        let folder = path::join(&self.folder, name);
        Self {
            checkout: Arc::clone(&self.checkout),
            case: self.case,
            is_excluded: self.matches(&folder, Kind::Folder),
            folder,
            files: self.files.clone(),
        }
    }

    /// Like git, this passes over a file that cannot be read.
    fn add(&mut self, file: &Path) {
        let mut patterns = Search::default();
        if let Ok(contents) = read_file(file, RULES_FILE)
            && patterns.add_patterns_buffer(&contents, RULES_FILE, None, Default::default()).is_ok()
        {
            let prefix_bytes = if self.folder == "." { 0 } else { self.folder.len() + 1 };
            self.files.push(Arc::new(RulesFile { prefix_bytes, patterns }));
        }
    }

    /// `entries` of this folder without the ignored ones.
    pub(crate) fn filter(&self, entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
        if self.files.is_empty() {
            return Ok(entries);
        }
        let mut kept = Vec::with_capacity(entries.len());
        for entry in entries {
            let path = path::join(&self.folder, &entry.name);
            if !self.matches(&path, entry.kind) || self.is_tracked(&path)? {
                kept.push(entry);
            }
        }
        Ok(kept)
    }

    fn matches(&self, path: &str, kind: Kind) -> bool {
        let verdict = |file: &Arc<RulesFile>| {
            let below = path[file.prefix_bytes..].into();
            let found =
                file.patterns.pattern_matching_relative_path(below, Some(kind == Kind::Folder), self.case)?;
            Some(!found.pattern.is_negative())
        };
        self.is_excluded || self.files.iter().rev().find_map(verdict).unwrap_or(false)
    }

    /// Whether the index has `path`, or anything under it.
    fn is_tracked(&self, path: &str) -> Result<bool, Error> {
        let index = self.checkout.index()?;
        Ok(index.entry_index_by_path(path.into()).is_ok()
            || index.prefixed_entries(format!("{path}/").as_str().into()).is_some())
    }
}
