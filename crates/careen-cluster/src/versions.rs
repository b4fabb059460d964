//! The versions of Kubernetes, Helm and the GitOps tool that a cluster was rendered with.

use std::fmt;

use careen_helm::{HelmVersion, KubeVersion};

use crate::Settings;
use crate::front_end::Tool;

/// The versions that the base of a comparison has in place of the head's, to plan an upgrade.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct BaseVersions {
    /// Its version of Kubernetes.
    pub kube_version: Option<KubeVersion>,
    /// Its release of Helm.
    pub helm_version: Option<HelmVersion>,
}

/// The version of one program, and where that came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UsedVersion {
    /// The program, such as `Helm`.
    pub program: &'static str,
    /// Its version, with no `v`.
    pub version: String,
    /// What chose it.
    pub origin: VersionOrigin,
}

/// What chose a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VersionOrigin {
    /// The caller, as with a flag, a variable or careen.toml.
    Given,
    /// An object of the repository, or a supplied one.
    Repository,
    /// The GitOps tool, which has the program built in.
    Embedded,
    /// Nothing did.
    Default,
}

impl VersionOrigin {
    /// Its word in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Repository => "repository",
            Self::Embedded => "embedded",
            Self::Default => "default",
        }
    }
}

impl fmt::Display for UsedVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = match self.origin {
            VersionOrigin::Given => "as given",
            VersionOrigin::Repository => "as the repository states",
            VersionOrigin::Embedded => "as its controller embeds",
            VersionOrigin::Default => "by default",
        };
        write!(f, "{} {} ({origin})", self.program, self.version)
    }
}

impl Settings {
    /// The settings for the base of a comparison, if they differ from these.
    pub(crate) fn of_base(&self) -> Option<Self> {
        if self.base == BaseVersions::default() {
            return None;
        }
        let BaseVersions { kube_version, helm_version } = self.base.clone();
        Some(Self {
            kube_version: kube_version.unwrap_or_else(|| self.kube_version.clone()),
            helm_version: helm_version.or_else(|| self.helm_version.clone()),
            ..self.clone()
        })
    }
}

/// The versions of the tool, of Helm and of Kubernetes.
pub(crate) fn used_by(tool: &dyn Tool, settings: &Settings) -> Vec<UsedVersion> {
    let mut versions = Vec::from_iter(tool.version());
    let (helm, origin) = match (settings.helm_version.clone(), tool.helm_version()) {
        (Some(given), _) => (given, VersionOrigin::Given),
        (None, Some(embedded)) => (embedded, VersionOrigin::Embedded),
        (None, None) => (HelmVersion::default(), VersionOrigin::Default),
    };
    versions.push(UsedVersion { program: "Helm", version: helm.to_string(), origin });

    let kube = &settings.kube_version;
    let origin = if *kube == KubeVersion::default() { VersionOrigin::Default } else { VersionOrigin::Given };
    let version = kube.as_str().trim_start_matches('v').to_owned();
    versions.push(UsedVersion { program: "Kubernetes", version, origin });
    versions
}
