//! The generators that combine others: `matrix` and `merge`.

use careen_cluster::Cause;
use careen_limits::Limit;
use careen_yaml::{Value, json};
use foldhash::HashMap;

use super::{Generators, refusal};
use crate::set::parameters::Parameters;
use crate::spec::{items_of, texts_of};

impl Generators<'_, '_> {
    /// Each set of the first child with each of the second, which is filled as a template with the first's.
    pub(super) fn matrix(&mut self, settings: &Value, depth: usize) -> Result<Vec<Parameters>, Cause> {
        let [first, second] = items_of(&settings["generators"]) else {
            return Err(refusal("a matrix needs exactly two generators"));
        };
        let mut all = Vec::new();
        for outer in self.parameters_of(first, depth + 1)? {
            let filled = self.filler.with(&outer).value(second)?;
            for inner in self.parameters_of(&filled, depth + 1)? {
                if !self.filler.is_go {
                    check_agreement(&outer, &inner)?;
                }
                all.push(inner.overridden_by(&outer));
            }
            Limit::Producers.admit(all.len())?;
        }
        Ok(all)
    }

    /// The sets of the first child, each overridden by those of the others that have the same merge keys.
    pub(super) fn merge(&mut self, settings: &Value, depth: usize) -> Result<Vec<Parameters>, Cause> {
        let keys = Vec::from_iter(texts_of(&settings["mergeKeys"]));
        let children = items_of(&settings["generators"]);
        if keys.is_empty() || children.len() < 2 {
            return Err(refusal("a merge needs `mergeKeys`, and two or more generators"));
        }
        let mut all = self.parameters_of(&children[0], depth + 1)?;
        let positions = positions_by_keys(&all, &keys)?;
        for child in &children[1..] {
            let overrides = self.parameters_of(child, depth + 1)?;
            for (values, own_position) in positions_by_keys(&overrides, &keys)? {
                if let Some(&position) = positions.get(&values) {
                    all[position] = all[position].overridden_by(&overrides[own_position]);
                }
            }
        }
        Ok(all)
    }
}

fn check_agreement(outer: &Parameters, inner: &Parameters) -> Result<(), Cause> {
    for (key, value) in &inner.values {
        if outer.values.get(key).is_some_and(|other| other != value) {
            return Err(refusal(format!(
                "found duplicate key {key} with different value in the two generators of a matrix"
            )));
        }
    }
    Ok(())
}

/// The position of each set, by the JSON of its values for `keys`.
fn positions_by_keys(sets: &[Parameters], keys: &[&str]) -> Result<HashMap<String, usize>, Cause> {
    let mut positions = HashMap::default();
    for (position, set) in sets.iter().enumerate() {
        let values: Value = keys.iter().map(|key| set.values.get(key).cloned().unwrap_or_default()).collect();
        let values = json::to_string(&values, json::Format::COMPACT);
        if positions.insert(values.clone(), position).is_some() {
            return Err(refusal(format!(
                "two sets of one generator have the same {}: {values}",
                keys.join(" and ")
            )));
        }
    }
    Ok(positions)
}
