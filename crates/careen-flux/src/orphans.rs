//! Flux objects in files that nothing includes.

use std::collections::BTreeSet;

use careen_cluster::{Build, Object, Producer, Repository, read_objects};
use careen_files::{Files, Kind as FileKind};
use careen_go::path;
use careen_kustomize::is_kustomization_file;

use crate::{Kind, Survey};

/// The Flux objects in files that lie under a kustomization of `build`, and that nothing includes.
///
/// A failed Kustomization stops reading early, so a build with one has none.
pub(crate) fn orphans(build: &Build, repository: &Repository) -> Vec<Object> {
    let files = &*repository.files;
    let kustomizations =
        build.producers.iter().filter(|producer| producer.resource.key.kind == Kind::Kustomization);
    if kustomizations.clone().any(|producer| producer.output.is_none()) {
        return Vec::new();
    }
    let read: BTreeSet<String> = kustomizations.flat_map(Producer::files_read).collect();
    let mut unread = Vec::new();
    let mut walked = BTreeSet::new();
    for file in read.iter().filter(|file| is_kustomization_file(path::base(file))) {
        find_unread(files, path::dir(file).into_owned(), &read, &mut walked, &mut unread);
    }
    let mut orphans = Vec::from_iter(unread.iter().flat_map(|file| flux_objects_in(files, file)));
    if !orphans.is_empty() {
        // Another cluster may include what this one does not.
        let survey = Survey::of(files, ".").unwrap_or_default();
        orphans.retain(|object| !survey.mentions(&object.source.file));
    }
    orphans
}

/// Adds to `unread` the YAML files under `folder` that are not among `read`.
fn find_unread(
    files: &dyn Files,
    folder: String,
    read: &BTreeSet<String>,
    walked: &mut BTreeSet<String>,
    unread: &mut Vec<String>,
) {
    if !walked.insert(folder.clone()) {
        return;
    }
    for entry in files.list(&folder).unwrap_or_default().iter().filter(|entry| !entry.name.starts_with('.')) {
        let child = path::join(&folder, &entry.name);
        match entry.kind {
            FileKind::Folder if entry.name == "templates" => {}
            FileKind::Folder => find_unread(files, child, read, walked, unread),
            FileKind::File if matches!(path::ext(&child), ".yaml" | ".yml") && !read.contains(&child) => {
                unread.push(child)
            }
            FileKind::File => {}
        }
    }
}

fn flux_objects_in(files: &dyn Files, file: &str) -> Vec<Object> {
    let Ok(contents) = files.read(file) else { return Vec::new() };
    if memchr::memmem::find(&contents, b"fluxcd.").is_none() {
        return Vec::new();
    }
    let mut objects = read_objects(file, &contents).unwrap_or_default();
    objects.retain(|object| Kind::of(&object.value).is_some_and(|kind| kind.group().contains("fluxcd.")));
    objects
}
