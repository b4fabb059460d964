//! A diff in each format.

mod fit;
mod grouped;
mod html;
mod json;
mod lines;
mod markdown;
mod plain;
mod structural;
mod summary;
mod unified;

use std::collections::BTreeSet;

use careen_review::diff::{Diff, HazardKind, Status};
use indexmap::IndexMap;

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

/// Whether the format called `name` says which edited files caused each change.
pub fn prints_causes(name: &str) -> bool {
    matches!(name, "human" | "json" | "yaml" | "markdown" | "html")
}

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
    /// What the change is compared with, such as `origin/main`.
    pub base: Option<String>,
}

/// What a change does to one cluster.
pub struct ClusterDiff {
    /// The cluster's name, or `None` if it is the only one.
    pub name: Option<String>,
    /// Its entry folder, from the repository's root.
    pub entry: String,
    /// Whether the cluster itself is new or gone.
    pub status: Status,
    /// Its changes, hazards and failures.
    pub diff: Diff,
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

    /// The sorts of hazard that any cluster has. A gate fails if it denies one of them.
    pub fn hazard_kinds(&self) -> BTreeSet<HazardKind> {
        self.clusters.iter().flat_map(|cluster| &cluster.diff.hazards).map(|hazard| hazard.kind).collect()
    }

    /// The report's own notes, then those of the clusters, each once.
    pub fn all_notes(&self) -> Vec<String> {
        let mut clusters_by_note = IndexMap::<&str, Vec<&str>>::new();
        for cluster in &self.clusters {
            for note in &cluster.diff.notes {
                clusters_by_note.entry(note).or_default().extend(cluster.name.as_deref());
            }
        }
        let mut notes = self.notes.clone();
        for (note, clusters) in clusters_by_note {
            notes.push(match &clusters[..] {
                [] => note.to_owned(),
                [only] => format!("cluster {only}: {note}"),
                all if all.len() == self.clusters.len() => format!("every cluster: {note}"),
                several => format!("clusters {}: {note}", several.join(", ")),
            });
        }
        notes
    }
}
