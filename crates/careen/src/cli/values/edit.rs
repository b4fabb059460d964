//! `set`, `map` and `eval`: new values made from the given ones.

use careen::values::{EvaluationError, Evaluator, FileFunctions, Path, SecretTexts, typed};
use careen::yaml::{Dialect, Value, json};

use super::common::{Common, Subject};
use crate::cli::chart_flags::chart_failure;
use crate::cli::formats::record;
use crate::cli::layer_flags::{Filled, TriedMapping};
use crate::cli::output::Failure;

#[derive(clap::Args)]
pub(crate) struct Set {
    /// Such as .image.tag=v2. The value is typed as --set types it
    #[arg(value_name = "PATH=VALUE", required = true)]
    assignments: Vec<String>,
    /// Keep each value as text
    #[arg(long, conflicts_with = "json")]
    string: bool,
    /// Read each value as JSON
    #[arg(long)]
    json: bool,
    /// Start from the values of this chart, defaults included
    #[arg(long)]
    chart: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Map {
    /// Such as .app.replicas=.replicaCount
    #[arg(value_name = "SOURCE=TARGET")]
    pairs: Vec<String>,
    /// Print whether each mapping applied instead
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct Eval {
    /// A Go template. It sees .Values, .Release.Name and .Release.Namespace
    text: String,
    /// Leave the output as text
    #[arg(long)]
    raw: bool,
    /// Allow fileExists, cachedFileExists, cachedFilePath and downloadToCache
    #[arg(long)]
    file_functions: bool,
    /// Use the values of this chart, defaults included
    #[arg(long)]
    chart: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Set {
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut values =
            self.common.tree(&Subject { chart: self.chart.as_deref(), ..Subject::default() })?.values;
        for assignment in &self.assignments {
            let (path, text) = Path::parse_before_equals(assignment)?;
            let not_json = |error| Failure::new(format_args!("the value for `{path}` is not JSON: {error}"));
            let value = if self.json {
                json::read(text.as_bytes(), Dialect::Kubernetes).map_err(not_json)?
            } else if self.string {
                text.into()
            } else {
                typed(text)
            };
            path.set(&mut values, value)?;
        }
        self.common.print(values)
    }
}

impl Map {
    pub(super) fn run(self) -> Result<(), Failure> {
        let Filled { layers, mappings } = self.common.read_layers(&Subject::default(), &self.pairs)?;
        let values = layers.merged()?;
        if !self.report {
            return self.common.print(values);
        }
        let rows = mappings.into_iter().map(|TriedMapping { mapping, has_applied }| {
            let [source, target] = [mapping.source, mapping.target].map(|path| path.to_string().into());
            record([("sourcePath", source), ("targetPath", target), ("applied", has_applied.into())])
        });
        self.common.print(rows.collect::<Value>())
    }
}

impl Eval {
    pub(super) fn run(self) -> Result<(), Failure> {
        let tree = self.common.tree(&Subject { chart: self.chart.as_deref(), ..Subject::default() })?;
        let mut files = None;
        if self.file_functions {
            files = Some(FileFunctions {
                cache_dir: self.common.layers.fetching.cache.required()?,
                resolver: self.common.layers.resolver_for_values(),
                cancelled: Default::default(),
            });
        }
        let release = self.common.release();
        let evaluator = Evaluator::new(&release.name, &release.namespace, files);
        let result = if self.raw {
            evaluator.render(&self.text, &tree.values).map(Value::String)
        } else {
            evaluator.evaluate(&self.text, &tree.values)
        };
        self.common.print(result.map_err(|error| evaluation_failure(error, &tree.secrets))?)
    }
}

fn evaluation_failure(error: EvaluationError, secrets: &SecretTexts) -> Failure {
    match error {
        EvaluationError::Template(error) => chart_failure(&error.into(), secrets),
        other => other.into(),
    }
}
