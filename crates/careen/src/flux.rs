//! Flux repositories: rendering one, comparing two states of it, and rendering one object on its own.

#[cfg(feature = "sops")]
pub use careen_cluster::AgeKeys;
pub use careen_cluster::{
    Address, Alteration, Build, Cancel, Capabilities, Cause, ChartSettings, Comparison, Depth, EditedFile,
    Effect, Failure, Fate, History, Installation, Key, Location, Loss, Metadata, Object, ObjectMask, Output,
    Plan, PlanError, Problem, ProblemKind, Producer, ReadFile, Reason, Reinstall, ReleaseInputs,
    ReleaseSummary, Remark, RemarkKind, Replay, Repository, ResourceKind, Scopes, Secrets, Selection,
    Settings, Settled, Shard, StandIn, State, Status, ToolError, Unready, ValuesSource, Verdict,
    Verification, Version, Warning, read_objects,
};
pub use careen_flux::embed::{LocatedChart, Prepared, Renderer, Resource, Resources};
pub use careen_flux::{
    Ambiguous, Flux, FluxVersion, Kind, SubstitutionError, SubstitutionFailure, Survey, UnsetVariable,
    Variables, origin_labels,
};
