//! Gives each destination one name. A spec may have a cluster's URL, where the objects that land there have its name.

use careen_cluster::{Comparison, Resource};
use careen_yaml::Text;
use foldhash::HashMap;

/// What the rendered objects call each cluster that a spec calls otherwise.
pub(super) struct Destinations(HashMap<Text, Text>);

impl Destinations {
    pub(super) fn of(comparison: &Comparison) -> Self {
        let mut names = HashMap::default();
        for producer in comparison.before.producers.iter().chain(&comparison.after.producers) {
            if let Some(output) = &producer.output {
                names.insert(producer.resource.target_cluster(), output.cluster.clone());
            }
        }
        Self(names)
    }

    /// The cluster that `producer` applies to.
    pub(super) fn of_producer(&self, producer: &Resource) -> Text {
        let written = producer.target_cluster();
        self.0.get(&written).cloned().unwrap_or(written)
    }
}
