//! Renders on disk, beside the sources, and held to a size.
//!
//! A run reads hundreds, so each is one file. It is named after its key, and ends with a checksum of that name and its
//! contents.

use std::path::Path;
use std::sync::Once;

use careen_files::{Contents, Store};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{BLOBS, Cache, question};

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
        let name = question(&[&self.build, key]);
        let mut bytes = self.cache.read(BLOBS, &name)?;
        let (contents, stated) = bytes.split_last_chunk()?;
        if *stated != checksum(&name, contents) {
            return None;
        }
        bytes.truncate(contents.len());
        Some(Contents::new(bytes))
    }

    fn put(&self, key: &str, mut bytes: Vec<u8>) {
        // Like any failure to write, one to prune costs only the caching.
        self.shrunk.call_once(|| drop(self.cache.shrink_to(self.capacity)));
        let name = question(&[&self.build, key]);
        bytes.extend(checksum(&name, &bytes));
        self.cache.write(BLOBS, &name, &bytes);
    }
}

fn checksum(name: &str, contents: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(contents, xxh3_64(name.as_bytes())).to_le_bytes()
}
