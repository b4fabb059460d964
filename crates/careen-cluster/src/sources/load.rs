//! A release's chart, packaged with its dependencies and values files.

use std::sync::Arc;

use careen_files::source::{Content, Revision};
use careen_files::{Files, Host, Kind as FileKind, inside};
use careen_go::path;
use careen_go::semver::Version;
use careen_helm::{Chart, HelmVersion};
use careen_yaml::{Dialect, Map};
use sha2::{Digest, Sha256};

use super::chart::{ChartPlan, Package, Packager, VersionSuffix};
use super::dependencies::served_as;
use super::open::Opener;
use super::opened::LoadedChart;
use super::{Origin, Tree, absence};
use crate::Cause;

impl Opener<'_> {
    /// The chart that `plan` describes, with its dependencies, values files and version suffix.
    pub fn chart(&mut self, plan: &ChartPlan) -> Result<Chart, Cause> {
        let charts = &self.kept_for(plan.tree()).charts;
        let loaded = charts.get_or_make(&plan.package, || self.load_or_reuse(&plan.package));
        self.reads.extend(loaded.reads.iter().cloned());
        self.external.extend(&loaded.external);
        self.warnings.extend(loaded.warnings.iter().cloned());
        let mut chart = loaded.chart.clone()?;
        if plan.package.packager == Packager::Controller {
            chart = chart.installable();
        } else if plan.is_stand_in() {
            chart = served_as(chart, &plan.asked_for.name, &plan.asked_for.version);
        }
        let chart = with_values_files(chart, plan, loaded.root.as_deref())?;
        let revision = match (plan.suffix, &plan.tree().origin) {
            // A local stand-in for an OCI artifact has no manifest to take a digest of.
            (VersionSuffix::None, _) | (VersionSuffix::Artifact { .. }, Origin::Local(_)) => {
                Revision::default()
            }
            _ => self.revision(plan.tree())?,
        };
        with_suffix(chart, plan, &revision)
    }

    fn load_or_reuse(&self, package: &Package) -> Arc<LoadedChart> {
        let caches = self.renderer.caches.as_ref();
        if let Some(loaded) = caches.and_then(|caches| caches.find_chart(package, self)) {
            return loaded;
        }
        let mut opener = Opener::new(self.renderer, self.repository);
        let mut root = None;
        let chart = opener.load(package, &mut root);
        let Opener { reads, external, warnings, .. } = opener;
        let loaded = Arc::new(LoadedChart { chart, root, reads, external, warnings });
        if let Some(caches) = caches {
            caches.keep_chart(package, &loaded, self);
        }
        loaded
    }

    /// The digest of a chart that was fetched whole, with nothing added to it from elsewhere.
    pub(crate) fn package_digest(&mut self, plan: &ChartPlan) -> Option<String> {
        match &plan.tree().origin {
            Origin::Remote(request) if plan.package.path.is_none() => {
                self.fetch(request).ok()?.revision.digest
            }
            _ => None,
        }
    }

    /// The name and version in the Chart.yaml of a chart in a tree, whether or not the chart loads.
    pub fn declared_version(&mut self, plan: &ChartPlan) -> Option<[careen_yaml::Value; 2]> {
        let file = path::join(&inside(plan.package.path.as_deref()?), "Chart.yaml");
        let declared = read_map(&file, &self.open(plan.tree()).ok()?.read(&file).ok()?).ok()?;
        let field = |name: &str| declared.get(name).cloned().unwrap_or_default();
        (plan.suffix == VersionSuffix::None).then(|| [field("name"), field("version")])
    }

    /// A digest of the files at the chart's path.
    pub fn fingerprint(&mut self, plan: &ChartPlan) -> Result<String, Cause> {
        let files = self.shared(plan.tree())?;
        let path = inside(plan.package.path.as_deref().unwrap_or("."));
        let members =
            if files.kind(&path)? == Some(FileKind::Folder) { files.files_under(&path)? } else { vec![path] };
        let mut digest = Sha256::new();
        for member in members {
            digest.update(Sha256::digest(&member));
            digest.update(Sha256::digest(&*files.read(&member)?));
        }
        Ok(hex::encode(digest.finalize()))
    }

    fn load(&mut self, package: &Package, root: &mut Option<Arc<dyn Files>>) -> Result<Chart, Cause> {
        let (files, written) = match (&package.path, &package.tree.origin) {
            (Some(written), _) => (self.open(&package.tree)?, &**written),
            // What `helm dependency build` left in such a folder is usually ignored by git.
            (None, Origin::Local(stand_in)) if let Some((checkout, path)) = stand_in.in_its_checkout() => {
                (self.open(&Tree::whole(Origin::Local(checkout)))?, path)
            }
            (None, origin) => return self.load_whole(origin, &package.helm_version),
        };
        let path = inside(written);
        let kind = files.kind(&path)?.ok_or_else(|| absence(&*files, "chart", written))?;
        let chart = Chart::load_for(Arc::clone(&files), &path, &package.helm_version)?;
        if package.path.is_some() {
            *root = Some(Arc::clone(&files));
        }
        if kind == FileKind::File {
            return Ok(chart);
        }
        self.with_dependencies(chart, package, &files, &path, &mut 0)
    }

    pub(super) fn load_whole(&mut self, origin: &Origin, helm: &HelmVersion) -> Result<Chart, Cause> {
        Ok(match origin {
            Origin::Local(stand_in) => match stand_in.in_its_checkout() {
                Some((checkout, path)) => {
                    Chart::load_for(self.open(&Tree::whole(Origin::Local(checkout)))?, path, helm)?
                }
                None => {
                    self.external.note_unrecorded();
                    Chart::load_for(Arc::new(Host), &stand_in.display_path(), helm)?
                }
            },
            Origin::Remote(request) => match self.fetch(request)?.content {
                Content::File(archive) => {
                    Chart::from_archive_for(&request.source.to_string(), &archive, helm)?
                }
                Content::Tree(files) => load_artifact(files, helm)?,
            },
            Origin::Commit { .. } | Origin::Generated(_) => {
                load_artifact(self.open(&Tree::whole(origin.clone()))?, helm)?
            }
        })
    }
}

