//! Places where kustomize quietly does something other than what was written.

use std::fmt;

use crate::location::Location;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    /// The entry of the kustomization.
    pub location: Location,
    pub concern: Concern,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.concern)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Concern {
    #[error("the patch changes nothing: no resource matches its target")]
    PatchMatchesNothing {
        /// What the target asks for, such as `kind: Deployment, name: web`.
        target: String,
        has_name: bool,
        /// Whether it asks for labels or annotations that only some resources have.
        has_selector: bool,
    },
    #[error("the replacement changes nothing: no resource matches its targets")]
    ReplacementMatchesNothing,
    #[error("{resource}: the patch for `{element}` is ignored, as `{key}` is not given on both sides")]
    KeyOnOneSide { resource: String, element: String, key: String },
    #[error("{resource}: an element without `{key}` makes kustomize drop others from the same list")]
    ElementWithoutKey { resource: String, key: String },
    #[error("{resource}: `$patch: replace` is ignored on a whole resource and on an element of a list")]
    ReplaceIgnored { resource: String },
    #[error("{0} is saved as UTF-16, so kustomize reads only its first document; save it as UTF-8")]
    Utf16(String),
    #[error("the var `{0}` is never used")]
    UnusedVar(String),
    #[error("`sortOptions` overrides the order that was asked for")]
    OrderOverridden,
}
