//! What a render is told about the release and the cluster.

use std::sync::Arc;

use careen_go::semver::Version;
use careen_template::Environment;
use careen_yaml::Text;

use crate::version::KubeVersionFlag;
use crate::{Error, HelmVersion, Helper, Lookups, Rules};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub release: Release,
    pub capabilities: Capabilities,
    pub skip_schema: bool,
    pub environment: Environment,
    /// Without these, `lookup` finds nothing, as in `helm template`.
    pub lookups: Option<Arc<Lookups>>,
    /// How many revisions the release has had. `.Release.Revision` is one more.
    pub earlier_revisions: u32,
    /// Whether each manifest keeps its [object](crate::Manifest::object), so that nothing has to parse it again.
    pub keeps_objects: bool,
    /// Leave it out where many renders run side by side.
    pub helper: Option<Arc<Helper>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Release {
    pub name: String,
    pub namespace: String,
    pub is_upgrade: bool,
}

impl Default for Release {
    fn default() -> Self {
        Self { name: "release-name".to_owned(), namespace: "default".to_owned(), is_upgrade: false }
    }
}

impl Release {
    pub(crate) fn check_name(&self) -> Result<(), Error> {
        let is_label = |label: &str| {
            !label.is_empty()
                && label.trim_matches('-') == label
                && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        };
        let holds = self.name.len() <= 53 && self.name.split('.').all(is_label);
        if holds { Ok(()) } else { Err(Error::ReleaseName(self.name.clone())) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Capabilities {
    pub kube_version: KubeVersion,
    pub api_versions: Arc<[Text]>,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self::of(&HelmVersion::default())
    }
}

impl Capabilities {
    /// What `helm template` of that release assumes of the cluster.
    pub fn of(helm: &HelmVersion) -> Self {
        let rules = helm.rules();
        Self {
            kube_version: KubeVersion::first_of(rules.default_kube_minor),
            api_versions: rules.api_versions().into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KubeVersion {
    /// As it was given, with a leading `v`: `v1.33.4-gke.1`.
    pub(crate) full: Text,
    /// At least two.
    pub(crate) numbers: Vec<u64>,
}

impl Default for KubeVersion {
    fn default() -> Self {
        Self::first_of(36)
    }
}

impl KubeVersion {
    fn first_of(minor: u64) -> Self {
        Self { full: format!("v1.{minor}.0").into(), numbers: vec![1, minor, 0] }
    }

    /// The version that charts see when that release of Helm is given `--kube-version TEXT`.
    pub fn from_flag(text: &str, helm: &HelmVersion) -> Result<Self, Error> {
        match helm.rules().kube_version_flag {
            KubeVersionFlag::Semantic => match Version::parse(text) {
                Ok(version) => Self::parse(&version.to_string()),
                Err(_) => Err(Error::KubeVersionSyntax(text.to_owned())),
            },
            KubeVersionFlag::Numbers => Self::parse(&Self::parse(text)?.normalized()),
            KubeVersionFlag::Whole => Self::parse(text),
        }
    }

    /// Two or more numbers between dots, and then anything.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        let digits = bare.split(|c: char| c != '.' && !c.is_ascii_digit()).next().unwrap_or_default();
        let numbers: Vec<u64> = digits.split('.').map_while(|number| number.parse().ok()).collect();
        if numbers.len() < 2 || !digits.starts_with(&numbers[0].to_string()) {
            return Err(Error::KubeVersionSyntax(text.to_owned()));
        }
        Ok(Self { full: format!("v{bare}").into(), numbers })
    }

    pub fn minor(&self) -> u64 {
        self.numbers[1]
    }

    pub fn as_str(&self) -> &str {
        &self.full
    }

    /// What the version prints as, and what a chart's `kubeVersion` is held against.
    pub(crate) fn printed(&self, rules: &Rules) -> String {
        if rules.kube_version_flag == KubeVersionFlag::Whole {
            self.normalized()
        } else {
            self.full.to_string()
        }
    }

    /// Without any suffix: `v1.33.4`.
    pub(crate) fn normalized(&self) -> String {
        format!("v{}", self.numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }
}
