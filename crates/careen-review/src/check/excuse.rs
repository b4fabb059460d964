//! Findings that a team has chosen to live with.

use std::str::FromStr;

use careen_cluster::{Key, Location};
use globset::{Glob, GlobMatcher};

use super::{Code, Finding};

/// A glob over the text that reports print. `*` crosses `/`.
#[derive(Debug, Clone)]
pub struct Pattern(GlobMatcher);

impl Pattern {
    /// Whether it matches all of `text`.
    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// The glob as it was written.
    pub fn as_str(&self) -> &str {
        self.0.glob().glob()
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let glob = Glob::new(text).map_err(|error| format!("`{text}` is no glob: {}", error.kind()))?;
        // `Glob::compile_matcher` panics on a glob that is too large or too deep, where a set gives an error.
        globset::GlobSet::new([&glob]).map_err(|_| "a glob is too large".to_owned())?;
        Ok(Self(glob.compile_matcher()))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Pattern {}

/// One `[[allow]]` table. It excuses each finding that has its code and matches all of its patterns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excuse {
    /// The sort of finding.
    pub code: Code,
    /// The cluster's name or entry folder.
    pub cluster: Option<Pattern>,
    /// The producer, as `Kind namespace/name`.
    pub producer: Option<Pattern>,
    /// The object, as `Kind namespace/name`.
    pub object: Option<Pattern>,
    /// The field of that object, as `.spec.replicas`. It is no glob, since brackets are part of such paths.
    pub field: Option<String>,
    /// The file that the finding points at, or the template that printed its object.
    pub file: Option<Pattern>,
    /// Why the finding is accepted.
    pub reason: String,
    /// Where the table is written.
    pub location: Location,
}

impl Excuse {
    /// Whether it is for the cluster with this entry folder. A cluster is called by that or by its last step.
    pub fn is_for_cluster(&self, entry: &str) -> bool {
        self.cluster
            .as_ref()
            .is_none_or(|own| own.matches(entry) || own.matches(careen_go::path::base(entry)))
    }

    pub(super) fn is_for_producer(&self, producer: Option<&Key>) -> bool {
        self.producer.as_ref().is_none_or(|own| producer.is_some_and(|key| own.matches(&key.to_string())))
    }

    /// Whether it excuses `finding`, if that lies in the right file.
    pub(super) fn may_cover(&self, producer: Option<&Key>, finding: &Finding) -> bool {
        let is_for_object = |own: &Pattern| finding.object.as_ref().is_some_and(|object| own.matches(object));
        self.code == finding.code
            && self.object.as_ref().is_none_or(is_for_object)
            && self.field.as_ref().is_none_or(|own| *own == finding.field.to_string())
            && self.is_for_producer(producer)
    }

    pub(super) fn is_for_file_of(&self, finding: &Finding) -> bool {
        let Some(own) = &self.file else { return true };
        let is_at = |place: &Location| own.matches(&place.file) || own.matches(&place.to_string());
        finding.location.as_ref().is_some_and(is_at)
            || finding.written_in.as_ref().is_some_and(|file| own.matches(file))
    }

    /// The warning for an excuse that no finding needs.
    pub fn unused(&self) -> Finding {
        let mut terms = vec![format!("code `{}`", self.code.name())];
        let patterns = [
            ("cluster", &self.cluster),
            ("producer", &self.producer),
            ("object", &self.object),
            ("file", &self.file),
        ];
        for (key, pattern) in patterns {
            terms.extend(pattern.as_ref().map(|pattern| format!("{key} `{}`", pattern.as_str())));
        }
        terms.extend(self.field.as_ref().map(|field| format!("field `{field}`")));
        let message = format!("no finding matches the [[allow]] with {}", terms.join(", "));
        Finding::new(Code::UnusedAllow, message).at(Some(self.location.clone()))
    }
}
