//! Follows a Flux object's references, with what is known of the cluster's Flux.

use std::ops::{Deref, DerefMut};

use careen_cluster::front_end::{self, MissingInputs, PlanContext};

use crate::controllers::Controllers;
use crate::front_end::InstalledFlux;
use crate::source::OwnSources;

/// The scheduler's planner, which finds objects, with Flux's own rules. `source` adds those for sources.
pub(crate) struct Planner<'a> {
    finder: front_end::Planner<'a>,
    pub controllers: &'a Controllers,
    pub own_sources: &'a OwnSources,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(flux: &'a InstalledFlux, context: PlanContext<'a>) -> Self {
        Self {
            finder: front_end::Planner::new(context),
            controllers: &flux.controllers,
            own_sources: &flux.own_sources,
        }
    }

    /// What was looked for and not found.
    pub(crate) fn into_missing(self) -> MissingInputs {
        self.finder.missing
    }
}

impl<'a> Deref for Planner<'a> {
    type Target = front_end::Planner<'a>;

    fn deref(&self) -> &Self::Target {
        &self.finder
    }
}

impl DerefMut for Planner<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.finder
    }
}
