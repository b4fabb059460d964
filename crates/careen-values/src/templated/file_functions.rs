//! The functions that touch the host. They are for build steps, and exist only on request.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use careen_files::source::{Resolver, read_url};
use careen_files::without_credentials;
use careen_template::{Context, Error, Function, Rest, Result, Str, functions};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

#[derive(Clone)]
pub struct FileFunctions {
    /// The root of the cache. Downloads go in its `files/`.
    pub cache_dir: PathBuf,
    /// With none, `downloadToCache` fails.
    pub resolver: Option<Arc<dyn Resolver>>,
    /// Once this is set, no download starts and none is stored.
    pub cancelled: Arc<AtomicBool>,
}

pub(super) static FUNCTIONS: &[Function] = functions![
    "fileExists"(path: &Str) => exists(Path::new(path.to_text().as_str()))?,
    "cachedFileExists"(path: &Str) in context => exists(&host(context)?.cached(path)?)?,
    "cachedFilePath"(path: &Str) in context => host(context)?.cached(path)?.display().to_string(),
    "downloadToCache"(url: &Str, path: &Str, digests: Rest<&Str>) in context => {
        host(context)?.download(&url.to_text(), path, digests)?.display().to_string()
    },
];

fn host(context: &Context) -> Result<Rc<FileFunctions>> {
    context.host().ok_or_else(|| Error::new("file functions are not enabled"))
}

fn exists(path: &Path) -> Result<bool> {
    fs::exists(path).map_err(|error| failure(path, &error))
}

fn failure(path: &Path, error: &io::Error) -> Error {
    Error::new(format_args!("{}: {error}", path.display()))
}

impl FileFunctions {
    fn cached(&self, relative: &Str) -> Result<PathBuf> {
        let text = relative.to_text();
        let cleaned = PathBuf::from(&*careen_go::path::clean(&text));
        if !cleaned.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::new(format_args!("{text:?} is outside the cache")));
        }
        std::path::absolute(self.cache_dir.join("files").join(&cleaned))
            .map_err(|error| failure(&cleaned, &error))
    }

    fn download(&self, url: &str, relative: &Str, digests: Rest<&Str>) -> Result<PathBuf> {
        let (path, shown) = (self.cached(relative)?, without_credentials(url));
        let proceed = || {
            if self.cancelled.load(Ordering::Relaxed) {
                Err(Error::new("the download was cancelled"))
            } else {
                Ok(())
            }
        };
        let resolver = self
            .resolver
            .as_ref()
            .ok_or_else(|| Error::new(format_args!("{shown}: cannot be fetched offline")))?;
        proceed()?;
        let body = read_url(&**resolver, url).map_err(Error::new)?;
        proceed()?;
        let digest = HEXLOWER.encode(&Sha256::digest(&*body));
        if let Some(wanted) =
            digests.into_iter().find(|wanted| !wanted.eq_ignore_ascii_case(digest.as_bytes()))
        {
            return Err(Error::new(format_args!("{shown} has the checksum {digest}, not {wanted}")));
        }
        store(&path, &body).map_err(|error| failure(&path, &error))?;
        Ok(path)
    }
}

/// The file appears whole or not at all.
fn store(path: &Path, body: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(body)?;
    Ok(file.persist(path).map(drop)?)
}
