//! Renders a chart as a release, for any front end. The front end says where the chart and its values are.

mod action;
mod decoy;
mod inputs;
mod post_render;
mod stored;
mod tally;
mod unknown;
mod values;

use std::sync::Arc;

use careen_files::source::Request;
use careen_helm::{
    Capabilities, Chart, Environment, KubeVersion, LookupAnswers, Lookups, Options, Release, Rendered,
};
use careen_yaml::Text;

pub use self::action::Preserved;
pub use self::inputs::{ReleaseInputs, ValuesSource};
pub use self::post_render::{HookStrategy, Hooks, PostRender, Reader};
use self::stored::Slot;
pub use self::values::{Merged, ValuesPlan};
use crate::front_end::{self, Comparable, Render};
use crate::sources::ChartPlan;
use crate::sources::ChartReference;
use crate::{Cause, ChartVersion, Key, Object, Output, Settings};

/// The annotation in which Helm gives an object its release's name.
pub const RELEASE_NAME: &str = "meta.helm.sh/release-name";
/// The annotation in which Helm gives an object its release's namespace.
pub const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

/// What Helm printed, and what the controller makes of that.
type Made = (Rendered, Output);

/// The job of a release.
#[derive(Debug, Clone, PartialEq)]
pub struct HelmJob {
    key: Key,
    /// The cluster that it is installed in.
    pub cluster: Text,
    /// The release's name.
    pub name: String,
    /// The namespace that it is installed in.
    pub namespace: String,
    /// Which chart it has.
    pub chart: ChartPlan,
    /// Where its values come from.
    pub values: Comparable<dyn ValuesPlan>,
    /// Whether its values go unchecked by the chart's schema.
    pub skip_schema: bool,
    /// What the controller does to the chart's output.
    pub post_render: PostRender,
    /// The version of Kubernetes that the chart sees.
    pub kube_version: KubeVersion,
    /// The APIs that the chart sees in place of the cluster's, if there are such.
    pub api_versions: Option<Arc<[careen_yaml::Text]>>,
    is_upgrade: bool,
    preserved: Option<Preserved>,
    answers: LookupAnswers,
    /// Whether it gets other randomness, and a later clock, than the run's own.
    draws_anew: bool,
}

/// What a release installs, as its spec and its source say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReleaseSummary {
    /// The release's name.
    pub name: String,
    /// The namespace that it is installed in.
    pub namespace: String,
    /// The chart's name, or its path in the source.
    pub chart: String,
    /// A version or a range. It is empty where only the chart itself can say.
    pub version: String,
    /// The source that has the chart.
    pub source: Key,
}

impl front_end::Job for HelmJob {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        self.values.record_reads(&mut render.sources)?;
        // Stored output has no traces, and an experiment is not worth keeping.
        let slot = if render.observed || render.is_altered { None } else { Slot::of(self, render) };
        // Where there is some, the chart is not even unpacked.
        let output = match slot.as_ref().and_then(|slot| slot.recall(&self.namespace, render)) {
            Some(stored) => stored,
            None => self.render_anew(slot, render)?,
        };
        Ok(output.in_cluster(&self.cluster))
    }

    fn requests(&self) -> Vec<&Arc<Request>> {
        self.chart.tree().requests()
    }

    fn charts(&self, _sources: &mut crate::sources::Opener<'_>) -> Result<front_end::Charts, Cause> {
        Ok(front_end::Charts { jobs: vec![self.clone()], print_all: true })
    }

    fn release(&self) -> Option<ReleaseSummary> {
        Some(self.summary())
    }

    fn is_hook(&self, object: &Object) -> bool {
        crate::apply::helm::markers::is_hook(&object.value)
    }

    /// Charts often bring the same CRD.
    fn yields_to_others(&self, object: &Object) -> bool {
        careen_kube::is_crd(&object.value)
    }
}

