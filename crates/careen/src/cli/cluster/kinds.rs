//! Which kinds of object a command shows.

use std::collections::BTreeSet;

use careen::KindFilter;
use careen_review::spelling::nearest;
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

/// What a command does with Secrets and CRDs where no flag speaks of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Usually {
    Shown,
    Skipped,
}

impl KindFlags {
    /// All that the flags leave out.
    pub(in crate::cli) fn filter(&self, usually: Usually) -> KindFilter {
        let mut skipped = self.skip_kinds.clone().unwrap_or_default();
        skipped.extend(self.skipped_by_switch(usually).into_iter().map(str::to_owned));
        KindFilter { skipped, only: self.only_kinds.clone() }
    }

    /// Those of Secret and CustomResourceDefinition that are left out without being named.
    pub(in crate::cli) fn skipped_by_switch(&self, usually: Usually) -> Vec<&'static str> {
        let mut skipped = Vec::new();
        if !self.only_kinds.is_empty() {
            return skipped;
        }
        let by_default = usually == Usually::Skipped && self.skip_kinds.is_none();
        if self.skip_crds.unwrap_or(by_default) {
            skipped.push(CRD);
        }
        if self.skip_secrets.unwrap_or(by_default) {
            skipped.push("Secret");
        }
        skipped
    }

    /// Warns of a named kind that is nearly a rendered one. Kinds are matched exactly, so a typo would match nothing.
    pub(in crate::cli) fn warn_of_typos<'k>(&self, rendered: impl Iterator<Item = &'k str>) {
        let named = Vec::from_iter(self.skip_kinds.iter().flatten().chain(&self.only_kinds));
        if named.is_empty() {
            return;
        }
        let rendered = BTreeSet::from_iter(rendered);
        for kind in named {
            if let Some(meant) = nearest(kind, rendered.iter().copied())
                && meant != kind
            {
                output::warn(format_args!(
                    "no object is of the kind `{kind}`; did you mean `{}`?",
                    meant.escape_debug()
                ));
            }
        }
    }
}
