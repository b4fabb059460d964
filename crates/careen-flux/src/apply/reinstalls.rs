//! Releases that are installed afresh because their HelmRelease is renamed or moved.

use std::collections::BTreeMap;

use careen_cluster::{Effect, Key, Plan, Reinstall, Version};

use crate::Kind;

/// The releases of `plan` that are deleted and come back, under their own name or another.
pub(super) fn of_deleted_releases(plan: &Plan) -> Vec<Reinstall> {
    let mut reinstalls = Vec::new();
    let mut releases = Vec::new();
    for (address, fate) in &plan.fates {
        if address.identity().is(Kind::HelmRelease.group(), "HelmRelease") {
            releases.push((address, fate));
        }
    }
    // A new release is taken for a renamed one if it has the chart, and either the name or the namespace.
    let mut by_name = BTreeMap::new();
    let mut by_namespace = BTreeMap::new();
    for &(address, fate) in &releases {
        if fate.effect != Effect::Create {
            continue;
        }
        let chart = fate.after.as_ref().and_then(chart_of);
        by_name.insert((chart, &address.cluster, &address.id.name), address);
        by_namespace.insert((chart, &address.cluster, &address.id.namespace), address);
    }
    for (address, fate) in releases {
        let Some(before) = &fate.before else { continue };
        if before.object.value["spec"]["suspend"].as_bool() == Some(true) {
            continue;
        }
        let successor = by_name.get(&(chart_of(before), &address.cluster, &address.id.name));
        let successor =
            successor.or(by_namespace.get(&(chart_of(before), &address.cluster, &address.id.namespace)));
        let detail = match (fate.effect, successor) {
            (Effect::Replace, _) if fate.is_race => {
                "it may be deleted and made again, which uninstalls it".to_owned()
            }
            (Effect::Replace, _) => "it is deleted and made again, which uninstalls it".to_owned(),
            (Effect::Delete, Some(successor)) => {
                format!("it is uninstalled, and {successor} is installed afresh")
            }
            _ => continue,
        };
        let advice = "Suspend it in an earlier change, and keep its `releaseName` and `storageNamespace`, so that it is taken over.";
        let release = Key::new(Kind::HelmRelease, address.id.namespace.clone(), address.id.name.clone())
            .in_cluster(&address.cluster);
        reinstalls.push(Reinstall { release, detail, advice });
    }
    reinstalls
}

/// The name of the chart, or of the `chartRef`, of a HelmRelease.
fn chart_of(release: &Version) -> Option<&str> {
    let spec = &release.object.value["spec"];
    spec["chart"]["spec"]["chart"].as_str().or(spec["chartRef"]["name"].as_str())
}
