//! A source that is a folder of manifests and Jsonnet files.

use careen_cluster::objects::read_documents;
use careen_cluster::{Cause, Location, Object, Output, ToolError};
use careen_files::Kind;
use careen_go::path;
use careen_yaml::{Dialect, Value, json};

use super::source::OpenedSource;
use crate::patterns;
use crate::spec::{DirectorySpec, JsonnetVariable, text_at};

/// A file that has these words anywhere is left out.
const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

pub(super) fn render(source: &OpenedSource<'_>, spec: &DirectorySpec) -> Result<Output, Cause> {
    let mut files = Vec::new();
    find_files(source, spec, &source.folder, &mut files)?;
    let mut output = Output::default();
    for file in files {
        let contents = source.files.read(&file)?;
        if source.job.version.is_at_least(3, 1) && has(&contents, SKIP_MARKER) {
            continue;
        }
        if path::ext(&file) != ".jsonnet" {
            output.bytes += contents.len();
            output.objects.extend(read_manifests(&file, &contents)?);
        } else if source.job.settings.enables_jsonnet {
            output.objects.extend(evaluate(source, spec, &file)?);
        }
        let most = source.job.settings.max_directory_bytes;
        if output.bytes > most {
            return Err(source.refusal(format_args!(
                ": its files exceed the max combined manifest file size of {most} bytes"
            )));
        }
    }
    Ok(output)
}

/// Adds the files under `folder` that `spec` selects, in the order of their names.
fn find_files(
    source: &OpenedSource<'_>,
    spec: &DirectorySpec,
    folder: &str,
    found: &mut Vec<String>,
) -> Result<(), Cause> {
    for entry in source.files.list(folder)?.iter() {
        let child = path::join(folder, &entry.name);
        if entry.kind == Kind::Folder {
            // A linked folder is never entered.
            if spec.recurse
                && source.files.real_path(&child)?
                    == path::join(&source.files.real_path(folder)?, &entry.name)
            {
                find_files(source, spec, &child, found)?;
            }
            continue;
        }
        let relative = if source.folder == "." { &child } else { &child[source.folder.len() + 1..] };
        let is_selected = matches!(path::ext(&child), ".yaml" | ".yml" | ".json" | ".jsonnet")
            && (spec.exclude.is_empty() || !patterns::matches(&spec.exclude, relative))
            && (spec.include.is_empty() || patterns::matches(&spec.include, relative));
        if is_selected {
            found.push(child);
        }
    }
    Ok(())
}

/// The objects of a YAML or JSON file. A YAML file that does not look like manifests has none.
pub(crate) fn read_manifests(file: &str, contents: &[u8]) -> Result<Vec<Object>, Cause> {
    let no_kind = |location: &Location| Cause::Refused(format!("{location}: Object 'Kind' is missing"));
    if path::ext(file) == ".json" {
        let value =
            careen_yaml::to_text(contents).and_then(|text| json::read(text.as_bytes(), Dialect::Kubernetes));
        let value = value.map_err(|error| Cause::Yaml { what: file.to_owned(), error })?;
        let object = Object::new(value, Location::new(file, 1));
        return if has_kind(&object) { Ok(vec![object]) } else { Err(no_kind(&object.source)) };
    }
    let looks_like_manifests =
        || ["apiVersion:", "kind:", "metadata:"].iter().all(|word| has(contents, word));
    let objects = match read_documents(file, contents) {
        Err(_) if !looks_like_manifests() => return Ok(Vec::new()),
        objects => objects?,
    };
    match objects.iter().position(|object| !has_kind(object)) {
        None => Ok(objects),
        Some(0) if !looks_like_manifests() => Ok(Vec::new()),
        Some(position) => Err(no_kind(&objects[position].source)),
    }
}

/// `objects`, with the items of each list in its place. A list within a list stays.
pub(crate) fn without_lists(objects: Vec<Object>) -> Vec<Object> {
    let mut flat = Vec::with_capacity(objects.len());
    for object in objects {
        let value = &object.value;
        match value.get("items") {
            Some(Value::List(items)) => {
                for item in items.iter() {
                    flat.push(Object { value: item.clone(), ..object.clone() });
                }
            }
            Some(Value::Null) if value.get("spec").is_none() && value.get("status").is_none() => {}
            _ => flat.push(object),
        }
    }
    flat
}

pub(super) fn has_kind(object: &Object) -> bool {
    !text_at(&object.value, "kind").is_empty()
}

fn has(contents: &[u8], text: &str) -> bool {
    memchr::memmem::find(contents, text.as_bytes()).is_some()
}

/// The object, or the array of them, that a Jsonnet file gives.
fn evaluate(source: &OpenedSource<'_>, spec: &DirectorySpec, file: &str) -> Result<Vec<Object>, Cause> {
    let variable = |written: &JsonnetVariable| careen_jsonnet::Variable {
        name: written.name.clone(),
        value: source.substituted(&written.value),
        is_code: written.code,
    };
    let mut options = careen_jsonnet::Options {
        search_folders: Vec::new(),
        external_variables: spec.jsonnet.ext_vars.iter().map(variable).collect(),
        top_level_arguments: spec.jsonnet.tlas.iter().map(variable).collect(),
    };
    for library in spec.jsonnet.libs.iter().rev() {
        options.search_folders.push(source.path_of(&format!("/{library}"))?);
    }
    options.search_folders.push(source.folder.clone());

    let value =
        careen_jsonnet::evaluate(&source.files, file, &options).map_err(JsonnetFailure::into_cause)?;
    let values = value.as_list().unwrap_or(std::slice::from_ref(&value));
    Ok(values.iter().map(|value| Object::new(value.clone(), Location::new(file, 0))).collect())
}

/// A Jsonnet file that does not evaluate.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
struct JsonnetFailure {
    error: careen_jsonnet::Error,
    location: Option<Location>,
}

impl JsonnetFailure {
    fn into_cause(error: careen_jsonnet::Error) -> Cause {
        let location = error.location().map(|(file, line)| Location::new(file, line));
        Cause::Tool(std::sync::Arc::new(Self { error, location }))
    }
}

impl ToolError for JsonnetFailure {
    fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    fn is_unknowable(&self) -> bool {
        self.error.is_limit()
    }

    fn hint(&self) -> Option<String> {
        None
    }
}
