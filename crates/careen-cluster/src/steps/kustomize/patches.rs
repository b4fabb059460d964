//! Patches whose targets select nothing, which kustomize passes over in silence.

use careen_files::{Files, Kind};
use careen_go::path;
use careen_kustomize::{Concern, Warning, read_kustomization};

use crate::Remark;

/// Those in `spec.patches`, and those in the source's own kustomization files if it `is_under_review`.
///
/// Two sorts are written for whatever may be there, and are left out: a Component's that name no object,
/// and those in the spec for every object of a kind, which a parent usually gives to all its children.
pub(super) fn unmatched(warnings: &[Warning], files: &dyn Files, is_under_review: bool) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let is_component = careen_files::Memo::<String, bool>::default();
    for Warning { location, concern } in warnings {
        let Concern::PatchMatchesNothing { target, has_name, has_selector } = concern else { continue };
        if !seen.insert((&location.file, location.line, target)) {
            continue;
        }
        // What the spec adds to the file has no line there.
        if location.line == 0 {
            if *has_name || *has_selector {
                remarks.push(Remark::unmatched_patch("a patch in spec.patches", target, None));
            }
        } else if is_under_review
            && files.kind(&location.file) == Ok(Some(Kind::File))
            && (*has_name
                || !is_component.get_or_make(&*location.file, || holds_component(files, &location.file)))
        {
            remarks.push(Remark::unmatched_patch("this patch", target, Some(location.clone())));
        }
    }
    remarks
}

fn holds_component(files: &dyn Files, file: &str) -> bool {
    let own = read_kustomization(files, &path::dir(file)).ok().flatten();
    own.is_some_and(|own| own.value["kind"].as_str() == Some("Component"))
}
