//! Finds the folders that clusters sync from.
//!
//! This is the one place that looks at loose files, and it yields only folders. A folder that a
//! sync object states is certain. Otherwise it is one whose Kustomizations nothing else leads to.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::read_objects;
use careen_files::{Files, Kind as FileKind, inside};
use careen_go::path;
use careen_kustomize::is_kustomization_file;
use careen_yaml::Value;

use crate::Kind;

/// What the YAML files under one folder say about entry folders.
#[derive(Debug, Default)]
pub struct Survey {
    /// Folders that a FluxInstance or a bootstrapped `flux-system` Kustomization syncs.
    stated: BTreeSet<String>,
    /// Each file with Flux Kustomizations, and their paths.
    syncs: BTreeMap<String, Vec<String>>,
    /// Files that seem to hold Flux Kustomizations and do not parse. They must not hide their cluster.
    broken: Vec<String>,
    /// Each folder with a kustomization file, and what that lists.
    lists: BTreeMap<String, Vec<String>>,
}

/// Folders that could each be an entry folder, and do not look like the clusters of one fleet.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot tell which of these folders a cluster syncs from: {}", .0.join(", "))]
pub struct Ambiguous(pub Vec<String>);

impl Survey {
    /// Reads the YAML files under `folder`. Hidden folders and submodules are passed over.
    pub fn of(files: &dyn Files, folder: &str) -> Result<Self, careen_files::Error> {
        let mut survey = Self::default();
        survey.walk(files, folder)?;
        Ok(survey)
    }

