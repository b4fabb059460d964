//! The shape that flate prints. Keys of careen's own appear only when they have something to say.

use careen_review::diff::{Change, Diff, Failure, Hazard, Parent, Side, Status, Suppressed};
use careen_yaml::{Map, Value, json};

use super::summary::Effects;
use super::{ClusterDiff, Report, Style};

/// Each changed object, before and after, as JSON.
pub fn json(report: &Report, _: Style) -> String {
    json::to_string(&value(report), json::Format { indent: 2, escape_html: true }) + "\n"
}

/// The same records as [`json()`], in YAML.
pub fn yaml(report: &Report, _: Style) -> String {
    if report.is_empty() { String::new() } else { careen_yaml::to_yaml(&value(report)) }
}

/// The only cluster's record, or else a list of records.
fn value(report: &Report) -> Value {
    match &report.clusters[..] {
        [only] if only.name.is_none() => of_cluster(only),
        several => several.iter().map(of_cluster).collect(),
    }
}

fn of_cluster(cluster: &ClusterDiff) -> Value {
    let mut fields = of_diff(&cluster.diff);
    if let Some(name) = &cluster.name {
        fields.insert("cluster", name.as_str());
    }
    if cluster.status != Status::Changed {
        fields.insert(cluster.status.name(), true);
    }
    fields.into()
}

fn of_diff(diff: &Diff) -> Map {
    let mut fields = Map::new();
    fields.insert("changes", Value::from_iter(diff.changes.iter().map(of_change)));
    fields.insert("suppressed", Value::from_iter(diff.suppressed.iter().map(of_suppressed)));
    if !diff.hazards.is_empty() {
        fields.insert("hazards", Value::from_iter(diff.hazards.iter().map(of_hazard)));
    }
    let mut effects = Map::new();
    for (effect, objects) in Effects::of(&diff.changes).counts {
        effects.insert(effect.name(), objects as u64);
    }
    if !effects.is_empty() {
        fields.insert("effects", effects);
    }
    if !diff.failures.is_empty() {
        fields.insert("failures", Value::from_iter(diff.failures.iter().map(of_failure)));
    }
    if !diff.notes.is_empty() {
        fields.insert("notes", of_texts(&diff.notes));
    }
    // Where nothing changes, the record is only its two empty lists, which a script may compare it with.
    let has_other_base = !diff.base_versions.is_empty() && diff.base_versions != diff.versions;
    if !diff.versions.is_empty() && (has_other_base || !diff.is_empty()) {
        fields.insert("versions", crate::versions::to_value(&diff.versions));
    }
    if has_other_base {
        fields.insert("baseVersions", crate::versions::to_value(&diff.base_versions));
    }
    if diff.hidden > 0 {
        fields.insert("hidden", diff.hidden as u64);
    }
    fields
}

fn of_texts<'t>(texts: impl IntoIterator<Item = &'t String>) -> Value {
    texts.into_iter().map(|text| Value::from(text.as_str())).collect()
}

fn of_suppressed(suppressed: &Suppressed) -> Value {
    let side = match suppressed.side {
        Side::Before => "orig",
        Side::After => "current",
        Side::Both => "both",
    };
    let fields = Map::from_iter([
        ("parent", of_parent(&suppressed.parent)),
        ("side", side.into()),
        ("count", (suppressed.count as u64).into()),
        ("reason", suppressed.reason.as_str().into()),
    ]);
    fields.into()
}

fn of_hazard(hazard: &Hazard) -> Value {
    let fields = Map::from_iter([
        ("code", hazard.kind.code()),
        ("subject", &hazard.subject),
        ("detail", &hazard.detail),
        ("advice", &hazard.advice),
    ]);
    fields.into()
}

fn of_change(change: &Change) -> Value {
    let id = &change.address.id;
    let mut fields = Map::from_iter([
        ("parent", of_parent(&change.parent)),
        ("status", change.status().name().into()),
        ("effect", change.effect.name().into()),
        ("old", change.old.clone().unwrap_or_default()),
        ("new", change.new.clone().unwrap_or_default()),
        ("apiVersion", change.api_version.clone().into()),
        ("kind", id.kind.clone().into()),
        ("namespace", id.namespace.clone().into()),
        ("name", id.name.clone().into()),
    ]);
    if let Some(chart) = &change.old_chart {
        fields.insert("oldChart", chart.as_str());
    }
    if let Some(chart) = &change.new_chart {
        fields.insert("newChart", chart.as_str());
    }
    if !change.causes.is_empty() {
        fields.insert("causes", of_texts(&change.causes));
    }
    if let Some(reason) = &change.reason {
        fields.insert("reason", reason.as_str());
    }
    if change.restarts {
        fields.insert("restarts", true);
    }
    if change.is_race {
        fields.insert("race", true);
    }
    if !change.address.cluster.is_empty() {
        fields.insert("kubeConfig", change.address.cluster.clone());
    }
    if let Some(old) = &change.supersedes {
        let mut fate = Map::from_iter([("name", old.name.as_str()), ("effect", old.effect.name())]);
        if let Some(reason) = &old.reason {
            fate.insert("reason", reason.as_str());
        }
        fields.insert("supersedes", fate);
    }
    if let Some(from) = &change.moved_from {
        fields.insert("movedFrom", of_parent(from));
    }
    fields.into()
}

fn of_failure(failure: &Failure) -> Value {
    let mut fields = Map::from_iter([
        ("parent", of_parent(&failure.parent)),
        ("status", failure.status_name().into()),
        ("new", failure.is_new.into()),
        ("message", failure.message.as_str().into()),
    ]);
    if let Some(culprit) = failure.blocked_by() {
        fields.insert("blockedBy", culprit.to_string());
    }
    fields.into()
}

fn of_parent(Parent { key, path, .. }: &Parent) -> Value {
    let mut fields = Map::from_iter([
        ("kind", key.kind.name()),
        ("namespace", &key.namespace),
        ("name", &key.name),
        ("path", path),
    ]);
    if !key.cluster.is_empty() {
        fields.insert("kubeConfig", key.cluster.clone());
    }
    fields.into()
}
