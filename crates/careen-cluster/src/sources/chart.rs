//! Which chart a release asks for, as plain data. `load` makes the chart itself.

use careen_files::source::Access;
use careen_files::{inside, without_credentials};
use careen_helm::HelmVersion;

use super::{Origin, Tree};
use crate::{Key, StandIn};

/// A chart as a release names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChartReference {
    /// The source that has it.
    pub source: Key,
    /// Its name or path there.
    pub name: String,
    /// The version or range, as it is written.
    pub version: String,
}

/// All that decides the chart of one release.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChartPlan {
    /// The chart as the release names it.
    pub asked_for: ChartReference,
    /// Where its files are.
    pub package: Package,
    /// The files that replace its `values.yaml`, merged in order.
    pub values_files: Vec<String>,
    /// Whether one of those may be missing.
    pub ignore_missing_values_files: bool,
    /// What is added to its version.
    pub suffix: VersionSuffix,
    /// The generation of the spec that packages it, which goes into the version where there are values files.
    pub generation: Option<u64>,
}

/// A chart before any release's own changes. It is loaded once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Package {
    /// The files that hold it.
    pub tree: Tree,
    /// Its path among those. `None` where the artifact is the chart itself.
    pub path: Option<String>,
    /// The repositories that dependencies are fetched from with credentials, or by a name.
    pub repositories: Vec<ChartRepository>,
    /// What fetches the chart and adds its dependencies.
    pub packager: Packager,
    /// The Helm that loads and renders it.
    pub helm_version: HelmVersion,
}

/// What fetches a chart and adds its dependencies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packager {
    /// A controller, which adds each dependency that is missing. A stand-in is used as it is.
    Controller,
    /// `helm pull` and `helm dependency build`. If one dependency is missing, all are fetched. A stand-in is served under
    /// the name and the version that are asked for.
    Helm,
}

/// A repository that a chart's dependencies may come from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChartRepository {
    /// Its URL, without a final slash.
    pub url: String,
    /// What `@NAME` and `alias:NAME` call it, or empty.
    pub name: String,
    /// Whether its credentials are for every repository under `url` too.
    pub covers_urls_below: bool,
    /// Its credentials.
    pub access: Access,
}

impl Package {
    /// The chart at `path` in `tree`, with no credentials for dependencies, for the default Helm.
    pub fn new(tree: Tree, path: Option<String>) -> Self {
        Self {
            tree,
            path,
            repositories: Vec::new(),
            packager: Packager::Controller,
            helm_version: HelmVersion::default(),
        }
    }
}

/// What the controller adds to the chart's version after a `+`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VersionSuffix {
    /// Nothing.
    None,
    /// The source's revision.
    Revision,
    /// An artifact whose tag must agree with the chart.
    Artifact {
        /// Whether the artifact's digest is added.
        digest: bool,
    },
}

impl ChartPlan {
    /// The chart of `package` as it is, which a release asks `source` for by `name` and `version`.
    pub fn new(source: &Key, name: String, version: String, package: Package) -> Self {
        Self {
            asked_for: ChartReference { source: source.clone(), name, version },
            package,
            values_files: Vec::new(),
            ignore_missing_values_files: false,
            suffix: VersionSuffix::None,
            generation: None,
        }
    }

    /// The chart as the `generation`th spec that asks for it packages it. A new plan is for the first.
    pub fn with_generation(self, generation: u64) -> Self {
        Self { generation: self.generation.map(|_| generation), ..self }
    }

    /// Whether it is packaged from the files of a git repository or a bucket.
    pub fn is_in_a_tree(&self) -> bool {
        self.package.path.is_some()
    }

    /// Whether a local folder or archive stands for a published chart.
    pub fn is_stand_in(&self) -> bool {
        !self.is_in_a_tree() && matches!(self.tree().origin, Origin::Local(_))
    }

    /// The chart before any release's own changes.
    pub(crate) fn package(&self) -> &Package {
        &self.package
    }

    /// The files that hold the chart.
    pub fn tree(&self) -> &Tree {
        &self.package.tree
    }

    /// Whether other files replace its `values.yaml`.
    pub(crate) fn has_values_files(&self) -> bool {
        !self.values_files.is_empty()
    }

    /// What to call a `file` of the chart. One that is an artifact of its own knows where it came from, and one in
    /// a tree does not.
    pub(crate) fn display_path(&self, file: &str) -> String {
        if self.package.path.is_some() && !file.starts_with('/') && !file.contains(":/") {
            self.tree().display_path(file)
        } else {
            file.to_owned()
        }
    }

    /// The chart's path in its source or on this machine, or else the URL that it came from.
    pub fn path(&self) -> String {
        match (&self.package.path, &self.tree().origin) {
            (Some(path), _) | (_, Origin::Local(StandIn::Inside(path))) => inside(path),
            (_, Origin::Local(stand_in)) => stand_in.display_path(),
            (_, Origin::Remote(request)) => without_credentials(&request.source.url()),
            (_, Origin::Commit { .. } | Origin::Generated(_)) => ".".to_owned(),
        }
    }
}
