//! Where a source's files come from: the repository under review, a stand-in, or a server with its credentials.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_cluster::sources::{ChartRepository, LocalSources, Origin};
use careen_cluster::{PlanError, Repository, Resource, Secrets};
use careen_files::source::{Access, GitReference, OciReference, Request, SecretData, Source};
use careen_files::{Address, Kind};
use careen_go::semver::{Constraints, Version};
use careen_yaml::Value;

use super::{SECRET_TYPE, data_of};
use crate::spec::{items_of, raw_sources, text_at};

/// What is known of the URL by which Applications name the repository under review.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct OwnRepository {
    /// That URL, once an Application has shown it. A fork or a starter kit has one that is no remote's.
    url: Option<Address>,
    /// The branches that the first such Applications follow.
    synced_branches: BTreeSet<String>,
}

/// All that decides where sources come from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Repositories {
    own: Arc<OwnRepository>,
    secrets: Vec<RepositorySecret>,
}

/// A Secret that describes one repository, or that has the credentials for all under a URL.
#[derive(Debug, Clone, PartialEq)]
struct RepositorySecret {
    name: String,
    url: String,
    is_for_prefix: bool,
    allows_plain_http: bool,
    access: Access,
}

/// A folder that an Application or an ApplicationSet names in a git repository.
struct NamedFolder<'v> {
    url: &'v str,
    revision: &'v str,
    /// As far as it is written out, before any wildcard or parameter.
    path: &'v str,
}

impl OwnRepository {
    /// The `repoURL` of a root that careen makes up.
    pub(crate) const URL: &str = ".";

    pub(crate) fn is_known(&self) -> bool {
        self.url.is_some()
    }

    /// What `producers` show: a remote's URL in any spelling, or else the commonest one whose paths exist here.
    pub(crate) fn shown_by<'r>(
        producers: impl Iterator<Item = &'r Arc<Resource>>,
        repository: &LocalSources,
    ) -> Self {
        let folders = Vec::from_iter(producers.flat_map(|producer| named_folders(&producer.value["spec"])));
        let is_remote = |url: &&str| repository.has_remote(url) || repository.is_mapped_to_root(url);
        let url = folders.iter().map(|folder| folder.url).find(is_remote);
        let Some(url) = url.or_else(|| commonest_url(&folders, repository)) else { return Self::default() };
        let own = folders.iter().filter(|folder| folder.url == url);
        let synced_branches = own.map(|folder| branch_of(folder.revision).to_owned()).collect();
        Self { url: Some(Address::new(url)), synced_branches }
    }

    /// The paths that the spec of an Application or a set names in git repositories, as far as they are written out.
    pub(crate) fn paths_in(spec: &Value) -> Vec<String> {
        named_folders(spec).iter().map(|folder| careen_files::inside(folder.path)).collect()
    }

    fn has_url(&self, url: &str, local: &LocalSources) -> bool {
        url == Self::URL
            || local.has_remote(url)
            || self.url.as_ref().is_some_and(|own| own.is_same_repository(&Address::new(url)))
    }

    /// The state of this repository that `revision` names, if that is at hand.
    fn origin_of(&self, revision: &str, reference: &GitReference, local: &LocalSources) -> Option<Origin> {
        if matches!(revision, "" | "HEAD") {
            return Some(Origin::working_tree());
        }
        if let Some(history) = &local.history
            && let Some(id) = history.whole_id(revision)
        {
            let id = history.commit(&GitReference::Commit { id, branch: None }, true)?;
            return Some(Origin::Commit { id, name: revision.to_owned() });
        }
        let GitReference::Name(name) = reference else {
            let id = local.history.as_ref()?.commit(reference, true)?;
            return Some(Origin::Commit { id, name: revision.to_owned() });
        };
        let Some(history) = &local.history else { return Some(Origin::working_tree()) };
        let tag = GitReference::Tag(name.trim_start_matches("refs/tags/").to_owned());
        let mut id = history.commit(&tag, true);
        let branch = branch_of(name);
        if id.is_none() && !name.starts_with("refs/tags/") {
            // A tag that a shallow clone lacks is no branch that a change lands on.
            let is_synced = self.synced_branches.contains(branch) && Version::parse(branch).is_err();
            if history.moves(branch, is_synced) {
                return Some(Origin::working_tree());
            }
            id = history.commit(&GitReference::Branch(branch.to_owned()), true);
        }
        Some(Origin::Commit { id: id?, name: revision.to_owned() })
    }
}

fn branch_of(revision: &str) -> &str {
    revision.trim_start_matches("refs/heads/")
}

