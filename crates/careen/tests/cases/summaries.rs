//! careen's JSON, cut down to what a case states.

use careen::yaml::{Map, Value};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_list().unwrap_or_default()
}

/// `Kind namespace/name`, or `Kind name`.
fn title(kind: &Value, metadata: &Value) -> String {
    let name = metadata["name"].as_str().unwrap_or(text(&metadata["generateName"]));
    match text(&metadata["namespace"]) {
        "" => format!("{} {name}", text(kind)),
        namespace => format!("{} {namespace}/{name}", text(kind)),
    }
}

/// A list of objects as a map. A title that comes again gets ` again`.
pub(crate) fn by_title(objects: &Value) -> Value {
    let mut titled = Map::new();
    for object in items(objects) {
        let mut title = title(&object["kind"], &object["metadata"]);
        while titled.get(&title).is_some() {
            title += " again";
        }
        titled.insert(title, object.clone());
    }
    titled.into()
}

/// All of `objects`, each with only the fields that `expected` has for it.
pub(crate) fn fields_like(objects: &Value, expected: &Value) -> Value {
    let mut chosen = Map::new();
    for (title, object) in objects.as_map().unwrap() {
        let shape = expected.get(title).cloned().unwrap_or_else(|| Map::new().into());
        chosen.insert(title.clone(), cut_to(object, &shape));
    }
    chosen.into()
}

/// Maps lose the keys that `shape` lacks. Lists keep their length.
fn cut_to(value: &Value, shape: &Value) -> Value {
    if let (Some(map), Some(shapes)) = (value.as_map(), shape.as_map()) {
        let mut kept = Map::new();
        for (key, shape) in shapes {
            kept.insert(key.clone(), map.get(key).map_or("<absent>".into(), |field| cut_to(field, shape)));
        }
        return kept.into();
    }
    match (value.as_list(), shape.as_list()) {
        (Some(list), Some(shapes)) if list.len() == shapes.len() => {
            list.iter().zip(shapes).map(|(item, shape)| cut_to(item, shape)).collect()
        }
        _ => value.clone(),
    }
}

/// A line for each hazard, failure and change of a diff.
pub(crate) fn plan(diff: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for hazard in items(&diff["hazards"]) {
        lines.push(format!("hazard {} {}", text(&hazard["code"]), text(&hazard["subject"])));
    }
    for failure in items(&diff["failures"]) {
        let age = if failure["new"].as_bool() == Some(true) { "new" } else { "old" };
        let name = text(&failure["parent"]["name"]);
        lines.push(format!("{age} {} {name}: {}", text(&failure["status"]), text(&failure["message"])));
    }
    for change in items(&diff["changes"]) {
        let mut line = format!("{} {}", text(&change["effect"]), title(&change["kind"], change));
        for mark in ["restarts", "race"] {
            if change.get(mark).is_some() {
                line += &format!(", {mark}");
            }
        }
        if let Some(old) = change.get("supersedes") {
            line += &format!(", {} {}", text(&old["effect"]), text(&old["name"]));
        }
        // Other effects are the whole verdict.
        if text(&change["effect"]) == "none" {
            line += &format!(": {}", text(&change["reason"]));
        }
        lines.push(line);
    }
    lines
}

/// A line for each producer of a test that does not simply pass, with its findings.
pub(crate) fn verdicts(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for cluster in items(&report["clusters"]) {
        for producer in items(&cluster["producers"]) {
            let findings = items(&producer["findings"]);
            if text(&producer["status"]) == "passed" && findings.is_empty() {
                continue;
            }
            let mut line = format!("{} {}", text(&producer["status"]), text(&producer["name"]));
            for finding in findings {
                line += &format!(" [{}] {}", text(&finding["code"]), text(&finding["message"]));
            }
            lines.push(line);
        }
    }
    lines
}
