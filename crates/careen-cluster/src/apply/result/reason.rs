//! Why an edit does not reach the cluster, in plain words and with what to do about it.

use std::fmt;

use crate::Key;

/// Why an object that renders differently is left as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// The server stores the same object for both forms.
    SameWhenStored,
    /// A rule of the tool's own spares the object. These words say which, and what to do.
    ByRule(&'static str),
    /// As `ByRule`, where the tool does not act on the change to the producer at all.
    NotActedOn(&'static str),
    /// This producer is removed, and its policy leaves its objects.
    Orphaned(Key),
    /// This producer is removed while it is suspended, so it deletes nothing.
    RemovedWhileSuspended(Key),
    /// This producer or source is suspended.
    Suspended(Key),
    /// This producer fails.
    Fails(Key),
    /// The object's producer waits for one that is not ready.
    Blocked {
        /// The producer that waits.
        producer: Key,
        /// The one that it waits for.
        by: Key,
    },
    /// careen could not render this producer as the cluster has it.
    Unknown(Key),
    /// This producer is gone from the repository, and not from the cluster.
    LeftRunning(Key),
    /// The edit to this producer is not applied.
    KeepsOldSpec(Key),
    /// This producer is in the repository, and does not reach the cluster.
    NotCreated(Key),
    /// The object has `helm.sh/resource-policy`, so Helm does not delete it.
    KeptByPolicy,
    /// The object came from a chart's `crds/`, which Helm never deletes.
    InCrdsFolder,
    /// The object is a hook for an event that does not occur.
    HookDoesNotRun,
    /// The object is a hook, which an uninstall leaves.
    HookIsLeft,
    /// The cluster's entry folder is gone.
    ClusterRemoved,
}

impl Reason {
    /// Whether the cluster does not act on the change to the producer at all.
    pub(super) fn holds_back_producer(&self) -> bool {
        matches!(
            self,
            Self::Suspended(_)
                | Self::KeepsOldSpec(_)
                | Self::NotCreated(_)
                | Self::NotActedOn(_)
                | Self::ClusterRemoved
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ByRule(words) | Self::NotActedOn(words) => f.write_str(words),
            Self::SameWhenStored => f.write_str("the server stores the same object either way, so there is nothing to do"),
            Self::Orphaned(key) => write!(
                    f,
                    "left in the cluster: {key} orphans its objects when it is removed; delete it by hand"
                ),
            Self::RemovedWhileSuspended(key) => write!(
                    f,
                    "left in the cluster: {key} is removed while suspended, and is taken as having run; resume it in an earlier change, or delete this by hand"
                ),
            Self::Suspended(key) => write!(
                    f,
                    "{key} is suspended, and is taken as having run before; resume it to apply this"
                ),
            Self::Fails(key) => write!(f, "{key} fails, so this is not applied; mend that failure"),
            Self::Blocked { producer, by } => write!(f, "{producer} waits for {by}, so this is not applied until that is ready"),
            Self::Unknown(key) => write!(
                    f,
                    "careen cannot render {key} as the cluster has it, so what becomes of this is unknown"
                ),
            Self::LeftRunning(key) => write!(
                    f,
                    "left in the cluster: {key} is not deleted, and goes on with its old spec; its own entry says why"
                ),
            Self::KeepsOldSpec(key) => write!(
                    f,
                    "the edit to {key} is not applied, so it keeps its old spec; see its own entry"
                ),
            Self::NotCreated(key) => write!(
                    f,
                    "{key} is not in the cluster, since what renders it does not apply it; see its own entry"
                ),
            Self::KeptByPolicy => f.write_str("left in the cluster: it has `helm.sh/resource-policy`; delete it by hand"),
            Self::InCrdsFolder => f.write_str("left in the cluster: Helm never deletes what came from `crds/`; delete it by hand"),
            Self::HookDoesNotRun => f.write_str("it is a hook that this action does not run; give it that event, and leave `disableHooks` off"),
            Self::HookIsLeft => f.write_str("it is a hook, and an uninstall leaves the objects of hooks; delete it by hand if it has run"),
            Self::ClusterRemoved => f.write_str("left in the cluster: its entry folder is gone, so the controller fails and deletes nothing; take the cluster down by hand"),
        }
    }
}
