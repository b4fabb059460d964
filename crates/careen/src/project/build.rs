//! [`Project::build`].

use std::sync::Arc;

use careen_cluster::{Build, Depth, Object, Plan, Selection, Shard};
use rayon::ThreadPool;

use super::run::{Compared, Rendered, Run, Scope, Share};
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

/// What [`Project::build_each`] keeps of a build.
#[derive(Debug)]
pub struct Reduced<T> {
    /// The build, without the producers of its clusters.
    pub built: Built,
    /// What was made of each of those clusters.
    pub clusters: Vec<T>,
}

/// Which namespaces the objects of a build have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Namespaces {
    /// Those that they are rendered with, as in [`Project::build`].
    AsWritten,
    /// Those that they land in, as in [`Project::build_with_namespaces`].
    FilledIn,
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
        Ok(self.build_clusters::<()>(selection, Namespaces::AsWritten, None)?.built)
    }

    /// As [`Self::build`], with each object in the namespace that it lands in, and a cluster-scoped one in none.
    /// Any producer may hold the CRD that decides this, so all are rendered.
    pub fn build_with_namespaces(&self, selection: &Selection) -> Result<Built, Error> {
        Ok(self.build_clusters::<()>(selection, Namespaces::FilledIn, None)?.built)
    }

    /// As [`Self::build`], for a fleet too large to keep. Each cluster is freed once `reduce` has taken what is needed
    /// of it. That runs [on the threads that rendered](Built::on_threads), and again if a cached chart turns out
    /// to have moved.
    pub fn build_each<T: Send>(
        &self,
        selection: &Selection,
        namespaces: Namespaces,
        reduce: impl Fn(&ClusterBuild) -> T + Sync,
    ) -> Result<Reduced<T>, Error> {
        self.build_clusters(selection, namespaces, Some(&reduce))
    }

    fn build_clusters<T: Send>(
        &self,
        selection: &Selection,
        namespaces: Namespaces,
        reduce: Option<Reduce<'_, T>>,
    ) -> Result<Reduced<T>, Error> {
        let mut settings = self.options.settings.clone();
        if namespaces == Namespaces::FilledIn {
            settings.charts.skip_crds = false;
        }
        self.run(Scope { settings, selection, uses_baseline: true }, |run| run.build(namespaces, reduce))
    }
}

type Reduce<'r, T> = &'r (dyn Fn(&ClusterBuild) -> T + Sync);

/// One cluster's part in a build or a test.
pub(super) struct BuiltShare<'r> {
    pub share: Share<'r>,
    pub rendered: Rendered,
    /// `None` if the cluster is gone.
    pub cluster: Option<ClusterBuild>,
}

impl Run<'_> {
    fn build<T: Send>(
        &self,
        namespaces: Namespaces,
        reduce: Option<Reduce<'_, T>>,
    ) -> Result<Reduced<T>, Error> {
        let pool = Arc::clone(self.renderer.pool().map_err(Error::system)?);
        let mut all_rendered = Vec::new();
        let mut clusters = Vec::new();
        let mut failures = Vec::new();
        let mut reduced = Vec::new();
        for share in self.shares() {
            let BuiltShare { rendered, cluster, .. } = self.build_share(share, Depth::Renders);
            all_rendered.push(rendered);
            let Some(mut cluster) = cluster else { continue };
            if namespaces == Namespaces::FilledIn
                && let Ok(whole) = share.renderer.settle(&self.head, &cluster.entry, &Selection::default())
            {
                cluster.build.fill_in_namespaces(&whole.scopes());
            }
            if let Some(reduce) = reduce {
                reduced.push(pool.install(|| reduce(&cluster)));
                self.free(share, std::mem::take(&mut cluster.build.producers));
            }
            failures.push(ClusterFailures::of_renders(cluster.name.clone(), cluster.build.failures.clone()));
            clusters.push(cluster);
        }
        let warnings = [self.review(all_rendered.iter())?, self.warnings_of_edits()].concat();
        let built = Built { clusters, failures: self.failures(failures), warnings, pool };
        Ok(Reduced { built, clusters: reduced })
    }

    /// Renders the selected producers of one cluster. With a baseline, it gives only those that differ from it.
    pub(super) fn build_share<'r>(&'r self, share: Share<'r>, depth: Depth) -> BuiltShare<'r> {
        if let Some(base) = &self.base {
            let compared = self.compare(share, base, depth);
            return BuiltShare { share, rendered: compared.rendered(), cluster: changed_part(compared) };
        }
        let Some(entry) = &share.cluster.after else {
            return BuiltShare {
                share,
                rendered: Rendered::of(share, &Build::default(), false),
                cluster: None,
            };
        };
        let selection = Selection { shard: share.shard, ..self.selection.clone() };
        let build = share.renderer.build(&self.head, entry, &selection);
        let rendered = Rendered::of(share, &build, !build.producers.is_empty());
        let cluster = ClusterBuild {
            name: share.cluster.name.clone(),
            entry: entry.clone(),
            build,
            shard: share.shard,
            position: share.position,
            is_whole: selection.is_everything(),
            plan: None,
        };
        BuiltShare { share, rendered, cluster: Some(cluster) }
    }
}

impl ClusterBuild {
    /// Its name, or for the only cluster that of its entry folder.
    pub fn title(&self) -> &str {
        super::summary::name_or_folder(self.name.as_deref(), &self.entry)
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
