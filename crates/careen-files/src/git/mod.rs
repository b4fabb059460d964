//! Git checkouts: the `git` program, a commit's files read from its objects, and what git makes of a working tree.

mod commit;
mod folder;
mod ignored;
mod program;
mod revision;

pub use commit::Commit;
pub use folder::GitFolder;
pub(crate) use ignored::IgnoreRules;
pub use program::{Error, NO_PROMPTS, command, run, stop_all};
pub use revision::working_revision;
