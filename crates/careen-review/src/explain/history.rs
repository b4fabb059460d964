//! Follows one field back through the steps that kustomize took on its object.

use careen_cluster::Object;
use careen_kustomize::Instruction;
use careen_values::{Path, Step as PathStep};
use careen_yaml::Value;

use super::field::Field;
use super::{Role, Step};
use crate::tree::{at, text_of};

/// Words an instruction as a step of this role.
pub(super) type Describe<'a> = &'a dyn Fn(Role, &Instruction) -> Step;

pub(super) struct History<'o> {
    /// The latest comes first.
    pub changes: Vec<Step>,
    /// The object as it was read, and the field there, if no step changed that.
    pub untouched: Option<(&'o Value, Field)>,
}

pub(super) fn of<'o>(object: &'o Object, field: &Field, describe: Describe<'_>) -> History<'o> {
    let (mut after, mut path, mut changes) = (&object.value, field.path.clone(), Vec::new());
    for revision in object.trace.iter().flat_map(|trace| &trace.revisions).rev() {
        let earlier = counterpart(&path.0, after, &revision.before);
        let (old, new) =
            (earlier.as_ref().and_then(|path| at(&revision.before, &path.0)), at(after, &path.0));
        if old.is_none() || (!field.is_key && old.map(text_of) != new.map(text_of)) {
            let step = match &revision.by {
                Some(instruction) => describe(Role::Changed, instruction),
                None => Step::new(Role::Changed, "a name's hash, a reference to a name, or a var"),
            };
            changes
                .push(Step { before: old.cloned(), ..step.holding(new.filter(|_| !field.is_key).cloned()) });
        }
        let Some(earlier) = earlier else { break };
        (after, path) = (&revision.before, earlier);
    }
    History { untouched: changes.is_empty().then(|| (after, Field { path, ..field.clone() })), changes }
}

/// Where `before` has what `after` has at `steps`. A patch may have moved the items of a list.
fn counterpart(steps: &[PathStep], mut after: &Value, mut before: &Value) -> Option<Path> {
    let mut path = Path::default();
    for step in steps {
        let earlier = match step {
            PathStep::Index(index) => {
                PathStep::Index(earlier_index(after.as_list()?, *index, before.as_list()?)?)
            }
            key => key.clone(),
        };
        (after, before) = (step.within(after)?, earlier.within(before)?);
        path.0.push(earlier);
    }
    Some(path)
}

fn earlier_index(after: &[Value], index: usize, before: &[Value]) -> Option<usize> {
    let item = after.get(index)?;
    let is_namesake = |old: &Value| !old["name"].is_null() && old["name"] == item["name"];
    (before.get(index) == Some(item))
        .then_some(index)
        .or_else(|| before.iter().position(|old| old == item))
        .or_else(|| before.iter().position(is_namesake))
        .or((before.len() == after.len()).then_some(index))
}
