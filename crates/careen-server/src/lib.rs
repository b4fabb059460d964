//! A Kubernetes API server in memory: what an apply stores, or why it is refused.
//!
//! [`Schemas`] is what one cluster knows of kinds. It holds no objects: the caller keeps those, hands
//! in the one that is being updated, and lets admission see the rest through [`Cluster`]. Nothing here
//! knows a GitOps tool.

mod admission;
mod built_in;
mod authorization;
pub mod cel;
mod constraints;
mod custom;
mod fault;
mod folder;
mod formats;
mod quantity;
mod request;
mod schemas;
mod selector;
mod stored;

pub use built_in::newest_release;
pub use authorization::{Account, Verb};
pub use custom::Catalog;
pub use fault::{Code, Fault};
pub use folder::SchemaFolderError;
pub use quantity::Quantity;
pub use request::{Apply, Cluster, Request};
pub use schemas::{Schemas, Validation};
