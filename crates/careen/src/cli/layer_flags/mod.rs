//! The flags that fill the layers of values, for `template` and `values` alike.

mod ordered;
mod secret_key;

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use careen::files::source::Resolver;
use careen::files::{self, Contents};
use careen::helm::{Cache, Chart, HelmVersion, Mode, Release, Resolved};
use careen::values::{
    Assignments, Evaluator, FileError, FileFault, Layers, Mapping, SecretTexts, SetFlag, Sources,
};
use careen::yaml::{Text, json};
use careen_files::without_credentials;

use self::ordered::{OrderedFlag, OrderedFlags};
use super::chart_flags::chart_failure;
use super::diagnostic;
use super::fetching::{FetchFlags, Network, Preferences};
use super::output::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Values")]
pub(crate) struct LayerFlags {
    #[command(flatten)]
    ordered: OrderedFlags,
    /// Values for templated files and mappings to read. The chart never sees them
    #[arg(long, value_name = "FILE")]
    inputs: Vec<String>,
    /// Set values: a.b=1,c[0]=x
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Set values as strings
    #[arg(long, value_name = "KEY=VALUE")]
    set_string: Vec<String>,
    /// Set values to the text of files
    #[arg(long, value_name = "KEY=FILE")]
    set_file: Vec<String>,
    /// Set values from JSON, or merge a JSON object
    #[arg(long, value_name = "KEY=JSON")]
    set_json: Vec<String>,
    /// Set one value to exactly this text
    #[arg(long, value_name = "KEY=TEXT")]
    set_literal: Vec<String>,
    /// Run export-values and import-values inside each layer, and read charts' secret-values.yaml
    #[arg(long)]
    layered: bool,
    /// Values encrypted in werf's format, above -f and below --set. Implies --layered
    #[arg(long, value_name = "FILE")]
    secret_values: Vec<String>,
    /// The key of secret files, in hex. Implies --layered
    #[arg(long, value_name = "KEY")]
    secret_key: Option<String>,
    /// Do not read charts' secret-values.yaml
    #[arg(long)]
    no_default_secret_values: bool,
    /// Values that a deploy tool injects, above all others. Implies --layered
    #[arg(long, value_name = "FILE")]
    service_values: Vec<String>,
    #[command(flatten)]
    pub(crate) fetching: FetchFlags,
    #[arg(skip)]
    network: OnceLock<Network>,
}

/// What a `values` command adds to the flags.
#[derive(Default)]
pub(crate) struct Extras<'a> {
    pub(crate) base_dir: Option<PathBuf>,
    /// Read before any `-f`.
    pub(crate) files: &'a [String],
    /// Applied after any `--map`.
    pub(crate) mappings: &'a [String],
}

/// The layers that the flags describe.
pub(crate) struct Filled {
    pub(crate) layers: Layers,
    pub(crate) mappings: Vec<TriedMapping>,
}

pub(crate) struct TriedMapping {
    pub(crate) mapping: Mapping,
    /// Whether its source was there.
    pub(crate) has_applied: bool,
}

impl LayerFlags {
    /// Fills `layers` from the flags.
    pub(crate) fn read(
        &self,
        layers: Layers,
        release: &Release,
        helm: &HelmVersion,
        extras: &Extras,
    ) -> Result<Filled, Failure> {
        let rules = helm.rules();
        if !rules.set_json_takes_objects
            && self.set_json.iter().any(|text| text.trim_start().starts_with('{'))
        {
            return Err(Failure::new(format_args!(
                "failed parsing --set-json data: Helm {helm} takes only KEY=JSON"
            )));
        }
        let mut layers = layers.in_format(rules.values_format);
        let sources = Sources { base_dir: extras.base_dir.clone(), resolver: self.resolver_for_values() };
        for name in &self.inputs {
            with_file(&sources, name, |name, file| layers.add_inputs(name, file))?;
        }
        let mut mappings = Vec::new();
        let files = extras.files.iter().map(|name| (OrderedFlag::Values, name));
        let last_mappings = extras.mappings.iter().map(|text| (OrderedFlag::Map, text));
        for (flag, text) in files.chain(self.ordered.iter()).chain(last_mappings) {
            match flag {
                OrderedFlag::Values if text.is_empty() => {}
                OrderedFlag::Values => with_file(&sources, text, |name, file| layers.add_values(name, file))?,
                OrderedFlag::TemplatedValues => {
                    let evaluator = Evaluator::new(&release.name, &release.namespace, None);
                    with_file(&sources, text, |name, file| {
                        layers.add_templated_values(name, file, &evaluator)
                    })?;
                }
                OrderedFlag::Map => mappings.push(Mapping::parse(text)?),
                OrderedFlag::Mappings => mappings.extend(with_file(&sources, text, Mapping::read_all)?),
            }
        }
        let applied = layers.apply_mappings(&mappings)?;
        if !self.secret_values.is_empty() {
            let key = secret_key::find(self.secret_key.as_deref())?;
            for name in &self.secret_values {
                with_file(&sources, name, |name, file| layers.add_secret_values(name, file, &key))?;
            }
        }
        self.add_set_flags(&mut layers)?;
        for name in &self.service_values {
            with_file(&sources, name, |name, file| layers.add_service_values(name, file))?;
        }
        let mappings = mappings.into_iter().zip(applied);
        Ok(Filled {
            layers,
            mappings: mappings.map(|(mapping, has_applied)| TriedMapping { mapping, has_applied }).collect(),
        })
    }

