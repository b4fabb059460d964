//! Says of each producer whether Flux and the cluster will accept what it renders.
//!
//! `schema` judges one object as the API server would. `regrets` has the warnings about what is
//! accepted, and `tester` puts both together with the failures of the build itself.

mod blocking;
mod code;
mod finding;
mod locate;
mod regrets;
mod tester;

use std::collections::BTreeMap;

use careen_flux::{Key, Location};
pub use careen_server::{Apply, Fault, SchemaFolderError, Schemas, Validation};

pub use self::code::{Code, Level, Levels};
pub use self::finding::Finding;
pub use self::tester::{Options, test};

/// One cluster's result.
#[derive(Debug, Default)]
pub struct Test {
    /// By kind, namespace and name.
    pub producers: Vec<Tested>,
    /// Those that belong to no producer.
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Tested {
    pub key: Key,
    /// Where the repository has the producer, or the nearest one above it.
    pub location: Option<Location>,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    pub objects: usize,
    /// How many of its objects had no schema, by `apiVersion` and kind.
    pub without_schema: BTreeMap<String, usize>,
    /// The sources among its objects whose signatures were checked and hold.
    pub verified: Vec<Key>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    /// It was not rendered, for want of credentials.
    Skipped,
    /// It has no fault of its own, and waits for this producer, which has.
    Blocked(Key),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Blocked(_) => "blocked",
        }
    }
}

impl Test {
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Deny)
            || self
                .producers
                .iter()
                .any(|tested| matches!(tested.verdict, Verdict::Failed | Verdict::Blocked(_)))
    }
}
