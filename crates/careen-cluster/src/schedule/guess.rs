//! An early guess at how a cluster runs its tool.
//!
//! The tool's version and settings are in every job, and are read only once the lenient pass is over. If they are
//! not those that the pass began with, all of it is rendered again. So the producer that installs the tool goes
//! first, and the rest of the pass runs as that one says.

use std::sync::Arc;

use super::Cluster;
use super::round::Turn;
use crate::error::contained;
use crate::sources::Opener;
use crate::{Cause, Resource};

impl Cluster<'_> {
    /// Renders the new producers that seem to install the tool, and lets the tool guess from them. Says whether
    /// there were any.
    pub(super) fn guess_at_tool(&mut self) -> Result<bool, Cause> {
        let installers = self.producers_where(|producer| {
            self.tool.seems_to_be_installed_by(producer)
                && !self.nodes.contains_key(&producer.key)
                && !self.deferred.contains_key(&producer.key)
        });
        if installers.is_empty() {
            return Ok(false);
        }
        // Otherwise every other download would wait for the installer's chart.
        self.fetch_ahead(&|_| true);
        for installer in &installers {
            // A chart that cannot be had is reported by its render.
            for chart in self.charts_of(installer).unwrap_or_default() {
                self.tool.guess_from_chart(&chart);
            }
        }
        self.round(self.early_producers(), Turn::Installers)?;
        self.rebuild_store();

        let mut outputs = Vec::new();
        for installer in &installers {
            if let Some(node) = self.nodes.get(&installer.key)
                && let Ok(output) = node.outcome.lenient_result()
            {
                outputs.push(Arc::clone(output));
            }
        }
        self.tool.guess_from_outputs(&outputs, &self.store);
        Ok(true)
    }

    fn charts_of(&self, producer: &Resource) -> Result<Vec<careen_helm::Chart>, Cause> {
        let job = self.plan(producer).job?;
        let load = || {
            let mut sources = Opener::new(self.renderer, self.repository);
            let releases = job.charts(&mut sources)?.jobs;
            releases.iter().map(|release| sources.chart(&release.chart)).collect()
        };
        self.renderer.pool()?.install(|| contained(load, |bug| bug))
    }
}
