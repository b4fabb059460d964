//! The releases of Helm that careen stands in for.
//!
//! There is one engine. A [`HelmVersion`] yields plain [`Rules`], which the engine reads wherever releases differ.

mod api_versions;
mod rules;

use std::fmt;
use std::str::FromStr;

use careen_go::semver::Version;
use careen_yaml::Text;

pub use self::api_versions::API_VERSIONS;
pub use self::rules::Rules;
pub(crate) use self::rules::{FunctionSet, KubeVersionFlag, LastNewline, NestedNull, Splitting};

/// A major, a minor and a patch number.
type Numbers = (u64, u64, u64);

/// The newest patch of each minor release whose rules careen knows, oldest first.
const KNOWN: [Numbers; 13] = [
    (3, 14, 4),
    (3, 15, 4),
    (3, 16, 4),
    (3, 17, 4),
    (3, 18, 6),
    (3, 19, 5),
    (3, 20, 2),
    (3, 21, 4),
    (3, 22, 2),
    (4, 0, 5),
    (4, 1, 4),
    (4, 2, 4),
    (4, 3, 3),
];

/// A release of Helm. The default is 4.2.0.
///
/// ```
/// # use careen_helm::HelmVersion;
/// assert_eq!("3.19".parse::<HelmVersion>()?.to_string(), "3.19.5");
/// assert_eq!("v4.1.3+g1234".parse::<HelmVersion>()?.to_string(), "4.1.3+g1234");
/// # Ok::<(), String>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct HelmVersion {
    numbers: Numbers,
    /// The prerelease and the build metadata, with their `-` and `+`.
    suffix: Text,
}

impl Default for HelmVersion {
    fn default() -> Self {
        Self::new(4, 2, 0)
    }
}

impl HelmVersion {
    /// The release with these numbers. One from before 3.14 gets the rules of 3.14.
    pub fn new(major: u64, minor: u64, patch: u64) -> Self {
        Self { numbers: (major, minor, patch), suffix: Text::default() }
    }

    /// How this release behaves.
    pub fn rules(&self) -> Rules {
        Rules::of(self.modelled())
    }

    /// A warning for the user, if careen renders with the rules of another release.
    pub fn caveat(&self) -> Option<String> {
        let modelled = self.modelled();
        if modelled == self.numbers {
            return None;
        }
        let (major, minor, patch) = modelled;
        Some(format!(
            "careen does not know the rules of Helm {self}, and takes those of {major}.{minor}.{patch}"
        ))
    }

    /// This release if careen knows its rules, or else the nearest one that it knows.
    fn modelled(&self) -> Numbers {
        let (major, minor, _) = self.numbers;
        // This release broke the numbers of most charts, and was replaced within days.
        if self.numbers == (3, 18, 0) {
            return (3, 18, 1);
        }
        match KNOWN.into_iter().rfind(|known| (known.0, known.1) <= (major, minor)) {
            Some(newest) => newest.min(self.numbers),
            None => KNOWN[0],
        }
    }
}

impl FromStr for HelmVersion {
    type Err = String;

    /// Reads `3.19.2` or `v4.2.0+build`. A bare minor means its newest patch.
    fn from_str(text: &str) -> Result<Self, String> {
        let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let version = match Version::parse(text) {
            Ok(version) if numbers.contains('.') => version,
            _ => return Err(format!("`{text}` is no Helm version such as 3.19 or 4.2.4")),
        };
        let (major, minor, mut patch) = (version.major, version.minor, version.patch);
        if (major, minor) < (3, 14) {
            return Err(format!("Helm {text} is older than 3.14, the first that careen knows"));
        }
        let is_bare_minor = numbers.matches('.').count() == 1;
        if is_bare_minor && let Some(newest) = KNOWN.iter().find(|known| (known.0, known.1) == (major, minor))
        {
            patch = newest.2;
        }
        Ok(Self { numbers: (major, minor, patch), suffix: suffix.into() })
    }
}

impl fmt::Display for HelmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor, patch) = self.numbers;
        write!(f, "{major}.{minor}.{patch}{}", self.suffix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_release_takes_the_newest_rules_before_it() {
        for (given, taken) in [("3.23", "3.22.2"), ("4.1.9", "4.1.4"), ("4.4", "4.3.3"), ("5.0.0", "4.3.3")] {
            let (version, known): (HelmVersion, HelmVersion) =
                (given.parse().unwrap(), taken.parse().unwrap());
            assert_eq!(version.rules(), known.rules(), "{given}");
            assert!(version.caveat().unwrap().ends_with(taken), "{given}");
            assert_eq!(known.caveat(), None);
        }
    }

    #[test]
    fn what_is_no_known_helm_is_refused() {
        for text in ["", "4", "latest", "4.x", "3.13.3", "2.17"] {
            assert!(text.parse::<HelmVersion>().is_err(), "{text}");
        }
    }
}
