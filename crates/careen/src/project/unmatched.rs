//! What may have been meant where a run selects no producer, since empty output looks like success.

use careen_cluster::{Key, Selection};
use careen_review::spelling::nearest;

use super::run::Run;
use super::{Suggestion, Unmatched};

pub(super) fn find(run: &Run<'_>) -> Unmatched {
    let mut known = Vec::new();
    let mut kinds = Vec::new();
    for super::clusters::RunCluster { pair, renderer, .. } in &run.clusters {
        let Some(entry) = &pair.after else { continue };
        let front_end = renderer.front_end();
        for kind in front_end
            .kinds()
            .iter()
            .filter(|kind| kind.is_producer() && !kind.short_name().is_empty())
            .take(2)
        {
            if !kinds.contains(kind) {
                kinds.push(*kind);
            }
        }
        // These renders have been done, so this only follows references again.
        if let Ok(settled) = renderer.settle(&run.head, entry, &run.selection) {
            known.extend(settled.producers().cloned());
        }
    }
    Unmatched { kinds, selection: run.selection.clone(), suggestion: suggestion(run, &known) }
}

fn suggestion(run: &Run<'_>, known: &[Key]) -> Option<Suggestion> {
    if known.is_empty() {
        let checkout = run.project.checkout()?;
        return Some(Suggestion::OtherFolder {
            folder: checkout.folder.clone(),
            root: checkout.root.clone(),
        });
    }
    let Selection { kind, name, namespace, .. } = &run.selection;
    if run.is_plain && (name.is_some() || kind.is_some()) {
        return Some(Suggestion::Plain);
    }
    if let Some(name) = name {
        let name = nearest(name, known.iter().map(|key| key.name.as_str()))?;
        let namesakes = known.iter().filter(|key| key.name == name);
        let meant = namesakes.min_by_key(|key| Some(key.kind) != *kind)?;
        return Some(Suggestion::Producer(run.mask(&meant.to_string())));
    }
    let namespace = namespace.as_ref()?;
    match nearest(namespace, known.iter().map(|key| key.namespace.as_str())) {
        Some(meant) if meant == namespace => None,
        Some(meant) => Some(Suggestion::Namespace(run.mask(meant))),
        None => Some(Suggestion::OtherNamespace),
    }
}
