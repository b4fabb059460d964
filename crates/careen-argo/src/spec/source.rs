//! One source of an Application, once its override files have been merged in.

use std::collections::BTreeMap;
use std::str::FromStr;

use careen_yaml::{Text, Value};
use serde::Deserialize;

/// The program that renders a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceType {
    /// `helm template`.
    Helm,
    /// `kustomize build`.
    Kustomize,
    /// None: the folder holds manifests and Jsonnet files.
    Directory,
}

impl FromStr for SourceType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "helm" => Ok(Self::Helm),
            "kustomize" => Ok(Self::Kustomize),
            "directory" => Ok(Self::Directory),
            _ => Err(format!("`{text}` is none of helm, kustomize and directory")),
        }
    }
}

/// The blocks of a source that say how it is rendered.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SourceSpec {
    pub helm: Option<HelmSpec>,
    pub kustomize: Option<KustomizeSpec>,
    pub directory: Option<DirectorySpec>,
    pub plugin: Option<PluginSpec>,
}

/// A source's `helm` block.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HelmSpec {
    pub release_name: String,
    pub namespace: String,
    pub value_files: Vec<String>,
    pub ignore_missing_value_files: bool,
    pub values: Text,
    pub values_object: Value,
    pub parameters: Vec<Parameter>,
    pub file_parameters: Vec<FileParameter>,
    pub kube_version: String,
    pub api_versions: Vec<Text>,
    pub skip_crds: bool,
    pub skip_schema_validation: bool,
    pub version: String,
    pub pass_credentials: bool,
}

/// A value for `--set` or `--set-string`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Parameter {
    pub name: String,
    pub value: String,
    pub force_string: bool,
}

/// A value for `--set-file`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct FileParameter {
    pub name: String,
    pub path: String,
}

/// A source's `kustomize` block.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct KustomizeSpec {
    pub name_prefix: Text,
    pub name_suffix: Text,
    pub namespace: Text,
    pub images: Vec<String>,
    pub replicas: Vec<Replica>,
    pub common_labels: BTreeMap<Text, String>,
    pub force_common_labels: bool,
    pub label_without_selector: bool,
    pub label_include_templates: bool,
    pub common_annotations: BTreeMap<Text, String>,
    pub force_common_annotations: bool,
    pub common_annotations_envsubst: bool,
    pub patches: Vec<Value>,
    pub components: Vec<Text>,
    pub ignore_missing_components: bool,
    pub kube_version: String,
    pub api_versions: Vec<Text>,
    pub version: String,
}

/// The number of replicas for the workload of one name.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Replica {
    pub name: Text,
    /// A number, or its text.
    pub count: Value,
}

/// A source's `directory` block.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct DirectorySpec {
    pub recurse: bool,
    pub include: String,
    pub exclude: String,
    pub jsonnet: JsonnetSpec,
}

/// What a source hands to its Jsonnet files.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct JsonnetSpec {
    pub ext_vars: Vec<JsonnetVariable>,
    pub tlas: Vec<JsonnetVariable>,
    pub libs: Vec<String>,
}

/// An external variable or a top-level argument.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct JsonnetVariable {
    pub name: String,
    pub value: String,
    pub code: bool,
}

/// A source's `plugin` block.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct PluginSpec {
    /// Empty for the one that claims the folder.
    pub name: String,
}
