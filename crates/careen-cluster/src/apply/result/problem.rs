//! One thing that fails a producer, or that is worth a warning.

use std::fmt;

use careen_kube::Identity;
use careen_values::{Path, Step};

use crate::apply::assumptions::Lack;
use crate::apply::cluster::Item;
use crate::{Cause, Key, Object};

/// Something that the server or a controller has against a producer or one of its objects.
#[derive(Debug, Clone)]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// Whether it keeps the producer from becoming ready.
    pub fails: bool,
    /// The object that it is about, if it is not about the producer as a whole.
    pub object: Option<Object>,
    /// The field of that object.
    pub path: Path,
    /// What is wrong, in words. Empty for [`ProblemKind::Render`], whose cause has them.
    pub message: String,
    /// What the cluster lacks, if the problem would go away with that.
    pub lack: Option<Lack>,
}

/// The sorts of [`Problem`].
#[derive(Debug, Clone)]
pub enum ProblemKind {
    /// The producer does not render, or a dependency is missing or in a cycle.
    Render(Cause),
    /// What the API server says.
    Server(careen_server::Code),
    /// The controller refuses by a rule of its own, such as a lockdown flag.
    RefusedByController,
    /// A producer gives no namespace to an object that needs one.
    MissingNamespace,
    /// It waits for this producer, by `wait` or a health check, and that one does not become ready.
    Unhealthy(Key),
    /// A dependency has no fault, and still never satisfies it.
    NeverReady,
    /// An object's namespace is not there.
    UnknownNamespace,
    /// Nothing defines an object's kind.
    UnknownKind,
    /// A health check's target, a role or a Secret that nothing renders.
    MissingReference,
    /// It needs something that comes only after it, which fails only on an empty cluster.
    BootstrapOrder,
    /// What would be a failure, if careen knew all that the cluster knows.
    Unconfirmed,
    /// SOPS ciphertext is applied as it is.
    Undecrypted,
    /// An object has random or timed text, which each sync replaces.
    Regenerated,
}

impl Problem {
    /// A problem that keeps its producer from becoming ready.
    pub fn failure(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, fails: true, object: None, path: Path::default(), message: message.into(), lack: None }
    }

    /// A problem that does not keep its producer from becoming ready.
    pub fn warning(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { fails: false, ..Self::failure(kind, message) }
    }

    /// The same problem, as one of the object `item`.
    pub fn about(self, item: &Item) -> Self {
        Self { object: Some(item.rendered.clone()), ..self }
    }

    pub(in crate::apply) fn at(self, fields: &[&str]) -> Self {
        Self { path: Path(fields.iter().map(|field| Step::Key((*field).into())).collect()), ..self }
    }

    /// Why the producer does not render, if that is the problem.
    pub fn cause(&self) -> Option<&Cause> {
        if let ProblemKind::Render(cause) = &self.kind { Some(cause) } else { None }
    }
}

/// The object, the field and the message.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(object) = &self.object {
            write!(f, "{}: ", Identity::of(&object.value))?;
        }
        if !self.path.is_root() {
            write!(f, "{}: ", self.path)?;
        }
        match self.cause() {
            Some(cause) => cause.fmt(f),
            None => f.write_str(&self.message),
        }
    }
}

/// Whether any of `problems` keeps its producer from becoming ready.
pub fn has_failure(problems: &[Problem]) -> bool {
    problems.iter().any(|problem| problem.fails)
}
