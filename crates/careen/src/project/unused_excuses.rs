//! The `[[allow]]` tables that match nothing, since each would excuse a mistake that came back.

use careen_cluster::Shard;
use careen_review::check::{Code, Excuse, Finding, Level, Levels};

use super::run::Run;
use crate::Config;

/// A finding for each of `idle`, which no cluster of this run has needed, unless another cluster may need it.
pub(super) fn find(run: &Run<'_>, mut idle: Vec<&Excuse>, levels: &Levels) -> Vec<Finding> {
    let mut level = levels.of(Code::UnusedAllow);
    // A code that is not reported is not looked for.
    idle.retain(|excuse| levels.of(excuse.code) != Level::Allow);
    if idle.is_empty() || level == Level::Allow {
        return Vec::new();
    }
    let Some(untested) = untested_entries(run) else { return Vec::new() };
    idle.retain(|excuse| !untested.iter().any(|entry| excuse.is_for_cluster(entry)));
    if run.base.is_some() {
        // The tables are the base's, so a change could not mend this error.
        level = Level::Warn;
        idle.retain(|excuse| is_kept_by_head(run, excuse));
    }
    idle.into_iter().map(|excuse| Finding { level, ..excuse.unused() }).collect()
}

/// The entry folders of the repository's clusters that this run does not test. `None` if they are not known.
fn untested_entries(run: &Run<'_>) -> Option<Vec<String>> {
    let checkout = run.project.checkout()?;
    let config = run.project.options.config.as_ref()?;
    let mut entries = Vec::from_iter(run.clusters.iter().filter_map(|cluster| cluster.pair.after.clone()));
    if checkout.folder != "." && !config.is_about(&checkout.root.join(&checkout.folder)) {
        let mut whole = checkout.clone();
        whole.folder = ".".to_owned();
        entries.extend(whole.clusters(&run.head).ok()?.into_iter().map(|cluster| cluster.entry));
    }
    // Of the shards that share a cluster, the first speaks for it.
    let shares = run.shares();
    let tested = Vec::from_iter(shares.iter().filter(|share| share.shard.is_first()));
    if run.shard != Shard::default() && tested.is_empty() {
        return None;
    }
    entries.retain(|entry| tested.iter().all(|share| share.cluster.after.as_ref() != Some(entry)));
    Some(entries)
}

/// Whether the change leaves `excuse` in its file.
fn is_kept_by_head(run: &Run<'_>, excuse: &Excuse) -> bool {
    let options = &run.project.options;
    let Some(config) = options.config.as_ref().filter(|config| !config.is_trusted) else { return true };
    let Ok(own) = Config::find(config.folder(), options.head.as_ref()) else { return true };
    let mut kept = own.iter().flat_map(|config| &config.excuses);
    kept.any(|kept| Excuse { location: excuse.location.clone(), ..kept.clone() } == *excuse)
}
