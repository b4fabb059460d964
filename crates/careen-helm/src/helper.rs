//! A second thread for a program that renders one chart at a time.

use std::sync::{Arc, OnceLock};

use careen_files::Files;
use rayon::ThreadPool;

use crate::chart::Parts;
use crate::{Cache, Chart, Error, HelmVersion};

/// With fewer template files than this, a thread costs more than it saves.
const FILES_FOR_A_THREAD: usize = 25;

/// Reads and compiles templates, validates values and checks output beside the thread that renders.
/// It starts with the first chart that is large enough.
#[derive(Debug, Default)]
pub struct Helper(OnceLock<Option<ThreadPool>>);

impl Helper {
    /// [`Chart::load`], during which templates are already compiled into `cache`.
    pub fn load(&self, files: Arc<dyn Files>, path: &str, cache: &Arc<Cache>) -> Result<Chart, Error> {
        self.load_for(files, path, &HelmVersion::default(), cache)
    }

    /// [`Chart::load_for`], likewise.
    pub fn load_for(
        &self,
        files: Arc<dyn Files>,
        path: &str,
        helm: &HelmVersion,
        cache: &Arc<Cache>,
    ) -> Result<Chart, Error> {
        Chart::load_and_tell(files, path, helm, &|parts: &Arc<Parts>| {
            let Some(thread) = self.thread_for(parts.templates().map_or(0, <[_]>::len)) else { return };
            let (parts, cache) = (Arc::clone(parts), Arc::clone(cache));
            // The render reports any fault, under the file's full name.
            thread.spawn(move || {
                parts
                    .templates()
                    .into_iter()
                    .flatten()
                    .for_each(|file| drop(parts.compile(file, "", &cache)));
            });
        })
    }

    pub(crate) fn thread_for(&self, files: usize) -> Option<&ThreadPool> {
        let start = || (careen_threads::core_count() > 1).then(|| careen_threads::pool(1).ok())?;
        if files < FILES_FOR_A_THREAD { self.0.get()? } else { self.0.get_or_init(start) }.as_ref()
    }
}
