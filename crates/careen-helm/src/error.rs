//! Why a render fails. The words are helm's, so that they can be searched for.

use std::fmt;
use std::sync::Arc;

use careen_files::Contents;
use careen_template::ErrorKind;
use careen_values::schema::{SchemaError, Violations};
use careen_values::{Path, ReadError, SecretError, SecretTexts, SetError};
use careen_yaml::{Problem, Text};

use crate::{LibraryFault, RenderedFile};

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    #[error("path {0:?} not found")]
    NoChart(String),
    #[error("file '{0}' does not appear to be a gzipped archive")]
    NotArchive(String),
    #[error("{0}: Chart.yaml file is missing")]
    NoChartFile(String),
    #[error("cannot load {path}: {problem}")]
    File { path: String, problem: FileProblem, contents: Contents },
    #[error("error unpacking subchart {entry} in {parent}: {cause}")]
    Subchart { entry: String, parent: Text, cause: Box<Error> },
    #[error("the chart {0}")]
    Limit(#[from] careen_limits::Exceeded),
    #[error("library charts are not installable")]
    NotInstallable,
    #[error(transparent)]
    Set(#[from] SetError),
    #[error("{path}: {error}")]
    SecretFile { path: String, error: SecretError },
    #[error("library {entry}: {fault}")]
    Library { entry: String, fault: Box<LibraryFault> },
    #[error("found in Chart.yaml, but missing in charts/ directory: {}", .0.join(", "))]
    MissingDependencies(Vec<Text>),
    #[error("type mismatch on {chart}: `{path}` holds a {found}, and a subchart's values must be a map")]
    TypeMismatch { chart: Text, path: Path, found: &'static str },
    #[error("cannot apply the import-values of {chart}: {cause}")]
    Import { chart: Text, cause: careen_template::Error },
    #[error("values don't meet the specifications of the schema(s) in the following chart(s):{}", lines(.0))]
    Schema(Vec<SchemaFailure>),
    #[error("invalid kube version '{0}': it must start with a major and a minor number, such as 1.33")]
    KubeVersionSyntax(String),
    #[error("chart requires kubeVersion: {wanted} which is incompatible with Kubernetes {given}")]
    KubeVersion { wanted: Text, given: Text },
    #[error(
        "release name {0:?}: invalid release name, must be lower-case letters, digits, `-` and `.` in the form \
         of a DNS name, and the length must not be longer than 53"
    )]
    ReleaseName(String),
    #[error("{}", template_headline(.0))]
    Template(#[from] careen_template::Error),
    #[error("YAML parse error on {}: {}", .0.file.source, .0.problem)]
    Manifest(Box<ManifestError>),
    #[error("{path} is saved as UTF-16, in which helm finds no template; save it as UTF-8\n{cause}")]
    Utf16Template { path: String, cause: Box<Error> },
    #[error("could not find template {0} in chart")]
    NoTemplate(String),
}

impl Error {
    /// The message for a render that had secret values. It quotes no text that a secret may have
    /// become: rendered YAML, or the template given to `tpl`.
    pub fn redacted(&self, secrets: &SecretTexts) -> String {
        const WITHHELD: &str = "the details are withheld, since they may show a secret";
        match self {
            Self::Manifest(error) => match &error.problem {
                FileProblem::Yaml(yaml) if !matches!(yaml.problem, Problem::Syntax(_)) => {
                    format!("YAML parse error on {}: line {}: {WITHHELD}", error.file.source, yaml.line)
                }
                _ => secrets.redact(&self.to_string()),
            },
            Self::Template(error)
                if error.frames().iter().any(|frame| {
                    secrets.occur_in(&String::from_utf8_lossy(&frame.source)) && &*frame.file == b"tpl"
                }) =>
            {
                let place = error.frames().last().map(|frame| format!("{}:{}", frame.file, frame.line()));
                format!("template: {}: error calling tpl: {WITHHELD}", place.unwrap_or_default())
            }
            Self::Template(_) | Self::Library { .. } => secrets.redact(&self.to_string()),
            _ => self.to_string(),
        }
    }
}

/// What is wrong inside one of a chart's files, or one rendered document.
#[derive(Debug, Clone, thiserror::Error)]
pub enum FileProblem {
    #[error("error converting YAML to JSON: {0}")]
    Yaml(#[from] careen_yaml::Error),
    #[error(transparent)]
    Values(#[from] ReadError),
    #[error("cannot unmarshal {found} into {place}, which must be {wanted}")]
    Field { place: String, found: &'static str, wanted: &'static str },
    #[error("validation: {0}")]
    Invalid(String),
    #[error("line {line}: {reason}")]
    IgnoreRule { line: u32, reason: &'static str },
}

impl FileProblem {
    /// The line and the column in bytes, from 1. Each is 0 where it is unknown.
    pub fn position(&self) -> (u32, u32) {
        match self {
            Self::Yaml(error) | Self::Values(ReadError::Yaml(error)) => (error.line, error.column),
            Self::Values(error) => (error.line(), 0),
            Self::IgnoreRule { line, .. } => (*line, 0),
            Self::Field { .. } | Self::Invalid(_) => (0, 0),
        }
    }
}

/// A rendered document that is not a manifest.
#[derive(Debug, Clone)]
pub struct ManifestError {
    pub file: RenderedFile,
    /// The line of the rendered file at which the document starts.
    pub first_line: u32,
    /// Its lines count from the top of the rendered file.
    pub problem: FileProblem,
    /// Everything that the chart printed, by path.
    pub all_files: Arc<[RenderedFile]>,
}

#[derive(Debug, Clone)]
pub struct SchemaFailure {
    pub chart: Text,
    /// Where this chart's values lie in the root chart's.
    pub path: Path,
    pub problem: SchemaProblem,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum SchemaProblem {
    #[error(transparent)]
    Schema(#[from] SchemaError),
    #[error(transparent)]
    Values(#[from] Violations),
}

impl fmt::Display for SchemaFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n{}", self.chart, self.problem)
    }
}

fn lines(failures: &[SchemaFailure]) -> String {
    failures.iter().map(|failure| format!("\n{failure}")).collect()
}

/// Helm words a parse error, and a failure that the chart itself raised, in its own way.
fn template_headline(error: &careen_template::Error) -> String {
    let (frames, message) = (error.frames(), error.message());
    match (frames.first(), frames.last(), error.function()) {
        (Some(place), ..) if error.kind() == ErrorKind::Parse => {
            format!("parse error at ({}:{}): {message}", place.file, place.line())
        }
        (_, Some(place), Some("fail" | "required")) => {
            format!("execution error at ({}:{}:{}): {message}", place.file, place.line(), place.column() - 1)
        }
        _ => error.to_string(),
    }
}

/// Something that helm passes over with a warning. None shows a value, which may be a secret.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error("this chart is deprecated")]
    Deprecated,
    #[error("cannot overwrite table with non table for `{0}`: the chart's default map is dropped")]
    TableReplaced(Path),
    #[error("destination for `{0}` is a table, and the chart's default is not: the default is ignored")]
    DefaultNotTable(Path),
    #[error("skipping globals for `{0}`, because a map and another kind of value meet there")]
    Globals(Path),
    #[error("condition or tag `{name}` of {chart} returned non-bool value")]
    NotBoolean { name: Text, chart: Text },
    #[error("import-values: missing table `{0}`")]
    MissingImport(Path),
    #[error("{file}: skipping unknown hooks {names:?}, and the document that has them")]
    UnknownHook { file: Text, names: Text },
    #[error("`export-values` is ignored, as helm ignores it; `--layered` applies it")]
    ExportsIgnored,
    #[error("skipping a malformed entry in the export-values of `{0}`")]
    MalformedExport(Path),
    #[error("skipping `{0}`: only a map can be imported, or exported to a chart's root")]
    NotMap(Path),
    #[error("`{0}` is exported or imported, but is not set in any layer")]
    NotSet(Path),
}
