//! What every part of careen needs to know of a Kubernetes object: its identity, its markers, whether
//! placeholders stand in it, and which built-in APIs a release serves. It knows no GitOps tool.

pub mod apis;
mod identity;
mod marker;
mod placeholder;
pub mod spelling;
mod workload;

pub use identity::{Identity, ObjectId, group_of, is_crd};
pub use marker::{annotation, has_marker, label};
pub use placeholder::{any_text, holds_placeholder, is_placeholder_in, placeholder};
pub use workload::pod_template_fields;
