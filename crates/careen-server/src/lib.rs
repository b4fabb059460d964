//! A Kubernetes API server in memory: what an apply stores, or why it is refused.
//!
//! [`Schemas`] is what one cluster knows of kinds. It holds no objects: the caller keeps those, hands
//! in the one that is being updated, and lets admission see the rest through [`Cluster`]. Nothing here
//! knows a GitOps tool.

mod admission;
mod authorization;
mod built_in;
pub mod cel;
mod custom;
mod fault;
mod formats;
mod patterns;
mod quantity;
mod request;
mod schemas;
mod selector;
mod stored;

pub use authorization::{Account, Verb};
pub use built_in::newest_release;
pub use custom::{Catalog, KindTable, MinorRelease, SchemaFolderError};
pub use fault::{Code, Fault};
pub use quantity::Quantity;
pub use request::{Apply, Cluster, Request};
pub use schemas::{Schemas, Update, Validation};
pub use selector::selects;
