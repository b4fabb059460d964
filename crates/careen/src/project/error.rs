//! Why a call gives no result.

use careen_cluster::Cause;
use careen_review::check::SchemaFolderError;
use careen_review::explain;

use super::{Failures, Unmatched, Warning};
use crate::{BaselineError, CheckoutError, ConfigError};

/// Why a call of a [`Project`](super::Project) gives no result. A producer that fails to render is no such
/// error: it is a part of the result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The call was ended by its [`Cancel`](crate::Cancel).
    #[error("the run was cancelled")]
    Cancelled,
    /// The folder cannot be read, or yields no cluster.
    #[error(transparent)]
    Checkout(#[from] CheckoutError),
    /// `careen.toml` is refused.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The baseline cannot be opened.
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    /// A diff was asked for, and the options have nothing to compare with.
    #[error("a diff needs a baseline")]
    NoBaseline,
    /// A file of values cannot be read.
    #[error(transparent)]
    Values(careen_files::Error),
    /// Values for a chart of Applications do not parse.
    #[error("{0}")]
    InvalidValues(String),
    /// A file of supplied objects cannot be read, or has one that cannot be supplied.
    #[error("{0}")]
    Supplied(String),
    /// Values or a release name were given for something else than a plain chart.
    #[error("values and a release name are for a plain chart, and `{folder}` has no Chart.yaml")]
    NotAChart {
        /// The folder that was asked for.
        folder: String,
        /// Whether it is a repository or an entry folder of Flux or Argo CD.
        is_flux: bool,
    },
    /// The selection has a name that no producer has.
    #[error("{unmatched}")]
    NoSuchProducer {
        /// What was looked for.
        unmatched: Box<Unmatched>,
        /// What else came up.
        warnings: Vec<Warning>,
    },
    /// Nothing is rendered, and a test of nothing must not pass.
    #[error("there is nothing to test")]
    NothingToTest {
        /// What may be the reason.
        warnings: Vec<Warning>,
    },
    /// A folder of schemas cannot be used.
    #[error(transparent)]
    Schemas(#[from] SchemaFolderError),
    /// The call is about one cluster, and the project has several.
    #[error("there are several clusters: {}", entries.join(", "))]
    SeveralClusters {
        /// Their entry folders.
        entries: Vec<String>,
    },
    /// A cluster fails as a whole, so that there is nothing to explain.
    #[error("{0}")]
    Failed(Failures),
    /// The object or the field cannot be explained.
    #[error("{error}")]
    Explain {
        /// Why not.
        error: Box<explain::Error>,
        /// If there is no such object, what failed to render and so may be what has it.
        failures: Failures,
    },
    /// The system gives no threads, or no randomness.
    #[error(transparent)]
    System(Box<Cause>),
}

impl Error {
    /// The warnings that came up before the error.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::NoSuchProducer { warnings, .. } | Self::NothingToTest { warnings } => warnings,
            _ => &[],
        }
    }

    pub(super) fn system(cause: Cause) -> Self {
        Self::System(Box::new(cause))
    }
}
