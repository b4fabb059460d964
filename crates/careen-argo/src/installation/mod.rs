//! What one Argo CD knows besides its Applications: its version, settings, clusters, repositories and projects.

mod clusters;
mod project;
mod repositories;
mod settings;
mod version;

use std::sync::{Arc, Mutex, PoisonError};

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
    /// What its Secrets came to when a producer last asked. Every Application asks, and they seldom change.
    pub latest_secrets: Arc<Mutex<Option<Arc<OwnSecrets>>>>,
}

/// The Secrets in an installation's namespace.
pub(crate) struct OwnSecrets {
    all: Arc<[Arc<Resource>]>,
    has_local_cluster: bool,
    pub clusters: Clusters,
    /// Those that describe no cluster.
    pub others: Vec<Arc<Resource>>,
}

impl Installation {
    /// The Secrets in its namespace.
    pub(crate) fn secrets(&self, planner: &Planner<'_>) -> Arc<OwnSecrets> {
        let all = planner.context.resources.shared_list(ResourceKind::SECRET, &self.home);
        let has_local_cluster = self.settings.has_local_cluster;
        let mut latest = self.latest_secrets.lock().unwrap_or_else(PoisonError::into_inner);
        latest
            .take_if(|known| !Arc::ptr_eq(&known.all, &all) || known.has_local_cluster != has_local_cluster);
        Arc::clone(latest.get_or_insert_with(|| {
            let is_cluster =
                |secret: &Arc<Resource>| careen_kube::label(&secret.value, SECRET_TYPE) == Some("cluster");
            let (of_clusters, others): (Vec<_>, _) = all.iter().cloned().partition(is_cluster);
            let clusters = Clusters::new(&of_clusters, has_local_cluster);
            Arc::new(OwnSecrets { all, has_local_cluster, clusters, others })
        }))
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
