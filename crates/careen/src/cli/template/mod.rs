//! `careen template`, which takes the flags of `helm template` and prints the same bytes.

mod chart_origin;
mod foreign_flags;
mod namespace;
mod output_dir;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use careen::files::Host;
use careen::helm::{self, Document, Environment, Options, Release, Rendered, Selection};
use careen::review::{explain, unused};
use careen::values::{Layers, SecretTexts};

use self::chart_origin::ChartOrigin;
use self::foreign_flags::ForeignFlags;
use super::chart_flags::{TargetFlags, chart_failure};
use super::explain::ExplainFlags;
use super::layer_flags::{Extras, LayerFlags};
use super::output::{self, Failure};
use super::switches::go_style;

#[derive(clap::Args)]
#[command(args_override_self = true, mut_args = go_style, override_usage = "careen template [NAME] CHART [OPTIONS]")]
pub(crate) struct Args {
    /// The release's name (default: release-name), then the chart: a folder, an archive, a URL or REPO/NAME
    #[arg(value_name = "[NAME] CHART", required = true)]
    operands: Vec<String>,

    /// Print only the documents from the templates that match this pattern
    #[arg(short, long, value_name = "PATTERN")]
    show_only: Vec<String>,
    /// Print the files of crds/ first
    #[arg(long)]
    include_crds: bool,
    /// Leave out hooks
    #[arg(long)]
    no_hooks: bool,
    /// Leave out test hooks
    #[arg(long)]
    skip_tests: bool,
    /// Write a file for each template into this folder
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// With --output-dir, write into a subfolder named after the release
    #[arg(long)]
    release_name: bool,
    /// If a rendered document is not YAML, print everything that was rendered
    #[arg(long, env = "HELM_DEBUG", hide_env = true)]
    debug: bool,

    #[command(flatten)]
    explain: ExplainFlags,
    /// Warn of each given value that has no effect and that the chart does not know
    #[arg(long, conflicts_with_all = ["layered", "secret_key", "secret_values", "service_values"])]
    warn_unused: bool,

    /// Take the release's name from this template
    #[arg(long, value_name = "TEMPLATE")]
    name_template: Option<String>,
    /// Name the release `release-name`, as helm template does
    #[arg(short, long)]
    generate_name: bool,
    /// Set .Release.IsUpgrade rather than .Release.IsInstall
    #[arg(long)]
    is_upgrade: bool,
    /// Do not check values against the charts' schemas
    #[arg(long)]
    skip_schema_validation: bool,
    /// Let getHostByName ask DNS
    #[arg(long)]
    enable_dns: bool,
    /// Derive random values from this text. Anyone who knows it can work out the passwords
    #[arg(long, value_name = "TEXT")]
    seed: Option<String>,

