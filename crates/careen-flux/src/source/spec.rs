//! From a source object to the [`Tree`] or the request that it describes.

use std::sync::Arc;

use careen_cluster::objects::Data;
use careen_cluster::sources::{Ignore, Include, Origin, Tree};
use careen_cluster::{Key, PlanError, Resource, ResourceKind, sops};
use careen_files::IgnoreScope;
use careen_files::git::WhichSubmodules;
use careen_files::source::{Access, GitReference, OciReference, Request, SecretData, Source};
use careen_limits::Limit;
use careen_yaml::Text;
use serde::Deserialize;

use crate::Kind;
use crate::planner::Planner;

/// The keys of a Secret that make one login. A part of one would be sent as a wrong login.
const LOGIN_KEYS: [&str; 3] = ["username", "password", "identity"];

/// The fields of all source kinds. No two kinds give one name different meanings.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct SourceSpec {
    pub url: String,
    #[serde(rename = "ref")]
    reference: Ref,
    ignore: String,
    insecure: bool,
    secret_ref: Option<Named>,
    cert_secret_ref: Option<Named>,
    proxy_secret_ref: Option<Named>,
    service_account_name: Option<Text>,
    recurse_submodules: bool,
    sparse_checkout: Vec<String>,
    include: Vec<IncludeSpec>,
    layer_selector: LayerSelector,
    pass_credentials: bool,
    provider: Option<String>,
    endpoint: String,
    bucket_name: String,
    prefix: String,
    region: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Ref {
    commit: String,
    name: String,
    tag: String,
    semver: String,
    semver_filter: String,
    branch: String,
    digest: String,
}

