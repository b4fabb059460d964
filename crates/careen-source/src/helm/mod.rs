//! Charts in HTTP Helm repositories.

mod index;

use std::sync::Arc;

use careen_files::source::{Access, Artifact, Content, Revision, Source};
use careen_limits::Limit;

use self::index::Index;
use crate::Fetcher;
use crate::credentials::Login;
use crate::document::AnyFile;
use crate::fault::{Fault, Result};
use crate::freshness::OncePerRun;
use crate::http::{Call, Route, Url};

/// One index serves all the charts of its repository.
pub(crate) type Indexes = OncePerRun<(Url, Route, Option<Login>), Arc<Index>>;

pub(crate) struct Repository<'a> {
    fetcher: &'a Fetcher,
    /// Its path ends in a slash.
    url: Url,
    route: Route,
    login: Option<Login>,
    passes_login: bool,
}

impl<'a> Repository<'a> {
    pub(crate) fn new(
        fetcher: &'a Fetcher,
        address: &str,
        access: &Access,
        passes_login: bool,
    ) -> Result<Self> {
        let mut url = Url::parse(address)?;
        url.path = format!("{}/", url.path.trim_end_matches('/'));
        let login = Login::in_secret(&access.credentials).or(url.login.take());
        let mut repository = Self { fetcher, url, route: Route::of(access)?, login, passes_login };

        let mut added = fetcher.user.helm_repositories()?.iter().filter(|_| repository.route.is_users_own());
        if let Some(known) =
            added.find(|known| known.url.trim_end_matches('/') == address.trim_end_matches('/'))
        {
            repository.route = known.completing(repository.route)?;
            if repository.login.is_none() {
                // Only the user can say that the user's login may go to other hosts.
                (repository.login, repository.passes_login) = (known.login(), known.pass_credentials_all);
            }
        }
        Ok(repository)
    }

    /// `insecure` allows plain HTTP to a registry that the index names.
    pub(crate) fn chart(&self, name: &str, version: &str, insecure: bool) -> Result<Artifact> {
        let entry = self.index()?.find(name, version)?;
        let address = entry.urls.first().ok_or_else(|| Fault::broken("the index gives no address for it"))?;
        if address.starts_with("oci://") && self.fetcher.settings.follow_oci_in_index {
            return self.fetcher.artifact(&in_registry(address, &entry.version, insecure).into());
        }
        // Flux does not check the index's digest, so it pins nothing, and the archive is revalidated.
        let (archive, AnyFile) = self.fetcher.download(self.call(address)?.with_limit(Limit::ChartBytes))?;

        let digest = archive.digest.hex().to_owned();
        let listed = entry.digest.trim_start_matches("sha256:");
        let warning = (!listed.is_empty() && !listed.eq_ignore_ascii_case(&digest)).then(|| {
            format!(
                "the index of {} has a stale digest for {name} {}; as in Flux, the archive is used as it is",
                self.url, entry.version
            )
        });
        let revision = Revision { name: Some(entry.version), digest: Some(digest) };
        Ok(Artifact { content: Content::File(archive.contents), revision, warnings: Vec::from_iter(warning) })
    }

    fn index(&self) -> Result<Arc<Index>> {
        self.fetcher.indexes.get(&(self.url.clone(), self.route.clone(), self.login.clone()), || {
            let call = self.call("index.yaml")?.accepting_gzip().with_limit(Limit::FileBytes);
            self.fetcher.download(call).map(|(_, index)| Arc::new(index))
        })
    }

    fn call(&self, reference: &str) -> Result<Call> {
        if let Some(mirrored) = self.fetcher.settings.mirrors.for_url(reference) {
            let url = Url::parse(&mirrored)?;
            let login = url.login.clone().or(self.login.clone().filter(|_| url.has_origin_of(&self.url)));
            return Ok(Call::get(url, Route::default()).with_login(login.as_ref()));
        }
        let mut url = self.url.join(reference)?;
        // Helm puts the repository's query in place of a relative address's own.
        if !reference.contains("://") && url.has_origin_of(&self.url) {
            url.query.clone_from(&self.url.query);
        }
        let own = self.login.clone().filter(|_| self.passes_login || url.has_origin_of(&self.url));
        let login = url.login.clone().or(own);
        Ok(Call::get(url, self.route.clone()).with_login(login.as_ref()))
    }
}

/// The chart at an address such as `oci://host/team/web:1.2.0`. The repository's login is not for it.
fn in_registry(address: &str, listed_version: &str, insecure: bool) -> Source {
    let (repository, last) = address.rsplit_once('/').unwrap_or_default();
    let (name, reference) = last.split_at(last.find([':', '@']).unwrap_or(last.len()));
    let version = if reference.is_empty() { listed_version } else { reference.trim_start_matches(':') };
    let (repository, name, version) = (repository.to_owned(), name.to_owned(), version.replace('_', "+"));
    Source::Chart { repository, name, version, insecure, pass_credentials: false }
}
