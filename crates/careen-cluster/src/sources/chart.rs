//! Which chart a release asks for, as plain data. `load` makes the chart itself.

use careen_files::source::Access;
use careen_files::{inside, without_credentials};

use super::{Origin, Tree};
use crate::{Key, StandIn};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChartPlan {
    /// The source, and the chart's name and version there.
    pub asked_for: (Key, String, String),
    pub package: Package,
    pub values_files: Vec<String>,
    pub ignore_missing_values_files: bool,
    pub suffix: VersionSuffix,
    /// The generation of the spec that packages it, which goes into the version where there are values files.
    pub generation: Option<u64>,
}

/// A chart before any release's own changes. It is loaded once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Package {
    pub tree: Tree,
    /// `None` where the artifact is the chart itself.
    pub path: Option<String>,
    /// The credentials for dependencies, by the URL of their repository.
    pub repositories: Vec<(String, Access)>,
}

/// What the controller adds to the chart's version after a `+`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VersionSuffix {
    None,
    /// The source's revision.
    Revision,
    /// An artifact whose tag must agree with the chart. `digest` adds its digest.
    Artifact {
        digest: bool,
    },
}

impl ChartPlan {
    /// The chart of `package`, as it is.
    pub fn new(asked_for: (Key, String, String), package: Package) -> Self {
        Self {
            asked_for,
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

    pub fn package(&self) -> &Package {
        &self.package
    }

    pub fn tree(&self) -> &Tree {
        &self.package.tree
    }

    pub fn has_values_files(&self) -> bool {
        !self.values_files.is_empty()
    }

    /// A chart that is an artifact of its own knows where it came from. One in a tree does not.
    pub fn shown(&self, file: &str) -> String {
        if self.package.path.is_some() && !file.starts_with('/') && !file.contains(":/") {
            self.tree().shown(file)
        } else {
            file.to_owned()
        }
    }

    pub fn path(&self) -> String {
        match (&self.package.path, &self.tree().origin) {
            (Some(path), _) | (_, Origin::Local(StandIn::Inside(path))) => inside(path),
            (_, Origin::Local(stand_in)) => stand_in.shown(),
            (_, Origin::Remote(request)) => without_credentials(&request.source.url()),
            (_, Origin::Commit { .. } | Origin::Generated(_)) => ".".to_owned(),
        }
    }
}
