//! Go's `text/template` and `fmt`, with the parts of Go's runtime that templates can see: its types,
//! its byte strings and its aliasing maps. A missing map key is a zero value unless asked otherwise.
//!
//! Text becomes a [`Template`] once, and templates are named in a [`TemplateSet`]. Both are immutable
//! and shared between threads. A [`Context`] is one render, and its [`Value`]s stay on its thread.
//!
//! ```
//! use careen_template::{Context, Functions, Map, Options, Str, Template, TemplateSet, functions};
//! use std::sync::Arc;
//!
//! let functions = Functions::new([functions!["shout"(text: &Str) => text.to_ascii_uppercase()]]);
//! let template = Template::parse("hello", Arc::new(b"Hello, {{ .name | shout }}".to_vec()), &functions)?;
//! let mut set = TemplateSet::new();
//! set.add("hello", Arc::new(template));
//!
//! let dot = Map::from_iter([("name", "world")]).into();
//! let output = Context::new(&set, &functions, Options::default()).render(b"hello", &dot)?;
//! assert_eq!(output, b"Hello, WORLD");
//! # Ok::<(), careen_template::Error>(())
//! ```

mod builtin;
mod error;
pub mod fmt;
pub mod function;
mod limits;
mod run;
mod set;
mod stack;
mod syntax;
mod value;

pub use error::{Error, ErrorKind, Frame};
pub use function::{Function, Functions, Rest, This};
pub use limits::Limits;
pub use run::{Consulted, Context, Environment, MissingKey, Observer, Options};
pub use set::TemplateSet;
pub use stack::Depth;
pub use syntax::{Delimiters, Template};
pub use value::{Element, Kind, List, Map, Object, Str, Type, Value, types};

/// The text of a template, shared with whoever read it.
pub type Source = std::sync::Arc<Vec<u8>>;

pub type Result<T, E = Error> = std::result::Result<T, E>;
