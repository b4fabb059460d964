//! The clusters that an installation can sync to: its own, and one for each cluster Secret.

use std::sync::Arc;

use careen_cluster::{PlanError, Resource};
use careen_yaml::{Map, Text};

use super::{ArgoSettings, SECRET_TYPE, data_of};
use crate::spec::Destination;

const LOCAL_SERVER: &str = "https://kubernetes.default.svc";
const LOCAL_NAME: &str = "in-cluster";

/// A cluster that Argo CD knows.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct KnownCluster {
    pub name: Text,
    pub server: Text,
    /// The only project that may use it, or empty.
    pub project: Text,
    /// The labels of its Secret.
    pub labels: Map,
    /// The annotations of its Secret.
    pub annotations: Map,
    /// Whether it has a Secret. Argo CD's own cluster needs none.
    pub has_secret: bool,
}

/// All that an installation knows.
pub(crate) struct Clusters<'a> {
    secrets: Vec<&'a Resource>,
    has_local_cluster: bool,
}

impl KnownCluster {
    fn local() -> Self {
        Self { name: LOCAL_NAME.into(), server: LOCAL_SERVER.into(), ..Self::default() }
    }

    fn of(secret: &Resource) -> Self {
        let metadata = &secret.value["metadata"];
        Self {
            name: data_of(secret, "name").into(),
            server: server_of(secret).into(),
            project: data_of(secret, "project").into(),
            labels: metadata["labels"].as_map().cloned().unwrap_or_default(),
            annotations: metadata["annotations"].as_map().cloned().unwrap_or_default(),
            has_secret: true,
        }
    }

    /// The cluster that `destination` names, of which nothing else is known.
    pub(crate) fn assumed(destination: &Destination) -> Self {
        let server = destination.server.trim_end_matches('/').into();
        Self { name: destination.name.clone(), server, ..Self::default() }
    }

    /// What reports call it. That is empty for Argo CD's own cluster.
    pub(crate) fn display_name(&self) -> Text {
        if self.server == LOCAL_SERVER || (self.server.is_empty() && self.name == LOCAL_NAME) {
            Text::default()
        } else if self.name.is_empty() {
            self.server.clone()
        } else {
            self.name.clone()
        }
    }
}

impl<'a> Clusters<'a> {
    /// Those of an installation whose namespace has `secrets`.
    pub(crate) fn new(secrets: &'a [Arc<Resource>], settings: &ArgoSettings) -> Self {
        let mut clusters = Vec::new();
        for secret in secrets {
            let is_switched_off = !settings.has_local_cluster && server_of(secret) == LOCAL_SERVER;
            if careen_kube::label(&secret.value, SECRET_TYPE) == Some("cluster") && !is_switched_off {
                clusters.push(&**secret);
            }
        }
        Self { secrets: clusters, has_local_cluster: settings.has_local_cluster }
    }

    /// Argo CD's own cluster, unless that is switched off or a Secret describes it.
    fn implied_local(&self) -> Option<KnownCluster> {
        let has_secret = self.secrets.iter().any(|secret| server_of(secret) == LOCAL_SERVER);
        if self.has_local_cluster && !has_secret { Some(KnownCluster::local()) } else { None }
    }

    /// Every cluster.
    pub(crate) fn all(&self) -> Vec<KnownCluster> {
        self.secrets.iter().map(|secret| KnownCluster::of(secret)).chain(self.implied_local()).collect()
    }

    /// The cluster that `destination` names, or `None` if there is no such cluster.
    pub(crate) fn find(&self, destination: &Destination) -> Result<Option<KnownCluster>, PlanError> {
        let (name, server) = (&destination.name, destination.server.trim_end_matches('/'));
        if name.is_empty() == server.is_empty() {
            return Err(PlanError::Invalid(
                "spec.destination needs either `server` or `name`, and not both".into(),
            ));
        }
        let is_named = |secret: &&&Resource| {
            if name.is_empty() { server_of(secret) == server } else { data_of(secret, "name") == name }
        };
        let mut found = self.secrets.iter().filter(is_named);
        match (found.next(), found.next()) {
            (Some(_), Some(_)) if !name.is_empty() => {
                Err(PlanError::Invalid(format!("spec.destination: several clusters have the name {name}")))
            }
            (Some(secret), _) => Ok(Some(KnownCluster::of(secret))),
            (None, _) if name == LOCAL_NAME || server == LOCAL_SERVER => Ok(self.implied_local()),
            (None, _) => Ok(None),
        }
    }
}

fn server_of(secret: &Resource) -> &str {
    data_of(secret, "server").trim_end_matches('/')
}
