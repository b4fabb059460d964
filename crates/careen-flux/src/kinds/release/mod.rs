//! A HelmRelease, as helm-controller installs it.

mod values;

use careen_cluster::steps::helm::{HelmJob, HookStrategy, Hooks, PostRender};
use careen_cluster::{Key, Metadata, PlanError, Resource};
use careen_yaml::{Map, Text, Value};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use self::values::{Values, ValuesFrom};
use crate::kind::Reference;
use crate::planner::Planner;
use crate::source::ChartSpec;
use crate::{FluxVersion, origin_labels};

const MAX_NAME_BYTES: usize = 53;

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

/// `spec.install`. A plan is for a first install, and the jobs of other actions are made from it.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Install {
    disable_schema_validation: bool,
    disable_hooks: bool,
    crds: Text,
}

#[derive(Deserialize)]
struct PostRenderer {
    kustomize: Option<Map>,
}

impl PostRenderer {
    fn kustomization(self) -> Option<Value> {
        let mut fields = self.kustomize?;
        fields.retain(|name, _| matches!(name.as_str(), "patches" | "images"));
        Some(fields.into())
    }
}

/// The job of a first install.
pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<HelmJob, PlanError> {
    let key = &resource.key;
    let spec = resource.spec::<Spec>()?;
    let controllers = planner.controllers;
    let name = release_name(key, &spec);
    let values = Values::plan(resource, spec.values_from, planner)?;
    let mut chart = match (spec.chart, spec.chart_ref) {
        (Some(template), None) => planner.chart(key, template.spec)?,
        (None, Some(reference)) => planner.referenced_chart(&reference.seen_from(key))?,
        _ => {
            return Err(PlanError::Invalid(
                "exactly one of spec.chart and spec.chartRef must be set".to_owned(),
            ));
        }
    };
    let by_default =
        if controllers.post_render_hooks { HookStrategy::Combined } else { HookStrategy::NoHooks };
    let chosen = if controllers.version >= FluxVersion::V2_9 { spec.post_render_strategy } else { None };
    let post_render = PostRender {
        reader: careen_cluster::steps::helm::Reader::Kustomize,
        has_post_renderer: true,
        steps: spec.post_renderers.into_iter().filter_map(PostRenderer::kustomization).collect(),
        hook_strategy: chosen.unwrap_or(by_default),
        hooks: if spec.install.disable_hooks { Hooks::None } else { Hooks::Usual },
        // The controller never reads the older `skipCRDs`.
        crds: spec.install.crds != "Skip",
        common: spec.common_metadata,
        origin: origin_labels(key),
    };
    let namespace =
        if spec.target_namespace.is_empty() { key.namespace.to_string() } else { spec.target_namespace };
    chart.package.helm_version = controllers.version.helm();
    let mut job = HelmJob::new(key, name, namespace, chart, values, planner.context.settings);
    job.cluster = resource.target_cluster();
    job.skip_schema = spec.install.disable_schema_validation;
    job.post_render = post_render;
    Ok(job)
}

/// The name under which Helm stores the release. One that is too long is cut, and ends in a digest.
fn release_name(key: &Key, spec: &Spec) -> String {
    let name = match (&*spec.release_name, &*spec.target_namespace) {
        ("", "") => key.name.to_string(),
        ("", namespace) => format!("{namespace}-{}", key.name),
        (given, _) => given.to_owned(),
    };
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    let start = &name[..name.floor_char_boundary(40)];
    let digest = hex::encode(&Sha256::digest(&name)[..6]);
    format!("{start}-{digest}")
}
