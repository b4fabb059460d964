//! Helm values without a chart: paths, merges, `--set`, templates, layers, origins, secrets and schemas.
//!
//! Ordered [`Layers`] become one tree. Every operation is also a function of its own, with no
//! global state, and none changes a tree that another holder can see.

mod layers;
mod masking;
mod merge;
mod numbers;
mod origin;
mod path;
mod read;
pub mod schema;
mod secret;
mod set;
mod sources;
mod templated;

pub use layers::{
    Export, Exported, FileError, FileFault, Layers, Mapping, Report, Stack, Transfer, Transfers, ValuesFile,
};
pub use masking::{Mask, SecretTexts, replace_stretches};
pub use merge::{fill, merge};
pub use numbers::{floats, integers, to_yaml};
pub use origin::{Layer, Marks, Origin, Origins, Place, is_null};
pub use path::{Path, PathError, Step};
pub use read::{ReadError, ValuesFormat, read_values};
pub use secret::{SecretError, SecretKey};
pub use set::{Assignments, ReadFile, SetError, SetFlag, SetProblem, apply_set, typed};
pub use sources::Sources;
pub use templated::{EvaluationError, Evaluator, FileFunctions, REQUIRED, TreeError};

#[cfg(test)]
fn map(yaml: &str) -> careen_yaml::Map {
    careen_yaml::read(yaml, careen_yaml::Dialect::Kubernetes).unwrap().as_map().unwrap().clone()
}
