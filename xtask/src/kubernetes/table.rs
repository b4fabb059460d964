//! Boils the OpenAPI documents and Go types of several Kubernetes releases down to one table.
//!
//! careen-server's `built_in/table.rs` describes the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use careen_yaml::{Dialect, Map, Value, json};

use super::go_types::GoTypes;
use crate::{Result, system};

const TABLE: &str = "crates/careen-server/src/built_in/kubernetes.txt";

#[derive(clap::Args)]
pub(crate) struct SchemaTable {
    /// One release of each minor, oldest first and without gaps. `go mod download` fetches them
    #[arg(default_values = ["1.30.14", "1.31.12", "1.32.8", "1.33.4", "1.34.4", "1.35.4", "1.36.3", "1.37.2"])]
    releases: Vec<String>,
}

/// Lines of the table, each with the minor releases in which it holds.
type Lines = BTreeMap<String, Vec<u64>>;

#[derive(Default)]
struct Table {
    kinds: Lines,
    types: BTreeMap<String, Lines>,
}

/// What one release publishes.
struct Release {
    minor: u64,
    schemas: BTreeMap<String, Value>,
    /// Whether each `API_VERSION KIND` is namespaced.
    scopes: BTreeMap<String, bool>,
    go_types: GoTypes,
}

impl SchemaTable {
    pub(crate) fn run(self) -> Result<()> {
        let newest = self.releases.last().ok_or("no release was given")?;
        let (mut table, mut minors) = (Table::default(), Vec::new());
        for version in &self.releases {
            let release = Release::fetch(version, newest)?;
            minors.push(release.minor);
            table.add(&release)?;
        }
        let text = table.text(minors[0], minors[minors.len() - 1])?;
        println!("{} types in {} bytes", table.types.len(), text.len());
        Ok(std::fs::write(system::root().join(TABLE), text)?)
    }
}

impl Release {
    fn fetch(version: &str, newest: &str) -> Result<Self> {
        let minor = version.split('.').nth(1).ok_or("a release is written as 1.34.4")?.parse()?;
        let library = |name: &str, version: &str| module(&format!("k8s.io/{name}@v0{}", &version[1..]));
        let mut go_types = GoTypes::default();
        go_types.read_groups(&library("api", version)?)?;
        // These have no enumerations that grow, and a field never changes its Go type.
        for name in ["apimachinery", "apiextensions-apiserver", "kube-aggregator"] {
            go_types.read_groups(&library(name, newest)?.join("pkg/apis"))?;
        }

        let mut release = Self { minor, schemas: BTreeMap::new(), scopes: BTreeMap::new(), go_types };
        let documents = module(&format!("k8s.io/kubernetes@v{version}"))?.join("api/openapi-spec/v3");
        for file in std::fs::read_dir(documents)? {
            release.read(&json::read(&std::fs::read(file?.path())?, Dialect::Kubernetes)?);
        }
        Ok(release)
    }

    fn read(&mut self, document: &Value) {
        for (name, schema) in entries(&document["components"]["schemas"]) {
            self.schemas.insert(short_name(name), schema.clone());
        }
        for (path, operations) in entries(&document["paths"]) {
            let identity = &operations["post"]["x-kubernetes-group-version-kind"];
            let is_stable = !path.contains("alpha") && !path.contains("beta");
            if !identity.is_null() && !path.contains("{name}") && is_stable {
                self.scopes.insert(kind_name(identity), path.contains("{namespace}"));
            }
        }
    }

    /// The line of one field, and the struct that it refers to, if any.
    fn field_line(&self, owner: &str, name: &str) -> Result<(String, Option<String>)> {
        let parent = &self.schemas[owner];
        let schema = &parent["properties"][name];
        let is_kind = parent.get("x-kubernetes-group-version-kind").is_some();
        match name {
            // The server ignores the status that is applied.
            "status" if is_kind => return Ok(("status ignored".to_owned(), None)),
            "apiVersion" | "kind" if is_kind => return Ok((format!("{name} string"), None)),
            _ => {}
        }
        let go_field = self.go_types.field(owner, name).ok_or(format!("no Go field for {owner}.{name}"))?;
        let (shape, referred) = self.shape(schema);
        let mut line = format!("{name} {}{shape}", if go_field.is_pointer { "*" } else { "" });

        let listed = |list: &Value| {
            Vec::from_iter(list.as_list().unwrap_or_default().iter().filter_map(Value::as_str)).join(",")
        };
        let is_atomic = |schema: &Value| schema["x-kubernetes-map-type"].as_str() == Some("atomic");
        let list_type = schema["x-kubernetes-list-type"].as_str();
        let flags = [
            ("required", parent["required"].as_list().is_some_and(|names| names.contains(&name.into()))),
            ("written", !go_field.omits_empty && !go_field.is_pointer),
            ("set", list_type == Some("set")),
            (
                "atomic",
                is_atomic(schema)
                    || (shape.starts_with(char::is_alphabetic)
                        && referred.as_ref().is_some_and(|name| is_atomic(&self.schemas[name]))),
            ),
            (
                "retains",
                schema["x-kubernetes-patch-strategy"].as_str().is_some_and(|how| how.contains("retainKeys")),
            ),
        ];
        for (flag, _) in flags.iter().filter(|(_, holds)| *holds) {
            write!(line, " {flag}")?;
        }
        if list_type == Some("map") {
            write!(line, " keys={}", listed(&schema["x-kubernetes-list-map-keys"]))?;
        }
        // A zero is only what Go fills in.
        if let Some(default) = schema["default"].as_str().filter(|text| !text.is_empty()) {
            write!(line, " default={default}")?;
        }
        if let Some(choices) = self.go_types.choices(go_field) {
            write!(line, " enum={}", choices.join(","))?;
        }
        Ok((line, referred))
    }

