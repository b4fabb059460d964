//! A release's values, whose sources and order of merging are its front end's.

use std::fmt;

use careen_yaml::{Map, Text};

use super::ValuesSource;
use crate::front_end::SameAs;
use crate::sources::Opener;
use crate::{Cause, Renderer, Secrets};

/// Where a release's values come from, with the text of each source, as plain data.
pub trait ValuesPlan: SameAs + fmt::Debug + Send + Sync {
    /// The values that Helm is given.
    fn merged(&self, renderer: &Renderer) -> Result<Merged, Cause>;

    /// What each source would give alone, from the lowest to the highest.
    fn layers(&self, renderer: &Renderer) -> Result<Vec<(ValuesSource, Map)>, Cause>;

    /// All that they are made of, unparsed, if that is cheaper to look through than the merged values are to make.
    fn texts(&self) -> Option<Vec<careen_yaml::Value>> {
        None
    }

    /// Reads the files that the values were planned from, so that the render's record names them.
    fn record_reads(&self, _sources: &mut Opener<'_>) -> Result<(), Cause> {
        Ok(())
    }

    /// Whether a whole file, a boolean or a number is unknown, so that a chart could take another branch for
    /// the real values with no placeholder to show for it.
    fn may_mislead(&self) -> bool {
        false
    }

    /// Whether any are a Secret's, and not only placeholders for it.
    fn reads_secret(&self, _secrets: &Secrets) -> bool {
        false
    }

    /// A digest of all the ciphertext behind the values, if there is any. Where it differs, the real values
    /// may, although the merged ones do not.
    fn sealed_digest(&self) -> Option<Text> {
        None
    }
}

/// A release's values, merged.
pub struct Merged {
    /// The values that Helm is given.
    pub values: Map,
    /// Whether a placeholder stands for any of them, which a schema could wrongly refuse.
    pub is_partly_unknown: bool,
}
