//! Finds the files that flags name: local paths and web addresses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_files::source::{Resolver, read_url};
use careen_files::{Contents, Error, Files, Host, without_credentials};
use careen_yaml::Map;

use crate::{FileError, Layers};

/// Web addresses are fetched on every call and never cached, since people edit such files in place.
#[derive(Clone, Default)]
pub struct Sources {
    /// Where relative paths start, if not at the working directory.
    pub base_dir: Option<PathBuf>,
    /// With none, a web address is refused.
    pub resolver: Option<Arc<dyn Resolver>>,
}

impl Sources {
    pub fn read(&self, reference: &str) -> Result<Contents, Error> {
        match &self.resolver {
            _ if !is_url(reference) => Host.read(&self.local(reference).to_string_lossy()),
            Some(resolver) => read_url(&**resolver, reference),
            None => Err(Error::Unreadable {
                path: without_credentials(reference),
                reason: "cannot be fetched offline".to_owned(),
            }),
        }
    }

    /// A local path for each reference, in order. What a web address holds is saved in `folder`,
    /// as `0-values.yaml` and so on by its position.
    ///
    /// ```
    /// # use std::sync::Arc;
    /// # use careen_values::Sources;
    /// # use careen_files::source::{Artifact, Content, Request, ResolveError, Resolver, Revision};
    /// struct Server;
    /// impl Resolver for Server {
    ///     fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
    ///         Ok(Artifact::new(Content::File(b"replicas: 2".to_vec().into()), Revision::default()))
    ///     }
    /// }
    /// let folder = tempfile::tempdir()?;
    /// let sources = Sources { base_dir: Some("site".into()), resolver: Some(Arc::new(Server)) };
    /// let paths = sources.resolve(&["base.yaml", "https://example.org/big.yaml"], folder.path())?;
    /// assert_eq!(paths, ["site/base.yaml".into(), folder.path().join("1-values.yaml")]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resolve(&self, references: &[&str], folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let resolve = |(position, &reference): (usize, &&str)| {
            if !is_url(reference) {
                return Ok(self.local(reference));
            }
            let path = folder.join(format!("{position}-values.yaml"));
            let saved = std::fs::write(&path, &*self.read(reference)?);
            saved.map_err(|error| Error::Unreadable {
                path: path.display().to_string(),
                reason: error.to_string(),
            })?;
            Ok(path)
        };
        references.iter().enumerate().map(resolve).collect()
    }

    /// The references' values, merged in order. Nothing is written to disk.
    ///
    /// ```
    /// # use careen_values::{Sources, read_values};
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("a.yaml"), "{size: s, zone: north}")?;
    /// std::fs::write(folder.path().join("b.yaml"), "size: m")?;
    /// let sources = Sources { base_dir: Some(folder.path().into()), resolver: None };
    /// assert_eq!(sources.load(&["a.yaml", "b.yaml"])?, read_values(b"{size: m, zone: north}")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&self, references: &[&str]) -> Result<Map, FileError> {
        let mut layers = Layers::default();
        for reference in references {
            let name = without_credentials(reference);
            layers.add_values(&name, &self.read(reference).map_err(|error| FileError::new(&name, error))?)?;
        }
        Ok(layers.stack().values.clone())
    }

    fn local(&self, reference: &str) -> PathBuf {
        self.base_dir.as_deref().unwrap_or(Path::new("")).join(reference)
    }
}

fn is_url(reference: &str) -> bool {
    reference
        .split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|known| known.eq_ignore_ascii_case(scheme)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_shows_the_address_without_its_password() {
        let error = Sources::default().read("https://user:p@ss@example.org/a@b.yaml").unwrap_err();
        assert_eq!(error.to_string(), "https://example.org/a@b.yaml: cannot be fetched offline");
    }
}
