//! What the commands on a project share: flags, their defaults, and how failures are printed.

#[cfg(feature = "sops")]
mod age_keys;
mod defaults;
mod failures;
mod flags;
mod kinds;
mod plain_flags;
mod session;
mod shard;
mod spellings;
mod subject;

pub(super) use self::defaults::{Stop, VERBS, parse};
pub(super) use self::failures::{check, with_hint};
pub(super) use self::flags::{ClusterFlags, kube_version};
pub(super) use self::kinds::{CRD, KindFlags, Usually};
pub(super) use self::session::{Session, WithoutBaseFlag};
pub(super) use self::shard::ShardFlag;
pub(super) use self::subject::Subject;
