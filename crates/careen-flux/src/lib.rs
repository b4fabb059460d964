//! Renders a Flux repository to the objects that its controllers would apply.
//!
//! Objects come only from rendered output: the entry folder is built as Flux would build it, and
//! each render yields the next Kustomizations, releases, sources, ConfigMaps and Secrets. `settle`
//! repeats that until nothing changes, `kinds` has the rules of each controller, and `source` finds
//! their files. `apply` predicts what the cluster does with the objects. This crate opens no connection: the caller hands in a resolver.

mod apis;
mod apply;
mod controllers;
mod definitions;
mod entries;
mod error;
mod expressions;
mod key;
mod kinds;
mod metadata;
mod object;
mod outcome;
mod output;
mod plan;
mod promise;
mod remark;
mod render_cache;
mod renderer;
mod repository;
mod resource;
mod secrets;
mod settings;
mod settle;
mod shard;
mod single;
mod sops;
mod source;
mod substitute;
mod target;

pub use apply::{
    Address, Effect, Fate, Installation, Loss, Plan, Problem, ProblemKind, Reason, Reinstall, Scopes, Status,
    Unready, Verdict, Version,
};
pub use careen_kube::apis::{Availability, availability};
pub use careen_kube::{holds_placeholder, is_placeholder_in};
pub use careen_kustomize::Location;
pub use controllers::FluxVersion;
pub use entries::{Ambiguous, Survey};
pub use error::{Cause, Failure, Unmet, UnsetVariable, Warning};
pub use key::{Key, Kind};
pub use kinds::release::{ReleaseInputs, ReleaseSummary, ValuesSource};
pub use metadata::Metadata;
pub use object::{Object, read_objects};
pub use output::Output;
pub use remark::{Remark, RemarkKind};
pub use renderer::{Handover, Renderer};
pub use repository::{Repository, StandIn};
pub use resource::{Resource, Resources};
pub use secrets::{ObjectMask, Secrets};
pub use settings::{Capabilities, ChartSettings, Selection, Settings};
pub use settle::{
    Alteration, Build, Comparison, Depth, EditedFile, Producer, ReadFile, Replay, Settled, State,
};
pub use shard::Shard;
pub use single::{Cancel, LocatedChart, Prepared};
#[cfg(feature = "sops")]
pub use sops::AgeKeys;
pub use source::{History, Verification};
pub use substitute::{SubstitutionError, Variables};
