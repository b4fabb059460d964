//! The clusters of one run, each with the renderer of the tool that syncs it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use careen_cluster::Renderer;
use careen_files::Kind;

use super::argo::Watched;
use super::front_end::{Layout, States};
use super::{Error, Project, Warning};
use crate::config::Description;
use crate::{CheckoutError, ClusterPair, Config};

/// One cluster of a run.
pub(super) struct RunCluster {
    pub pair: ClusterPair,
    /// It shares all its work with those of the other clusters.
    pub renderer: Renderer,
    /// The careen.toml files that count for it, from the outermost.
    pub configs: Vec<Arc<Config>>,
}

impl RunCluster {
    /// Its entry folder, or the one that it had if it is gone.
    pub(super) fn entry(&self) -> &str {
        self.pair.after.as_deref().or(self.pair.before.as_deref()).unwrap_or_default()
    }
}

/// What a project's folder turns out to hold.
pub(super) struct Found {
    pub clusters: Vec<RunCluster>,
    /// Whether it is a chart, an overlay or a folder that no tool applies.
    pub is_plain: bool,
    /// What was chosen, and what was left out.
    pub warnings: Vec<Warning>,
}

impl Project {
    /// Finds the clusters of Flux and those of Argo CD. A folder that has neither is a plain one.
    pub(super) fn find_clusters(
        &self,
        states: States<'_>,
        renderer: &Renderer,
        tools: &Description,
    ) -> Result<Found, Error> {
        let flux = renderer.with_front_end(Arc::new(tools.flux));
        let has_seen_argo = Arc::new(AtomicBool::new(false));
        let is_file = states.head.files().kind(self.folder()) == Ok(Some(Kind::File));
        let layout = match self.checkout() {
            Some(checkout) if !is_file => {
                let (head, base) = (
                    Watched::state(states.head, &has_seen_argo),
                    states.base.map(|base| Watched::state(base, &has_seen_argo)),
                );
                Layout::of(checkout, States { base: base.as_ref(), head: &head }, states, &flux)
            }
            Some(checkout) => {
                Err(CheckoutError::Files(careen_files::Error::NotFolder(checkout.folder.clone())).into())
            }
            None => Ok(Layout::Folder { yields_argo: false }),
        };
        let may_have_argo = match &layout {
            Ok(Layout::Flux(_)) => self.folder() == "." && has_seen_argo.load(Ordering::Relaxed),
            Ok(Layout::Folder { yields_argo }) => *yields_argo || has_seen_argo.load(Ordering::Relaxed),
            Ok(Layout::Chart) | Err(Error::Checkout(CheckoutError::NoCluster(_))) => true,
            Err(_) => is_file,
        };
        let has_flux_clusters = matches!(layout, Ok(Layout::Flux(_)));
        let installations = if may_have_argo {
            self.installations(states, renderer, tools.argo.clone(), has_flux_clusters)?
        } else {
            None
        };
        let layout = match layout {
            Err(_) if installations.is_some() => Layout::Flux(Vec::new()),
            layout => layout?,
        };
        let plain = &self.options.plain;
        if !matches!(layout, Layout::Chart) && (plain.release_name.is_some() || !plain.values.is_empty()) {
            let is_flux = matches!(layout, Layout::Flux(_)) || installations.is_some();
            return Err(Error::NotAChart { folder: self.folder().to_owned(), is_flux });
        }

        let mut found = Found { clusters: Vec::new(), is_plain: false, warnings: Vec::new() };
        match layout {
            Layout::Flux(pairs) => found.add(pairs, &flux),
            Layout::Chart | Layout::Folder { .. } if installations.is_some() => {}
            Layout::Chart | Layout::Folder { .. } => {
                found.add(
                    vec![states.plain_cluster(self.folder())],
                    &renderer.with_front_end(Arc::new(self.plain(states.head)?)),
                );
                found.is_plain = true;
            }
        }
        if let Some(installations) = installations {
            found.add(installations.clusters, &renderer.with_front_end(Arc::new(installations.argo)));
            found.warnings = installations.warnings;
            found.name_clusters();
        }
        Ok(found)
    }
}

impl Found {
    fn add(&mut self, pairs: Vec<ClusterPair>, renderer: &Renderer) {
        self.clusters.extend(pairs.into_iter().map(|pair| RunCluster {
            pair,
            renderer: renderer.clone(),
            configs: Vec::new(),
        }));
    }

    /// Gives a name to each cluster that has none, unless there is only one.
    fn name_clusters(&mut self) {
        let entries = Vec::from_iter(self.clusters.iter().map(|cluster| cluster.entry().to_owned()));
        for (cluster, entry) in self.clusters.iter_mut().zip(&entries) {
            if cluster.pair.name.is_none() {
                cluster.pair.name = crate::clusters::name_of(entry, &entries);
            }
        }
    }
}
