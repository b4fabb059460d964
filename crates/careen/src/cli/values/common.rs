//! The flags that every `values` command has, the tree that they describe, and printing.

use std::path::PathBuf;

use careen::helm::{Release, Resolved, Stored};
use careen::values::{self, Layers, Origins, SecretTexts};
use careen::yaml::{Map, Value, json};

use crate::cli::chart_flags::{TargetFlags, load_chart};
use crate::cli::layer_flags::{Extras, Filled, LayerFlags};
use crate::cli::output::{self, Failure};
use crate::cli::switches::go_style;

// It comes last in each command, so that `go_style` reaches the command's own flags too.
#[derive(clap::Args)]
#[command(args_override_self = true, mut_args = go_style)]
pub(super) struct Common {
    /// The format to print in
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    pub(super) output: Format,
    /// The release's name, for templates
    #[arg(long, value_name = "NAME", default_value = "release-name")]
    release: String,
    /// Where relative paths in the flags start, apart from --set-file's
    #[arg(long, value_name = "DIR")]
    base_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(super) cluster: TargetFlags,
    #[command(flatten)]
    pub(super) layers: LayerFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Yaml,
    Json,
    /// Only for `libraries --table`
    Markdown,
}

/// Which tree a command works on. The default is the user's layers merged.
#[derive(Default)]
pub(super) struct Subject<'a> {
    pub(super) files: &'a [String],
    pub(super) chart: Option<&'a str>,
    pub(super) stored: Option<Stored>,
    pub(super) with_origins: bool,
}

pub(super) struct Tree {
    pub(super) values: Map,
    pub(super) origins: Origins,
    pub(super) secrets: SecretTexts,
}

impl Tree {
    pub(super) fn merged(layers: &Layers) -> Result<Self, Failure> {
        Ok(Self { values: layers.merged()?, origins: layers.origins()?, secrets: layers.secrets().clone() })
    }
}

impl Common {
    pub(super) fn release(&self) -> Release {
        let namespace = self.cluster.namespace().unwrap_or(Release::default().namespace);
        Release { name: self.release.clone(), namespace, is_upgrade: false }
    }

    pub(super) fn read_layers(&self, subject: &Subject, mappings: &[String]) -> Result<Filled, Failure> {
        self.cluster.warn_of_unknown_helm()?;
        let empty = if subject.with_origins { Layers::with_origins() } else { Layers::default() };
        self.layers.read(
            empty,
            &self.release(),
            &self.cluster.helm_version()?,
            &Extras { base_dir: self.base_dir.clone(), files: subject.files, mappings },
        )
    }

    /// Resolves a chart, and prints the warnings.
    pub(super) fn resolve(&self, chart: &str, layers: &Layers) -> Result<Resolved, Failure> {
        let resolved = self.layers.resolve(&load_chart(chart, &self.cluster.helm_version()?)?, layers)?;
        for warning in &resolved.warnings {
            output::warn(warning);
        }
        Ok(resolved)
    }

    pub(super) fn tree(&self, subject: &Subject) -> Result<Tree, Failure> {
        let layers = self.read_layers(subject, &[])?.layers;
        match (subject.chart, subject.stored) {
            (None, _) => Tree::merged(&layers),
            (Some(chart), None) => {
                let Resolved { values, origins, secrets, .. } = self.resolve(chart, &layers)?;
                Ok(Tree { values, origins, secrets })
            }
            (Some(chart), Some(stored)) => {
                let chart = load_chart(chart, &self.cluster.helm_version()?)?;
                let (values, origins) = self.layers.with_mode(|mode| stored.of(&chart, &layers, mode))?;
                Ok(Tree { values, origins, secrets: layers.secrets().clone() })
            }
        }
    }

    /// Prints `result`. In YAML, a string is printed as it is, for scripts.
    pub(super) fn print(&self, result: impl Into<Value>) -> Result<(), Failure> {
        let mut text = match (self.output, result.into()) {
            (Format::Yaml, Value::String(text)) => text.to_string(),
            (Format::Yaml, other) => values::to_yaml(&other),
            (Format::Json, any) => json::to_string(&values::integers(&any), json::Format::INDENTED),
            (Format::Markdown, _) => {
                return Err(Failure::new("`-o markdown` is only for `libraries --table`"));
            }
        };
        if !text.ends_with('\n') {
            text.push('\n');
        }
        output::print(text.as_bytes())
    }
}
