//! Finds a chart's Chart.yaml, values.yaml and subcharts.

use std::sync::Arc;

use careen_files::{Files, Kind};
use careen_limits::Limit;

use super::folder::Folder;
use super::metadata::{self, Metadata};
use super::{Chart, Parts};
use crate::{Error, HelmVersion};

/// Hears of a chart whose templates a render is sure to need, before its values and subcharts are read.
pub(crate) type Listener<'a> = &'a dyn Fn(&Arc<Parts>);

/// The loading of one chart, with what it has cost so far. A link can make a folder its own subchart, and
/// archives can hold archives.
#[derive(Default)]
pub(super) struct Loading<'a> {
    helm_version: HelmVersion,
    charts: usize,
    unpacked_bytes: usize,
    listener: Option<Listener<'a>>,
}

impl Loading<'_> {
    pub(super) fn new(helm_version: &HelmVersion) -> Self {
        Self { helm_version: helm_version.clone(), ..Self::default() }
    }
}

pub(super) fn from_path(
    files: Arc<dyn Files>,
    path: &str,
    helm: &HelmVersion,
    listener: Listener,
) -> Result<Chart, Error> {
    let loading = &mut Loading { listener: Some(listener), ..Loading::new(helm) };
    match files.kind(path)? {
        Some(Kind::Folder) => from_folder(Folder::open(files, path)?, 0, loading),
        Some(Kind::File) => from_archive(path, &files.read(path)?, 0, loading),
        None => Err(Error::NoChart(path.to_owned())),
    }
}

pub(super) fn from_archive(
    name: &str,
    gzipped: &[u8],
    depth: usize,
    loading: &mut Loading,
) -> Result<Chart, Error> {
    if !gzipped.starts_with(b"\x1f\x8b\x08") {
        return Err(Error::NotArchive(name.to_owned()));
    }
    let folder = Folder::unpack(name, gzipped)?;
    loading.unpacked_bytes += folder.unpacked_bytes();
    Limit::SourceBytes.admit(loading.unpacked_bytes)?;
    from_folder(folder, depth, loading)
}

fn from_folder(folder: Folder, depth: usize, loading: &mut Loading) -> Result<Chart, Error> {
    Limit::SubchartNesting.admit(depth)?;
    Limit::Subcharts.admit(loading.charts)?;
    loading.charts += 1;
    let rules = loading.helm_version.rules();
    let mut metadata = folder
        .parse("Chart.yaml", |file| Metadata::read(file, depth == 0 && rules.checks_chart_api_version))?
        .ok_or_else(|| Error::NoChartFile(folder.shown("")))?;
    if let Some(Some(required)) = folder.parse("requirements.yaml", metadata::read_dependencies)? {
        metadata.dependencies = Some(required);
    }
    let parts = Arc::new(Parts::new(folder, &metadata, &loading.helm_version));
    // Any other subchart may be turned off.
    if let Some(listener) = loading.listener.filter(|_| depth == 0 || (depth == 1 && metadata.is_library())) {
        listener(&parts);
    }
    let folder = &parts.folder;
    let defaults =
        folder.parse("values.yaml", |text| Ok(rules.values_format.read(text)?))?.unwrap_or_default();

    let mut subcharts = Vec::new();
    for entry in folder.list("charts")? {
        let subchart = subchart(folder, &entry, depth + 1, loading).map_err(|cause| Error::Subchart {
            entry: entry.name,
            parent: metadata.name.clone(),
            cause: Box::new(cause),
        })?;
        subcharts.extend(subchart);
    }
    Ok(Chart { metadata: Arc::new(metadata), defaults, subcharts: subcharts.into(), parts })
}

fn subchart(
    parent: &Folder,
    entry: &careen_files::Entry,
    depth: usize,
    loading: &mut Loading,
) -> Result<Option<Chart>, Error> {
    let path = format!("charts/{}", entry.name);
    match entry.kind {
        _ if entry.name.starts_with(['_', '.']) || entry.name.ends_with(".prov") => Ok(None),
        Kind::File if entry.name.ends_with(".tgz") => parent
            .read(&path)?
            .map(|gzipped| from_archive(&parent.shown(&path), &gzipped, depth, loading))
            .transpose(),
        Kind::File => Err(Error::NoChartFile(parent.shown(&path))),
        Kind::Folder => match from_folder(parent.subfolder(&path)?, depth, loading) {
            // Helm sees only files, so a folder with none is not there.
            Err(Error::NoChartFile(_)) if parent.walk(&path)?.is_empty() => Ok(None),
            outcome => outcome.map(Some),
        },
    }
}
