//! Boils the CRDs of Flux and flux-operator down to the table that careen-flux embeds.
//!
//! careen-flux's `definitions` module describes the format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use careen_yaml::{Dialect, Map, Value, json};

use crate::Result;

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/careen-flux/src/definitions/kinds.txt");

/// A smaller map is not worth a line of its own.
const SMALLEST_PART: usize = 60;

/// Prose, and what only `kubectl get` uses.
const UNUSED: [&str; 6] =
    ["additionalPrinterColumns", "categories", "description", "example", "shortNames", "title"];

/// All that is taken of flux-operator's schemas: the names, types and choices of its fields.
const OF_OPERATOR: [&str; 9] = [
    "additionalProperties",
    "default",
    "enum",
    "items",
    "properties",
    "required",
    "type",
    "x-kubernetes-int-or-string",
    "x-kubernetes-preserve-unknown-fields",
];

/// flux-operator lets Alerts and Receivers name its own kinds too, by patching their CRDs as it installs them.
const NOTIFYING_KINDS: [&str; 3] = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"];

#[derive(clap::Args)]
pub(crate) struct FluxTable {
    /// A folder with the CRDs of each release in `2.3.yaml`, `2.4.yaml` and so on, as `flux install --export`
    /// prints them with all extra components, and those of flux-operator in `operator.yaml`
    folder: PathBuf,
}

impl FluxTable {
    pub(crate) fn run(self) -> Result<()> {
        let operator = specs_in(&self.folder.join("operator.yaml"), true)?;
        let mut kinds = Vec::new();
        for minor in (3..).take_while(|minor| self.folder.join(format!("2.{minor}.yaml")).exists()) {
            let flux = specs_in(&self.folder.join(format!("2.{minor}.yaml")), false)?;
            kinds.extend(flux.into_iter().chain(operator.clone()).map(|spec| (minor, spec)));
        }
        kinds.sort_by_cached_key(|(minor, spec)| {
            (to_json(&spec["group"]), to_json(&spec["names"]["kind"]), *minor)
        });
        let mut parts = Parts::default();
        kinds.iter().for_each(|(_, spec)| parts.count(spec));
        let mut table = String::new();
        for (minor, spec) in &kinds {
            let [group, kind] =
                [&spec["group"], &spec["names"]["kind"]].map(|word| word.as_str().unwrap_or_default());
            writeln!(table, "kind {minor} {group} {kind} {}", parts.add(spec))?;
        }
        for (name, text) in &parts.lines {
            writeln!(table, "part {name} {text}")?;
        }
        println!("{} kinds, {} parts, {} bytes", kinds.len(), parts.lines.len(), table.len());
        Ok(std::fs::write(TABLE, table)?)
    }
}

/// The reduced `spec` of each CRD in a file.
fn specs_in(file: &Path, is_operator: bool) -> Result<Vec<Value>> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let mut specs = Vec::new();
    for document in text.split("\n---\n") {
        let object = careen_yaml::read(document.trim_start_matches("---\n"), Dialect::Kubernetes)?;
        if object["kind"].as_str() != Some("CustomResourceDefinition") {
            continue;
        }
        let versions = object["spec"]["versions"].as_list().unwrap_or_default().iter();
        let mut spec = without_unused(&object["spec"]);
        spec.insert("names", without_unused(&object["spec"]["names"]));
        spec.insert(
            "versions",
            Value::from_iter(versions.map(|version| reduced_version(version, is_operator))),
        );
        specs.push(spec.into());
    }
    Ok(specs)
}

fn without_unused(value: &Value) -> Map {
    let mut fields = value.as_map().cloned().unwrap_or_default();
    fields.retain(|name, _| !UNUSED.contains(&name.as_str()));
    fields
}

fn reduced_version(version: &Value, is_operator: bool) -> Value {
    let mut schema = reduced_schema(&version["schema"]["openAPIV3Schema"], is_operator);
    for field in ["eventSources", "resources"] {
        let place = ["properties", "spec", "properties", field, "items", "properties", "kind", "enum"];
        let choices = place.iter().try_fold(&mut schema, |value, key| value.as_map_mut()?.get_mut(key));
        if let Some(Value::List(choices)) = choices {
            choices.extend(NOTIFYING_KINDS.map(Value::from));
        }
    }
    // Nobody applies a status, and it is a third of each schema.
    if schema["properties"].get("status").is_some() {
        let anything = Map::from_iter([("x-kubernetes-preserve-unknown-fields", true)]);
        schema.make_map().slot("properties").make_map().insert("status", anything);
    }
    let mut version = without_unused(version);
    version.insert("schema", Map::from_iter([("openAPIV3Schema", schema)]));
    version.into()
}

fn reduced_schema(schema: &Value, is_operator: bool) -> Value {
    if schema.as_map().is_none() {
        return schema.clone();
    }
    let mut keywords = without_unused(schema);
    keywords.retain(|keyword, _| !is_operator || OF_OPERATOR.contains(&keyword.as_str()));
    for (keyword, argument) in keywords.iter_mut() {
        match keyword.as_str() {
            "items" | "additionalProperties" => *argument = reduced_schema(argument, is_operator),
            "properties" => {
                argument
                    .make_map()
                    .iter_mut()
                    .for_each(|(_, field)| *field = reduced_schema(field, is_operator));
            }
            _ => {}
        }
    }
    keywords.into()
}

/// Gives a line of its own to each map that occurs more than once.
#[derive(Default)]
struct Parts {
    /// By the map's JSON.
    counts: BTreeMap<String, usize>,
    /// By name, which is a hash so that a new release changes no other line.
    lines: BTreeMap<String, String>,
}

impl Parts {
    fn count(&mut self, value: &Value) {
        let count = self.counts.entry(to_json(value)).or_default();
        *count += 1;
        // What lies within a repeated map is written only once.
        match value {
            _ if *count > 1 => {}
            Value::Map(fields) => fields.iter().for_each(|(_, field)| self.count(field)),
            Value::List(items) => items.iter().for_each(|item| self.count(item)),
            _ => {}
        }
    }

    /// Writes `value` as a part, and gives its name.
    fn add(&mut self, value: &Value) -> String {
        let name = blake3::hash(to_json(value).as_bytes()).to_hex()[..8].to_owned();
        let text = to_json(&self.with_references(value));
        self.lines.insert(name.clone(), text);
        name
    }

    fn with_references(&mut self, value: &Value) -> Value {
        let mut inner = |value: &Value| {
            let text = to_json(value);
            if value.as_map().is_some() && text.len() >= SMALLEST_PART && self.counts[&text] > 1 {
                return Map::from_iter([("$", self.add(value))]).into();
            }
            self.with_references(value)
        };
        match value {
            Value::Map(fields) => {
                Value::Map(fields.iter().map(|(name, field)| (name.clone(), inner(field))).collect())
            }
            Value::List(items) => items.iter().map(inner).collect(),
            _ => value.clone(),
        }
    }
}

fn to_json(value: &Value) -> String {
    json::to_string(value, json::Format::GO)
}
