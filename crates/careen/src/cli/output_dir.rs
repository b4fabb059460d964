//! `build --output-dir`: keeps a folder equal to the latest build, and touches no file of anyone else's.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Component, Path};

use careen::ObjectFile;

use super::output::{self, Failure};

/// The file that lists what has been written to the folder, one path a line.
const RECORD: &str = ".careen-files";

/// What becomes of the files that an earlier build wrote, and this one does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stale {
    Removed,
    /// They may be of a producer that has failed.
    Kept,
}

pub(super) fn write(folder: &Path, files: &[ObjectFile], stale: Stale) -> Result<(), Failure> {
    let earlier = read_record(folder)?;
    let mut changed = Vec::new();
    for file in files {
        let place = folder.join(&file.path);
        let existing = place.symlink_metadata().ok();
        let is_plain =
            existing.as_ref().is_some_and(|found| found.is_file()) && !has_link(folder, &file.path);
        if is_plain && std::fs::read(&place).is_ok_and(|old| old == file.contents.as_bytes()) {
            continue;
        }
        if existing.is_some() && !(is_plain && earlier.contains(&file.path)) {
            let failure =
                Failure::new(format_args!("{} is in the way, and careen did not write it", place.display()));
            return Err(failure.with_hint("remove it, or give --output-dir a folder of its own"));
        }
        changed.push(file);
    }

    let current = BTreeSet::from_iter(files.iter().map(|file| file.path.clone()));
    // The record comes first, so that a run that is cut short leaves no file unaccounted for.
    write_record(folder, earlier.union(&current))?;
    for file in changed {
        output::write_inside(folder, file.path.as_ref(), file.contents.as_bytes())?;
    }
    if stale == Stale::Removed && !earlier.is_subset(&current) {
        for path in earlier.difference(&current) {
            remove(folder, path)?;
        }
        write_record(folder, current.iter())?;
    }
    Ok(())
}

/// The paths in the record. The folder may be a stranger's, so only those of the form that careen writes count.
fn read_record(folder: &Path) -> Result<BTreeSet<String>, Failure> {
    let record = folder.join(RECORD);
    if !record.symlink_metadata().is_ok_and(|found| found.is_file()) {
        return Ok(BTreeSet::new());
    }
    let text = std::fs::read_to_string(&record)
        .map_err(|error| Failure::new(format_args!("cannot read {}: {error}", record.display())))?;
    let is_own = |path: &&str| {
        let is_plain = |step: Component<'_>| matches!(step, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        let steps = || Path::new(path).components();
        path.ends_with(".yaml") && steps().count() == 3 && steps().all(is_plain)
    };
    Ok(text.trim_start_matches('\u{feff}').lines().filter(is_own).map(str::to_owned).collect())
}

fn write_record<'a>(folder: &Path, paths: impl Iterator<Item = &'a String>) -> Result<(), Failure> {
    let text: String = paths.map(|path| format!("{path}\n")).collect();
    output::write_inside(folder, RECORD.as_ref(), text.as_bytes())
}

fn has_link(folder: &Path, path: &str) -> bool {
    let mut parts = Path::new(path).ancestors().filter(|part| !part.as_os_str().is_empty());
    parts.any(|part| folder.join(part).is_symlink())
}

/// Removes a file, and the folders that it leaves empty.
fn remove(folder: &Path, path: &str) -> Result<(), Failure> {
    if has_link(folder, path) {
        return Ok(());
    }
    let file = folder.join(path);
    match std::fs::remove_file(&file) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            return Err(Failure::new(format_args!("cannot remove {}: {error}", file.display())));
        }
        _ => {}
    }
    for above in file.ancestors().skip(1).take(2) {
        // This fails for a folder that holds more.
        let _ = std::fs::remove_dir(above);
    }
    Ok(())
}
