//! What to do about the library's errors and warnings. The library names no flag, so that is said here.

use std::error::Error as StdError;

use careen::{BaselineError, CheckoutError, ConfigError, Error, Suggestion, Unmatched, Warning};

/// The hint for `error`, if it is one of the library's that has one.
pub(super) fn for_error(error: &(dyn StdError + 'static)) -> Option<String> {
    if let Some(error) = error.downcast_ref() {
        for_project(error)
    } else if let Some(error) = error.downcast_ref() {
        for_baseline(error)
    } else {
        for_config(error.downcast_ref()?)
    }
}

pub(super) fn for_warning(warning: &Warning) -> Option<String> {
    match warning {
        Warning::NothingSelected(unmatched) => for_unmatched(unmatched),
        _ => None,
    }
}

fn for_project(error: &Error) -> Option<String> {
    let hint = match error {
        Error::Baseline(error) => return for_baseline(error),
        Error::Config(error) | Error::Checkout(CheckoutError::Config(error)) => return for_config(error),
        Error::NoSuchProducer { unmatched, .. } => return for_unmatched(unmatched),
        Error::Checkout(CheckoutError::Ambiguous(_)) => "name one with --path",
        Error::Checkout(CheckoutError::NoCluster(_)) => {
            "name a cluster's entry folder, a chart or an overlay with --path"
        }
        Error::SeveralClusters { .. } => "choose one cluster with --path",
        Error::NotAChart { is_flux: true, .. } => {
            "in a Flux repository each HelmRelease has its own values; leave out -f, --set and --release-name"
        }
        Error::NotAChart { .. } => "name a chart with --path, or leave out -f, --set and --release-name",
        _ => return None,
    };
    Some(hint.to_owned())
}

fn for_baseline(error: &BaselineError) -> Option<String> {
    match error {
        BaselineError::NoRepository(_) => Some("name the folder to compare it with in --path-orig".to_owned()),
        BaselineError::UnknownRevision(revision, refusal) => {
            let advice = if is_unreached(&refusal.to_string()) {
                "git cannot fetch from origin, so fetch the revision first where it can"
            } else {
                "check its spelling, or fetch it first"
            };
            Some(format!("{advice}, as with `git fetch origin {revision}`"))
        }
        BaselineError::NoMergeBase => Some(
            "run `git fetch --unshallow origin main:refs/remotes/origin/main` (without --unshallow in a full clone), or pass --base"
                .to_owned(),
        ),
        _ => None,
    }
}

/// Whether git says that its server cannot be reached or wants a login, and so has said nothing of the name.
fn is_unreached(message: &str) -> bool {
    let signs = ["could not read", "unable to access", "Authentication failed", "Could not read from"];
    signs.iter().any(|sign| message.contains(sign))
}

fn for_config(error: &ConfigError) -> Option<String> {
    match error {
        ConfigError::Untrusted { .. } => Some("if this file is yours, pass it with --config".to_owned()),
        _ => None,
    }
}

fn for_unmatched(unmatched: &Unmatched) -> Option<String> {
    Some(match unmatched.suggestion.as_ref()? {
        Suggestion::OtherFolder { folder, root } => format!(
            "`{folder}` was taken for a cluster's entry folder; name another with --path, or run careen in {}",
            root.display()
        ),
        Suggestion::Producer(meant) => format!("did you mean {}?", meant.escape_debug()),
        Suggestion::Namespace(meant) => format!("did you mean the namespace {}?", meant.escape_debug()),
        Suggestion::Plain => "this is a plain chart or folder, so leave out the kind and the name".to_owned(),
        _ => "`careen get` lists them all".to_owned(),
    })
}
