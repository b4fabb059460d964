//! What one evaluation has used, and whether it may go on.

use std::time::{Duration, Instant};

use careen_limits::{Exceeded, Limit};

/// Asking the system takes microseconds, and little can be allocated in this time.
const BETWEEN_MEASUREMENTS: Duration = Duration::from_millis(2);

/// Steps refuse a runaway program in the same way on every machine. The clock and the size of the process
/// stand behind them, since what a step costs inside the evaluator cannot be seen from outside.
pub(crate) struct Budget {
    steps: usize,
    started: Instant,
    measured: Instant,
    /// The least memory that the process has held during this evaluation.
    least_bytes: usize,
}

impl Budget {
    pub(crate) fn new() -> Self {
        let now = Instant::now();
        Self { steps: 0, started: now, measured: now, least_bytes: usize::MAX }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Exceeded> {
        self.steps = self.steps.saturating_add(steps);
        Limit::JsonnetSteps.admit(self.steps)?;

        let now = Instant::now();
        if now - self.measured < BETWEEN_MEASUREMENTS {
            return Ok(());
        }
        self.measured = now;
        if (now - self.started).as_secs() >= Limit::JsonnetSeconds.get() as u64 {
            return Err(Limit::JsonnetSeconds.exceeded());
        }
        let Some(memory) = memory_stats::memory_stats() else { return Ok(()) };
        self.least_bytes = self.least_bytes.min(memory.physical_mem);
        Limit::JsonnetBytes.admit(memory.physical_mem - self.least_bytes)
    }
}
