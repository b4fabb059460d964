//! The keys under `[sources]` that match nothing, since a typo in one would go unseen.

use careen_files::{Kind, without_credentials};

use super::Warning;
use super::run::Run;
use crate::SourceTarget;

/// For a run that has seen every source that a key could be for, or that failed to fetch one.
pub(super) fn find(run: &Run<'_>) -> Option<Warning> {
    let options = &run.project.options;
    let config = options.config.as_ref()?;
    let root = &run.project.checkout()?.root;
    let unused = run.head.unused_stand_ins();
    let unused_by_base = run.base.as_ref().map(|base| base.unused_stand_ins());
    let mut keys = Vec::new();
    for (url, target) in &config.sources {
        let is_unused = match target {
            SourceTarget::Mirror(_) => {
                options.resolver.as_ref().is_some_and(|own| own.has_unused_mirror(url))
            }
            // This one also says where the root is.
            SourceTarget::Path(path) if path == root => false,
            SourceTarget::Path(_) if !unused.contains(&**url) => false,
            // A diff does not load an unchanged chart, and so does not ask for its dependencies.
            SourceTarget::Path(path) => unused_by_base.as_ref().is_none_or(|unused| {
                let may_be_a_chart = !path.is_dir() || path.join("Chart.yaml").exists();
                unused.contains(&**url) && (run.renderer.has_failed_to_fetch() || !may_be_a_chart)
            }),
        };
        if is_unused {
            keys.push(without_credentials(url));
        }
    }
    if keys.is_empty() { None } else { Some(Warning::UnusedSources { file: config.file.clone(), keys }) }
}

/// Whether the run is of all that the repository has. Clusters lie side by side, so an entry folder with no
/// other beside it is taken for the only one.
pub(super) fn covers_everything(run: &Run<'_>) -> bool {
    let folder = run.project.folder();
    if !run.selection.is_everything() || (run.is_plain && folder != ".") {
        return false;
    }
    let above = careen_go::path::dir(folder);
    if above == "." {
        return true;
    }
    let beside = run.head.files().list(&above).unwrap_or_default();
    beside.iter().filter(|entry| entry.kind == Kind::Folder).count() == 1
}
