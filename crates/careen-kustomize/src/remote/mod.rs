//! The files, bases and charts that a kustomization names by URL.

mod address;

use std::sync::Arc;

use careen_files::source::{Content, GitReference, Resolver, Source};
use careen_files::{ArchiveLimits, Contents, Files, unpack, without_credentials};

pub(crate) use self::address::{BaseAddress, is_web_address};
use crate::error::{Problem, Result};

/// With no resolver, whatever is remote is refused.
#[derive(Clone, Copy)]
pub(crate) struct Remote<'a>(pub(crate) Option<&'a dyn Resolver>);

/// A git repository that holds a base.
pub(crate) struct Cloned {
    pub(crate) address: BaseAddress,
    pub(crate) files: Arc<dyn Files>,
}

impl Remote<'_> {
    pub(crate) fn file(self, url: &str) -> Result<Contents> {
        Ok(self.resolve(Source::File { url: url.to_owned() })?.into_file(url)?)
    }

    pub(crate) fn clone_of(self, address: BaseAddress) -> Result<Cloned> {
        let name = address.reference.clone();
        let reference = match name.len() {
            0 => GitReference::Name("HEAD".to_owned()),
            40 | 64 if name.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                GitReference::Commit { id: name, branch: None }
            }
            _ => GitReference::Name(name),
        };
        let source =
            Source::Git { url: address.repository.clone(), reference, submodules: address.submodules };
        Ok(Cloned { files: self.tree(source)?, address })
    }

    /// The chart's archive, unpacked in memory: nothing is written beside the kustomization.
    pub(crate) fn chart(self, repository: &str, name: &str, version: &str) -> Result<Arc<dyn Files>> {
        self.tree(Source::Chart {
            repository: repository.to_owned(),
            name: name.to_owned(),
            version: version.to_owned(),
            insecure: false,
            pass_credentials: false,
        })
    }

    fn tree(self, source: Source) -> Result<Arc<dyn Files>> {
        let name = source.to_string();
        Ok(match self.resolve(source)? {
            Content::Tree(files) => files,
            Content::File(archive) => Arc::new(unpack(&name, &archive, ArchiveLimits::CHART)?),
        })
    }

    fn resolve(self, source: Source) -> Result<Content> {
        let resolver = self.0.ok_or_else(|| Problem::Remote(without_credentials(&source.url())))?;
        Ok(resolver.resolve(&source.into()).map_err(Problem::Fetch)?.content)
    }
}
