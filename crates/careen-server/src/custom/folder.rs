//! Schema files, under the names that kubeconform and its catalogues give them.

use std::sync::Arc;

use careen_files::{Files, Kind, Memo};
use careen_go::path;
use careen_yaml::{Dialect, Value, json};

#[derive(Debug, Clone, thiserror::Error)]
pub enum SchemaFolderError {
    #[error("schemas: {0}")]
    Files(#[from] careen_files::Error),
    #[error("the schema {file} is not JSON: {error}")]
    Json { file: String, error: careen_yaml::Error },
}

#[derive(Default)]
pub(crate) struct SchemaFolders {
    files: Option<Arc<dyn Files>>,
    folders: Vec<String>,
    read: Memo<String, Result<Option<Value>, SchemaFolderError>>,
}

impl SchemaFolders {
    pub(crate) fn new(files: Arc<dyn Files>, folders: Vec<String>) -> Result<Self, SchemaFolderError> {
        folders.iter().try_for_each(|folder| files.list(folder).map(drop))?;
        Ok(Self { files: Some(files), folders, read: Memo::default() })
    }

    pub(crate) fn schema(&self, api_version: &str, kind: &str) -> Result<Option<Value>, SchemaFolderError> {
        let Some(files) = &self.files else { return Ok(None) };
        self.read.get_or_make(&format!("{api_version} {kind}"), || {
            let names = file_names(api_version, kind);
            for file in
                self.folders.iter().flat_map(|folder| names.iter().map(|name| path::join(folder, name)))
            {
                if files.kind(&file)? == Some(Kind::File) {
                    let schema = json::read(&files.read(&file)?, Dialect::Kubernetes);
                    return schema.map(Some).map_err(|error| SchemaFolderError::Json { file, error });
                }
            }
            Ok(None)
        })
    }
}

fn file_names(api_version: &str, kind: &str) -> Vec<String> {
    let (group, version) = api_version.split_once('/').unwrap_or(("core", api_version));
    // The repository under review chooses these words, and must not choose a file outside the folder.
    let is_plain = |word: &str| {
        !word.starts_with('.') && word.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
    };
    if ![group, version, kind].into_iter().all(is_plain) {
        return Vec::new();
    }
    let (kind, short_group) = (kind.to_lowercase(), group.split('.').next().unwrap_or(group));
    vec![
        format!("{group}/{kind}_{version}.json"),
        format!("{kind}-{short_group}-{version}.json"),
        format!("master-standalone-strict/{kind}-{short_group}-{version}.json"),
        format!("{kind}_{version}.json"),
    ]
}
