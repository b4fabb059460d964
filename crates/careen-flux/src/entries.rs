//! Finds the folders that clusters sync from.
//!
//! This is the one place that looks at loose files, and it yields only folders. A folder that a
//! sync object states is certain. Otherwise it is one whose Kustomizations nothing else leads to.

use std::collections::{BTreeMap, BTreeSet};

use careen_cluster::read_objects;
use careen_files::{Files, Kind as FileKind, inside};
use careen_go::path;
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
    /// Hidden folders and submodules are passed over.
    pub fn of(files: &dyn Files, folder: &str) -> Result<Self, careen_files::Error> {
        let mut survey = Self::default();
        survey.walk(files, folder)?;
        Ok(survey)
    }

    fn walk(&mut self, files: &dyn Files, folder: &str) -> Result<(), careen_files::Error> {
        for entry in files.list(folder)?.iter() {
            let child = path::join(folder, &entry.name);
            let is_list = careen_kustomize::is_kustomization_file(&entry.name);
            match entry.kind {
                FileKind::Folder if entry.name.starts_with('.') || entry.name == "node_modules" => {}
                FileKind::Folder if files.submodule(&child).is_some() => {}
                FileKind::Folder => self.walk(files, &child)?,
                FileKind::File if is_list || matches!(path::ext(&child), ".yaml" | ".yml") => {
                    let contents = match files.read(&child) {
                        Err(careen_files::Error::Unknown { .. }) => continue,
                        contents => contents?,
                    };
                    let mentions = |word: &str| memchr::memmem::find(&contents, word.as_bytes()).is_some();
                    let has_syncs = mentions("kustomize.toolkit.fluxcd.io/v");
                    if !is_list && !has_syncs && !mentions("sync:") {
                        continue;
                    }
                    match read_objects(&child, &contents) {
                        Ok(objects) => {
                            for object in objects.iter() {
                                self.read(&object.value, &child, is_list);
                            }
                        }
                        // A template is not meant to parse.
                        Err(_) if has_syncs && !mentions("{{") => {
                            self.syncs.insert(child.clone(), Vec::new());
                            self.broken.push(child);
                        }
                        Err(_) => {}
                    }
                }
                FileKind::File => {}
            }
        }
        Ok(())
    }

    fn read(&mut self, object: &Value, file: &str, is_list: bool) {
        let spec = &object["spec"];
        if Kind::of(object) == Some(Kind::Kustomization) {
            let target = inside(spec["path"].as_str().unwrap_or_default());
            if object["metadata"]["name"].as_str() == Some("flux-system") {
                self.stated.insert(target.clone());
            }
            self.syncs.entry(file.to_owned()).or_default().push(target);
        } else if is_list {
            let folder = path::dir(file);
            let listed = ["resources", "bases", "components"]
                .iter()
                .flat_map(|field| object[field].as_list().unwrap_or_default());
            self.lists.insert(
                folder.to_string(),
                listed.filter_map(Value::as_str).map(|item| path::join(&folder, item)).collect(),
            );
        }
        // A FluxInstance, the HelmRelease of its chart, or a values file for that chart.
        let instance = (Kind::of(object) == Some(Kind::FluxInstance)).then_some(spec);
        let instances = instance.into_iter().chain([&spec["values"]["instance"], &object["instance"]]);
        self.stated.extend(instances.filter_map(|instance| instance["sync"]["path"].as_str()).map(inside));
    }

    /// The paths that Kustomizations name, which start at the repository's root.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.syncs.values().flatten().map(String::as_str)
    }

    /// Whether a kustomization file lists `file`, or a Kustomization takes it with the rest of a folder.
    pub(crate) fn mentions(&self, file: &str) -> bool {
        let mut unlisted_folders = ancestors(file).take_while(|folder| !self.lists.contains_key(*folder));
        self.lists.values().flatten().any(|listed| listed == file)
            || unlisted_folders
                .any(|folder| self.stated.contains(folder) || self.paths().any(|path| path == folder))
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
            let is_fleet = unreached.windows(2).all(|pair| path::dir(&pair[0]) == path::dir(&pair[1]));
            let in_clusters = |folder: &&String| path::base(&path::dir(folder)) == "clusters";
            let conventional: Vec<String> = unreached.iter().filter(in_clusters).cloned().collect();
            return match conventional.is_empty() {
                false => Ok(conventional),
                true if is_fleet && !unreached.iter().skip(1).any(|folder| path::dir(folder) == ".") => {
                    Ok(unreached)
                }
                true => Err(Ambiguous(unreached)),
            };
        }
        // A cluster beside the others may not be bootstrapped yet, or its statement may not parse.
        let is_beside = |folder: &String| {
            (path::base(&path::dir(folder)) == "clusters"
                || self.broken.iter().any(|file| contains(folder, file)))
                && entries.iter().any(|entry| path::dir(entry) == path::dir(folder))
        };
        entries.extend(Vec::from_iter(unreached.into_iter().filter(is_beside)));
        entries.sort();
        entries.dedup();
        Ok(entries)
    }

    /// The topmost folders that hold Kustomizations to which no other Kustomization leads.
    fn unreached(&self) -> Vec<String> {
        let foreign = self
            .syncs
            .iter()
            .flat_map(|(file, targets)| targets.iter().filter(|target| !contains(target, file)));
        let reached = self.with_all_listed(foreign.cloned().collect());
        let mut roots = BTreeSet::new();
        for (file, targets) in
            self.syncs.iter().filter(|(file, _)| !ancestors(file).any(|above| reached.contains(above)))
        {
            let own_path = targets.iter().find(|target| contains(target, file) && *target != ".");
            roots
                .extend(own_path.map_or_else(|| self.outermost_listers(file), |target| vec![target.clone()]));
        }
        let is_nested = |root: &&String| ancestors(root).skip(1).any(|above| roots.contains(above));
        roots.iter().filter(|root| !is_nested(root)).cloned().collect()
    }

    /// `places`, and all that the kustomization files in or under them list.
    fn with_all_listed(&self, mut places: Vec<String>) -> BTreeSet<String> {
        let mut reached = BTreeSet::new();
        while let Some(place) = places.pop() {
            if reached.insert(place.clone()) {
                let within =
                    self.lists.range(place.clone()..).take_while(|(folder, _)| folder.starts_with(&place));
                places.extend(
                    within
                        .filter(|(folder, _)| contains(&place, folder))
                        .flat_map(|(_, listed)| listed.clone()),
                );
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
            let mut listers = self
                .lists
                .iter()
                .filter(|(_, listed)| listed.contains(&place))
                .map(|(folder, _)| folder)
                .peekable();
            if listers.peek().is_none() {
                outermost.push(if place == file { path::dir(file).into_owned() } else { place.clone() });
            }
            pending.extend(listers.filter(|folder| seen.insert(*folder)).cloned());
        }
        outermost
    }
}

/// `place`, each folder above it, and the root.
fn ancestors(place: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(place), |below| {
        (*below != ".").then(|| below.rsplit_once('/').map_or(".", |(above, _)| above))
    })
}

fn contains(folder: &str, place: &str) -> bool {
    ancestors(place).any(|above| above == folder)
}
