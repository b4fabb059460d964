//! The names by which a CI system knows a finding again in a later run.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Cause;

/// A distinct fingerprint for each of `causes`. No line goes into one, since any edit above a finding moves it.
pub(super) fn of_each(causes: &[Cause<'_>]) -> Vec<String> {
    let mut seen = BTreeMap::<String, usize>::new();
    let mut fingerprints = Vec::new();
    for Cause { finding, .. } in causes {
        let file = finding.location.as_ref().map_or("", |location| &location.file);
        let text = format!("{}\0{file}\0{finding}", finding.code.name());
        let repeats = seen.entry(text.clone()).or_default();
        *repeats += 1;
        fingerprints.push(hex::encode(Sha256::digest(format!("{text}\0{repeats}"))));
    }
    fingerprints
}
