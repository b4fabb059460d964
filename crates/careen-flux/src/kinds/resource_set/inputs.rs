//! The sets of inputs that a ResourceSet's templates run with.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::{PlanError, Resource};
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;

use crate::Kind;
use crate::planner::Planner;
use crate::source::Tag;

const MAX_PERMUTATIONS: usize = 10_000;

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    inputs: Vec<Map>,
    inputs_from: Vec<InputsFrom>,
    input_strategy: Strategy,
}

#[derive(Deserialize)]
struct InputsFrom {
    name: Option<Text>,
    #[serde(default)]
    selector: Selector,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Strategy {
    name: StrategyName,
    include_empty_providers: bool,
}

#[derive(Deserialize, Default)]
enum StrategyName {
    #[default]
    Flatten,
    Permute,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Selector {
    match_labels: Map,
    match_expressions: Vec<Requirement>,
}

#[derive(Deserialize)]
struct Requirement {
    key: String,
    operator: Operator,
    #[serde(default)]
    values: Vec<Value>,
}

#[derive(Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Selector {
    fn matches(&self, labels: &Value) -> bool {
        let has_labels = self.match_labels.iter().all(|(key, value)| labels[key] == *value);
        has_labels && self.match_expressions.iter().all(|requirement| requirement.is_met_by(labels))
    }
}

impl Requirement {
    fn is_met_by(&self, labels: &Value) -> bool {
        let label = &labels[&self.key];
        match self.operator {
            Operator::In => self.values.contains(label),
            Operator::NotIn => !self.values.contains(label),
            Operator::Exists => !label.is_null(),
            Operator::DoesNotExist => label.is_null(),
        }
    }
}

/// The inputs of one ResourceSet.
pub(super) struct Inputs {
    /// The templates run once with each of these.
    pub sets: Vec<Map>,
    /// Warnings of providers that give nothing here.
    pub notes: Vec<String>,
}

/// The sets of inputs of one provider, or of the ResourceSet itself.
struct Group {
    /// The provider's name, as permutations spell it.
    name: String,
    sets: Vec<Map>,
}

/// One set of inputs from each of the groups so far.
#[derive(Clone, Default)]
struct Permutation {
    inputs: Map,
    /// `name=index` for each choice, of which its id is made.
    choices: Vec<String>,
}

impl Inputs {
    pub(super) fn plan(set: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let spec: Spec = set.spec()?;
        if spec.inputs.is_empty() && spec.inputs_from.is_empty() {
            return Ok(Self { sets: vec![Map::new()], notes: Vec::new() });
        }
        let mut notes = Vec::new();
        let mut groups = Vec::new();
        if !spec.inputs.is_empty() {
            groups.push(group(set, spec.inputs));
        }
        for provider in providers(set, &spec.inputs_from, planner)? {
            let exported = exported_by(&provider, planner)?;
            if exported.is_none() {
                notes.push(format!("{} asks a live service, so it gives no inputs here", provider.key));
            }
            groups.push(group(&provider, exported.unwrap_or_default()));
        }
        let sets = match spec.input_strategy.name {
            StrategyName::Flatten => groups.into_iter().flat_map(|group| group.sets).collect(),
            StrategyName::Permute => {
                if !spec.input_strategy.include_empty_providers {
                    groups.retain(|group| !group.sets.is_empty());
                }
                permutations(&groups)?
            }
        };
        Ok(Self { sets, notes })
    }
}

/// The providers that `inputsFrom` selects, by name and each once.
fn providers(
    set: &Resource,
    from: &[InputsFrom],
    planner: &mut Planner<'_>,
) -> Result<Vec<Arc<Resource>>, PlanError> {
    let mut found = BTreeMap::new();
    for InputsFrom { name, selector } in from {
        let selected = match name {
            Some(name) => {
                vec![planner.require(&set.key.sibling(Kind::ResourceSetInputProvider, name.clone()))?]
            }
            None => planner.list(Kind::ResourceSetInputProvider, &set.key),
        };
        for provider in selected {
            if selector.matches(&provider.value["metadata"]["labels"]) {
                found.insert(provider.key.name.clone(), provider);
            }
        }
    }
    Ok(found.into_values().collect())
}

/// The sets of inputs that `provider` exports. `None` where only a forge or a cloud could say.
fn exported_by(provider: &Resource, planner: &Planner<'_>) -> Result<Option<Vec<Map>>, PlanError> {
    let spec = &provider.value["spec"];
    let status = &provider.value["status"];
    if let Some(exported) = status["exportedInputs"].as_list() {
        return Ok(Some(exported.iter().filter_map(Value::as_map).cloned().collect()));
    }
    let over_defaults = |own: &[(&str, &str)]| {
        let mut inputs = spec["defaultValues"].as_map().cloned().unwrap_or_default();
        for (name, value) in own {
            inputs.insert(*name, *value);
        }
        inputs
    };
    let of_tag = |Tag { name, digest }| {
        over_defaults(&[("id", &checksum(&name)), ("tag", &name), ("digest", &digest)])
    };
    Ok(match spec["type"].as_str() {
        // The real id comes from the object's UID. This has its form, and is as stable.
        Some("Static") => Some(vec![over_defaults(&[("id", &checksum(&provider.key.to_string()))])]),
        Some("OCIArtifactTag") => Some(planner.tags(provider)?.into_iter().map(of_tag).collect()),
        _ => None,
    })
}

fn checksum(text: &str) -> String {
    adler2::adler32_slice(text.as_bytes()).to_string()
}

/// A provider's sets, each told where it came from, under the name that permutations use.
fn group(provider: &Resource, mut sets: Vec<Map>) -> Group {
    let key = &provider.key;
    let version = provider.value["apiVersion"].as_str().unwrap_or_default();
    let about = [
        ("apiVersion", version),
        ("kind", key.kind.name()),
        ("name", &key.name),
        ("namespace", &key.namespace),
    ];
    for set in &mut sets {
        set.insert("provider", Map::from_iter(about));
    }
    let name = key.name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    Group { name, sets }
}

/// Each way to take one set from each group. The last group varies fastest.
fn permutations(groups: &[Group]) -> Result<Vec<Map>, PlanError> {
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let mut partial = vec![Permutation::default()];
    for Group { name, sets } in groups {
        if partial.len() * sets.len() > MAX_PERMUTATIONS {
            return Err(PlanError::Invalid(format!(
                "the inputs have more than {MAX_PERMUTATIONS} permutations"
            )));
        }
        let mut extended = Vec::new();
        for so_far in &partial {
            for (index, set) in sets.iter().enumerate() {
                let mut permutation = so_far.clone();
                permutation.inputs.insert(name.as_str(), set.clone());
                permutation.choices.push(format!("{name}={index}"));
                extended.push(permutation);
            }
        }
        partial = extended;
    }
    let mut identified = Vec::new();
    for Permutation { mut inputs, choices } in partial {
        inputs.insert("id", checksum(&choices.join("/")));
        identified.push(inputs);
    }
    Ok(identified)
}
