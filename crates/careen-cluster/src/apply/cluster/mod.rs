//! The objects of the simulated cluster, and what the server does with a write or a delete.

mod address;
pub(crate) mod checks;
mod fields;
mod item;
mod judge;
mod live;
mod write;

pub use self::address::{Address, Scopes};
pub use self::fields::FieldStep;
pub use self::item::{Item, Sending};
pub use self::judge::Sender;
pub use self::live::{Live, LiveObject};
