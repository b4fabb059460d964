//! The annotations that make an object a hook, and put it in a wave. Helm's count where Argo CD's are absent.

use careen_kube::annotation;
use careen_yaml::Value;

const HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";

/// When a hook runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SyncPhase {
    PreSync,
    Sync,
    PostSync,
    SyncFail,
    PreDelete,
    PostDelete,
}

/// Whether `object` is made only to run, or not at all.
pub(crate) fn is_hook(object: &Value) -> bool {
    annotation(object, HOOK).is_some()
        || annotation(object, HELM_HOOK).is_some_and(|events| events != "crd-install")
}

/// The phases in which a hook runs. With none it is never applied.
pub(crate) fn phases(hook: &Value) -> Vec<SyncPhase> {
    let mut phases = Vec::new();
    let mut is_skipped = false;
    for word in words(hook, HOOK) {
        match word {
            "PreSync" => phases.push(SyncPhase::PreSync),
            "Sync" => phases.push(SyncPhase::Sync),
            "PostSync" => phases.push(SyncPhase::PostSync),
            "SyncFail" => phases.push(SyncPhase::SyncFail),
            "PreDelete" => phases.push(SyncPhase::PreDelete),
            "PostDelete" => phases.push(SyncPhase::PostDelete),
            "Skip" => is_skipped = true,
            _ => {}
        }
    }
    if !phases.is_empty() || is_skipped {
        return phases;
    }
    for word in words(hook, HELM_HOOK) {
        match word {
            "pre-install" | "pre-upgrade" => phases.push(SyncPhase::PreSync),
            "post-install" | "post-upgrade" => phases.push(SyncPhase::PostSync),
            "pre-delete" => phases.push(SyncPhase::PreDelete),
            "post-delete" => phases.push(SyncPhase::PostDelete),
            _ => {}
        }
    }
    phases.sort();
    phases.dedup();
    phases
}

/// The wave of any object. Lower ones are synced first.
pub(crate) fn wave(object: &Value) -> i64 {
    let number = |name: &str| annotation(object, name)?.parse().ok();
    number("argocd.argoproj.io/sync-wave").or_else(|| number("helm.sh/hook-weight")).unwrap_or(0)
}

/// When the object of a hook is deleted.
pub(crate) struct DeletePolicy {
    pub before_creation: bool,
    pub after_success: bool,
}

impl DeletePolicy {
    pub(crate) fn of(hook: &Value) -> Self {
        let own = words(hook, "argocd.argoproj.io/hook-delete-policy");
        let policies = Vec::from_iter(own.chain(words(hook, "helm.sh/hook-delete-policy")));
        let has = |names: [&str; 2]| policies.iter().any(|policy| names.contains(policy));
        let after_success = has(["HookSucceeded", "hook-succeeded"]);
        let has_other = after_success || has(["HookFailed", "hook-failed"]);
        Self {
            before_creation: has(["BeforeHookCreation", "before-hook-creation"]) || !has_other,
            after_success,
        }
    }
}

/// The items between the commas of an annotation.
pub(crate) fn words<'o>(object: &'o Value, name: &str) -> impl Iterator<Item = &'o str> + use<'o> {
    annotation(object, name).unwrap_or_default().split(',').map(str::trim)
}
