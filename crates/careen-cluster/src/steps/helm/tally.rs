//! What post-rendering comes to over a release's streams, since hooks may have one of their own.

use careen_kustomize::{Build, Concern};

use crate::Remark;
use crate::front_end::Render;

#[derive(Default)]
pub(super) struct Tally {
    pub bytes: usize,
    /// The targets that have selected nothing in any stream. `None` until one has been post-rendered.
    unmatched: Option<Vec<String>>,
}

impl Tally {
    pub(super) fn add(&mut self, stream: &Build, was_post_rendered: bool) {
        self.bytes += stream.bytes;
        if !was_post_rendered {
            return;
        }
        let mut unmatched = Vec::new();
        for warning in &stream.warnings {
            // One for every object of a kind is usually given to all releases by a patch above them.
            if let Concern::PatchMatchesNothing { target, has_name, has_selector } = &warning.concern
                && (*has_name || *has_selector)
                && self.unmatched.as_ref().is_none_or(|earlier| earlier.contains(target))
            {
                unmatched.push(target.clone());
            }
        }
        self.unmatched = Some(unmatched);
    }

    /// There are none where the object that a patch is for may only have been left out here.
    pub(super) fn remarks(&self, render: &Render<'_>) -> Vec<Remark> {
        let charts = &render.sources.renderer.settings.charts;
        if charts.no_hooks || !charts.show_only.is_empty() {
            return Vec::new();
        }
        let targets = self.unmatched.iter().flatten();
        targets.map(|target| Remark::unmatched_patch("a patch in spec.postRenderers", target, None)).collect()
    }
}
