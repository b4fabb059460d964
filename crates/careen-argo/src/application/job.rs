//! The job of an Application.

use std::collections::BTreeMap;
use std::sync::Arc;

use careen_cluster::front_end::{Charts, Job, Render};
use careen_cluster::sources::{Opener, Tree};
use careen_cluster::{Cause, Key, Object, Output, ReleaseSummary};
use careen_files::source::Request;
use careen_helm::{HelmVersion, KubeVersion};
use careen_yaml::Text;

use super::source::{OpenedSource, Place, PlannedSource, Program};
use super::{directory, helm, hooks, kustomize, marks};
use crate::installation::{ArgoSettings, KnownCluster, Project, Repositories};
use crate::{ArgoVersion, Plugin};

/// All that the render of an Application depends on.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ApplicationJob {
    pub key: Key,
    /// The name by which its objects are tracked.
    pub(super) instance: Text,
    /// The namespace of its destination.
    pub namespace: Text,
    pub project: Project,
    /// The cluster of its destination.
    pub cluster: KnownCluster,
    /// What was taken to exist, in words.
    pub assumptions: Vec<String>,
    /// The sources that render something.
    pub(super) sources: Vec<PlannedSource>,
    /// If it has `sources`, the files that each `ref` lends. A chart lends none.
    pub(super) lent: Option<BTreeMap<Text, Option<Tree>>>,
    pub(super) repositories: Repositories,
    pub settings: Arc<ArgoSettings>,
    pub(super) plugins: Arc<[Plugin]>,
    pub(super) version: ArgoVersion,
    pub(super) helm_version: HelmVersion,
    pub(super) kube_version: KubeVersion,
    /// Whether it gets other randomness, and a later clock, than the run's own.
    pub(super) draws_anew: bool,
}

impl ApplicationJob {
    /// As it renders at another time, with other randomness.
    pub(crate) fn drawn_anew(&self) -> Self {
        Self { draws_anew: true, ..self.clone() }
    }
}

impl Job for ApplicationJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let mut joined = Output::default();
        let mut charts = 0;
        for planned in &self.sources {
            let source = OpenedSource::open(self, planned, &mut render.sources, &render.edits)?;
            let output = match &source.program {
                Program::Helm(spec) => {
                    charts += 1;
                    helm::render(&source, spec, charts - 1, render)?
                }
                Program::Kustomize(spec) => kustomize::render(&source, spec, render)?,
                Program::Directory(spec) => directory::render(&source, spec)?,
            };
            joined.stored_as = output.stored_as.clone().filter(|_| self.sources.len() == 1);
            join(&mut joined, output);
        }
        render.sources.warnings.extend(self.assumptions.iter().cloned());
        marks::finish(self, joined, render)
    }

    fn manifests(&self) -> Option<&Tree> {
        self.sources.iter().find_map(|source| match &source.place {
            Place::Git(tree) | Place::Artifact(tree) => Some(tree),
            Place::Chart(_) => None,
        })
    }

    fn requests(&self) -> Vec<&Arc<Request>> {
        let mut requests = Vec::new();
        for source in &self.sources {
            requests.extend(source.place.tree().requests());
        }
        for tree in self.lent.iter().flat_map(|lent| lent.values().flatten()) {
            requests.extend(tree.requests());
        }
        requests
    }

    fn charts(&self, sources: &mut Opener<'_>) -> Result<Charts, Cause> {
        let mut charts = Charts { jobs: Vec::new(), print_all: true };
        for planned in &self.sources {
            let source = OpenedSource::open(self, planned, sources, &[])?;
            match &source.program {
                Program::Helm(spec) => charts.jobs.push(helm::job(&source, spec, sources)?),
                Program::Kustomize(_) | Program::Directory(_) => charts.print_all = false,
            }
        }
        Ok(charts)
    }

    fn release(&self) -> Option<ReleaseSummary> {
        let source = self.sources.iter().find(|source| matches!(source.place, Place::Chart(_)))?;
        let written = &source.written;
        let setting =
            |field: &str, default: &str| written.value["helm"][field].as_str().unwrap_or(default).to_owned();
        Some(ReleaseSummary {
            name: setting("releaseName", &self.key.name),
            namespace: setting("namespace", &self.namespace),
            chart: written.text("chart").to_owned(),
            version: written.text("targetRevision").to_owned(),
            source: source.repository_key(),
        })
    }

    fn is_hook(&self, object: &Object) -> bool {
        hooks::is_hook(&object.value)
    }

    /// Charts often bring the same CRD, and no Application marks one as its own.
    fn yields_to_others(&self, object: &Object) -> bool {
        careen_kube::is_crd(&object.value)
    }
}

/// Adds the output of one more source.
fn join(joined: &mut Output, output: Output) {
    joined.objects.extend(output.objects);
    joined.remarks.extend(output.remarks);
    joined.installed_first.extend(output.installed_first);
    joined.chart = joined.chart.take().or(output.chart);
    joined.is_unrepeatable |= output.is_unrepeatable;
    joined.unread_crds += output.unread_crds;
    joined.bytes += output.bytes;
}
