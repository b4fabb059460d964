//! A repository on this machine: its root, the files that count, and the sources that lie in it.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_cluster::{Repository, StandIn};
use careen_files::git::{GitFolder, Tracking, WorkingTree, top_of, working_revision};
use careen_files::{Disk, Files, Host, Kind, Memo, Overlay, digest_of};
use careen_flux::{Ambiguous, Survey};

use crate::history::Branches;
use crate::ssh_aliases::unaliased;
use crate::{Baseline, Config, ConfigError, SourceTarget};

/// A repository on this machine, and the folder of it that was asked for.
#[derive(Clone)]
pub struct Checkout {
    /// The repository's root, at which the `path` of a Kustomization starts.
    pub root: PathBuf,
    /// The folder that was asked for, from `root`.
    pub folder: String,

    stand_ins: Vec<(String, StandIn)>,
    named_stand_ins: Vec<(String, StandIn)>,
    baseline: Option<Baseline>,
    /// What the baseline comes to in each checkout that has been asked about, by its top.
    baselines: Arc<Memo<PathBuf, Option<Baseline>>>,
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
    /// It cannot be read.
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    /// The configuration maps a source to a place that it may not name.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// Several folders could be the entry folder.
    #[error(transparent)]
    Ambiguous(#[from] Ambiguous),
    /// The repository with this root has neither Flux nor Argo CD.
    #[error("no Flux Kustomization, FluxInstance or Argo CD Application is in {}", .0.display())]
    NoCluster(PathBuf),
}

impl Checkout {
    /// Opens the repository that holds `path`, which is a cluster's entry folder or the root. The root above an entry
    /// folder is the deepest one under `[sources]` that holds it, or else that of its git repository.
    pub fn open(path: &Path, config: Option<&Config>) -> Result<Self, CheckoutError> {
        let path = real(path)?;
        let mut local = BTreeMap::new();
        for (url, target) in config.iter().flat_map(|config| &config.sources) {
            if let SourceTarget::Path(folder) = target {
                local.insert(url, folder.as_path());
            }
        }
        let mapped = local.values().copied().filter(|folder| path.starts_with(folder)).max();
        let root = match mapped.or_else(|| top_of(&path)) {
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
            baselines: Arc::default(),
        };
        let files = LazyCell::new(|| checkout.files());
        let mut stand_ins = Vec::new();
        for (url, folder) in local {
            let stand_in = if let Some(inside) = relative(folder, root) {
                checkout.stand_in(inside, &**files)
            } else if let Some(config) = config.filter(|config| !config.is_trusted) {
                return Err(config.outside(&folder.to_string_lossy()).into());
            } else {
                outside(folder.to_owned())
            };
            stand_ins.push((url.clone(), stand_in));
        }
        checkout.stand_ins = stand_ins;
        Ok(checkout)
    }

    /// Makes the sources of these names these folders of the repository, whatever they say.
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
        Self { baseline: baseline.cloned(), baselines: Arc::default(), ..self }
    }

    /// The files as a commit would hold them now. Call it again to see later edits.
    pub fn working_tree(&self) -> Repository {
        let checkout = self.clone();
        let files = self.files();
        self.with_files(Arc::clone(&files)).with_revision(move || checkout.revision_of(&*files))
    }

    /// The repository as the baseline has it, if there is one. So are the sources that are mapped to other checkouts.
    pub fn base(&self) -> Option<Repository> {
        self.baseline.as_ref()?;
        let checkout = self.clone();
        let baseline = self.own_baseline();
        let files = baseline.as_ref().map_or_else(|| self.files(), |baseline| baseline.files_at(&self.root));
        let others = self
            .other_checkouts()
            .into_iter()
            .map(|(top, folders)| (top.to_owned(), self.base_of(top, folders)));
        Some(self.with_files(Arc::clone(&files)).with_checkouts(others).with_revision(move || {
            baseline.and_then(|baseline| baseline.commit_id()).unwrap_or_else(|| {
                // A copy that has the working tree's files is at its revision.
                let own = digest_of(&*files);
                let working = checkout.files();
                if own == digest_of(&*working) { checkout.revision_of(&*working) } else { own }
            })
        }))
    }

    /// The base where the baseline is a copy of only a part of the repository, such as another overlay: the files of
    /// `head`, with the copy in place of that part.
    pub(crate) fn base_from_part(&self, head: &Repository) -> Option<Repository> {
        let parting = self.baseline.as_ref()?.parting()?;
        let part = relative(parting.working, &self.root).filter(|part| part != ".")?;
        // An overlay joins folders that meet, so it is given all that lies beside the way to the part.
        let mut files = Overlay::default().with(files_in(parting.original), ".", &part);
        let mut folder = ".".to_owned();
        for step in part.split('/') {
            for entry in head.files().list(&folder).ok()?.iter().filter(|entry| entry.name != step) {
                let path = careen_go::path::join(&folder, &entry.name);
                files = files.with(Arc::clone(head.files()), &path, &path);
            }
            folder = careen_go::path::join(&folder, step);
        }
        Some(self.with_files(Arc::new(files)))
    }

