//! Why a build failed, where, and through which kustomizations it got there.

use std::fmt;

use careen_yaml::Text;

use crate::location::Location;
use crate::site::Site;
use crate::warning::Concern;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    problem: Problem,
    location: Option<Location>,
    chain: Vec<Location>,
    /// Set by the innermost kustomization, which knows all those above it.
    traced: bool,
    /// Warnings raised earlier that may be the real cause.
    suspects: Vec<Concern>,
}

impl Error {
    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }

    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The entries of kustomizations that led to the location, innermost first.
    pub fn chain(&self) -> &[Location] {
        &self.0.chain
    }

    /// The same error, whatever led to its location.
    #[must_use]
    pub fn without_chain(mut self) -> Self {
        self.0.chain.clear();
        self
    }

    /// Gives the error a location, unless it has a closer one.
    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// Records that the error arose while `site` was carried out.
    pub(crate) fn within(mut self, site: &Site) -> Self {
        if !std::mem::replace(&mut self.0.traced, true) {
            let location = self.0.location.get_or_insert_with(|| site.location());
            let chain = site.trail().filter(|site| site.has_file()).map(Site::location);
            self.0.chain = chain.filter(|link| link != location).collect();
        }
        self
    }

    pub(crate) fn suspecting(mut self, suspects: Vec<Concern>) -> Self {
        self.0.suspects = suspects;
        self
    }

    pub(crate) fn yaml(error: careen_yaml::Error, file: &Text) -> Self {
        let location = Location::new(file, error.line);
        Self::from(Problem::Yaml(error.problem)).at(location)
    }
}

impl<P: Into<Problem>> From<P> for Error {
    fn from(problem: P) -> Self {
        Self(Box::new(Details {
            problem: problem.into(),
            location: None,
            chain: Vec::new(),
            traced: false,
            suspects: Vec::new(),
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A longer chain is a runaway, and its middle says nothing.
        const SHOWN: usize = 12;
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}", self.problem())?;
        for link in self.chain().iter().take(SHOWN) {
            write!(f, "\n  included from {link}")?;
        }
        if let more @ 1.. = self.chain().len().saturating_sub(SHOWN) {
            write!(f, "\n  and from {more} more")?;
        }
        self.0.suspects.iter().try_for_each(|suspect| write!(f, "\n  note: {suspect}"))
    }
}

impl std::error::Error for Error {}

/// Fields called `resource` hold a description such as `apps/v1 Deployment prod/web`.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    // Files and folders.
    #[error(transparent)]
    File(#[from] careen_files::Error),
    #[error("{file} is not in or below {folder}; `--load-restrictor LoadRestrictionsNone` allows that")]
    Restricted { file: String, folder: String },
    #[error("{0} is remote, and this build fetches nothing")]
    Remote(String),
    #[error(transparent)]
    Fetch(careen_files::source::ResolveError),
    #[error("found no kustomization.yaml, kustomization.yml or Kustomization in {0}")]
    NoKustomization(String),
    #[error("found more than one kustomization file in {0}")]
    SeveralKustomizations(String),
    #[error("cycle detected: {folder} is, or contains, {visited}, which is being built")]
    Cycle { folder: String, visited: String },
    #[error("{0}")]
    Yaml(careen_yaml::Problem),
    #[error("the build {0}")]
    Limit(careen_limits::Exceeded),

    // What a kustomization or a plugin's configuration says.
    #[error("unknown field `{0}`")]
    UnknownField(String),
    #[error("`{field}`: {reason}")]
    BadField { field: String, reason: String },
    #[error("{0}")]
    Invalid(String),
    #[error("{0} is an exec, Go or container plugin, and careen runs only the built-in ones")]
    ExternalPlugin(String),
    #[error(transparent)]
    Pattern(#[from] careen_go::regexp::Error),
    #[error("invalid selector `{selector}`: {reason}")]
    Selector { selector: String, reason: &'static str },

    // Resources.
    #[error("not a resource: {0}")]
    NotResource(&'static str),
    #[error("may not add resource with an already registered id: {resource}, also at {first}")]
    Duplicate { resource: String, first: Location },
    #[error("no resource matches {0}")]
    NoMatch(String),
    #[error("{wanted} could mean any of {}", candidates.join(", "))]
    Ambiguous { wanted: String, candidates: Vec<String> },
    #[error("{resource}: `{path}`: {reason}")]
    Field { resource: String, path: String, reason: String },
    #[error("{resource}: JSON patch operation `{operation}` at `{path}`: {reason}")]
    JsonPatch { resource: String, operation: String, path: String, reason: &'static str },
    #[error("chart {chart}: {error}")]
    Chart { chart: String, error: Box<careen_helm::Error> },
}

/// An error for something that a kustomization asks for and kustomize refuses.
pub(crate) fn invalid(reason: impl Into<String>) -> Error {
    Problem::Invalid(reason.into()).into()
}
