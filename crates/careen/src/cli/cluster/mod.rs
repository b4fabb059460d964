//! What the commands on a Flux repository share: flags, their defaults, and the run itself.

#[cfg(feature = "sops")]
mod age_keys;
mod baseline;
mod defaults;
mod failures;
mod flags;
mod kinds;
mod run;
mod shard;
mod spellings;
mod unmatched;
mod unused_sources;

pub(super) use self::baseline::forget as forget_baseline;
pub(super) use self::defaults::{Stop, VERBS, parse};
pub(super) use self::failures::with_hint;
pub(super) use self::flags::{ClusterFlags, Subject};
pub(super) use self::kinds::{CRD, KindFlags};
pub(super) use self::run::{Built, Compared, Kept, Run};
pub(super) use self::shard::ShardFlag;
