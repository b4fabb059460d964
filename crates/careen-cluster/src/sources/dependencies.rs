//! Adds the dependencies that a chart's folder lacks.

use std::sync::Arc;

use careen_files::source::{Request, Source};
use careen_files::{Address, Files, Kind, inside};
use careen_go::path;
use careen_go::semver::{Constraints, Version};
use careen_helm::{Chart, Dependency};

use super::chart::{ChartRepository, Package, Packager};
use super::open::Opener;
use super::{Origin, Tree, absence};
use crate::Cause;

/// The most mapped folders that one chart's dependencies may lead to. It ends a circle.
const MAX_BUILT_STAND_INS: usize = 256;

impl Opener<'_> {
    /// `chart`, which is at `folder` of `files`, with its dependencies. `built` counts the stand-ins among them, at any
    /// depth, that were given their own.
    pub(super) fn with_dependencies(
        &mut self,
        chart: Chart,
        package: &Package,
        files: &Arc<dyn Files>,
        folder: &str,
        built: &mut usize,
    ) -> Result<Chart, Cause> {
        let is_in = |charts: &[Chart], dependency: &Dependency| {
            charts.iter().any(|held| held.metadata().name == dependency.name)
        };
        let is_built_by_helm = package.packager == Packager::Helm;
        if is_built_by_helm
            && chart.dependencies().iter().all(|dependency| is_in(chart.subcharts(), dependency))
        {
            return Ok(chart);
        }
        let locked = chart.locked_dependencies()?;
        if is_built_by_helm && let Some(locked) = &locked {
            check_lock(chart.dependencies(), locked)?;
        }
        let declared = locked.unwrap_or_else(|| chart.dependencies().to_vec());
        if !is_built_by_helm && declared.len() == chart.subcharts().len() {
            return Ok(chart);
        }
        let mut added: Vec<Chart> = Vec::new();
        for (position, dependency) in declared.iter().enumerate() {
            let is_needed = if is_built_by_helm {
                // Two aliases may ask for two versions of one chart.
                let is_repeat = |earlier: &Dependency| {
                    earlier.name == dependency.name && earlier.version == dependency.version
                };
                let is_vendored = dependency.repository.is_empty() && is_in(chart.subcharts(), dependency);
                !is_vendored && !declared[..position].iter().any(is_repeat)
            } else {
                !is_in(chart.subcharts(), dependency) && !is_in(&added, dependency)
            };
            if is_needed {
                added.push(self.load_dependency(dependency, package, files, folder, built)?);
            }
        }
        Ok(chart.with_subcharts_replaced(added))
    }

    fn load_dependency(
        &mut self,
        dependency: &Dependency,
        package: &Package,
        files: &Arc<dyn Files>,
        parent: &str,
        built: &mut usize,
    ) -> Result<Chart, Cause> {
        let name = dependency.name.to_string();
        let mut repository = dependency.repository.trim_end_matches('/');
        let beside = repository.is_empty().then(|| format!("charts/{name}"));
        if let Some(relative) = repository.strip_prefix("file://").or(beside.as_deref()) {
            let path = inside(&path::join(parent, relative));
            files.kind(&path)?.ok_or_else(|| absence(&**files, "dependency", &path))?;
            let chart = Chart::load_for(Arc::clone(files), &path, &package.helm_version)?;
            check_local_version(dependency, &chart)?;
            return Ok(chart);
        }
        if !repository.contains("://") {
            let alias = repository.strip_prefix('@').or(repository.strip_prefix("alias:"));
            let Some(named) = package.repositories.iter().find(|known| Some(known.name.as_str()) == alias)
            else {
                return Err(Cause::Refused(format!(
                    "dependency {name}: a URL is needed in place of the alias `{repository}`"
                )));
            };
            repository = &named.url;
        }
        let access = credentials_for(repository, &package.repositories).map(|known| known.access.clone());
        let (repository, version) = (repository.to_owned(), dependency.version.to_string());
        let source = Source::Chart { repository, name, version, insecure: false, pass_credentials: false };
        let stand_in = self.repository.local.stand_in(&source);
        self.external.note_mapping(&source, stand_in);
        let Some(stand_in) = stand_in else {
            let request = Request { source, access: access.unwrap_or_default() };
            return self.load_whole(&Origin::Remote(Arc::new(request)), &package.helm_version);
        };
        let mut chart = self.load_whole(&Origin::Local(stand_in.clone()), &package.helm_version)?;
        // The package that a checkout stands for would have its dependencies inside.
        if let Some((checkout, path)) = stand_in.in_its_checkout() {
            let files = self.open(&Tree::whole(Origin::Local(checkout)))?;
            if files.kind(&inside(path))? == Some(Kind::Folder) {
                *built += 1;
                if *built > MAX_BUILT_STAND_INS {
                    return Err(Cause::Refused(format!(
                        "dependency {}: the charts under [sources] depend on each other in a circle, or more than \
                         {MAX_BUILT_STAND_INS} times",
                        dependency.name
                    )));
                }
                chart = self.with_dependencies(chart, package, &files, &inside(path), built)?;
            }
        }
        Ok(if package.packager == Packager::Helm {
            served_as(chart, &dependency.name, &dependency.version)
        } else {
            chart
        })
    }
}

/// The repository with exactly this `url`, or else the one with the longest that covers it.
fn credentials_for<'r>(url: &str, repositories: &'r [ChartRepository]) -> Option<&'r ChartRepository> {
    let covers = |known: &&ChartRepository| {
        known.url == url
            || (known.covers_urls_below && Address::new(url).after(&Address::new(&known.url)).is_some())
    };
    repositories.iter().filter(covers).rev().max_by_key(|known| known.url.len())
}

/// A stand-in as the chart that was asked for. It keeps its own version where a range was.
pub(super) fn served_as(chart: Chart, name: &str, version: &str) -> Chart {
    let chart = chart.with_name(path::base(name));
    if is_exact(version) { chart.with_version(version) } else { chart }
}

/// Whether `version` has all three numbers, and so is no range.
pub(super) fn is_exact(version: &str) -> bool {
    version.matches('.').count() >= 2 && Version::parse(version).is_ok()
}

/// Helm refuses a lock that was made for other dependencies. It goes by a digest, and this by what the lock lists.
fn check_lock(declared: &[Dependency], locked: &[Dependency]) -> Result<(), Cause> {
    let agrees = |declared: &Dependency, locked: &Dependency| {
        let allows = match (Constraints::parse(&declared.version), Version::parse(&locked.version)) {
            (Ok(range), Ok(version)) => range.allows(&version),
            _ => true,
        };
        declared.name == locked.name && allows
    };
    let is_locked = |dependency: &Dependency| locked.iter().any(|locked| agrees(dependency, locked));
    if declared.len() == locked.len() && declared.iter().all(is_locked) {
        return Ok(());
    }
    let why = "the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml); run `helm dependency update`";
    Err(Cause::Refused(why.to_owned()))
}

/// A dependency from the same source is held to its range, even one that is switched off.
fn check_local_version(dependency: &Dependency, chart: &Chart) -> Result<(), Cause> {
    let (name, range, found) = (&dependency.name, &dependency.version, &chart.metadata().version);
    let reason = match (Constraints::parse(range), Version::parse(found)) {
        (Ok(constraints), Ok(version)) if constraints.allows(&version) => return Ok(()),
        (Ok(_), _) => format!("can't get a valid version for constraint '{range}': it is at {found}"),
        (Err(_), _) => format!("invalid version/constraint format '{range}'"),
    };
    Err(Cause::Refused(format!("failed to add local dependency '{name}': {reason}")))
}
