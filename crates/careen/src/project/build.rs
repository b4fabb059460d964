//! [`Project::build`].

use std::sync::Arc;

use careen_cluster::{Build, Depth, Object, Plan, Selection, Shard};
use rayon::ThreadPool;

use super::run::{Compared, Rendered, Run, Scope};
use super::{ClusterFailures, Error, Failures, Project, Warning};

/// What a project renders.
#[derive(Debug)]
pub struct Built {
    /// Each cluster, by its entry folder.
    pub clusters: Vec<ClusterBuild>,
    /// What did not render. Unless it is empty, the objects are incomplete, which looks like deletions.
    pub failures: Failures,
    /// What else the user should know.
    pub warnings: Vec<Warning>,
    pool: Arc<ThreadPool>,
}

/// What one cluster renders.
#[derive(Debug)]
pub struct ClusterBuild {
    /// The cluster's name, unless it is the only one.
    pub name: Option<String>,
    /// Its entry folder, from the repository's root.
    pub entry: String,
    /// The selected producers, with their objects. Nothing in it is masked.
    pub build: Build,
    /// The part of the cluster that `build` is limited to.
    pub(super) shard: Shard,
    /// Its position among the run's clusters.
    pub(super) position: usize,
    /// Whether `build` has every producer of the cluster.
    pub(super) is_whole: bool,
    /// What merging it over the baseline does, if there is one and that was asked for.
    pub(super) plan: Option<Plan>,
}

impl Built {
    /// The objects of every cluster.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.clusters.iter().flat_map(|cluster| cluster.build.objects())
    }

    /// Runs `work` on the threads that rendered, whose stacks hold any object. rayon's calls in it use them all.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }
}

impl Project {
    /// Renders the selected producers of each cluster, as `careen build` and `careen get` do. With a baseline, it
    /// gives only those that differ from it.
    ///
    /// Only rendering shows which sources a project has, so this is also how `careen fetch` fills the cache.
    pub fn build(&self, selection: &Selection) -> Result<Built, Error> {
        let scope = Scope { settings: self.options.settings.clone(), selection, uses_baseline: true };
        self.run(scope, |run| run.build(Depth::Renders))
    }

    /// As [`Self::build`], with each object in the namespace that it lands in, and a cluster-scoped one in none.
    /// Any producer may hold the CRD that decides this, so all are rendered.
    pub fn build_with_namespaces(&self, selection: &Selection) -> Result<Built, Error> {
        let mut settings = self.options.settings.clone();
        settings.charts.skip_crds = false;
        self.run(Scope { settings, selection, uses_baseline: true }, |run| {
            let mut built = run.build(Depth::Renders)?;
            for cluster in &mut built.clusters {
                if let Ok(whole) = run.clusters[cluster.position].renderer.settle(
                    &run.head,
                    &cluster.entry,
                    &Selection::default(),
                ) {
                    cluster.build.fill_in_namespaces(&whole.scopes());
                }
            }
            Ok(built)
        })
    }
}

impl Run<'_> {
    pub(super) fn build(&self, depth: Depth) -> Result<Built, Error> {
        let pool = Arc::clone(self.renderer.pool().map_err(Error::system)?);
        let clusters;
        let warnings;
        if let Some(base) = &self.base {
            let compared = self.compare(base, depth);
            warnings =
                [self.review(compared.iter().map(Compared::rendered))?, self.warnings_of_edits()].concat();
            clusters = Vec::from_iter(compared.into_iter().filter_map(changed_part));
        } else {
            clusters = self.build_each();
            warnings = self.review(clusters.iter().map(ClusterBuild::rendered))?;
        }
        let mut failures = Vec::new();
        for cluster in &clusters {
            failures.push(ClusterFailures::of_renders(cluster.name.clone(), cluster.build.failures.clone()));
        }
        Ok(Built { clusters, failures: self.failures(failures), warnings, pool })
    }

    fn build_each(&self) -> Vec<ClusterBuild> {
        let mut clusters = Vec::new();
        for share in self.shares() {
            let Some(entry) = &share.cluster.after else { continue };
            let selection = Selection { shard: share.shard, ..self.selection.clone() };
            clusters.push(ClusterBuild {
                name: share.cluster.name.clone(),
                entry: entry.clone(),
                build: share.renderer.build(&self.head, entry, &selection),
                shard: share.shard,
                position: share.position,
                is_whole: selection.is_everything(),
                plan: None,
            });
        }
        clusters
    }
}

impl ClusterBuild {
    /// Its name, or for the only cluster that of its entry folder.
    pub fn title(&self) -> &str {
        super::summary::name_or_folder(self.name.as_deref(), &self.entry)
    }

    fn rendered(&self) -> Rendered<'_> {
        Rendered { cluster: &self.name, build: &self.build, has_selected: !self.build.producers.is_empty() }
    }
}

/// The producers that differ from the baseline. `None` if the cluster is gone.
fn changed_part(Compared { share, comparison, .. }: Compared<'_>) -> Option<ClusterBuild> {
    let mut build = comparison.after;
    build.producers.retain(|producer| share.shard.holds(&producer.resource.key));
    Some(ClusterBuild {
        name: share.cluster.name.clone(),
        entry: share.cluster.after.clone()?,
        build,
        shard: share.shard,
        position: share.position,
        is_whole: false,
        plan: comparison.plan,
    })
}
