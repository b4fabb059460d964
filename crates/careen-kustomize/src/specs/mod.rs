//! Field specs: which fields of which kinds each transformer touches.
//!
//! Nearly every build uses the defaults alone, so the lists borrow static tables until a
//! `configurations` or `crds` file adds to them.

mod crds;
mod default_references;
mod defaults;
mod field_spec;
pub(crate) mod kind_order;

use std::borrow::Cow;

use careen_yaml::{Dialect, Problem, Text};
use serde::Deserialize;

pub(crate) use self::field_spec::{ANY, FieldSpec, Gvk, Leaf, create};
use crate::decode::{Strictness, decode};
use crate::error::{Error, Result, invalid};
use crate::folder::File;
use crate::location::Location;

pub(crate) type SpecList = Cow<'static, [FieldSpec]>;

/// Laid out as a `configurations` file.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Specs {
    pub(crate) name_prefix: SpecList,
    pub(crate) name_suffix: SpecList,
    pub(crate) namespace: SpecList,
    pub(crate) common_labels: SpecList,
    pub(crate) labels: SpecList,
    pub(crate) template_labels: SpecList,
    pub(crate) common_annotations: SpecList,
    pub(crate) var_reference: SpecList,
    pub(crate) images: SpecList,
    pub(crate) replicas: SpecList,
    pub(crate) name_reference: Cow<'static, [References]>,
}

/// The fields that hold the name of a `target`.
#[derive(Clone, Deserialize)]
#[serde(from = "WrittenReferences")]
pub(crate) struct References {
    pub(crate) target: Gvk,
    pub(crate) fields: SpecList,
}

impl References {
    const fn new(target: Gvk, fields: &'static [FieldSpec]) -> Self {
        Self { target, fields: Cow::Borrowed(fields) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenReferences {
    group: Text,
    version: Text,
    kind: Text,
    field_specs: SpecList,
}

impl From<WrittenReferences> for References {
    fn from(WrittenReferences { group, version, kind, field_specs }: WrittenReferences) -> Self {
        Self { target: Gvk { group, version, kind }, fields: field_specs }
    }
}

impl Specs {
    pub(crate) fn defaults() -> Self {
        Self {
            name_prefix: defaults::NAME.into(),
            name_suffix: defaults::NAME.into(),
            namespace: defaults::NAMESPACE.into(),
            common_labels: defaults::COMMON_LABELS.into(),
            labels: SpecList::default(),
            template_labels: defaults::TEMPLATE_LABELS.into(),
            common_annotations: defaults::COMMON_ANNOTATIONS.into(),
            var_reference: defaults::VAR_REFERENCE.into(),
            images: defaults::IMAGES.into(),
            replicas: defaults::REPLICAS.into(),
            name_reference: default_references::REFERENCES.into(),
        }
    }

    pub(crate) fn from_configuration(file: &File) -> Result<Self> {
        let located = |error| Error::from(error).at(Location::new(&file.path, 0));
        // Unlike a kustomization, this file may not repeat a key.
        if let Err(error @ careen_yaml::Error { problem: Problem::DuplicateKey(_), .. }) =
            careen_yaml::read(&file.text()?, Dialect::Kustomize)
        {
            return Err(Error::yaml(error, &file.path));
        }
        let mut specs: Self = decode(&file.value()?, Strictness::Strict).map_err(located)?;
        specs.lists().into_iter().for_each(|list| sort(list, |spec| &spec.gvk));
        Ok(specs)
    }

    fn lists(&mut self) -> [&mut SpecList; 10] {
        [
            &mut self.name_prefix,
            &mut self.name_suffix,
            &mut self.namespace,
            &mut self.common_labels,
            &mut self.labels,
            &mut self.template_labels,
            &mut self.common_annotations,
            &mut self.var_reference,
            &mut self.images,
            &mut self.replicas,
        ]
    }

    pub(crate) fn merge(&mut self, mut other: Self) -> Result<()> {
        for (list, more) in self.lists().into_iter().zip(other.lists()) {
            let known = list.len();
            merge_list(list, more)?;
            if list.len() > known {
                sort(list, |spec| &spec.gvk);
            }
        }
        if adopt_table(&mut self.name_reference, &other.name_reference) {
            return Ok(());
        }
        let known = self.name_reference.len();
        for more in other.name_reference.iter() {
            let rows = self.name_reference.to_mut();
            match rows.iter_mut().find(|row| row.target == more.target) {
                Some(row) => merge_list(&mut row.fields, &more.fields)?,
                None => rows.push(more.clone()),
            }
        }
        if self.name_reference.len() > known {
            sort(&mut self.name_reference, |row| &row.target);
        }
        Ok(())
    }
}

/// Adds each of `more`, unless it selects an earlier spec with the same path.
pub(crate) fn merge_list(list: &mut SpecList, more: &SpecList) -> Result<()> {
    if adopt_table(list, more) {
        return Ok(());
    }
    for spec in more.iter() {
        match list.iter().find(|known| known.path == spec.path && spec.gvk.selects(&known.gvk)) {
            None => list.to_mut().push(spec.clone()),
            Some(known) if known.create == spec.create => {}
            Some(_) => return Err(invalid(format!("field specs for `{}` conflict on `create`", spec.path))),
        }
    }
    Ok(())
}

/// Merges without a copy where `more` is a static table and `list` is that table or nothing.
#[expect(clippy::ptr_arg, reason = "whether it is borrowed is the question")]
fn adopt_table<T: Clone>(list: &mut Cow<'static, [T]>, more: &Cow<'static, [T]>) -> bool {
    let adopts = matches!(more, Cow::Borrowed(table) if list.is_empty() || std::ptr::eq(&**list, *table));
    if adopts {
        list.clone_from(more);
    }
    adopts
}

/// The static tables are already in this order.
fn sort<T: Clone>(list: &mut Cow<'static, [T]>, gvk: fn(&T) -> &Gvk) {
    if let Cow::Owned(list) = list {
        list.sort_by_cached_key(|row| {
            (kind_order::default_rank(&gvk(row).kind), kind_order::sort_text(gvk(row)))
        });
    }
}
