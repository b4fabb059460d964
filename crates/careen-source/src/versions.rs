//! Picks among tags and chart versions, by source-controller's rules.

use careen_go::semver::{Constraints, Version};

use crate::fault::{Fault, Result};

/// Flux takes `v1.2.3` and `2025.02.03` for versions, but not `1.2`.
pub(crate) fn parse(text: &str) -> Option<Version> {
    Version::parse(text).ok().filter(|_| text.matches('.').count() >= 2)
}

/// The candidates with the highest version in `range`. There is at least one, and several where
/// they differ only in build metadata or a `v`.
pub(crate) fn highest<T>(
    range: &str,
    candidates: impl IntoIterator<Item = T>,
    version_of: impl Fn(&T) -> Option<Version>,
) -> Result<Vec<T>> {
    let constraints = Constraints::parse(range)
        .map_err(|error| Fault::broken(format_args!("`{range}` is no version or range: {error}")))?;
    let versioned = candidates.into_iter().filter_map(|candidate| Some((version_of(&candidate)?, candidate)));
    let allowed: Vec<_> = versioned.filter(|(version, _)| constraints.allows(version)).collect();
    let best = allowed.iter().map(|(version, _)| version).max().cloned();
    let best = best.ok_or_else(|| Fault::broken(format_args!("no version matches `{range}`")))?;
    let tied = allowed.into_iter().filter(|(version, _)| version.cmp(&best).is_eq());
    Ok(tied.map(|(_, candidate)| candidate).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_in_range_wins() {
        let tags = ["1.9.0", "v1.10.0", "1.11", "1.12.0-rc.1", "latest", "2.0.0+a", "2.0.0+b", "0.01.02"];
        let cases: [(&str, &str, &[&str]); 4] = [
            ("a number may start with a zero", "0.x", &["0.01.02"]),
            ("two parts and prereleases are left out", "1.x", &["v1.10.0"]),
            ("a range can ask for prereleases", ">=1.0.0-0 <2.0.0", &["1.12.0-rc.1"]),
            ("build metadata makes a tie", "*", &["2.0.0+a", "2.0.0+b"]),
        ];
        for (why, range, expected) in cases {
            assert_eq!(highest(range, tags, |tag| parse(tag)).unwrap(), expected, "{why}");
        }
        assert!(highest("3.x", tags, |tag| parse(tag)).is_err());
    }
}
