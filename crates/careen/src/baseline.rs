//! The state of a repository that a change is compared with: a git revision, or another folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use careen_files::git::{self, Commit, GitFolder, top_of};
use careen_files::{Disk, Files, Overlay};

use crate::checkout::{files_in, real, relative};
use crate::history::is_commit_id;

/// Where the default branch may be, most telling first.
const DEFAULT_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// One state of a repository, such as the one that a change is compared with: a git revision, or another folder.
#[derive(Clone)]
pub struct Baseline(Place);

#[derive(Clone)]
enum Place {
    /// The files of a commit of the repository at `root`.
    Commit { root: PathBuf, files: Arc<dyn Files>, revision: Arc<Revision> },
    /// `original` stands for `working`, and the folders above it for those above.
    Folder { working: PathBuf, original: PathBuf },
}

/// A folder of the working tree, and the one of another name that stands for it in a copy.
pub(crate) struct Parting<'a> {
    pub working: &'a Path,
    pub original: &'a Path,
}

/// What a commit is called.
struct Revision {
    /// What git found it by.
    name: String,
    choice: Choice,
    /// The branch that the user named, if that was one. It is looked up when it is first needed.
    branch: OnceLock<Option<String>>,
}

/// How a commit came to be the baseline.
#[derive(Clone, PartialEq)]
enum Choice {
    /// As the user wrote it.
    Asked(String),
    MergeBase,
    /// `HEAD`, in a checkout that has nothing better.
    LastResort,
}

impl Revision {
    fn named(name: &str, choice: Choice) -> Self {
        Self { name: name.to_owned(), choice, branch: OnceLock::new() }
    }
}

/// Why there is nothing to compare with.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    /// A folder cannot be read.
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    /// git cannot be run, or refuses the repository.
    #[error(transparent)]
    Git(#[from] git::Error),
    /// This folder is in no git repository.
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    /// git has no revision of this name, and says this of it.
    #[error("cannot read the revision `{0}`: {1}")]
    UnknownRevision(String, git::Error),
    /// There is no default branch, or the history that joins it with `HEAD` is missing.
    #[error("HEAD has no merge base with the remote's default branch, nor with a local main or master")]
    NoMergeBase,
}

fn root_of(path: &Path) -> Result<PathBuf, BaselineError> {
    top_of(&real(path)?).map(Path::to_owned).ok_or_else(|| BaselineError::NoRepository(path.to_owned()))
}

impl Baseline {
    /// The baseline at `revision` of the repository that holds `path`, or else at origin's branch of that name,
    /// which is fetched if `may_fetch`.
    pub fn of_revision(path: &Path, revision: &str, may_fetch: bool) -> Result<Self, BaselineError> {
        let root = root_of(path)?;
        let at_hand =
            |name: &str| Self::of_commit(&root, Revision::named(name, Choice::Asked(revision.to_owned())));
        let mut refusal = match at_hand(revision) {
            Ok(baseline) => return Ok(baseline),
            Err(refusal) => refusal,
        };
        if let Ok(baseline) = at_hand(&format!("origin/{revision}")) {
            return Ok(baseline);
        }
        // With a colon or a plus it would be an order to change a local branch.
        if may_fetch && !revision.starts_with('-') && !revision.contains([':', '+', '*']) {
            match Self::fetch(&root, revision) {
                Ok(baseline) => return Ok(baseline),
                Err(error) => refusal = error,
            }
        }
        // git may refuse the repository itself, as it does one that another user owns.
        git::run(git::command(&root).args(["rev-parse", "--git-dir"]))?;
        Err(BaselineError::UnknownRevision(revision.to_owned(), refusal))
    }