#[derive(Deserialize)]
struct Named {
    name: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IncludeSpec {
    repository: Named,
    #[serde(default)]
    from_path: String,
    to_path: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct LayerSelector {
    media_type: String,
}

/// `text`, unless it is empty, as a field that is not set is.
fn given(text: &str) -> Option<String> {
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

impl Ref {
    /// What a GitRepository checks out. The order is that of source-controller's code, which differs from its documents.
    fn git(&self) -> GitReference {
        if let Some(id) = given(&self.commit) {
            GitReference::Commit { id, branch: given(&self.branch) }
        } else if let Some(branch) = self.name.strip_prefix("refs/heads/") {
            GitReference::Branch(branch.to_owned())
        } else if !self.name.is_empty() {
            // Flux takes git's suffix for a tag's commit, which is what any tag gives here.
            GitReference::Name(self.name.strip_suffix("^{}").unwrap_or(&self.name).to_owned())
        } else if let Some(tag) = given(&self.tag) {
            GitReference::Tag(tag)
        } else if let Some(range) = given(&self.semver) {
            GitReference::Semver(range)
        } else {
            GitReference::Branch(given(&self.branch).unwrap_or("master".to_owned()))
        }
    }

    /// What an OCIRepository pulls.
    fn oci(&self) -> OciReference {
        if let Some(digest) = given(&self.digest) {
            OciReference::Digest(digest)
        } else if let Some(range) = given(&self.semver) {
            OciReference::Semver { range, filter: given(&self.semver_filter) }
        } else {
            OciReference::Tag(given(&self.tag).unwrap_or("latest".to_owned()))
        }
    }
}

impl SourceSpec {
    pub(super) fn chart(&self, name: &str, version: &str) -> Source {
        Source::Chart {
            repository: self.url.clone(),
            name: name.to_owned(),
            version: given(version).unwrap_or("*".to_owned()),
            insecure: self.insecure,
            pass_credentials: self.pass_credentials,
        }
    }

    fn source(&self, kind: ResourceKind) -> Option<Source> {
        let url = self.url.clone();
        let insecure = self.insecure;
        Some(match kind {
            Kind::GitRepository => {
                Source::Git { url, reference: self.reference.git(), submodules: self.recurse_submodules }
            }
            Kind::OCIRepository => Source::Oci {
                url,
                reference: self.reference.oci(),
                media_type: given(&self.layer_selector.media_type),
                insecure,
            },
            Kind::Bucket => Source::Bucket {
                provider: self.provider.clone().unwrap_or("generic".to_owned()),
                endpoint: self.endpoint.clone(),
                name: self.bucket_name.clone(),
                prefix: self.prefix.clone(),
                region: self.region.clone(),
                insecure,
            },
            _ => return None,
        })
    }
}

impl Planner<'_> {
    /// The artifact of the source called `key`.
    pub(crate) fn tree(&mut self, key: &Key) -> Result<Tree, PlanError> {
        self.tree_within(key, &mut 0)
    }

    /// As [`Self::tree`]. `included` counts the sources that have been included on the way.
    fn tree_within(&mut self, key: &Key, included: &mut usize) -> Result<Tree, PlanError> {
        if let Some(folder) = self.context.repository.named_source(&key.name) {
            return Ok(Tree { origin: Origin::Local(folder), ..Tree::working_tree() });
        }
        if self.own_sources.is_bootstrapped(key) && self.find(key).is_none() {
            return Ok(self.own_sources.tree());
        }
        let resource = self.require(key)?;
        if key.kind == Kind::ExternalArtifact {
            return generated_tree(key, &resource);
        }
        let spec: SourceSpec = resource.spec()?;
        let source = spec
            .source(key.kind)
            .ok_or_else(|| PlanError::Invalid(format!("{key} is no source of files")))?;
        if let Source::Git { reference: GitReference::Name(name), .. } = &source
            && !name.starts_with("refs/")
            && name != "HEAD"
        {
            return Err(PlanError::Invalid(format!(
                "{key}: `{name}` is not a valid name for `ref.name`, which takes a full one such as refs/heads/main"
            )));
        }
        let includes = self.includes(key, &spec, included)?;
        let origin = self.origin(&resource, &spec, source)?;
        let scope = if key.kind == Kind::Bucket { IgnoreScope::Bucket } else { IgnoreScope::Repository };
        let skips_submodules = key.kind == Kind::GitRepository && !spec.recurse_submodules;
        let empty_submodules = match origin {
            Origin::Local(_) if skips_submodules => Some(WhichSubmodules::All),
            Origin::Local(_) if key.kind != Kind::GitRepository => Some(WhichSubmodules::Missing),
            _ => None,
        };
        Ok(Tree {
            has_links: false,
            origin,
            empty_submodules,
            sparse: spec.sparse_checkout,
            includes,
            ignore: Some(Ignore { rules: spec.ignore, scope }),
        })
    }

    /// The trees that `spec.include` of the source `key` places in its own.
    fn includes(
        &mut self,
        key: &Key,
        spec: &SourceSpec,
        included: &mut usize,
    ) -> Result<Vec<Include>, PlanError> {
        let mut includes = Vec::new();
        for IncludeSpec { repository, from_path, to_path } in &spec.include {
            *included += 1;
            Limit::IncludedSources
                .admit(*included)
                .map_err(|why| PlanError::Invalid(format!("{key} includes itself, or {why}")))?;
            let tree =
                self.tree_within(&key.sibling(Kind::GitRepository, repository.name.clone()), included)?;
            let to = to_path.as_deref().and_then(given).unwrap_or_else(|| repository.name.to_string());
            includes.push(Include { tree, from: from_path.clone(), to });
        }
        Ok(includes)
    }

    /// Where the content of `source` comes from: a stand-in, the repository under review, or a fetch.
    pub(super) fn origin(
        &self,
        resource: &Resource,
        spec: &SourceSpec,
        source: Source,
    ) -> Result<Origin, PlanError> {
        if let Some(stand_in) = self.context.repository.local.stand_in(&source) {
            return Ok(Origin::Local(stand_in.clone()));
        }
        if let Some(origin) = self.own_origin(&resource.key, &source) {
            return Ok(origin);
        }
        // Every part of a source goes to its server, and a stranger's pull request can choose the server.
        if self.context.secrets.is_in_address(&source) {
            return Err(PlanError::Unknowable(format!(
                "the address of {} holds secret text, so it is not fetched",
                resource.key
            )));
        }
        Ok(Origin::Remote(Arc::new(Request { source, access: self.access(&resource.key, spec) })))
    }

    /// The origin of a source that is the repository under review, in a state that is at hand.
    fn own_origin(&self, key: &Key, source: &Source) -> Option<Origin> {
        let repository = &self.context.repository.local;
        let own = self.own_sources;
        let syncs_entry = own.syncs_entry(key);
        let working_tree = || if syncs_entry { own.origin() } else { Origin::working_tree() };
        let (reference, submodules) = match source {
            Source::Git { url, reference, submodules } if syncs_entry || repository.has_remote(url) => {
                (reference, *submodules)
            }
            Source::Oci { .. } | Source::Bucket { .. } if syncs_entry => return Some(working_tree()),
            _ => return None,
        };
        if let GitReference::Branch(branch) = reference {
            let is_synced = || syncs_entry || self.syncs_entry_from(branch);
            if repository.history.as_ref().is_none_or(|history| history.moves(branch, is_synced())) {
                return Some(working_tree());
            }
        }
        let id = repository.history.as_ref()?.commit(reference, submodules)?;
        Some(Origin::Commit { id, name: reference.name().to_owned() })
    }

    /// Whether a source that syncs the entry folder follows `branch`.
    fn syncs_entry_from(&self, branch: &str) -> bool {
        for key in self.own_sources.syncing() {
            if key.kind == Kind::GitRepository
                && let Some(source) = self.find(key)
                && let Ok(spec) = source.spec::<SourceSpec>()
                && let GitReference::Branch(followed) = spec.reference.git()
                && followed == branch
            {
                return true;
            }
        }
        false
    }

    /// The credentials that `spec` names. A Secret that cannot be read is no fault here: the user's own may do.
    pub(super) fn access(&self, source: &Key, spec: &SourceSpec) -> Access {
        let mut pull_secrets = Vec::new();
        if let Some(name) = &spec.service_account_name
            && let Some(account) = self.find(&source.sibling(Kind::ServiceAccount, name.clone()))
        {
            for reference in account.value["imagePullSecrets"].as_list().unwrap_or_default() {
                pull_secrets.push(self.secret_data(source, reference["name"].as_str()));
            }
        }
        let named = |reference: &Option<Named>| {
            self.secret_data(source, reference.as_ref().map(|reference| &*reference.name))
        };
        Access {
            credentials: named(&spec.secret_ref),
            certificates: named(&spec.cert_secret_ref),
            proxy: named(&spec.proxy_secret_ref),
            pull_secrets,
        }
    }

    /// What is known of the Secret `name` beside `source`. It is empty if there is none.
    fn secret_data(&self, source: &Key, name: Option<&str>) -> SecretData {
        let secret = name.and_then(|name| self.find(&source.sibling(Kind::Secret, name)));
        let Some(Resource { data: Data::Known(data), .. }) = secret.as_deref() else {
            return SecretData::default();
        };
        let is_login = |key: &str| LOGIN_KEYS.contains(&key);
        let is_login_unknown = data
            .iter()
            .any(|(key, value)| (is_login(key) || key == "bearerToken") && sops::holds_placeholder(value));
        let mut readable = Vec::new();
        for (key, value) in data {
            let is_unknown = sops::holds_placeholder(value) || (is_login_unknown && is_login(key));
            if !is_unknown && let Some(text) = value.as_str() {
                readable.push((key.as_str(), text));
            }
        }
        readable.into_iter().collect()
    }
}

/// The files of the ExternalArtifact `key`, which only an ArtifactGenerator can say.
fn generated_tree(key: &Key, artifact: &Resource) -> Result<Tree, PlanError> {
    let Some(recipe) = artifact.recipe.clone() else {
        return Err(PlanError::Unknowable(format!(
            "no ArtifactGenerator makes {key}, so its content is unknown"
        )));
    };
    // Artifacts can each copy another many times, and a tree is hashed and compared in full.
    let nested = recipe.copies.iter().map(|copy| copy.tree.origins().len().saturating_sub(1)).sum();
    Limit::IncludedSources.admit(nested).map_err(|why| PlanError::Unknowable(format!("{key} {why}")))?;
    Ok(Tree::whole(Origin::Generated(recipe)))
}
