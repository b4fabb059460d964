//! Which chart a release asks for, as plain data. `load` makes the chart itself.

use careen_files::source::Access;
use careen_files::{inside, without_credentials};
use careen_go::path;
use serde::Deserialize;

use super::spec::SourceSpec;
use super::{Origin, Tree};
use crate::key::Reference;
use crate::plan::Planner;
use crate::{Key, Kind, Resource, StandIn, Unmet};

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

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct ChartPlan {
    /// The source, and the chart's name and version there.
    pub asked_for: (Key, String, String),
    pub(super) package: Package,
    pub(super) values_files: Vec<String>,
    pub(super) ignore_missing_values_files: bool,
    pub(super) suffix: VersionSuffix,
    /// The generation of the HelmChart, which goes into the version where there are values files.
    pub(super) generation: Option<u64>,
}

/// A chart before any release's own changes. It is loaded once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Package {
    pub(super) tree: Tree,
    /// `None` where the artifact is the chart itself.
    pub(super) path: Option<String>,
    /// The credentials for dependencies, by the URL of their repository.
    pub(super) repositories: Vec<(String, Access)>,
}

/// What Flux adds to the chart's version after a `+`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VersionSuffix {
    None,
    /// The source's revision, for `reconcileStrategy: Revision`.
    Revision,
    /// An OCIRepository or ExternalArtifact, whose tag must agree with the chart. `digest` adds its digest.
    Artifact {
        digest: bool,
    },
}

impl ChartPlan {
    fn whole(source: &Resource, tree: Tree, suffix: VersionSuffix) -> Self {
        let spec = &source.value["spec"];
        let name = spec["url"].as_str().map_or(&*source.key.name, path::base);
        let version = ["tag", "semver", "digest"].iter().find_map(|field| spec["ref"][field].as_str());
        let asked_for = (source.key.clone(), name.to_owned(), version.unwrap_or_default().to_owned());
        let package = Package { tree, path: None, repositories: Vec::new() };
        Self {
            asked_for,
            package,
            values_files: Vec::new(),
            ignore_missing_values_files: false,
            suffix,
            generation: None,
        }
    }

    /// The chart as the `generation`th spec of its HelmChart packages it. A new plan is for the first.
    pub(crate) fn with_generation(self, generation: u64) -> Self {
        Self { generation: self.generation.map(|_| generation), ..self }
    }

    /// Whether source-controller packages it from the files of a git repository or a bucket.
    pub(crate) fn is_in_a_tree(&self) -> bool {
        self.package.path.is_some()
    }

    /// Whether a local folder or archive stands for a published chart.
    pub(crate) fn is_stand_in(&self) -> bool {
        !self.is_in_a_tree() && matches!(self.tree().origin, Origin::Local(_))
    }

    pub(crate) fn package(&self) -> &Package {
        &self.package
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.package.tree
    }

    pub(crate) fn has_values_files(&self) -> bool {
        !self.values_files.is_empty()
    }

    /// A chart that is an artifact of its own knows where it came from. One in a tree does not.
    pub(crate) fn shown(&self, file: &str) -> String {
        if self.package.path.is_some() && !file.starts_with('/') && !file.contains(":/") {
            self.tree().shown(file)
        } else {
            file.to_owned()
        }
    }

    pub(crate) fn path(&self) -> String {
        match (&self.package.path, &self.tree().origin) {
            (Some(path), _) | (_, Origin::Local(StandIn::Inside(path))) => inside(path),
            (_, Origin::Local(stand_in)) => stand_in.shown(),
            (_, Origin::Remote(request)) => without_credentials(&request.source.url()),
            (_, Origin::Commit { .. } | Origin::Generated(_)) => ".".to_owned(),
        }
    }
}

impl Planner<'_> {
    /// The chart that a `chartRef` names.
    pub(crate) fn referenced_chart(&mut self, key: &Key) -> Result<ChartPlan, Unmet> {
        let digest = self.around.controllers.track_chart_digests;
        match key.kind {
            Kind::HelmChart => {
                let spec = self.require(key)?.spec()?;
                self.chart(key, spec)
            }
            Kind::OCIRepository => Ok(ChartPlan::whole(
                &*self.require(key)?,
                Tree::whole(self.tree(key)?.origin),
                VersionSuffix::Artifact { digest },
            )),
            Kind::ExternalArtifact => Ok(ChartPlan::whole(
                &*self.require(key)?,
                self.tree(key)?,
                VersionSuffix::Artifact { digest },
            )),
            _ => Err(Unmet::Invalid(format!("chartRef cannot name a {}", key.kind))),
        }
    }

    pub(crate) fn chart(&mut self, owner: &Key, spec: ChartSpec) -> Result<ChartPlan, Unmet> {
        let source = spec.source_ref.seen_from(owner);
        let package = if source.kind == Kind::HelmRepository {
            let resource = self.require(&source)?;
            let repository: SourceSpec = resource.spec()?;
            let origin = self.origin(&resource, &repository, repository.chart(&spec.chart, &spec.version))?;
            Package { tree: Tree::whole(origin), path: None, repositories: Vec::new() }
        } else {
            let beside = self.list(Kind::HelmRepository, &source);
            let repositories = beside.iter().filter_map(|resource| {
                let repository: SourceSpec = resource.spec().ok()?;
                let access =
                    Some(self.access(&resource.key, &repository)).filter(|any| *any != Access::default())?;
                Some((repository.url.trim_end_matches('/').to_owned(), access))
            });
            Package {
                repositories: repositories.collect(),
                tree: self.tree(&source)?,
                path: Some(spec.chart.clone()),
            }
        };
        let by_revision = spec.reconcile_strategy == "Revision" && package.path.is_some();
        let values_files = match &spec.values_files[..] {
            [only] if path::clean(only) == "values.yaml" => Vec::new(),
            _ => spec.values_files,
        };
        Ok(ChartPlan {
            generation: (!values_files.is_empty()).then_some(1),
            asked_for: (source, spec.chart, spec.version),
            package,
            values_files,
            ignore_missing_values_files: spec.ignore_missing_values_files,
            suffix: if by_revision { VersionSuffix::Revision } else { VersionSuffix::None },
        })
    }
}
