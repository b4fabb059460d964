//! Loaded charts, between runs. One is kept if all of it was fetched, and reused while its sources have not moved.

use std::sync::Arc;

use careen_files::source::Content;

use super::Caches;
use crate::sources::{LoadedChart, Opener, Origin, Package};

/// Roughly how much larger than its archive a loaded chart is.
const ARCHIVE_GROWTH: usize = 10;

impl Caches {
    /// The chart that an earlier run loaded from `package`, if it would load the same now.
    pub(crate) fn find_chart(&self, package: &Package, sources: &Opener<'_>) -> Option<Arc<LoadedChart>> {
        let loaded = Arc::clone(self.kept().charts.get(package)?);
        if !sources.gives_the_same(&loaded.external) {
            return None;
        }
        self.kept().reused.charts += 1;
        Some(loaded)
    }

    pub(crate) fn keep_chart(&self, package: &Package, loaded: &Arc<LoadedChart>, sources: &Opener<'_>) {
        let is_remote = |origin: &&Origin| matches!(origin, Origin::Remote(_));
        let is_fetched = loaded.reads.iter().all(|read| read.tree.origins().iter().all(is_remote));
        if loaded.chart.is_err() || !is_fetched || !loaded.external.can_be_checked() {
            return;
        }
        let mut bytes = size_of::<LoadedChart>();
        for request in loaded.external.requests() {
            if let Ok(artifact) = sources.renderer.fetches.at_hand(request) {
                bytes += bytes_in(&artifact.content);
            }
        }
        self.kept().charts.put(package.clone(), Arc::clone(loaded), bytes);
    }
}

/// A chart holds on to the whole of the source that it lies in.
fn bytes_in(content: &Content) -> usize {
    match content {
        Content::File(archive) => archive.len() * ARCHIVE_GROWTH,
        Content::Tree(files) => {
            let paths = files.files_under(".").unwrap_or_default();
            paths.iter().map(|path| path.len() + files.read(path).unwrap_or_default().len()).sum()
        }
    }
}
