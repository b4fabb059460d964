//! What the controllers and the API server do with rendered objects.
//!
//! A [`Simulation`](simulation::Simulation) holds a cluster and lets each producer reconcile until
//! nothing changes. A test starts it on an empty cluster. A plan starts it on the base, and then moves
//! the repository to the head.
//!
//! | Folder | What it has |
//! |---|---|
//! | `cluster` | The objects, and what the server does with a write or a delete |
//! | `controllers` | How each controller waits, applies, prunes, forces and runs hooks. Only they read markers |
//! | `result` | Verdicts and effects, which are read off the finished simulation |
//!
//! The authority is a recording of the real controllers, Flux 2.9 on Kubernetes 1.34.

mod agenda;
mod assumptions;
mod cluster;
mod controllers;
mod merge;
mod result;
mod side;
mod simulation;

pub use self::cluster::{Address, Scopes};
pub(crate) use self::controllers::markers;
pub(crate) use self::merge::{Wants, predict};
pub use self::result::{
    Effect, Fate, Installation, Loss, Plan, Problem, ProblemKind, Reason, Reinstall, Status, Unready,
    Verdict, Version,
};
pub(crate) use self::side::Side;
