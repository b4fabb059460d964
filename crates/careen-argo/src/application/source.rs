//! One source of an Application: where its files are, what its override files say, and which program renders it.

use std::sync::Arc;

use careen_cluster::front_end::PlanContext;
use careen_cluster::sources::{Opener, Tree, absence};
use careen_cluster::{Cause, Key, PlanError};
use careen_files::{Contents, Edited, Files, Kind, Memory};
use careen_go::path;
use careen_kustomize::is_kustomization_file;
use careen_yaml::{Dialect, Value};

use super::ApplicationJob;
use crate::installation::Repositories;
use crate::spec::{DirectorySpec, HelmSpec, KustomizeSpec, SourceSpec, WrittenSource, shape};
use crate::{SourceType, kind};

/// A source whose files have been located.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct PlannedSource {
    pub written: WrittenSource,
    pub place: Place,
}

/// Where the files of a source are.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Place {
    Git(Tree),
    /// An OCI artifact.
    Artifact(Tree),
    /// A published chart.
    Chart(Tree),
}

/// A source that is ready to be rendered.
pub(super) struct OpenedSource<'j> {
    pub job: &'j ApplicationJob,
    pub planned: &'j PlannedSource,
    /// The files of its tree. A published chart has none beside the chart itself.
    pub files: Arc<dyn Files>,
    /// The folder of `files` that an absolute path starts at.
    pub root: String,
    /// The folder of `files` that is rendered.
    pub folder: String,
    pub program: Program,
    /// Whether a plugin that careen was told about stands behind `program`.
    pub is_plugin: bool,
    /// The commit, version or digest, if the source has a use for it.
    pub revision: String,
}

/// What renders a source, with its settings.
pub(super) enum Program {
    Helm(HelmSpec),
    Kustomize(KustomizeSpec),
    Directory(DirectorySpec),
}

impl Place {
    pub(super) fn of(
        source: &WrittenSource,
        repositories: &Repositories,
        context: PlanContext<'_>,
    ) -> Result<Self, PlanError> {
        let PlanContext { repository, secrets, .. } = context;
        let (url, revision, chart) =
            (source.text("repoURL"), source.text("targetRevision"), source.text("chart"));
        if url.starts_with("oci://") {
            let origin =
                repositories.locate(repositories.artifact(url, revision), url, repository, secrets)?;
            return Ok(Self::Artifact(Tree::with_links(origin)));
        }
        if chart.is_empty() {
            return Ok(Self::Git(Tree::with_links(repositories.git(url, revision, repository, secrets)?)));
        }
        let passes_credentials = source.value["helm"]["passCredentials"].as_bool() == Some(true);
        let chart = repositories.chart(url, chart, revision, passes_credentials);
        Ok(Self::Chart(Tree::whole(repositories.locate(chart, url, repository, secrets)?)))
    }

    pub(super) fn tree(&self) -> &Tree {
        match self {
            Self::Git(tree) | Self::Artifact(tree) | Self::Chart(tree) => tree,
        }
    }
}

impl PlannedSource {
    /// What reports call its repository.
    pub(super) fn repository_key(&self) -> Key {
        Key::new(kind::REPOSITORY, "", careen_files::without_credentials(self.written.text("repoURL")))
    }
}

impl<'j> OpenedSource<'j> {
    /// Opens the files of `planned`. `edits` are those of a replay.
    pub(super) fn open(
        job: &'j ApplicationJob,
        planned: &'j PlannedSource,
        sources: &mut Opener<'_>,
        edits: &[(String, Contents)],
    ) -> Result<Self, Cause> {
        let mut source = Self {
            job,
            planned,
            files: Arc::new(Memory::default()),
            root: ".".to_owned(),
            folder: ".".to_owned(),
            program: Program::Directory(DirectorySpec::default()),
            is_plugin: false,
            revision: String::new(),
        };
        let mut spec = planned.written.value.clone();
        if let Place::Git(tree) | Place::Artifact(tree) = &planned.place {
            source.files = sources.open(tree)?;
            if !edits.is_empty() {
                source.files = Arc::new(Edited { original: source.files, edits: edits.to_vec() });
            }
            source.find_folder()?;
            source.apply_override_files(&mut spec)?;
        }
        source.revision = super::environment::revision_for(&spec, planned, sources)?;
        let blocks = careen_yaml::from_value(&spec);
        source.choose_program(blocks.map_err(|error| source.refusal(format_args!(".{error}")))?)?;
        Ok(source)
    }

    /// A failure that names a field of this source. `problem` starts with the rest of the path, or with a colon.
    pub(super) fn refusal(&self, problem: impl std::fmt::Display) -> Cause {
        Cause::Refused(format!("{}{problem}", self.planned.written.field))
    }