    fn fetch(root: &Path, revision: &str) -> Result<Self, git::Error> {
        let name = revision.strip_prefix("origin/").unwrap_or(revision);
        let mut fetch = git::command(root);
        fetch.args(["fetch", "--quiet", "--no-tags"]);
        if GitFolder::of(root).is_some_and(|git| git.common().join("shallow").exists()) {
            fetch.arg("--depth=1");
        }
        git::run(fetch.args(["--", "origin", name]))?;

        let branch = name.strip_prefix("refs/heads/").unwrap_or(name);
        let is_branch = !is_commit_id(branch) && !branch.starts_with("refs/");
        let branch = OnceLock::from(if is_branch { Some(branch.to_owned()) } else { None });
        let choice = Choice::Asked(revision.to_owned());
        Self::of_commit(root, Revision { name: "FETCH_HEAD".to_owned(), choice, branch })
    }

    fn of_commit(root: &Path, revision: Revision) -> Result<Self, git::Error> {
        let commit = Commit::open(root, &revision.name)?.with_submodules();
        let files = Arc::new(commit.mostly_like(Arc::new(Disk::new(root))));
        Ok(Self(Place::Commit { root: root.to_owned(), files, revision: Arc::new(revision) }))
    }

    /// The baseline at the commit where `HEAD` left the default branch.
    pub fn of_merge_base(path: &Path) -> Result<Self, BaselineError> {
        let root = root_of(path)?;
        let first_line = |arguments: &[&str]| {
            let said = git::run(git::command(&root).args(arguments))?;
            Ok(String::from_utf8_lossy(&said).lines().next().map(str::to_owned))
        };
        let existing =
            [&["rev-list", "--no-walk=unsorted", "--ignore-missing"][..], &DEFAULT_BRANCHES, &["--"]]
                .concat();
        let branch = first_line(&existing)?.ok_or(BaselineError::NoMergeBase)?;
        match first_line(&["merge-base", "HEAD", &branch]) {
            Ok(Some(base)) => Ok(Self::of_commit(&root, Revision::named(&base, Choice::MergeBase))?),
            Err(error @ git::Error::NotRun(_)) => Err(error.into()),
            // The branch is there, but a shallow clone lacks the history that joins them.
            _ => Err(BaselineError::NoMergeBase),
        }
    }

    /// The baseline in `original`, which is another copy of the folder `path`, or the root of another copy of its repository.
    pub fn of_folder(path: &Path, original: &Path) -> Result<Self, BaselineError> {
        let path = real(path)?;
        let original = real(original)?;
        let has_path = |above: &&Path| {
            path.strip_prefix(above)
                .is_ok_and(|rest| !original.ends_with(rest) && original.join(rest).is_dir())
        };
        let working = top_of(&path).filter(has_path).unwrap_or(&path).to_owned();
        Ok(Self(Place::Folder { working, original }))
    }

    /// The files that stood where the working tree has `folder`, which is absolute.
    pub fn files_at(&self, folder: &Path) -> Arc<dyn Files> {
        match &self.0 {
            Place::Commit { root, files, .. } if folder == root => Arc::clone(files),
            Place::Commit { root, files, .. } => match relative(folder, root) {
                Some(inside) => Arc::new(Overlay::default().with(Arc::clone(files), &inside, ".")),
                None => Arc::new(Overlay::default()),
            },
            Place::Folder { .. } => match self.copy_of(folder) {
                Some(copy) => files_in(&copy),
                None => Arc::new(Overlay::default()),
            },
        }
    }

    /// Where the copy has `folder`, if this baseline is a copy.
    pub(crate) fn copy_of(&self, folder: &Path) -> Option<PathBuf> {
        let Place::Folder { working, original } = &self.0 else { return None };
        let mut pairs = working.ancestors().zip(original.ancestors());
        pairs.find_map(|(ours, theirs)| Some(theirs.join(folder.strip_prefix(ours).ok()?)))
    }