/// An artifact holds its chart at its root, or in its only folder.
fn load_artifact(files: Arc<dyn Files>, helm: &HelmVersion) -> Result<Chart, Cause> {
    let folder = match &*files.list(".")? {
        [only] if only.kind == FileKind::Folder => only.name.clone(),
        _ => ".".to_owned(),
    };
    Ok(Chart::load_for(files, &folder, helm)?)
}

/// The files, merged in order, replace the chart's own values.yaml.
fn with_values_files(chart: Chart, plan: &ChartPlan, root: Option<&dyn Files>) -> Result<Chart, Cause> {
    if plan.values_files.is_empty() {
        return Ok(chart);
    }
    let mut defaults = Map::new();
    for name in &plan.values_files {
        let path = inside(name);
        let contents = match root {
            Some(root) if root.kind(&path)? == Some(FileKind::File) => Some(root.read(&path)?),
            Some(_) => None,
            None => chart.file(&path)?,
        };
        match contents {
            Some(bytes) => careen_values::merge(&mut defaults, &read_map(name, &bytes)?),
            None if plan.ignore_missing_values_files => {}
            None => return Err(Cause::NotInSource { what: "values file", path: name.clone() }),
        }
    }
    if chart.file("values.yaml")?.is_none() {
        let why = "valuesFiles replace the chart's values.yaml, and it has none";
        return Err(Cause::Refused(format!("failed to locate values file: {why}")));
    }
    Ok(chart.with_defaults(defaults))
}

/// A document of values, as a controller reads one: the first of its file, and a map unless it is empty.
pub fn read_map(what: &str, bytes: &[u8]) -> Result<Map, Cause> {
    let read = careen_yaml::to_text(bytes).and_then(|text| careen_yaml::read(&text, Dialect::Helm));
    match read.map_err(|error| Cause::Yaml { what: what.to_owned(), error })? {
        careen_yaml::Value::Map(map) => Ok(map),
        careen_yaml::Value::Null => Ok(Map::new()),
        other => Err(Cause::Refused(format!("{what}: values must be a map, not a {}", other.kind_name()))),
    }
}

fn with_suffix(chart: Chart, plan: &ChartPlan, revision: &Revision) -> Result<Chart, Cause> {
    let Ok(version) = Version::parse(&chart.metadata().version) else { return Ok(chart) };
    if let (VersionSuffix::Artifact { .. }, Some(tag)) = (plan.suffix, &revision.name)
        && Version::parse(&tag.replace('_', "+")).is_ok_and(|tagged| tagged.cmp(&version).is_ne())
    {
        return Err(Cause::Refused(format!(
            "artifact revision {tag} does not match chart version {version}"
        )));
    }
    let mut parts = Vec::new();
    if matches!(plan.suffix, VersionSuffix::Revision | VersionSuffix::Artifact { digest: true }) {
        parts.extend(revision.digest.as_deref().and_then(|digest| digest.get(..12)).map(str::to_owned));
    }
    parts.extend(plan.generation.map(|generation| generation.to_string()));
    Ok(match version.with_metadata(&parts.join(".")) {
        Ok(suffixed) if !parts.is_empty() => chart.with_version(&suffixed.to_string()),
        _ => chart,
    })
}
