//! What the program asks for only once, although parsing, the command and each draw of a watch need it.

use std::io::Read;
use std::path::{Path, PathBuf};

use careen::files::Contents;
use careen::{Baseline, BaselineError};
use careen_files::git::{stay_offline, top_of};

/// The baseline's commit, and standard input.
#[derive(Default)]
pub(in crate::cli) struct Session {
    commit: Option<OpenedCommit>,
    standard_input: Option<Contents>,
    /// Those of the flags that describe a cluster that the line or a variable has set, and so no file can.
    pub(super) fixed_keys: Vec<String>,
}

struct OpenedCommit {
    repository: Option<PathBuf>,
    /// `None` for the merge base.
    revision: Option<String>,
    baseline: Baseline,
}

/// What a command compares with if no flag names a baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum WithoutBaseFlag {
    Nothing,
    MergeBase,
}

/// What the flags say about the baseline.
pub(super) struct BaselineRequest<'a> {
    /// A folder of the repository that has changed.
    pub path: &'a Path,
    pub base: Option<&'a str>,
    pub path_orig: Option<&'a Path>,
    pub otherwise: WithoutBaseFlag,
    pub is_offline: bool,
}

impl Session {
    pub(super) fn baseline(
        &mut self,
        request: &BaselineRequest<'_>,
    ) -> Result<Option<Baseline>, BaselineError> {
        if request.is_offline {
            stay_offline();
        }
        if let Some(original) = request.path_orig {
            return Baseline::of_folder(request.path, original).map(Some);
        }
        if request.base.is_none() && request.otherwise == WithoutBaseFlag::Nothing {
            return Ok(None);
        }
        let repository = request.path.canonicalize().ok().and_then(|path| top_of(&path).map(Path::to_owned));
        if let Some(known) = &self.commit
            && known.repository == repository
            && known.revision.as_deref() == request.base
        {
            return Ok(Some(known.baseline.clone()));
        }
        let may_fetch = !request.is_offline;
        let baseline = match request.base {
            Some(revision) => Baseline::of_revision(request.path, revision, may_fetch)?,
            None => Baseline::of_merge_base(request.path)?,
        };
        let revision = request.base.map(str::to_owned);
        self.commit = Some(OpenedCommit { repository, revision, baseline: baseline.clone() });
        Ok(Some(baseline))
    }

    /// Has the next command look its baseline up again, since a branch may have moved.
    pub(in crate::cli) fn forget_baseline(&mut self) {
        self.commit = None;
    }

    pub(in crate::cli) fn standard_input(&mut self) -> std::io::Result<Contents> {
        if let Some(contents) = &self.standard_input {
            return Ok(contents.clone());
        }
        let mut contents = Vec::new();
        std::io::stdin().read_to_end(&mut contents)?;
        Ok(self.standard_input.insert(contents.into()).clone())
    }
}
