//! The generator of clusters.

use careen_cluster::Cause;
use careen_yaml::{Map, Value};

use super::Generators;
use crate::installation::KnownCluster;
use crate::set::functions::normalized;
use crate::set::parameters::{Parameters, flattened};
use crate::spec::shape::is_empty;

impl Generators<'_, '_> {
    pub(super) fn clusters(&mut self, settings: &Value) -> Result<Vec<Parameters>, Cause> {
        if !self.job.has_cluster_secrets() && !self.render.sources.renderer.settings.self_contained {
            self.note_unanswered(crate::set::NO_CLUSTER_SECRETS.to_owned());
        }
        let selector = &settings["selector"];
        let selects_all = is_empty(&selector["matchLabels"]) && is_empty(&selector["matchExpressions"]);
        let mut all = Vec::new();
        for cluster in &self.job.clusters {
            let labels = Value::from(cluster.labels.clone());
            let is_selected =
                cluster.has_secret && careen_server::selects(selector, |name| &labels[name]) == Some(true);
            if selects_all || is_selected {
                all.push(self.with_values(self.parameters_for(cluster), settings)?);
            }
        }
        if settings["flatList"].as_bool() == Some(true) && !all.is_empty() {
            let clusters: Value = all.into_iter().map(|parameters| Value::from(parameters.values)).collect();
            return Ok(vec![Map::from_iter([("clusters", clusters)]).into()]);
        }
        Ok(all)
    }

    fn parameters_for(&self, cluster: &KnownCluster) -> Parameters {
        let mut values = Map::from_iter([
            ("name", cluster.name.clone()),
            ("nameNormalized", normalized(&cluster.name).into()),
            ("server", cluster.server.clone()),
            ("project", cluster.project.clone()),
        ]);
        if cluster.has_secret {
            let parts = [("labels", &cluster.labels), ("annotations", &cluster.annotations)];
            let metadata =
                parts.into_iter().filter(|(_, map)| !map.is_empty()).map(|(name, map)| (name, map.clone()));
            values.insert("metadata", Map::from_iter(metadata));
        }
        if !self.filler.is_go {
            return flattened(&values).into();
        }
        Parameters { values, text_maps: vec![&["metadata", "labels"], &["metadata", "annotations"]] }
    }
}
