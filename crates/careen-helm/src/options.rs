//! What a render is told about the release and the cluster.

use std::sync::Arc;

use careen_template::Environment;
use careen_yaml::Text;

use crate::{Error, Helper, Lookups};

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
        Self { kube_version: KubeVersion::default(), api_versions: API_VERSIONS.map(Text::new_static).into() }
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
        Self { full: Text::new_static("v1.36.0"), numbers: vec![1, 36, 0] }
    }
}

impl KubeVersion {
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

    /// Without any suffix: `v1.33.4`.
    pub(crate) fn normalized(&self) -> String {
        format!("v{}", self.numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }
}

/// What helm 4.2.0 reports when it has no cluster, in its order. They come from Kubernetes' client-go.
pub const API_VERSIONS: [&str; 55] = [
    "v1",
    "admissionregistration.k8s.io/v1",
    "admissionregistration.k8s.io/v1alpha1",
    "admissionregistration.k8s.io/v1beta1",
    "internal.apiserver.k8s.io/v1alpha1",
    "apps/v1",
    "apps/v1beta1",
    "apps/v1beta2",
    "authentication.k8s.io/v1",
    "authentication.k8s.io/v1alpha1",
    "authentication.k8s.io/v1beta1",
    "authorization.k8s.io/v1",
    "authorization.k8s.io/v1beta1",
    "autoscaling/v1",
    "autoscaling/v2",
    "batch/v1",
    "batch/v1beta1",
    "certificates.k8s.io/v1",
    "certificates.k8s.io/v1beta1",
    "certificates.k8s.io/v1alpha1",
    "coordination.k8s.io/v1alpha2",
    "coordination.k8s.io/v1beta1",
    "coordination.k8s.io/v1",
    "discovery.k8s.io/v1",
    "discovery.k8s.io/v1beta1",
    "events.k8s.io/v1",
    "events.k8s.io/v1beta1",
    "extensions/v1beta1",
    "flowcontrol.apiserver.k8s.io/v1",
    "flowcontrol.apiserver.k8s.io/v1beta1",
    "flowcontrol.apiserver.k8s.io/v1beta2",
    "flowcontrol.apiserver.k8s.io/v1beta3",
    "networking.k8s.io/v1",
    "networking.k8s.io/v1beta1",
    "node.k8s.io/v1",
    "node.k8s.io/v1alpha1",
    "node.k8s.io/v1beta1",
    "policy/v1",
    "policy/v1beta1",
    "rbac.authorization.k8s.io/v1",
    "rbac.authorization.k8s.io/v1beta1",
    "rbac.authorization.k8s.io/v1alpha1",
    "resource.k8s.io/v1",
    "resource.k8s.io/v1beta2",
    "resource.k8s.io/v1beta1",
    "resource.k8s.io/v1alpha3",
    "scheduling.k8s.io/v1alpha2",
    "scheduling.k8s.io/v1beta1",
    "scheduling.k8s.io/v1",
    "storage.k8s.io/v1beta1",
    "storage.k8s.io/v1",
    "storage.k8s.io/v1alpha1",
    "storagemigration.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1beta1",
    "apiextensions.k8s.io/v1",
];
