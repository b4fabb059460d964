//! The tasks about Kubernetes itself: its schemas, and a real API server.

mod additions;
mod corpus;
mod dry_run;
mod faults;
mod go_types;
mod judges;
mod places;
mod record;
mod server;
mod stored;
mod table;

pub(crate) use self::dry_run::DryRun;
pub(crate) use self::record::Recorder;
pub(crate) use self::table::SchemaTable;