/// The folders that the spec of an Application or of an ApplicationSet names.
fn named_folders(spec: &Value) -> Vec<NamedFolder<'_>> {
    let mut folders = Vec::new();
    for source in raw_sources(spec).chain(raw_sources(&spec["template"]["spec"])) {
        let (url, revision) = (text_at(source, "repoURL"), text_at(source, "targetRevision"));
        if source["chart"].is_null() {
            folders.push(NamedFolder { url, revision, path: written_out(text_at(source, "path")) });
        }
        // A source that only lends its files is known by the paths at which others use them.
        for file in crate::spec::texts_of(&source["helm"]["valueFiles"]) {
            let Some((name, path)) = file.strip_prefix('$').and_then(|rest| rest.split_once('/')) else {
                continue;
            };
            let mut lenders = raw_sources(spec).chain(raw_sources(&spec["template"]["spec"]));
            if let Some(lender) = lenders.find(|other| text_at(other, "ref") == name) {
                let (url, revision) = (text_at(lender, "repoURL"), text_at(lender, "targetRevision"));
                folders.push(NamedFolder { url, revision, path: written_out(path) });
            }
        }
    }
    let mut generators = Vec::from_iter(items_of(&spec["generators"]));
    while let Some(generator) = generators.pop() {
        generators.extend(items_of(&generator["matrix"]["generators"]));
        generators.extend(items_of(&generator["merge"]["generators"]));
        let git = &generator["git"];
        for entry in items_of(&git["directories"]).iter().chain(items_of(&git["files"])) {
            let (url, revision) = (text_at(git, "repoURL"), text_at(git, "revision"));
            folders.push(NamedFolder { url, revision, path: written_out(text_at(entry, "path")) });
        }
    }
    folders.retain(|folder| folder.url != OwnRepository::URL && !folder.url.contains("{{"));
    folders
}

/// The steps of `path` before the first that has a wildcard or a parameter.
fn written_out(path: &str) -> &str {
    match path.find(['*', '?', '[', '{', '$']) {
        Some(position) => path[..position].rsplit_once('/').map_or("", |(above, _)| above),
        None => path,
    }
}

/// The URL at which most paths are named that this repository has, if it has most of that URL's.
fn commonest_url<'v>(folders: &[NamedFolder<'v>], repository: &LocalSources) -> Option<&'v str> {
    let mut scores = BTreeMap::<&str, i64>::new();
    for folder in folders {
        let path = careen_files::inside(folder.path);
        let source = git_source(folder.url, "");
        // Any repository has a root, so that path proves nothing.
        if path != "." && !folder.url.starts_with("oci://") && !repository.has_stand_in(&source) {
            let exists = matches!(repository.files().kind(&path), Ok(Some(Kind::Folder | Kind::File)));
            *scores.entry(folder.url).or_default() += if exists { 2 } else { -1 };
        }
    }
    let best = scores.into_iter().filter(|(_, score)| *score > 0).max_by_key(|(_, score)| *score);
    best.map(|(url, _)| url)
}

impl Repositories {
    /// Those of an installation whose namespace has `secrets`.
    pub(crate) fn new(own: &Arc<OwnRepository>, secrets: &[Arc<Resource>]) -> Self {
        Self {
            own: Arc::clone(own),
            secrets: secrets.iter().filter_map(|secret| RepositorySecret::of(secret)).collect(),
        }
    }

    /// Where a git repository is, in the state that `revision` names.
    pub(crate) fn git(
        &self,
        url: &str,
        revision: &str,
        repository: &Repository,
        secrets: &Secrets,
    ) -> Result<Origin, PlanError> {
        let source = git_source(url, revision);
        if let Source::Git { reference, .. } = &source
            && repository.local.stand_in(&source).is_none()
            && self.own.has_url(url, &repository.local)
            && let Some(origin) = self.own.origin_of(revision, reference, &repository.local)
        {
            return Ok(origin);
        }
        self.locate(source, url, repository, secrets)
    }

    /// Where a chart of the repository at `url` is. A URL with no scheme is a registry's.
    pub(crate) fn chart(&self, url: &str, name: &str, version: &str, pass_credentials: bool) -> Source {
        Source::Chart {
            repository: if url.contains("://") { url.to_owned() } else { format!("oci://{url}") },
            name: name.to_owned(),
            version: version.to_owned(),
            insecure: self.secret_for(url).is_some_and(|secret| secret.allows_plain_http),
            pass_credentials,
        }
    }

