//! Renders every cluster under `--path`, and prints what is not data.

use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::rc::Rc;

use careen::flux::{
    Build, Comparison, Depth, Handover, Plan, Renderer, Repository, Selection, Settings, Settled, Shard,
    State,
};
use careen::review::diff::{Diff, Status};
use careen::{Baseline, Checkout, Cluster, ClusterPair, Config};

use super::{ClusterFlags, ShardFlag, failures, unmatched, unused_sources};
use crate::cli::fetching::{Network, Preferences};
use crate::cli::output::{self, Failure};

/// The process ends soon after a run, and freeing its trees would take as long as printing them.
pub(in crate::cli) struct Run {
    pub renderer: ManuallyDrop<Renderer>,
    pub network: Rc<Network>,
    pub(super) config: Option<Config>,
    pub checkout: Checkout,
    pub repository: ManuallyDrop<Repository>,
    /// The baseline, if only what differs from it is covered.
    pub(super) base: Option<ManuallyDrop<Repository>>,
    has_config_edit: bool,
    shard: Shard,
    output_file: Option<PathBuf>,
}

/// What a later run in the same process takes over, unless careen.toml has changed.
pub(in crate::cli) struct Kept {
    config: Option<Config>,
    network: Rc<Network>,
    handover: Handover,
}

pub(in crate::cli) struct Built {
    /// `None` if it is the only one.
    pub cluster: Option<String>,
    pub entry: String,
    pub build: ManuallyDrop<Build>,
    /// The part of the cluster that `build` is limited to.
    pub shard: Shard,
    /// Whether `build` has every producer of the cluster.
    pub is_whole: bool,
    /// What merging it over the baseline does, if there is one and that was asked for.
    pub plan: Option<Plan>,
}

pub(in crate::cli) struct Compared<'r> {
    pub cluster: Option<String>,
    /// Whether the cluster itself is new or gone.
    pub status: Status,
    /// `None` if the cluster is gone.
    entry: Option<String>,
    pub comparison: Comparison,
    /// The part of `comparison` that is this run's to report.
    pub shard: Shard,
    /// Before and after, if both settled.
    pub sides: Option<[Settled<'r>; 2]>,
}

impl Run {
    pub(in crate::cli) fn new(flags: &ClusterFlags, settings: Settings) -> Result<Self, Failure> {
        Self::with_baseline(flags, settings, flags.baseline(false)?.as_ref(), None)
    }

    /// Takes the merge base where the flags name no baseline.
    pub(in crate::cli) fn against_baseline(
        flags: &ClusterFlags,
        settings: Settings,
        kept: Option<&Kept>,
    ) -> Result<Self, Failure> {
        Self::with_baseline(flags, settings, flags.baseline(true)?.as_ref(), kept)
    }

    fn with_baseline(
        flags: &ClusterFlags,
        settings: Settings,
        baseline: Option<&Baseline>,
        kept: Option<&Kept>,
    ) -> Result<Self, Failure> {
        let config = flags.config(baseline)?;
        let is_found = config.as_ref().is_none_or(|config| !config.is_trusted);
        let has_config_edit =
            baseline.is_some() && is_found && !Config::find(&flags.path, None).is_ok_and(|own| own == config);
        let checkout = Checkout::open(&flags.path, config.as_ref())?
            .with_named_sources(flags.named_sources())
            .with_baseline(baseline);
        let base = checkout.base().map(ManuallyDrop::new);
        let repository = ManuallyDrop::new(checkout.working_tree());
        let kept = kept.filter(|kept| kept.config == config);
        let preferences = Preferences { config: config.as_ref(), as_flux: true, ..Preferences::default() };
        let network = kept
            .map_or_else(|| Rc::new(flags.fetching.network(preferences)), |kept| Rc::clone(&kept.network));
        let mut renderer = Renderer::for_flux(flags.flux(), settings)?
            .with_resolver(network.resolver())
            .with_store(network.renders(flags.disk_cache_mb));
        if let Some(kept) = kept {
            renderer = renderer.with_handover(kept.handover.clone());
        }
        Ok(Self {
            renderer: ManuallyDrop::new(renderer),
            network,
            config,
            checkout,
            repository,
            base,
            has_config_edit,
            shard: Shard::default(),
            output_file: flags.output_file.clone(),
        })
    }

