//! One run's way to every kind of source.

use std::sync::{Arc, OnceLock};

use careen_files::source::{
    Access, Artifact, Content, Request, ResolveError, Resolver, Revision, Signature, Source,
};
use careen_files::without_credentials;

use crate::credentials::{Login, UserCredentials};
use crate::document::AnyFile;
use crate::fault::{Fault, Result};
use crate::freshness::OncePerRun;
use crate::helm::Indexes;
use crate::http::{Call, Client, Route, Url};
use crate::oci::ReadAs;
use crate::{Cache, Settings, bucket, git, helm, oci};

/// Fetches each source once, however many threads ask. Make another to see a branch or a tag move.
///
/// Making one does no work: TLS, the cache and the user's logins are first touched by a fetch.
pub struct Fetcher {
    pub(crate) settings: Settings,
    pub(crate) cache: Cache,
    pub(crate) http: Client,
    pub(crate) user: UserCredentials,
    pub(crate) indexes: Indexes,
    artifacts: OncePerRun<Request, Artifact>,
    /// Gives what the cache had, while this one asks the servers.
    offline: OnceLock<Box<Self>>,
}

impl Fetcher {
    pub fn new(settings: Settings) -> Self {
        Self {
            cache: settings.cache_dir.as_deref().map(Cache::new).unwrap_or_default(),
            http: Client::new(&settings),
            user: UserCredentials::new(&settings),
            indexes: Indexes::default(),
            artifacts: OncePerRun::default(),
            offline: OnceLock::new(),
            settings,
        }
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The URL that `helm repo add` gave this name.
    pub fn helm_repository_url(&self, name: &str) -> std::result::Result<Option<&str>, ResolveError> {
        let repositories =
            self.user.helm_repositories().map_err(|fault| ResolveError::Failed(fault.reason()))?;
        Ok(repositories.iter().find(|repository| repository.name == name).map(|found| &*found.url))
    }

    fn fetch(&self, Request { source, access }: &Request) -> Result<Artifact> {
        match source {
            Source::Git { url, reference, submodules } => {
                git::fetch(self, url, reference, *submodules, access)
            }
            Source::Oci { url, reference, media_type, insecure } => {
                oci::Repository::new(self, url, ReadAs::Artifact, *insecure, access)?
                    .artifact(reference, media_type.as_deref())
            }
            Source::Tags { url, insecure, filter } => {
                oci::Repository::new(self, url, ReadAs::Artifact, *insecure, access)?
                    .tags_with_digests(filter)
            }
            Source::Chart { repository, name, version, insecure, .. } if repository.starts_with("oci://") => {
                let url = format!("{}/{name}", repository.trim_end_matches('/'));
                oci::Repository::new(self, &url, ReadAs::Chart, *insecure, access)?.chart(version)
            }
            Source::Chart { repository, name, version, insecure, pass_credentials } => {
                helm::Repository::new(self, repository, access, *pass_credentials)?
                    .chart(name, version, *insecure)
            }
            Source::Bucket { provider, .. } if provider == "azure" => Err(Fault::lasting(
                "careen does not speak Azure's protocol; map this source to a folder under [sources]",
            )),
            Source::Bucket { endpoint, name, prefix, region, insecure, .. } => {
                bucket::Bucket::new(self, endpoint, name, region, *insecure, access)?.artifact(prefix)
            }
            Source::File { url } => {
                let (file, AnyFile) = self.download(file_call(url, access)?)?;
                let revision = Revision { name: None, digest: Some(file.digest.hex().to_owned()) };
                Ok(Artifact::new(Content::File(file.contents), revision))
            }
        }
    }

    fn signature(&self, request: &Request, keys: &[String]) -> Result<Signature> {
        let mirrored = self.settings.mirrors.for_source(&request.source);
        let Request { source, access } = mirrored.as_ref().unwrap_or(request);
        let (read_as, insecure) = match source {
            Source::Oci { insecure, .. } => (ReadAs::Artifact, *insecure),
            Source::Chart { repository, insecure, .. } if repository.starts_with("oci://") => {
                (ReadAs::Chart, *insecure)
            }
            _ => return Err(Fault::lasting("is not in an OCI registry")),
        };
        let digest = self.artifact(request)?.revision.digest.unwrap_or_default();
        oci::Repository::new(self, &source.url(), read_as, insecure, access)?.verify(&digest, keys)
    }

    pub(crate) fn artifact(&self, request: &Request) -> Result<Artifact> {
        self.artifacts.get(request, || match self.settings.mirrors.for_source(&request.source) {
            Some(mirrored) => self.fetch(&mirrored).map_err(|fault| {
                let mirror = without_credentials(&mirrored.source.url());
                fault.in_a_copy().within(format_args!("at its mirror {mirror}"))
            }),
            None if self.settings.offline => self.fetch(request).map_err(Fault::in_a_copy),
            None => self.fetch(request),
        })
    }
}

fn file_call(url: &str, access: &Access) -> Result<Call> {
    let url = Url::parse(url)?;
    let login = Login::in_secret(&access.credentials).or(url.login.clone());
    Ok(Call::get(url, Route::of(access)?).with_login(login.as_ref()).accepting_gzip())
}

impl Resolver for Fetcher {
    fn last_answer(&self, request: &Request) -> Option<Artifact> {
        // The other kinds are whole trees, which cost too much to open twice.
        let is_archive = matches!(request.source, Source::Oci { .. } | Source::Chart { .. });
        if !is_archive || self.settings.offline || self.artifacts.has(request) {
            return None;
        }
        let offline = || Box::new(Self::new(Settings { offline: true, ..self.settings.clone() }));
        self.offline.get_or_init(offline).artifact(request).ok()
    }

    fn has_unused_mirror(&self, prefix: &str) -> bool {
        !self.settings.mirrors.has_used(prefix)
    }

    fn resolve(&self, request: &Request) -> std::result::Result<Artifact, ResolveError> {
        self.artifact(request).map_err(|fault| fault.of(&request.source))
    }

    fn verify(&self, request: &Request, keys: &[String]) -> Signature {
        let unchecked = |fault: Fault| Signature::Unchecked(fault.of(&request.source).to_string());
        self.signature(request, keys).unwrap_or_else(unchecked)
    }
}

/// A resolver that fetches a single file on every call and never stores it, since a file of values may
/// hold secrets. Any other source is left to the [`Fetcher`].
pub struct Uncached(pub Arc<Fetcher>);

impl Resolver for Uncached {
    fn resolve(&self, request: &Request) -> std::result::Result<Artifact, ResolveError> {
        let Source::File { url } = &request.source else {
            return self.0.resolve(request);
        };
        match file_call(url, &request.access).and_then(|call| self.0.http.send(&call)?.success()) {
            Ok(response) => Ok(Artifact::new(Content::File(response.body), Revision::default())),
            Err(fault) => Err(fault.of(&request.source)),
        }
    }
}
