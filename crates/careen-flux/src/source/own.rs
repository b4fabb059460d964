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
    /// From the objects of the entry folder at `entry`.
    pub(crate) fn of_entry(resources: &[Arc<Resource>], entry: &str, files: &dyn Files) -> Self {
        // An OCI artifact or a bucket may be filled from a subfolder. Then the paths lead somewhere only from there.
        let syncs = || {
            resources.iter().filter(|resource| {
                resource.key.kind == Kind::Kustomization
                    && matches!(
                        resource.value["spec"]["sourceRef"]["kind"].as_str(),
                        Some("OCIRepository" | "Bucket")
                    )
            })
        };
        let paths = || {
            syncs()
                .filter_map(|sync| sync.value["spec"]["path"].as_str())
                .map(inside)
                .filter(|path| path != ".")
        };
        let leads_somewhere =
            |root: &&str| paths().any(|to| files.kind(&path::join(root, &to)) == Ok(Some(FileKind::Folder)));
        let mut roots = std::iter::once("").chain(entry.match_indices('/').map(|(slash, _)| &entry[..slash]));
        let root = roots.find(leads_somewhere).unwrap_or_default();
        let mut own = Self { root: root.to_owned(), entry: inside(&entry[root.len()..]), ..Self::default() };
        for resource in resources.iter() {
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
        for source in spec["sources"]
            .as_list()
            .filter(|_| resource.key.kind == Kind::ArtifactGenerator)
            .unwrap_or_default()
        {
            self.named.extend(
                careen_yaml::from_value::<Reference>(source)
                    .map(|reference| reference.seen_from(&resource.key)),
            );
        }
    }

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
