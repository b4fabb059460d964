//! A chart as it lies in its folder or archive, before any values are known.

mod folder;
mod ignore;
mod load;
mod metadata;
mod parts;

use std::sync::Arc;

use careen_files::{Contents, Files};
use careen_yaml::{Map, Value};

pub use self::metadata::{Dependency, Maintainer, Metadata};
pub(crate) use self::parts::{Parts, TemplateFile};
use crate::{Error, HelmVersion, Rules};

/// Immutable, and cheap to clone and share between threads.
///
/// Loading reads Chart.yaml, values.yaml and the subcharts. Every other file is read when a render
/// first needs it, and what is compiled from it serves all clones and derived charts.
#[derive(Clone)]
pub struct Chart {
    metadata: Arc<Metadata>,
    defaults: Map,
    subcharts: Arc<[Chart]>,
    pub(crate) parts: Arc<Parts>,
}

impl Chart {
    /// Loads the folder or gzipped archive at `path`, for Helm 4.2.0.
    pub fn load(files: Arc<dyn Files>, path: &str) -> Result<Self, Error> {
        Self::load_for(files, path, &HelmVersion::default())
    }

    /// Loads it as that release of Helm does. Every render of the chart then follows that release.
    pub fn load_for(files: Arc<dyn Files>, path: &str, helm: &HelmVersion) -> Result<Self, Error> {
        Self::load_and_tell(files, path, helm, &|_| {})
    }

    pub(crate) fn load_and_tell(
        files: Arc<dyn Files>,
        path: &str,
        helm: &HelmVersion,
        listener: load::Listener,
    ) -> Result<Self, Error> {
        load::from_path(files, path, helm, listener)
    }

    /// Loads a gzipped archive, for Helm 4.2.0. `name` is for messages.
    pub fn from_archive(name: &str, gzipped: &[u8]) -> Result<Self, Error> {
        Self::from_archive_for(name, gzipped, &HelmVersion::default())
    }

    /// Loads a gzipped archive as that release of Helm does.
    pub fn from_archive_for(name: &str, gzipped: &[u8], helm: &HelmVersion) -> Result<Self, Error> {
        load::from_archive(name, gzipped, 0, &mut load::Loading::new(helm))
    }

    /// The release of Helm that the chart was loaded for.
    pub fn helm_version(&self) -> &HelmVersion {
        &self.parts.helm_version
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.parts.rules
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// What Chart.yaml declares, which may differ from [`Self::subcharts`].
    pub fn dependencies(&self) -> &[Dependency] {
        self.metadata.dependencies.as_deref().unwrap_or_default()
    }

    /// What Chart.lock or requirements.lock pins, if there is one.
    pub fn locked_dependencies(&self) -> Result<Option<Vec<Dependency>>, Error> {
        let locked = |name| self.parts.folder.parse(name, metadata::read_dependencies);
        Ok(locked("Chart.lock")?.or(locked("requirements.lock")?).map(Option::unwrap_or_default))
    }

    /// The charts in `charts/`.
    pub fn subcharts(&self) -> &[Chart] {
        &self.subcharts
    }

    /// The content of values.yaml.
    pub fn defaults(&self) -> &Map {
        &self.defaults
    }

    /// The content of values.schema.json, unchecked. It is null if that is absent or not JSON.
    pub fn schema_document(&self) -> &Value {
        self.parts.schema_document()
    }

    /// Any file of the chart that `.helmignore` leaves in.
    pub fn file(&self, path: &str) -> Result<Option<Contents>, Error> {
        Ok(self.parts.folder.read(path)?)
    }

    /// The paths of the chart's own files. Those of its subcharts are theirs.
    pub fn own_files(&self) -> Result<Vec<String>, Error> {
        let (folder, mut paths) = (&self.parts.folder, Vec::new());
        for entry in folder.listing() {
            match entry.kind {
                careen_files::Kind::File => paths.push(entry.name.to_string()),
                careen_files::Kind::Folder if entry.name == "charts" => {}
                careen_files::Kind::Folder => paths.extend(folder.walk(&entry.name)?),
            }
        }
        Ok(paths)
    }

    /// What messages call a file of the chart.
    pub fn shown(&self, path: &str) -> String {
        self.parts.folder.shown(path)
    }

    pub fn with_defaults(&self, defaults: Map) -> Self {
        Self { defaults, ..self.clone() }
    }

    /// This chart under another name.
    pub fn with_name(&self, name: &str) -> Self {
        Self { metadata: Arc::new(Metadata { name: name.into(), ..self.metadata().clone() }), ..self.clone() }
    }

    pub fn with_version(&self, version: &str) -> Self {
        Self {
            metadata: Arc::new(Metadata { version: version.into(), ..self.metadata().clone() }),
            ..self.clone()
        }
    }

    /// This chart, installable even if it is a library, which then prints nothing. Only helm's
    /// command line refuses one.
    pub fn installable(self) -> Self {
        if !self.metadata.is_library() {
            return self;
        }
        Self { metadata: Arc::new(Metadata { kind: Default::default(), ..self.metadata().clone() }), ..self }
    }

    /// This chart with more in its `charts/`.
    pub fn with_subcharts(&self, added: impl IntoIterator<Item = Chart>) -> Self {
        Self { subcharts: self.subcharts.iter().cloned().chain(added).collect(), ..self.clone() }
    }

    /// This chart with `updated` in its `charts/`, in place of any of the same names.
    pub fn with_subcharts_replaced(&self, updated: Vec<Chart>) -> Self {
        let is_kept = |held: &&Chart| !updated.iter().any(|new| new.metadata.name == held.metadata.name);
        Self {
            subcharts: self.subcharts.iter().filter(is_kept).chain(&updated).cloned().collect(),
            ..self.clone()
        }
    }

    /// What helm asks of the chart that it is given, though not of its subcharts.
    pub(crate) fn check_installable(&self) -> Result<(), Error> {
        if self.metadata.is_library() {
            return Err(Error::NotInstallable);
        }
        let is_present = |name: &str| self.subcharts.iter().any(|subchart| subchart.metadata.name == name);
        let names = self.dependencies().iter().map(|dependency| &dependency.name);
        let missing: Vec<_> = names.filter(|&name| !is_present(name)).cloned().collect();
        if missing.is_empty() { Ok(()) } else { Err(Error::MissingDependencies(missing)) }
    }
}

impl std::fmt::Debug for Chart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Chart({}-{})", self.metadata.name, self.metadata.version)
    }
}
