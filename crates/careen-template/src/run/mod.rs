//! Runs compiled templates. `run_*` methods write output; `evaluate_*` methods give values.

mod call;
mod context;
mod environment;
mod expression;
mod observer;
mod statement;

pub use context::{Context, MissingKey, Options};
pub use environment::{Consulted, Environment};
pub use observer::Observer;

use crate::set::Routine;
use crate::syntax::tree::{Span, Tree};
use crate::{Error, Frame, Str, Value};

/// `None` is Go's "no value": what a pipeline makes of nil. It has fields, all without a value, and it
/// passes for a nil map. `Some(Value::Nil)`, a nil still in its map or list, does neither.
type Operand = Option<Value>;

/// One running template.
struct Activation<'t> {
    routine: Routine<'t>,
    tree: &'t Tree,
    source: &'t [u8],
    /// Where its variables start among the context's.
    first_slot: usize,
}

impl Activation<'_> {
    #[cold]
    fn blame(&self, span: Span, error: Error) -> Error {
        error.at(self.frame(span))
    }

    fn frame(&self, span: Span) -> Frame {
        let Routine { file, name, template, .. } = self.routine;
        Frame {
            file: file.clone(),
            template: name.clone(),
            source: template.source.clone(),
            span: span.range(),
        }
    }

    #[cold]
    fn error(&self, span: Span, message: impl std::fmt::Display) -> Error {
        self.blame(span, Error::new(message))
    }

    fn spelling(&self, span: Span) -> Str {
        self.source[span.range()].into()
    }
}
