//! Each check prints a line for each thing that held, and fails at the first that does not.

mod artifacts;
mod cache;
mod certificates;
mod commands;
mod fleet;
mod signatures;
mod sources;

pub use self::cache::check as cache;
pub use self::certificates::check as certificates;
pub use self::commands::check as commands;
pub use self::fleet::check as fleet;
pub use self::signatures::check as signatures;
pub use self::sources::check as sources;
use crate::Result;

fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise().into()) }
}

fn ensure_same(what: &str, expected: &str, got: &str) -> Result<()> {
    ensure(expected == got, || {
        let first = expected.lines().zip(got.lines()).find(|(expected, got)| expected != got);
        format!(
            "{what} differs: {} lines for {}, first at {first:?}",
            got.lines().count(),
            expected.lines().count()
        )
    })
}
