//! A producer whose errors `[[allow]]` excuses in a test does not fail a diff either.

use std::collections::BTreeSet;

use careen_cluster::{Key, Selection};
use careen_review::check::{Ground, Level, Test};

use super::run::Run;
use super::{Diffed, Error, Project, TestOptions};

impl Project {
    /// Takes the excused producers out of the failures of `diffed`. Its report still shows them, with a note.
    ///
    /// An excuse speaks of findings, which only a test has. So this runs one.
    pub(super) fn excuse_failures(&self, diffed: &mut Diffed, selection: &Selection) -> Result<(), Error> {
        let tested = self.test(&TestOptions { selection: selection.clone(), ..TestOptions::default() })?;
        let mut dropped = BTreeSet::new();
        for failures in &mut diffed.failures.clusters {
            let Some(cluster) = tested.report.clusters.iter().find(|cluster| cluster.name == failures.name)
            else {
                continue;
            };
            let excused = excused_producers(&cluster.test);
            let mut counts = |producer: Option<&Key>| match producer.and_then(|key| excused.get(key)) {
                Some(&key) => {
                    dropped.insert(key);
                    false
                }
                None => true,
            };
            failures.renders.retain(|failure| counts(failure.object.as_ref()));
            failures.refusals.retain(|refusal| counts(Some(&refusal.producer)));
        }
        diffed.failures.drop_clusters_without_any();
        for producer in dropped {
            let note = format!("{producer} fails, and an [[allow]] in careen.toml excuses that");
            diffed.report.notes.push(diffed.failures.mask(&note));
        }
        Ok(())
    }
}

/// The producers that have an excused error, and no other error.
fn excused_producers(test: &Test) -> BTreeSet<&Key> {
    let mut excused = BTreeSet::new();
    for set_aside in &test.set_aside {
        if matches!(set_aside.ground, Ground::Excused { .. }) && set_aside.finding.level == Level::Deny {
            excused.extend(&set_aside.producer);
        }
    }
    for tested in test.producers.iter().filter(|tested| tested.has_error) {
        excused.remove(&tested.key);
    }
    excused
}

impl Run<'_> {
    pub(super) fn has_excuses(&self) -> bool {
        let mut configs = self.clusters.iter().flat_map(|cluster| &cluster.configs);
        configs.any(|config| !config.excuses.is_empty())
    }
}
