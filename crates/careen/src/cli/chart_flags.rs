//! What `template` and `values` share: the flags that say where a chart is installed, and loading it.

use std::sync::Arc;

use careen::files::Host;
use careen::helm::{self, Capabilities, Chart, HelmVersion, KubeVersion};
use careen::values::SecretTexts;

use super::diagnostic;
use super::output::{self, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct TargetFlags {
    /// The release's namespace
    #[arg(short, long, env = "HELM_NAMESPACE")]
    namespace: Option<String>,
    /// The release of Helm to stand in for, from 3.14. A bare minor means its newest patch [default: 4.2.0]
    #[arg(long, value_name = "VERSION", env = "CAREEN_HELM_VERSION")]
    helm_version: Option<String>,
    /// The version in .Capabilities.KubeVersion [default: that Helm's own, v1.36.0 in 4.2]
    #[arg(long, value_name = "VERSION")]
    kube_version: Option<String>,
    /// Add to .Capabilities.APIVersions
    #[arg(short, long, value_name = "API", value_delimiter = ',')]
    api_versions: Vec<String>,
}

impl TargetFlags {
    pub(crate) fn namespace(&self) -> Option<String> {
        self.namespace.clone().filter(|namespace| !namespace.is_empty())
    }

    /// The release of Helm that was asked for. An empty text asks for none.
    pub(crate) fn helm_version(&self) -> Result<HelmVersion, Failure> {
        match self.helm_version.as_deref() {
            None | Some("") => Ok(HelmVersion::default()),
            Some(text) => text.parse().map_err(Failure::new),
        }
    }

    /// Warns if careen takes the rules of another release than was asked for.
    pub(crate) fn warn_of_unknown_helm(&self) -> Result<(), Failure> {
        if let Some(caveat) = self.helm_version()?.caveat() {
            output::warn(caveat);
        }
        Ok(())
    }

    pub(crate) fn capabilities(&self) -> Result<Capabilities, Failure> {
        let helm = self.helm_version()?;
        let mut capabilities = Capabilities::of(&helm);
        if let Some(text) = self.kube_version.as_deref().filter(|version| !version.is_empty()) {
            capabilities.kube_version = KubeVersion::from_flag(text, &helm)?;
        }
        let added = self.api_versions.iter().filter(|name| !name.is_empty()).map(|name| name.as_str().into());
        capabilities.api_versions = capabilities.api_versions.iter().cloned().chain(added).collect();
        Ok(capabilities)
    }
}

pub(crate) fn load_chart(path: &str, helm: &HelmVersion) -> Result<Chart, Failure> {
    Chart::load_for(Arc::new(Host), &careen_files::host_path(path), helm)
        .map_err(|error| chart_failure(&error, &SecretTexts::default()))
}

/// A chart's error, ready to print. With secrets about, no source text is quoted.
pub(crate) fn chart_failure(error: &helm::Error, secrets: &SecretTexts) -> Failure {
    if secrets.is_empty() {
        Failure::formatted(diagnostic::helm(error))
    } else {
        Failure::new(error.redacted(secrets))
    }
}