impl HelmJob {
    /// A first install of `chart` by the producer `key`, with Helm's defaults for all else.
    pub fn new(
        key: &Key,
        name: String,
        namespace: String,
        mut chart: ChartPlan,
        values: impl ValuesPlan,
        settings: &Settings,
    ) -> Self {
        if let Some(given) = &settings.helm_version {
            chart.package.helm_version = given.clone();
        }
        Self {
            key: key.clone(),
            cluster: key.cluster.clone(),
            name,
            namespace,
            chart,
            values: Comparable(Arc::new(values)),
            skip_schema: false,
            post_render: PostRender::default(),
            kube_version: settings.kube_version.clone(),
            api_versions: None,
            is_upgrade: false,
            preserved: None,
            answers: LookupAnswers::new(),
            draws_anew: false,
        }
    }

    pub(crate) fn summary(&self) -> ReleaseSummary {
        let ChartReference { source, name: chart, version } = self.chart.asked_for.clone();
        ReleaseSummary { name: self.name.clone(), namespace: self.namespace.clone(), chart, version, source }
    }

    /// Leaves out the origin labels and `commonMetadata`.
    pub fn unlabelled(&mut self) {
        self.post_render.common = Default::default();
        self.post_render.origin = Default::default();
    }

    /// Runs the chart, and keeps its output in `slot` if that will hold in a later run.
    fn render_anew(&self, slot: Option<Slot<'_>>, render: &mut Render<'_>) -> Result<Output, Cause> {
        let earlier_warnings = render.sources.warnings.len();
        let mut chart = render.sources.chart(&self.chart)?;
        if render.sources.renderer.caches.is_some() && stored::may_fetch_a_schema(&chart) {
            render.sources.external.note_unrecorded();
        }
        if let Some(preserved) = &self.preserved {
            chart = chart.with_defaults(preserved.defaults.clone());
        }
        let made = self.run_helm(&chart, render).and_then(|rendered| self.post_rendered(rendered, render));
        let (rendered, output) = self
            .follow_secrets(made, &chart, render)
            .map_err(|cause| self.blame_placeholders(cause, &chart, render))?;
        let mut stored_as = None;
        if let Some(slot) = slot
            && !rendered.consulted.any()
        {
            stored_as = slot.keep(&chart, &output, &render.sources.warnings[earlier_warnings..], render);
        }
        let metadata = chart.metadata();
        Ok(Output {
            chart: Some(ChartVersion { name: metadata.name.clone(), version: metadata.version.clone() }),
            is_partly_unknown: render.lacked_values,
            is_unrepeatable: rendered.consulted.randomness || rendered.consulted.clock,
            stored_as,
            ..output
        })
    }

    fn post_rendered(&self, rendered: Rendered, render: &Render<'_>) -> Result<Made, Cause> {
        let output = self.post_render.output(&rendered, &self.namespace, render)?;
        Ok((rendered, output))
    }

    fn options(&self, render: &Render<'_>) -> Options {
        let (renderer, settings) = (render.sources.renderer, &render.sources.renderer.settings);
        let environment = if self.draws_anew {
            renderer.later_environment_for(&self.key)
        } else {
            renderer.environment_for(&self.key)
        };
        Options {
            release: Release {
                name: self.name.clone(),
                namespace: self.namespace.clone(),
                is_upgrade: self.is_upgrade || settings.charts.is_upgrade,
            },
            capabilities: Capabilities {
                kube_version: self.kube_version.clone(),
                api_versions: self.api_versions.as_ref().unwrap_or(&render.served).clone(),
            },
            skip_schema: self.skip_schema || settings.charts.skip_schema,
            environment: Environment {
                // Not by the cluster's gate, with which a stranger's change could send secrets out in names.
                dns: settings.charts.enable_dns,
                ..environment
            },
            earlier_revisions: self.is_upgrade.into(),
            keeps_objects: self.post_render.reader == Reader::Kubernetes,
            ..Options::default()
        }
    }

    /// Renders `chart` with the release's values, before any post-rendering.
    pub fn run_helm(&self, chart: &Chart, render: &mut Render<'_>) -> Result<Rendered, Cause> {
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
        render.api_questions =
            if self.api_versions.is_some() { Default::default() } else { rendered.api_questions.clone() };
        render.sources.warnings.extend(rendered.warnings.iter().map(ToString::to_string));
        Ok(rendered)
    }
}