    fn find_folder(&mut self) -> Result<(), Cause> {
        // An artifact that is a chart has one folder, which is its root.
        if matches!(self.planned.place, Place::Artifact(_))
            && let [only] = &*self.files.list(".")?
            && only.kind == Kind::Folder
            && path::clean(self.planned.written.text("path")) != only.name
            && self.files.kind(&path::join(&only.name, "Chart.yaml"))?.is_some()
        {
            self.root = only.name.clone();
        }
        let written = self.planned.written.text("path");
        let cleaned = path::clean(written);
        if cleaned.starts_with('/') || cleaned.split('/').next() == Some("..") {
            return Err(
                self.refusal(format_args!(".path: {written} must be relative, and inside the repository"))
            );
        }
        self.folder = path::join(&self.root, &cleaned);
        match self.files.kind(&self.folder)? {
            Some(Kind::Folder) => Ok(()),
            Some(Kind::File) => Err(self.refusal(format_args!(".path: {written} is not a directory"))),
            None => Err(absence(&*self.files, "app path", written)),
        }
    }

    /// Merges `.argocd-source.yaml`, and then the file for this Application, into `spec`.
    fn apply_override_files(&self, spec: &mut Value) -> Result<(), Cause> {
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.job.instance)] {
            let file = path::join(&self.folder, &name);
            if self.files.kind(&file)? != Some(Kind::File) {
                continue;
            }
            let contents = self.files.read(&file)?;
            let patch = careen_yaml::to_text(&contents)
                .and_then(|text| careen_yaml::read(&text, Dialect::Kubernetes));
            let patch = patch.map_err(|error| Cause::Yaml { what: file.clone(), error })?;
            if !patch.is_null() {
                merge_patch(spec, &shape::SOURCE.read_patch(&patch));
                *spec = shape::SOURCE
                    .read(spec)
                    .map_err(|problem| Cause::Refused(format!("{file}: {problem}")))?;
            }
        }
        Ok(())
    }

    fn choose_program(&mut self, blocks: SourceSpec) -> Result<(), Cause> {
        let SourceSpec { helm, kustomize, directory, plugin } = blocks;
        let stated = [helm.is_some(), kustomize.is_some(), directory.is_some(), plugin.is_some()];
        if stated.into_iter().filter(|is_stated| *is_stated).count() > 1 {
            return Err(
                self.refusal(": it may have only one of `helm`, `kustomize`, `directory` and `plugin`")
            );
        }
        let chosen = if let Some(plugin) = &plugin {
            self.is_plugin = true;
            self.type_of_plugin(&plugin.name)?
        } else if helm.is_some() || matches!(self.planned.place, Place::Chart(_)) {
            SourceType::Helm
        } else if kustomize.is_some() {
            SourceType::Kustomize
        } else if directory.is_some() {
            SourceType::Directory
        } else {
            self.type_of_folder()?
        };
        let settings = &self.job.settings;
        self.program = match chosen {
            SourceType::Helm if settings.enables_helm || self.is_plugin => {
                Program::Helm(helm.unwrap_or_default())
            }
            SourceType::Kustomize if settings.enables_kustomize || self.is_plugin => {
                Program::Kustomize(kustomize.unwrap_or_default())
            }
            _ => Program::Directory(directory.unwrap_or_default()),
        };
        Ok(())
    }

    fn type_of_folder(&self) -> Result<SourceType, Cause> {
        let listing = self.files.list(&self.folder)?;
        let settings = &self.job.settings;
        if settings.enables_kustomize && listing.iter().any(|entry| is_kustomization_file(&entry.name)) {
            Ok(SourceType::Kustomize)
        } else if listing.iter().any(|entry| entry.name.ends_with("Chart.yaml")) {
            Ok(SourceType::Helm)
        } else {
            Ok(SourceType::Directory)
        }
    }

    fn type_of_plugin(&self, name: &str) -> Result<SourceType, Cause> {
        let known = self.job.plugins.iter().find(|plugin| plugin.name == name || plugin.name == "*");
        if let Some(plugin) = known {
            return Ok(plugin.stands_for);
        }
        let (plugin, pattern) =
            if name.is_empty() { ("a plugin".to_owned(), "*") } else { (format!("the plugin {name}"), name) };
        Err(PlanError::Unknowable(format!(
            "{} is rendered by {plugin}, and careen runs none; if it only runs a built-in type, say so in careen.toml, \
             as in `argo-plugin = [\"{pattern}=kustomize\"]`",
            self.planned.written.field
        ))
        .into())
    }

    /// The path in `files` of one that is written from the source's folder, or from its root after a slash.
    pub(super) fn path_of(&self, written: &str) -> Result<String, Cause> {
        let start = if written.starts_with('/') { &self.root } else { &self.folder };
        within(&self.root, path::join(start, written)).ok_or_else(|| outside(written))
    }
}

/// `path`, which is clean, unless it leaves `root`.
pub(super) fn within(root: &str, path: String) -> Option<String> {
    let first = path.split('/').next().unwrap_or_default();
    let is_inside = if root == "." { first != ".." } else { first == root };
    if is_inside { Some(path) } else { None }
}

pub(super) fn outside(written: &str) -> Cause {
    Cause::Refused(format!("{written} is outside the repository's root"))
}

/// Applies a JSON merge patch: maps merge, a null removes, and anything else replaces.
pub(crate) fn merge_patch(target: &mut Value, patch: &Value) {
    let Value::Map(changes) = patch else {
        *target = patch.clone();
        return;
    };
    let fields = target.make_map();
    for (key, change) in changes {
        if change.is_null() {
            fields.remove(key);
        } else {
            merge_patch(fields.slot(key.clone()), change);
        }
    }
}