    fn shape(&self, schema: &Value) -> (String, Option<String>) {
        let wrapped = schema["allOf"].as_list().and_then(<[Value]>::first).unwrap_or(schema);
        let around = |prefix: &str, inner: &Value| {
            let (shape, referred) = self.shape(inner);
            (format!("{prefix}{shape}"), referred)
        };
        let scalar = match wrapped["$ref"].as_str().map(short_name) {
            Some(name) => match name.rsplit('.').next().unwrap_or_default() {
                "Quantity" => "quantity",
                "IntOrString" => "int-or-string",
                "Time" | "MicroTime" => "time",
                "RawExtension" | "FieldsV1" | "JSON" => "any",
                "JSONSchemaPropsOrArray" | "JSONSchemaPropsOrBool" | "JSONSchemaPropsOrStringArray" => {
                    "schema-or-any"
                }
                _ => return (name.clone(), Some(name)),
            },
            None => match (schema["type"].as_str().unwrap_or_default(), schema["format"].as_str()) {
                ("array", _) => return around("[]", &schema["items"]),
                ("object", _) => return around("{}", &schema["additionalProperties"]),
                ("string", Some("byte")) => "bytes",
                ("integer", Some("int32")) => "int32",
                ("integer", _) => "int64",
                (other @ ("string" | "boolean" | "number"), _) => other,
                _ => "any",
            },
        };
        (scalar.to_owned(), None)
    }
}

impl Table {
    fn add(&mut self, release: &Release) -> Result<()> {
        let mut pending = Vec::new();
        for (name, schema) in &release.schemas {
            let Some([identity]) = schema["x-kubernetes-group-version-kind"].as_list() else { continue };
            let kind = kind_name(identity);
            if let Some(is_namespaced) = release.scopes.get(&kind) {
                let line =
                    format!("kind {kind} {} {name}", if *is_namespaced { "namespaced" } else { "cluster" });
                self.kinds.entry(line).or_default().push(release.minor);
                pending.push(name.clone());
            }
        }
        let mut seen = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let lines = self.types.entry(name.clone()).or_default();
            for (field, _) in entries(&release.schemas[&name]["properties"]) {
                let (line, referred) = release.field_line(&name, field)?;
                lines.entry(line).or_default().push(release.minor);
                pending.extend(referred);
            }
        }
        Ok(())
    }

    fn text(&self, oldest: u64, newest: u64) -> Result<String> {
        let mut text = format!("releases {oldest} {newest}\n");
        let write_lines = |text: &mut String, indent: &str, lines: &Lines| -> Result<()> {
            for (line, minors) in lines {
                for run in minors.chunk_by(|minor, next| minor + 1 == *next) {
                    write!(text, "{indent}{line}")?;
                    if run[0] != oldest {
                        write!(text, " from={}", run[0])?;
                    }
                    if run[run.len() - 1] != newest {
                        write!(text, " to={}", run[run.len() - 1])?;
                    }
                    text.push('\n');
                }
            }
            Ok(())
        };
        write_lines(&mut text, "", &self.kinds)?;
        for (name, fields) in &self.types {
            writeln!(text, "\n{name}")?;
            write_lines(&mut text, " ", fields)?;
        }
        Ok(text)
    }
}

/// The folder of a Go module, which is downloaded if need be.
fn module(name: &str) -> Result<PathBuf> {
    let answer = system::output(Command::new("go").args(["mod", "download", "-json", name]))?;
    let answer = json::read(answer.as_bytes(), Dialect::Kubernetes)?;
    Ok(answer["Dir"].as_str().ok_or(format!("go gave no folder for {name}"))?.into())
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_map().into_iter().flat_map(Map::iter).map(|(key, value)| (key.as_str(), value))
}

/// `apps/v1 Deployment`, for a group, version and kind.
pub(super) fn kind_name(identity: &Value) -> String {
    let [group, version, kind] =
        ["group", "version", "kind"].map(|part| identity[part].as_str().unwrap_or_default());
    format!("{group}/{version} {kind}").trim_start_matches('/').to_owned()
}

/// `io.k8s.api.apps.v1.Deployment` becomes `apps.v1.Deployment`.
fn short_name(name: &str) -> String {
    let parts: Vec<&str> = name.split('.').collect();
    parts[parts.len().saturating_sub(3)..].join(".")
}
