//! What one producer renders.

use std::sync::Arc;

use careen_yaml::Text;

use crate::controllers::is_controller;
use crate::promise::promised_by;
use crate::{Kind, Object, Resource};

#[derive(Debug, Default)]
pub struct Output {
    pub objects: Vec<Object>,
    /// The namespace in which those that have none will land.
    pub namespace: Text,
    /// The cluster that they are applied to, as in [`Key::cluster`](crate::Key::cluster).
    pub cluster: Text,
    /// For a release, the name and version of the chart that was rendered.
    pub chart: Option<(Text, Text)>,
    /// How many CRDs under a chart's `crds/` were only counted, by `ChartSettings::skip_crds`.
    pub unread_crds: usize,
    /// Whether a placeholder stood for any of a release's values.
    pub is_partly_unknown: bool,
    /// Roughly the size of the objects as text, for the limit on a cluster.
    pub(crate) bytes: usize,
    /// The objects that references can lead to, and those that controllers will make of them.
    pub(crate) resources: Vec<Arc<Resource>>,
    /// The APIs of a chart's `crds/`, which are served before its templates run.
    pub(crate) installed_first: Vec<Text>,
}

impl Output {
    pub(crate) fn new(objects: Vec<Object>, namespace: &str) -> Self {
        let mut resources = Vec::new();
        for object in &objects {
            let own = Resource::new(&object.value, namespace).filter(|resource| {
                resource.key.kind != Kind::Deployment || is_controller(&resource.key.name)
            });
            let located = |resource| Arc::new(Resource { location: Some(object.source.clone()), ..resource });
            resources.extend(own.into_iter().chain(promised_by(&object.value, namespace)).map(located));
        }
        Self { objects, namespace: namespace.into(), resources, ..Self::default() }
    }
}
