//! [`Project::clusters`].

use std::collections::BTreeSet;

use careen_cluster::{Selection, UsedVersion};

use super::run::{Run, Scope};
use super::{Error, Project};

/// What can be said of a cluster without rendering its releases.
#[derive(Debug, Clone)]
pub struct ClusterSummary {
    /// What reports call it. For the only cluster, that is its entry folder's name.
    pub name: String,
    /// Its entry folder, from the repository's root.
    pub entry: String,
    /// The versions that it is rendered with. There are none if the entry folder does not render.
    pub versions: Vec<UsedVersion>,
    /// The other clusters that its producers apply to, as it calls them.
    pub destinations: Vec<String>,
}

impl Project {
    /// Lists the clusters, as `careen get clusters` does. One that fails to render is listed all the same.
    pub fn clusters(&self) -> Result<Vec<ClusterSummary>, Error> {
        let scope = Scope {
            settings: self.options.settings.clone(),
            selection: &Selection::default(),
            uses_baseline: false,
        };
        self.run(scope, |run| Ok(run.summaries()))
    }
}

impl Run<'_> {
    fn summaries(&self) -> Vec<ClusterSummary> {
        let mut summaries = Vec::new();
        for cluster in &self.clusters {
            let Some(entry) = &cluster.pair.after else { continue };
            let mut versions = Vec::new();
            let mut destinations = BTreeSet::new();
            if let Ok(settled) = cluster.renderer.outline(&self.head, entry) {
                versions = settled.versions();
                for producer in settled.producers().filter_map(|key| settled.resource(key)) {
                    destinations.insert(producer.target_cluster().to_string());
                }
                destinations.remove("");
            }
            summaries.push(ClusterSummary {
                name: name_or_folder(cluster.pair.name.as_deref(), entry).to_owned(),
                entry: entry.clone(),
                versions,
                destinations: destinations.into_iter().collect(),
            });
        }
        summaries
    }
}

/// What to call a cluster where even the only one needs a name.
pub(super) fn name_or_folder<'a>(name: Option<&'a str>, entry: &'a str) -> &'a str {
    name.unwrap_or_else(|| if entry == "." { "cluster" } else { careen_go::path::base(entry) })
}
