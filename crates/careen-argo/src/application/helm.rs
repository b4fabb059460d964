//! A source that `helm template` renders. That is always a first install, in which `lookup` finds nothing.

use std::sync::Arc;

use careen_cluster::front_end::{Job, Render};
use careen_cluster::sources::{ChartPlan, Opener, Package, Packager};
use careen_cluster::steps::helm::{HelmJob, Reader};
use careen_cluster::{Cause, Output};
use careen_helm::{Capabilities, Environment, KubeVersion};

use super::source::{OpenedSource, Place};
use super::values::Values;
use crate::spec::HelmSpec;

/// The release that `source` stands for.
pub(super) fn job(
    source: &OpenedSource<'_>,
    spec: &HelmSpec,
    sources: &mut Opener<'_>,
) -> Result<HelmJob, Cause> {
    let application = source.job;
    if !matches!(spec.version.as_str(), "" | "v3" | "v4") {
        return Err(source.refusal(format_args!(".helm.version: `{}` is not supported", spec.version)));
    }
    let chart = chart_of(source);
    let values = Values::read(source, spec, &chart, sources)?;
    let name = match spec.release_name.as_str() {
        "" => application.key.name.to_string(),
        name if name.contains("{{") => {
            careen_helm::release_name_from_template(name, &Environment::default())?
        }
        name => name.to_owned(),
    };
    let namespace =
        [spec.namespace.as_str(), &application.namespace].into_iter().find(|namespace| !namespace.is_empty());
    let namespace = namespace.unwrap_or("default").to_owned();

    let mut job = HelmJob::new(&application.key, name, namespace, chart, values, &sources.renderer.settings);
    // The base of a comparison may have other versions than the renderer's settings.
    job.chart.package.helm_version = application.helm_version.clone();
    job.kube_version = kube_version_of(source, &spec.kube_version)?;
    job.skip_schema = spec.skip_schema_validation;
    job.post_render.reader = Reader::Kubernetes;
    job.post_render.crds = !spec.skip_crds;
    if !spec.api_versions.is_empty() {
        let built_in = Capabilities::of(&application.helm_version).api_versions;
        job.api_versions = Some(Arc::from_iter(built_in.iter().chain(&spec.api_versions).cloned()));
    }
    Ok(if application.draws_anew { job.drawn_anew() } else { job })
}

/// Renders `source`, whose chart is at `position` among those of its Application.
pub(super) fn render(
    source: &OpenedSource<'_>,
    spec: &HelmSpec,
    position: usize,
    render: &mut Render<'_>,
) -> Result<Output, Cause> {
    let job = job(source, spec, &mut render.sources)?;
    let earlier = std::mem::take(&mut render.api_questions);
    let output = job.render(render);
    render.api_questions.asked.extend(earlier.asked);
    render.api_questions.listed |= earlier.listed;
    let mut output = output?;
    for object in &mut output.objects {
        object.chart = Some(position);
    }
    Ok(output)
}

/// The version of Kubernetes that a chart of `source` sees. `stated` replaces the cluster's, and neither keeps a suffix.
pub(super) fn kube_version_of(source: &OpenedSource<'_>, stated: &str) -> Result<KubeVersion, Cause> {
    let version = if stated.is_empty() { source.job.kube_version.as_str() } else { stated };
    Ok(KubeVersion::parse(version.split(['-', '+']).next().unwrap_or(version))?)
}

fn chart_of(source: &OpenedSource<'_>) -> ChartPlan {
    let (application, planned) = (source.job, source.planned);
    let written = &planned.written;
    let (path, name, version) = match planned.place {
        Place::Chart(_) => (None, written.text("chart"), written.text("targetRevision")),
        Place::Git(_) | Place::Artifact(_) => (Some(source.folder.clone()), source.folder.as_str(), ""),
    };
    let package = Package {
        repositories: application.repositories.for_dependencies(),
        helm_version: application.helm_version.clone(),
        packager: Packager::Helm,
        ..Package::new(planned.place.tree().clone(), path)
    };
    ChartPlan::new(&planned.repository_key(), name.to_owned(), version.to_owned(), package)
}
