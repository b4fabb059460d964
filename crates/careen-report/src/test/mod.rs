//! The result of `careen test`, for a person, a program or a CI system.

mod github;
mod json;
mod junit;
mod text;

use std::collections::BTreeMap;

use careen_review::check::{Finding, Level, Test, Tested};

pub use self::github::github;
pub use self::json::json;
pub use self::junit::junit;
pub use self::text::text;
use crate::Format;

/// A function that writes a test's result in one format.
pub type Writer = fn(&Report) -> String;

/// Every format of a test's result. The first is the default.
pub const FORMATS: &[Format<Writer>] = &[
    Format { name: "text", about: "A line for each producer, and each cause once", write: text },
    Format { name: "json", about: "Each producer with its findings", write: json },
    Format { name: "junit", about: "A suite for each cluster, and a case for each producer", write: junit },
    Format { name: "github", about: "The text, and annotations for GitHub Actions", write: github },
];

/// The result of testing each cluster of a repository.
#[derive(Debug, Default)]
pub struct Report {
    /// One result for each cluster.
    pub clusters: Vec<ClusterTest>,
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

impl Report {
    /// Whether any cluster has an error.
    pub fn has_failed(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.test.has_failed())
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
