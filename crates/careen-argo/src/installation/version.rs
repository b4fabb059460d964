//! The releases of Argo CD, and the Helm that each ships.

use std::fmt;
use std::str::FromStr;

use careen_go::semver::Version;
use careen_helm::{Chart, HelmVersion};
use careen_yaml::Value;

use crate::spec::{items_of, text_at};

/// A minor release of Argo CD.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArgoVersion {
    pub(crate) major: u64,
    pub(crate) minor: u64,
}

impl ArgoVersion {
    /// The newest release whose rules careen knows.
    pub const NEWEST: Self = Self::new(3, 5);

    /// The release with these numbers.
    pub const fn new(major: u64, minor: u64) -> Self {
        Self { major, minor }
    }

    pub(crate) fn is_at_least(self, major: u64, minor: u64) -> bool {
        self >= Self::new(major, minor)
    }

    /// The Helm that its repo-server runs.
    pub fn helm(self) -> HelmVersion {
        match (self.major, self.minor) {
            (..=1, _) | (2, ..=12) => HelmVersion::new(3, 15, 2),
            (2, 13) => HelmVersion::new(3, 15, 4),
            (2, _) => HelmVersion::new(3, 16, 3),
            (3, 0) => HelmVersion::new(3, 17, 1),
            (3, 1 | 2) => HelmVersion::new(3, 18, 4),
            (3, 3 | 4) => HelmVersion::new(3, 19, 4),
            _ => HelmVersion::new(4, 2, 1),
        }
    }

    /// The release that `chart` installs by default, if it is Argo CD's chart or wraps that.
    pub(crate) fn packaged_in(chart: &Chart) -> Option<Self> {
        let metadata = chart.metadata();
        if metadata.name == "argo-cd"
            && let Ok(version) = metadata.app_version.parse()
        {
            return Some(version);
        }
        chart.subcharts().iter().find_map(Self::packaged_in)
    }

    /// The release that `object` installs, if it is a workload with Argo CD's image.
    pub(crate) fn installed_by(object: &Value) -> Option<Self> {
        if !matches!(text_at(object, "kind"), "Deployment" | "StatefulSet") {
            return None;
        }
        for container in items_of(&object["spec"]["template"]["spec"]["containers"]) {
            let image = text_at(container, "image").split('@').next().unwrap_or_default();
            if let Some((_, tag)) = image.rsplit_once("/argocd:") {
                return tag.parse().ok();
            }
        }
        None
    }
}

impl FromStr for ArgoVersion {
    type Err = String;

    /// Reads `3.1` or `v2.14.9`.
    fn from_str(text: &str) -> Result<Self, String> {
        match Version::parse(text) {
            Ok(version) if text.contains('.') && version.major >= 2 => {
                Ok(Self::new(version.major, version.minor))
            }
            _ => Err(format!("`{text}` is no Argo CD version such as 3.1")),
        }
    }
}

impl fmt::Display for ArgoVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