    fn walk(&mut self, files: &dyn Files, folder: &str) -> Result<(), careen_files::Error> {
        for entry in files.list(folder)?.iter() {
            let child = path::join(folder, &entry.name);
            if entry.kind == FileKind::Folder {
                let is_passed_over = entry.name.starts_with('.')
                    || entry.name == "node_modules"
                    || files.submodule(&child).is_some();
                if !is_passed_over {
                    self.walk(files, &child)?;
                }
            } else if is_kustomization_file(&entry.name) || matches!(path::ext(&child), ".yaml" | ".yml") {
                self.read_file(files, child)?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, files: &dyn Files, file: String) -> Result<(), careen_files::Error> {
        let contents = match files.read(&file) {
            Err(careen_files::Error::Unknown { .. }) => return Ok(()),
            contents => contents?,
        };
        let mentions = |word: &str| memchr::memmem::find(&contents, word.as_bytes()).is_some();
        let has_syncs = mentions("kustomize.toolkit.fluxcd.io/v");
        if !is_kustomization_file(path::base(&file)) && !has_syncs && !mentions("sync:") {
            return Ok(());
        }
        match read_objects(&file, &contents) {
            Ok(objects) => {
                for object in &objects {
                    self.read_object(&object.value, &file);
                }
            }
            // A template is not meant to parse.
            Err(_) if has_syncs && !mentions("{{") => {
                self.syncs.insert(file.clone(), Vec::new());
                self.broken.push(file);
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn read_object(&mut self, object: &Value, file: &str) {
        let spec = &object["spec"];
        let kind = Kind::of(object);
        if kind == Some(Kind::Kustomization) {
            let target = inside(spec["path"].as_str().unwrap_or_default());
            if object["metadata"]["name"].as_str() == Some("flux-system") {
                self.stated.insert(target.clone());
            }
            self.syncs.entry(file.to_owned()).or_default().push(target);
        } else if is_kustomization_file(path::base(file)) {
            let folder = path::dir(file);
            let mut listed = Vec::new();
            for field in ["resources", "bases", "components"] {
                for item in object[field].as_list().unwrap_or_default().iter().filter_map(Value::as_str) {
                    listed.push(path::join(&folder, item));
                }
            }
            self.lists.insert(folder.to_string(), listed);
        }
        // A FluxInstance, the HelmRelease of its chart, or a values file for that chart.
        if kind == Some(Kind::FluxInstance) {
            self.read_instance(spec);
        }
        self.read_instance(&spec["values"]["instance"]);
        self.read_instance(&object["instance"]);
    }

    /// Notes the folder that the spec of a FluxInstance syncs, if it names one.
    fn read_instance(&mut self, spec: &Value) {
        if let Some(path) = spec["sync"]["path"].as_str() {
            self.stated.insert(inside(path));
        }
    }

    /// The paths that Kustomizations name, which start at the repository's root.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.syncs.values().flatten().map(String::as_str)
    }

    /// Whether a kustomization file lists `file`, or a Kustomization takes it with the rest of a folder.
    pub(crate) fn mentions(&self, file: &str) -> bool {
        if self.lists.values().flatten().any(|listed| listed == file) {
            return true;
        }
        for folder in ancestors(file) {
            if self.lists.contains_key(folder) {
                // Its kustomization file decides, and does not list this one.
                break;
            }
            if self.stated.contains(folder) || self.paths().any(|path| path == folder) {
                return true;
            }
        }
        false
    }

    /// The entry folders that sync objects state, if they are in `files` at or under `folder`.
    pub fn stated_entries(&self, files: &dyn Files, folder: &str) -> Vec<String> {
        let exists =
            |entry: &&String| contains(folder, entry) && files.kind(entry) == Ok(Some(FileKind::Folder));
        self.stated.iter().filter(exists).cloned().collect()
    }

    /// Every cluster's entry folder, for a survey of the whole repository.
    pub fn entries(&self, files: &dyn Files) -> Result<Vec<String>, Ambiguous> {
        let mut entries = self.stated_entries(files, ".");
        let unreached = self.unreached();
        if entries.is_empty() {
            return guess_entries(unreached);
        }
        // A cluster beside the others may not be bootstrapped yet, or its statement may not parse.
        let mut beside = Vec::new();
        for folder in unreached {
            let looks_like_a_cluster =
                is_in_clusters(&folder) || self.broken.iter().any(|file| contains(&folder, file));
            if looks_like_a_cluster && entries.iter().any(|entry| path::dir(entry) == path::dir(&folder)) {
                beside.push(folder);
            }
        }
        entries.extend(beside);
        entries.sort();
        entries.dedup();
        Ok(entries)
    }

    /// The topmost folders that hold Kustomizations to which no other Kustomization leads.
    fn unreached(&self) -> Vec<String> {
        let mut elsewhere = Vec::new();
        for (file, targets) in &self.syncs {
            for target in targets {
                if !contains(target, file) {
                    elsewhere.push(target.clone());
                }
            }
        }
        let reached = self.with_all_listed(elsewhere);
        let mut roots = BTreeSet::new();
        for (file, targets) in &self.syncs {
            if ancestors(file).any(|above| reached.contains(above)) {
                continue;
            }
            match targets.iter().find(|target| contains(target, file) && *target != ".") {
                Some(own_path) => {
                    roots.insert(own_path.clone());
                }
                None => roots.extend(self.outermost_listers(file)),
            }
        }
        let is_nested = |root: &&String| ancestors(root).skip(1).any(|above| roots.contains(above));
        roots.iter().filter(|root| !is_nested(root)).cloned().collect()
    }

    /// `places`, and all that the kustomization files in or under them list.
    fn with_all_listed(&self, mut places: Vec<String>) -> BTreeSet<String> {
        let mut reached = BTreeSet::new();
        while let Some(place) = places.pop() {
            if !reached.insert(place.clone()) {
                continue;
            }
            for (folder, listed) in self.lists.range(place.clone()..) {
                if !folder.starts_with(&place) {
                    break;
                }
                if contains(&place, folder) {
                    places.extend_from_slice(listed);
                }
            }
        }
        reached
    }

    /// The folders whose kustomization files lead to `file` and are listed by none, or else its own.
    fn outermost_listers(&self, file: &str) -> Vec<String> {
        let mut pending = vec![file.to_owned()];
        let mut seen = BTreeSet::new();
        let mut outermost = Vec::new();
        while let Some(place) = pending.pop() {
            let mut is_listed = false;
            for (folder, listed) in &self.lists {
                if listed.contains(&place) {
                    is_listed = true;
                    if seen.insert(folder) {
                        pending.push(folder.clone());
                    }
                }
            }
            if !is_listed {
                outermost.push(if place == file { path::dir(file).into_owned() } else { place });
            }
        }
        outermost
    }
}

/// The entry folders among `candidates`, where no sync object states any.
fn guess_entries(candidates: Vec<String>) -> Result<Vec<String>, Ambiguous> {
    let conventional: Vec<String> =
        candidates.iter().filter(|folder| is_in_clusters(folder)).cloned().collect();
    if !conventional.is_empty() {
        return Ok(conventional);
    }
    let are_siblings = candidates.windows(2).all(|pair| path::dir(&pair[0]) == path::dir(&pair[1]));
    let are_several_at_the_root = candidates.iter().skip(1).any(|folder| path::dir(folder) == ".");
    if are_siblings && !are_several_at_the_root { Ok(candidates) } else { Err(Ambiguous(candidates)) }
}

/// Whether `folder` lies directly in one that is called `clusters`.
fn is_in_clusters(folder: &str) -> bool {
    path::base(&path::dir(folder)) == "clusters"
}

/// `place`, each folder above it, and the root.
fn ancestors(place: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(place), |below| match below.rsplit_once('/') {
        Some((above, _)) => Some(above),
        None if *below == "." => None,
        None => Some("."),
    })
}

/// Whether `place` is `folder`, or lies under it.
fn contains(folder: &str, place: &str) -> bool {
    ancestors(place).any(|above| above == folder)
}
