//! What one Argo CD knows besides its Applications: its version, settings, clusters, repositories and projects.

mod clusters;
mod project;
mod repositories;
mod settings;
mod version;

use std::sync::Arc;

use careen_cluster::front_end::Planner;
use careen_cluster::objects::Data;
use careen_cluster::{Key, Resource, ResourceKind, VersionOrigin};
use careen_yaml::Text;

pub(crate) use self::clusters::{Clusters, KnownCluster};
pub(crate) use self::project::Project;
pub(crate) use self::repositories::{OwnRepository, Repositories};
pub(crate) use self::settings::{ArgoSettings, Tracking};
pub use self::version::ArgoVersion;
use crate::Plugin;

/// The label that says what a Secret is to Argo CD.
pub(crate) const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// Argo CD as one cluster runs it.
#[derive(Clone)]
pub(crate) struct Installation {
    /// The namespace that it runs in.
    pub home: Text,
    pub version: ArgoVersion,
    pub version_origin: VersionOrigin,
    pub settings: Arc<ArgoSettings>,
    /// Whether `settings` are known to be those that the cluster settles on, so that a render is held to them.
    pub is_configured: bool,
    pub plugins: Arc<[Plugin]>,
    /// Whether a project or a cluster that nothing renders is taken to exist.
    pub assumes_the_rest: bool,
    pub own_repository: Arc<OwnRepository>,
}

impl Installation {
    /// The Secrets in its namespace.
    pub(crate) fn secrets(&self, planner: &Planner<'_>) -> Vec<Arc<Resource>> {
        planner.context.resources.list(ResourceKind::SECRET, &self.home)
    }

    /// The name by which objects are tracked to the Application `key`.
    pub(crate) fn instance_name(&self, key: &Key) -> Text {
        if key.namespace == self.home {
            key.name.clone()
        } else {
            format!("{}_{}", key.namespace, key.name).into()
        }
    }

    /// Why its controllers leave `producer` alone, if they do.
    pub(crate) fn reason_to_ignore(&self, producer: &Resource) -> Option<String> {
        let key = &producer.key;
        let (setting, namespaces) = if key.kind == crate::kind::APPLICATION {
            ("application.namespaces", &self.settings.application_namespaces)
        } else {
            ("applicationsetcontroller.namespaces", &self.settings.set_namespaces)
        };
        let namespaces = namespaces.iter().map(String::as_str);
        if key.namespace == self.home || crate::patterns::matches_namespace(namespaces, &key.namespace) {
            return None;
        }
        Some(format!(
            "is not followed, since Argo CD runs in {} and `{setting}` does not list {}",
            self.home, key.namespace
        ))
    }
}

/// The text under `key` of a ConfigMap or Secret, which is empty if there is none.
fn data_of<'r>(resource: &'r Resource, key: &str) -> &'r str {
    match &resource.data {
        Data::Known(data) => data.get(key).and_then(|value| value.as_str()).unwrap_or_default(),
        Data::Unknown(_) => "",
    }
}
