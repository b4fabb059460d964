//! Boils the CRDs of Flux and of Argo CD down to the tables that their front ends embed.
//!
//! careen-server's `custom/table.rs` describes the format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use careen_server::MinorRelease;
use careen_yaml::{Dialect, Map, Value, json};

use crate::Result;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates");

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
        let operator = specs_in(&self.folder.join("operator.yaml"), Program::FluxOperator)?;
        let mut releases = releases_in(&self.folder, Program::Flux)?;
        for specs in releases.values_mut() {
            specs.extend(operator.clone());
        }
        write_table("careen-flux", &releases)
    }
}

#[derive(clap::Args)]
pub(crate) struct ArgoTable {
    /// A folder with the CRDs of each release in `2.14.yaml`, `3.0.yaml` and so on: the files of Argo CD's
    /// `manifests/crds`, with `---` between them
    folder: PathBuf,
}

impl ArgoTable {
    pub(crate) fn run(self) -> Result<()> {
        write_table("careen-argo", &releases_in(&self.folder, Program::ArgoCd)?)
    }
}

/// Whose CRD is being reduced.
#[derive(Clone, Copy, PartialEq)]
enum Program {
    Flux,
    FluxOperator,
    ArgoCd,
}

/// The reduced `spec` of each CRD of each release.
type Releases = BTreeMap<MinorRelease, Vec<Value>>;

/// Reads each file that is called `MAJOR.MINOR.yaml`.
fn releases_in(folder: &Path, program: Program) -> Result<Releases> {
    let mut releases = Releases::new();
    for entry in std::fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let entry = entry?;
        if let [major, minor, "yaml"] = Vec::from_iter(entry.file_name().to_string_lossy().split('.'))[..] {
            let release = MinorRelease { major: major.parse()?, minor: minor.parse()? };
            releases.insert(release, specs_in(&entry.path(), program)?);
        }
    }
    if releases.is_empty() {
        return Err(format!("{} has no file called MAJOR.MINOR.yaml", folder.display()).into());
    }
    Ok(releases)
}

fn write_table(front_end: &str, releases: &Releases) -> Result<()> {
    let mut kinds = BTreeMap::new();
    let mut parts = Parts::default();
    for (release, specs) in releases {
        for spec in specs {
            let [group, kind] =
                [&spec["group"], &spec["names"]["kind"]].map(|word| word.as_str().unwrap_or_default());
            kinds.insert((group, kind, release), spec);
            parts.count(spec);
        }
    }
    let mut table = String::new();
    for ((group, kind, MinorRelease { major, minor }), spec) in &kinds {
        writeln!(table, "kind {major}.{minor} {group} {kind} {}", parts.add(spec))?;
    }
    for (name, text) in &parts.lines {
        writeln!(table, "part {name} {text}")?;
    }
    println!("{} kinds, {} parts, {} bytes", kinds.len(), parts.lines.len(), table.len());
    Ok(std::fs::write(format!("{CRATES}/{front_end}/src/definitions/kinds.txt"), table)?)
}

/// The reduced `spec` of each CRD in a file.
fn specs_in(file: &Path, program: Program) -> Result<Vec<Value>> {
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
        spec.insert("versions", Value::from_iter(versions.map(|version| reduced_version(version, program))));
        specs.push(spec.into());
    }
    Ok(specs)
}

fn without_unused(value: &Value) -> Map {
    let mut fields = value.as_map().cloned().unwrap_or_default();
    fields.retain(|name, _| !UNUSED.contains(&name.as_str()));
    fields
}

fn reduced_version(version: &Value, program: Program) -> Value {
    let mut schema = reduced_schema(&version["schema"]["openAPIV3Schema"], program);
    for field in ["eventSources", "resources"] {
        let place = ["properties", "spec", "properties", field, "items", "properties", "kind", "enum"];
        let choices = place.iter().try_fold(&mut schema, |value, key| value.as_map_mut()?.get_mut(key));
        if let Some(Value::List(choices)) = choices
            && program != Program::ArgoCd
        {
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

fn reduced_schema(schema: &Value, program: Program) -> Value {
    if schema.as_map().is_none() {
        return schema.clone();
    }
    let mut keywords = without_unused(schema);
    keywords.retain(|keyword, _| program != Program::FluxOperator || OF_OPERATOR.contains(&keyword.as_str()));
    for (keyword, argument) in keywords.iter_mut() {
        match keyword.as_str() {
            "items" | "additionalProperties" => *argument = reduced_schema(argument, program),
            "properties" => {
                argument.make_map().iter_mut().for_each(|(_, field)| *field = reduced_schema(field, program));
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
