//! Why Argo CD deletes an object or leaves it, in words for a report.

use careen_cluster::{Key, Loss, Reason};

pub(super) const NEEDS_MANUAL_SYNC: Reason =
    Reason::ByRule("its Application has no automated sync, so this waits until someone syncs it");
pub(super) const PRUNING_IS_OFF: Reason =
    Reason::ByRule("left in the cluster: its Application has no `automated.prune`; prune it by hand");
pub(super) const MARKED_AGAINST_PRUNING: Reason =
    Reason::ByRule("left in the cluster: it has the sync option `Prune=false`; delete it by hand");
pub(super) const AWAITS_CONFIRMATION: Reason =
    Reason::ByRule("this waits until someone confirms a deletion, by the sync option `confirm`");
pub(super) const CRD_IS_NOT_TRACKED: Reason = Reason::ByRule(
    "left in the cluster: Argo CD does not track a CRD, so it never deletes one; delete it by hand",
);
pub(super) const HELD_BY_ANOTHER: Reason = Reason::ByRule("another Application tracks it now, so it stays");
pub(super) const IN_FORMER_CLUSTER: Reason = Reason::ByRule(
    "left behind: its Application has another destination now, and no longer sees it; delete it by hand",
);
pub(super) const HAS_NO_FINALIZER: Reason = Reason::ByRule(
    "left in the cluster: its Application is removed without the finalizer `resources-finalizer.argocd.argoproj.io`; delete it by hand",
);
pub(super) const MARKED_AGAINST_DELETION: Reason =
    Reason::ByRule("left in the cluster: it has the sync option `Delete=false`; delete it by hand");
pub(super) const IGNORED_DIFFERENCE: Reason =
    Reason::ByRule("`ignoreDifferences` hides this edit, so it starts no sync and may never be applied");
pub(super) const HOOK_STARTS_NO_SYNC: Reason = Reason::ByRule(
    "it is a hook, and an edit to a hook starts no sync; it runs the next time that its phase does",
);
pub(super) const SET_MAY_NOT_UPDATE: Reason =
    Reason::ByRule("the policy of its ApplicationSet lets it create Applications, and not update them");
pub(super) const SET_MAY_NOT_DELETE: Reason = Reason::ByRule(
    "left in the cluster: the policy of its ApplicationSet does not let it delete Applications; delete it by hand",
);
pub(super) const GENERATOR_IS_UNANSWERED: Reason = Reason::ByRule(
    "unknown: a generator of its ApplicationSet asks a service, which may still give this Application",
);
pub(super) const WAS_APPLIED_BY_HAND: Reason = Reason::ByRule(
    "left in the cluster: it was applied by hand, and no Application prunes it; delete it by hand",
);

pub(super) fn pruned_by(application: &Key) -> Loss {
    Loss::ByRule {
        how: format!("{application} no longer renders it, and prunes"),
        advice: "Give it the sync option `Prune=false` in an earlier change, and merge that first.",
    }
}

pub(super) fn deleted_with(application: &Key) -> Loss {
    Loss::ByRule {
        how: format!("{application} is removed, and its finalizer deletes what it has synced"),
        advice: "Remove the finalizer, or give the object the sync option `Delete=false`, in an earlier change, and merge that first.",
    }
}

pub(super) fn forced() -> Loss {
    Loss::ByRule {
        how: "it has the sync option `Force=true`, so the sync deletes it and makes it again".to_owned(),
        advice: "Remove that option in an earlier change, and merge that first.",
    }
}

pub(super) fn dropped_by(set: &Key) -> Loss {
    Loss::ByRule {
        how: format!("{set} no longer generates it"),
        advice: "Set `syncPolicy.preserveResourcesOnDeletion` in an earlier change to keep the Application's objects.",
    }
}
