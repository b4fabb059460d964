//! The flags of every command on a project.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use careen::flux::{
    BaseVersions, Capabilities, ChartSettings, Flux, FluxVersion, Kind, Selection, Settings, UsedVersion,
};
use careen::helm::{HelmVersion, KubeVersion};
use careen::yaml::Text;
use careen::{Baseline, BaselineError, Config, NamedSource, Options};
use careen_files::git::top_of;
use clap::{Args, ValueEnum};

use super::plain_flags::PlainFlags;
use super::session::BaselineRequest;
use super::{Session, Subject, WithoutBaseFlag};
use crate::cli::fetching::{FetchFlags, Network, Preferences};
use crate::cli::output::{self, Failure};

const DEFAULT_RENDER_CACHE_MIB: usize = 256;

#[derive(Args)]
pub(in crate::cli) struct ClusterFlags {
    /// A repository's root, one cluster's folder, a root Application, or a chart, overlay or folder of manifests
    #[arg(short, long, default_value = ".", value_name = "DIR")]
    pub path: PathBuf,

    /// A file of settings [default: the nearest careen.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Only what differs from this git revision
    #[arg(long, value_name = "REV", conflicts_with = "path_orig")]
    base: Option<String>,

    /// Compare with this folder in place of a git revision
    #[arg(short = 'P', long, value_name = "DIR")]
    path_orig: Option<PathBuf>,

    /// Only Kustomizations, HelmReleases and Applications in this namespace. A plain chart or folder is installed there
    #[arg(short, long)]
    namespace: Option<String>,

    /// Only those that have these labels
    #[arg(short = 'l', long, value_delimiter = ',', value_name = "KEY=VALUE", value_parser = label)]
    selector: Vec<(Text, Text)>,

    /// Threads to render on [default: one a core]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,

    /// Memory for earlier renders, which later clusters and a watch reuse; 0 keeps none [default: 256]
    #[arg(long, value_name = "MIB")]
    render_cache_mb: Option<usize>,

    /// Disk space for the output of releases, which later runs reuse; 0 keeps none
    #[arg(long, default_value_t = 1024, value_name = "MIB")]
    disk_cache_mb: u64,

    /// Print each cluster's Kubernetes, Flux or Argo CD and Helm versions. `test` also lists what passes
    #[arg(short, long)]
    pub verbose: bool,

    /// Write the result to this file
    #[arg(long, value_name = "FILE")]
    pub output_file: Option<PathBuf>,

    #[command(flatten, next_help_heading = "The cluster")]
    cluster: Description,

    #[command(flatten, next_help_heading = "Charts")]
    charts: ChartFlags,

    #[command(flatten, next_help_heading = "A plain chart")]
    plain: PlainFlags,

    #[command(flatten)]
    pub fetching: FetchFlags,
}

#[derive(Args)]
struct Description {
    /// The Flux version [default: the repository's, else the newest]
    #[arg(long, value_name = "VERSION")]
    flux_version: Option<FluxVersion>,

    /// The Argo CD version [default: the repository's, else the newest]
    #[arg(long, value_name = "VERSION")]
    argo_version: Option<careen::argo::ArgoVersion>,
    /// A plugin of Argo CD that stands for helm, kustomize or directory; `*` is any plugin
    #[arg(long, value_delimiter = ',', value_name = "NAME=TYPE")]
    argo_plugin: Vec<careen::argo::Plugin>,
    /// The Helm that renders releases [default: the one that Flux or Argo CD has; 4.2.0 for a plain chart]
    #[arg(long, value_name = "VERSION")]
    helm_version: Option<HelmVersion>,

    /// Refuse a variable that has no value and no default [default: true from Flux 2.9]
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    strict_substitutions: Option<bool>,

    /// Add no digest to the version of a chart from an OCIRepository
    #[arg(long)]
    disable_chart_digest_tracking: bool,

    /// The cluster's Kubernetes version [default: 1.36]
    #[arg(long, value_name = "VERSION", value_parser = kube_version)]
    kube_version: Option<KubeVersion>,

    /// Which APIs charts see as served
    #[arg(long, value_enum, default_value_t = CapabilitiesFlag::Repo)]
    capabilities: CapabilitiesFlag,

    /// More APIs for charts to see
    #[arg(short, long, value_delimiter = ',', value_name = "API")]
    api_versions: Vec<String>,

    /// A file of objects that only the cluster has, or `-` for stdin
    #[arg(long, value_delimiter = ',', value_name = "FILE")]
    supply: Vec<PathBuf>,

    /// Assume that the cluster has any such object that is missing
    #[arg(long, value_enum, value_delimiter = ',', value_name = "KIND")]
    allow_missing_kinds: Vec<MissingKind>,

