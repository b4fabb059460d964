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
        self.match_labels.iter().all(|(key, value)| labels[key] == *value)
            && self.match_expressions.iter().all(|Requirement { key, operator, values }| match operator {
                Operator::In => values.contains(&labels[key]),
                Operator::NotIn => !values.contains(&labels[key]),
                Operator::Exists => !labels[key].is_null(),
                Operator::DoesNotExist => labels[key].is_null(),
            })
    }
}

pub(super) struct Inputs {
    pub sets: Vec<Map>,
    pub notes: Vec<String>,
}

impl Inputs {
    pub(super) fn plan(set: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let spec: Spec = set.spec()?;
        if spec.inputs.is_empty() && spec.inputs_from.is_empty() {
            return Ok(Self { sets: vec![Map::new()], notes: Vec::new() });
        }
        let mut notes = Vec::new();
        let mut groups = Vec::from_iter((!spec.inputs.is_empty()).then(|| group(set, spec.inputs)));
        for provider in providers(set, &spec.inputs_from, planner)? {
            let exported = exported_by(&provider, planner)?;
            if exported.is_none() {
                notes.push(format!("{} asks a live service, so it gives no inputs here", provider.key));
            }
            groups.push(group(&provider, exported.unwrap_or_default()));
        }
        let sets = match spec.input_strategy.name {
            StrategyName::Flatten => groups.into_iter().flat_map(|(_, sets)| sets).collect(),
            StrategyName::Permute => {
                groups.retain(|(_, sets)| spec.input_strategy.include_empty_providers || !sets.is_empty());
                permutations(&groups)?
            }
        };
        Ok(Self { sets, notes })
    }
}

/// By name, each once.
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
        let matching =
            selected.into_iter().filter(|provider| selector.matches(&provider.value["metadata"]["labels"]));
        found.extend(matching.map(|provider| (provider.key.name.clone(), provider)));
    }
    Ok(found.into_values().collect())
}

/// `None` where only a forge or a cloud could say.
fn exported_by(provider: &Resource, planner: &Planner<'_>) -> Result<Option<Vec<Map>>, PlanError> {
    let spec = &provider.value["spec"];
    let status = &provider.value["status"];
    if let Some(exported) = status["exportedInputs"].as_list() {
        return Ok(Some(exported.iter().filter_map(Value::as_map).cloned().collect()));
    }
    let over_defaults = |own: &[(&str, &str)]| {
        let mut inputs = spec["defaultValues"].as_map().cloned().unwrap_or_default();
        for (name, value) in own.iter() {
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
fn group(provider: &Resource, mut sets: Vec<Map>) -> (String, Vec<Map>) {
    let key = &provider.key;
    let version = provider.value["apiVersion"].as_str().unwrap_or_default();
    let about = [
        ("apiVersion", version),
        ("kind", key.kind.name()),
        ("name", &key.name),
        ("namespace", &key.namespace),
    ];
    for set in sets.iter_mut() {
        set.insert("provider", Map::from_iter(about));
    }
    (key.name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"), sets)
}

/// The last provider varies fastest.
fn permutations(groups: &[(String, Vec<Map>)]) -> Result<Vec<Map>, PlanError> {
    let mut partial = if groups.is_empty() { Vec::new() } else { vec![(Map::new(), Vec::new())] };
    for (name, sets) in groups {
        if partial.len() * sets.len() > MAX_PERMUTATIONS {
            return Err(PlanError::Invalid(format!(
                "the inputs have more than {MAX_PERMUTATIONS} permutations"
            )));
        }
        let choices = partial
            .iter()
            .flat_map(|so_far| sets.iter().enumerate().map(move |choice| (so_far.clone(), choice)));
        let extended = choices.map(|((mut inputs, mut parts), (index, set))| {
            inputs.insert(name.as_str(), set.clone());
            parts.push(format!("{name}={index}"));
            (inputs, parts)
        });
        partial = extended.collect();
    }
    let identified = partial.into_iter().map(|(mut inputs, parts)| {
        inputs.insert("id", checksum(&parts.join("/")));
        inputs
    });
    Ok(identified.collect())
}
