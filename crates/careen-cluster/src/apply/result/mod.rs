//! What is read off a finished simulation: each producer's verdict, and each object's fate.

mod effects;
mod installation;
mod problem;
mod reason;
mod verdict;

pub use self::effects::{Effect, Fate, Loss, Note, Plan, Reinstall, Unready, Version};
pub use self::installation::{Installation, install};
pub use self::problem::{Problem, ProblemKind, has_failure};
pub use self::reason::Reason;
pub use self::verdict::{Status, Verdict};
