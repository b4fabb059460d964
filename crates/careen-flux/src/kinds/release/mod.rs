//! A HelmRelease, as helm-controller installs it.

mod action;
mod decoy;
mod inputs;
mod post_render;
mod stored;
mod tally;
mod unknown;
mod values;

use std::sync::Arc;
use std::time::Duration;

use careen_helm::{Capabilities, Chart, Environment, LookupAnswers, Lookups, Options, Release, Rendered};
use careen_yaml::Text;
use serde::Deserialize;
use sha2::{Digest, Sha256};

pub(crate) use self::action::Preserved;
pub use self::inputs::{ReleaseInputs, ValuesSource};
use self::post_render::{HookStrategy, Hooks, PostRender, PostRenderer};
use self::stored::Slot;
use self::values::{Values, ValuesFrom};
use super::Render;
use crate::key::Reference;
use crate::plan::Planner;
use crate::source::{ChartPlan, ChartSpec};
use crate::{Cause, FluxVersion, Key, Metadata, Output, Resource, Unmet};

const MAX_NAME_BYTES: usize = 53;

/// The annotations by which Helm knows a release's objects.
pub(crate) const RELEASE_NAME: &str = "meta.helm.sh/release-name";
pub(crate) const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

/// From an install to its upgrade. It changes the day, the hour, the minute and the second.
const A_WHILE: Duration = Duration::from_secs(90_061);

/// What Helm printed, and what the controller makes of that.
type Made = (Rendered, Output);

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    chart: Option<ChartTemplate>,
    chart_ref: Option<Reference>,
    release_name: String,
    target_namespace: String,
    install: Install,
    values_from: Vec<ValuesFrom>,
    post_renderers: Vec<PostRenderer>,
    post_render_strategy: Option<HookStrategy>,
    common_metadata: Metadata,
}

#[derive(Deserialize)]
struct ChartTemplate {
    spec: ChartSpec,
}

/// A plan is for a first install. `action` makes the jobs of other actions from it.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Install {
    disable_schema_validation: bool,
    disable_hooks: bool,
    crds: Text,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    /// The cluster that it is installed in.
    cluster: Text,
    pub name: String,
    pub namespace: String,
    pub chart: ChartPlan,
    values: Values,
    skip_schema: bool,
    post_render: PostRender,
    is_upgrade: bool,
    preserved: Option<Preserved>,
    answers: LookupAnswers,
    /// Whether it gets other randomness, and a later clock, than the run's own.
    draws_anew: bool,
}

/// What a release installs, as its spec and its source say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReleaseSummary {
    pub name: String,
    pub namespace: String,
    pub chart: String,
    /// A version or a range. It is empty where only the chart itself can say.
    pub version: String,
    pub source: Key,
}

impl Job {
    pub(crate) fn summary(&self) -> ReleaseSummary {
        let (source, chart, version) = self.chart.asked_for.clone();
        ReleaseSummary { name: self.name.clone(), namespace: self.namespace.clone(), chart, version, source }
    }

    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, Unmet> {
        let (key, spec, controllers) = (&resource.key, resource.spec::<Spec>()?, planner.around.controllers);
        let name = release_name(key, &spec);
        let values = Values::plan(resource, spec.values_from, planner)?;
        let chart = match (spec.chart, spec.chart_ref) {
            (Some(template), None) => planner.chart(key, template.spec)?,
            (None, Some(reference)) => planner.referenced_chart(&reference.seen_from(key))?,
            _ => {
                return Err(Unmet::Invalid(
                    "exactly one of spec.chart and spec.chartRef must be set".to_owned(),
                ));
            }
        };
        let by_default =
            if controllers.post_render_hooks { HookStrategy::Combined } else { HookStrategy::NoHooks };
        let chosen = spec.post_render_strategy.filter(|_| controllers.version >= FluxVersion::V2_9);
        let post_render = PostRender {
            steps: spec.post_renderers.into_iter().filter_map(PostRenderer::kustomization).collect(),
            hook_strategy: chosen.unwrap_or(by_default),
            hooks: if spec.install.disable_hooks { Hooks::None } else { Hooks::Usual },
            // The controller never reads the older `skipCRDs`.
            crds: spec.install.crds != "Skip",
            common: spec.common_metadata,
            origin: Metadata::origin(key),
        };
        Ok(Self {
            key: key.clone(),
            cluster: resource.target_cluster(),
            name,
            namespace: if spec.target_namespace.is_empty() {
                key.namespace.to_string()
            } else {
                spec.target_namespace
            },
            chart,
            values,
            skip_schema: spec.install.disable_schema_validation,
            post_render,
            is_upgrade: false,
            preserved: None,
            answers: LookupAnswers::new(),
            draws_anew: false,
        })
    }

