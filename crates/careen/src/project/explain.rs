//! [`Project::explain`].

use careen_cluster::{Failure, Selection};
use careen_review::explain::{self, Explanation, Target, Tracer};

use super::run::{Run, Scope};
use super::{CRD, ClusterFailures, Error, Project};

impl Project {
    /// Says which file and line a field came from, as `careen explain` does. The object is looked for among those
    /// of the selected producers, and the project must have one cluster. A baseline plays no part.
    pub fn explain(&self, target: &Target, selection: &Selection) -> Result<Explanation, Error> {
        let mut settings = self.options.settings.clone();
        settings.charts.skip_crds = !target.kind.eq_ignore_ascii_case(CRD);
        settings.shows_secrets = false;
        self.run(Scope { settings, selection, uses_baseline: false }, |run| run.explain(target))
    }
}

impl Run<'_> {
    fn explain(&self, target: &Target) -> Result<Explanation, Error> {
        let entries = Vec::from_iter(self.clusters.iter().filter_map(|cluster| cluster.pair.after.clone()));
        let ([entry], [only]) = (&entries[..], &self.clusters[..]) else {
            return Err(Error::SeveralClusters { entries });
        };
        let failed = |renders| self.failures(vec![ClusterFailures::of_renders(None, renders)]);
        let cluster = match only.renderer.settle(&self.head, entry, &self.selection) {
            Ok(cluster) => cluster,
            Err(cause) => {
                return Err(Error::Failed(failed(vec![Failure { object: None, location: None, cause }])));
            }
        };
        let explained = Tracer::new(&cluster).explain(target).map_err(|error| {
            let is_absent = matches!(error, explain::Error::NoObject { .. });
            let failures = failed(if is_absent { cluster.build().failures } else { Vec::new() });
            Error::Explain { error: Box::new(error), failures }
        });
        self.project.dispose(cluster);
        explained
    }
}
