//! The built-in `ValueAddTransformer`, which sets a field or inserts a step into a path.

use careen_yaml::{Node, Text};
use serde::Deserialize;

use super::namespace::Namespace;
use crate::context::Context;
use crate::decode::{Strictness, decode};
use crate::error::{Result, invalid};
use crate::folder::Folder;
use crate::kustomization::fields::Target;
use crate::resource::Resources;
use crate::select::Selector;
use crate::tree::field_path::{self, Step};
use crate::tree::{self, Mismatch};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ValueAdd {
    value: Text,
    targets: Vec<Addition>,
    target_file_path: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Addition {
    selector: Target,
    field_path: Text,
    /// From 1. With 0 the value replaces the field.
    file_path_position: usize,
}

impl ValueAdd {
    pub(crate) fn apply(
        mut self,
        folder: &Folder,
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        if !self.target_file_path.is_empty() {
            let more: Self = decode(&folder.read(&self.target_file_path)?.value()?, Strictness::Lenient)?;
            self.targets.extend(more.targets);
        }
        if self.targets.is_empty() || self.targets.iter().any(|target| target.field_path.is_empty()) {
            return Err(invalid("a ValueAddTransformer needs targets, each with a `fieldPath`"));
        }
        let value =
            Text::new(Some(self.value.trim()).filter(|value| !value.is_empty()).unwrap_or(folder.name()));
        for target in &self.targets {
            for slot in Selector::new(&target.selector)?.patch_targets(resources)? {
                resources.update(slot, context, |resource, _| match target.field_path.as_str() {
                    "metadata/namespace" => Namespace::new(&value, &[]).apply_to(resource),
                    path => target
                        .add(&mut resource.node, &value)
                        .map_err(|mismatch| resource.mismatch(path, mismatch)),
                })?;
            }
        }
        Ok(())
    }
}

impl Addition {
    fn add(&self, resource: &mut Node, value: &str) -> Result<(), Mismatch> {
        let path = field_path::parse_steps(tree::split(&self.field_path, '/').map(Into::into))?;
        let field = path.iter().try_fold(resource, step_into)?;
        let Some(position) = self.file_path_position.checked_sub(1) else {
            return tree::set_scalar(field, Node::plain(value));
        };
        let old = tree::spelling(field);
        let mut steps: Vec<&str> = old.split('/').filter(|step| !step.is_empty()).collect();
        steps.insert(position.min(steps.len()), value);
        let root = if old.starts_with('/') { "/" } else { "" };
        tree::set_scalar(field, Node::plain(careen_go::path::clean(&[root, &steps.join("/")].concat())))
    }
}

/// The child at `step`, made if it is missing.
fn step_into<'a>(node: &'a mut Node, step: &Step) -> Result<&'a mut Node, Mismatch> {
    if node.is_null() {
        *node = step.container();
    }
    if field_path::child_mut(node, step).is_none() {
        match (step, node.items_mut()) {
            (Step::Key(key), None) => return tree::slot(node, key),
            (Step::Element { key, value }, Some(items)) => items.push(field_path::new_element(key, value)),
            _ => {}
        }
    }
    field_path::child_mut(node, step).ok_or(Mismatch::Other("there is no such field"))
}
