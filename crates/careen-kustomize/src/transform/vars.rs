//! `vars`: `$(NAME)` stands for a field of some resource, as that is at the end of the build.

use std::collections::BTreeMap;

use careen_limits::Limit;
use careen_yaml::{Content, Dialect, Node, Tag, Text, Value};
use foldhash::HashMap;

use super::visit_fields;
use crate::Concern;
use crate::context::{Context, Work};
use crate::error::{Problem, Result, invalid};
use crate::kustomization::fields::Var;
use crate::resource::{Facet, Id, Resource, Resources, at_most_one};
use crate::site::Site;
use crate::specs::{FieldSpec, Gvk, Leaf};
use crate::tree::{self, Mismatch, field_path, spelling};

#[derive(Default)]
pub(crate) struct Vars(BTreeMap<Text, Declared>);

struct Declared {
    field_path: Text,
    site: Site,
}

impl Vars {
    /// Adds `var`, and marks the resource that it refers to, whatever that is called later.
    pub(crate) fn declare(
        &mut self,
        var: &Var,
        site: &Site,
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        let object = &var.objref;
        let mut gvk =
            Gvk { group: object.group.clone(), version: object.version.clone(), kind: object.kind.clone() };
        match object.api_version.split_once('/') {
            Some((group, version)) => (gvk.group, gvk.version) = (group.into(), version.into()),
            None if object.api_version.is_empty() => {}
            None => gvk.version = object.api_version.clone(),
        }
        let fits = |id: &Id| {
            id.name == object.name
                && id.gvk == gvk
                && (object.namespace.is_empty() || id.effective_namespace() == object.namespace)
        };
        let found = resources
            .candidates([Facet::Name(&object.name)])
            .filter(|(_, resource)| resource.ids().any(fits));
        if let Some((slot, _)) = at_most_one(found, || format!("the var `{}`", var.name))? {
            resources.update(slot, context, |resource, _| {
                resource.vars.push(var.name.clone());
                Ok(())
            })?;
        }
        let field_path = Some(var.fieldref.field_path.clone()).filter(|path| !path.is_empty());
        self.insert(
            var.name.clone(),
            Declared { field_path: field_path.unwrap_or("metadata.name".into()), site: site.clone() },
        )
    }

    pub(crate) fn merge(&mut self, other: Self) -> Result<()> {
        other.0.into_iter().try_for_each(|(name, declared)| self.insert(name, declared))
    }

    fn insert(&mut self, name: Text, declared: Declared) -> Result<()> {
        match self.0.insert(name.clone(), declared) {
            Some(first) => {
                Err(invalid(format!("var '{name}' already encountered, at {}", first.site.location())))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn expand(
        &self,
        specs: &[FieldSpec],
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let holders: HashMap<&Text, &Resource> = resources
            .iter()
            .flat_map(|(_, resource)| resource.vars.iter().map(move |name| (name, resource)))
            .collect();
        let mut expander = Expander::default();
        for (name, Declared { field_path, site }) in &self.0 {
            let value =
                read_var(name, field_path, holders.get(name).copied()).map_err(|error| error.within(site))?;
            expander.values.extend(value.map(|value| (name.clone(), (value, false))));
        }
        resources.update_all(context, |resource, context| {
            specs.iter().try_for_each(|spec| {
                let visited =
                    visit_fields(resource, spec, Leaf::Existing, |field| expander.expand_field(field));
                visited.map_err(|error| resource.traced(error))?;
                context.budget.spend(Work::BytesCopied, std::mem::take(&mut expander.copied))
            })
        })?;
        let is_used = |name: &Text| expander.values.get(name).is_some_and(|(_, used)| *used);
        self.0.iter().filter(|(name, _)| !is_used(name)).try_for_each(|(name, declared)| {
            context.at(&declared.site, |context| {
                context.warn(Concern::UnusedVar(name.to_string()));
                Ok(())
            })
        })
    }
}

/// A var's value. One that is a map or a list is never put anywhere.
fn read_var(name: &str, path: &str, holder: Option<&Resource>) -> Result<Option<Value>> {
    let holder = holder.ok_or_else(|| Problem::NoMatch(format!("the `objref` of the var `{name}`")))?;
    // Here an index may also be written `ports[0]`.
    let steps = field_path::parse(&index_brackets_to_dots(path));
    let Ok(Some(field)) = steps.and_then(|steps| field_path::lookup(&holder.node, &steps)) else {
        return Err(holder.mismatch(path, Mismatch::Explained(format!("the var `{name}` needs this field"))));
    };
    Ok(field.text().map(|text| match field.scalar_type() {
        _ if tree::is_string(field) => text.into(),
        Tag::Int if let Ok(number) = text.parse() => Value::Int(number),
        Tag::Bool | Tag::Float if let Ok(value) = field.decode(Dialect::Kustomize) => value,
        _ => text.into(),
    }))
}

fn index_brackets_to_dots(path: &str) -> String {
    let steps =
        path.split('.').map(|step| match step.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            Some(("", index)) if index.parse::<usize>().is_ok() => index.to_owned(),
            Some((key, index)) if index.parse::<usize>().is_ok() => format!("{key}.{index}"),
            _ => step.to_owned(),
        });
    steps.collect::<Vec<_>>().join(".")
}

#[derive(Default)]
struct Expander {
    /// Each value, and whether it has been used.
    values: HashMap<Text, (Value, bool)>,
    copied: usize,
}

impl Expander {
    fn expand_field(&mut self, field: &mut Node) -> Result<(), Mismatch> {
        match &mut field.content {
            Content::Scalar(_) => self.expand_scalar(field),
            Content::Map(entries) => {
                entries.make_mut().iter_mut().try_for_each(|(_, value)| self.expand_scalar(value))
            }
            Content::List(items) => items.make_mut().iter_mut().try_for_each(|item| {
                if tree::is_string(item) {
                    self.expand_scalar(item)
                } else {
                    Err(Mismatch::Other("a list that takes vars holds only strings"))
                }
            }),
        }
    }

    fn expand_scalar(&mut self, node: &mut Node) -> Result<(), Mismatch> {
        if tree::is_string(node) {
            *node = Node { line: node.line, ..Node::from(&self.expand_text(spelling(node))?) };
        }
        Ok(())
    }

    fn expand_text(&mut self, text: &Text) -> Result<Value, Mismatch> {
        let (mut expanded, mut rest) = (String::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let Some((name, after)) = after.strip_prefix('(').and_then(|inside| inside.split_once(')'))
            else {
                expanded.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            rest = after;
            let Some((value, used)) = self.values.get_mut(name) else {
                expanded.extend(["$(", name, ")"]);
                continue;
            };
            *used = true;
            let written = match &*value {
                Value::Float(number) => careen_go::float::general(*number).into(),
                other => spelling(&Node::from(other)).clone(),
            };
            self.copied += written.len();
            Limit::KustomizeCopiedBytes.admit(self.copied)?;
            // A var that is the whole text keeps its type.
            if text.len() == name.len() + "$()".len() {
                return Ok(value.clone());
            }
            expanded.push_str(&written);
        }
        Ok(if rest.len() == text.len() { text.clone().into() } else { (expanded + rest).into() })
    }
}