    /// Where the baseline is no copy of the repository, but another of its folders: this checkout, for that folder.
    pub(crate) fn other_folder_as_base(&self) -> Option<Self> {
        let baseline = self.baseline.as_ref()?;
        if baseline.copy_of(&self.root)? != self.root {
            return None;
        }
        let folder = relative(&baseline.copy_of(&self.root.join(&self.folder))?, &self.root)?;
        if folder == self.folder { None } else { Some(Self { folder, ..self.clone() }) }
    }

    /// The repository as `state` has it, in place of its working tree.
    pub(crate) fn at(&self, state: &Baseline) -> Repository {
        let files = state.files_at(&self.root);
        let state = state.clone();
        self.with_files(Arc::clone(&files))
            .with_revision(move || state.commit_id().unwrap_or_else(|| digest_of(&*files)))
    }

    /// This repository with other files in place of its working tree, such as an earlier revision's.
    pub fn with_files(&self, files: Arc<dyn Files>) -> Repository {
        let repository = Repository::new(files)
            .with_stand_ins(self.stand_ins.clone())
            .with_named_stand_ins(self.named_stand_ins.clone())
            .with_checkouts(self.other_checkouts().into_keys().map(|top| (top.to_owned(), files_in(top))));
        let Some(git) = GitFolder::of(&self.root) else { return repository };
        let branches = Branches::new(&self.root, &git, self.own_baseline());
        let real_hosts = git.remotes().iter().filter_map(|url| unaliased(url));
        repository.with_remotes(git.remotes()).with_remotes(real_hosts).with_history(Arc::new(branches))
    }

    /// The tops of the checkouts that lack the history for a base, and so are compared with their own `HEAD`.
    pub fn compared_with_head(&self) -> Vec<&Path> {
        let tops = BTreeSet::from_iter(self.other_checkouts().into_keys().chain(top_of(&self.root)));
        let has_no_base =
            |top: &&Path| self.baseline_in(top).is_some_and(|baseline| baseline.is_last_resort());
        tops.into_iter().filter(has_no_base).collect()
    }

    /// The folders and files on this machine that [`Self::working_tree`] and [`Self::base`] read.
    pub fn places(&self) -> Vec<PathBuf> {
        let mut places = vec![self.root.clone(), self.root.join(&self.folder)];
        places.extend(self.baseline.as_ref().and_then(|baseline| baseline.copy_of(&self.root)));
        for (_, stand_in) in self.stand_ins.iter().chain(&self.named_stand_ins) {
            match stand_in {
                StandIn::Inside(_) => {}
                StandIn::Outside(path) => places.push(path.clone()),
                StandIn::InCheckout { top, folder } => places.push(top.join(folder)),
            }
        }
        places
    }

    /// The mapped folders of each other checkout, by its top.
    fn other_checkouts(&self) -> BTreeMap<&Path, Vec<&str>> {
        let mut checkouts = BTreeMap::<_, Vec<_>>::new();
        for (_, stand_in) in self.stand_ins.iter().chain(&self.named_stand_ins) {
            if let StandIn::InCheckout { top, folder } = stand_in {
                checkouts.entry(top.as_path()).or_default().push(&**folder);
            }
        }
        checkouts
    }

    fn baseline_in(&self, top: &Path) -> Option<Baseline> {
        let baseline = self.baseline.as_ref()?;
        self.baselines.get_or_make(top, || baseline.in_checkout(top))
    }

    fn own_baseline(&self) -> Option<Baseline> {
        self.baseline.as_ref()?;
        self.baseline_in(top_of(&self.root).unwrap_or(&self.root))
    }

    /// The base of the other checkout at `top`. A mapped folder that it lacks serves both sides.
    fn base_of(&self, top: &Path, folders: Vec<&str>) -> Arc<dyn Files> {
        // A copy of the repository says nothing of what lies outside it.
        let covers = |baseline: &Baseline| baseline.copy_of(top).is_none() || top.starts_with(&self.root);
        let Some(baseline) = self.baseline_in(top).filter(covers) else { return files_in(top) };
        let mut files = baseline.files_at(top);
        for folder in folders {
            if !files.list(folder).is_ok_and(|entries| !entries.is_empty()) {
                let with_folder =
                    Overlay::default().with(files, ".", ".").with(files_in(top), folder, folder);
                files = Arc::new(with_folder);
            }
        }
        files
    }

    /// The working tree's files, with those that git ignores if the folder that was asked for is one of them.
    fn files(&self) -> Arc<dyn Files> {
        let files = files_in(&self.root);
        if files.kind(&self.folder) == Ok(None) { Arc::new(Disk::new(&self.root)) } else { files }
    }

