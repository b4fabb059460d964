//! A source as an inventory lists it.

use crate::Key;

/// A repository, registry or bucket that a cluster reads, as its objects name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceSummary {
    /// The object that describes it, if it has one of its own and is not spelt out in each producer.
    pub object: Option<Key>,
    /// `git`, `helm`, `oci`, `bucket`, `artifact` or `folder`.
    pub protocol: &'static str,
    /// Its address, without credentials.
    pub url: String,
    /// The branch, tag, range, commit or digest that is asked for. Empty if none is.
    pub revision: String,
}
