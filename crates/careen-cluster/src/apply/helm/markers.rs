//! The annotations by which an object tells Helm to treat it otherwise.

use careen_kube::annotation;
use careen_yaml::Value;

const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

/// Whether Helm keeps the object when an upgrade no longer prints it.
pub(crate) fn survives_upgrade(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY) == Some("keep")
}

/// Whether Helm keeps the object at an uninstall, which it does for a policy of any value.
pub fn survives_uninstall(object: &Value) -> bool {
    annotation(object, RESOURCE_POLICY).is_some()
}

/// Whether the object is a hook, and so no part of the release's manifest.
pub(crate) fn is_hook(object: &Value) -> bool {
    annotation(object, "helm.sh/hook").is_some()
}

/// Whether a hook runs at `event`, such as `pre-upgrade`.
pub fn runs_at(hook: &Value, event: &str) -> bool {
    lists(hook, "helm.sh/hook", event) || (event == "test" && lists(hook, "helm.sh/hook", "test-success"))
}

/// Whether a hook's object is deleted at `moment`, such as `hook-succeeded`.
pub(crate) fn is_deleted_at(hook: &Value, moment: &str) -> bool {
    const NAME: &str = "helm.sh/hook-delete-policy";
    if annotation(hook, NAME).is_none() {
        moment == "before-hook-creation"
    } else {
        lists(hook, NAME, moment)
    }
}

/// The weight by which the hooks of one event are ordered, the lowest first.
pub(crate) fn hook_weight(hook: &Value) -> i64 {
    annotation(hook, "helm.sh/hook-weight").and_then(|weight| weight.parse().ok()).unwrap_or(0)
}

fn lists(object: &Value, name: &str, word: &str) -> bool {
    annotation(object, name)
        .is_some_and(|list| list.split(',').any(|item| item.trim().eq_ignore_ascii_case(word)))
}
