//! The repository under review, and where its sources are found.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use careen_files::Files;

use crate::source::{History, Opened};

/// One state of a repository: its working tree, or a revision.
pub struct Repository {
    pub(crate) files: Arc<dyn Files>,
    revision: LazyLock<String, Box<dyn FnOnce() -> String + Send>>,
    remotes: Vec<String>,
    pub(crate) history: Option<Arc<dyn History>>,
    stand_ins: BTreeMap<String, StandIn>,
    named_sources: BTreeMap<String, StandIn>,
    pub(crate) opened: Opened,
}

/// A local folder or archive that is used for a source, whatever version is asked for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum StandIn {
    /// A path of the repository's own files.
    Inside(String),
    /// A path on this machine, which only the user can name.
    Outside(PathBuf),
}

impl Repository {
    pub fn new(files: Arc<dyn Files>) -> Self {
        let own = Arc::clone(&files);
        Self {
            files,
            revision: LazyLock::new(Box::new(move || careen_files::digest_of(&*own))),
            remotes: Vec::new(),
            history: None,
            stand_ins: BTreeMap::new(),
            named_sources: BTreeMap::new(),
            opened: Opened::default(),
        }
    }

    /// `find` gives the [revision](Self::revision). It runs only if that is needed.
    #[must_use]
    pub fn with_revision(self, find: impl FnOnce() -> String + Send + 'static) -> Self {
        Self { revision: LazyLock::new(Box::new(find)), ..self }
    }

    /// The id of the commit that has these files. Where there is none, 40 hex digits that change when the files do.
    ///
    /// The first call may look at every file.
    pub fn revision(&self) -> &str {
        &self.revision
    }

    /// A GitRepository that follows a branch of one of these, however it spells the URL, is this repository.
    #[must_use]
    pub fn with_remotes(mut self, urls: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.remotes.extend(urls.into_iter().map(|url| git_identity(url.as_ref())));
        self
    }

    /// Says which branches are these files, and has the others. Without it, every branch is.
    #[must_use]
    pub fn with_history(self, history: Arc<dyn History>) -> Self {
        Self { history: Some(history), ..self }
    }

    /// A HelmRepository's chart is keyed by the repository's URL, `/`, and the chart's name.
    #[must_use]
    pub fn with_stand_ins(mut self, by_url: impl IntoIterator<Item = (String, StandIn)>) -> Self {
        self.stand_ins
            .extend(by_url.into_iter().map(|(url, path)| (url.trim_end_matches('/').to_owned(), path)));
        self
    }

    /// Sources of these names are these folders of the repository, whatever they say and whether or not they exist.
    #[must_use]
    pub fn with_named_sources(self, folders_by_name: impl IntoIterator<Item = (String, String)>) -> Self {
        let inside =
            |(name, folder): (String, String)| (name, StandIn::Inside(careen_files::inside(&folder)));
        self.with_named_stand_ins(folders_by_name.into_iter().map(inside))
    }

    /// As [`Self::with_named_sources`], for folders that may lie outside the repository.
    #[must_use]
    pub fn with_named_stand_ins(mut self, by_name: impl IntoIterator<Item = (String, StandIn)>) -> Self {
        self.named_sources.extend(by_name);
        self
    }

    pub(crate) fn named_source(&self, name: &str) -> Option<StandIn> {
        self.named_sources.get(name).cloned()
    }

    pub fn files(&self) -> &Arc<dyn Files> {
        &self.files
    }

    pub(crate) fn stand_in(&self, url: &str) -> Option<&StandIn> {
        self.stand_ins.get(url)
    }

    pub(crate) fn has_remote(&self, url: &str) -> bool {
        self.remotes.contains(&git_identity(url))
    }
}

/// Host and path: what is left of a git URL without its scheme, user, port, case and `.git`.
fn git_identity(url: &str) -> String {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let path = path.trim_matches('/');
    // Forges offer SSH on port 443 under a second name.
    let host = host.strip_prefix("ssh.").or(host.strip_prefix("altssh.")).unwrap_or(host);
    format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::git_identity;

    #[test]
    fn spellings_of_one_remote_agree() {
        for url in [
            "https://example.com/Team/fleet",
            "https://token@example.com/team/fleet.git/",
            "git@example.com:team/fleet.git",
            "ssh://git@ssh.example.com:443/team/fleet",
        ] {
            assert_eq!(git_identity(url), "example.com/team/fleet", "{url}");
        }
    }
}
