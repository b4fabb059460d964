//! What a client sends, and the rest of the cluster as admission sees it.

use careen_kube::Identity;
use careen_yaml::Value;

/// How an object reaches the server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Apply {
    /// Server-side apply, which refuses unknown fields and list items that repeat a key.
    ServerSide,
    /// The same, after the client has passed a built-in kind through its Go type. That drops unknown
    /// fields and nulls. Of a custom resource, it only drops labels that are not strings.
    ThroughGoTypes,
    /// A create or a three-way patch, as Helm 3 sends them. The server drops unknown fields.
    ClientSide,
    /// As `ClientSide`, but an update overwrites the whole object, with what the server had filled in.
    Replace,
}

impl Apply {
    pub(crate) fn is_server_side(self) -> bool {
        matches!(self, Self::ServerSide | Self::ThroughGoTypes)
    }
}

/// One create or update.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The object as the client has it, with the namespace that it lands in.
    pub object: &'a Value,
    /// For an update, the object as it was last applied. The server works out what it had stored for that.
    pub previous: Option<&'a Value>,
    pub apply: Apply,
}

/// The objects that a cluster holds, as they were applied, each with the namespace that it landed in.
pub trait Cluster: Sync {
    fn get(&self, identity: Identity<'_>) -> Option<&Value>;

    /// All objects of a kind in `namespace`, which is empty for a cluster-scoped kind. This is an index, not a scan.
    fn list(&self, group: &str, kind: &str, namespace: &str) -> Vec<&Value>;

    /// Whether it has nothing else. If not, a class, role or parameter that is absent may have been made
    /// by hand, and its absence refuses nothing.
    fn is_complete(&self) -> bool;
}