    /// Leaves out the origin labels and `commonMetadata`.
    pub(crate) fn unlabelled(&mut self) {
        (self.post_render.common, self.post_render.origin) = Default::default();
    }

    pub(crate) fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let mut chart = render.sources.chart(&self.chart)?;
        if let Some(preserved) = &self.preserved {
            chart = chart.with_defaults(preserved.defaults.clone());
        }
        let output = self.output_of(&chart, render)?;
        Ok(Output {
            chart: Some((chart.metadata().name.clone(), chart.metadata().version.clone())),
            is_partly_unknown: render.lacked_values,
            ..output.in_cluster(&self.cluster)
        })
    }

    fn output_of(&self, chart: &Chart, render: &mut Render<'_>) -> Result<Output, Cause> {
        // Stored output has no traces, and an experiment is not worth keeping.
        let slot = if render.observed || render.is_altered { None } else { Slot::of(self, render) };
        if let Some(output) = slot.as_ref().and_then(|slot| slot.recall(&self.namespace, render)) {
            return Ok(output);
        }
        let earlier_warnings = render.sources.warnings.len();
        let made = self.run_helm(chart, render).and_then(|rendered| self.post_rendered(rendered, render));
        let (rendered, output) = self
            .follow_secrets(made, chart, render)
            .map_err(|cause| self.blame_placeholders(cause, chart, render))?;
        if let Some(slot) = slot.filter(|_| !rendered.consulted.any()) {
            slot.keep(chart, &output, &render.sources.warnings[earlier_warnings..], render);
        }
        Ok(Output { is_unrepeatable: rendered.consulted.randomness || rendered.consulted.clock, ..output })
    }

    fn post_rendered(&self, rendered: Rendered, render: &Render<'_>) -> Result<Made, Cause> {
        let output = self.post_render.output(&rendered, &self.namespace, render)?;
        Ok((rendered, output))
    }

    fn options(&self, render: &Render<'_>) -> Options {
        let (renderer, settings) = (render.sources.renderer, &render.sources.renderer.settings);
        let (mut seed, mut now) = (renderer.seed_for(&self.key), renderer.started);
        if self.draws_anew {
            seed = Sha256::digest(seed).into();
            now += A_WHILE;
        }
        Options {
            release: Release {
                name: self.name.clone(),
                namespace: self.namespace.clone(),
                is_upgrade: self.is_upgrade || settings.charts.is_upgrade,
            },
            capabilities: Capabilities {
                kube_version: settings.kube_version.clone(),
                api_versions: render.served.clone(),
            },
            skip_schema: self.skip_schema || settings.charts.skip_schema,
            environment: Environment {
                seed: Some(seed),
                now: Some(now),
                // Not by the cluster's gate, with which a stranger's change could send secrets out in names.
                dns: settings.charts.enable_dns,
            },
            earlier_revisions: self.is_upgrade.into(),
            ..Options::default()
        }
    }

    pub(crate) fn run_helm(&self, chart: &Chart, render: &mut Render<'_>) -> Result<Rendered, Cause> {
        let renderer = render.sources.renderer;
        let merged = self.merged_values(renderer)?;
        render.lacked_values = merged.is_partly_unknown;
        let mut options = self.options(render);
        options.skip_schema |= merged.is_partly_unknown;
        // A failed render tells nothing of what it asked, so it counts as having read the whole list.
        render.api_questions.listed = true;
        let lookups = Arc::new(Lookups::new(self.answers.clone()));
        options.lookups = Some(Arc::clone(&lookups));
        let rendered = careen_helm::render(chart, &merged.values, &options, &renderer.helm);
        render.lookups = lookups.asked();
        let rendered = rendered?;
        render.api_questions = rendered.api_questions.clone();
        render.sources.warnings.extend(rendered.warnings.iter().map(ToString::to_string));
        Ok(rendered)
    }
}

fn release_name(key: &Key, spec: &Spec) -> String {
    let name = match (&*spec.release_name, &*spec.target_namespace) {
        ("", "") => key.name.to_string(),
        ("", namespace) => format!("{namespace}-{}", key.name),
        (given, _) => given.to_owned(),
    };
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    format!("{}-{}", &name[..name.floor_char_boundary(40)], hex::encode(&Sha256::digest(&name)[..6]))
}
