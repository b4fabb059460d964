//! What one producer renders.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use careen_yaml::{Text, Value};
use foldhash::HashMap;

use crate::front_end::FrontEnd;
use crate::{Object, Remark, Resource};

/// The name and version of a chart that was rendered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChartVersion {
    /// The `name` in its Chart.yaml.
    pub name: Text,
    /// Its version, with any suffix that the controller adds.
    pub version: Text,
}

/// What one producer renders.
#[derive(Debug, Clone, Default)]
pub struct Output {
    /// The objects that its controller applies.
    pub objects: Vec<Object>,
    /// The objects that are marked so that their controller does not apply them.
    pub left_alone: Vec<Object>,
    /// What the render noticed that is probably a mistake.
    pub remarks: Vec<Remark>,
    /// Why the controller fails before it applies any of the objects, although they could be rendered.
    pub refusal: Option<String>,
    /// What fails the producer, although its controller applies these objects.
    pub error: Option<crate::Cause>,
    /// The namespace in which references find those that have none.
    pub namespace: Text,
    /// Whether such an object is refused, and does not land in that namespace.
    pub requires_namespaces: bool,
    /// The cluster that they are applied to, as in [`Key::cluster`](crate::Key::cluster).
    pub cluster: Text,
    /// For a release, the name and version of the chart that was rendered.
    pub chart: Option<ChartVersion>,
    /// How many of the first objects come from a chart's `crds/`.
    pub from_crds_folder: usize,
    /// Whether randomness or the clock went into it.
    pub is_unrepeatable: bool,
    /// How many CRDs under a chart's `crds/` were only counted, by `ChartSettings::skip_crds`.
    pub unread_crds: usize,
    /// Whether the objects may depend on an unknown value in a way that no placeholder in them shows.
    pub is_partly_unknown: bool,
    /// Roughly the size of the objects as text, for the limit on a cluster.
    pub bytes: usize,
    /// The objects that references can lead to, and those that controllers will make of them.
    pub resources: Vec<Arc<Resource>>,
    /// What names this very output in later runs too, if it is kept on disk.
    pub stored_as: Option<Text>,
    /// What checks have found out about it, for the other clusters that share it.
    pub answers: Answers,
    /// The APIs of a chart's `crds/`, which are served before its templates run.
    pub installed_first: Vec<Text>,
}

/// What [`Renderer::remembered`](crate::Renderer::remembered) keeps with an output, by question.
#[derive(Debug, Default)]
pub struct Answers(Mutex<HashMap<String, Value>>);

impl Answers {
    pub(crate) fn lock(&self) -> MutexGuard<'_, HashMap<String, Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An output is copied in order to be changed, so the copy has none.
impl Clone for Answers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Output {
    /// The output that holds `objects`, of which `front_end` says what references can find.
    pub fn new(objects: Vec<Object>, namespace: &str, front_end: &dyn FrontEnd) -> Self {
        let mut resources = Vec::new();
        for object in &objects {
            resources.extend(Resource::all_of(object, namespace, front_end));
        }
        Self { objects, namespace: namespace.into(), resources, ..Self::default() }
    }

    /// The same output, applied to `cluster`.
    pub fn in_cluster(mut self, cluster: &Text) -> Self {
        if self.cluster != *cluster {
            self.cluster = cluster.clone();
            for resource in &mut self.resources {
                Arc::make_mut(resource).key.cluster = cluster.clone();
            }
        }
        self
    }
}
