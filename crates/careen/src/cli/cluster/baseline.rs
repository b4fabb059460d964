//! The flags that name a baseline.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use careen::{Baseline, BaselineError};
use clap::Args;

/// It is needed for careen.toml before all flags are known, and git should be asked only once.
static COMMIT: Mutex<Option<Baseline>> = Mutex::new(None);

/// Has the next command look its baseline up again, since a branch may have moved.
pub(in crate::cli) fn forget() {
    *COMMIT.lock().unwrap_or_else(PoisonError::into_inner) = None;
}

#[derive(Args)]
pub(super) struct BaselineFlags {
    /// Cover only what differs from this git revision [default for diff: the merge base with the default branch]
    #[arg(long, value_name = "REV", conflicts_with = "path_orig")]
    pub base: Option<String>,

    /// Cover only what differs from this copy of --path
    #[arg(short = 'P', long, value_name = "DIR")]
    pub path_orig: Option<PathBuf>,
}

impl BaselineFlags {
    pub(super) fn open(
        &self,
        path: &Path,
        is_required: bool,
        offline: bool,
    ) -> Result<Option<Baseline>, BaselineError> {
        if offline {
            careen::files::git::stay_offline();
        }
        let mut commit = COMMIT.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = match (&self.path_orig, &self.base, &*commit) {
            (Some(original), ..) => return Baseline::of_folder(path, original).map(Some),
            (_, _, Some(known)) => known.clone(),
            (_, Some(revision), _) => Baseline::of_revision(path, revision, !offline)?,
            _ if is_required => Baseline::of_merge_base(path)?,
            _ => return Ok(None),
        };
        Ok(Some(commit.insert(opened).clone()))
    }
}
