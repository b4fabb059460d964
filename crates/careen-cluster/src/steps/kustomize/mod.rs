//! Builds a kustomization as a part of a job.

mod patches;

use std::sync::Arc;

use careen_files::{Edited, Files, Kind};
use careen_go::path;
use careen_kustomize::{Concern, LoadRestriction, Options, Order, find_kustomization};
use careen_yaml::Value;

use crate::front_end::Render;
use crate::sources::{RemoteBases, Tree};
use crate::{Cause, Object, Remark};

/// One run of kustomize.
#[derive(Clone, Copy)]
pub struct Kustomize<'a> {
    /// The tree that [`open`] was given.
    pub tree: &'a Tree,
    /// What it gave, or a view of that.
    pub files: &'a dyn Files,
    /// The folder to build.
    pub folder: &'a str,
    /// What stands in place of the folder's own kustomization, if anything does.
    pub kustomization: Option<&'a Value>,
    /// Which files a kustomization may read.
    pub load_restriction: LoadRestriction,
    /// Whether a base may be in another git repository.
    pub allows_remote_bases: bool,
    /// Without this, `helmCharts` is an error.
    pub helm: Option<&'a HelmCharts<'a>>,
}

/// How the `helmCharts` of a kustomization are rendered.
pub struct HelmCharts<'a> {
    /// The producer whose randomness they get.
    pub producer: &'a crate::Key,
    /// The same files as the build's.
    pub files: &'a Arc<dyn Files>,
    /// The Helm that kustomize runs.
    pub helm_version: &'a careen_helm::HelmVersion,
    /// The version of Kubernetes, for those that give none.
    pub kube_version: careen_helm::KubeVersion,
    /// The APIs that they see in place of the cluster's, unless this is empty.
    pub api_versions: &'a [careen_yaml::Text],
    /// Whether they get other randomness, and a later clock, than the run's own.
    pub draws_anew: bool,
}

/// What kustomize has built.
pub struct Built {
    /// In the order in which they were read.
    pub objects: Vec<Object>,
    /// The patches that select nothing.
    pub remarks: Vec<Remark>,
    /// Roughly the size of the objects as text.
    pub bytes: usize,
    /// Whether a chart in it used randomness or the clock.
    pub is_unrepeatable: bool,
}

impl Built {
    /// As a producer's whole output, whose objects land in `namespace` unless they name one.
    pub fn into_output(self, namespace: &str, front_end: &dyn crate::front_end::FrontEnd) -> crate::Output {
        let Self { objects, remarks, bytes, is_unrepeatable } = self;
        crate::Output { remarks, bytes, is_unrepeatable, ..crate::Output::new(objects, namespace, front_end) }
    }
}

/// The files of `tree`, with the edits that a replay makes to them.
pub fn open(tree: &Tree, render: &mut Render<'_>) -> Result<Arc<dyn Files>, Cause> {
    let original = render.sources.open(tree)?;
    let edits = std::mem::take(&mut render.edits);
    if edits.is_empty() { Ok(original) } else { Ok(Arc::new(Edited { original, edits })) }
}

/// The `resources` of a kustomization for a `folder` that has none: each file under it that `is_manifest`, and each
/// folder that has a kustomization of its own, in sorted order. Each starts with `./`.
pub fn resources_under(
    files: &dyn Files,
    folder: &str,
    is_manifest: &dyn Fn(&str) -> bool,
) -> Result<Vec<String>, Cause> {
    let mut found = Vec::new();
    collect_resources(files, folder, ".", is_manifest, &mut found)?;
    Ok(found)
}

fn collect_resources(
    files: &dyn Files,
    root: &str,
    relative: &str,
    is_manifest: &dyn Fn(&str) -> bool,
    found: &mut Vec<String>,
) -> Result<(), Cause> {
    for entry in files.list(&path::join(root, relative))?.iter() {
        let child = format!("{relative}/{}", entry.name);
        match entry.kind {
            Kind::File if is_manifest(&child) => found.push(child),
            Kind::File => {}
            Kind::Folder if find_kustomization(files, &path::join(root, &child))?.is_some() => {
                found.push(child)
            }
            Kind::Folder => collect_resources(files, root, &child, is_manifest, found)?,
        }
    }
    Ok(())
}

impl Kustomize<'_> {
    /// Runs it. Its warnings go to `render`.
    pub fn build(&self, render: &mut Render<'_>) -> Result<Built, Cause> {
        let remote_bases = RemoteBases::of(&render.sources, render.is_altered, self.allows_remote_bases);
        let chart_context = self.helm.map(|helm| Arc::new(helm.context(render.sources.renderer)));
        let options = Options {
            helm: self.helm.map(|helm| helm.options(&render.served)),
            chart_context: chart_context.clone(),
            load_restriction: self.load_restriction,
            order: Some(Order::Fifo),
            observed: render.observed,
            threads: careen_threads::is_worker(),
            resolver: Some(remote_bases.clone()),
            ..Options::default()
        };
        let built = match self.kustomization {
            Some(given) => careen_kustomize::build_with(self.files, self.folder, given, &options),
            None => careen_kustomize::build(self.files, self.folder, &options),
        };
        remote_bases.record_in(&mut render.sources);
        let mut is_unrepeatable = false;
        if let Some(context) = chart_context {
            let usage = context.usage.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            is_unrepeatable = usage.is_unrepeatable;
            if self.helm.is_some_and(|helm| helm.api_versions.is_empty()) {
                // Helm adds its own list, so what counts is what the cluster's says.
                for api in usage.api_questions.asked.keys() {
                    render.api_questions.asked.insert(api.clone(), render.served.contains(api));
                }
                render.api_questions.listed |= usage.api_questions.listed;
            }
        }
        let built = built?;
        for warning in &built.warnings {
            if matches!(warning.concern, Concern::Utf16(_)) {
                render.sources.warnings.push(warning.concern.to_string());
            }
        }
        Ok(Built {
            remarks: patches::unmatched(&built.warnings, self.files, self.tree.is_under_review()),
            objects: built.objects.into_iter().map(Object::from).collect(),
            bytes: built.bytes,
            is_unrepeatable,
        })
    }
}

impl HelmCharts<'_> {
    fn context(&self, renderer: &crate::Renderer) -> careen_kustomize::ChartContext {
        careen_kustomize::ChartContext {
            helm_version: self.helm_version.clone(),
            environment: if self.draws_anew {
                renderer.later_environment_for(self.producer)
            } else {
                renderer.environment_for(self.producer)
            },
            cache: careen_helm::Cache::default().with_templates_of(renderer.helm_cache()),
            usage: Default::default(),
        }
    }

    fn options(&self, served: &[careen_yaml::Text]) -> careen_kustomize::HelmOptions {
        let api_versions = if self.api_versions.is_empty() { served } else { self.api_versions };
        careen_kustomize::HelmOptions {
            files: Arc::clone(self.files),
            kube_version: Some(self.kube_version.as_str().to_owned()),
            api_versions: api_versions.iter().map(ToString::to_string).collect(),
        }
    }
}
