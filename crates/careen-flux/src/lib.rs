//! Flux as a front end of `careen-cluster`: where a Flux repository starts, what each of its kinds renders, and
//! how its controllers apply that.
//!
//! | Module | Its job |
//! |---|---|
//! | `entries` | Finds the folders that clusters sync from |
//! | `front_end` | Hands all of this to the scheduler |
//! | `controllers` | Reads the cluster's Flux version and flags |
//! | `kinds` | Makes a job of each kind of producer |
//! | `source` | Finds the files of each kind of source |
//! | `apply` | Says how each controller applies, prunes and fails |
//! | `embed` | Renders one producer that a caller holds, with no repository |

#![warn(missing_docs, clippy::needless_for_each, clippy::match_bool)]

mod apply;
mod controllers;
mod decrypt;
mod definitions;
mod depends_on;
pub mod embed;
mod entries;
mod expressions;
mod front_end;
mod kind;
mod kinds;
mod orphans;
mod planner;
mod resource;
mod source;
mod substitute;
mod target;

pub use controllers::FluxVersion;
pub use embed::Renderer;
pub use entries::{Ambiguous, Survey};
pub use front_end::Flux;
pub use kind::Kind;
pub use resource::origin_labels;
pub use substitute::{SubstitutionError, SubstitutionFailure, UnsetVariable, Variables};
