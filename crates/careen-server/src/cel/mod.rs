//! The Common Expression Language, with the libraries that Kubernetes adds to it.
//!
//! An expression is parsed once (`lexer`, `parser`), may have its types checked (`checker`), and then
//! runs on documents where they lie (`evaluator`). The authority is cel-go.
//!
//! careen has its own implementation because it needs what the `cel` crate lacks: a type checker, since
//! a server refuses rules that fail one; a bound on the work of an untrusted expression; and a third
//! answer, for an expression that depends on what only the cluster knows.

mod checker;
mod cost;
mod documents;
mod evaluator;
mod functions;
mod lexer;
mod loops;
mod operators;
mod parser;
mod schema;
mod signatures;
mod tree;
mod types;
mod value;

use std::sync::Arc;

use careen_files::Memo;
use careen_yaml::Value;

use crate::patterns::Patterns;
pub(crate) use evaluator::Evaluator;
pub(crate) use signatures::Libraries;
pub(crate) use types::Type;

/// An expression that parses.
///
/// ```
/// use careen_server::cel::{Expression, Verdict};
///
/// let expression = Expression::parse("name.startsWith('web-')")?;
/// assert_eq!(expression.test(&[("name", &"web-1".into())]), Verdict::True);
/// # Ok::<(), careen_server::cel::CompileError>(())
/// ```
#[derive(Debug)]
pub struct Expression(tree::Node);

/// Why an expression cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// cel-go refuses it too.
    #[error("{0}")]
    Invalid(String),
    /// It is beyond careen, and cel-go may well take it.
    #[error("{0}")]
    Unsupported(String),
}

/// What comes of running a condition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    True,
    False,
    /// It ends in an error, as when it reads a field that is absent.
    Error(String),
    /// It is true as far as careen can see, but it read a placeholder.
    PresumablyTrue,
    /// Only the cluster can say, for this reason.
    Unknown(String),
}

impl Expression {
    pub fn parse(source: &str) -> Result<Self, CompileError> {
        parser::parse(source).map(Self)
    }

    /// Checks that this is a condition on `objects`, which are variables that may have any fields.
    /// Only cel-go's own libraries count, and not those of Kubernetes.
    pub fn check_condition(&self, objects: &[&str]) -> Result<(), CompileError> {
        let object = Type::Map(Arc::new(Type::String), Arc::new(Type::Dyn));
        let variables = Vec::from_iter(objects.iter().map(|name| (*name, object.clone())));
        self.check(&variables, &Type::Bool, Libraries::CelGo)
    }

    /// Runs it as a condition on `variables`. A map with a placeholder for a key may have any other key.
    pub fn test(&self, variables: &[(&str, &Value)]) -> Verdict {
        let patterns = Patterns::default();
        let mut evaluator = Evaluator::new(&patterns);
        for (name, value) in variables {
            evaluator.bind(name, value, &Value::Null);
        }
        evaluator.test(self)
    }

    pub(crate) fn check(
        &self,
        variables: &[(&str, Type)],
        expected: &Type,
        libraries: Libraries,
    ) -> Result<(), CompileError> {
        let found = checker::type_of(&self.0, variables, libraries)?;
        if found == *expected || found == Type::Unsure || *expected == Type::Unsure {
            return Ok(());
        }
        Err(CompileError::Invalid(format!("output type mismatch: expected {expected}, got {found}")))
    }

    /// The least that the server estimates for it as a rule of `schema`, which has so many `occurrences`.
    pub(crate) fn estimated_cost(&self, schema: &Value, occurrences: Option<u64>) -> u64 {
        cost::of_rule(&self.0, schema, occurrences)
    }

    pub(crate) fn mentions(&self, variable: &str) -> bool {
        self.0.mentions(variable)
    }
}

/// Expressions by their text, each parsed once.
#[derive(Default)]
pub(crate) struct Expressions(Memo<String, Result<Arc<Expression>, CompileError>>);

impl Expressions {
    pub(crate) fn get(&self, source: &str) -> Result<Arc<Expression>, CompileError> {
        self.0.get_or_make(source, || Expression::parse(source).map(Arc::new))
    }
}

/// Runs one level of a walk over an expression, on a new stack if the caller's is nearly full.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, step)
}
