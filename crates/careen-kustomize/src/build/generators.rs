//! A kustomization's generators, in kustomize's order.

use careen_yaml::Text;

use super::layer::Frame;
use super::provenance::Origin;
use crate::context::Context;
use crate::error::{Problem, Result};
use crate::generate::data::{self, DataKind};
use crate::generate::{Behavior, absorb, chart};
use crate::kustomization::fields::{HelmChart, OldHelmChart};
use crate::resource::{Resource, Resources};
use crate::site::Site;

/// What one generator made.
pub(super) struct Generated {
    pub(super) resources: Vec<Resource>,
    pub(super) behavior: Behavior,
}

impl Generated {
    pub(super) fn join(
        self,
        origin: Option<&Origin>,
        site: &Site,
        resources: &mut Resources,
        context: &mut Context,
    ) -> Result<()> {
        self.resources.into_iter().try_for_each(|mut made| {
            made.site = Some(site.clone());
            origin.map(|origin| origin.set_if_absent(&mut made)).transpose()?;
            absorb(made, self.behavior, resources, context)
        })
    }
}

impl Frame<'_> {
    pub(super) fn run_generators(&self, resources: &mut Resources, context: &mut Context) -> Result<()> {
        let (kustomization, fields) = (self.kustomization, &self.kustomization.fields);
        for (field, entries, kind, generator) in [
            ("configMapGenerator", &fields.config_map_generator, DataKind::ConfigMap, "ConfigMapGenerator"),
            ("secretGenerator", &fields.secret_generator, DataKind::Secret, "SecretGenerator"),
        ] {
            for (site, entry) in kustomization.entries(field, entries) {
                context.at(&site, |context| {
                    if kind == DataKind::ConfigMap && entry.secret_type.is_some() {
                        return Err(Problem::UnknownField(format!("{field}.type")).into());
                    }
                    let made =
                        data::generate(kind, entry, &fields.generator_options, self.folder, &site, context)?;
                    let generated =
                        Generated { resources: vec![made], behavior: Behavior::named(&entry.behavior) };
                    generated.join(self.built_in_origin(generator).as_ref(), &site, resources, context)
                })?;
            }
        }
        self.run_charts(resources, context)?;
        self.run_generator_plugins(resources, context)
    }

    fn run_charts(&self, resources: &mut Resources, context: &mut Context) -> Result<()> {
        let (kustomization, fields) = (self.kustomization, &self.kustomization.fields);
        let old = &fields.helm_chart_inflation_generator;
        let old_home = old.iter().map(|chart| &chart.chart_home).rfind(|home| !home.is_empty());
        let home = fields
            .helm_globals
            .as_ref()
            .map(|globals| &globals.chart_home)
            .or(old_home)
            .map_or("", Text::as_str);
        let charts = kustomization
            .entries("helmCharts", &fields.helm_charts)
            .map(|(site, chart)| (site, chart.clone()));
        let old = kustomization
            .entries("helmChartInflationGenerator", old)
            .map(|(site, chart)| (site, modernize(chart)));
        charts.chain(old).try_for_each(|(site, mut entry)| {
            if entry.namespace.is_empty() {
                entry.namespace = self.chart_namespace.clone();
            }
            context.at(&site, |context| {
                let made = chart::inflate(&entry, home, self.options.helm.as_ref(), self.folder, context)?;
                let origin = self.built_in_origin("HelmChartInflationGenerator");
                Generated { resources: made, behavior: Behavior::Create }.join(
                    origin.as_ref(),
                    &site,
                    resources,
                    context,
                )
            })
        })
    }

    pub(super) fn built_in_origin(&self, kind: &str) -> Option<Origin> {
        self.provenance.of_field(self.kustomization.file_name, kind)
    }
}

fn modernize(old: &OldHelmChart) -> HelmChart {
    let mut chart = HelmChart::default();
    chart.name.clone_from(&old.chart_name);
    chart.version.clone_from(&old.chart_version);
    chart.repo.clone_from(&old.chart_repo_url);
    chart.release_name.clone_from(&old.release_name);
    chart.values_file.clone_from(&old.values);
    chart.values_inline.clone_from(&old.values_local);
    chart.values_merge.clone_from(&old.values_merge);
    chart
}