    fn add_set_flags(&self, layers: &mut Layers) -> Result<(), Failure> {
        let sources = Sources { base_dir: None, resolver: self.resolver_for_values() };
        let mut texts = HashMap::<String, Text>::new();
        let mut read_once = |name: &str| {
            if !texts.contains_key(name) {
                texts.insert(name.to_owned(), json::lossy(&read(&sources, name)?).into());
            }
            Ok(texts[name].clone())
        };
        let flags = [
            (SetFlag::Json, &self.set_json),
            (SetFlag::Typed, &self.set),
            (SetFlag::String, &self.set_string),
            (SetFlag::File, &self.set_file),
            (SetFlag::Literal, &self.set_literal),
        ];
        for (flag, arguments) in flags {
            for text in arguments {
                layers.add_set(Assignments::parse(flag, text, &mut read_once)?);
            }
        }
        Ok(())
    }

    /// Does `work` in the mode that the flags ask for. Only flags that helm refuses turn layered mode on, so no helm command line changes its meaning.
    pub(crate) fn with_mode<T>(
        &self,
        work: impl FnOnce(Mode) -> Result<T, careen::helm::Error>,
    ) -> Result<T, Failure> {
        let is_layered = self.layered
            || self.secret_key.is_some()
            || !self.secret_values.is_empty()
            || !self.service_values.is_empty();
        let find_key = || secret_key::find(self.secret_key.as_deref());
        let secret_key = (!self.no_default_secret_values).then_some(&find_key as _);
        work(if is_layered { Mode::Layered { secret_key } } else { Mode::Plain })
            .map_err(|error| chart_failure(&error, &SecretTexts::default()))
    }

    pub(crate) fn resolve(&self, chart: &Chart, layers: &Layers) -> Result<Resolved, Failure> {
        self.with_mode(|mode| Resolved::from_layers(chart, layers, mode))
    }

    pub(crate) fn cache(&self) -> Cache {
        Cache::with_resolver(self.network().resolver())
    }

    pub(crate) fn resolver_for_values(&self) -> Option<Arc<dyn Resolver>> {
        if self.fetching.offline { None } else { Some(self.network().uncached()) }
    }

    fn network(&self) -> &Network {
        self.network.get_or_init(|| self.fetching.network(Preferences::default()))
    }
}

fn with_file<T>(
    sources: &Sources,
    reference: &str,
    add: impl FnOnce(&str, &[u8]) -> Result<T, FileError>,
) -> Result<T, Failure> {
    let contents = read(sources, reference)?;
    add(&without_credentials(reference), &contents).map_err(|error| {
        let line = match &*error.fault {
            FileFault::Read(error) => error.line(),
            FileFault::Template { line, .. } => *line,
            // No line of a secret file is shown: it may hold a value that was left in the clear.
            _ => 0,
        };
        Failure::formatted(diagnostic::in_file(&error.to_string(), &error.name, &contents, (line, 0)))
    })
}

fn read(sources: &Sources, reference: &str) -> Result<Contents, files::Error> {
    if reference.trim() != "-" {
        return sources.read(reference);
    }
    let mut contents = Vec::new();
    let unreadable = |error: std::io::Error| files::Error::Unreadable {
        path: "standard input".to_owned(),
        reason: error.to_string(),
    };
    std::io::stdin().read_to_end(&mut contents).map_err(unreadable)?;
    Ok(contents.into())
}