    /// What stands at `path` of the repository. What git ignores is in no revision, and neither is a clone
    /// that is no submodule.
    fn stand_in(&self, path: String, files: &dyn Files) -> StandIn {
        let place = self.root.join(&path).components().collect::<PathBuf>();
        let is_ignored =
            files.kind(&path) == Ok(None) && matches!(Disk::new(&self.root).kind(&path), Ok(Some(_)));
        let mut ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        let is_in_clone = ends.any(|end| self.is_clone(&path[..end], files));
        if is_ignored || is_in_clone { outside(place) } else { StandIn::Inside(path) }
    }

    fn is_clone(&self, folder: &str, files: &dyn Files) -> bool {
        let place = self.root.join(folder);
        if folder == "." || files.kind(folder) != Ok(Some(Kind::Folder)) || !place.join(".git").exists() {
            return false;
        }
        let Some(top) = top_of(&self.root) else { return true };
        let from_top = relative(&place, top).unwrap_or_default();
        WorkingTree::new(top).tracking(&from_top, Kind::Folder) != Tracking::Tracked
    }

    fn revision_of(&self, working_tree: &dyn Files) -> String {
        let asked_for = self.root.join(&self.folder);
        let is_in_git = |top: &&Path| !is_ignored(&asked_for, top);
        let revision = top_of(&self.root).filter(is_in_git).and_then(working_revision);
        revision.unwrap_or_else(|| digest_of(working_tree))
    }
}

/// What stands at `place`, which is not among the repository's files.
fn outside(place: PathBuf) -> StandIn {
    if place.is_dir()
        && let Some(top) = top_of(&place)
        && !is_ignored(&place, top)
        && let Some(folder) = relative(&place, top)
    {
        return StandIn::InCheckout { top: top.to_owned(), folder };
    }
    StandIn::Outside(place)
}

/// The files under `folder`, as a commit would hold them. Outside a checkout, and where `folder` itself is
/// ignored, they are as they lie on disk.
pub(crate) fn files_in(folder: &Path) -> Arc<dyn Files> {
    let Some(top) = top_of(folder) else { return Arc::new(Disk::new(folder)) };
    let whole = Arc::new(WorkingTree::new(top));
    if top == folder {
        return whole;
    }
    let inside = relative(folder, top).unwrap_or_default();
    match whole.kind(&inside) {
        Ok(Some(_)) => Arc::new(Overlay::default().with(whole, &inside, ".")),
        _ => Arc::new(Disk::new(folder)),
    }
}

fn is_ignored(path: &Path, top: &Path) -> bool {
    relative(path, top).is_some_and(|inside| WorkingTree::new(top).kind(&inside) == Ok(None))
}

pub(crate) fn relative(path: &Path, root: &Path) -> Option<String> {
    let steps: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|step| step.to_string_lossy()).collect();
    Some(careen_files::inside(&steps.join("/")))
}

/// The one spelling of an existing path. Unlike [`Files::real_path`], it keeps a name that is not UTF-8.
pub(crate) fn real(path: &Path) -> Result<PathBuf, careen_files::Error> {
    careen_files::canonical(path).or_else(|_| Host.real_path(&path.to_string_lossy()).map(PathBuf::from))
}

/// The root of a repository that is not in git: the nearest folder from which its producers' paths lead somewhere.
/// It is never above the working folder, so that the paths in a stranger's
/// manifests cannot pull it up to the rest of the machine.
fn root_by_paths(path: &Path) -> Result<&Path, careen_files::Error> {
    if path.is_file()
        && let Some(folder) = path.parent()
    {
        return root_by_paths(folder);
    }
    let files = Disk::new(path);
    let mut paths = Vec::from_iter(Survey::of(&files, ".")?.paths().map(str::to_owned));
    if paths.is_empty() {
        paths = careen_argo::Argo::paths_named_in(&files, ".");
    }
    let working = real(Path::new("."))?;
    let candidates =
        path.ancestors().take_while(|above| above.starts_with(&working) && above.parent().is_some());
    let leads_somewhere =
        |root: &&Path| paths.iter().any(|target| target != "." && root.join(target).exists());
    if let Some(root) = candidates.clone().find(leads_somewhere) {
        return Ok(root);
    }
    // A plain overlay or chart names no root, and may have its base or a dependency beside it.
    if paths.is_empty() && climbs_out(path) {
        return Ok(candidates.last().unwrap_or(path));
    }
    Ok(path)
}

/// Whether the kustomization or Chart.yaml in `folder` names a path above it.
fn climbs_out(folder: &Path) -> bool {
    let files = Disk::new(folder);
    let kustomization = careen_kustomize::find_kustomization(&files, ".").ok().flatten();
    let text = files.read(kustomization.as_deref().unwrap_or("Chart.yaml")).unwrap_or_default();
    memchr::memmem::find(&text, b"../").is_some()
}