    pub(in crate::cli) fn in_shard(self, flag: &ShardFlag) -> Self {
        Self { shard: flag.shard.unwrap_or_default(), ..self }
    }

    /// Those of `clusters` that this run has a part of, each with that part.
    fn share_of<T>(&self, clusters: Vec<T>) -> impl Iterator<Item = (T, Shard)> {
        let count = clusters.len();
        clusters
            .into_iter()
            .enumerate()
            .filter_map(move |(position, cluster)| Some((cluster, self.shard.of_cluster(position, count)?)))
    }

    pub(in crate::cli) fn kept(&self) -> Kept {
        Kept {
            config: self.config.clone(),
            network: Rc::clone(&self.network),
            handover: self.renderer.handover(),
        }
    }

    /// For a process that goes on.
    pub(in crate::cli) fn free(self) {
        drop(ManuallyDrop::into_inner(self.renderer));
        drop(ManuallyDrop::into_inner(self.repository));
        drop(self.base.map(ManuallyDrop::into_inner));
    }

    /// With a baseline, only the producers that differ from it.
    pub(in crate::cli) fn build(&self, selection: &Selection) -> Result<Vec<Built>, Failure> {
        self.build_to_depth(selection, Depth::Renders)
    }

    pub(in crate::cli) fn build_to_depth(
        &self,
        selection: &Selection,
        depth: Depth,
    ) -> Result<Vec<Built>, Failure> {
        if self.base.is_some() {
            let present = |Compared { cluster, entry, comparison, shard, .. }| {
                let mut build = ManuallyDrop::new(comparison.after);
                build.producers.retain(|producer| shard.holds(&producer.resource.key));
                Some(Built { cluster, entry: entry?, build, shard, is_whole: false, plan: comparison.plan })
            };
            return Ok(self.compare(selection, depth)?.into_iter().filter_map(present).collect());
        }
        let built = self.share_of(self.checkout.clusters(&self.repository)?).map(
            |(Cluster { name, entry }, shard)| {
                let selection = Selection { shard, ..selection.clone() };
                let build = ManuallyDrop::new(self.renderer.build(&self.repository, &entry, &selection));
                Built { cluster: name, entry, build, shard, is_whole: selection.is_everything(), plan: None }
            },
        );
        let clusters: Vec<Built> = built.collect();
        let has_selected = clusters.iter().any(|built| !built.build.producers.is_empty());
        self.review(
            clusters.iter().map(|built| (built.cluster.as_deref(), &*built.build)),
            selection,
            has_selected,
        )?;
        Ok(clusters)
    }

