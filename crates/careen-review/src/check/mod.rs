//! Says of each producer whether its controller and the cluster will accept what it renders.
//!
//! The verdicts come from applying the repository to an empty cluster, which `careen-cluster` does. `tester`
//! puts them into findings, and adds those of `lints` and `references`: the warnings about what is accepted.
//! `triage` then sets aside those that have an `excuse` or a `history`.

mod advice;
mod code;
mod excuse;
mod finding;
mod history;
mod lints;
pub(crate) mod locate;
mod references;
mod tester;
mod triage;
mod values_lines;

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::{Key, Location, UsedVersion};
pub use careen_server::{Apply, Fault, SchemaFolderError, Schemas, Validation};

pub use self::code::{Code, Level, Levels};
pub use self::excuse::{Excuse, Pattern};
pub use self::finding::Finding;
pub use self::tester::{Base, Context, Options, test, test_in};

/// One cluster's result.
#[derive(Debug, Default)]
pub struct Test {
    /// Each producer's result, by kind, namespace and name.
    pub producers: Vec<Tested>,
    /// The findings that belong to no producer.
    pub findings: Vec<Finding>,
    /// The versions that the cluster was rendered with.
    pub versions: Vec<UsedVersion>,
    /// The findings that do not count. They are in no other list.
    pub set_aside: Vec<SetAside>,
    /// The positions in [`Context::excuses`] of those that match a finding, or may match one in a producer that
    /// careen could not render.
    pub excuses_in_use: BTreeSet<usize>,
}

/// A finding that neither fails the run nor warns.
#[derive(Debug)]
pub struct SetAside {
    /// The producer that has it, if one does.
    pub producer: Option<Key>,
    /// The finding, at the level that it would have had.
    pub finding: Finding,
    /// Why it does not count.
    pub ground: Ground,
}

/// Why a finding does not count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ground {
    /// The base has it too.
    InBase,
    /// An [`Excuse`] matches it, or the errors that it follows from.
    Excused {
        /// What the excuse gives as its reason.
        reason: String,
    },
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
    /// Each finding that counts, with its producer if it has one.
    pub fn all_findings(&self) -> impl Iterator<Item = (Option<&Key>, &Finding)> {
        let of_producers = self
            .producers
            .iter()
            .flat_map(|tested| tested.findings.iter().map(|finding| (Some(&tested.key), finding)));
        self.findings.iter().map(|finding| (None, finding)).chain(of_producers)
    }

    /// Whether any finding is an error.
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Deny)
            || self.producers.iter().any(|tested| tested.has_error)
    }
}
