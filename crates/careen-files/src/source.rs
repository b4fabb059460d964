//! What the engines ask of whoever fetches sources. They open no connection themselves.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::{Contents, Error, Files, without_credentials};

/// Turns a request into content. Calls block, and come from many threads at once.
pub trait Resolver: Send + Sync {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError>;

    /// What [`Self::resolve`] gave for `_request` in an earlier run, if that is at hand. It may be out of date.
    fn last_answer(&self, _request: &Request) -> Option<Artifact> {
        None
    }

    /// Whether one of `_keys`, each a public key in PEM, has signed what `_request` resolves to.
    fn verify(&self, _request: &Request, _keys: &[String]) -> Signature {
        Signature::Unchecked("this resolver checks no signatures".to_owned())
    }

    /// Whether it has a mirror for the URLs that start with `_prefix`, to which no request has gone.
    fn has_unused_mirror(&self, _prefix: &str) -> bool {
        false
    }
}

/// The body at an http or https URL.
pub fn read_url(resolver: &dyn Resolver, url: &str) -> Result<Contents, Error> {
    match resolver.resolve(&Source::File { url: url.to_owned() }.into()) {
        Ok(artifact) => artifact.content.into_file(url),
        Err(error) => Err(Error::NotFetched(error.to_string())),
    }
}

/// What became of the check of a signature, with the reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signature {
    Verified,
    Refused(String),
    Unchecked(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub source: Source,
    pub access: Access,
}

