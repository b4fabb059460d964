//! A repository on this machine: its root, the files that count, and the sources that lie in it.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_files::git::{GitFolder, working_revision};
use careen_files::{Disk, Files, Host, Overlay, digest_of};
use careen_flux::{Ambiguous, Repository, StandIn, Survey};

use crate::history::Branches;
use crate::{Baseline, Config, ConfigError, SourceTarget};

/// A repository on this machine, and the folder of it that was asked for.
#[derive(Clone)]
pub struct Checkout {
    /// What the `path` of a Kustomization starts at.
    pub root: PathBuf,
    /// The folder that was asked for, from `root`.
    pub folder: String,

    stand_ins: Vec<(String, StandIn)>,
    named_stand_ins: Vec<(String, StandIn)>,
    baseline: Option<Baseline>,
}

impl std::fmt::Debug for Checkout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkout")
            .field("root", &self.root)
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

/// Why a folder yields no cluster.
#[derive(Debug, thiserror::Error)]
pub enum CheckoutError {
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{0}\nhint: name one with --path")]
    Ambiguous(#[from] Ambiguous),
    #[error("no Flux Kustomization or FluxInstance is in {}\nhint: name a cluster's entry folder with --path", .0.display())]
    NoCluster(PathBuf),
}

impl Checkout {
    /// `path` is a cluster's entry folder, or the root of a repository. The root above an entry
    /// folder is the deepest one under `[sources]` that holds it, or else that of its git repository.
    pub fn open(path: &Path, config: Option<&Config>) -> Result<Self, CheckoutError> {
        let path = PathBuf::from(Host.real_path(&path.to_string_lossy())?);
        let sources = config.iter().flat_map(|config| &config.sources);
        let local: Vec<_> = sources
            .filter_map(
                |(url, target)| if let SourceTarget::Path(to) = target { Some((url, to)) } else { None },
            )
            .collect();
        let mapped = local.iter().map(|(_, to)| to.as_path()).filter(|to| path.starts_with(to)).max();
        let root = match mapped.or_else(|| git_root(&path)) {
            Some(root) => root,
            None => root_by_paths(&path)?,
        };

        let folder = relative(&path, root).unwrap_or_default();
        let mut checkout = Self {
            root: root.to_owned(),
            folder,
            stand_ins: Vec::new(),
            named_stand_ins: Vec::new(),
            baseline: None,
        };
        let files = LazyCell::new(|| checkout.files());
        let mut stand_ins = Vec::new();
        for (url, to) in local {
            stand_ins.push((
                url.clone(),
                match (relative(to, root), config) {
                    (Some(inside), _) => checkout.stand_in(inside, &**files),
                    (None, Some(config)) if !config.is_trusted => {
                        return Err(config.outside(&to.to_string_lossy()).into());
                    }
                    (None, _) => StandIn::Outside(to.clone()),
                },
            ));
        }
        checkout.stand_ins = stand_ins;
        Ok(checkout)
    }

    /// Sources of these names are these folders of the repository, whatever they say.
    #[must_use]
    pub fn with_named_sources(mut self, folders_by_name: impl IntoIterator<Item = (String, String)>) -> Self {
        for (name, folder) in folders_by_name {
            let stand_in = self.stand_in(careen_files::inside(&folder), &*self.files());
            self.named_stand_ins.push((name, stand_in));
        }
        self
    }

    /// Sets what [`Self::base`] gives. If `baseline` was named by a branch, the change is taken to land on that.
    #[must_use]
    pub fn with_baseline(self, baseline: Option<&Baseline>) -> Self {
        Self { baseline: baseline.cloned(), ..self }
    }

    /// The files as they are now, without those that git ignores. Call it again to see later edits.
    pub fn working_tree(&self) -> Repository {
        let (checkout, files) = (self.clone(), self.files());
        self.with_files(Arc::clone(&files)).with_revision(move || checkout.revision_of(&*files))
    }

