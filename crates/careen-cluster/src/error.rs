//! Why an object does not render, and what is worth saying although it does.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use careen_files::source::ResolveError;
use careen_kustomize::{Location, Problem};
use careen_values::schema::SchemaError;
use careen_yaml::{FieldError, Text};

use crate::{Key, Resource};

/// An object that cannot be rendered in the state that the cluster settles in.
#[derive(Debug, Clone)]
pub struct Failure {
    /// `None` for the entry folder itself.
    pub object: Option<Key>,
    /// Where the object is written.
    pub location: Option<Location>,
    pub cause: Cause,
}

impl Failure {
    pub(crate) fn of(producer: &Resource, cause: Cause) -> Self {
        Self { object: Some(producer.key.clone()), location: producer.location.clone(), cause }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.object, &self.location) {
            (Some(object), Some(location)) => write!(f, "{object} ({location}): {}", self.cause),
            (Some(object), None) => write!(f, "{object}: {}", self.cause),
            (None, _) => self.cause.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Plan(#[from] PlanError),
    #[error(transparent)]
    Source(#[from] ResolveError),
    #[error(transparent)]
    Files(#[from] careen_files::Error),
    #[error("{what} {path} is not in the source")]
    NotInSource { what: &'static str, path: String },
    #[error(transparent)]
    Kustomize(#[from] careen_kustomize::Error),
    #[error(transparent)]
    Helm(#[from] careen_helm::Error),
    /// A failure that only one front end has.
    #[error("{0}")]
    Tool(Arc<dyn ToolError>),
    #[error("{what}: {error}")]
    Yaml { what: String, error: careen_yaml::Error },
    /// Input that the controller would refuse, in full words.
    #[error("{0}")]
    Refused(String),
    #[error("{0} fails, and the message is withheld, since it may show a secret")]
    Withheld(String),
    /// A chart's failure that the real values may not cause.
    #[error("{0}\n  note: placeholders stand for some of the values, and the real ones may work")]
    OnPlaceholders(Box<Cause>),
    #[error("depends on {0}, which nothing renders")]
    MissingDependency(Key),
    #[error("dependsOn goes in a circle: {}", joined(.0, " -> "))]
    DependencyCycle(Vec<Key>),
    #[error("never settles: each render of {} changes what the next one reads", joined(.0, ", "))]
    NeverSettles(Vec<Key>),
    #[error("the build {0}")]
    Limit(#[from] careen_limits::Exceeded),
    #[error("the call was cancelled")]
    Cancelled,
    #[error("careen itself failed here, which is a bug worth reporting: {0}")]
    Bug(String),
}

/// A failure to render that is particular to one front end.
pub trait ToolError: std::error::Error + Any + Send + Sync {
    /// Where the mistake is, in the producer's source.
    fn location(&self) -> Option<&Location>;

    /// As [`Cause::is_unknowable`].
    fn is_unknowable(&self) -> bool;

    /// What the user can do about it.
    fn hint(&self) -> Option<String>;
}

impl Cause {
    /// Where the mistake is, in the producer's source, if that is known.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Kustomize(error) => error.location(),
            Self::Tool(error) => error.location(),
            _ => None,
        }
    }

    /// Whether careen could not find out what the controller would do: a source is out of reach or wants
    /// credentials, a limit was met, or only the cluster has the answer. Any other cause fails in the cluster too.
    pub fn is_unknowable(&self) -> bool {
        match self {
            Self::Plan(error) => matches!(error, PlanError::Unknowable(_)),
            Self::Source(error) => !matches!(error, ResolveError::Broken(_)),
            Self::Files(error) => is_unreadable(error),
            Self::Kustomize(error) => match error.problem() {
                Problem::Fetch(error) => !matches!(error, ResolveError::Broken(_)),
                Problem::File(error) => is_unreadable(error),
                Problem::Remote(_) | Problem::Limit(_) => true,
                _ => false,
            },
            Self::Helm(error) => is_unknowable_in_chart(error),
            Self::Tool(error) => error.is_unknowable(),
            Self::OnPlaceholders(_) | Self::Limit(_) | Self::Cancelled | Self::Bug(_) => true,
            _ => false,
        }
    }
}

/// Whether the file is there, and only careen cannot have it.
fn is_unreadable(error: &careen_files::Error) -> bool {
    matches!(error, careen_files::Error::Unreadable { .. } | careen_files::Error::TooLarge { .. })
}

fn is_unknowable_in_chart(error: &careen_helm::Error) -> bool {
    use careen_helm::{Error, SchemaProblem};
    match error {
        Error::Files(error) => is_unreadable(error),
        Error::Subchart { cause, .. } => is_unknowable_in_chart(cause),
        Error::Template(error) => error.kind() == careen_template::ErrorKind::Limit,
        Error::Schema(failures) => failures
            .iter()
            .all(|failure| matches!(failure.problem, SchemaProblem::Schema(SchemaError::Unreadable(_)))),
        Error::Limit(_) => true,
        _ => false,
    }
}

/// Makes a panic in `work` its own failure, so that no other object is lost to it.
pub fn contained<T, E>(work: impl FnOnce() -> Result<T, E>, wrap: fn(Cause) -> E) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(wrap(Cause::Bug(message.unwrap_or("a panic").to_owned())))
    })
}

/// What is wrong with an object's spec, or missing among the objects that it names.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("nothing renders {0}")]
    Missing(Key),
    #[error("{object} has no key {key}")]
    MissingKey { object: Key, key: Text },
    #[error("{object}: spec{}{error}", if error.path.is_empty() { ": " } else { "." })]
    Spec { object: Key, error: Box<FieldError> },
    #[error("{0}")]
    Invalid(String),
    /// Something that the controller may well do, and careen cannot.
    #[error("{0}")]
    Unknowable(String),
}

impl PlanError {
    /// A failure that arose while planning.
    pub fn of(cause: &Cause) -> Self {
        if cause.is_unknowable() {
            Self::Unknowable(cause.to_string())
        } else {
            Self::Invalid(cause.to_string())
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Warning {
    /// Secrets and ConfigMaps that were read although only the cluster has their values.
    Unknown(Vec<Key>),
    /// Releases that were not selected but might hold something that is lacking, and did not render.
    FailedOptionalReleases(Vec<Key>),
    About(Key, String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(objects) => {
                write!(
                    f,
                    "placeholders stand for values that only the cluster has: {}",
                    joined(objects, ", ")
                )
            }
            Self::FailedOptionalReleases(releases) => {
                let (named, others) = releases.split_at(releases.len().min(3));
                let more =
                    if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                write!(
                    f,
                    "what these releases make is left out, as they do not render: {}{more}",
                    joined(named, ", ")
                )
            }
            Self::About(object, message) => write!(f, "{object}: {message}"),
        }
    }
}

fn joined(keys: &[Key], separator: &str) -> String {
    keys.iter().map(Key::to_string).collect::<Vec<_>>().join(separator)
}
