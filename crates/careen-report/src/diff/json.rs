//! The shape that flate prints. Keys of careen's own appear only when they have something to say.

use careen_review::diff::{Change, Diff, Failure, Parent, Side, Status};
use careen_yaml::{Map, Value, json};

use super::summary::{EFFECTS, count};
use super::{Report, Style};

pub fn json(report: &Report, _: Style) -> String {
    json::to_string(&value(report), json::Format { indent: 2, escape_html: true }) + "\n"
}

pub fn yaml(report: &Report, _: Style) -> String {
    if report.is_empty() { String::new() } else { careen_yaml::to_yaml(&value(report)) }
}

fn value(report: &Report) -> Value {
    let mut clusters = report.clusters.iter().map(|cluster| {
        let mut fields = of_diff(&cluster.diff);
        fields.extend(cluster.name.clone().map(|name| ("cluster", name)));
        fields.extend((cluster.status != Status::Changed).then(|| (cluster.status.name(), true)));
        Value::Map(fields)
    });
    if matches!(&report.clusters[..], [only] if only.name.is_none()) {
        clusters.next().unwrap_or_default()
    } else {
        clusters.collect()
    }
}

fn of_diff(diff: &Diff) -> Map {
    let suppressed = diff.suppressed.iter().map(|each| {
        let side = match each.side {
            Side::Before => "orig",
            Side::After => "current",
            Side::Both => "both",
        };
        let (count, reason) = (each.count as u64, each.reason.as_str());
        Map::from_iter([
            ("parent", of_parent(&each.parent)),
            ("side", side.into()),
            ("count", count.into()),
            ("reason", reason.into()),
        ])
        .into()
    });
    let hazards = diff.hazards.iter().map(|hazard| {
        Map::from_iter([
            ("code", hazard.kind.code()),
            ("subject", &hazard.subject),
            ("detail", &hazard.detail),
            ("advice", &hazard.advice),
        ])
        .into()
    });
    let mut fields = Map::from_iter([
        ("changes", diff.changes.iter().map(of_change).collect::<Value>()),
        ("suppressed", suppressed.collect()),
    ]);
    fields.extend((!diff.hazards.is_empty()).then(|| ("hazards", hazards.collect::<Value>())));
    let counts = EFFECTS
        .into_iter()
        .map(|effect| (effect.name(), count(diff, effect) as u64))
        .filter(|(_, count)| *count > 0);
    let optional = [
        ("effects", Value::from(Map::from_iter(counts))),
        ("failures", diff.failures.iter().map(of_failure).collect()),
        ("notes", diff.notes.iter().map(|note| Value::from(note.as_str())).collect()),
    ];
    for (key, value) in optional {
        if value.as_map().is_some_and(|map| !map.is_empty())
            || value.as_list().is_some_and(|list| !list.is_empty())
        {
            fields.insert(key, value);
        }
    }
    fields.extend((diff.hidden > 0).then_some(("hidden", diff.hidden as u64)));
    fields
}

fn of_change(change: &Change) -> Value {
    let id = &change.id;
    let mut fields = Map::from_iter([
        ("parent", of_parent(&change.parent)),
        ("status", change.status().name().into()),
        ("effect", change.effect.name().into()),
        ("old", change.old.clone().unwrap_or_default()),
        ("new", change.new.clone().unwrap_or_default()),
    ]);
    fields.extend(
        [
            ("apiVersion", &id.api_version),
            ("kind", &id.kind),
            ("namespace", &id.namespace),
            ("name", &id.name),
        ]
        .map(|(key, text)| (key, text.clone())),
    );
    fields.extend(
        [("oldChart", &change.old_chart), ("newChart", &change.new_chart)]
            .into_iter()
            .filter_map(|(key, chart)| Some((key, chart.clone()?))),
    );
    fields.extend(
        (!change.causes.is_empty()).then(|| {
            ("causes", change.causes.iter().map(|file| Value::from(file.as_str())).collect::<Value>())
        }),
    );
    fields.extend(change.reason.clone().map(|reason| ("reason", reason)));
    for (key, is_so) in [("restarts", change.restarts), ("race", change.is_race)] {
        if is_so {
            fields.insert(key, true);
        }
    }
    if !id.cluster.is_empty() {
        fields.insert("kubeConfig", id.cluster.clone());
    }
    if let Some(old) = &change.supersedes {
        let mut fate = Map::from_iter([("name", old.name.as_str()), ("effect", old.effect.name())]);
        fate.extend(old.reason.clone().map(|reason| ("reason", reason)));
        fields.insert("supersedes", fate);
    }
    fields.extend(change.moved_from.as_ref().map(|from| ("movedFrom", of_parent(from))));
    fields.into()
}

fn of_failure(failure: &Failure) -> Value {
    let mut fields = Map::from_iter([
        ("parent", of_parent(&failure.parent)),
        ("status", failure.status_name().into()),
        ("new", failure.is_new.into()),
        ("message", failure.message.as_str().into()),
    ]);
    fields.extend(failure.blocked_by().map(|culprit| ("blockedBy", culprit.to_string())));
    fields.into()
}

fn of_parent(Parent { key, path }: &Parent) -> Value {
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
