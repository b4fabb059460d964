//! The places that a diff reads, and what a change to one path means for it.

use std::path::{Path, PathBuf};

use careen::Project;
use careen::files::{Files, Kind};
use careen_files::git::{GitFolder, Tracking, WorkingTree, top_of};

use crate::cli::cluster::ClusterFlags;
use crate::cli::output::Written;

/// What in `.git` says where the base is.
const REFERENCES: [&str; 4] = ["HEAD", "packed-refs", "refs", "reftable"];
/// What in `.git` says what a commit would hold.
const RULES: [&str; 4] = ["index", "config", "config.worktree", "info"];

/// What a diff reads. All paths are absolute, and have no links in them.
#[derive(Default, PartialEq)]
pub(super) struct Inputs {
    pub folders: Vec<Folder>,
    pub files: Vec<PathBuf>,
    pub git_folders: Vec<PathBuf>,
    output_file: Option<PathBuf>,
    cache: Option<PathBuf>,
}

#[derive(PartialEq)]
pub(super) struct Folder {
    /// The top of the checkout whose rules hold in it, or else the folder itself.
    top: PathBuf,
    pub place: PathBuf,
}

/// What some changes to the inputs come to.
#[derive(Default)]
pub(super) struct Changes {
    /// Whether someone plainly saved an input, and so waits for an answer even if it is the last one again.
    pub has_save: bool,
    pub moves_references: bool,
    /// Whether other folders may need watching.
    pub moves_folders: bool,
}

impl Inputs {
    pub(super) fn of(flags: &ClusterFlags, project: &Project) -> Self {
        let mut inputs = Self {
            output_file: flags.output_file.as_deref().and_then(real),
            cache: flags.fetching.cache.required().ok().as_deref().and_then(real),
            ..Self::default()
        };
        let places = project.places();
        for place in places.iter().map(PathBuf::as_path).chain(flags.input_files()).filter_map(real) {
            if place.is_dir() { inputs.add_folder(place) } else { inputs.files.push(place) }
        }
        inputs
    }

    fn add_folder(&mut self, place: PathBuf) {
        let is_in_git = |top: &&Path| WorkingTree::new(top).kind(&relative(&place, top)) != Ok(None);
        let top = top_of(&place).filter(is_in_git).unwrap_or(&place).to_owned();
        if self.folders.iter().any(|known| known.top == top && place.starts_with(&known.place)) {
            return;
        }
        if let Some(git) = GitFolder::of(&top) {
            self.git_folders.extend([git.own(), git.common()].into_iter().filter_map(real));
            self.git_folders.dedup();
        }
        self.folders.push(Folder { top, place });
    }

    /// A judge of the changes since `shown` was printed.
    pub(super) fn judge<'i>(&'i self, shown: &'i [Written]) -> Judge<'i> {
        let trees = self.folders.iter().map(|folder| WorkingTree::new(&folder.top)).collect();
        Judge { inputs: self, trees, shown }
    }

    fn is_own_output(&self, path: &Path) -> bool {
        let is_draft = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"));
        let is_output_file = |file: &Path| path == file || (is_draft && path.parent() == file.parent());
        self.output_file.as_deref().is_some_and(is_output_file)
            || self.cache.as_ref().is_some_and(|cache| path.starts_with(cache))
            || is_redirected_to(path)
    }
}

impl Folder {
    /// Calls `visit` for this folder and each under it that git does not ignore, before it is listed.
    pub(super) fn walk<E>(&self, mut visit: impl FnMut(&Path) -> Result<(), E>) -> Result<(), E> {
        let tree = WorkingTree::new(&self.top);
        let mut pending = vec![relative(&self.place, &self.top)];
        while let Some(folder) = pending.pop() {
            visit(&self.top.join(&folder).components().collect::<PathBuf>())?;
            pending.extend(tree.folders_in(&folder).unwrap_or_default());
        }
        Ok(())
    }
}

pub(super) struct Judge<'i> {
    inputs: &'i Inputs,
    /// One for each of the inputs' folders.
    trees: Vec<WorkingTree>,
    shown: &'i [Written],
}

impl Judge<'_> {
    /// Whether a change to `path` can matter. If so, it is added to `changes`.
    pub(super) fn note(&self, path: &Path, changes: &mut Changes) -> bool {
        if let Some(within) = self.inputs.git_folders.iter().find_map(|folder| path.strip_prefix(folder).ok())
        {
            let is_among = |names: &[&str]| names.iter().any(|name| within.starts_with(name));
            if path.extension().is_some_and(|suffix| suffix == "lock") {
                return false;
            }
            changes.moves_references |= is_among(&REFERENCES);
            // The index can bring an ignored folder back.
            changes.moves_folders |= is_among(&RULES);
            return is_among(&REFERENCES) || is_among(&RULES);
        }
        if self.inputs.is_own_output(path) {
            return false;
        }
        if self.inputs.files.iter().any(|file| file == path) {
            changes.has_save = true;
            return true;
        }
        let kind = if path.is_dir() { Kind::Folder } else { Kind::File };
        let is_ignore_file = path.ends_with(".gitignore");
        let mut matters = false;
        for (folder, tree) in self.inputs.folders.iter().zip(&self.trees) {
            let within = relative(path, &folder.top);
            if !path.starts_with(&folder.place) || within.split('/').any(|step| step == ".git") {
                continue;
            }
            match tree.tracking(&within, kind) {
                Tracking::Ignored if !is_ignore_file => continue,
                Tracking::Tracked => changes.has_save = changes.has_save || !self.holds_our_output(path),
                Tracking::Ignored | Tracking::Untracked => {}
            }
            changes.moves_folders |= kind == Kind::Folder || is_ignore_file;
            matters = true;
        }
        matters
    }

    /// Whether `file` ends with what was last printed, as after `| tee FILE`.
    fn holds_our_output(&self, file: &Path) -> bool {
        let contents = careen::files::Host.read(&file.to_string_lossy()).unwrap_or_default();
        let mut pieces = self.shown.iter().map(|written| written.bytes().trim_ascii_end());
        pieces.any(|piece| !piece.is_empty() && contents.trim_ascii_end().ends_with(piece))
    }
}

/// The one spelling of `path`, whose last step need not exist.
fn real(path: &Path) -> Option<PathBuf> {
    careen_files::canonical(path).ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(careen_files::canonical(path.parent()?).ok()?.join(path.file_name()?))
    })
}

fn relative(path: &Path, top: &Path) -> String {
    let steps = path.strip_prefix(top).unwrap_or(path).iter().map(|step| step.to_string_lossy());
    careen_files::inside(&Vec::from_iter(steps).join("/"))
}

/// Whether standard output or standard error goes to this file.
#[cfg(unix)]
fn is_redirected_to(path: &Path) -> bool {
    use rustix::fs::{Stat, fstat, stat};
    let identity = |found: Stat| (found.st_dev, found.st_ino);
    let streams = [fstat(std::io::stdout()), fstat(std::io::stderr())];
    stat(path).map(identity).is_ok_and(|file| streams.into_iter().flatten().any(|own| identity(own) == file))
}

#[cfg(not(unix))]
fn is_redirected_to(_: &Path) -> bool {
    false
}
