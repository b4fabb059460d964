//! What a render notices along the way, for `test` to warn of.

use careen_kustomize::Location;

/// Something in a render that the controller accepts, and that is probably not what was meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// What sort of mistake it is.
    pub kind: RemarkKind,
    /// The mistake, in words.
    pub message: String,
    /// The object that it is about, as an index in [`Output::objects`](crate::Output::objects).
    pub object: Option<usize>,
    /// A place in the producer's source, like [`Object::source`](crate::Object::source). `None` where the producer's own spec is meant.
    pub location: Option<Location>,
}

/// The sorts of [`Remark`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemarkKind {
    /// A patch has a target that selects nothing.
    UnmatchedPatch,
    /// A variable with no value and no default became empty.
    EmptyVariable,
    /// A generator asks a service, or for clusters, and the repository cannot answer.
    UnansweredGenerator,
    /// A producer lies where its controller does not look.
    NotFollowed,
}

impl Remark {
    /// `place` says where the patch is written, if `location` does not.
    pub(crate) fn unmatched_patch(place: &str, target: &str, location: Option<Location>) -> Self {
        let message = format!("{place} changes nothing: no object matches its target ({target})");
        Self { kind: RemarkKind::UnmatchedPatch, message, object: None, location }
    }
}
