//! A substitution that fails a Kustomization.

use std::fmt;
use std::sync::Arc;

use careen_cluster::{Cause, Location, ToolError};
use careen_yaml::Text;

use super::SubstitutionError;

/// A reference to a variable that cannot be substituted.
#[derive(Debug, Clone)]
pub struct SubstitutionFailure {
    /// The kind and name of the object that has the reference.
    pub object: String,
    /// Where the reference is written.
    pub location: Location,
    /// What is wrong with it.
    pub error: SubstitutionError,
    /// The further variables that are not set, where `error` is one.
    pub others: Vec<UnsetVariable>,
}

impl fmt::Display for SubstitutionFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.location, self.object, self.error)?;
        for unset in &self.others {
            write!(f, "\n  nor has {unset}")?;
        }
        Ok(())
    }
}

impl std::error::Error for SubstitutionFailure {}

impl ToolError for SubstitutionFailure {
    fn location(&self) -> Option<&Location> {
        Some(&self.location)
    }

    fn is_unknowable(&self) -> bool {
        matches!(self.error, SubstitutionError::CutsSecret(_) | SubstitutionError::Limit(_))
    }

    fn hint(&self) -> Option<String> {
        let SubstitutionError::Unset(name) = &self.error else { return None };
        Some(format!(
            "set it, give it a default as in `${{{name}:=text}}`, or write `$${{{name}}}` to keep the text; \
             if the cluster runs a Flux before 2.9, which leaves it empty, pass `--flux-version`"
        ))
    }
}

impl From<SubstitutionFailure> for Cause {
    fn from(failure: SubstitutionFailure) -> Self {
        Self::Tool(Arc::new(failure))
    }
}

/// A reference to a variable that has no value and no default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnsetVariable {
    /// The variable's name.
    pub name: Text,
    /// The kind and name of the object that has the reference.
    pub object: String,
    /// Where the reference is written.
    pub location: Location,
}

impl fmt::Display for UnsetVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\", in {} at {}", self.name, self.object, self.location)
    }
}
