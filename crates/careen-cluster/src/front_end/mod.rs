//! What a GitOps tool supplies, so that careen can render its repositories and predict what it does.
//!
//! | Trait | There is one for each | It says |
//! |---|---|---|
//! | [`FrontEnd`] | Tool | Which kinds matter, and how an entry folder is rendered |
//! | [`Tool`] | Cluster | How a producer becomes a job, under that cluster's version and flags |
//! | [`Job`] | Producer | What to fetch, and how to render it |
//! | [`ApplyRules`](crate::apply::ApplyRules) | Tool | How its controllers apply and delete |
//! | [`Tracing`] | Tool | Which fields of a spec reach the output, for `explain` |

mod comparable;
mod job;
mod planner;

use std::any::Any;
use std::collections::BTreeSet;

use careen_helm::HelmVersion;
use careen_server::Schemas;
use careen_values::Path;
use careen_yaml::{Map, Value};

pub use self::comparable::{Comparable, SameAs};
pub use self::job::{AnyJob, Charts, Job, Render};
pub use self::planner::{MissingInputs, PlanContext, Planned, Planner};
use crate::apply::{Root, Side, Wants};
pub use crate::error::contained;
pub use crate::schedule::{Cluster, Outcome, ScopeQuestions, SeenApis, Served, Store};
use crate::sops::Seals;
use crate::{
    Build, Cause, Installation, Key, Object, Output, Plan, PlanError, Renderer, Repository, Resource,
    ResourceKind, Resources, SourceSummary, UsedVersion, Verification,
};

/// A GitOps tool, before anything is known of a cluster.
pub trait FrontEnd: Any + Send + Sync {
    /// The kinds that take part in a build, ConfigMap and Secret included.
    fn kinds(&self) -> &'static [ResourceKind] {
        &ResourceKind::DATA
    }

    /// `object` as references find it, if they can. `namespace` is for an object that has none.
    fn resource(&self, object: &Value, namespace: &str) -> Option<Resource> {
        Some(Resource::new(Key::among(self.kinds(), object, namespace)?, object))
    }

    /// Whether a producer of `kind` can be [late](crate::objects::ProducerInfo::is_late). One that is not late by its
    /// spec becomes so if its job is only charts, and they have none of the [`Self::telling_words`].
    fn may_be_late(&self, _kind: ResourceKind) -> bool {
        false
    }

    /// Whether the value under `key` of a supplied `secret` only says what the Secret is for, and so is no secret text.
    fn is_public(&self, _secret: &Value, _key: &str) -> bool {
        false
    }

    /// The seals of what a producer's spec hands to its render, for `object` of that `kind`.
    fn seals(&self, _object: &Object, _kind: ResourceKind) -> Seals {
        Seals::default()
    }

    /// What reports call the producer of the entry folder at `folder`, where nothing renders one.
    fn entry_key(&self, folder: &str) -> Key;

    /// The job that renders the entry folder at `folder`.
    fn entry_job(&self, folder: &str) -> AnyJob;

    /// The tool as the cluster runs it, as far as its entry folder shows.
    fn tool(&self, entry: &Entry<'_>) -> Box<dyn Tool>;

    /// Words of which any text has one, if it can print a producer or a source. They decide whether a
    /// diff renders an unchanged chart.
    fn telling_words(&self) -> &'static [&'static str] {
        &[]
    }

    /// The tool's own objects in files of `repository` that nothing in `build` includes.
    fn orphans(&self, _build: &Build, _repository: &Repository) -> Vec<Object> {
        Vec::new()
    }

    /// The source that `resource` is, or for a producer those that it reads. By default that is only its folder.
    fn sources(&self, resource: &Resource, _resources: &dyn Resources) -> Vec<SourceSummary> {
        if !resource.key.kind.is_producer() {
            return Vec::new();
        }
        let url = resource.info.path.to_string();
        vec![SourceSummary { object: None, protocol: "folder", url, revision: String::new() }]
    }

    /// What `explain` needs to know of the tool's specs.
    fn tracing(&self) -> &dyn Tracing {
        &NoSpecs
    }

    /// The plan for a change: [`apply::predict`](crate::apply::predict) under the tool's rules.
    fn predict(
        &self,
        before: Option<&Side<'_>>,
        after: Option<&Side<'_>>,
        touched: &BTreeSet<Key>,
    ) -> Result<(Plan, Wants), Cause>;

    /// A first install: [`apply::install`](crate::apply::install) under the tool's rules.
    fn install(&self, side: &Side<'_>, schemas: &Schemas) -> Result<Installation, Cause>;
}

/// An entry folder that has been rendered.
pub struct Entry<'a> {
    /// Its path from the repository's root.
    pub folder: &'a str,
    /// What it holds.
    pub output: &'a Output,
    /// The repository that it lies in.
    pub repository: &'a Repository,
    /// The renderer, which has the settings.
    pub renderer: &'a Renderer,
    /// Whether it is the base of a comparison.
    pub role: Role,
}

