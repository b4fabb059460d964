//! Deployments, StatefulSets, DaemonSets and ReplicaSets, and the budgets for their disruption.

use careen_kube::is_placeholder_in;

use super::{Rules, metadata, storage};
use crate::built_in::field::Field;
use crate::built_in::syntax::Syntax;
use crate::{Code, Fault};

/// A label holds 63 characters, and the controller adds `-` and a hash of up to 10.
const MAX_STATEFUL_SET_NAME: usize = 52;

#[rustfmt::skip]
pub(super) const RULES: Rules = &[
    ("apps.v1.ControllerRevision", &[|revision| revision.get("data").require().immutable()]),
    ("apps.v1.DaemonSetSpec", &[counts, selects_own_pods, runs_forever, fixed_selector, daemon_set_strategy]),
    ("apps.v1.DeploymentSpec", &[counts, selects_own_pods, runs_forever, fixed_selector, deadline, deployment_strategy]),
    ("apps.v1.ReplicaSetSpec", &[counts, selects_own_pods, runs_forever, fixed_selector]),
    ("apps.v1.StatefulSet", &[name_fits_pods]),
    ("apps.v1.StatefulSetSpec", &[stateful_set, selects_own_pods, runs_forever, stateful_set_strategy, stateful_set_update]),
    ("core.v1.ReplicationControllerSpec", &[counts, runs_forever, replication_controller]),
    ("policy.v1.PodDisruptionBudgetSpec", &[disruption_budget]),
];

fn counts(spec: Field<'_>) {
    for name in ["replicas", "minReadySeconds", "revisionHistoryLimit"] {
        spec.key(name).at_least(0);
    }
}

pub(super) fn selects_own_pods(spec: Field<'_>) {
    let selector = spec.get("selector");
    if selector.is_present() && selector.count() == 0 {
        selector.missing("must not be empty: an empty selector is invalid");
    }
    if let Some(part) = metadata::unmet_part(selector, spec.get("template.metadata.labels")) {
        part.fault(Code::InvalidLabel, "`selector` does not match template `labels`");
    }
}

/// Its selector is a plain map of labels.
fn replication_controller(spec: Field<'_>) {
    let labels = spec.get("template").require().get("metadata.labels");
    if labels.entries().any(|(key, _)| is_placeholder_in(key)) {
        return;
    }
    for (key, wanted) in spec.get("selector").entries() {
        if !is_placeholder_in(key) && wanted.differs_from(labels.key(key)) {
            return wanted.fault(Code::InvalidLabel, "`selector` does not match template `labels`");
        }
    }
}

fn runs_forever(spec: Field<'_>) {
    spec.get("template.spec.restartPolicy").one_of(&["Always"]);
    spec.get("template.spec.activeDeadlineSeconds")
        .forbid("is not supported in pods that are meant to keep running");
}

fn fixed_selector(spec: Field<'_>) {
    spec.get("selector").immutable();
}

fn deadline(spec: Field<'_>) {
    let deadline = spec.get("progressDeadlineSeconds");
    if deadline.number() <= Some(spec.get("minReadySeconds").number().unwrap_or(0)) {
        deadline.invalid(format!(
            "must be greater than minReadySeconds, and is {}",
            deadline.number().unwrap_or(0)
        ));
    }
}

/// The number in a count or a percentage of pods, which `field` must hold if it is set.
fn amount(field: Field<'_>) -> Option<i64> {
    field.at_least(0).must_be(Syntax::Percent);
    field.number().or_else(|| field.text().strip_suffix('%')?.parse().ok())
}

/// The same, where it cannot be more than all pods.
fn share(field: Field<'_>) -> Option<i64> {
    let number = amount(field);
    if field.text().ends_with('%') && number > Some(100) {
        field.invalid("must not be greater than 100%");
    }
    number
}

