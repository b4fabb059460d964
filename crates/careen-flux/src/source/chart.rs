//! Which chart a HelmRelease or HelmChart asks for.

use careen_cluster::sources::{ChartPlan, ChartReference, Package, Tree, VersionSuffix};
use careen_cluster::{Key, PlanError, Resource};
use careen_files::source::Access;
use careen_go::path;
use serde::Deserialize;

use super::spec::SourceSpec;
use crate::Kind;
use crate::kind::Reference;
use crate::planner::Planner;

/// The spec of a HelmChart, or of the template for one in a HelmRelease.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChartSpec {
    chart: String,
    #[serde(default)]
    version: String,
    source_ref: Reference,
    #[serde(default)]
    values_files: Vec<String>,
    #[serde(default)]
    ignore_missing_values_files: bool,
    #[serde(default)]
    reconcile_strategy: String,
}

impl Planner<'_> {
    /// The chart that a `chartRef` names.
    pub(crate) fn referenced_chart(&mut self, key: &Key) -> Result<ChartPlan, PlanError> {
        let suffix = VersionSuffix::Artifact { digest: self.controllers.track_chart_digests };
        match key.kind {
            Kind::HelmChart => {
                let spec = self.require(key)?.spec()?;
                self.chart(key, spec)
            }
            Kind::OCIRepository => {
                let source = self.require(key)?;
                Ok(whole_artifact(&source, Tree::whole(self.tree(key)?.origin), suffix))
            }
            Kind::ExternalArtifact => {
                let source = self.require(key)?;
                Ok(whole_artifact(&source, self.tree(key)?, suffix))
            }
            _ => Err(PlanError::Invalid(format!("chartRef cannot name a {}", key.kind))),
        }
    }

    /// The chart that `spec`, which is part of `owner`, asks for.
    pub(crate) fn chart(&mut self, owner: &Key, spec: ChartSpec) -> Result<ChartPlan, PlanError> {
        let source = spec.source_ref.seen_from(owner);
        let package = if source.kind == Kind::HelmRepository {
            let resource = self.require(&source)?;
            let repository: SourceSpec = resource.spec()?;
            let origin = self.origin(&resource, &repository, repository.chart(&spec.chart, &spec.version))?;
            Package::new(Tree::whole(origin), None)
        } else {
            let repositories = self.repositories_beside(&source);
            Package { repositories, ..Package::new(self.tree(&source)?, Some(spec.chart.clone())) }
        };
        let by_revision = spec.reconcile_strategy == "Revision" && package.path.is_some();
        let values_files = match &spec.values_files[..] {
            [only] if path::clean(only) == "values.yaml" => Vec::new(),
            _ => spec.values_files,
        };
        Ok(ChartPlan {
            generation: if values_files.is_empty() { None } else { Some(1) },
            asked_for: ChartReference { source, name: spec.chart, version: spec.version },
            package,
            values_files,
            ignore_missing_values_files: spec.ignore_missing_values_files,
            suffix: if by_revision { VersionSuffix::Revision } else { VersionSuffix::None },
        })
    }

    /// The credentials of the HelmRepositories in the namespace of `source`, each with its URL. A chart's
    /// dependencies are fetched with them.
    fn repositories_beside(&self, source: &Key) -> Vec<careen_cluster::sources::ChartRepository> {
        let mut repositories = Vec::new();
        for resource in self.list(Kind::HelmRepository, source) {
            let Ok(repository) = resource.spec::<SourceSpec>() else { continue };
            let access = self.access(&resource.key, &repository);
            if access != Access::default() {
                let url = repository.url.trim_end_matches('/').to_owned();
                repositories.push(careen_cluster::sources::ChartRepository {
                    url,
                    name: String::new(),
                    covers_urls_below: false,
                    access,
                });
            }
        }
        repositories
    }
}

/// The chart that the artifact of `source` is.
fn whole_artifact(source: &Resource, tree: Tree, suffix: VersionSuffix) -> ChartPlan {
    let spec = &source.value["spec"];
    let name = spec["url"].as_str().map_or(&*source.key.name, path::base);
    let version = ["tag", "semver", "digest"].iter().find_map(|field| spec["ref"][field].as_str());
    let package = Package::new(tree, None);
    ChartPlan {
        suffix,
        ..ChartPlan::new(&source.key, name.to_owned(), version.unwrap_or_default().to_owned(), package)
    }
}
