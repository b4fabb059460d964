//! Warns of the keys under `[sources]` that match nothing, since a typo in one would go unseen.

use careen::SourceTarget;
use careen::files::{Kind, without_credentials};
use careen::flux::Selection;

use super::Run;
use crate::cli::output;

/// A key is judged only if the run has seen every source that it could be for, or if it failed to fetch one.
pub(super) fn report(run: &Run, selection: &Selection, is_whole_run: bool) {
    let Some(config) = run.config.as_ref().filter(|config| !config.sources.is_empty()) else { return };
    let is_fetch_failing = run.renderer.has_failed_to_fetch();
    let has_seen_all = is_whole_run && selection.is_everything() && covers_every_cluster(run);
    if !is_fetch_failing && !has_seen_all {
        return;
    }
    let unused = run.repository.unused_stand_ins();
    let unused_by_base = run.base.as_ref().map(|base| base.unused_stand_ins());
    let mut keys = Vec::new();
    for (url, target) in &config.sources {
        let is_unused = match target {
            SourceTarget::Mirror(_) => !run.network.has_used_mirror(url),
            // This one also says where the root is.
            SourceTarget::Path(path) if *path == run.checkout.root => false,
            SourceTarget::Path(_) if !unused.contains(&**url) => false,
            // A diff does not load an unchanged chart, and so does not ask for its dependencies.
            SourceTarget::Path(path) => unused_by_base.as_ref().is_none_or(|unused| {
                let may_be_a_chart = !path.is_dir() || path.join("Chart.yaml").exists();
                unused.contains(&**url) && (is_fetch_failing || !may_be_a_chart)
            }),
        };
        if is_unused {
            keys.push(format!("`{}`", without_credentials(url).escape_debug()));
        }
    }
    if !keys.is_empty() {
        let file = config.file.display();
        output::warn(format_args!(
            "{file}: under [sources], nothing that this run reads matches {}",
            keys.join(", ")
        ));
    }
}

/// Clusters lie side by side, so an entry folder with no other beside it is taken for the only one.
fn covers_every_cluster(run: &Run) -> bool {
    let (folder, files) = (&*run.checkout.folder, run.repository.files());
    let above = careen_go::path::dir(folder);
    let is_alone = || {
        let beside = files.list(&above).unwrap_or_default();
        beside.iter().filter(|entry| entry.kind == Kind::Folder).count() == 1
    };
    above == "." || is_alone()
}
