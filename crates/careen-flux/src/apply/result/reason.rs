//! Why an edit does not reach the cluster, in plain words and with what to do about it.

use std::fmt;

use crate::Key;

/// Why an object that renders differently is left as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// The server stores the same object for both forms.
    SameWhenStored,
    PruningIsOff,
    MarkedAgainstPruning,
    /// It is marked `reconcile: disabled` or `ssa: Ignore`.
    LeftAlone,
    /// It is marked `ssa: IfNotPresent`.
    OnlyCreated,
    IgnoredField,
    HeldByAnother,
    /// This producer is removed, and its `deletionPolicy` leaves its objects.
    Orphaned(Key),
    RemovedWhileSuspended(Key),
    /// This producer or source is suspended.
    Suspended(Key),
    Fails(Key),
    Blocked {
        producer: Key,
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
    ChartNotRepackaged,
    NoUpgrade,
    ValuesPreserved,
    KeptByPolicy,
    Stranded,
    InCrdsFolder,
    CrdPolicy,
    HookDoesNotRun,
    HookIsLeft,
    /// An ArtifactGenerator's record of an artifact.
    Generated,
    ClusterRemoved,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::SameWhenStored => "the server stores the same object either way, so there is nothing to do",
            Self::PruningIsOff => {
                "left in the cluster: pruning is off; delete it by hand, or set `prune: true` in an earlier change"
            }
            Self::MarkedAgainstPruning => {
                "left in the cluster: it is marked `prune: disabled`; delete it by hand, or drop the marker in an earlier change"
            }
            Self::LeftAlone => {
                "it is marked `reconcile: disabled` or `ssa: Ignore`, so Flux leaves it alone; drop the marker to apply it"
            }
            Self::OnlyCreated => {
                "it is marked `ssa: IfNotPresent` and exists; drop the marker, or delete the object, to apply this"
            }
            Self::IgnoredField => {
                "the field keeps its value under its Kustomization's `spec.ignore`; take the path out to apply it"
            }
            Self::HeldByAnother => {
                "left in the cluster: another producer applies it too; remove it there as well"
            }
            Self::Orphaned(key) => {
                return write!(
                    f,
                    "left in the cluster: {key} orphans its objects when it is removed; delete it by hand"
                );
            }
            Self::RemovedWhileSuspended(key) => {
                return write!(
                    f,
                    "left in the cluster: {key} is removed while suspended, and is taken as having run; resume it in an earlier change, or delete this by hand"
                );
            }
            Self::Suspended(key) => {
                return write!(
                    f,
                    "{key} is suspended, and is taken as having run before; resume it to apply this"
                );
            }
            Self::Fails(key) => return write!(f, "{key} fails, so this is not applied; mend that failure"),
            Self::Blocked { producer, by } => {
                return write!(f, "{producer} waits for {by}, so this is not applied until that is ready");
            }
            Self::Unknown(key) => {
                return write!(
                    f,
                    "careen cannot render {key} as the cluster has it, so what becomes of this is unknown"
                );
            }
            Self::LeftRunning(key) => {
                return write!(
                    f,
                    "left in the cluster: {key} is not deleted, and goes on with its old spec; delete it by hand"
                );
            }
            Self::KeepsOldSpec(key) => {
                return write!(
                    f,
                    "the edit to {key} is not applied, so it keeps its old spec; see its own entry"
                );
            }
            Self::NotCreated(key) => {
                return write!(
                    f,
                    "{key} is not in the cluster, since what renders it does not apply it; see its own entry"
                );
            }
            Self::ChartNotRepackaged => {
                "the chart's version did not change, so Flux will not upgrade to these files; raise the version in Chart.yaml, or set `reconcileStrategy: Revision`"
            }
            Self::NoUpgrade => {
                "neither the release's chart nor its values change, so Flux will not upgrade it; this comes with its next upgrade"
            }
            Self::ValuesPreserved => {
                "`upgrade.preserveValues` keeps the old values and the old chart's defaults; set the value outright"
            }
            Self::KeptByPolicy => "left in the cluster: it has `helm.sh/resource-policy`; delete it by hand",
            Self::Stranded => {
                "left in the cluster: it prints no namespace, so the uninstall looks for it in the new target; delete it by hand"
            }
            Self::InCrdsFolder => {
                "left in the cluster: Helm never deletes what came from `crds/`; delete it by hand"
            }
            Self::CrdPolicy => {
                "the release's `crds` policy does not update it; set `upgrade.crds: CreateReplace`"
            }
            Self::HookDoesNotRun => {
                "it is a hook that this action does not run; give it that event, and leave `disableHooks` off"
            }
            Self::HookIsLeft => {
                "it is a hook, and an uninstall leaves the objects of hooks; delete it by hand if it has run"
            }
            Self::Generated => "it only records an artifact; what reads the artifact has its own entries",
            Self::ClusterRemoved => {
                "left in the cluster: its entry folder is gone, so Flux fails and deletes nothing; take the cluster down by hand"
            }
        };
        f.write_str(text)
    }
}
