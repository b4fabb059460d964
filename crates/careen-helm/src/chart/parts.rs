//! What is read and compiled from a chart's folder on first use, and then kept.

use std::sync::{Arc, OnceLock};

use careen_files::{Contents, Kind};
use careen_go::path;
use careen_template::Template;
use careen_values::schema::{Schema, SchemaError};
use careen_yaml::{Dialect, Value, json};

use super::Metadata;
use super::folder::Folder;
use crate::{Cache, Error, HelmVersion, Rules};

type Listed<T> = OnceLock<Result<Vec<T>, careen_files::Error>>;

pub(crate) struct Parts {
    pub(crate) folder: Folder,
    pub(crate) helm_version: HelmVersion,
    pub(crate) rules: Rules,
    is_library: bool,
    is_v1: bool,
    templates: Listed<TemplateFile>,
    loose_files: Listed<String>,
    schema: OnceLock<Result<Option<Arc<Schema>>, SchemaError>>,
    schema_document: OnceLock<Value>,
}

pub(crate) struct TemplateFile {
    /// It starts with `templates/`.
    pub(crate) path: String,
    compiled: OnceLock<Option<Arc<Template>>>,
}

impl TemplateFile {
    /// A partial is parsed for its `define`s, and never run.
    pub(crate) fn is_partial(&self) -> bool {
        path::base(&self.path).starts_with('_')
    }
}

impl Parts {
    pub(super) fn new(folder: Folder, metadata: &Metadata, helm_version: &HelmVersion) -> Self {
        Self {
            folder,
            helm_version: helm_version.clone(),
            rules: helm_version.rules(),
            is_library: metadata.is_library(),
            is_v1: metadata.api_version == "v1",
            templates: OnceLock::new(),
            loose_files: OnceLock::new(),
            schema: OnceLock::new(),
            schema_document: OnceLock::new(),
        }
    }

    /// A library has only its partials.
    pub(crate) fn templates(&self) -> Result<&[TemplateFile], careen_files::Error> {
        listed(&self.templates, || {
            let files = self
                .folder
                .walk("templates")?
                .into_iter()
                .map(|path| TemplateFile { path, compiled: OnceLock::new() });
            Ok(files.filter(|file| file.is_partial() || !self.is_library).collect())
        })
    }

    /// `name` is for errors. They are not kept, since an alias changes the name.
    pub(crate) fn compile(
        &self,
        file: &TemplateFile,
        name: &str,
        cache: &Cache,
    ) -> Result<Arc<Template>, Error> {
        let compile = || Ok(cache.template(name, &self.folder.read_listed(&file.path)?, &self.rules)?);
        file.compiled.get_or_init(|| compile().ok()).clone().map_or_else(compile, Ok)
    }

    pub(crate) fn schema(&self, cache: &Cache) -> Result<Option<Arc<Schema>>, SchemaError> {
        let compile = || {
            self.folder.read("values.schema.json")?.map(|text| cache.schema(&text, &self.rules)).transpose()
        };
        self.schema.get_or_init(compile).clone()
    }

    pub(super) fn schema_document(&self) -> &Value {
        self.schema_document.get_or_init(|| {
            let text = self.folder.read("values.schema.json").ok().flatten();
            text.and_then(|text| json::read(&text, Dialect::Helm).ok()).unwrap_or_default()
        })
    }

    /// Whether a file belongs in `.Files`, which holds those that have no other job.
    fn is_loose(&self, path: &str) -> bool {
        match path {
            "Chart.yaml" | "Chart.lock" | "values.yaml" | "values.schema.json" => false,
            "requirements.yaml" | "requirements.lock" => self.is_v1,
            _ if path.starts_with("charts/") => path.ends_with(".prov"),
            _ => !path.starts_with("templates/"),
        }
    }

    pub(crate) fn loose_file(&self, path: &str) -> Result<Option<Contents>, careen_files::Error> {
        if self.is_loose(path) { self.folder.read(path) } else { Ok(None) }
    }

    pub(crate) fn loose_paths(&self) -> Result<&[String], careen_files::Error> {
        listed(&self.loose_files, || {
            let mut paths = Vec::new();
            for entry in self.folder.listing() {
                match (entry.kind, entry.name.as_str()) {
                    (Kind::File, name) => paths.push(name.to_owned()),
                    (Kind::Folder, "templates") => {}
                    (Kind::Folder, "charts") => {
                        let files =
                            self.folder.list("charts")?.into_iter().filter(|entry| entry.kind == Kind::File);
                        paths.extend(files.map(|entry| format!("charts/{}", entry.name)));
                    }
                    (Kind::Folder, name) => paths.extend(self.folder.walk(name)?),
                }
            }
            paths.retain(|path| self.is_loose(path));
            Ok(paths)
        })
    }
}

fn listed<T>(
    cell: &Listed<T>,
    list: impl FnOnce() -> Result<Vec<T>, careen_files::Error>,
) -> Result<&[T], careen_files::Error> {
    cell.get_or_init(list).as_deref().map_err(Clone::clone)
}
