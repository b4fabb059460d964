//! A kustomization's folder, and the rules for what it may name.

use careen_files::{Contents, Error as FileError, Files, Kind, without_credentials};
use careen_go::path;
use careen_yaml::Text;

use crate::error::{Error, Problem, Result, invalid};
use crate::remote::{BaseAddress, Cloned, Remote, is_web_address};
use crate::{Concern, LoadRestriction, Options};

const FETCHES_AT_ONCE: usize = 16;

pub(crate) struct Folder<'a> {
    pub(crate) files: &'a dyn Files,
    restriction: LoadRestriction,
    pub(crate) remote: Remote<'a>,
    /// The remote repository that this folder is in.
    pub(crate) cloned: Option<&'a Cloned>,
    /// With links resolved: the path that files are read by.
    real: String,
    /// As the user would spell it: the path that messages use.
    shown: String,
    /// The folder whose kustomization named this one.
    parent: Option<&'a Folder<'a>>,
}

pub(crate) struct File {
    /// For messages.
    pub(crate) path: Text,
    pub(crate) contents: Contents,
}

impl File {
    pub(crate) fn text(&self) -> Result<std::borrow::Cow<'_, str>> {
        careen_yaml::to_text(&self.contents).map_err(|error| Error::yaml(error, &self.path))
    }

    /// The file as settings, read as YAML 1.1.
    pub(crate) fn value(&self) -> Result<careen_yaml::Value> {
        let value = careen_yaml::read(&self.text()?, careen_yaml::Dialect::Kubernetes);
        value.map_err(|error| Error::yaml(error, &self.path))
    }

    /// The text that resources are read from. kustomize looks for separators among the bytes, so in
    /// UTF-16 it finds none, and its parser stops after one document.
    pub(crate) fn documents(&self) -> Result<std::borrow::Cow<'_, str>> {
        let mut text = self.text()?;
        if let Some(end) = self.early_end() {
            text.to_mut().truncate(end);
        }
        Ok(text)
    }

    pub(crate) fn concern(&self) -> Option<Concern> {
        self.early_end().map(|_| Concern::Utf16(self.path.to_string()))
    }

    fn early_end(&self) -> Option<usize> {
        let text = careen_yaml::is_utf16(&self.contents).then(|| self.text().ok())??;
        // The first may only follow a comment.
        let mut ends = text.match_indices("\n---").take(2).map(|(at, _)| at + 1);
        ends.find(|&end| careen_yaml::parse_first(&text[..end]).is_ok_and(|first| first.is_some()))
    }
}

impl<'a> Folder<'a> {
    pub(crate) fn top(files: &'a dyn Files, folder: &str, options: &'a Options) -> Result<Self> {
        let real = files.real_path(folder).map_err(|error| explain(error, folder))?;
        if files.kind(&real)? != Some(Kind::Folder) {
            return Err(FileError::NotFolder(folder.to_owned()).into());
        }
        let (restriction, remote) = (options.load_restriction, Remote(options.resolver.as_deref()));
        Ok(Self {
            files,
            restriction,
            remote,
            cloned: None,
            real,
            shown: path::clean(folder).into_owned(),
            parent: None,
        })
    }

    /// The folder of a remote base, which may name only its own files whatever its parent may.
    pub(crate) fn remote(
        clone: &'a Cloned,
        remote: Remote<'a>,
        parent: Option<&'a Folder<'a>>,
    ) -> Result<Self> {
        let (files, real) = (&*clone.files, clone.address.folder.clone());
        let shown = format!("{}//{real}", without_credentials(&clone.address.repository));
        let mut above = parent.into_iter().flat_map(Folder::ancestry);
        if let Some(visited) =
            above.find(|above| above.cloned.is_some_and(|its| its.address == clone.address))
        {
            return Err(Problem::Cycle { folder: shown, visited: visited.shown.clone() }.into());
        }
        if files.kind(&real)? != Some(Kind::Folder) {
            return Err(FileError::NotFolder(shown).into());
        }
        Ok(Self {
            files,
            restriction: LoadRestriction::RootOnly,
            remote,
            cloned: Some(clone),
            real,
            shown,
            parent,
        })
    }