    /// Where an OCI artifact is.
    pub(crate) fn artifact(&self, url: &str, revision: &str) -> Source {
        let reference = if revision.starts_with("sha256:") {
            OciReference::Digest(revision.to_owned())
        } else if is_range(revision) {
            OciReference::Semver { range: revision.to_owned(), filter: None }
        } else {
            OciReference::Tag(if revision.is_empty() {
                "latest".to_owned()
            } else {
                revision.replace('+', "_")
            })
        };
        let insecure = self.secret_for(url).is_some_and(|secret| secret.allows_plain_http);
        Source::Oci { url: url.to_owned(), reference, media_type: None, insecure }
    }

    /// The stand-in for `source`, or else the request for it with the credentials for `url`.
    pub(crate) fn locate(
        &self,
        source: Source,
        url: &str,
        repository: &Repository,
        secrets: &Secrets,
    ) -> Result<Origin, PlanError> {
        if let Some(stand_in) = repository.local.stand_in(&source) {
            return Ok(Origin::Local(stand_in.clone()));
        }
        // Every part of a source goes to its server, and a stranger's pull request can choose the server.
        if secrets.is_in_address(&source) {
            return Err(PlanError::Unknowable(
                "the address of a source holds secret text, so it is not fetched".into(),
            ));
        }
        let access = self.secret_for(url).map(|secret| secret.access.clone()).unwrap_or_default();
        Ok(Origin::Remote(Arc::new(Request { source, access })))
    }

    /// The repositories that a chart's dependencies may come from.
    pub(crate) fn for_dependencies(&self) -> Vec<ChartRepository> {
        let mut repositories = Vec::new();
        for secret in &self.secrets {
            let url = with_scheme(&secret.url).trim_end_matches('/').to_owned();
            let covers_urls_below = secret.is_for_prefix || url.starts_with("oci://");
            repositories.push(ChartRepository {
                url,
                name: secret.name.clone(),
                covers_urls_below,
                access: secret.access.clone(),
            });
        }
        repositories
    }

    /// The Secret for exactly this repository if it has credentials, or else the one for its longest prefix.
    fn secret_for(&self, url: &str) -> Option<&RepositorySecret> {
        if self.secrets.is_empty() {
            return None;
        }
        let address = Address::new(&with_scheme(url));
        let covers = |secret: &&RepositorySecret| {
            let own = Address::new(&with_scheme(&secret.url));
            let is_same_transport = own.ssh_host().is_some() == address.ssh_host().is_some();
            let is_same = own == address || (is_same_transport && own.is_same_repository(&address));
            is_same || (secret.is_for_prefix && address.after(&own).is_some())
        };
        let rank = |secret: &&RepositorySecret| {
            (secret.access != Access::default(), !secret.is_for_prefix, secret.url.len())
        };
        self.secrets.iter().filter(covers).max_by_key(rank)
    }
}

impl RepositorySecret {
    fn of(secret: &Resource) -> Option<Self> {
        let is_for_prefix = match careen_kube::label(&secret.value, SECRET_TYPE)? {
            "repository" => false,
            "repo-creds" => true,
            _ => return None,
        };
        let renamed = |keys: &[[&str; 2]]| -> SecretData {
            let texts = keys.iter().map(|[own, usual]| (*usual, data_of(secret, own)));
            // The user's own login may do where the repository cannot show a value.
            texts.filter(|(_, text)| !text.is_empty() && !careen_kube::is_placeholder_in(text)).collect()
        };
        let credentials =
            [["username"; 2], ["password"; 2], ["bearerToken"; 2], ["sshPrivateKey", "identity"]];
        Some(Self {
            name: data_of(secret, "name").to_owned(),
            url: data_of(secret, "url").to_owned(),
            is_for_prefix,
            allows_plain_http: data_of(secret, "insecureOCIForceHttp") == "true",
            access: Access {
                credentials: renamed(&credentials),
                certificates: renamed(&[["tlsClientCertData", "tls.crt"], ["tlsClientCertKey", "tls.key"]]),
                ..Access::default()
            },
        })
    }
}

/// `url`, with `oci://` before it if it is a registry's that is written without.
fn with_scheme(url: &str) -> String {
    if url.contains("://") || url.contains('@') { url.to_owned() } else { format!("oci://{url}") }
}

fn git_source(url: &str, revision: &str) -> Source {
    let is_commit = revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    let reference = if is_commit {
        GitReference::Commit { id: revision.to_owned(), branch: None }
    } else if is_range(revision) {
        GitReference::Semver(revision.to_owned())
    } else {
        GitReference::Name(if revision.is_empty() { "HEAD" } else { revision }.to_owned())
    };
    Source::Git { url: url.to_owned(), reference, submodules: true }
}

/// Whether `revision` is a range of versions, and not one version or a name.
fn is_range(revision: &str) -> bool {
    !revision.is_empty() && Version::parse(revision).is_err() && Constraints::parse(revision).is_ok()
}
