//! Renders a GitOps repository, and predicts what a cluster does with its objects. It knows no GitOps tool:
//! a [front end](front_end) says where a repository starts, what each object renders, and how that is applied.
//!
//! | Module | Its job |
//! |---|---|
//! | [`front_end`] | What a tool must supply: entries, plans, jobs and rules of applying |
//! | `schedule` | Renders producers in rounds, until nothing changes |
//! | `caches` | Keeps renders, charts and templates for later runs |
//! | [`sources`] | Opens the files that a job names, and records what it reads |
//! | [`steps`] | Runs Helm and Kustomize, for any front end's jobs |
//! | [`secrets`], [`sops`] | Follows secret text, and stands in for what is encrypted |
//! | [`apply`] | Applies the rendered objects to a model of the cluster |
//!
//! This crate opens no connection: the caller hands in a resolver.

#![warn(missing_docs, clippy::needless_for_each, clippy::match_bool)]

pub mod apply;
mod caches;
mod cancel;
mod error;
pub mod front_end;
pub mod objects;
mod renderer;
mod repository;
mod schedule;
pub mod secrets;
mod settings;
mod shard;
pub mod sops;
pub mod sources;
pub mod steps;
mod versions;

pub use apply::{
    Address, Effect, Fate, Installation, Loss, Note, Plan, Problem, ProblemKind, Reason, Reinstall, Scopes,
    Status, Unready, Verdict, Version,
};
pub use caches::{Caches, Reused};
pub use cancel::Cancel;
pub use careen_kustomize::Location;
pub use error::{Cause, Failure, PlanError, ToolError, Warning};
pub use objects::{
    ChartVersion, Key, Metadata, Object, Output, Remark, RemarkKind, Resource, ResourceKind, Resources,
    SourceSummary, read_objects,
};
pub use renderer::Renderer;
pub use repository::{Repository, StandIn};
pub use schedule::{
    Alteration, Build, Comparison, Depth, EditedFile, Producer, Reach, ReadFile, Replay, Settled, State,
    Survey,
};
pub use secrets::{ObjectMask, Secrets};
pub use settings::{Capabilities, ChartSettings, Selection, Settings};
pub use shard::Shard;
#[cfg(feature = "sops")]
pub use sops::AgeKeys;
pub use sources::{History, Verification};
pub use steps::helm::{ReleaseInputs, ReleaseSummary, ValuesSource};
pub use versions::{BaseVersions, UsedVersion, VersionOrigin};
