//! Which sources are the repository under review, judging by its entry folder.

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_cluster::sources::{Origin, Tree};
use careen_cluster::{Key, Resource, StandIn};
use careen_files::{Files, Kind as FileKind, inside};
use careen_go::path;

use crate::Kind;
use crate::kind::Reference;
use crate::kinds::instance;

/// The sources that stand for the repository under review.
#[derive(Debug, Clone, Default)]
pub(crate) struct OwnSources {
    /// The folder that those sources start at, or empty for the repository's root.
    root: String,
    /// The entry folder, from `root`.
    entry: String,
    /// Those that the entry folder's Kustomizations name. If nothing renders one, bootstrapping made it.
    named: BTreeSet<Key>,
    /// Those from which the cluster reads the entry folder itself, whatever their URL.
    syncing: BTreeSet<Key>,
    /// Whether one of those has been rendered. Bootstrapping then explains no other source.
    renders_its_sync: bool,
}

impl OwnSources {
    /// Reads them from `resources`, the objects of the entry folder at `entry`.
    pub(crate) fn of_entry(resources: &[Arc<Resource>], entry: &str, files: &dyn Files) -> Self {
        let root = root_of_artifact(resources, entry, files);
        let mut own = Self { root: root.to_owned(), entry: inside(&entry[root.len()..]), ..Self::default() };
        for resource in resources {
            own.read_entry(resource);
        }
        own.renders_its_sync = resources.iter().any(|resource| own.syncs_entry(&resource.key));
        own
    }

    pub(super) fn origin(&self) -> Origin {
        Origin::Local(StandIn::Inside(inside(&self.root)))
    }

    pub(super) fn tree(&self) -> Tree {
        Tree { origin: self.origin(), ..Tree::working_tree() }
    }

    fn read_entry(&mut self, resource: &Resource) {
        let spec = &resource.value["spec"];
        if resource.key.kind == Kind::Kustomization
            && let Ok(reference) = careen_yaml::from_value::<Reference>(&spec["sourceRef"])
        {
            let source = reference.seen_from(&resource.key);
            self.note_sync(&source, spec["path"].as_str());
            self.named.insert(source);
        }
        // Where the Kustomizations read generated artifacts, it is the generator that names the repository.
        if resource.key.kind == Kind::ArtifactGenerator {
            for source in spec["sources"].as_list().unwrap_or_default() {
                if let Ok(reference) = careen_yaml::from_value::<Reference>(source) {
                    self.named.insert(reference.seen_from(&resource.key));
                }
            }
        }
    }

    /// Notes the source that a FluxInstance syncs from.
    pub(crate) fn read_instance(&mut self, instance: &Resource) {
        if let Some(source) = instance::sync_source(instance).filter(|source| source.cluster.is_empty()) {
            self.note_sync(&source, instance.value["spec"]["sync"]["path"].as_str());
            self.renders_its_sync |= self.syncs_entry(&source);
        }
    }

    fn note_sync(&mut self, source: &Key, path: Option<&str>) {
        let entry = &self.entry;
        // Any repository has a root, so that path alone proves nothing.
        if inside(path.unwrap_or_default()) == *entry && (entry != "." || source.name == "flux-system") {
            self.syncing.insert(source.clone());
        }
    }

    /// Whether `source` is taken to have been made by bootstrapping, where nothing renders it.
    pub(super) fn is_bootstrapped(&self, source: &Key) -> bool {
        let source = &source.in_entry_cluster();
        self.named.contains(source)
            && source.kind != Kind::ExternalArtifact
            && (!self.renders_its_sync || self.syncs_entry(source))
    }

    pub(super) fn syncing(&self) -> impl Iterator<Item = &Key> {
        self.syncing.iter()
    }

    pub(super) fn syncs_entry(&self, source: &Key) -> bool {
        self.syncing.contains(source)
    }
}

/// The folder above `entry` at which the paths of its Kustomizations start, or empty for the repository's root.
///
/// An OCI artifact or a bucket may be filled from a subfolder. Then the paths lead somewhere only from there.
fn root_of_artifact<'e>(resources: &[Arc<Resource>], entry: &'e str, files: &dyn Files) -> &'e str {
    let mut paths = Vec::new();
    for resource in resources {
        let spec = &resource.value["spec"];
        if resource.key.kind == Kind::Kustomization
            && matches!(spec["sourceRef"]["kind"].as_str(), Some("OCIRepository" | "Bucket"))
            && let Some(path) = spec["path"].as_str().map(inside)
            && path != "."
        {
            paths.push(path);
        }
    }
    let folders_above = entry.match_indices('/').map(|(slash, _)| &entry[..slash]);
    for root in std::iter::once("").chain(folders_above) {
        if paths.iter().any(|to| files.kind(&path::join(root, to)) == Ok(Some(FileKind::Folder))) {
            return root;
        }
    }
    ""
}
