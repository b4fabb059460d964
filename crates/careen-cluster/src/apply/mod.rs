//! What the controllers and the API server do with rendered objects.
//!
//! A [`Simulation`] holds a cluster and lets each producer reconcile until nothing changes. A test starts it
//! on an empty cluster. A plan starts it on the base, and then moves the repository to the head. What a
//! controller does in its turn is for the front end's [`ApplyRules`] to say.
//!
//! | Folder | What it has |
//! |---|---|
//! | `cluster` | The objects, and what the server does with a write or a delete |
//! | [`helm`] | What Helm does with a release, whichever controller runs it |
//! | `result` | Verdicts and effects, which are read off the finished simulation |

mod agenda;
mod assumptions;
mod cluster;
pub mod helm;
mod merge;
mod result;
mod rules;
mod side;
mod simulation;

pub use self::assumptions::Lack;
pub(crate) use self::cluster::checks::Checks;
pub use self::cluster::{Address, FieldStep, Item, Live, LiveObject, Scopes, Sender, Sending};
pub use self::merge::{Wants, predict};
pub use self::result::{
    Effect, Fate, Installation, Loss, Note, Plan, Problem, ProblemKind, Reason, Reinstall, Status, Unready,
    Verdict, Version, has_failure, install,
};
pub use self::rules::{ApplyRules, Prepared, Stop};
pub use self::side::{Consulted, Root, Side};
pub use self::simulation::{Inventory, LiveProducer, Order, Phase, Simulation};
