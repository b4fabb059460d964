//! Argo CD as a front end of `careen-cluster`: where its repositories start, what an Application and an
//! ApplicationSet render, and how its controllers sync that.
//!
//! | Module | Its job |
//! |---|---|
//! | `roots` | Finds and renders what a person applies to start an installation |
//! | `front_end` | Hands all of this to the scheduler |
//! | `installation` | Reads what one Argo CD knows: its version, settings, clusters, repositories and projects |
//! | `spec` | Reads an Application's spec as Argo CD's types do |
//! | `definitions` | Has the schemas of Argo CD's own kinds |
//! | `application` | Renders an Application's sources, and marks their objects |
//! | `set` | Expands an ApplicationSet |
//! | `sync` | Says how the controllers sync, prune and delete |
//! | `tracing` | Tells `explain` which fields of a spec can come out in an object |

#![warn(missing_docs, clippy::needless_for_each, clippy::match_bool)]

mod application;
mod definitions;
mod front_end;
mod installation;
pub mod kind;
mod patterns;
mod roots;
mod set;
mod spec;
mod sync;
mod tracing;

pub use front_end::{Argo, Plugin};
pub use installation::ArgoVersion;
pub use roots::{Discovery, FoundInstallation, Root, Search};
pub use spec::SourceType;
