//! Compares what careen says is stored with what the server answers.

use careen_yaml::{Map, Value};

use super::faults::text_of;

/// What the server makes up, and careen leaves out.
const MADE_UP: &[&str] = &[
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-name",
    "clusterIP",
    "clusterIPs",
    "controller-uid",
    "creationTimestamp",
    "deprecated.daemonset.template.generation",
    "generation",
    "healthCheckNodePort",
    "job-name",
    "managedFields",
    "nodePort",
    "resourceVersion",
    "status",
    "uid",
];

/// The first place where they differ.
pub(super) fn difference(careen: &Value, server: &Value) -> Option<String> {
    let mut careen = careen.clone();
    // careen gives the version that is stored, and the server the one that was asked for.
    careen.make_map().insert("apiVersion", server["apiVersion"].clone());
    if careen["metadata"]["namespace"].is_null() {
        let namespace = server["metadata"]["namespace"].clone();
        careen.make_map().slot("metadata").make_map().insert("namespace", namespace);
    }
    below(&careen, server)
}

fn below(careen: &Value, server: &Value) -> Option<String> {
    match (careen, server) {
        (Value::Null, _) if is_made_up(server) => None,
        (Value::Map(ours), Value::Map(theirs)) => {
            ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(key))).find_map(|key| {
                let is_left_out = !ours.contains_key(key) && MADE_UP.contains(&key.as_str());
                let found = if is_left_out { None } else { below(&careen[key], &server[key]) };
                Some(format!(".{key}{}", found?))
            })
        }
        (Value::List(ours), Value::List(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            pairs.find_map(|(position, (ours, theirs))| Some(format!("[{position}]{}", below(ours, theirs)?)))
        }
        _ if text_of(careen) == text_of(server) => None,
        _ => Some(format!(" is {:.100}, and {:.100} in the server", text_of(careen), text_of(server))),
    }
}

/// Whether it holds something, and all of that is made up.
fn is_made_up(value: &Value) -> bool {
    let mut entries = value.as_map().into_iter().flat_map(Map::iter).peekable();
    entries.peek().is_some()
        && entries.all(|(key, inner)| MADE_UP.contains(&key.as_str()) || is_made_up(inner))
}
