//! A first look at what an entry folder leads to, for a front end that has to choose among several.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Cluster;
use crate::front_end::Role;
use crate::{Cause, Renderer, Repository, Resource};

/// How far a survey goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It renders only the entry folder.
    Entry,
    /// It renders every producer that may lead to others, leniently.
    EarlyProducers,
}

/// What an entry folder leads to.
#[derive(Debug, Default)]
pub struct Survey {
    /// Every producer that was found.
    pub producers: Vec<Arc<Resource>>,
    /// The files of the repository that those have read.
    pub files_read: BTreeSet<String>,
    /// Why some of them do not render.
    pub failures: Vec<Cause>,
}

impl Renderer {
    /// Looks at what the entry folder at `entry` leads to. It fails if that folder does not render.
    pub fn survey(&self, repository: &Repository, entry: &str, reach: Reach) -> Result<Survey, Cause> {
        let mut cluster = Cluster::of_entry(self, repository, entry, Role::Head)?;
        match reach {
            Reach::Entry => cluster.rebuild_store(),
            Reach::EarlyProducers => cluster.settle_rounds(&|_, _| false)?,
        }
        let mut survey = Survey::default();
        for producer in cluster.store.producers() {
            survey.producers.push(Arc::clone(producer));
            if let Some(node) = cluster.nodes.get(&producer.key) {
                survey.files_read.extend(node.outcome.files_read());
                survey.failures.extend(node.outcome.lenient_result().err().cloned());
            }
        }
        Ok(survey)
    }
}
