//! Renders on disk, beside the sources and under the same rules, but held to a size.

use std::path::Path;
use std::sync::Once;

use careen_files::{Contents, Store};

use super::{Cache, Validators};

pub struct RenderStore {
    cache: Cache,
    build: String,
    capacity: u64,
    shrunk: Once,
}

impl RenderStore {
    /// `build` must differ between any two programs that might render differently. The least recently
    /// used entries beyond `capacity` bytes go before this store's first write.
    pub fn new(cache_dir: &Path, build: String, capacity: u64) -> Self {
        Self { cache: Cache::of_renders(cache_dir), build, capacity, shrunk: Once::new() }
    }
}

impl Store for RenderStore {
    fn get(&self, key: &str) -> Option<Contents> {
        self.cache.recall(&[&self.build, key]).map(|entry| entry.contents)
    }

    fn put(&self, key: &str, bytes: Vec<u8>) {
        // Like any failure to write, one to prune costs only the caching.
        self.shrunk.call_once(|| drop(self.cache.shrink_to(self.capacity)));
        self.cache.remember(&[&self.build, key], bytes.into(), Validators::default());
    }
}
