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

/// No change gives no text, apart from JSON's empty lists and an HTML page that says so.
pub type Writer = fn(&Report, Style) -> String;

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

#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// Unchanged lines around a change.
    pub context: usize,
    /// Markdown and the plain text formats are cut to fit. `None` is no limit, except that Markdown
    /// fits a comment on GitHub.
    pub limit_bytes: Option<usize>,
    pub colour: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { context: 3, limit_bytes: None, colour: false }
    }
}

pub struct Report {
    pub clusters: Vec<ClusterDiff>,
    /// What else the reader should know, such as an edit to careen.toml.
    pub notes: Vec<String>,
}

pub struct ClusterDiff {
    /// `None` if it is the only one.
    pub name: Option<String>,
    /// Whether the cluster itself is new or gone.
    pub status: Status,
    pub diff: Diff,
}

impl ClusterDiff {
    /// What goes before a name, to say which cluster it is in.
    fn place(&self) -> String {
        self.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default()
    }
}

impl Report {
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
    (!change.causes.is_empty())
        .then(|| format!("caused by {}", Vec::from_iter(change.causes.iter().cloned()).join(", ")))
}

/// The causes go before the blank line that ends an object's lines. Formats that mirror another tool's have none.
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
