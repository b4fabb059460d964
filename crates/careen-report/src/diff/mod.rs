//! A diff in each format.

mod html;
mod json;
mod lines;
mod markdown;
mod plain;
mod structural;
mod summary;
mod unified;

use careen_review::diff::{Change, Diff, Status};

pub use self::html::html;
pub use self::json::{json, yaml};
pub use self::markdown::markdown;
pub use self::plain::{brief, gitea, github, gitlab, human, unified};
use crate::Format;

/// A function that writes a diff in one format. No change gives no text, apart from JSON's empty lists and an
/// HTML page that says so.
pub type Writer = fn(&Report, Style) -> String;

/// Every format of a diff. The first is the default.
pub const FORMATS: &[Format<Writer>] = &[
    Format { name: "human", about: "Each changed field, by its path", write: human },
    Format { name: "diff", about: "A unified diff of each object", write: unified },
    Format { name: "github", about: "Each changed field, for a `diff` fence on GitHub", write: github },
    Format { name: "gitlab", about: "The same for GitLab", write: gitlab },
    Format { name: "gitea", about: "The same for Gitea", write: gitea },
    Format { name: "brief", about: "A line for each object", write: brief },
    Format { name: "json", about: "Each changed object, before and after", write: json },
    Format { name: "yaml", about: "The same in YAML", write: yaml },
    Format { name: "markdown", about: "A pull request comment", write: markdown },
    Format { name: "html", about: "One page that needs nothing else", write: html },
];

/// The choices that a user has in how a diff is written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// How many unchanged lines stand around a change.
    pub context: usize,
    /// The size that Markdown and the plain text formats are cut to. `None` is no limit, except that Markdown
    /// fits a comment on GitHub.
    pub limit_bytes: Option<usize>,
    /// Whether the plain text formats have a terminal's colours.
    pub colour: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { context: 3, limit_bytes: None, colour: false }
    }
}

/// What a change does to each cluster of a repository.
pub struct Report {
    /// One diff for each cluster.
    pub clusters: Vec<ClusterDiff>,
    /// What else the reader should know, such as an edit to careen.toml.
    pub notes: Vec<String>,
}

/// What a change does to one cluster.
pub struct ClusterDiff {
    /// The cluster's name, or `None` if it is the only one.
    pub name: Option<String>,
    /// Whether the cluster itself is new or gone.
    pub status: Status,
    /// Its changes, hazards and failures.
    pub diff: Diff,
}

impl ClusterDiff {
    /// What goes before a name, to say which cluster it is in.
    fn place(&self) -> String {
        self.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default()
    }
}

impl Report {
    /// Whether no cluster has anything to report.
    pub fn is_empty(&self) -> bool {
        self.clusters.iter().all(|cluster| cluster.diff.is_empty())
    }

    /// Whether any cluster has a failure that the change brings about.
    pub fn has_failed(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.diff.has_failed())
    }

    /// The report's own notes, then each cluster's.
    pub fn all_notes(&self) -> Vec<String> {
        let mut notes = self.notes.clone();
        for cluster in &self.clusters {
            let place = cluster.name.as_ref().map(|name| format!("cluster {name}: ")).unwrap_or_default();
            notes.extend(cluster.diff.notes.iter().map(|note| format!("{place}{note}")));
        }
        notes
    }
}

/// `caused by a.yaml, b.yaml`, if the edited files are known.
fn causes(change: &Change) -> Option<String> {
    if change.causes.is_empty() {
        return None;
    }
    let files: Vec<&str> = change.causes.iter().map(String::as_str).collect();
    Some(format!("caused by {}", files.join(", ")))
}

/// An object's `lines`, with its causes before the blank line that ends them. Formats that mirror another
/// tool's do without.
fn with_causes(change: &Change, mut lines: Vec<lines::Line>) -> Vec<lines::Line> {
    if let Some(causes) = causes(change) {
        lines.insert(lines.len().saturating_sub(1), lines::Line::Same(format!("  {causes}")));
    }
    lines
}

/// Each producer's changes that have an effect, and then each one's that have none.
fn by_parent(diff: &Diff) -> impl Iterator<Item = &[Change]> {
    diff.changes.chunk_by(|a, b| a.parent == b.parent && a.has_effect() == b.has_effect())
}

/// `web-1.1.0 → web-1.2.0`, if a release's chart changes.
fn chart_change(changes: &[Change]) -> Option<String> {
    let old = changes
        .iter()
        .filter(|change| change.moved_from.is_none())
        .find_map(|change| change.old_chart.as_ref())?;
    let new = changes.iter().find_map(|change| change.new_chart.as_ref()).filter(|new| *new != old)?;
    Some(format!("{old} → {new}"))
}
