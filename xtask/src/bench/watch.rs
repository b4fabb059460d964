//! Times `diff --watch`, from a save to the redraw that shows it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::measure::median;
use super::workloads::{EDITED_VALUE, Watched};
use crate::Result;

const SAVES: usize = 15;

/// The median, in milliseconds. `diff` is the command that is watched.
pub(super) fn save_to_redraw_ms(mut diff: Command, watched: &Watched) -> Result<f64> {
    let text = std::fs::read_to_string(&watched.file)?;
    let mut careen = diff.arg("--watch").stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut lines = BufReader::new(careen.stdout.take().ok_or("there is no output")?).lines();
    let mut wait_for = |value: &str| -> Result<()> {
        while !lines.next().ok_or("the watch has ended")??.contains(value) {}
        Ok(())
    };
    wait_for(EDITED_VALUE)?;
    let mut samples = Vec::new();
    for save in 0..SAVES {
        // A person does not save while the last draw is being tidied away.
        std::thread::sleep(Duration::from_millis(300));
        let value = format!("Zone/{save:03}");
        let started = Instant::now();
        std::fs::write(&watched.file, text.replace(EDITED_VALUE, &value))?;
        wait_for(&value)?;
        samples.push(started.elapsed().as_secs_f64() * 1e3);
    }
    careen.kill()?;
    careen.wait()?;
    std::fs::write(&watched.file, text)?;
    Ok(median(samples))
}