    /// Fetches the remote ones among `entries` side by side. Reading each in its turn then finds it
    /// done, or reports why not.
    pub(crate) fn fetch_ahead<'e>(&self, entries: impl Iterator<Item = &'e Text>) {
        let remote: Vec<_> =
            entries.filter(|entry| is_web_address(entry) || self.remote_base(entry).is_some()).collect();
        if remote.len() < 2 {
            return;
        }
        let fetch = |entry: &&Text| {
            if let (Ok(None), Some(address)) = (self.read_if_file(entry), self.remote_base(entry)) {
                drop(self.remote.clone_of(address));
            }
        };
        std::thread::scope(|scope| {
            for share in remote.chunks(remote.len().div_ceil(FETCHES_AT_ONCE)) {
                drop(std::thread::Builder::new().spawn_scoped(scope, || share.iter().for_each(fetch)));
            }
        });
    }

    /// The address in `entry`, unless something local has that name.
    pub(crate) fn remote_base(&self, entry: &str) -> Option<BaseAddress> {
        BaseAddress::parse(entry).filter(|_| !matches!(self.files.kind(&self.locate(entry)), Ok(Some(_))))
    }

    pub(crate) fn depth(&self) -> usize {
        self.ancestry().count()
    }

    fn ancestry(&self) -> impl Iterator<Item = &Folder<'a>> {
        std::iter::successors(Some(self), |folder| folder.parent)
    }

    pub(crate) fn name(&self) -> &str {
        path::base(&self.real)
    }

    pub(crate) fn shown(&self, entry: &str) -> String {
        match self.cloned {
            Some(clone) => {
                format!("{}//{}", without_credentials(&clone.address.repository), self.locate(entry))
            }
            None => locate(&self.shown, entry),
        }
    }

    /// The path by which [`Self::files`] knows `entry`.
    pub(crate) fn locate(&self, entry: &str) -> String {
        locate(&self.real, entry)
    }

    pub(crate) fn read(&self, entry: &str) -> Result<File> {
        if is_web_address(entry) {
            return Ok(File { path: without_credentials(entry).into(), contents: self.remote.file(entry)? });
        }
        self.read_if_file(entry)?.ok_or_else(|| FileError::IsFolder(self.shown(entry)).into())
    }

    /// A web address may name a file or a repository, and as in kustomize the file is tried first.
    fn download_if_file(&self, url: &str) -> Result<Option<File>> {
        let is_manifest = matches!(path::ext(&without_credentials(url)), ".yaml" | ".yml" | ".json");
        if is_manifest || BaseAddress::parse(url).is_none() {
            return self.read(url).map(Some);
        }
        // A forge answers with a web page.
        Ok(self.read(url).ok().filter(|file| !file.contents.trim_ascii_start().starts_with(b"<")))
    }

    /// The file called `entry`, or `None` where that is a folder.
    pub(crate) fn read_if_file(&self, entry: &str) -> Result<Option<File>> {
        if is_web_address(entry) {
            return self.download_if_file(entry);
        }
        if self.remote_base(entry).is_some() {
            return Ok(None);
        }
        let shown = self.shown(entry);
        let explain = |error| explain(error, &shown);
        let mut place = self.locate(entry);
        if self.restriction == LoadRestriction::RootOnly {
            place = self.files.real_path_from(&self.real, &place).map_err(explain)?;
            if !contains(&self.real, &place) {
                return match self.files.kind(&place).map_err(explain)? {
                    Some(Kind::Folder) => Ok(None),
                    _ => Err(Problem::Restricted { file: shown, folder: self.shown.clone() }.into()),
                };
            }
        }
        match self.files.read(&place) {
            Ok(contents) => Ok(Some(File { path: shown.into(), contents })),
            Err(FileError::IsFolder(_)) => Ok(None),
            Err(error) => Err(explain(error)),
        }
    }

    /// The folder of a base or a component.
    pub(crate) fn enter<'b>(&'b self, entry: &str) -> Result<Folder<'b>> {
        if entry.is_empty() || entry.starts_with('/') {
            return Err(invalid(format!("a folder needs a relative path, and `{entry}` is none")));
        }
        let shown = self.shown(entry);
        let real = self
            .files
            .real_path_from(&self.real, &self.locate(entry))
            .map_err(|error| explain(error, &shown))?;
        if self.files.kind(&real)? != Some(Kind::Folder) {
            return Err(FileError::NotFolder(shown).into());
        }
        let tree = |folder: &Folder| folder.cloned.map(|clone| std::ptr::from_ref(clone).addr());
        let mut in_this_tree = self.ancestry().take_while(|above| tree(above) == tree(self));
        if let Some(visited) = in_this_tree.find(|visited| contains(&real, &visited.real)) {
            return Err(Problem::Cycle { folder: shown, visited: visited.shown.clone() }.into());
        }
        Ok(Folder { real, shown, parent: Some(self), ..*self })
    }
}

fn locate(folder: &str, entry: &str) -> String {
    if entry.starts_with('/') { path::clean(entry).into_owned() } else { path::join(folder, entry) }
}

fn contains(folder: &str, place: &str) -> bool {
    matches!(folder, "." | "/")
        || place.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Words a failure to find an entry in the user's terms.
fn explain(error: FileError, shown: &str) -> Error {
    match error {
        FileError::NotFound(_) => FileError::NotFound(shown.to_owned()).into(),
        other => other.into(),
    }
}
