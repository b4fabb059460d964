//! An ArtifactGenerator: ExternalArtifacts that are put together from other sources.
//!
//! Each artifact gets a [`Recipe`]. Its files are copied only when a consumer opens it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use careen_cluster::front_end::{self, Render};
use careen_cluster::sources::{Recipe, Strategy, Transfer, Tree};
use careen_cluster::{Cause, Key, Metadata, Object, Output, PlanError, Resource};
use careen_files::source::Request;
use careen_files::{Files, Kind as FileKind};
use careen_go::path;
use careen_kustomize::Location;
use careen_yaml::{Map, Text};
use serde::Deserialize;

use crate::Kind;
use crate::kind::Reference;
use crate::planner::Planner;
use crate::resource::{flux_object, resource_of};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    sources: Vec<AliasedSource>,
    path_pattern: Option<String>,
    artifacts: Vec<Artifact>,
    #[serde(default)]
    common_metadata: Metadata,
}

#[derive(Deserialize)]
struct AliasedSource {
    alias: String,
    #[serde(flatten)]
    reference: Reference,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Artifact {
    name: String,
    copy: Vec<CopySpec>,
    /// `@alias`.
    revision: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct CopySpec {
    from: String,
    to: String,
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(default)]
    strategy: Strategy,
}

/// The job of an ArtifactGenerator, with its sources resolved.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    sources: BTreeMap<String, Tree>,
    path_pattern: Option<String>,
    artifacts: Vec<Artifact>,
    common: Metadata,
}

/// The folder name that a `{name}` step of `pathPattern` has matched.
#[derive(Clone)]
struct Capture {
    name: String,
    value: String,
}

/// A folder that the steps of `pathPattern` so far lead to.
struct Match {
    folder: String,
    captures: Vec<Capture>,
}

impl Job {
    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let Spec { sources: aliased, path_pattern, artifacts, common_metadata: common } = resource.spec()?;
        let mut sources = BTreeMap::new();
        for source in aliased {
            let tree = planner.tree(&source.reference.seen_from(&resource.key))?;
            sources.insert(source.alias, tree);
        }
        Ok(Self { key: resource.key.clone(), sources, path_pattern, artifacts, common })
    }

    /// How to make the files of `artifact`.
    fn recipe(&self, artifact: &Artifact, captures: &[Capture]) -> Result<Recipe, Cause> {
        let mut copies = Vec::new();
        for copy in &artifact.copy {
            copies.push(self.transfer(copy, captures)?);
        }
        let alias = artifact.revision.as_ref().and_then(|revision| revision.strip_prefix('@'));
        let revision_of = alias.and_then(|alias| self.sources.get(alias)).cloned();
        Ok(Recipe { copies, revision_of })
    }

    /// The object that records an artifact. Each capture becomes a label.
    fn external_artifact(&self, key: &Key, captures: Vec<Capture>) -> Object {
        let generator =
            [("kind", self.key.kind.name()), ("name", &self.key.name), ("namespace", &self.key.namespace)];
        let mut value = flux_object(key, Map::from_iter([("sourceRef", Map::from_iter(generator))]));
        let labels = captures.into_iter().map(|capture| (capture.name, capture.value)).collect();
        Metadata { labels, ..Metadata::default() }.apply(&mut value);
        self.common.apply(&mut value);
        Object::new(value, Location { file: Text::from(self.key.to_string()), line: 0 })
    }

    fn transfer(&self, copy: &CopySpec, captures: &[Capture]) -> Result<Transfer, Cause> {
        let from = filled(&copy.from, captures);
        let to = filled(&copy.to, captures);
        let (tree, from) = self.in_source(&from)?;
        let to = to
            .strip_prefix("@artifact/")
            .ok_or_else(|| Cause::Refused(format!("`{to}` must start with @artifact/")))?;
        Ok(Transfer {
            tree: tree.clone(),
            from: from.into(),
            to: to.into(),
            exclude: copy.exclude.clone(),
            strategy: copy.strategy,
        })
    }

    /// Splits `@alias/path`.
    fn in_source<'t>(&self, text: &'t str) -> Result<(&Tree, &'t str), Cause> {
        if let Some(rest) = text.strip_prefix('@')
            && let Some((alias, path)) = rest.split_once('/')
            && let Some(tree) = self.sources.get(alias)
        {
            return Ok((tree, path));
        }
        Err(Cause::Refused(format!("`{text}` must start with @, the alias of a source, and a slash")))
    }
}

impl front_end::Job for Job {
    fn requests(&self) -> Vec<&Arc<Request>> {
        self.sources.values().flat_map(Tree::requests).collect()
    }

    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let matches = match &self.path_pattern {
            Some(pattern) => {
                let (tree, pattern) = self.in_source(pattern)?;
                matching_folders(&*render.sources.open(tree)?, pattern)?
            }
            None => vec![Vec::new()],
        };
        let mut output = Output::default();
        let mut names = BTreeSet::new();
        for captures in &matches {
            let mut lowered = captures.clone();
            for capture in &mut lowered {
                capture.value = capture.value.to_lowercase();
            }
            for artifact in &self.artifacts {
                let key = self.key.sibling(Kind::ExternalArtifact, filled(&artifact.name, &lowered));
                if !names.insert(key.name.clone()) {
                    return Err(Cause::Refused(format!("two artifacts are named {}", key.name)));
                }
                let recipe = Some(Arc::new(self.recipe(artifact, captures)?));
                let object = self.external_artifact(&key, lowered.clone());
                if let Some(resource) = resource_of(&object.value, &key.namespace) {
                    output.resources.push(Arc::new(Resource { recipe, ..resource }));
                }
                output.objects.push(object);
            }
        }
        Ok(output.in_cluster(&self.key.cluster))
    }
}

/// `template` with each `{name}` replaced by what it has captured.
fn filled(template: &str, captures: &[Capture]) -> String {
    let mut text = template.to_owned();
    for Capture { name, value } in captures {
        text = text.replace(&format!("{{{name}}}"), value);
    }
    text
}

/// The captures of each folder that `pattern` matches.
fn matching_folders(files: &dyn Files, pattern: &str) -> Result<Vec<Vec<Capture>>, Cause> {
    let mut found = vec![Match { folder: ".".to_owned(), captures: Vec::new() }];
    for step in pattern.split('/').filter(|step| !step.is_empty()) {
        let mut deeper = Vec::new();
        for parent in &found {
            for entry in files.list(&parent.folder)?.iter().filter(|entry| entry.kind == FileKind::Folder) {
                let captured = capture(step, &entry.name);
                if captured.is_some() || entry.name == step {
                    let mut captures = parent.captures.clone();
                    captures.extend(captured);
                    deeper.push(Match { folder: path::join(&parent.folder, &entry.name), captures });
                }
            }
        }
        found = deeper;
    }
    Ok(found.into_iter().map(|found| found.captures).collect())
}

/// What a `step` such as `app-{name}` captures of a folder's name, if it has a `{name}` and matches.
fn capture(step: &str, folder: &str) -> Option<Capture> {
    let (before, rest) = step.split_once('{')?;
    let (name, after) = rest.split_once('}')?;
    let value = folder.strip_prefix(before)?.strip_suffix(after)?;
    Some(Capture { name: name.to_owned(), value: value.to_owned() })
}
