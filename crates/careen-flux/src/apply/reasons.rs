//! Why Flux leaves an object as it is, or deletes it, in plain words and with what to do about it.

use careen_cluster::{Key, Loss, Reason};

pub(super) const PRUNING_IS_OFF: Reason = Reason::ByRule(
    "left in the cluster: pruning is off; delete it by hand, or set `prune: true` in an earlier change",
);

pub(super) const MARKED_AGAINST_PRUNING: Reason = Reason::ByRule(
    "left in the cluster: it is marked `prune: disabled`; delete it by hand, or drop the marker in an earlier change",
);

pub(super) const LEFT_ALONE: Reason = Reason::ByRule(
    "it is marked `reconcile: disabled` or `ssa: Ignore`, so Flux leaves it alone; drop the marker to apply it",
);

pub(super) const ONLY_CREATED: Reason = Reason::ByRule(
    "it is marked `ssa: IfNotPresent` and exists; drop the marker, or delete the object, to apply this",
);

pub(super) const IGNORED_FIELD: Reason = Reason::ByRule(
    "the field keeps its value under its Kustomization's `spec.ignore`; take the path out to apply it",
);

pub(super) const HELD_BY_ANOTHER: Reason =
    Reason::ByRule("left in the cluster: another producer applies it too; remove it there as well");

pub(super) const CHART_NOT_REPACKAGED: Reason = Reason::NotActedOn(
    "the chart's version did not change, so Flux will not upgrade to these files; raise the version in Chart.yaml, or set `reconcileStrategy: Revision`",
);

pub(super) const NO_UPGRADE: Reason = Reason::NotActedOn(
    "neither the release's chart nor its values change, so Flux will not upgrade it; this comes with its next upgrade",
);

pub(super) const VALUES_PRESERVED: Reason = Reason::ByRule(
    "`upgrade.preserveValues` keeps the old values and the old chart's defaults; set the value outright",
);

pub(super) const STRANDED: Reason = Reason::ByRule(
    "left in the cluster: it prints no namespace, so the uninstall looks for it in the new target; delete it by hand",
);

pub(super) const CRD_POLICY: Reason =
    Reason::ByRule("the release's `crds` policy does not update it; set `upgrade.crds: CreateReplace`");

pub(super) const GENERATED: Reason =
    Reason::ByRule("it only records an artifact; what reads the artifact has its own entries");

/// The loss of an object that `producer` no longer renders.
pub(super) fn pruned_by(producer: &Key) -> Loss {
    Loss::ByRule {
        how: format!("{producer} prunes it"),
        advice: "Annotate it `kustomize.toolkit.fluxcd.io/prune: disabled` in an earlier change, and merge that first.",
    }
}

/// The loss of an object whose Kustomization or ResourceSet is deleted.
pub(super) fn deleted_with(producer: &Key) -> Loss {
    Loss::ByRule {
        how: format!("it goes with {producer}"),
        advice: "Annotate it `kustomize.toolkit.fluxcd.io/prune: disabled`, or set `deletionPolicy: Orphan` on its Kustomization, in an earlier change.",
    }
}

/// The loss of an object whose update the server answers with `refusal`.
pub(super) fn forced(refusal: &str) -> Loss {
    Loss::ByRule {
        how: format!("Flux forces an update that the server refuses ({refusal})"),
        advice: Loss::COPY_THE_DATA,
    }
}
