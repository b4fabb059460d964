//! All that a release hands to Helm, for callers that run the chart themselves.

use careen_files::Contents;
use careen_helm::{Chart, Options};
use careen_yaml::{Map, Text};

use crate::front_end::Render;
use crate::sources::ChartPlan;
use crate::steps::helm::HelmJob;
use crate::{Cause, Key};

/// All that a release hands to Helm.
pub struct ReleaseInputs {
    /// The chart, with its dependencies and values files.
    pub chart: Chart,
    /// The layers, merged.
    pub values: Map,
    /// From the lowest to the highest.
    pub layers: Vec<(ValuesSource, Map)>,
    /// The release's name and namespace, and what the chart sees of the cluster.
    pub options: Options,
    plan: ChartPlan,
}

/// Where one layer of a release's values comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum ValuesSource {
    /// A document under one key of a ConfigMap or Secret.
    Document {
        /// The ConfigMap or Secret.
        object: Key,
        /// The key of its data.
        key: Text,
        /// The document.
        text: Text,
    },
    /// One value that was set at a `targetPath`.
    Scalar {
        /// The ConfigMap or Secret that has it.
        object: Key,
        /// The key of its data.
        key: Text,
        /// The value, as it is written there.
        text: Text,
    },
    /// The values at this path of the release's own object, such as `.spec.values`.
    Inline(Text),
    /// A document of values in a field of the release's own object.
    InlineDocument {
        /// The field's path.
        field: Text,
        /// The document.
        text: Text,
    },
    /// One value that is set from the field at this path of the release's own object.
    InlineScalar(Text),
    /// A file of the repository.
    File {
        /// Its path.
        name: String,
        /// What it holds.
        contents: Contents,
    },
    /// A flag such as `--set`.
    Flag(&'static str),
}

impl ReleaseInputs {
    /// What to call a file that the chart knows as `path`.
    pub fn display_path(&self, path: &str) -> String {
        self.plan.display_path(path)
    }

    /// Whether `valuesFiles` stand in for the chart's own values.yaml.
    pub fn replaces_defaults(&self) -> bool {
        self.plan.has_values_files()
    }
}

impl HelmJob {
    pub(crate) fn inputs(&self, render: &mut Render<'_>) -> Result<ReleaseInputs, Cause> {
        let renderer = render.sources.renderer;
        Ok(ReleaseInputs {
            chart: render.sources.chart(&self.chart)?,
            values: self.values.merged(renderer)?.values,
            layers: self.values.layers(renderer)?,
            options: self.options(render),
            plan: self.chart.clone(),
        })
    }
}
