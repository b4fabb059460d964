//! A FluxInstance: the source and the root Kustomization that its `spec.sync` stands for.
//!
//! The controllers that it installs are not rendered, since their manifests are not in the repository.

use careen_cluster::front_end::{self, Render};
use careen_cluster::{Cause, Key, Output, PlanError, Resource, ResourceKind};
use careen_kustomize::Manifests;
use careen_yaml::{Dialect, Map, Text, Value};
use serde::Deserialize;

use crate::resource::flux_object;
use crate::{Kind, origin_labels};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sync {
    #[serde(deserialize_with = "Kind::deserialize")]
    kind: ResourceKind,
    url: Text,
    #[serde(rename = "ref")]
    reference: Text,
    path: Text,
    name: Option<Text>,
    interval: Option<Text>,
    provider: Option<Text>,
    pull_secret: Option<Text>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Spec {
    sync: Option<Sync>,
    #[serde(default)]
    kustomize: Kustomize,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Kustomize {
    patches: Vec<Value>,
}

/// The job of a FluxInstance.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Job {
    key: Key,
    spec: Spec,
}

/// The source that an instance syncs from.
pub(crate) fn sync_source(instance: &Resource) -> Option<Key> {
    Some(instance.spec::<Spec>().ok()?.sync?.source_key(&instance.key))
}

impl Job {
    pub(crate) fn plan(resource: &Resource) -> Result<Self, PlanError> {
        Ok(Self { key: resource.key.clone(), spec: resource.spec()? })
    }
}

impl front_end::Job for Job {
    fn render(&self, render: &mut Render<'_>) -> Result<Output, Cause> {
        let Some(sync) = &self.spec.sync else { return Ok(Output::default()) };
        let source = sync.source_key(&self.key);
        let root = self.key.sibling(Kind::Kustomization, source.name.clone());
        let mut manifests = Manifests::new();
        for (key, spec) in [(&source, sync.source_spec()), (&root, sync.root_spec(&source))] {
            manifests.add(&self.key.to_string(), &careen_yaml::to_yaml(&flux_object(key, spec)))?;
        }

        // Most patches are for the controllers, and kustomize refuses one that names no object here.
        let mut patches = Vec::new();
        for patch in &self.spec.kustomize.patches {
            let body = careen_yaml::read(patch["patch"].as_str().unwrap_or_default(), Dialect::Kubernetes);
            let kind = body.ok().and_then(|body| Kind::of(&body));
            if !patch["target"].is_null() || kind == Some(source.kind) || kind == Some(root.kind) {
                patches.push(patch.clone());
            }
        }
        manifests.transform(&Map::from_iter([("patches", patches)]).into())?;
        let mut objects = Vec::new();
        for built in manifests.finish()?.objects {
            let mut object = careen_cluster::Object::from(built);
            origin_labels(&self.key).apply(&mut object.value);
            objects.push(object);
        }
        let output = Output::new(objects, &self.key.namespace, render.sources.renderer.front_end());
        Ok(output.in_cluster(&self.key.cluster))
    }
}

impl Sync {
    fn source_key(&self, instance: &Key) -> Key {
        instance.sibling(self.kind, self.name.clone().unwrap_or_else(|| instance.namespace.clone()))
    }

    fn source_spec(&self) -> Map {
        let one = |field: &str, value: &Text| Map::from_iter([(field, value.clone())]);
        let mut spec = one("interval", self.interval.as_ref().unwrap_or(&"1m".into()));
        if self.kind == Kind::Bucket {
            spec.extend([("endpoint", self.url.clone()), ("bucketName", self.reference.clone())]);
        } else {
            spec.insert("url", self.url.clone());
            let field = if self.kind == Kind::GitRepository { "name" } else { "tag" };
            spec.insert("ref", one(field, &self.reference));
        }
        if let Some(provider) = &self.provider {
            spec.insert("provider", provider.clone());
        }
        if let Some(name) = &self.pull_secret {
            spec.insert("secretRef", one("name", name));
        }
        spec
    }

    fn root_spec(&self, source: &Key) -> Map {
        let source_ref = Map::from_iter([("kind", source.kind.name()), ("name", &source.name)]);
        Map::from_iter([
            ("interval", Value::from("10m0s")),
            ("path", self.path.clone().into()),
            ("prune", true.into()),
            ("sourceRef", source_ref.into()),
        ])
    }
}
