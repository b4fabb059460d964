//! Builds a kustomization as a part of a job.

mod patches;

use std::sync::Arc;

use careen_files::{Edited, Files, Kind};
use careen_go::path;
use careen_kustomize::{Concern, LoadRestriction, Options, Order, find_kustomization};
use careen_yaml::Value;

use crate::front_end::Render;
use crate::sources::{RemoteBases, Tree};
use crate::{Cause, Object, Remark};

/// One run of kustomize.
pub struct Kustomize<'a> {
    /// The tree that [`open`] was given.
    pub tree: &'a Tree,
    /// What it gave, or a view of that.
    pub files: &'a dyn Files,
    /// The folder to build.
    pub folder: &'a str,
    /// What stands in place of the folder's own kustomization, if anything does.
    pub kustomization: Option<&'a Value>,
    /// Which files a kustomization may read.
    pub load_restriction: LoadRestriction,
    /// Whether a base may be in another git repository.
    pub allows_remote_bases: bool,
}

/// What kustomize has built.
pub struct Built {
    /// In the order in which they were read.
    pub objects: Vec<Object>,
    /// The patches that select nothing.
    pub remarks: Vec<Remark>,
    /// Roughly the size of the objects as text.
    pub bytes: usize,
}

/// The files of `tree`, with the edits that a replay makes to them.
pub fn open(tree: &Tree, render: &mut Render<'_>) -> Result<Arc<dyn Files>, Cause> {
    let original = render.sources.open(tree)?;
    let edits = std::mem::take(&mut render.edits);
    if edits.is_empty() { Ok(original) } else { Ok(Arc::new(Edited { original, edits })) }
}

/// The `resources` of a kustomization for a `folder` that has none: each file under it that `is_manifest`, and each
/// folder that has a kustomization of its own, in sorted order. Each starts with `./`.
pub fn resources_under(
    files: &dyn Files,
    folder: &str,
    is_manifest: &dyn Fn(&str) -> bool,
) -> Result<Vec<String>, Cause> {
    let mut found = Vec::new();
    collect_resources(files, folder, ".", is_manifest, &mut found)?;
    Ok(found)
}

fn collect_resources(
    files: &dyn Files,
    root: &str,
    relative: &str,
    is_manifest: &dyn Fn(&str) -> bool,
    found: &mut Vec<String>,
) -> Result<(), Cause> {
    for entry in files.list(&path::join(root, relative))?.iter() {
        let child = format!("{relative}/{}", entry.name);
        match entry.kind {
            Kind::File if is_manifest(&child) => found.push(child),
            Kind::File => {}
            Kind::Folder if find_kustomization(files, &path::join(root, &child))?.is_some() => {
                found.push(child)
            }
            Kind::Folder => collect_resources(files, root, &child, is_manifest, found)?,
        }
    }
    Ok(())
}

impl Kustomize<'_> {
    /// Runs it. Its warnings go to `render`.
    pub fn build(&self, render: &mut Render<'_>) -> Result<Built, Cause> {
        let remote_bases = RemoteBases::of(&render.sources, render.is_altered, self.allows_remote_bases);
        let options = Options {
            load_restriction: self.load_restriction,
            order: Some(Order::Fifo),
            observed: render.observed,
            threads: careen_threads::is_worker(),
            resolver: Some(remote_bases.clone()),
            ..Options::default()
        };
        let built = match self.kustomization {
            Some(given) => careen_kustomize::build_with(self.files, self.folder, given, &options),
            None => careen_kustomize::build(self.files, self.folder, &options),
        };
        remote_bases.record_in(&mut render.sources);
        let built = built?;
        for warning in &built.warnings {
            if matches!(warning.concern, Concern::Utf16(_)) {
                render.sources.warnings.push(warning.concern.to_string());
            }
        }
        Ok(Built {
            remarks: patches::unmatched(&built.warnings, self.files, self.tree.is_under_review()),
            objects: built.objects.into_iter().map(Object::from).collect(),
            bytes: built.bytes,
        })
    }
}
