//! The limits on what careen will do for one input. All but three count work, not time or
//! memory, so a result is the same on every machine.
//!
//! There is one table for the process, so that code as deep as the YAML reader needs no options.
//! It can be changed once, with [`install`], and that should come before any work: results that were shared
//! earlier are not made again.
//!
//! ```
//! use careen_limits::{Limit, Setting};
//!
//! assert!(Limit::ChartFileBytes.admit(6 << 20).is_err());
//! let larger: Setting = "chart-file-bytes=8MiB".parse()?;
//! careen_limits::install([larger])?;
//! assert!(Limit::ChartFileBytes.admit(6 << 20).is_ok());
//! assert!(careen_limits::install([larger]).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod setting;
mod table;

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub use setting::{BadSetting, Setting};
pub use table::Limit;
use table::ROWS;

struct Row {
    limit: Limit,
    name: &'static str,
    unit: Unit,
    default: usize,
    what: &'static str,
}

#[derive(PartialEq)]
enum Unit {
    Bytes,
    Count,
}

static VALUES: [AtomicUsize; ROWS.len()] = {
    let mut values = [const { AtomicUsize::new(0) }; ROWS.len()];
    let mut index = 0;
    while index < ROWS.len() {
        values[index] = AtomicUsize::new(ROWS[index].default);
        index += 1;
    }
    values
};

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Changes these limits for the whole process. Only the first call can, and any other changes nothing.
pub fn install(settings: impl IntoIterator<Item = Setting>) -> Result<(), AlreadyInstalled> {
    if IS_INSTALLED.swap(true, Ordering::Relaxed) {
        return Err(AlreadyInstalled);
    }
    for Setting { limit, most } in settings {
        VALUES[limit as usize].store(most, Ordering::Relaxed);
    }
    Ok(())
}

/// The error of a second call of [`install`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AlreadyInstalled;

impl fmt::Display for AlreadyInstalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the limits hold for the whole process, and have been set already")
    }
}

impl std::error::Error for AlreadyInstalled {}

impl Limit {
    pub fn all() -> impl Iterator<Item = Self> {
        ROWS.iter().map(|row| row.limit)
    }

    /// What `--limit` calls it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The most that is admitted.
    #[inline]
    pub fn get(self) -> usize {
        VALUES[self as usize].load(Ordering::Relaxed)
    }

    /// [`install`] for one limit.
    pub fn set(self, most: usize) -> Result<(), AlreadyInstalled> {
        install([Setting { limit: self, most }])
    }

    #[inline]
    pub fn admit(self, amount: usize) -> Result<(), Exceeded> {
        if amount > self.get() { Err(self.exceeded()) } else { Ok(()) }
    }

    #[cold]
    pub fn exceeded(self) -> Exceeded {
        Exceeded { limit: self, most: self.get() }
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

/// The size for a stack on which `usual` bytes are enough under the default limits.
pub fn stack_bytes(usual: usize) -> usize {
    use Limit::*;
    // A level of the others takes a few times the room of a level of YAML.
    let others =
        [PathSteps, PatternNesting, SubchartNesting, SchemaNesting, KustomizeNesting, IncludedSources];
    let levels = others.iter().map(|limit| limit.get().saturating_mul(8)).fold(Nesting.get(), usize::max);
    usual.saturating_mul(levels.div_ceil(Nesting.row().default).max(1))
}

/// A refusal. Its message names the limit, and how to raise it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exceeded {
    pub limit: Limit,
    pub most: usize,
}

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Row { name, unit, what, .. }, most) = (self.limit.row(), self.most);
        f.write_str("exceeded the limit of ")?;
        match unit {
            Unit::Bytes if most.is_multiple_of(1 << 20) => write!(f, "{} MiB", most >> 20)?,
            Unit::Bytes => write!(f, "{most} bytes")?,
            Unit::Count => write!(f, "{most}")?,
        }
        write!(f, " {what} (`--limit {name}=N` raises it)")
    }
}

impl std::error::Error for Exceeded {}
