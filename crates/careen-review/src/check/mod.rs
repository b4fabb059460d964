//! Says of each producer whether its controller and the cluster will accept what it renders.
//!
//! The verdicts come from applying the repository to an empty cluster, which `careen-cluster` does. `tester`
//! puts them into findings, and adds those of `lints` and `references`: the warnings about what is accepted.

mod code;
mod finding;
mod lints;
mod locate;
mod references;
mod tester;

use std::collections::BTreeMap;

use careen_cluster::{Key, Location, UsedVersion};
pub use careen_server::{Apply, Fault, SchemaFolderError, Schemas, Validation};

pub use self::code::{Code, Level, Levels};
pub use self::finding::Finding;
pub use self::tester::{Options, test, test_with_plan};

/// One cluster's result.
#[derive(Debug, Default)]
pub struct Test {
    /// Each producer's result, by kind, namespace and name.
    pub producers: Vec<Tested>,
    /// The findings that belong to no producer.
    pub findings: Vec<Finding>,
    /// The versions that the cluster was rendered with.
    pub versions: Vec<UsedVersion>,
}

/// One producer's result.
#[derive(Debug)]
pub struct Tested {
    /// The producer's kind, namespace and name.
    pub key: Key,
    /// Where the repository has the producer, or the nearest one above it.
    pub location: Option<Location>,
    /// What becomes of it in a cluster.
    pub verdict: Verdict,
    /// What is wrong with it, or with its objects.
    pub findings: Vec<Finding>,
    /// Whether it fails the run: it has a finding that is denied, or is blocked by a producer that has.
    pub has_error: bool,
    /// How many objects it renders.
    pub objects: usize,
    /// How many of its objects had no schema, by `apiVersion` and kind.
    pub without_schema: BTreeMap<String, usize>,
    /// The sources among its objects whose signatures were checked and hold.
    pub verified: Vec<Key>,
}

/// What its controller will say of a producer. The levels of findings change only `Passed` and `Flagged`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// It becomes ready, and has no finding that is denied.
    Passed,
    /// Its controller takes it, and it has a finding that is denied.
    Flagged,
    /// It does not render, or the cluster refuses it.
    Failed,
    /// Its controller does not apply it, so its objects are not judged.
    Suspended,
    /// careen could not render it, for a reason that the cluster may not have.
    Unknown,
    /// It was not rendered, for want of credentials.
    Skipped,
    /// It never gets its turn, because of this producer.
    Blocked(Key),
}

impl Verdict {
    /// Each [`Self::name`], in the order in which reports count them.
    pub const NAMES: [&str; 7] =
        ["passed", "flagged", "failed", "blocked", "unknown", "suspended", "skipped"];

    /// The word that reports use.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Flagged => "flagged",
            Self::Suspended => "suspended",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Blocked(_) => "blocked",
        }
    }
}

impl Test {
    /// Whether any finding is an error.
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Deny)
            || self.producers.iter().any(|tested| tested.has_error)
    }
}
