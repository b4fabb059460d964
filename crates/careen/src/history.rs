//! The branches and tags of a checkout: which of them a change moves, and the files of the others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use careen_cluster::History;
use careen_files::git::{self, Commit, GitFolder};
use careen_files::source::GitReference;
use careen_files::{Disk, Files, Memo};

use crate::Baseline;

/// The usual names of a default branch, the likelier first.
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];

/// A checkout's [`History`]. git is asked only about a source that does not plainly follow the change.
pub(crate) struct Branches {
    root: PathBuf,
    checked_out: Option<String>,
    baseline: Option<Baseline>,
    references: OnceLock<References>,
    /// Whether git has each object that was asked about.
    objects: Memo<String, bool>,
    /// The commit of each abbreviated id that was asked about.
    whole_ids: Memo<String, Option<String>>,
}

#[derive(Default)]
struct References {
    /// The commit of each reference, by its full name.
    commits: HashMap<String, String>,
    /// The branch that `origin/HEAD` points to.
    default_branch: Option<String>,
}

impl Branches {
    pub(crate) fn new(root: &Path, checkout: &GitFolder, baseline: Option<Baseline>) -> Self {
        Self {
            root: root.to_owned(),
            checked_out: checkout.branch(),
            baseline,
            references: OnceLock::new(),
            objects: Memo::default(),
            whole_ids: Memo::default(),
        }
    }

    fn references(&self) -> &References {
        self.references.get_or_init(|| {
            let format = "--format=%(refname) %(objectname) %(*objectname) %(symref)";
            let arguments = ["for-each-ref", format, "refs/heads", "refs/remotes/origin", "refs/tags"];
            let listing = git::run(git::command(&self.root).args(arguments)).unwrap_or_default();
            let mut references = References::default();
            for line in String::from_utf8_lossy(&listing).lines() {
                let [name, id, tagged, target] = Vec::from_iter(line.split(' '))[..] else { continue };
                if name == "refs/remotes/origin/HEAD" {
                    references.default_branch =
                        target.strip_prefix("refs/remotes/origin/").map(str::to_owned);
                } else {
                    let commit = if tagged.is_empty() { id } else { tagged };
                    references.commits.insert(name.to_owned(), commit.to_owned());
                }
            }
            references
        })
    }

    fn is_default(&self, branch: &str) -> bool {
        let References { commits, default_branch } = self.references();
        let first_under = |folder: &str| {
            USUAL_BRANCHES.into_iter().find(|usual| commits.contains_key(&format!("{folder}/{usual}")))
        };
        let known = default_branch.as_deref();
        match known.or_else(|| first_under("refs/remotes/origin")).or_else(|| first_under("refs/heads")) {
            Some(default) => default == branch,
            // A CI job's checkout may have no branch at all.
            None => USUAL_BRANCHES.contains(&branch),
        }
    }

    fn has_object(&self, name: &str) -> bool {
        self.objects
            .get_or_make(name, || git::run(git::command(&self.root).args(["cat-file", "-e", name])).is_ok())
    }
}

impl History for Branches {
    fn moves(&self, branch: &str, is_synced: bool) -> bool {
        let is_base = self.baseline.as_ref().is_some_and(|baseline| baseline.is_named(branch));
        if is_base || self.checked_out.as_deref() == Some(branch) {
            return true;
        }
        let is_target = match self.baseline.as_ref().and_then(Baseline::branch) {
            Some(base) => base == branch,
            None => is_synced,
        };
        is_target || self.is_default(branch)
    }

    fn commit(&self, reference: &GitReference, with_submodules: bool) -> Option<String> {
        let named = |name: &str| self.references().commits.get(name).cloned();
        let id = match reference {
            GitReference::Branch(name) => named(&format!("refs/remotes/origin/{name}"))
                .or_else(|| named(&format!("refs/heads/{name}")))?,
            GitReference::Tag(name) => named(&format!("refs/tags/{name}"))?,
            GitReference::Name(name) if name.starts_with("refs/tags/") => named(name)?,
            GitReference::Commit { id, .. }
                if is_commit_id(id) && self.has_object(&format!("{id}^{{commit}}")) =>
            {
                id.to_ascii_lowercase()
            }
            // Only the server knows all the tags that a range could match.
            _ => return None,
        };
        let needs_other_repositories = with_submodules && self.has_object(&format!("{id}:.gitmodules"));
        if needs_other_repositories { None } else { Some(id) }
    }

    fn whole_id(&self, text: &str) -> Option<String> {
        if !(7..40).contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        self.whole_ids.get_or_make(text, || {
            let arguments = ["rev-parse", "--quiet", "--verify", &format!("{text}^{{commit}}")];
            let printed = git::run(git::command(&self.root).args(arguments)).ok()?;
            let id = String::from_utf8_lossy(&printed).trim().to_owned();
            // git takes a branch or a tag of that name first.
            id.starts_with(&text.to_ascii_lowercase()).then_some(id)
        })
    }

    fn files(&self, commit: &str) -> Result<Arc<dyn Files>, careen_files::Error> {
        match Commit::open(&self.root, commit) {
            Ok(files) => Ok(Arc::new(files.mostly_like(Arc::new(Disk::new(&self.root))))),
            Err(error) => {
                Err(careen_files::Error::Unreadable { path: commit.to_owned(), reason: error.to_string() })
            }
        }
    }
}

pub(crate) fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