    /// Fail on whatever is missing from the repository and --supply
    #[arg(long)]
    self_contained: bool,

    /// Decrypt SOPS files with the age keys in SOPS_AGE_KEY, SOPS_AGE_KEY_FILE or sops/age/keys.txt
    #[cfg(feature = "sops")]
    #[arg(long)]
    decrypt: bool,

    /// Sources that are this repository, or a folder of it, whatever their URL
    #[arg(long, value_delimiter = ',', value_name = "NAME[=DIR]")]
    sources: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum CapabilitiesFlag {
    /// Those of --kube-version, and those that the repository defines or uses
    Repo,
    /// The fixed list of `helm template`
    Helm,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum MissingKind {
    Secret,
    ConfigMap,
    CustomResourceDefinition,
}

#[derive(Args)]
struct ChartFlags {
    /// Leave out hooks
    #[arg(long)]
    no_hooks: bool,

    /// Leave out test hooks
    #[arg(long, default_value = "true")]
    skip_tests: bool,

    /// Render each release as an upgrade
    #[arg(long)]
    is_upgrade: bool,

    /// Only these templates of each chart
    #[arg(short, long, value_delimiter = ',', value_name = "GLOB")]
    show_only: Vec<String>,

    /// Let charts look up host names
    #[arg(long)]
    enable_dns: bool,

    /// Do not check values against charts' schemas
    #[arg(long)]
    skip_schema_validation: bool,

    /// Make passwords and keys from this text instead of real randomness. Never apply such output
    #[arg(long, value_name = "TEXT")]
    seed: Option<String>,
}

fn label(text: &str) -> Result<(Text, Text), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.into(), value.trim_start_matches('=').into()))
        .ok_or("expected KEY=VALUE")
}

impl ClusterFlags {
    /// With `--verbose`, tells of the `versions` of one cluster. `side` is empty, or says that they are the base's.
    pub(in crate::cli) fn tell_versions(
        &self,
        cluster: &Option<String>,
        side: &str,
        versions: &[UsedVersion],
    ) {
        if !self.verbose || versions.is_empty() {
            return;
        }
        let place = cluster.as_ref().map(|name| format!("cluster {name}: ")).unwrap_or_default();
        let versions = Vec::from_iter(versions.iter().map(UsedVersion::to_string)).join(", ");
        crate::cli::output::diagnose(format_args!("note: {place}{side}{versions}"));
    }

    /// The library's options for a process that ends after one call.
    pub(in crate::cli) fn options(&self, session: &mut Session) -> Result<Options, Failure> {
        let options = self.options_without_network(session, WithoutBaseFlag::Nothing)?;
        let network = self.network(&options);
        Ok(self.with_network(options, &network))
    }

    /// As [`Self::options`], for a command that needs the network for itself too.
    pub(in crate::cli) fn options_without_network(
        &self,
        session: &mut Session,
        otherwise: WithoutBaseFlag,
    ) -> Result<Options, Failure> {
        let settings = self.settings(session)?;
        let baseline = self.baseline(session, otherwise)?;
        let config = match &self.config {
            Some(file) => Some(Config::read(file)?),
            None => Config::find(&self.path, baseline.as_ref())?,
        };
        let mut fixed_keys = session.fixed_keys.clone();
        if !self.cluster.supply.is_empty() {
            // The flag has what the top of the user's own file supplies, or replaces it.
            fixed_keys.push("supply".to_owned());
        }
        Ok(Options {
            config,
            fixed_keys: Some(fixed_keys),
            supply: self.cluster.supply.iter().filter(|file| **file != *"-").cloned().collect(),
            baseline,
            named_sources: self.named_sources(),
            settings,
            flux: self.flux(),
            argo: careen::argo::Argo {
                version: self.cluster.argo_version,
                plugins: self.cluster.argo_plugin.clone(),
                ..Default::default()
            },
            plain: self.plain.options(self.namespace(), session)?,
            skips_freeing: true,
            ..Options::default()
        })
    }

    /// A network with the mirrors that `options` have.
    pub(in crate::cli) fn network(&self, options: &Options) -> Network {
        self.fetching.network(Preferences {
            config: options.config.as_ref(),
            as_flux: true,
            ..Preferences::default()
        })
    }

    pub(in crate::cli) fn with_network(&self, options: Options, network: &Network) -> Options {
        Options { resolver: Some(network.resolver()), store: network.renders(self.disk_cache_mb), ..options }
    }

    pub(in crate::cli) fn render_cache_bytes(&self) -> usize {
        self.render_cache_mb.unwrap_or(DEFAULT_RENDER_CACHE_MIB).saturating_mul(1 << 20)
    }

