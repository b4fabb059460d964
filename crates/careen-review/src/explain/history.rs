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

/// What kustomize did to one field.
pub(super) struct History<'o> {
    /// The steps that changed it. The latest comes first.
    pub changes: Vec<Step>,
    /// The object as it was read, and the field there, if no step changed that.
    pub untouched: Option<(&'o Value, Field)>,
    /// Whether the tool wrote it last, as the mark of the producer.
    pub is_tracking_mark: bool,
}

/// The changes that kustomize made to `field` of `object`.
pub(super) fn of<'o>(object: &'o Object, field: &Field, describe: Describe<'_>) -> History<'o> {
    let mut after = &object.value;
    let mut path = field.path.clone();
    let mut changes = Vec::new();
    let mut is_tracking_mark = false;
    for revision in object.trace.iter().flat_map(|trace| &trace.revisions).rev() {
        let earlier = counterpart(&path.0, after, &revision.before);
        let old = earlier.as_ref().and_then(|path| at(&revision.before, &path.0));
        let new = at(after, &path.0);
        if old.is_none() || (!field.is_key && old.map(text_of) != new.map(text_of)) {
            is_tracking_mark |= changes.is_empty()
                && revision.by.as_ref().is_some_and(|by| by.field == Object::TRACKING_STEP);
            let step = match &revision.by {
                Some(instruction) => describe(Role::Changed, instruction),
                None => Step::new(Role::Changed, "a name's hash, a reference to a name, or a var"),
            };
            let value = if field.is_key { None } else { new.cloned() };
            changes.push(Step { before: old.cloned(), value, ..step });
        }
        let Some(earlier) = earlier else { break };
        after = &revision.before;
        path = earlier;
    }
    let untouched = if changes.is_empty() { Some((after, Field { path, ..field.clone() })) } else { None };
    History { changes, untouched, is_tracking_mark }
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
        after = step.within(after)?;
        before = earlier.within(before)?;
        path.0.push(earlier);
    }
    Some(path)
}

/// Where `before` has the item at `index` of `after`: an equal one, or one of its name, or the one in its place.
fn earlier_index(after: &[Value], index: usize, before: &[Value]) -> Option<usize> {
    let item = after.get(index)?;
    if before.get(index) == Some(item) {
        return Some(index);
    }
    if let Some(equal) = before.iter().position(|old| old == item) {
        return Some(equal);
    }
    if let Some(namesake) =
        before.iter().position(|old| !old["name"].is_null() && old["name"] == item["name"])
    {
        return Some(namesake);
    }
    if before.len() == after.len() { Some(index) } else { None }
}