    /// The repository as the baseline has it, if there is one.
    pub fn base(&self) -> Option<Repository> {
        let (checkout, baseline) = (self.clone(), self.baseline.clone()?);
        let files = baseline.files_at(&self.root);
        Some(self.with_files(Arc::clone(&files)).with_revision(move || {
            baseline.commit_id().unwrap_or_else(|| {
                // A copy that has the working tree's files is at its revision.
                let (own, working) = (digest_of(&*files), checkout.files());
                if own == digest_of(&*working) { checkout.revision_of(&*working) } else { own }
            })
        }))
    }

    /// This repository with other files in place of its working tree, such as an earlier revision's.
    pub fn with_files(&self, files: Arc<dyn Files>) -> Repository {
        let repository = Repository::new(files)
            .with_stand_ins(self.stand_ins.clone())
            .with_named_stand_ins(self.named_stand_ins.clone());
        let Some(git) = GitFolder::of(&self.root) else { return repository };
        let branches = Branches::new(&self.root, &git, self.baseline.clone());
        repository.with_remotes(git.remotes()).with_history(Arc::new(branches))
    }

    /// Who asks for a folder that git ignores means it to be read.
    fn files(&self) -> Arc<dyn Files> {
        let files = files_in(&self.root);
        if files.kind(&self.folder) == Ok(None) { Arc::new(Disk::new(&self.root)) } else { files }
    }

    /// What stands at `path` of the repository. What git ignores is in no revision, so it serves them all.
    fn stand_in(&self, path: String, files: &dyn Files) -> StandIn {
        let is_ignored =
            files.kind(&path) == Ok(None) && matches!(Disk::new(&self.root).kind(&path), Ok(Some(_)));
        if is_ignored { StandIn::Outside(self.root.join(path)) } else { StandIn::Inside(path) }
    }

    fn revision_of(&self, working_tree: &dyn Files) -> String {
        let asked_for = self.root.join(&self.folder);
        let is_in_git = |top: &&Path| !is_ignored(&asked_for, top);
        let revision = git_root(&self.root).filter(is_in_git).and_then(working_revision);
        revision.unwrap_or_else(|| digest_of(working_tree))
    }
}

/// The files under `folder` that git does not ignore. It is all of them outside a checkout, and where
/// `folder` itself is ignored.
pub(crate) fn files_in(folder: &Path) -> Arc<dyn Files> {
    let Some(top) = git_root(folder) else { return Arc::new(Disk::new(folder)) };
    let (whole, inside) = (Arc::new(Disk::without_ignored(top)), relative(folder, top).unwrap_or_default());
    match whole.kind(&inside) {
        _ if top == folder => whole,
        Ok(Some(_)) => Arc::new(Overlay::default().with(whole, &inside, ".")),
        _ => Arc::new(Disk::new(folder)),
    }
}

fn is_ignored(path: &Path, top: &Path) -> bool {
    relative(path, top).is_some_and(|inside| Disk::without_ignored(top).kind(&inside) == Ok(None))
}

pub(crate) fn relative(path: &Path, root: &Path) -> Option<String> {
    let steps: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|step| step.to_string_lossy()).collect();
    Some(careen_files::inside(&steps.join("/")))
}

pub(crate) fn git_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}

/// Without git, the root is the nearest folder from which the Kustomizations' paths lead somewhere.
/// It is never above the working folder, so that the paths in a stranger's
/// manifests cannot pull it up to the rest of the machine.
fn root_by_paths(path: &Path) -> Result<&Path, careen_files::Error> {
    let survey = Survey::of(&Disk::new(path), ".")?;
    let working = PathBuf::from(Host.real_path(".")?);
    let mut candidates =
        path.ancestors().take_while(|above| above.starts_with(&working) && above.parent().is_some());
    let leads_somewhere =
        |root: &&Path| survey.paths().any(|target| target != "." && root.join(target).is_dir());
    Ok(candidates.find(leads_somewhere).unwrap_or(path))
}