    /// Prints the pieces of a command's data, or writes them to --output-file.
    pub(in crate::cli) fn print(&self, pieces: &[String]) -> Result<(), Failure> {
        match &self.output_file {
            Some(file) => output::write_atomically(file, pieces.concat().as_bytes()),
            None => output::print_pieces(pieces),
        }
    }

    fn baseline(
        &self,
        session: &mut Session,
        otherwise: WithoutBaseFlag,
    ) -> Result<Option<Baseline>, BaselineError> {
        let is_a_commit =
            self.path_orig.is_none() && (self.base.is_some() || otherwise == WithoutBaseFlag::MergeBase);
        let changed = if is_a_commit { self.mapped_checkout_here() } else { None };
        session.baseline(&BaselineRequest {
            path: changed.as_deref().unwrap_or(&self.path),
            base: self.base.as_deref(),
            path_orig: self.path_orig.as_deref(),
            otherwise,
            is_offline: self.fetching.offline,
        })
    }

    /// The checkout that careen runs in, if --path is in another and --config maps a source to this one.
    /// The change is then a tenant's, and so is the revision that --base names.
    fn mapped_checkout_here(&self) -> Option<PathBuf> {
        let config = Config::read(self.config.as_deref()?).ok()?;
        let here = careen_files::canonical(Path::new(".")).ok()?;
        let path = careen_files::canonical(&self.path).ok()?;
        let top = top_of(&here)?;
        if config.maps(top) && top_of(&path) != Some(top) { Some(top.to_owned()) } else { None }
    }

    /// The files that the flags name and that are read.
    pub(in crate::cli) fn input_files(&self) -> impl Iterator<Item = &Path> {
        self.config.iter().chain(&self.cluster.supply).map(PathBuf::as_path).filter(|file| *file != "-")
    }

    fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|namespace| !namespace.is_empty())
    }

    pub(in crate::cli) fn selection(&self, subject: Subject, name: Option<&str>) -> Selection {
        Selection {
            kind: subject.kind(),
            name: name.map(Text::new),
            namespace: self.namespace().map(Text::new),
            labels: self.selector.clone(),
            ..Selection::default()
        }
    }

    fn named_sources(&self) -> Vec<NamedSource> {
        let mut sources = Vec::new();
        for source in &self.cluster.sources {
            let (name, folder) = source.split_once('=').unwrap_or((source, "."));
            let name = name.rsplit('/').next().unwrap_or(name);
            sources.push(NamedSource { name: name.to_owned(), folder: folder.to_owned() });
        }
        sources
    }

    fn flux(&self) -> Flux {
        let Description { flux_version, strict_substitutions, disable_chart_digest_tracking, .. } =
            self.cluster;
        Flux {
            version: flux_version,
            base_version: None,
            strict_substitutions,
            disable_chart_digest_tracking,
        }
    }

    fn settings(&self, session: &mut Session) -> Result<Settings, Failure> {
        let Self { cluster, charts, .. } = self;
        let allow_missing = cluster.allow_missing_kinds.iter().filter_map(|kind| match kind {
            MissingKind::Secret => Some(Kind::Secret),
            MissingKind::ConfigMap => Some(Kind::ConfigMap),
            MissingKind::CustomResourceDefinition => None,
        });
        Ok(Settings {
            capabilities: match cluster.capabilities {
                CapabilitiesFlag::Repo => Capabilities::Repo,
                CapabilitiesFlag::Helm => Capabilities::Helm,
            },
            kube_version: cluster.kube_version.clone().unwrap_or_default(),
            helm_version: cluster.helm_version.clone(),
            base: BaseVersions::default(),
            api_versions: cluster.api_versions.iter().filter(|api| !api.is_empty()).map(Text::new).collect(),
            supplied: if cluster.supply.iter().any(|file| *file == *"-") {
                careen::read_supplied("-", &session.standard_input()?)?
            } else {
                Vec::new()
            },
            allow_missing: allow_missing.collect(),
            self_contained: cluster.self_contained,
            #[cfg(feature = "sops")]
            age_keys: if cluster.decrypt { Some(super::age_keys::find()?) } else { None },
            shows_secrets: false,
            charts: ChartSettings {
                no_hooks: charts.no_hooks,
                tests: !charts.skip_tests,
                is_upgrade: charts.is_upgrade,
                enable_dns: charts.enable_dns && !self.fetching.offline,
                skip_schema: charts.skip_schema_validation,
                show_only: charts.show_only.clone(),
                skip_crds: false,
            },
            seed: charts.seed.as_ref().map(|text| blake3::hash(text.as_bytes()).into()),
            now: None,
            concurrency: self.concurrency.and_then(NonZeroUsize::new),
            render_cache_mib: self.render_cache_mb,
        })
    }
}

/// Reads --kube-version.
pub(in crate::cli) fn kube_version(text: &str) -> Result<KubeVersion, String> {
    Config::kube_version(text)
}
