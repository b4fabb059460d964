//! Finds the chart that `helm template` would: on disk, at a URL, in a registry or in a repository.

use std::path::{Path, PathBuf};

use careen::files::source::{Access, Request, SecretData, Source};
use careen::helm::{self, Chart, Dependency, HelmVersion};
use careen::values::SecretTexts;

use crate::cli::chart_flags::{chart_failure, load_chart};
use crate::cli::fetching::{FetchFlags, Network, Preferences};
use crate::cli::output::{self, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Remote charts")]
pub(super) struct ChartOrigin {
    /// The repository in which CHART is a name
    #[arg(long, value_name = "URL")]
    repo: Option<String>,
    /// A version or a range [default: the highest that is no prerelease]
    #[arg(long, value_name = "VERSION")]
    version: Option<String>,
    /// With no --version, allow prereleases
    #[arg(long)]
    devel: bool,
    /// Fetch the dependencies if any is not in charts/. Nothing is written there
    #[arg(long)]
    dependency_update: bool,
    /// The user to log in as
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// That user's password
    #[arg(long, value_name = "TEXT")]
    password: Option<String>,
    /// Send the login to any host that the repository's index names
    #[arg(long)]
    pass_credentials: bool,
    /// Also trust these certificate authorities
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// A client certificate
    #[arg(long, value_name = "FILE")]
    cert_file: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Accept any certificate
    #[arg(long)]
    insecure_skip_tls_verify: bool,
    /// Reach a registry without TLS
    #[arg(long)]
    plain_http: bool,
    /// The file that `helm repo add` writes, if it is not helm's own
    #[arg(long, value_name = "FILE")]
    repository_config: Option<PathBuf>,
}

impl ChartOrigin {
    pub(super) fn load(
        &self,
        reference: &str,
        helm: &HelmVersion,
        flags: &FetchFlags,
        load_local: impl FnOnce(&str) -> Result<Chart, helm::Error>,
    ) -> Result<Chart, Failure> {
        let network = flags.network(Preferences {
            repository_config: self.repository_config.as_deref(),
            skip_tls_verification: self.insecure_skip_tls_verify,
            ..Preferences::default()
        });
        match self.source(reference, &network)? {
            Some(source) => fetch(&network, &Request { source, access: self.access(true)? }, helm),
            None if self.dependency_update => self.with_dependencies(Path::new(reference), &network, helm),
            None => load_local(reference).map_err(|error| chart_failure(&error, &SecretTexts::default())),
        }
    }

    /// `None` where the chart is local.
    fn source(&self, reference: &str, network: &Network) -> Result<Option<Source>, Failure> {
        let given = |flag: &Option<String>| flag.clone().filter(|text| !text.is_empty());
        let version = given(&self.version).unwrap_or(if self.devel { ">0.0.0-0" } else { "*" }.to_owned());
        if let Some(repository) = given(&self.repo) {
            return Ok(Some(self.chart(&repository, reference, &version)));
        }
        if reference.starts_with(['.', '/']) || Path::new(reference).exists() {
            return Ok(None);
        }
        Ok(match reference.rsplit_once('/') {
            Some((repository, last)) if reference.starts_with("oci://") => {
                let (name, pin) = last.split_at(last.find([':', '@']).unwrap_or(last.len()));
                let tag = pin.trim_start_matches(':').split('@').next().unwrap_or_default();
                if !tag.is_empty() && given(&self.version).is_some_and(|version| version != tag) {
                    return Err(Failure::new(format_args!(
                        "chart reference and version mismatch: {version} is not {tag}"
                    )));
                }
                Some(self.chart(
                    repository,
                    name,
                    if pin.is_empty() { &version } else { pin.trim_start_matches(':') },
                ))
            }
            Some(_) if reference.contains("://") => Some(Source::File { url: reference.to_owned() }),
            Some((alias, name)) => {
                network.helm_repository_url(alias)?.map(|url| self.chart(url, name, &version))
            }
            None => None,
        })
    }

    fn chart(&self, repository: &str, name: &str, version: &str) -> Source {
        Source::Chart {
            repository: repository.to_owned(),
            name: name.to_owned(),
            version: version.to_owned(),
            insecure: self.plain_http,
            pass_credentials: self.pass_credentials,
        }
    }

    /// The flags, in the form of a source's Secrets.
    fn access(&self, with_login: bool) -> Result<Access, Failure> {
        let mut certificates = Vec::new();
        for (key, file) in
            [("ca.crt", &self.ca_file), ("tls.crt", &self.cert_file), ("tls.key", &self.key_file)]
        {
            let Some(file) = file else { continue };
            let unreadable = |error| Failure::new(format_args!("{}: {error}", file.display()));
            certificates.push((key, std::fs::read_to_string(file).map_err(unreadable)?));
        }
        let login = [("username", &self.username), ("password", &self.password)];
        let login =
            login.into_iter().filter(|_| with_login).filter_map(|(key, text)| Some((key, text.clone()?)));
        Ok(Access {
            credentials: login.collect(),
            certificates: SecretData::from_iter(certificates),
            ..Access::default()
        })
    }

    /// As `helm dependency update` does, this takes the ranges of Chart.yaml and not Chart.lock.
    fn with_dependencies(
        &self,
        folder: &Path,
        network: &Network,
        helm: &HelmVersion,
    ) -> Result<Chart, Failure> {
        let chart = load_chart(&folder.to_string_lossy(), helm)?;
        let is_held =
            |wanted: &Dependency| chart.subcharts().iter().any(|held| held.metadata().name == wanted.name);
        if chart.dependencies().iter().all(is_held) {
            return Ok(chart);
        }
        let mut updated: Vec<Chart> = Vec::new();
        for wanted in chart.dependencies().iter().filter(|wanted| !wanted.repository.is_empty()) {
            let found = self.dependency(wanted, folder, network, helm)?;
            let identity = |chart: &Chart| (chart.metadata().name.clone(), chart.metadata().version.clone());
            if !updated.iter().any(|earlier| identity(earlier) == identity(&found)) {
                updated.push(found);
            }
        }
        Ok(chart.with_subcharts_replaced(updated))
    }

    fn dependency(
        &self,
        wanted: &Dependency,
        parent: &Path,
        network: &Network,
        helm: &HelmVersion,
    ) -> Result<Chart, Failure> {
        let written = &*wanted.repository;
        if let Some(path) = written.strip_prefix("file://") {
            return load_chart(&parent.join(path).to_string_lossy(), helm);
        }
        let repository = match written.strip_prefix('@').or(written.strip_prefix("alias:")) {
            Some(alias) => network.helm_repository_url(alias)?.ok_or_else(|| {
                Failure::new(format_args!("no repository definition for {written}"))
                    .with_hint("add it with `helm repo add`")
            })?,
            None => written,
        };
        let version = if wanted.version.is_empty() { "*" } else { &wanted.version };
        // The chart chooses this server, so the login on the command line is not for it.
        fetch(
            network,
            &Request { source: self.chart(repository, &wanted.name, version), access: self.access(false)? },
            helm,
        )
    }
}

fn fetch(network: &Network, request: &Request, helm: &HelmVersion) -> Result<Chart, Failure> {
    let (artifact, name) = (network.resolver().resolve(request)?, request.source.to_string());
    artifact.warnings.iter().for_each(output::warn);
    Chart::from_archive_for(&name, &artifact.content.into_file(&name)?, helm)
        .map_err(|error| chart_failure(&error, &SecretTexts::default()))
}
