//! The selectors of Services and disruption budgets, and the pods that they may select.

use careen_kube::{Identity, any_text};
use careen_yaml::{Map, Value};
use foldhash::HashMap;

use super::rendered::Rendered;
use super::{Place, is_unknown, pods};

/// The labels that Kubernetes' controllers add to pods, which no template shows.
const ADDED_LABELS: [&str; 9] = [
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-completion-index",
    "batch.kubernetes.io/job-name",
    "controller-revision-hash",
    "controller-uid",
    "job-name",
    "pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];

/// The object's selector of pods, as a label selector. `None` if it has none, or one that asks for nothing.
pub(super) fn of(identity: Identity<'_>, object: &Value) -> Option<Value> {
    let spec = &object["spec"];
    let (labels, expressions) = match (identity.group, identity.kind) {
        ("", "Service") if spec["type"].as_str() != Some("ExternalName") => (&spec["selector"], &[][..]),
        ("policy", "PodDisruptionBudget") => (
            &spec["selector"]["matchLabels"],
            spec["selector"]["matchExpressions"].as_list().unwrap_or_default(),
        ),
        _ => return None,
    };
    let mut labels = labels.as_map().cloned().unwrap_or_default();
    for added in ADDED_LABELS {
        labels.remove(added);
    }
    let is_of_added =
        |expression: &Value| ADDED_LABELS.contains(&expression["key"].as_str().unwrap_or_default());
    let expressions =
        Vec::from_iter(expressions.iter().filter(|expression| !is_of_added(expression)).cloned());
    if labels.is_empty() && expressions.is_empty() {
        return None;
    }
    Some(
        Map::from_iter([("matchLabels", Value::from(labels)), ("matchExpressions", expressions.into())])
            .into(),
    )
}

/// Each label that `selector` asks for, and each value that one of its expressions lists.
pub(super) fn wanted_labels(selector: &Value) -> impl Iterator<Item = (&str, &str)> {
    let listed = selector["matchExpressions"].as_list().unwrap_or_default().iter().flat_map(|expression| {
        let values = expression["values"].as_list().unwrap_or_default().iter();
        values.filter_map(|value| Some((expression["key"].as_str()?, value.as_str()?)))
    });
    pairs(&selector["matchLabels"]).chain(listed)
}

fn pairs(labels: &Value) -> impl Iterator<Item = (&str, &str)> {
    labels.as_map().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// The labels of every pod and pod template.
pub(super) struct PodLabels<'a>(HashMap<Place, InNamespace<'a>>);

/// The labels of the pods of one namespace.
#[derive(Default)]
struct InNamespace<'a> {
    all: Vec<&'a Value>,
    by_label: HashMap<(&'a str, &'a str), Vec<&'a Value>>,
    /// Those with a placeholder, which the index cannot find.
    partly_unknown: Vec<&'a Value>,
}

impl<'a> PodLabels<'a> {
    pub(super) fn new(rendered: &Rendered<'a>) -> Self {
        let mut places = HashMap::<Place, InNamespace<'a>>::default();
        for (address, object) in rendered.all() {
            let Some(template) = pods::template(address.identity(), object) else { continue };
            let labels = &template["metadata"]["labels"];
            let pods = places.entry(Place::of(address)).or_default();
            pods.all.push(labels);
            for pair in pairs(labels) {
                pods.by_label.entry(pair).or_default().push(labels);
            }
            if any_text(labels, &is_unknown) {
                pods.partly_unknown.push(labels);
            }
        }
        Self(places)
    }

    pub(super) fn has_any(&self, place: &Place) -> bool {
        self.0.contains_key(place)
    }

    /// Whether `selector` may select a pod in `place`. Only the pods with its rarest label are tried.
    pub(super) fn may_match(&self, place: &Place, selector: &Value) -> bool {
        let Some(pods) = self.0.get(place) else { return false };
        let having = |pair| pods.by_label.get(&pair).map_or(&[][..], Vec::as_slice);
        let fewest = pairs(&selector["matchLabels"]).map(having).min_by_key(|having| having.len());
        let mut candidates = fewest.unwrap_or(&pods.all).iter().chain(&pods.partly_unknown);
        candidates.any(|labels| careen_server::selects(selector, |key| &labels[key]) != Some(false))
    }
}
