//! Git checkouts: the `git` program, a commit's files read from its objects, and what git makes of a working tree.

mod attributes;
mod commit;
mod conversion;
mod folder;
mod ignored;
mod index;
mod objects;
mod partial;
mod program;
mod revision;
mod settings;
mod sparse;
mod submodules;
mod working_tree;

pub use commit::Commit;
pub use folder::{GitFolder, top_of};
pub use program::{Error, NO_PROMPTS, command, run, stay_offline, stop_all};
pub use revision::working_revision;
pub use submodules::{EmptySubmodules, WhichSubmodules};
pub use working_tree::{Tracking, WorkingTree};
