//! The releases of Flux, and the Helm that each one embeds.

use std::fmt;
use std::str::FromStr;

use careen_go::semver::{Constraints, Version};
use careen_helm::HelmVersion;

/// The patch number of a bare minor, which is later than any real one.
const NEWEST_PATCH: u64 = u64::MAX;

/// A release of Flux 2. A bare minor, such as `2.8`, stands for its newest patch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct FluxVersion {
    minor: u64,
    patch: u64,
}

impl FluxVersion {
    /// The newest release whose rules careen knows. Later ones are taken to keep them.
    pub(crate) const NEWEST: Self = Self::newest_of(9);
    pub(crate) const V2_5: Self = Self { minor: 5, patch: 0 };
    pub(super) const V2_8: Self = Self { minor: 8, patch: 0 };
    pub(super) const V2_8_6: Self = Self { minor: 8, patch: 6 };
    pub(crate) const V2_9: Self = Self { minor: 9, patch: 0 };
    pub(crate) const V2_9_3: Self = Self { minor: 9, patch: 3 };

    pub(super) const fn newest_of(minor: u64) -> Self {
        Self { minor, patch: NEWEST_PATCH }
    }

    pub(crate) fn minor(self) -> u64 {
        self.minor
    }

    /// The newest release in a range such as `2.x`.
    pub(super) fn newest_in(range: &str) -> Option<Self> {
        const FAR_PATCH: u64 = 30;
        let constraints = Constraints::parse(range).ok()?;
        for minor in (0..=Self::NEWEST.minor).rev() {
            for patch in (0..=FAR_PATCH).rev() {
                if constraints.allows(&Version { major: 2, minor, patch, ..Version::default() }) {
                    return Some(if patch == FAR_PATCH {
                        Self::newest_of(minor)
                    } else {
                        Self { minor, patch }
                    });
                }
            }
        }
        None
    }

    /// The Helm in the go.mod of this release's helm-controller, or the one that its fork is named for.
    pub fn helm(self) -> HelmVersion {
        let (major, minor, patch) = match (self.minor, self.patch) {
            // Flux up to 2.2 has a Helm from before 3.14, which is the first that careen knows.
            (0..=3, _) => (3, 14, 4),
            (4, _) => (3, 16, 1),
            (5, _) => (3, 17, 1),
            (6, _) => (3, 17, 3),
            (7, 0..=3) => (3, 19, 0),
            (7, _) => (3, 19, 2),
            (8, 0..=1) => (4, 1, 1),
            (8, 2) => (4, 1, 3),
            (8, 3..=7) => (4, 1, 4),
            (8, _) => (4, 2, 0),
            (9, 0..=2) => (4, 2, 2),
            _ => (4, 2, 4),
        };
        HelmVersion::new(major, minor, patch)
    }
}

impl FromStr for FluxVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split(['-', '+']).next().unwrap_or_default().split('.').count();
        match Version::parse(text) {
            Ok(Version { major: 2, minor, .. }) if numbers == 2 => Ok(Self::newest_of(minor)),
            Ok(Version { major: 2, minor, patch, .. }) if numbers == 3 => Ok(Self { minor, patch }),
            _ => Err(format!("`{text}` is no Flux version such as 2.9")),
        }
    }
}

impl TryFrom<String> for FluxVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for FluxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.patch {
            NEWEST_PATCH => write!(f, "2.{}", self.minor),
            patch => write!(f, "2.{}.{patch}", self.minor),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_means_its_newest_release() {
        for (range, newest) in [("2.x", "2.9"), ("2.7.x", "2.7"), (">=2.8.0 <2.8.3", "2.8.2")] {
            assert_eq!(FluxVersion::newest_in(range), newest.parse().ok(), "{range}");
        }
    }
}
