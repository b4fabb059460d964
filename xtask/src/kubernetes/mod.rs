//! The tasks that ask a real Kubernetes API server.

mod corpus;
mod dry_run;
mod faults;
mod go_types;
mod server;
mod table;

pub(crate) use self::dry_run::DryRun;
pub(crate) use self::table::SchemaTable;
