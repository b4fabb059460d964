//! Which files a release's chart has after the merge.
//!
//! source-controller packages a chart from git again only when the chart's own name or version
//! changes, or the spec of its HelmChart does. Until then every upgrade uses the old package.

use careen_cluster::front_end::AnyJob;
use careen_cluster::steps::helm::HelmJob;
use careen_cluster::{Reason, Repository, Resource, Resources};
use careen_yaml::Value;

use super::Release;
use crate::Kind;
use crate::apply::{Producer, Simulation, reasons};
use crate::kind::Reference;

/// A release's job with the chart that the cluster has for it.
pub(super) struct Package<'a> {
    pub job: HelmJob,
    pub files: &'a Repository,
    /// The reason, if the head has other files for the chart.
    pub held_back: Option<Reason>,
}

/// Chooses between the chart in `files` and the one that was packaged for the base.
pub(super) fn package<'a>(
    simulation: &Simulation<'a>,
    producer: &Producer,
    mut job: HelmJob,
    files: &'a Repository,
) -> Package<'a> {
    let resource = &producer.resource;
    let fresh = |job| Package { job, files, held_back: None };
    if producer.is_new {
        return fresh(job);
    }
    let Some(base) = simulation.base else { return fresh(job) };
    let Some(old) = base.producers.get(&resource.key) else { return fresh(job) };
    if helm_chart_spec(&old.resource, &base.store) != helm_chart_spec(resource, &simulation.store) {
        job.chart = job.chart.with_generation(2);
        return fresh(job);
    }
    let planned = base.side.plan(&old.resource, &base.store).job;
    let Some(old_job) = planned.as_ref().ok().and_then(AnyJob::helm) else {
        return fresh(job);
    };
    if !job.chart.is_in_a_tree() {
        return fresh(job);
    }
    let old_files = base.side.repository();
    let mut before = simulation.side.opener_in(old_files);
    let mut after = simulation.side.opener_in(files);
    let Ok(old_chart) = before.chart(&old_job.chart) else { return fresh(job) };
    let is_same_version = match after.chart(&job.chart) {
        Ok(chart) => {
            let old = old_chart.metadata();
            let new = chart.metadata();
            old.name == new.name && old.version == new.version
        }
        // The controller reads Chart.yaml first, and stops there.
        Err(_) => after
            .declared_version(&job.chart)
            .is_some_and(|new| Some(new) == before.declared_version(&old_job.chart)),
    };
    if !is_same_version {
        return fresh(job);
    }
    // The old package is rendered by the Helm that runs now.
    let mut kept = old_job.chart.clone();
    kept.package.helm_version = job.chart.package.helm_version.clone();
    let is_edited = job.chart != kept
        || matches!(&old.state.release, Release::Installed(old) if !old.outcome.is_valid_in(simulation.side.renderer(), files));
    job.chart = kept;
    let held_back = if is_edited { Some(reasons::CHART_NOT_REPACKAGED) } else { None };
    Package { job, files: old_files, held_back }
}

/// The spec of the HelmChart behind `release`, with its defaults. Any change to it is a new generation.
fn helm_chart_spec(release: &Resource, resources: &dyn Resources) -> Value {
    let own = &release.value["spec"];
    let referenced = careen_yaml::from_value::<Reference>(&own["chartRef"]).ok();
    let (mut spec, owner) = match referenced.map(|reference| reference.seen_from(&release.key)) {
        Some(key) if key.kind == Kind::HelmChart => {
            (resources.get(&key).map(|chart| chart.value["spec"].clone()).unwrap_or_default(), key)
        }
        Some(_) => return Value::Null,
        None => (own["chart"]["spec"].clone(), release.key.clone()),
    };
    let defaults = [
        ("interval", own["interval"].clone()),
        ("version", "*".into()),
        ("reconcileStrategy", "ChartVersion".into()),
    ];
    for (field, default) in defaults {
        if spec[field].is_null() {
            spec.make_map().insert(field, default);
        }
    }
    if let Ok(source) = careen_yaml::from_value::<Reference>(&spec["sourceRef"]) {
        spec.make_map().insert("sourceRef", source.seen_from(&owner).to_string());
    }
    spec
}
