//! Functions that templates call: static tables, declared with [`functions!`](crate::functions).

mod argument;

pub use argument::{Argument, Rest, This};

use crate::{Context, Result, Value, builtin};
use foldhash::HashMap;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether the last parameter stands for any number of arguments.
    pub is_variadic: bool,
    /// Whether the body takes the [`Context`], through which it may draw randomness.
    pub uses_context: bool,
    /// The engine calls this only with arguments that fit the parameters.
    pub body: fn(&mut Context<'_>, &[Value]) -> Result<Value>,
}

/// A parameter's Go type. An argument must have that type already: only literals are converted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Any,
    Bool,
    Int,
    Float,
    String,
    Map,
    List,
    /// An integer type with this name, which a literal fits too.
    Integer(&'static str),
}

impl Parameter {
    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float64",
            Self::String => "string",
            Self::Map => crate::types::MAP.name,
            Self::List => crate::types::LIST.name,
            Self::Integer(name) => name,
        }
    }
}

/// The functions that templates may name.
#[derive(Debug, Clone)]
pub struct Functions(HashMap<&'static [u8], &'static Function>);

impl Functions {
    /// Go's built-in functions, then each table in turn. A later function replaces one of the same name.
    pub fn new(tables: impl IntoIterator<Item = &'static [Function]>) -> Self {
        let tables: Vec<_> = builtin::TABLES.iter().copied().chain(tables).collect();
        let mut by_name = HashMap::default();
        by_name.reserve(tables.iter().map(|table| table.len()).sum());
        by_name.extend(tables.into_iter().flatten().map(|function| (function.name.as_bytes(), function)));
        Self(by_name)
    }

    pub fn get(&self, name: &[u8]) -> Option<&'static Function> {
        self.0.get(name).copied()
    }

    /// Takes a function away, so that a template which names it does not parse.
    pub fn remove(&mut self, name: &[u8]) {
        self.0.remove(name);
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = &'static Function> {
        self.0.values().copied()
    }
}

/// Declares a `&'static [Function]`.
///
/// Each parameter's type is an [`Argument`]. The body is anything that converts to a [`Value`], and may
/// use `?`. `in context` names the render's [`Context`]; names joined by `|` are aliases.
///
/// ```
/// # use careen_template::{Function, Str, Value, functions};
/// static FUNCTIONS: &[Function] = functions![
///     "double" | "twice"(number: i64) => number * 2,
///     "count"(items: &[Value]) => items.len(),
///     "partial"(name: &Str, dot: &Value) in context => context.include(name, dot)?,
/// ];
/// ```
#[macro_export]
macro_rules! functions {
    ($($($name:literal)|+ ($($parameter:ident: $type:ty),*) $(in $context:ident)? => $body:expr),* $(,)?) => {
        $crate::functions!(@aliases $([$($name)+] {
            const PARAMETERS: &[$crate::function::Parameter] =
                &[$(<$type as $crate::function::Argument>::PARAMETER),*];
            #[allow(unused_mut, unused_variables, unreachable_code)]
            fn body(
                context: &mut $crate::Context<'_>,
                mut arguments: &[$crate::Value],
            ) -> $crate::Result<$crate::Value> {
                $(let $context = context;)?
                $(let $parameter = <$type as $crate::function::Argument>::take(&mut arguments)?;)*
                Ok(Into::into($body))
            }
            (PARAMETERS, false $(|| <$type as $crate::function::Argument>::IS_VARIADIC)*, !stringify!($($context)?).is_empty(), body)
        })*)
    };
    (@aliases $([$($name:literal)+] $definition:block)*) => {
        const {
            &[$($({
                let (parameters, is_variadic, uses_context, body) = $definition;
                $crate::Function { name: $name, parameters, is_variadic, uses_context, body }
            },)+)*]
        } as &[$crate::Function]
    };
}
