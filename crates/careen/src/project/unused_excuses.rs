//! The `[[allow]]` tables that match nothing, since each would excuse a mistake that came back.

use std::collections::BTreeMap;
use std::path::Path;

use careen_review::check::{Code, Excuse, Finding, Level, Levels};

use super::run::Run;
use crate::Config;

/// The excuses of a run, and whether any cluster has needed each.
#[derive(Default)]
pub(super) struct Tally<'r>(BTreeMap<&'r Path, FileTally<'r>>);

struct FileTally<'r> {
    config: &'r Config,
    /// For each of the file's excuses.
    is_needed: Vec<bool>,
    /// The level of `unused-allow`.
    level: Level,
}

impl<'r> Tally<'r> {
    /// Notes the excuses of one of a cluster's files. `in_use` has those that the cluster needs.
    pub(super) fn add(&mut self, config: &'r Config, in_use: &[&Excuse], levels: &Levels) {
        let file = self.0.entry(&config.file).or_insert_with(|| FileTally {
            config,
            is_needed: vec![false; config.excuses.len()],
            level: levels.of(Code::UnusedAllow),
        });
        for (excuse, is_needed) in config.excuses.iter().zip(&mut file.is_needed) {
            // A code that is not reported is not looked for.
            *is_needed |= levels.of(excuse.code) == Level::Allow
                || in_use.iter().any(|used| std::ptr::eq(*used, excuse));
        }
    }

    /// A finding for each excuse that no cluster of `run` has needed, unless another cluster may need it.
    pub(super) fn findings(&self, run: &Run<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for FileTally { config, is_needed, level } in self.0.values() {
            let unneeded = config.excuses.iter().zip(is_needed).filter(|(_, is_needed)| !**is_needed);
            let mut idle = Vec::from_iter(unneeded.map(|(excuse, _)| excuse));
            if idle.is_empty() || *level == Level::Allow {
                continue;
            }
            let Some(untested) = untested_entries(run, config) else { continue };
            idle.retain(|excuse| !untested.iter().any(|entry| excuse.is_for_cluster(entry)));
            let mut level = *level;
            if run.base.is_some() {
                // The tables are the base's, so a change could not mend this error.
                level = Level::Warn;
                keep_those_of_head(run, config, &mut idle);
            }
            findings.extend(idle.into_iter().map(|excuse| Finding { level, ..excuse.unused() }));
        }
        findings
    }
}

/// The entry folders of the clusters that `config` is for, and that this run does not test. `None` if they are
/// not known.
fn untested_entries(run: &Run<'_>, config: &Config) -> Option<Vec<String>> {
    let checkout = run.project.checkout()?;
    let asked_for = checkout.root.join(&checkout.folder);
    let mut entries = Vec::from_iter(run.clusters.iter().filter_map(|cluster| cluster.pair.after.clone()));
    if checkout.folder != "." && !config.is_about(&asked_for) && !config.folder().starts_with(&asked_for) {
        let mut whole = checkout.clone();
        whole.folder = ".".to_owned();
        entries.extend(whole.clusters(&run.head).ok()?.into_iter().map(|cluster| cluster.entry));
    }
    entries.retain(|entry| config.is_trusted || checkout.root.join(entry).starts_with(config.folder()));
    // Of the shards that share a cluster, the first speaks for it.
    let shares = run.shares();
    let tested = Vec::from_iter(shares.iter().filter(|share| share.shard.is_first()));
    if tested.is_empty() {
        return None;
    }
    entries.retain(|entry| tested.iter().all(|share| share.cluster.after.as_ref() != Some(entry)));
    Some(entries)
}

/// Drops from `excuses`, which are of `config`, those that the change removes.
fn keep_those_of_head(run: &Run<'_>, config: &Config, excuses: &mut Vec<&Excuse>) {
    if config.is_trusted {
        return;
    }
    let Ok(own) = Config::in_folder(config.folder(), run.project.options.head.as_ref()) else { return };
    let kept = own.map(|own| own.excuses).unwrap_or_default();
    excuses.retain(|excuse| {
        kept.iter().any(|kept| Excuse { location: excuse.location.clone(), ..kept.clone() } == **excuse)
    });
}
