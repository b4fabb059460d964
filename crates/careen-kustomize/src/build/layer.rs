//! Builds one kustomization, with its bases and components.

use careen_yaml::Text;

use super::provenance::Provenance;
use crate::Options;
use crate::context::{Bases, Context, Work, check_depth};
use crate::error::{Result, invalid};
use crate::folder::Folder;
use crate::kustomization::Kustomization;
use crate::resource::{Resource, Resources};
use crate::site::Site;
use crate::specs::Specs;
use crate::transform::vars::Vars;

/// What a kustomization hands to the one that names it.
#[derive(Default)]
pub(super) struct Layer {
    pub(super) resources: Resources,
    pub(super) specs: Specs,
    pub(super) vars: Vars,
}

/// A kustomization that is being built, with what it inherits.
pub(super) struct Frame<'a> {
    pub(super) folder: &'a Folder<'a>,
    pub(super) kustomization: &'a Kustomization,
    pub(super) options: &'a Options,
    pub(super) provenance: Provenance,
    /// The nearest `namespace` here or above, for charts that give none.
    pub(super) chart_namespace: &'a Text,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Base,
    Component,
}

impl<'a> Frame<'a> {
    pub(super) fn top(
        folder: &'a Folder<'a>,
        kustomization: &'a Kustomization,
        options: &'a Options,
    ) -> Self {
        let provenance = Provenance::top(&kustomization.fields.build_metadata);
        Self { folder, kustomization, options, provenance, chart_namespace: &kustomization.fields.namespace }
    }

    /// Adds to `layer`, which for a component already holds all that its parent has.
    pub(super) fn build(&self, layer: &mut Layer, context: &mut Context) -> Result<()> {
        let (kustomization, fields) = (self.kustomization, &self.kustomization.fields);
        let late = context.has_read_resources;
        context.at(&kustomization.site("openapi"), |context| {
            context.schema.choose(&fields.openapi, self.folder, late)
        })?;
        if context.bases == Bases::InFork && context.schema.is_chosen() {
            // It would hold for the later bases too, which only a build in turn can do.
            return Err(invalid("a base that was built beside others has an `openapi` field"));
        }
        self.folder.fetch_ahead(fields.resources.iter().chain(&fields.bases).chain(&fields.components));
        let resources = kustomization.entries("resources", &fields.resources);
        self.add_resources(resources.chain(kustomization.entries("bases", &fields.bases)), layer, context)?;
        if context.schema.is_custom() {
            // A base may have brought the schema, and with it the scope of what was read before.
            layer.resources.update_all(context, |_, _| Ok(()))?;
        }
        self.add_specs(layer, context)?;
        self.run_generators(&mut layer.resources, context)?;
        for (site, entry) in kustomization.entries("components", &fields.components) {
            context.at(&site, |context| self.build_child(entry, Role::Component, &site, layer, context))?;
        }
        self.run_transformers(layer, context)?;
        self.run_validators(&mut layer.resources, context)?;
        kustomization.entries("vars", &fields.vars).try_for_each(|(site, var)| {
            context.at(&site, |context| layer.vars.declare(var, &site, &mut layer.resources, context))
        })
    }

    /// Adds what was read from the file `entry`.
    pub(super) fn admit(
        &self,
        read: Vec<Resource>,
        entry: &str,
        site: &Site,
        resources: &mut Resources,
    ) -> Result<()> {
        let origin = self.provenance.of_file(entry);
        read.into_iter().try_for_each(|mut resource| {
            resource.site = Some(site.clone());
            origin.iter().try_for_each(|origin| origin.set_on(&mut resource))?;
            resources.push(resource)
        })
    }

    pub(super) fn build_child(
        &self,
        entry: &str,
        role: Role,
        site: &Site,
        layer: &mut Layer,
        context: &mut Context,
    ) -> Result<()> {
        context.budget.spend(Work::Kustomizations, 1)?;
        check_depth(self.folder.depth())?;
        let remote = self.folder.remote;
        let cloned = self.folder.remote_base(entry).map(|address| remote.clone_of(address)).transpose()?;
        let folder = &match &cloned {
            Some(cloned) => Folder::remote(cloned, remote, Some(self.folder))?,
            None => self.folder.enter(entry)?,
        };
        let kustomization = &Kustomization::load(folder, Some(site))?;
        match (role, kustomization.is_component()) {
            (Role::Base, true) => {
                return Err(invalid(format!("{entry} is a Component: list it under `components`")));
            }
            (Role::Component, false) => return Err(invalid(format!("{entry} is not of `kind: Component`"))),
            _ => {}
        }
        let chart_namespace = Some(&kustomization.fields.namespace)
            .filter(|own| !own.is_empty())
            .unwrap_or(self.chart_namespace);
        let provenance = self.provenance.enter(entry);
        Frame { folder, kustomization, options: self.options, provenance, chart_namespace }
            .build(layer, context)?;
        if role == Role::Component { layer.resources.check_all_unique() } else { Ok(()) }
    }

    fn add_specs(&self, layer: &mut Layer, context: &mut Context) -> Result<()> {
        let (kustomization, fields) = (self.kustomization, &self.kustomization.fields);
        let mut own = Specs::defaults();
        for (site, path) in kustomization.entries("configurations", &fields.configurations) {
            context.at(&site, |_| own.merge(Specs::from_configuration(&self.folder.read(path)?)?))?;
        }
        context.at(&kustomization.site("configurations"), |_| layer.specs.merge(own))?;
        kustomization.entries("crds", &fields.crds).try_for_each(|(site, path)| {
            context.at(&site, |context| {
                layer.specs.merge(Specs::from_crds(&self.folder.read(path)?, &mut context.budget)?)
            })
        })
    }
}
