//! A checkout's `.git`, read directly: starting git would take longer than a small run does.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gix_index::hash::ObjectId;

use super::index::Index;
use super::objects::Objects;
use super::partial::fetch_manifests;
use super::settings::Settings;
use crate::{Contents, Error};

/// The top of the nearest checkout that holds `path`, which is absolute.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}

/// Where git keeps what it knows of one checkout. Each part is read when it is first asked for.
pub struct GitFolder {
    /// Holds `HEAD` and the index.
    own: PathBuf,
    /// Holds the configuration and the references. A linked worktree shares it with its main repository.
    common: PathBuf,
    settings: OnceLock<Settings>,
    index: OnceLock<Result<Index, Error>>,
    objects: Objects,
    objects_at_hand: Objects,
    manifests_fetched: OnceLock<()>,
}

impl GitFolder {
    /// `None` unless `root` is the top of a checkout.
    pub fn of(root: &Path) -> Option<Self> {
        let follow = |from: &Path, file: &Path| {
            let text = fs::read_to_string(file).ok()?;
            Some(from.join(text.trim_start_matches("gitdir:").trim()))
        };
        let dot_git = root.join(".git");
        let own = if dot_git.is_dir() { dot_git } else { follow(root, &dot_git)? };
        let common = follow(&own, &own.join("commondir")).unwrap_or_else(|| own.clone());
        Some(Self {
            own,
            common,
            settings: OnceLock::new(),
            index: OnceLock::new(),
            objects: Objects::of(root),
            objects_at_hand: Objects::at_hand(root),
            manifests_fetched: OnceLock::new(),
        })
    }

    /// The folder with this checkout's `HEAD` and index.
    pub fn own(&self) -> &Path {
        &self.own
    }

    /// The folder with the references and the configuration, which is [`Self::own`] but for a linked worktree.
    pub fn common(&self) -> &Path {
        &self.common
    }

    /// The URLs of the remotes.
    pub fn remotes(&self) -> &[String] {
        &self.settings().remotes
    }

    /// The branch that is checked out, if one is.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.own.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // References are kept in a table, which only git can read.
            ".invalid" => {
                let name = super::run(super::command(&self.own).args(["branch", "--show-current"])).ok()?;
                Some(String::from_utf8_lossy(&name).trim().to_owned()).filter(|name| !name.is_empty())
            }
            branch => Some(branch.to_owned()),
        }
    }

    pub(super) fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| Settings::read(&self.own, &self.common))
    }

    /// The blob or tree `id`. `path` is for messages.
    pub(super) fn object(&self, id: ObjectId, path: &str) -> Result<Contents, Error> {
        let id = id.to_string();
        if let Some(remote) = &self.settings().promisor
            && self.manifests_fetched.get().is_none()
        {
            if let Ok(object) = self.objects_at_hand.read(id.as_bytes(), path) {
                return Ok(object);
            }
            // If this fails, so does the read, which names the file.
            self.manifests_fetched.get_or_init(|| _ = fetch_manifests(&self.objects.repository, remote));
        }
        self.objects.read(id.as_bytes(), path)
    }

    pub(super) fn index(&self) -> Result<&Index, Error> {
        let index = self.index.get_or_init(|| Index::read(&self.own.join("index"), self.settings().hash));
        index.as_ref().map_err(Error::clone)
    }
}
