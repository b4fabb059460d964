//! A repository in memory, with its entry folder at `cluster/`.

use std::sync::{Arc, Mutex};

use careen_cluster::{Build, Repository, Selection, Settings};
use careen_files::Memory;
use careen_files::source::{Artifact, Content, Request, ResolveError, Resolver, Revision};
use careen_flux::{Flux, Renderer};
use careen_yaml::{Dialect, Value};

pub(crate) const OWN: &str = "{kind: GitRepository, name: flux-system}";

pub(crate) fn yaml(text: &str) -> Value {
    careen_yaml::read(text, Dialect::Kubernetes).unwrap()
}

/// An object in `flux-system`. `rest` is its other fields, in flow style.
pub(crate) fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}, namespace: flux-system}}, {rest}}}\n"
    )
}

pub(crate) fn config_map(name: &str, data: &str) -> String {
    object("v1", "ConfigMap", name, &format!("data: {{{data}}}"))
}

pub(crate) fn source(kind: &str, name: &str, spec: &str) -> String {
    object("source.toolkit.fluxcd.io/v1", kind, name, &format!("spec: {{{spec}}}"))
}

/// A Kustomization of the folder that has its name.
pub(crate) fn sync(name: &str, more: &str) -> String {
    sync_from(OWN, name, more)
}

pub(crate) fn sync_from(source: &str, name: &str, more: &str) -> String {
    let spec = format!("spec: {{path: ./{name}, sourceRef: {source}, {more}}}");
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, &spec)
}

/// A HelmRelease of the chart that [`Fleet::chart`] adds under its name.
pub(crate) fn release(name: &str, more: &str) -> String {
    let spec = format!("spec: {{chart: {{spec: {{chart: charts/{name}, sourceRef: {OWN}}}}}, {more}}}");
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, &spec)
}

/// A template that prints the release's values, as JSON, into a ConfigMap of the release's name.
pub(crate) const ECHO: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  values: {{ toJson .Values | quote }}\n";

#[derive(Default, Clone)]
pub(crate) struct Fleet {
    pub files: Memory,
    pub settings: Settings,
    pub flux: Flux,
    pub server: Arc<Server>,
}

impl Fleet {
    /// Its entry folder has one Kustomization, of `app/`, with `more` in its spec.
    pub(crate) fn new(more: &str) -> Self {
        Self::default().file("cluster/app.yaml", sync("app", more))
    }

    pub(crate) fn file(mut self, path: &str, text: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path, text);
        self
    }

    pub(crate) fn chart(self, name: &str, template: &str) -> Self {
        self.file(
            &format!("charts/{name}/Chart.yaml"),
            format!("apiVersion: v2\nname: {name}\nversion: 1.2.3\n"),
        )
        .file(&format!("charts/{name}/templates/all.yaml"), template)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub(crate) fn with_flux(mut self, change: impl FnOnce(&mut Flux)) -> Self {
        change(&mut self.flux);
        self
    }

    /// Makes `url` resolve to these files.
    pub(crate) fn serving(self, url: &str, files: &[(&str, &str)]) -> Self {
        self.server.trees.lock().unwrap().push((url.to_owned(), files.iter().copied().collect()));
        self
    }

    pub(crate) fn renderer(&self) -> Renderer {
        Renderer::for_flux(self.flux, self.settings.clone()).unwrap().with_resolver(self.server.clone())
    }

    pub(crate) fn repository(&self) -> Repository {
        Repository::new(Arc::new(self.files.clone())).with_remotes(["git@example.com:team/fleet.git"])
    }

    pub(crate) fn build(&self) -> Build {
        self.renderer().build(&self.repository(), "cluster", &Selection::default())
    }

    pub(crate) fn objects(&self) -> Vec<Value> {
        objects_of(&self.build())
    }

    /// The last rendered object of this kind and name.
    pub(crate) fn get(&self, kind: &str, name: &str) -> Value {
        let is_it =
            |object: &Value| object["kind"] == kind.into() && object["metadata"]["name"] == name.into();
        self.objects()
            .into_iter()
            .rfind(is_it)
            .unwrap_or_else(|| panic!("no {kind} {name} in {:?}", self.names()))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.objects().iter().map(|object| object["metadata"]["name"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub(crate) fn fails_with(&self, expected: &str) {
        let failures: Vec<String> = self.build().failures.iter().map(ToString::to_string).collect();
        assert!(
            failures.iter().any(|failure| failure.contains(expected)),
            "{expected:?} is not in {failures:#?}"
        );
    }
}

#[track_caller]
pub(crate) fn objects_of(build: &Build) -> Vec<Value> {
    assert_eq!(Vec::from_iter(build.failures.iter().map(ToString::to_string)), [""; 0]);
    let outputs = build.producers.iter().flat_map(|producer| &producer.output);
    outputs.flat_map(|output| &output.objects).map(|object| object.value.clone()).collect()
}

/// An embedder's resolver, which notes what it is asked.
#[derive(Default)]
pub(crate) struct Server {
    trees: Mutex<Vec<(String, Memory)>>,
    pub asked: Mutex<Vec<Request>>,
}

impl Resolver for Server {
    fn resolve(&self, request: &Request) -> Result<Artifact, ResolveError> {
        self.asked.lock().unwrap().push(request.clone());
        let (trees, url) = (self.trees.lock().unwrap(), request.source.url());
        let (_, tree) = trees
            .iter()
            .find(|(known, _)| *known == url)
            .ok_or(ResolveError::Unauthorized(format!("{url}: 401")))?;
        let revision = Revision { name: Some("1.2.3".into()), digest: Some("0123456789abcdef".into()) };
        Ok(Artifact { content: Content::Tree(Arc::new(tree.clone())), revision, warnings: Vec::new() })
    }
}