fn deployment_strategy(spec: Field<'_>) {
    let rolling = spec.get("strategy.rollingUpdate");
    if spec.get("strategy.type").is("Recreate") {
        let is_left_over = rolling.before().is_present() && !rolling.is_changed();
        let hint = if is_left_over { ", and the server keeps the one that it filled in earlier" } else { "" };
        return rolling.forbid(&format!("may not be specified when strategy `type` is 'Recreate'{hint}"));
    }
    let unavailable = rolling.get("maxUnavailable");
    if (share(unavailable), amount(rolling.get("maxSurge"))) == (Some(0), Some(0)) {
        unavailable.invalid("may not be 0 when `maxSurge` is 0");
    }
}

fn daemon_set_strategy(spec: Field<'_>) {
    if !spec.get("updateStrategy.type").is("RollingUpdate") {
        return;
    }
    let rolling = spec.get("updateStrategy.rollingUpdate");
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    match (share(unavailable), share(surge)) {
        (Some(0), Some(0)) => unavailable.invalid("cannot be 0 when maxSurge is 0"),
        (Some(1..), Some(1..)) => surge.invalid("may not be set when maxUnavailable is non-zero"),
        _ => {}
    }
}

fn stateful_set(spec: Field<'_>) {
    for name in ["replicas", "minReadySeconds", "ordinals.start"] {
        spec.get(name).at_least(0);
    }
    for (_, policy) in spec.get("persistentVolumeClaimRetentionPolicy").entries() {
        policy.one_of(&["Retain", "Delete"]);
    }
    if spec.release() >= 33 && !spec.get("serviceName").raw().as_str().is_some_and(str::is_empty) {
        spec.get("serviceName").must_be(Syntax::DnsLabel);
    }
    spec.get("volumeClaimTemplates").each(|claim| {
        // It becomes the name of a volume.
        claim.get("metadata.name").require().must_be(Syntax::DnsLabel);
        storage::claim_spec(claim.get("spec"));
    });
}

fn stateful_set_strategy(spec: Field<'_>) {
    let rolling = spec.get("updateStrategy.rollingUpdate");
    if !spec.get("updateStrategy.type").is("RollingUpdate") {
        return rolling.forbid("is only allowed for updateStrategy 'RollingUpdate'");
    }
    rolling.get("partition").at_least(0);
    if share(rolling.get("maxUnavailable")) == Some(0) {
        rolling.get("maxUnavailable").invalid("cannot be 0");
    }
}

fn stateful_set_update(spec: Field<'_>) {
    let message = "field is immutable: updates to statefulset spec for this field are forbidden";
    for name in ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"] {
        spec.key(name).immutable_because(message);
    }
    if spec.release() < 33 {
        spec.get("revisionHistoryLimit").immutable_because(message);
    }
}

fn name_fits_pods(stateful_set: Field<'_>) {
    let name = stateful_set.get("metadata.name");
    let length = name.text().len();
    if (MAX_STATEFUL_SET_NAME + 1..=63).contains(&length) && !is_placeholder_in(name.text()) {
        let message = format!(
            "has {length} characters; with more than {MAX_STATEFUL_SET_NAME}, the label `controller-revision-hash` is too long and no pod can be made"
        );
        name.fault(Code::NoPods, message);
    }
}

/// Before Kubernetes 1.34 the server took any pod or claim in a StatefulSet, and only making them failed.
pub(super) fn leave_to_the_controller(faults: &mut [Fault], release: u64) {
    for fault in faults.iter_mut().filter(|_| release < 34) {
        let path = fault.path.to_string();
        let is_unseen = match path.strip_prefix(".spec.template.spec.") {
            Some(field) => !matches!(field, "restartPolicy" | "activeDeadlineSeconds"),
            None => path.starts_with(".spec.volumeClaimTemplates["),
        };
        if is_unseen {
            fault.code = Code::NoPods;
        }
    }
}

fn disruption_budget(spec: Field<'_>) {
    let (available, unavailable) = (spec.get("minAvailable"), spec.get("maxUnavailable"));
    available.check(|field| _ = share(field));
    unavailable.check(|field| _ = share(field));
    if available.is_present() && unavailable.is_present() {
        spec.invalid("minAvailable and maxUnavailable cannot be both set");
    }
}
