//! The jobs of a release in a cluster that has a past: an upgrade, and a `lookup` that finds something.

use careen_helm::LookupAnswers;
use careen_yaml::Map;

use super::post_render::Hooks;
use super::values::Merged;
use crate::steps::helm::HelmJob;
use crate::{Cause, Renderer};

/// What `upgrade.preserveValues` carries over from the installed release.
#[derive(Debug, Clone, PartialEq)]
pub struct Preserved {
    /// Its own values. The new ones are merged over them.
    pub values: Map,
    /// Its values over its chart's defaults. They take the place of the new chart's defaults.
    pub defaults: Map,
    /// Whether a Secret's value has reached them.
    pub carries_secret: bool,
}

impl HelmJob {
    /// The same release as an upgrade. Its output has the chart's `crds/` and its hooks, whatever the install had.
    pub fn upgrade(mut self, skip_schema: bool, preserved: Option<Preserved>) -> Self {
        self.is_upgrade = true;
        self.skip_schema = skip_schema;
        self.preserved = preserved;
        self.post_render.crds = true;
        self.with_hooks(Hooks::Usual)
    }

    /// With the hooks of every event in its output. Disabling them for one action leaves those of the others.
    pub fn with_hooks(mut self, hooks: Hooks) -> Self {
        self.post_render.hooks = hooks;
        self
    }

    pub(crate) fn with_answers(self, answers: LookupAnswers) -> Self {
        Self { answers, ..self }
    }

    /// As it renders at another time, with other randomness.
    #[must_use]
    pub fn drawn_anew(self) -> Self {
        Self { draws_anew: true, ..self }
    }

    /// The values that Helm is given.
    pub fn merged_values(&self, renderer: &Renderer) -> Result<Merged, Cause> {
        let mut merged = self.values.merged(renderer)?;
        if let Some(preserved) = &self.preserved {
            let mut values = preserved.values.clone();
            careen_values::merge(&mut values, &merged.values);
            merged.values = values;
        }
        Ok(merged)
    }
}
