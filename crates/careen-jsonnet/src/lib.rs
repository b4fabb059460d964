//! Jsonnet as go-jsonnet evaluates it, confined to a tree of files and within limits.
//!
//! ```
//! use std::sync::Arc;
//! use careen_files::{Files, Memory};
//!
//! let mut tree = Memory::default();
//! tree.insert("main.jsonnet", "{ replicas: 1 + 2 }");
//! let files: Arc<dyn Files> = Arc::new(tree);
//! let value = careen_jsonnet::evaluate(&files, "main.jsonnet", &Default::default())?;
//! assert_eq!(careen_yaml::to_yaml(&value), "replicas: 3\n");
//! # Ok::<(), careen_jsonnet::Error>(())
//! ```
//!
//! The evaluator is rsjsonnet's, which keeps its stack on the heap but has no limits, and calls back only
//! for imports and native functions. So `instrument` rewrites each source to call back at every function
//! call, loop and operator that can make a value grow, `guards.libsonnet` does the same for `std`, and
//! `budget` decides at each of those points whether to go on.

mod budget;
mod error;
mod host;
mod instrument;
mod native;
mod value;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use careen_files::Files;
use careen_yaml::Value;

pub use error::Error;

/// A value that the caller hands to a program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// Whether `value` is Jsonnet, and not a string.
    pub is_code: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Folders of `files` that imports are looked for in, in this order, after the importing file's own folder.
    pub search_folders: Vec<String>,
    /// What `std.extVar` finds. The last of a name wins.
    pub external_variables: Vec<Variable>,
    /// The arguments of a program that is a function. The last of a name wins.
    pub top_level_arguments: Vec<Variable>,
}

/// The output of the program in `file`, as Kubernetes would read it from JSON. It can read nothing but `files`.
pub fn evaluate(files: &Arc<dyn Files>, file: &str, options: &Options) -> Result<Value, Error> {
    catch_unwind(AssertUnwindSafe(|| host::run(files.as_ref(), file, options)))
        .unwrap_or_else(|_| Err(Error::new(file, None, "the Jsonnet evaluator itself failed".into())))
}
