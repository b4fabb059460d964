//! The clusters that an installation can sync to: its own, and one for each cluster Secret.

use std::collections::HashMap;
use std::sync::Arc;

use careen_cluster::{PlanError, Resource};
use careen_yaml::{Map, Text};

use super::data_of;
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
pub(crate) struct Clusters {
    with_secrets: Vec<KnownCluster>,
    /// The positions of those, by their servers.
    by_server: HashMap<Text, Vec<usize>>,
    /// The same by their names.
    by_name: HashMap<Text, Vec<usize>>,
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

impl Clusters {
    /// Those of an installation that has these Secrets of clusters.
    pub(super) fn new(secrets: &[Arc<Resource>], has_local_cluster: bool) -> Self {
        let mut with_secrets = Vec::from_iter(secrets.iter().map(|secret| KnownCluster::of(secret)));
        with_secrets.retain(|cluster| has_local_cluster || cluster.server != LOCAL_SERVER);
        let mut by_server = HashMap::<_, Vec<_>>::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, cluster) in with_secrets.iter().enumerate() {
            by_server.entry(cluster.server.clone()).or_default().push(position);
            by_name.entry(cluster.name.clone()).or_default().push(position);
        }
        Self { with_secrets, by_server, by_name, has_local_cluster }
    }

    /// Argo CD's own cluster, unless that is switched off or a Secret describes it.
    fn implied_local(&self) -> Option<KnownCluster> {
        let has_secret = self.by_server.contains_key(LOCAL_SERVER);
        if self.has_local_cluster && !has_secret { Some(KnownCluster::local()) } else { None }
    }

    /// Every cluster.
    pub(crate) fn all(&self) -> Vec<KnownCluster> {
        self.with_secrets.iter().cloned().chain(self.implied_local()).collect()
    }

    /// The cluster that `destination` names, or `None` if there is no such cluster.
    pub(crate) fn find(&self, destination: &Destination) -> Result<Option<KnownCluster>, PlanError> {
        let (name, server) = (&destination.name, destination.server.trim_end_matches('/'));
        if name.is_empty() == server.is_empty() {
            return Err(PlanError::Invalid(
                "spec.destination needs either `server` or `name`, and not both".into(),
            ));
        }
        let found = if name.is_empty() { self.by_server.get(server) } else { self.by_name.get(name) };
        match found.map_or(&[][..], Vec::as_slice) {
            [_, _, ..] if !name.is_empty() => {
                Err(PlanError::Invalid(format!("spec.destination: several clusters have the name {name}")))
            }
            [first, ..] => Ok(Some(self.with_secrets[*first].clone())),
            [] if name == LOCAL_NAME || server == LOCAL_SERVER => Ok(self.implied_local()),
            [] => Ok(None),
        }
    }
}

fn server_of(secret: &Resource) -> &str {
    data_of(secret, "server").trim_end_matches('/')
}
