//! The generator of a git repository's folders or files.

use std::collections::BTreeSet;
use std::sync::Arc;

use careen_cluster::Cause;
use careen_cluster::sources::{Origin, Tree};
use careen_files::{Edited, Files, Kind};
use careen_go::path::{self, Pattern};
use careen_yaml::{Dialect, Map, Value};

use super::{Generators, refusal};
use crate::patterns;
use crate::set::functions::normalized;
use crate::set::parameters::{Parameters, flattened};
use crate::spec::{items_of, text_at};

impl Generators<'_, '_> {
    pub(super) fn git(&mut self, settings: &Value) -> Result<Vec<Parameters>, Cause> {
        let (directories, wanted_files) = (items_of(&settings["directories"]), items_of(&settings["files"]));
        if directories.is_empty() && wanted_files.is_empty() {
            return Err(refusal("a git generator needs `directories` or `files`"));
        }
        let files = self.open(text_at(settings, "repoURL"), text_at(settings, "revision"))?;
        let prefix = text_at(settings, "pathParamPrefix");
        let mut all = Vec::new();
        if !directories.is_empty() {
            for folder in selected(directories, |pattern| self.folders_matching(&*files, pattern))? {
                all.push(self.with_values(self.path_parameters(&folder, None, prefix).into(), settings)?);
            }
            return Ok(all);
        }
        for file in selected(wanted_files, |pattern| self.files_matching(&*files, pattern))? {
            let of_path = self.path_parameters(&path::dir(&file), Some(path::base(&file)), prefix);
            for own in maps_in_file(&*files, &file)? {
                let mut values = if self.filler.is_go { own } else { flattened(&own) };
                values.extend(of_path.clone());
                all.push(self.with_values(values.into(), settings)?);
            }
        }
        Ok(all)
    }

    /// The URL may come from another generator, so the repository is located only now.
    fn open(&mut self, url: &str, revision: &str) -> Result<Arc<dyn Files>, Cause> {
        let sources = &mut self.render.sources;
        let origin =
            self.job.repositories.git(url, revision, sources.repository(), sources.renderer.secrets())?;
        if self.render.is_altered
            && matches!(&origin, Origin::Remote(request) if !sources.has_fetched(request))
        {
            return Err(refusal("a render that is run again fetches nothing"));
        }
        sources.note_unrecorded();
        let files = sources.open(&Tree::with_links(origin))?;
        if self.render.edits.is_empty() {
            return Ok(files);
        }
        Ok(Arc::new(Edited { original: files, edits: self.render.edits.clone() }))
    }

    /// Each step of `pattern` matches one name, so only the folders on the way are listed.
    fn folders_matching(&self, files: &dyn Files, pattern: &str) -> Result<Vec<String>, Cause> {
        let mut folders = vec![".".to_owned()];
        for step in pattern.split('/') {
            let Ok(step) = Pattern::new(step) else { return Ok(Vec::new()) };
            let mut below = Vec::new();
            for folder in &folders {
                for entry in files.list(folder)?.iter() {
                    let is_seen = !entry.name.starts_with('.') || self.job.settings.sees_hidden_folders;
                    if entry.kind == Kind::Folder && is_seen && step.matches(&entry.name) {
                        below.push(path::join(folder, &entry.name));
                    }
                }
            }
            folders = below;
        }
        Ok(folders)
    }

    /// As `git ls-files` matches, with a `*` that crosses slashes, unless the settings ask for the newer rules.
    fn files_matching(&self, files: &dyn Files, pattern: &str) -> Result<Vec<String>, Cause> {
        let pattern = path::clean(pattern);
        let mut found = patterns::candidates(files, &pattern)?;
        if self.job.settings.has_new_file_globbing {
            found.retain(|file| patterns::matches_at_any_depth(&pattern, file));
        } else if pattern.contains(['*', '?', '[']) {
            let pathspec = Pattern::new(&pattern.replace("[!", "[^"));
            found.retain(|file| pathspec.as_ref().is_ok_and(|pathspec| pathspec.matches_text(file)));
        }
        Ok(found)
    }

    /// The parameters that describe `folder`, and a file in it.
    fn path_parameters(&self, folder: &str, file: Option<&str>, prefix: &str) -> Map {
        let base = path::base(folder);
        let mut parts =
            Map::from_iter([("basename", base.to_owned()), ("basenameNormalized", normalized(base))]);
        if let Some(file) = file {
            parts.extend([("filename", file.to_owned()), ("filenameNormalized", normalized(file))]);
        }
        if self.filler.is_go {
            parts.insert("path", folder);
            parts.insert("segments", Value::from_iter(folder.split('/').map(Value::from)));
            let own = Map::from_iter([("path", parts)]);
            return if prefix.is_empty() { own } else { Map::from_iter([(prefix, own)]) };
        }
        let name = if prefix.is_empty() { "path".to_owned() } else { format!("{prefix}.path") };
        let mut flat = Map::from_iter(parts.into_iter().map(|(part, text)| (format!("{name}.{part}"), text)));
        for (position, segment) in folder.split('/').enumerate() {
            flat.insert(format!("{name}[{position}]"), segment);
        }
        flat.insert(name, folder);
        flat
    }
}

/// The paths that some entry matches and no entry with `exclude` does, sorted.
fn selected(
    entries: &[Value],
    matching: impl Fn(&str) -> Result<Vec<String>, Cause>,
) -> Result<Vec<String>, Cause> {
    let mut included = BTreeSet::new();
    let mut excluded = BTreeSet::new();
    for entry in entries {
        let paths = matching(text_at(entry, "path"))?;
        if entry["exclude"].as_bool() == Some(true) {
            excluded.extend(paths);
        } else {
            included.extend(paths);
        }
    }
    Ok(included.difference(&excluded).cloned().collect())
}

/// The first document of `file`: one map, which an empty file is too, or a list of them.
fn maps_in_file(files: &dyn Files, file: &str) -> Result<Vec<Map>, Cause> {
    let contents = files.read(file)?;
    let document = careen_yaml::to_text(&contents).and_then(|text| careen_yaml::read(&text, Dialect::Helm));
    let document = document.map_err(|error| Cause::Yaml { what: file.to_owned(), error })?;
    let mut maps = Vec::new();
    for item in document.as_list().unwrap_or(std::slice::from_ref(&document)) {
        match item {
            Value::Map(map) => maps.push(map.clone()),
            Value::Null => maps.push(Map::new()),
            _ => return Err(refusal(format!("{file} must hold a map, or a list of maps"))),
        }
    }
    Ok(maps)
}