/// Which side of a comparison a cluster is. The base may be given other versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The state before a change.
    Base,
    /// The state after it, or the only one.
    Head,
}

/// A GitOps tool as one cluster runs it.
pub trait Tool: Any + Send + Sync {
    /// Follows the references of `producer`, and gives its job.
    fn plan(&self, producer: &Resource, context: PlanContext<'_>) -> Planned;

    /// The producer that applies the entry folder.
    fn root(&self, side: &Side<'_>) -> Root;

    /// What reports show as the objects of an implied root, if that is not all of the entry folder's.
    fn output_of_root(&self, _side: &Side<'_>) -> Option<std::sync::Arc<Output>> {
        None
    }

    /// Called whenever the set of rendered objects has been rebuilt.
    fn observe(&mut self, _store: &Store) {}

    /// Whether the output of `producer` says how the tool runs. It is then always rendered, even if it is late.
    fn is_configured_by(&self, _producer: &Resource) -> bool {
        false
    }

    /// Whether `producer` looks as if it installs the tool, while that is worth a guess. It is then rendered first.
    ///
    /// A guess saves renders if it is right. Only [`Self::configured`] counts.
    fn seems_to_be_installed_by(&self, _producer: &Resource) -> bool {
        false
    }

    /// Guesses how the tool runs from a chart of such a producer, which is yet to be rendered.
    fn guess_from_chart(&mut self, _chart: &careen_helm::Chart) {}

    /// Guesses anew from the `outputs` of those that rendered, whose objects are in `store` by now.
    fn guess_from_outputs(&mut self, _outputs: &[std::sync::Arc<Output>], _store: &Store) {}

    /// The tool as the cluster's objects describe it, if that differs from what the entry folder showed. It
    /// is asked once, when the early producers have settled, so that the answer cannot oscillate.
    fn configured(&self, _cluster: &Cluster<'_>) -> Option<Box<dyn Tool>> {
        None
    }

    /// Whether a render's [`Render::if_strict`] is a failure.
    fn is_strict(&self) -> bool {
        false
    }

    /// The producers that must be ready before `producer` is applied.
    fn dependencies(&self, _producer: &Resource) -> Result<Vec<Key>, PlanError> {
        Ok(Vec::new())
    }

    /// The producers that must be ready for `producer` to be. `children` are those that it renders.
    fn awaited_by(&self, _producer: &Resource, _children: &[Key]) -> Vec<Key> {
        Vec::new()
    }

    /// The signature that `resource` asks for, if it asks for one.
    fn verification(&self, _resource: &Resource, _context: PlanContext<'_>) -> Option<Verification> {
        None
    }

    /// The tool's own version, if it has one.
    fn version(&self) -> Option<UsedVersion> {
        None
    }

    /// The Helm that is built into the tool, if one is. Its jobs must have it as their [`Package`](crate::sources::Package)'s.
    fn helm_version(&self) -> Option<HelmVersion> {
        None
    }

    /// The namespace in which the tool itself runs, and which so always exists.
    fn namespace(&self) -> &str {
        "default"
    }

    /// Teaches a server the tool's own kinds.
    fn define_kinds(&self, _server: &mut Schemas) {}
}

/// How a tool's specs reach its output.
pub trait Tracing {
    /// Whether the text at `path` of `input`, which is no ConfigMap or Secret, can come out in an object.
    /// It must be false for an address: `explain` changes the text, and a source would then be fetched elsewhere.
    fn may_reach_output(&self, _input: &Key, _path: &Path) -> bool {
        false
    }

    /// Whether the field at `path` of a release acts on what Helm has printed. `is_changed` says whether the field
    /// that is followed differs from that.
    fn acts_after_helm(&self, _path: &Path, _is_changed: bool) -> bool {
        false
    }

    /// The field of the spec of `producer` that is written into `field` of its kustomization.
    fn spec_field<'f>(&self, _producer: &Key, field: &'f str) -> &'f str {
        field
    }

    /// The labels that the tool adds to all that `producer` applies. Each ends in `/name` or `/namespace`.
    fn origin_labels(&self, _producer: &Key) -> Map {
        Map::new()
    }

    /// The field of `release` from which its chart gets `text` as `.Release.Name`, or as `.Release.Namespace`.
    fn origin_of_release(&self, _release: &Value, _part: ReleasePart, _text: &str) -> Option<Path> {
        None
    }

    /// The field of `producer` that is the template for the field at `path` of each of its objects.
    fn template_field(&self, _producer: &Key, _path: &Path) -> Option<Path> {
        None
    }

    /// What to call the tool.
    fn tool_name(&self) -> &'static str {
        "the controller"
    }
}

/// A part of `.Release` that comes from a producer's spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReleasePart {
    /// `.Release.Name`.
    Name,
    /// `.Release.Namespace`.
    Namespace,
}

/// The tracing of a tool whose producers have no specs.
struct NoSpecs;

impl Tracing for NoSpecs {}
