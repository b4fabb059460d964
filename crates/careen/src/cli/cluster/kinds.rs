//! Which kinds of object a command shows.

use std::collections::BTreeSet;

use careen::review::spelling::nearest;
use clap::Args;

use crate::cli::output;

pub(in crate::cli) const CRD: &str = "CustomResourceDefinition";

#[derive(Args)]
pub(in crate::cli) struct KindFlags {
    /// Leave out Secrets [default: true for build, false for diff]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    skip_secrets: Option<bool>,

    /// Leave out CustomResourceDefinitions [default: true for build, false for diff]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    skip_crds: Option<bool>,

    /// Leave out these kinds, in place of Secrets and CRDs; '' leaves out nothing
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    skip_kinds: Option<Vec<String>>,

    /// Show only these kinds, Secrets and CRDs too if they are named
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    only_kinds: Vec<String>,
}

impl KindFlags {
    /// Whether `kind` is left out as a Secret or a CRD. `by_default` is for flags that are not given.
    pub(in crate::cli) fn skips_as_usual(&self, kind: &str, by_default: bool) -> bool {
        let flag = match kind {
            "Secret" => self.skip_secrets,
            CRD => self.skip_crds,
            _ => Some(false),
        };
        flag.unwrap_or(by_default && self.skip_kinds.is_none()) && self.only_kinds.is_empty()
    }

    /// Kinds are matched exactly, so a typo would filter by nothing without a word.
    pub(in crate::cli) fn warn_of_slips<'k>(&self, rendered: impl Iterator<Item = &'k str>) {
        let named = Vec::from_iter(self.skip_kinds.iter().flatten().chain(&self.only_kinds));
        if named.is_empty() {
            return;
        }
        let rendered = BTreeSet::from_iter(rendered);
        for kind in named {
            if let Some(meant) = nearest(kind, rendered.iter().copied()).filter(|meant| meant != kind) {
                output::warn(format_args!(
                    "no object is of the kind `{kind}`; did you mean `{}`?",
                    meant.escape_debug()
                ));
            }
        }
    }

    pub(in crate::cli) fn shows(&self, kind: &str, skips_by_default: bool) -> bool {
        let is_among = |kinds: &[String]| kinds.iter().any(|named| named == kind);
        !self.skips_as_usual(kind, skips_by_default)
            && !is_among(self.skip_kinds.as_deref().unwrap_or_default())
            && (self.only_kinds.is_empty() || is_among(&self.only_kinds))
    }
}
