//! Labels and annotations that a controller adds to all that it applies.

use careen_yaml::{Map, Value};
use serde::Deserialize;

/// A spec's `commonMetadata`, or a producer's origin labels.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Metadata {
    /// The labels to add.
    pub labels: Map,
    /// The annotations to add.
    pub annotations: Map,
}

impl Metadata {
    /// Sets these on the object's own metadata, over what it has. Pod templates are left alone.
    pub fn apply(&self, object: &mut Value) {
        for (part, added) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            if !added.is_empty() {
                let metadata = object.make_map().slot("metadata").make_map();
                metadata.slot(part).make_map().extend(added.iter().cloned());
            }
        }
    }
}
