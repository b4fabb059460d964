//! Learns how the cluster's Flux behaves even where the Kustomization that says so has failed, or where
//! nothing lists the manifests that `flux bootstrap` wrote.
//!
//! Otherwise one mistake would change the Flux version, and with it the rules for every other file.
//! What is found here is read as it is written, with no patches, and is never rendered.

use careen_cluster::front_end::{Cluster, contained};
use careen_cluster::sources::{Opener, Tree};
use careen_cluster::{Resource, read_objects};
use careen_files::{Files, Kind as FileKind, inside};
use careen_go::path;
use careen_kustomize::read_kustomization;
use foldhash::HashSet;

use crate::Kind;
use crate::controllers::describes_controllers;
use crate::front_end::InstalledFlux;
use crate::kind::Reference;
use crate::planner::Planner;
use crate::resource::resource_of;

/// A file with none of these neither describes the controllers nor leads to one that does.
const TELLING_WORDS: [&str; 4] =
    ["FluxInstance", "flux-instance", "-controller", "kustomize.toolkit.fluxcd.io/v"];

/// What describes the controllers although it is not rendered. There is nothing if something that is does.
pub(crate) fn unrendered_statements(flux: &InstalledFlux, cluster: &Cluster<'_>) -> Vec<Resource> {
    if cluster.store.all().any(|resource| describes_controllers(resource)) {
        return Vec::new();
    }
    // The render that met the same fault has reported it.
    contained(|| Ok(salvage(flux, cluster)), |bug| bug).unwrap_or_default()
}

/// What describes the controllers in the files of the failed Kustomizations, and of those below them.
/// Failing that, what bootstrapping installed: Flux keeps running although it does not apply itself.
fn salvage(flux: &InstalledFlux, cluster: &Cluster<'_>) -> Vec<Resource> {
    let has_failed = |producer: &&Resource| cluster.has_failed(&producer.key);
    let producers = cluster.store.producers().map(|producer| &**producer);
    let mut pending = Vec::from_iter(producers.filter(has_failed).cloned());
    let mut found = Vec::new();
    let mut visited = HashSet::default();
    while let Some(resource) = pending.pop() {
        if describes_controllers(&resource) {
            found.push(resource);
        } else if let Some(tree) = own_tree_of(flux, cluster, &resource)
            && let Ok(files) = Opener::new(cluster.renderer, cluster.repository).open(&tree)
        {
            let mut places = vec![inside(resource.value["spec"]["path"].as_str().unwrap_or_default())];
            while let Some(place) = places.pop() {
                if visited.insert((tree.clone(), place.clone())) {
                    places.extend(listed_in(&*files, &place));
                    pending.extend(resources_in(&*files, &place, &resource.key.namespace));
                }
            }
        }
    }
    if found.is_empty() {
        let bootstrapped = path::join(&cluster.entry_path, "flux-system/gotk-components.yaml");
        found = resources_in(&*cluster.repository.files, &bootstrapped, "flux-system");
    }
    found
}

/// The source of a Kustomization that applies the repository's own files to the entry folder's cluster.
fn own_tree_of(flux: &InstalledFlux, cluster: &Cluster<'_>, resource: &Resource) -> Option<Tree> {
    if resource.key.kind != Kind::Kustomization || !resource.target_cluster().is_empty() {
        return None;
    }
    let source: Reference = careen_yaml::from_value(&resource.value["spec"]["sourceRef"]).ok()?;
    let tree = Planner::new(flux, cluster.plan_context()).tree(&source.seen_from(&resource.key)).ok()?;
    if tree.is_under_review() { Some(tree) } else { None }
}

/// What a folder's kustomization lists. A folder with none that can be read stands for all that is in it.
fn listed_in(files: &dyn Files, place: &str) -> Vec<String> {
    if files.kind(place) != Ok(Some(FileKind::Folder)) {
        return Vec::new();
    }
    let Ok(Some(own)) = read_kustomization(files, place) else {
        let entries = files.list(place).unwrap_or_default();
        return entries.iter().map(|entry| path::join(place, &entry.name)).collect();
    };
    let listed =
        ["resources", "bases", "components"].map(|field| own.value[field].as_list().unwrap_or_default());
    listed.into_iter().flatten().filter_map(|item| Some(path::join(place, item.as_str()?))).collect()
}

fn resources_in(files: &dyn Files, place: &str, namespace: &str) -> Vec<Resource> {
    if !matches!(path::ext(place), ".yaml" | ".yml") {
        return Vec::new();
    }
    let contents = files.read(place).unwrap_or_default();
    if !TELLING_WORDS.iter().any(|word| memchr::memmem::find(&contents, word.as_bytes()).is_some()) {
        return Vec::new();
    }
    let objects = read_objects(place, &contents).unwrap_or_default();
    objects.iter().filter_map(|object| resource_of(&object.value, namespace)).collect()
}
