//! The repository under review, and where its sources are found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use careen_files::{Address, Files};

use crate::History;
use crate::sources::{LocalSources, Opened};

/// One state of a repository: its working tree, or a revision.
pub struct Repository {
    /// Its files.
    pub files: Arc<dyn Files>,
    revision: LazyLock<String, Box<dyn FnOnce() -> String + Send>>,
    /// The sources that need no fetch in this state.
    pub local: Arc<LocalSources>,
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
    /// A folder of another git checkout. Like the repository's own files, it can differ between states.
    InCheckout {
        /// The top of that checkout, on this machine.
        top: PathBuf,
        /// The folder, from there.
        folder: String,
    },
}

impl StandIn {
    /// The whole repository or checkout that holds it, and its path there.
    pub(crate) fn in_its_checkout(&self) -> Option<(Self, &str)> {
        match self {
            Self::Inside(path) => Some((Self::Inside(".".to_owned()), path)),
            Self::InCheckout { top, folder } => {
                Some((Self::InCheckout { top: top.clone(), folder: ".".to_owned() }, folder))
            }
            Self::Outside(_) => None,
        }
    }

    /// What messages call it.
    pub(crate) fn display_path(&self) -> String {
        match self {
            Self::Inside(path) => path.clone(),
            Self::Outside(path) => path.to_string_lossy().into_owned(),
            Self::InCheckout { top, folder } => careen_go::path::join(&top.to_string_lossy(), folder),
        }
    }
}

impl Repository {
    /// The state that has `files`, with no remotes, history or stand-ins.
    pub fn new(files: Arc<dyn Files>) -> Self {
        let own = Arc::clone(&files);
        Self {
            local: Arc::new(LocalSources::new(Arc::clone(&files))),
            files,
            revision: LazyLock::new(Box::new(move || careen_files::digest_of(&*own))),
            named_sources: BTreeMap::new(),
            opened: Opened::default(),
        }
    }

    /// Says how to find the [revision](Self::revision). `find` runs only if that is needed.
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

    /// Gives the repository's own URLs. A git source that follows a branch of one, however it is spelt, is these files.
    #[must_use]
    pub fn with_remotes(mut self, urls: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Arc::make_mut(&mut self.local).remotes.extend(urls.into_iter().map(|url| Address::new(url.as_ref())));
        self
    }

    /// Says which branches are these files, and has the others. Without it, every branch is.
    #[must_use]
    pub fn with_history(mut self, history: Arc<dyn History>) -> Self {
        Arc::make_mut(&mut self.local).history = Some(history);
        self
    }

    /// Uses local folders or archives for the sources at these URLs, which match in any spelling.
    ///
    /// A chart of a Helm repository is keyed by the repository's URL, `/`, and the chart's name.
    #[must_use]
    pub fn with_stand_ins(mut self, by_url: impl IntoIterator<Item = (String, StandIn)>) -> Self {
        let local = Arc::make_mut(&mut self.local);
        for (url, stand_in) in by_url {
            local.map(url, stand_in);
        }
        self
    }

    /// The files that this state has for each [`StandIn::InCheckout`], by the top of its checkout.
    #[must_use]
    pub fn with_checkouts(mut self, by_top: impl IntoIterator<Item = (PathBuf, Arc<dyn Files>)>) -> Self {
        Arc::make_mut(&mut self.local).checkouts.extend(by_top);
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

    /// The folder that every source called `name` is, if one was given.
    pub fn named_source(&self, name: &str) -> Option<StandIn> {
        self.named_sources.get(name).cloned()
    }

    /// Its files.
    pub fn files(&self) -> &Arc<dyn Files> {
        &self.files
    }

    /// The URLs of the stand-ins that no render of this state has asked for so far.
    pub fn unused_stand_ins(&self) -> BTreeSet<&str> {
        self.local.unused().collect()
    }
}
