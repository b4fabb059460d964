//! The branches, tags and commits of the repository under review, apart from the state that is rendered.

use std::sync::Arc;

use careen_files::Files;
use careen_files::source::GitReference;

/// What git knows of a repository. Both sides of a comparison share one.
pub trait History: Send + Sync {
    /// Whether the change is taken to land on `branch`, so that a source which follows it is the repository's
    /// files. `is_synced` says that the entry folder is synced from that branch.
    fn moves(&self, branch: &str, is_synced: bool) -> bool;

    /// The id of the commit that `reference` leads to, if that is at hand. If not, it is fetched.
    fn commit(&self, reference: &GitReference, with_submodules: bool) -> Option<String>;

    /// The whole id of the commit that `text` abbreviates, if it is such an abbreviation and the commit is at hand.
    fn whole_id(&self, text: &str) -> Option<String>;

    /// The files of a commit that [`Self::commit`] gave.
    fn files(&self, commit: &str) -> Result<Arc<dyn Files>, careen_files::Error>;
}
