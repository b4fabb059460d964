//! What `template` and `values` share: the flags that say where a chart is installed, and loading it.

use std::sync::Arc;

use careen::files::Host;
use careen::helm::{self, Capabilities, Chart, KubeVersion};
use careen::values::SecretTexts;

use super::diagnostic;
use super::output::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct TargetFlags {
    /// The release's namespace
    #[arg(short, long, env = "HELM_NAMESPACE")]
    namespace: Option<String>,
    /// The version in .Capabilities.KubeVersion [default: v1.36.0]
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

    pub(crate) fn capabilities(&self) -> Result<Capabilities, Failure> {
        let given = self.kube_version.as_deref().filter(|version| !version.is_empty());
        let added = self.api_versions.iter().filter(|name| !name.is_empty()).map(String::as_str);
        Ok(Capabilities {
            kube_version: given.map(KubeVersion::parse).transpose()?.unwrap_or_default(),
            api_versions: helm::API_VERSIONS.into_iter().chain(added).map(Into::into).collect(),
        })
    }
}

pub(crate) fn load_chart(path: &str) -> Result<Chart, Failure> {
    Chart::load(Arc::new(Host), path).map_err(|error| chart_failure(&error, &SecretTexts::default()))
}

/// A chart's error, ready to print. With secrets about, no source text is quoted.
pub(crate) fn chart_failure(error: &helm::Error, secrets: &SecretTexts) -> Failure {
    if secrets.is_empty() {
        Failure::formatted(diagnostic::helm(error))
    } else {
        Failure::new(error.redacted(secrets))
    }
}
