//! The labels and annotations by which an object tells a controller to treat it otherwise.
//!
//! They count as labels or annotations, in any case.

use careen_cluster::{Resource, ResourceKind};
use careen_kube::{annotation, has_marker};
use careen_yaml::Value;

use crate::Kind;

/// The markers of the controller of one kind of producer.
#[derive(Clone, Copy)]
pub(crate) struct Markers {
    prune: &'static str,
    force: &'static str,
    reconcile: &'static str,
    ssa: &'static str,
}

impl Markers {
    pub(crate) const KUSTOMIZATION: Self = Self {
        prune: "kustomize.toolkit.fluxcd.io/prune",
        force: "kustomize.toolkit.fluxcd.io/force",
        reconcile: "kustomize.toolkit.fluxcd.io/reconcile",
        ssa: "kustomize.toolkit.fluxcd.io/ssa",
    };
    pub(crate) const OPERATOR: Self = Self {
        prune: "fluxcd.controlplane.io/prune",
        force: "fluxcd.controlplane.io/force",
        reconcile: "fluxcd.controlplane.io/reconcile",
        ssa: "fluxcd.controlplane.io/ssa",
    };

    pub(crate) fn of(producer: ResourceKind) -> Self {
        if producer == Kind::Kustomization { Self::KUSTOMIZATION } else { Self::OPERATOR }
    }

    pub(crate) fn forbids_pruning(self, object: &Value) -> bool {
        has_marker(object, self.prune, "disabled")
    }

    pub(crate) fn asks_for_force(self, object: &Value) -> bool {
        has_marker(object, self.force, "enabled")
    }

    /// Whether the object is neither created, updated nor pruned.
    pub(crate) fn leaves_alone(self, object: &Value) -> bool {
        has_marker(object, self.reconcile, "disabled") || has_marker(object, self.ssa, "Ignore")
    }

    pub(crate) fn only_creates(self, object: &Value) -> bool {
        has_marker(object, self.ssa, "IfNotPresent")
    }

    /// Whether the object is a part of one whose rest the cluster has.
    pub(crate) fn merges(self, object: &Value) -> bool {
        has_marker(object, self.ssa, "Merge")
    }
}

/// Whether a producer or a source is suspended.
pub(crate) fn is_suspended(resource: &Resource) -> bool {
    if resource.key.kind.group() == "fluxcd.controlplane.io" {
        return has_marker(&resource.value, Markers::OPERATOR.reconcile, "disabled");
    }
    resource.value["spec"]["suspend"].as_bool() == Some(true)
}

/// Whether a ResourceSet leaves out one of its objects, and so prunes it.
pub(crate) fn is_left_out_of_set(object: &Value) -> bool {
    has_marker(object, Markers::OPERATOR.reconcile, "disabled")
}

/// Whether an object opts out of a Kustomization's substitution. Unlike the others, this value has one case.
pub(crate) fn forbids_substitution(object: &Value) -> bool {
    const NAME: &str = "kustomize.toolkit.fluxcd.io/substitute";
    annotation(object, NAME) == Some("disabled") || careen_kube::label(object, NAME) == Some("disabled")
}
