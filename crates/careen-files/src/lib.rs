//! Read-only, confined trees of files, and records of what was read from them.

mod address;
mod archive;
mod credentials;
mod digest;
mod disk;
mod edited;
pub mod git;
mod host;
mod ignore;
mod links;
mod memo;
mod memory;
mod overlay;
mod record;
pub mod source;
mod store;
mod tree;

pub use address::Address;
pub use archive::{ArchiveLimits, unpack};
pub use credentials::without_credentials;
pub use digest::digest_of;
pub use disk::Disk;
pub use edited::Edited;
pub use host::{Host, canonical, host_path};
pub use ignore::{IgnoreScope, Ignoring};
pub use links::FollowingLinks;
pub use memo::Memo;
pub use memory::Memory;
pub use overlay::{Overlay, inside};
pub use record::{Question, Recorded};
pub use store::Store;
pub use tree::{Contents, Entry, Error, Files, Kind, Link, Submodule};
