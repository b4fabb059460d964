//! Boils a server's OpenAPI documents down to the table that `careen test` embeds.
//!
//! careen-review's `check/schema/table.rs` describes the format.

use std::collections::BTreeMap;
use std::fmt::Write;

use careen_yaml::{Map, Value, json};

use super::server::Programs;
use crate::Result;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/careen-server/src/kubernetes.txt");

#[derive(clap::Args)]
pub(crate) struct SchemaTable {
    #[command(flatten)]
    programs: Programs,
}

impl SchemaTable {
    pub(crate) fn run(self) -> Result<()> {
        let server = self.programs.start()?;
        let (mut schemas, mut kinds) = (BTreeMap::new(), BTreeMap::new());
        for (path, _) in entries(&server.get("/openapi/v3")?.unwrap_or_default()["paths"]) {
            let document = server.get(&format!("/openapi/v3/{path}"))?.unwrap_or_default();
            for (name, schema) in entries(&document["components"]["schemas"]) {
                schemas.insert(short_name(name), schema.clone());
                // Options and statuses belong to every group, and are nothing to apply.
                let Some([identity]) = schema["x-kubernetes-group-version-kind"].as_list() else { continue };
                let [group, version, kind] =
                    ["group", "version", "kind"].map(|part| identity[part].as_str().unwrap_or_default());
                let api_version = format!("{group}/{version}").trim_start_matches('/').to_owned();
                if let Some((_, is_namespaced)) = server.resource(&api_version, kind)? {
                    kinds.insert(format!("{api_version} {kind}"), (is_namespaced, short_name(name)));
                }
            }
        }

        let mut table = format!("release {}\n", server.release()?);
        for (kind, (is_namespaced, name)) in &kinds {
            writeln!(table, "kind {kind} {} {name}", if *is_namespaced { "namespaced" } else { "cluster" })?;
        }
        let mut pending = Vec::from_iter(kinds.into_values().map(|(_, name)| name));
        let mut types = BTreeMap::new();
        while let Some(name) = pending.pop() {
            if let Some(schema) = schemas.remove(&name) {
                types.insert(name, reduced(&schema, &mut pending));
            }
        }
        for (name, schema) in &types {
            writeln!(table, "type {name} {}", json::to_string(schema, json::Format::GO))?;
        }
        println!("{} types in {} bytes", types.len(), table.len());
        Ok(std::fs::write(TABLE, table)?)
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_map().into_iter().flat_map(Map::iter).map(|(key, value)| (key.as_str(), value))
}

/// `io.k8s.api.apps.v1.Deployment` becomes `apps.v1.Deployment`.
fn short_name(name: &str) -> String {
    let parts: Vec<&str> = name.split('.').collect();
    parts[parts.len().saturating_sub(3)..].join(".")
}

/// Keeps the keywords that can refuse a value, and notes the types that are referred to.
fn reduced(schema: &Value, referred: &mut Vec<String>) -> Value {
    let wrapped = schema["allOf"].as_list().and_then(<[Value]>::first).unwrap_or(schema);
    if let Some(reference) = wrapped["$ref"].as_str() {
        referred.push(short_name(reference));
        return short_name(reference).into();
    }
    let mut kept = Map::new();
    for (keyword, argument) in entries(schema) {
        let argument = match keyword {
            "items" | "additionalProperties" => reduced(argument, referred),
            "properties" => {
                let is_kind = schema.get("x-kubernetes-group-version-kind").is_some();
                // The server ignores the status that is applied.
                let field = |(name, field)| match name {
                    "status" if is_kind => (name, Value::from("any")),
                    _ => (name, reduced(field, referred)),
                };
                Map::from_iter(entries(argument).map(field)).into()
            }
            // A zero is what Go fills in, and no value that the server would take for the field.
            "default" if argument.as_str().is_none_or(str::is_empty) => continue,
            "x-kubernetes-list-type" if argument.as_str() == Some("atomic") => continue,
            "type"
            | "format"
            | "enum"
            | "required"
            | "default"
            | "x-kubernetes-list-type"
            | "x-kubernetes-list-map-keys" => argument.clone(),
            _ => continue,
        };
        kept.insert(keyword, argument);
    }
    let is_bare = kept.keys().all(|keyword| matches!(keyword.as_str(), "type" | "format"));
    let kept = Value::Map(kept);
    match kept["format"].as_str().or(kept["type"].as_str()) {
        Some(scalar @ ("string" | "boolean" | "int32" | "int64")) if is_bare => scalar.into(),
        _ => kept,
    }
}
