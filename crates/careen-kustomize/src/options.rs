//! What `kustomize build` takes as flags.

use std::sync::Arc;

use careen_files::Files;
use careen_files::source::Resolver;

#[derive(Clone, Default)]
pub struct Options {
    pub load_restriction: LoadRestriction,
    /// The order of the output where the kustomization has no `sortOptions`. `None` is legacy order.
    pub order: Option<Order>,
    /// Adds `app.kubernetes.io/managed-by`, as `buildMetadata: [managedByLabel]` does.
    pub managed_by_label: bool,
    /// Without these, `helmCharts` is an error.
    pub helm: Option<HelmOptions>,
    /// Without one, a remote file, base or chart is an error. It is asked again for what was fetched
    /// ahead, so it should remember its answers.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// What `helmCharts` are rendered with, where the build is a part of a larger run.
    pub chart_context: Option<Arc<ChartContext>>,
    /// Lets a large build use every core, or the caller's rayon pool if it is in one.
    pub threads: bool,
    /// Gives each object its [`Trace`](crate::Trace).
    pub observed: bool,
}

/// Which files a kustomization may name. Its bases and components may lie anywhere.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LoadRestriction {
    /// Only those in or below its own folder.
    #[default]
    RootOnly,
    /// Any that the tree of files will give.
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// By kind, with Namespaces first and webhooks last, then by namespace and name.
    Legacy,
    /// As the resources were read.
    Fifo,
}

#[derive(Clone)]
pub struct HelmOptions {
    /// The same tree as the build's. A chart holds on to it, and reads its files when they are used.
    pub files: Arc<dyn Files>,
    /// This and `api_versions` hold for each entry of `helmCharts` that gives none.
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
}

/// The Helm that renders a build's `helmCharts`, and the record of what they asked of it.
#[derive(Default)]
pub struct ChartContext {
    /// Its release.
    pub helm_version: careen_helm::HelmVersion,
    /// The randomness and the clock that charts see.
    pub environment: careen_helm::Environment,
    /// The templates that have been compiled.
    pub cache: careen_helm::Cache,
    /// What the charts have used so far.
    pub usage: std::sync::Mutex<ChartUsage>,
}

/// What some charts have used besides their files and values.
#[derive(Debug, Default)]
pub struct ChartUsage {
    /// What they asked of the served APIs.
    pub api_questions: careen_helm::ApiQuestions,
    /// Whether any used randomness or the clock.
    pub is_unrepeatable: bool,
}