    #[command(flatten)]
    origin: ChartOrigin,
    #[command(flatten)]
    cluster: TargetFlags,
    #[command(flatten)]
    layers: LayerFlags,
    #[command(flatten)]
    foreign: ForeignFlags,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        self.foreign.refuse_unsupported()?;
        self.cluster.warn_of_unknown_helm()?;
        let helm_version = self.cluster.helm_version()?;
        if self.skip_schema_validation && !helm_version.rules().can_skip_schemas {
            return Err(Failure::new(format_args!("Helm {helm_version} has no --skip-schema-validation")));
        }
        let environment = Environment {
            seed: self.seed.as_ref().map(|text| blake3::hash(text.as_bytes()).into()),
            dns: self.enable_dns && !self.layers.fetching.offline,
            ..Environment::default()
        };
        let (name, path) = self.name_and_chart(&environment)?;
        let namespace = self.cluster.namespace().or_else(|| namespace::of_kubeconfig(&self.foreign));
        let (helper, cache) = (Arc::new(helm::Helper::default()), Arc::new(self.layers.cache()));
        let options = Options {
            release: Release {
                name,
                namespace: namespace.unwrap_or("default".to_owned()),
                is_upgrade: self.is_upgrade,
            },
            capabilities: self.cluster.capabilities()?,
            skip_schema: self.skip_schema_validation,
            environment,
            helper: Some(Arc::clone(&helper)),
            ..Options::default()
        };
        let target = self.explain.target()?;
        let layers =
            if target.is_some() || self.warn_unused { Layers::with_origins() } else { Layers::default() };
        let layers = self.layers.read(layers, &options.release, &helm_version, &Extras::default())?.layers;
        let chart = self.origin.load(path, &helm_version, &self.layers.fetching, |path| {
            helper.load_for(Arc::new(Host), &careen_files::host_path(path), &helm_version, &cache)
        })?;
        let resolved = self.layers.resolve(&chart, &layers)?;
        let rendered =
            resolved.render(&options, &cache).map_err(|error| self.failure(&error, &resolved.secrets))?;
        rendered.warnings.iter().for_each(output::warn);
        if self.warn_unused {
            for unused in unused::of_chart(&chart, &layers, &repeatable(&options), &cache) {
                let place = unused.location.as_ref().map(|location| format!("{location}: "));
                output::warn(format_args!("{}{unused}", place.unwrap_or_default()));
            }
        }
        if let Some(target) = &target {
            let (options, mask) = (repeatable(&options), |text: &str| resolved.secrets.redact(text));
            return self
                .explain
                .print(&explain::of_chart(target, &resolved, &layers, &options, &cache, &mask)?);
        }
        let outcome = self.deliver(&rendered, &options.release);
        // The process is about to end, which frees these much faster than dropping them would.
        std::mem::forget((layers, chart, resolved, cache, rendered, options, helper));
        outcome
    }

    fn name_and_chart(&self, environment: &Environment) -> Result<(String, &str), Failure> {
        match (&self.operands[..], self.name_template.as_deref().filter(|text| !text.is_empty())) {
            ([chart], Some(template)) => {
                let name = helm::release_name_from_template(template, environment);
                Ok((name.map_err(|error| chart_failure(&error, &SecretTexts::default()))?, chart))
            }
            ([chart], None) => Ok((Release::default().name, chart)),
            ([_, _], _) if self.generate_name => {
                Err(Failure::new("cannot set --generate-name and also specify a name"))
            }
            ([_, _], Some(_)) => Err(Failure::new("cannot set --name-template and also specify a name")),
            ([name, chart], None) => Ok((name.clone(), chart)),
            (all, _) => {
                let surplus = all.get(2..).unwrap_or_default().join(", ");
                Err(Failure::new(format_args!(
                    "expected at most two arguments, unexpected arguments: {surplus}"
                )))
            }
        }
    }

    fn deliver(&self, rendered: &Rendered, release: &Release) -> Result<(), Failure> {
        let selection = Selection { crds: self.include_crds, hooks: !self.no_hooks, tests: !self.skip_tests };
        match self.output_dir.as_deref().filter(|folder| !folder.as_os_str().is_empty()) {
            Some(_) if !self.show_only.is_empty() => {
                Err(Failure::new("--show-only cannot be used with --output-dir"))
            }
            Some(folder) => {
                output_dir::write(rendered, &selection, folder, self.release_name.then_some(&release.name))
            }
            None if self.show_only.is_empty() => {
                rendered.with_stream(&selection, |pieces| output::print_pieces(pieces))?
            }
            None => output::print(&rendered.show_only(&selection, &self.show_only)?),
        }
    }

    fn failure(&self, error: &helm::Error, secrets: &SecretTexts) -> Failure {
        let failure = chart_failure(error, secrets);
        let helm::Error::Manifest(error) = error else { return failure };
        if !self.debug {
            return failure.with_hint("`--debug` prints all the rendered text");
        }
        let mut stream = Vec::new();
        for file in error.all_files.iter().filter(|file| !file.text.trim().is_empty()) {
            Document { source: &file.source, text: file.text.as_bytes() }.write(&mut stream);
        }
        output::print(&[stream.trim_ascii_end(), b"\n"].concat()).err().unwrap_or(failure)
    }
}

/// For renders that are compared with each other, and never applied.
fn repeatable(options: &Options) -> Options {
    let seed = options.environment.seed.or(Some([0; 32]));
    let environment = Environment { seed, now: Some(SystemTime::now()), ..options.environment };
    Options { environment, ..options.clone() }
}