impl From<Source> for Request {
    fn from(source: Source) -> Self {
        Self { source, access: Access::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Git {
        url: String,
        reference: GitReference,
        submodules: bool,
    },
    /// One layer of an OCI artifact: the first with `media_type`, or else the first of all.
    Oci {
        url: String,
        reference: OciReference,
        media_type: Option<String>,
        insecure: bool,
    },
    /// A chart of an HTTP or `oci://` Helm repository. `version` may be a range.
    Chart {
        repository: String,
        name: String,
        version: String,
        insecure: bool,
        pass_credentials: bool,
    },
    Bucket {
        provider: String,
        endpoint: String,
        name: String,
        prefix: String,
        region: String,
        insecure: bool,
    },
    /// The file at an http or https address.
    File {
        url: String,
    },
    /// The tags of an OCI repository, as a file with a `TAG DIGEST` line for each.
    Tags {
        url: String,
        insecure: bool,
        filter: TagFilter,
    },
}

/// Tags come highest first: by version if there is a range, and else by their text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TagFilter {
    pub range: Option<String>,
    /// This and `exclude` are regular expressions.
    pub include: Option<String>,
    pub exclude: Option<String>,
    pub limit: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum GitReference {
    Commit {
        id: String,
        branch: Option<String>,
    },
    /// A full name, such as `refs/pull/7/head`, or a short one that is a tag or else a branch.
    Name(String),
    Tag(String),
    Semver(String),
    Branch(String),
}

impl GitReference {
    /// The commit, name or range that is asked for.
    pub fn name(&self) -> &str {
        match self {
            Self::Commit { id: name, .. }
            | Self::Name(name)
            | Self::Tag(name)
            | Self::Semver(name)
            | Self::Branch(name) => name,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum OciReference {
    Digest(String),
    Semver { range: String, filter: Option<String> },
    Tag(String),
}

impl Source {
    /// The address that names this source in messages and in a `[sources]` table.
    pub fn url(&self) -> String {
        match self {
            Self::Git { url, .. } | Self::Oci { url, .. } | Self::Tags { url, .. } => {
                url.trim_end_matches('/').to_owned()
            }
            Self::File { url } => url.clone(),
            Self::Chart { repository, name, .. } => format!("{}/{name}", repository.trim_end_matches('/')),
            Self::Bucket { endpoint, name, .. } => format!("s3://{endpoint}/{name}"),
        }
    }

    /// Every text that describes this source, as it was written.
    pub fn texts(&self) -> Vec<&str> {
        use {GitReference as Git, OciReference as Oci};
        let texts: Vec<Option<&String>> = match self {
            Self::Git { url, reference, submodules: _ } => match reference {
                Git::Commit { id, branch } => vec![Some(url), Some(id), branch.as_ref()],
                Git::Name(name) | Git::Tag(name) | Git::Semver(name) | Git::Branch(name) => {
                    vec![Some(url), Some(name)]
                }
            },
            Self::Oci { url, reference, media_type, insecure: _ } => match reference {
                Oci::Semver { range, filter } => {
                    vec![Some(url), media_type.as_ref(), Some(range), filter.as_ref()]
                }
                Oci::Digest(name) | Oci::Tag(name) => vec![Some(url), media_type.as_ref(), Some(name)],
            },
            Self::Chart { repository, name, version, insecure: _, pass_credentials: _ } => {
                vec![Some(repository), Some(name), Some(version)]
            }
            Self::Bucket { provider, endpoint, name, prefix, region, insecure: _ } => {
                vec![Some(provider), Some(endpoint), Some(name), Some(prefix), Some(region)]
            }
            Self::File { url } => vec![Some(url)],
            Self::Tags { url, filter: TagFilter { range, include, exclude, limit: _ }, insecure: _ } => {
                vec![Some(url), range.as_ref(), include.as_ref(), exclude.as_ref()]
            }
        };
        texts.into_iter().flatten().map(String::as_str).collect()
    }
}

/// The address without its credentials, and what is wanted there.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use OciReference as Oci;
        f.write_str(&without_credentials(&self.url()))?;
        let wanted = match self {
            Self::Git { reference, .. } => reference.name(),
            Self::Oci {
                reference: Oci::Digest(name) | Oci::Semver { range: name, .. } | Oci::Tag(name),
                ..
            }
            | Self::Chart { version: name, .. } => name,
            Self::Bucket { .. } | Self::File { .. } | Self::Tags { .. } => return Ok(()),
        };
        write!(f, " ({})", wanted.escape_debug())
    }
}

/// The Secrets that a source names, each under the keys that source-controller reads.
/// One that the repository does not hold is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// From `secretRef`.
    pub credentials: SecretData,
    /// From `certSecretRef`.
    pub certificates: SecretData,
    /// From `proxySecretRef`.
    pub proxy: SecretData,
    /// The pull secrets of `serviceAccountName`.
    pub pull_secrets: Vec<SecretData>,
}

/// A Secret's decoded data. Printing it shows only its keys.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SecretData(BTreeMap<String, String>);

impl SecretData {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for SecretData {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl fmt::Debug for SecretData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

#[derive(Clone)]
pub struct Artifact {
    pub content: Content,
    pub revision: Revision,
    /// What the user should know although the fetch succeeded.
    pub warnings: Vec<String>,
}

impl Artifact {
    pub fn new(content: Content, revision: Revision) -> Self {
        Self { content, revision, warnings: Vec::new() }
    }
}

#[derive(Clone)]
pub enum Content {
    /// A confined tree, before any ignore rule.
    Tree(Arc<dyn Files>),
    /// That of a chart or an OCI layer is a gzipped tar archive.
    File(Contents),
}

impl Content {
    /// `name` is for messages.
    pub fn into_file(self, name: &str) -> Result<Contents, Error> {
        match self {
            Self::File(contents) => Ok(contents),
            Self::Tree(_) => Err(Error::IsFolder(without_credentials(name))),
        }
    }
}

/// What a request came down to. Both parts are absent for a local stand-in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Revision {
    /// The branch, tag or chart version.
    pub name: Option<String>,
    /// In hex, without its algorithm: the commit, or the digest of the OCI manifest, archive or listing.
    pub digest: Option<String>,
}

/// Its message names the source, and holds no credentials.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ResolveError {
    /// The server wants credentials, or refused those that it got.
    #[error("{0}")]
    Unauthorized(String),
    /// What was asked for is not there, or cannot be used, so Flux would fail too.
    #[error("{0}")]
    Broken(String),
    /// The fetch says nothing about the source: it is out of reach, not cached, or of a kind that is not supported.
    #[error("{0}")]
    Failed(String),
}
