//! What failed to render, with the means to show it safely.

use std::fmt;
use std::sync::Arc;

use careen_cluster::{Failure, Key, Secrets};

/// What fails in each cluster. It is printed with secret text masked.
#[derive(Clone)]
pub struct Failures {
    /// The clusters in which something fails.
    pub clusters: Vec<ClusterFailures>,
    secrets: Arc<Secrets>,
}

/// What fails in one cluster.
#[derive(Debug, Clone)]
pub struct ClusterFailures {
    /// The cluster's name, unless it is the only one.
    pub name: Option<String>,
    /// The producers that do not render. Put any text that is made of these through [`Failures::mask`].
    pub renders: Vec<Failure>,
    /// In a diff, the producers that render and that the cluster will refuse or hold back.
    pub refusals: Vec<Refusal>,
}

/// A producer that renders, and fails in the cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Refusal {
    /// Which one.
    pub producer: Key,
    /// Why. It holds no secret text.
    pub message: String,
}

impl Failures {
    pub(super) fn new(clusters: Vec<ClusterFailures>, secrets: &Arc<Secrets>) -> Self {
        let mut failures = Self { clusters, secrets: Arc::clone(secrets) };
        failures.drop_clusters_without_any();
        failures
    }

    pub(super) fn drop_clusters_without_any(&mut self) {
        self.clusters.retain(|cluster| !cluster.renders.is_empty() || !cluster.refusals.is_empty());
    }

    /// Whether nothing fails.
    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty()
    }

    /// `text`, without what the run that failed knew to be secret.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }
}

impl ClusterFailures {
    pub(super) fn of_renders(name: Option<String>, renders: Vec<Failure>) -> Self {
        Self { name, renders, refusals: Vec::new() }
    }
}

impl fmt::Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for cluster in &self.clusters {
            let heading = cluster.name.as_ref().map(|name| format!("cluster {name}: ")).unwrap_or_default();
            for failure in &cluster.renders {
                lines.push(format!("{heading}{failure}"));
            }
            for Refusal { producer, message } in &cluster.refusals {
                lines.push(format!("{heading}{producer}: {message}"));
            }
        }
        f.write_str(&self.mask(&lines.join("\n")))
    }
}

impl fmt::Debug for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Failures").field(&self.to_string()).finish()
    }
}
