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

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    sources: BTreeMap<String, Tree>,
    path_pattern: Option<String>,
    artifacts: Vec<Artifact>,
    common: Metadata,
}

/// The folder names that one match of `pathPattern` gives to its `{name}` steps.
type Captures = Vec<(String, String)>;

impl Job {
    pub(crate) fn plan(resource: &Resource, planner: &mut Planner<'_>) -> Result<Self, PlanError> {
        let Spec { sources, path_pattern, artifacts, common_metadata: common } = resource.spec()?;
        let tree = |source: AliasedSource| {
            Ok((source.alias, planner.tree(&source.reference.seen_from(&resource.key))?))
        };
        let sources = sources.into_iter().map(tree).collect::<Result<_, PlanError>>()?;
        Ok(Self { key: resource.key.clone(), sources, path_pattern, artifacts, common })
    }

    fn external_artifact(&self, key: &Key, captures: Captures) -> Object {
        let generator =
            [("kind", self.key.kind.name()), ("name", &self.key.name), ("namespace", &self.key.namespace)];
        let mut value = flux_object(key, Map::from_iter([("sourceRef", Map::from_iter(generator))]));
        Metadata { labels: captures.into_iter().collect(), ..Metadata::default() }.apply(&mut value);
        self.common.apply(&mut value);
        Object::new(value, Location { file: Text::from(self.key.to_string()), line: 0 })
    }

    fn transfer(&self, copy: &CopySpec, captures: &Captures) -> Result<Transfer, Cause> {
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
        let split = text.strip_prefix('@').and_then(|rest| rest.split_once('/'));
        split.and_then(|(alias, path)| Some((self.sources.get(alias)?, path))).ok_or_else(|| {
            Cause::Refused(format!("`{text}` must start with @, the alias of a source, and a slash"))
        })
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
            None => vec![Captures::new()],
        };
        let mut output = Output::default();
        let mut names = BTreeSet::new();
        for (captures, artifact) in
            matches.iter().flat_map(|found| self.artifacts.iter().map(move |each| (found, each)))
        {
            let lowered: Captures =
                captures.iter().map(|(name, value)| (name.clone(), value.to_lowercase())).collect();
            let key = self.key.sibling(Kind::ExternalArtifact, filled(&artifact.name, &lowered));
            if !names.insert(key.name.clone()) {
                return Err(Cause::Refused(format!("two artifacts are named {}", key.name)));
            }
            let copies =
                artifact.copy.iter().map(|copy| self.transfer(copy, captures)).collect::<Result<_, _>>()?;
            let object = self.external_artifact(&key, lowered);
            let resource = resource_of(&object.value, &key.namespace);
            let alias = artifact.revision.as_ref().and_then(|revision| revision.strip_prefix('@'));
            let revision_of = alias.and_then(|alias| self.sources.get(alias)).cloned();
            let recipe = Some(Arc::new(Recipe { copies, revision_of }));
            output.resources.extend(resource.map(|resource| Arc::new(Resource { recipe, ..resource })));
            output.objects.push(object);
        }
        Ok(output.in_cluster(&self.key.cluster))
    }
}

fn filled(template: &str, captures: &Captures) -> String {
    captures
        .iter()
        .fold(template.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
}

fn matching_folders(files: &dyn Files, pattern: &str) -> Result<Vec<Captures>, Cause> {
    let mut found = vec![(".".to_owned(), Captures::new())];
    for step in pattern.split('/').filter(|step| !step.is_empty()) {
        let capture = step.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let mut deeper = Vec::new();
        for (folder, captures) in &found {
            for entry in files.list(folder)?.iter().filter(|entry| entry.kind == FileKind::Folder) {
                let captured = capture.and_then(|(before, (name, after))| {
                    Some((name.to_owned(), entry.name.strip_prefix(before)?.strip_suffix(after)?.to_owned()))
                });
                if captured.is_some() || entry.name == step {
                    deeper.push((
                        path::join(folder, &entry.name),
                        captures.iter().cloned().chain(captured).collect(),
                    ));
                }
            }
        }
        found = deeper;
    }
    Ok(found.into_iter().map(|(_, captures)| captures).collect())
}
