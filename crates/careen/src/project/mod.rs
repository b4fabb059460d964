//! [`Project`]: what the program's commands do, one method for each.
//!
//! Each method makes a `run`, which chooses the `front_end`, and gives owned data.

mod argo;
mod build;
mod clusters;
mod configured;
mod diff;
mod error;
mod excused_failures;
mod explain;
mod failures;
mod fleet;
mod front_end;
mod layout;
mod options;
mod run;
mod summary;
mod supplied;
mod test;
mod unmatched;
mod unreached;
mod unused_excuses;
mod unused_sources;
mod warning;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use careen_cluster::Repository;
use careen_files::{Contents, Memory};

pub use self::build::{Built, ClusterBuild, Namespaces, Reduced};
pub use self::diff::{DiffOptions, Diffed, KindFilter};
pub use self::error::Error;
pub use self::failures::{ClusterFailures, Failures, Refusal};
pub use self::layout::ObjectFile;
pub use self::options::{NamedSource, Options, PlainOptions, Values};
pub use self::summary::ClusterSummary;
pub use self::supplied::read_supplied;
pub use self::test::{TestOptions, Tested};
pub use self::warning::{Suggestion, Unmatched, Warning};
use crate::{Checkout, Config};

const CRD: &str = "CustomResourceDefinition";

/// The folder that holds the objects of [`Project::of_objects`].
const OBJECTS_FOLDER: &str = "stdin";

/// A Flux or Argo CD repository, or a plain chart, overlay or folder of manifests.
///
/// It is cheap to open, and each call reads the files anew. To follow a repository from commit to commit, open
/// one for each, and give them all the same [`Options::caches`].
pub struct Project {
    input: Input,
    options: Options,
}

enum Input {
    Checkout(Checkout),
    /// The text of some objects.
    Objects(Contents),
}

impl Project {
    /// Opens the root of a repository, one cluster's entry folder, or a plain chart, overlay or folder of manifests.
    pub fn open(path: impl AsRef<Path>, mut options: Options) -> Result<Self, Error> {
        let path = path.as_ref();
        if options.config.is_none() {
            let state = options.baseline.as_ref().or(options.head.as_ref());
            if let Some(config) = Config::find(path, state)? {
                options = options.with_config(config)?;
            }
        }
        let named = options.named_sources.iter().map(|source| (source.name.clone(), source.folder.clone()));
        let checkout = Checkout::open(path, options.config.as_ref())?
            .with_named_sources(named)
            .with_baseline(options.baseline.as_ref());
        Ok(Self { input: Input::Checkout(checkout), options })
    }

    /// A project of the objects in this YAML or JSON, which is taken for a folder of manifests called `stdin`.
    /// It has no baseline.
    pub fn of_objects(contents: impl Into<Contents>, options: Options) -> Self {
        Self { input: Input::Objects(contents.into()), options }
    }

    /// The folders and files on this machine that its calls read.
    pub fn places(&self) -> Vec<PathBuf> {
        let mut places = self.checkout().map(Checkout::places).unwrap_or_default();
        places.extend(self.options.supply.iter().cloned());
        // Those that a file under review names lie in the repository.
        if let Some(config) = self.options.config.as_ref().filter(|config| config.is_trusted) {
            places.extend(config.supplied_files());
        }
        for values in &self.options.plain.values {
            if let Values::File(file) = values {
                places.push(file.clone());
            }
        }
        places
    }

    fn checkout(&self) -> Option<&Checkout> {
        match &self.input {
            Input::Checkout(checkout) => Some(checkout),
            Input::Objects(_) => None,
        }
    }

    fn root(&self) -> &Path {
        self.checkout().map_or(Path::new("."), |checkout| &checkout.root)
    }

    /// Whether the change edits the careen.toml that was found, of which the baseline's copy is used.
    fn is_config_edited(&self) -> bool {
        let (Some(checkout), Some(_)) = (self.checkout(), &self.options.baseline) else { return false };
        let config = &self.options.config;
        config.as_ref().is_none_or(|config| !config.is_trusted)
            && !Config::find(&checkout.root.join(&checkout.folder), self.options.head.as_ref())
                .is_ok_and(|own| own == *config)
    }

    /// The folder that was asked for, from the repository's root.
    fn folder(&self) -> &str {
        self.checkout().map_or(OBJECTS_FOLDER, |checkout| &checkout.folder)
    }

    /// The state that is under review.
    fn head(&self) -> Repository {
        match (&self.input, &self.options.head) {
            (Input::Checkout(checkout), Some(head)) => checkout.at(head),
            (Input::Checkout(checkout), None) => checkout.working_tree(),
            (Input::Objects(contents), _) => {
                let file = (format!("{OBJECTS_FOLDER}/objects.yaml"), contents.to_vec());
                Repository::new(Arc::new(Memory::from_iter([file])))
            }
        }
    }
}
