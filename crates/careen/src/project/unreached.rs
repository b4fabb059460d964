//! The edited manifests that reach no cluster, since an empty report on one would read as "all is well".

use std::collections::{BTreeSet, HashSet};

use careen_cluster::Shard;
use careen_files::{Contents, Files, Kind};
use careen_go::path;
use careen_report::diff::Report;

use super::run::{Compared, Run};
use super::{DiffOptions, KindFilter};

/// The most files that the note names. Any others are counted.
const MAX_NAMED: usize = 10;

/// Whether the run wants to know of such edits, and covers enough to tell, if its report `is_empty` or not.
pub(super) fn is_looked_for(run: &Run<'_>, options: &DiffOptions, is_empty: bool) -> bool {
    let is_partial = options.only_images || !run.selection.is_everything() || run.shard != Shard::default();
    !is_partial && !run.is_plain && (options.finds_unreached_edits || is_empty)
}

/// The note on such edits, if there are any and the run has seen enough to know. `edits_read` has the
/// [`edits_that_are_read`] of all its clusters.
pub(super) fn note(
    run: &Run<'_>,
    edits_read: Option<HashSet<String>>,
    has_failures: bool,
    report: &Report,
    options: &DiffOptions,
) -> Option<String> {
    // What a failure stops might have read any file.
    let has_failures =
        has_failures || report.clusters.iter().any(|cluster| !cluster.diff.suppressed.is_empty());
    if has_failures || !is_looked_for(run, options, report.is_empty()) {
        return None;
    }
    let shows_all =
        options.kinds == KindFilter::default() && report.clusters.iter().all(|it| it.diff.hidden == 0);
    let reaching = if shows_all && report.is_empty() { HashSet::new() } else { edits_read? };
    let sides = [&**run.base.as_ref()?.files(), &**run.head.files()];
    let mut paths = BTreeSet::new();
    for files in sides {
        add_manifest_paths(files, ".", &mut paths);
    }
    let mut edited = Vec::new();
    for path in paths.into_iter().filter(|path| !reaching.contains(path)) {
        let [old, new] = sides.map(|files| files.read(&path).ok());
        if old != new && old.iter().chain(&new).any(|contents| is_for_a_cluster(&path, contents)) {
            edited.push(path);
        }
    }
    let (edits, reach) = match edited.len() {
        0 => return None,
        1 => ("edit", "reaches"),
        _ => ("edits", "reach"),
    };
    let mut names = edited[..edited.len().min(MAX_NAMED)].join(", ");
    if edited.len() > MAX_NAMED {
        names += &format!(" and {} more files", edited.len() - MAX_NAMED);
    }
    let folder = run.project.folder();
    let scope = if folder == "." { String::new() } else { format!(" under {folder}") };
    Some(run.mask(&format!("the {edits} to {names} {reach} no cluster{scope}")))
}

/// The edited files that a changed producer or the entry folder reads. `None` if the cluster lacks a side.
pub(super) fn edits_that_are_read(
    Compared { comparison, sides, .. }: &Compared<'_>,
) -> Option<HashSet<String>> {
    let [before, after] = sides.as_ref()?;
    let mut paths = HashSet::new();
    for (build, this, other) in [(&comparison.before, before, after), (&comparison.after, after, before)] {
        let keys = build.producers.iter().map(|producer| Some(&producer.resource.key));
        for producer in keys.chain([None]) {
            paths.extend(this.edited_files(producer, other).into_iter().map(|file| file.display_path));
        }
    }
    Some(paths)
}

/// Adds the files under `folder` that may be manifests by their names. Hidden ones are those of other tools.
fn add_manifest_paths(files: &dyn Files, folder: &str, paths: &mut BTreeSet<String>) {
    for entry in files.list(folder).unwrap_or_default().iter().filter(|entry| !entry.name.starts_with('.')) {
        let path = path::join(folder, &entry.name);
        if entry.kind == Kind::Folder {
            add_manifest_paths(files, &path, paths);
        } else if matches!(path::ext(&path), ".yaml" | ".yml" | ".jsonnet" | ".libsonnet" | ".tpl") {
            paths.insert(path);
        }
    }
}

/// Tells a manifest, a patch or a chart's values from other YAML, such as the settings of a linter.
fn is_for_a_cluster(path: &str, contents: &Contents) -> bool {
    let mentions = |word: &str| memchr::memmem::find(contents, word.as_bytes()).is_some();
    let is_yaml = matches!(path::ext(path), ".yaml" | ".yml");
    !is_yaml
        || ["kustomization", "values", "patch"].iter().any(|word| path.contains(word))
        || mentions("apiVersion")
}