    /// If this baseline is a copy, the folders at which its path and the working one part: `old` and `new` for
    /// `old/web` and `new/web`.
    pub(crate) fn parting(&self) -> Option<Parting<'_>> {
        let Place::Folder { working, original } = &self.0 else { return None };
        let mut pairs = working.ancestors().zip(original.ancestors());
        let (working, original) = pairs.find(|(ours, theirs)| ours.file_name() != theirs.file_name())?;
        Some(Parting { working, original })
    }

    /// The like of this baseline in the checkout at `top`: where its `HEAD` left the revision that was asked
    /// for, or else its default branch. Nothing is fetched. `None` if it has no commit.
    pub(crate) fn in_checkout(&self, top: &Path) -> Option<Self> {
        let revision = match &self.0 {
            Place::Commit { root, revision, .. } if root != top => revision,
            _ => return Some(self.clone()),
        };
        GitFolder::of(top)?;
        if let Choice::Asked(asked) = &revision.choice
            && let Some(id) =
                [asked, &format!("origin/{asked}")].into_iter().find_map(|name| commit_of(top, name))
        {
            // A shallow clone lacks the history that joins them.
            let joint = git::run(git::command(top).args(["merge-base", "HEAD", &id]));
            let base = joint.map_or(id, |said| String::from_utf8_lossy(&said).trim().to_owned());
            return Self::of_commit(top, Revision::named(&base, revision.choice.clone())).ok();
        }
        let head = || Self::of_commit(top, Revision::named("HEAD", Choice::LastResort)).ok();
        Self::of_merge_base(top).ok().or_else(head)
    }

    /// What a report calls it: the revision as it was asked for, or the folder.
    pub(crate) fn name(&self) -> String {
        let revision = match &self.0 {
            Place::Commit { revision, .. } => revision,
            // The whole path would tell of the machine that made the report.
            Place::Folder { original, .. } => {
                let parting = self.parting().map_or(&**original, |parting| parting.original);
                let own = original.strip_prefix(parting.parent().unwrap_or(parting)).unwrap_or(original);
                return format!("the folder {}", own.display());
            }
        };
        match &revision.choice {
            Choice::Asked(asked) => asked.clone(),
            Choice::MergeBase => format!("the merge base {:.12}", revision.name),
            Choice::LastResort => revision.name.clone(),
        }
    }

    pub(crate) fn is_last_resort(&self) -> bool {
        matches!(&self.0, Place::Commit { revision, .. } if revision.choice == Choice::LastResort)
    }

    /// Whether it was named `branch` or `origin/branch`, which is known without asking git.
    pub(crate) fn is_named(&self, branch: &str) -> bool {
        let Place::Commit { revision, .. } = &self.0 else { return false };
        revision.name.strip_prefix("origin/").unwrap_or(&revision.name) == branch
    }

    /// The branch that this baseline was named by, on whichever remote.
    pub(crate) fn branch(&self) -> Option<&str> {
        let Place::Commit { root, revision, .. } = &self.0 else { return None };
        let branch = revision.branch.get_or_init(|| {
            if is_commit_id(&revision.name) || matches!(&*revision.name, "HEAD" | "@") {
                return None;
            }
            let full = rev_parse(root, &["--symbolic-full-name"], &revision.name)?;
            let remote = || Some(full.strip_prefix("refs/remotes/")?.split_once('/')?.1);
            full.strip_prefix("refs/heads/").or_else(remote).map(str::to_owned)
        });
        branch.as_deref()
    }

    /// The id of its commit. `None` for a folder.
    pub(crate) fn commit_id(&self) -> Option<String> {
        let Place::Commit { root, revision, .. } = &self.0 else { return None };
        commit_of(root, &revision.name)
    }
}

fn commit_of(root: &Path, revision: &str) -> Option<String> {
    rev_parse(root, &[], &format!("{revision}^{{commit}}"))
}

fn rev_parse(root: &Path, options: &[&str], revision: &str) -> Option<String> {
    let mut git = git::command(root);
    git.args(["rev-parse", "--verify"]).args(options).args(["--end-of-options", revision]);
    Some(String::from_utf8_lossy(&git::run(&mut git).ok()?).trim().to_owned())
}
