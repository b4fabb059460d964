//! The result of `careen test`, for a person, a program or a CI system.

mod fingerprint;
mod github;
mod gitlab;
mod json;
mod junit;
mod sarif;
mod text;

use std::collections::BTreeMap;

use careen_review::check::{Finding, Ground, Level, Test, Tested};

pub use self::github::github;
pub use self::gitlab::gitlab;
pub use self::json::json;
pub use self::junit::junit;
pub use self::sarif::sarif;
pub use self::text::text;
use crate::Format;

/// The most producers that are named under one cause. Any others are counted.
const MAX_NAMED: usize = 5;

/// A function that writes a test's result in one format.
pub type Writer = fn(&Report) -> String;

/// Every format of a test's result. The first is the default.
pub const FORMATS: &[Format<Writer>] = &[
    Format { name: "text", about: "Each cause once, and a summary", write: text },
    Format { name: "json", about: "Each producer with its findings", write: json },
    Format { name: "junit", about: "A suite for each cluster, and a case for each producer", write: junit },
    Format { name: "github", about: "The text, and annotations for GitHub Actions", write: github },
    Format { name: "sarif", about: "SARIF 2.1.0, for code scanning", write: sarif },
    Format { name: "gitlab", about: "GitLab's Code Quality report", write: gitlab },
];

/// The result of testing each cluster of a repository.
#[derive(Debug, Default)]
pub struct Report {
    /// One result for each cluster.
    pub clusters: Vec<ClusterTest>,
    /// The findings about the configuration, which belong to no cluster.
    pub findings: Vec<Finding>,
    /// Whether the text has a line for every producer, and not only for the first that do not pass.
    pub lists_every_producer: bool,
}

/// The result of testing one cluster.
#[derive(Debug)]
pub struct ClusterTest {
    /// The cluster's name, or `None` if it is the repository's only one.
    pub name: Option<String>,
    /// Its verdicts and findings.
    pub test: Test,
}

/// A finding, with all that have it. Producers that share a base or lack one Secret have the same.
struct Cause<'a> {
    finding: &'a Finding,
    /// What has the finding. Each names a cluster, a producer, or both.
    affected: Vec<String>,
}

/// How many findings do not count, by why not.
#[derive(Default)]
struct SetAsideCounts {
    in_base: usize,
    allowed: usize,
}

impl Cause<'_> {
    /// The lines that say what has it.
    fn whose(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.affected.iter().take(MAX_NAMED).map(|name| format!("in {name}")));
        if self.affected.len() > MAX_NAMED {
            lines.push(format!("and {} more", self.affected.len() - MAX_NAMED));
        }
        lines
    }

    /// All that there is to say of it, for a format that has the code and the place in fields of their own.
    fn description(&self) -> String {
        let mut lines = Vec::from_iter(self.finding.to_string().lines().map(str::to_owned));
        lines.extend(self.finding.written_in.iter().map(|file| format!("from {file}")));
        lines.extend(self.whose());
        Vec::from_iter(lines.iter().map(|line| crate::escape::line(line))).join("\n")
    }
}

impl Report {
    /// Whether any finding that counts is an error.
    pub fn has_failed(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.test.has_failed())
            || self.findings.iter().any(|finding| finding.level == Level::Deny)
    }

    fn set_aside(&self) -> SetAsideCounts {
        let mut counts = SetAsideCounts::default();
        for set_aside in self.clusters.iter().flat_map(|cluster| &cluster.test.set_aside) {
            match set_aside.ground {
                Ground::InBase => counts.in_base += 1,
                Ground::Excused { .. } => counts.allowed += 1,
            }
        }
        counts
    }

    fn producers(&self) -> impl Iterator<Item = &Tested> {
        self.clusters.iter().flat_map(|cluster| &cluster.test.producers)
    }

    fn count(&self, verdict: &str) -> usize {
        self.producers().filter(|tested| tested.verdict.name() == verdict).count()
    }

    fn objects(&self) -> usize {
        self.producers().map(|tested| tested.objects).sum()
    }

    fn objects_without_schema(&self) -> usize {
        self.producers().flat_map(|tested| tested.without_schema.values()).sum()
    }

    /// Each distinct finding once. Warnings come first, so that errors end up next to the summary.
    fn causes<'a>(&'a self) -> Vec<Cause<'a>> {
        let mut causes = Vec::new();
        let mut positions = BTreeMap::new();
        let mut add = |finding: &'a Finding, affected: Option<String>| {
            // A finding with no object lies at its producer, so it is the same wherever that is.
            let place = match (&finding.object, &finding.location) {
                (Some(_), Some(location)) => Some(location.to_string()),
                _ => None,
            };
            let position =
                *positions.entry((finding.code, finding.to_string(), place)).or_insert(causes.len());
            if position == causes.len() {
                causes.push(Cause { finding, affected: Vec::new() });
            }
            causes[position].affected.extend(affected);
        };
        for finding in &self.findings {
            add(finding, None);
        }
        for ClusterTest { name, test } in &self.clusters {
            for finding in &test.findings {
                add(finding, name.as_ref().map(|name| format!("cluster {name}")));
            }
            let of_cluster = name.as_ref().map(|name| format!(" of cluster {name}")).unwrap_or_default();
            for tested in &test.producers {
                for finding in &tested.findings {
                    add(finding, Some(format!("{}{of_cluster}", tested.key)));
                }
            }
        }
        causes.sort_by_key(|cause| cause.finding.level);
        causes
    }
}

fn severity(finding: &Finding) -> &'static str {
    if finding.level == Level::Deny { "error" } else { "warning" }
}