    pub(in crate::cli) fn compare(
        &self,
        selection: &Selection,
        depth: Depth,
    ) -> Result<Vec<Compared<'_>>, Failure> {
        let base = self.base.as_deref().unwrap_or(&self.repository);
        let pairs = self.checkout.cluster_pairs(base, &self.repository)?;
        let compared = self.share_of(pairs).map(|(ClusterPair { name, before, after }, shard)| {
            let (comparison, sides) = self.renderer.compare_to_depth(
                before.as_deref().map(|entry| State { repository: base, entry }),
                after.as_deref().map(|entry| State { repository: &self.repository, entry }),
                selection,
                depth,
            );
            let status = match (before, &after) {
                (None, _) => Status::Added,
                (_, None) => Status::Removed,
                _ => Status::Changed,
            };
            Compared { cluster: name, entry: after, shard, status, comparison, sides }
        });
        let compared: Vec<Compared> = compared.collect();
        let has_selected = compared.iter().any(|each| each.comparison.has_selected);
        self.review(
            compared.iter().map(|each| (each.cluster.as_deref(), &each.comparison.after)),
            selection,
            has_selected,
        )?;
        Ok(compared)
    }

    /// Prints the warnings, and says why if nothing is selected.
    fn review<'b>(
        &self,
        builds: impl Iterator<Item = (Option<&'b str>, &'b Build)>,
        selection: &Selection,
        has_selected: bool,
    ) -> Result<(), Failure> {
        let mut has_failures = false;
        for (cluster, build) in builds {
            build.warnings.iter().for_each(|warning| {
                output::warn(self.masked(&format!("{}{warning}", failures::heading(cluster))))
            });
            has_failures |= !build.failures.is_empty();
        }
        let may_be_elsewhere = has_failures || self.shard != Shard::default();
        unused_sources::report(self, selection, !may_be_elsewhere);
        if has_selected || may_be_elsewhere { Ok(()) } else { unmatched::report(self, selection) }
    }

    /// What a reader of a diff should know about its baseline.
    pub(in crate::cli) fn notes(&self) -> Vec<String> {
        let of_config =
            self.has_config_edit.then(|| "careen.toml was edited; both sides use the base's copy".to_owned());
        let of_checkouts = self.checkout.compared_with_head().into_iter().map(|top| {
            format!(
                "{} has no merge base, so only its uncommitted changes count; fetch its default branch",
                top.display()
            )
        });
        of_config.into_iter().chain(of_checkouts).collect()
    }

    /// The errors for what a change breaks. One in rendering has its excerpt and its hint.
    pub(in crate::cli) fn new_failures(&self, compared: &Compared, diff: &Diff) -> Vec<String> {
        let cluster = compared.cluster.as_deref();
        let (mut of_rendering, mut others) = (Vec::new(), Vec::new());
        let rendered =
            HashMap::<_, _>::from_iter(compared.comparison.after.failures.iter().map(|failure| {
                ((failure.object.as_ref(), self.masked(&failure.cause.to_string())), failure)
            }));
        for failure in diff.failures.iter().filter(|failure| failure.counts()) {
            let found = [Some(&failure.parent.key), None]
                .into_iter()
                .find_map(|key| rendered.get(&(key, failure.message.clone())));
            match found {
                Some(&found) => of_rendering.push(found.clone()),
                None => others.push(format!(
                    "error: {}{}\n  in {}",
                    failures::heading(cluster),
                    failure.message,
                    failure.parent.key
                )),
            }
        }
        let described = failures::describe(cluster, &of_rendering).into_iter().chain(others);
        described.map(|error| self.masked(&error)).collect()
    }

    /// Prints the pieces of `data` unless a build failed, since a partial result looks like deletions.
    pub(in crate::cli) fn finish(
        &self,
        clusters: &[Built],
        keep_going: bool,
        data: impl FnOnce() -> Result<Vec<String>, Failure>,
    ) -> Result<(), Failure> {
        let outcome = self.check(clusters.iter().map(|built| (built.cluster.as_deref(), &*built.build)));
        if outcome.is_ok() || keep_going {
            let pieces = data()?;
            match &self.output_file {
                Some(file) => output::write_atomically(file, pieces.concat().as_bytes())?,
                None => output::print_pieces(&pieces)?,
            }
        }
        outcome
    }

    /// Fails with each root cause, if any build failed.
    pub(in crate::cli) fn check<'b>(
        &self,
        builds: impl Iterator<Item = (Option<&'b str>, &'b Build)>,
    ) -> Result<(), Failure> {
        let failed =
            Vec::from_iter(builds.flat_map(|(cluster, build)| failures::describe(cluster, &build.failures)));
        if failed.is_empty() { Ok(()) } else { Err(Failure::formatted(self.masked(&failed.join("\n\n")))) }
    }

    pub(super) fn masked(&self, message: &str) -> String {
        self.renderer.secrets().mask(message)
    }

    pub(in crate::cli) fn print(&self, data: &[u8]) -> Result<(), Failure> {
        self.output_file
            .as_ref()
            .map_or_else(|| output::print(data), |file| output::write_atomically(file, data))
    }
}
