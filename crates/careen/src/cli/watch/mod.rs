//! `diff --watch`: the whole command again, whenever something that it reads changes.
//!
//! Flags, careen.toml and files are read anew for each draw, so it prints what a new run would. Only the
//! fetched sources and the base's commit are kept, and all else is freed.

mod inputs;
mod watcher;

use std::io::{ErrorKind, IsTerminal};

use self::inputs::Inputs;
use self::watcher::Watcher;
use super::cluster::{Kept, Run, forget_baseline};
use super::diff::DiffCommand;
use super::output::{self, Failure, Written};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J\x1b[3J";

/// Runs until it is interrupted, or until nothing reads its output.
pub(super) fn watch(command: DiffCommand) -> Result<(), Failure> {
    let run = command.start(None)?;
    let mut kept = run.kept();
    let mut watcher = Watcher::new(Inputs::of(&command.cluster, &run))?;
    let mut shown = draw(Ok((command, run)));
    let mut is_news = true;
    loop {
        if is_news && !show(&shown)? {
            return Ok(());
        }
        return_free_memory();
        let Some(changes) = watcher.wait(&shown)? else { return Ok(()) };
        if changes.moves_references {
            forget_baseline();
        }
        let started = start_again(&kept);
        if let Ok((_, run)) = &started {
            kept = run.kept();
        }
        watcher.follow(
            started.as_ref().ok().map(|(command, run)| Inputs::of(&command.cluster, run)),
            &changes,
        )?;
        return_free_memory();
        let drawn = draw(started);
        // Output can come back through a pipe as an edit of some file. Silence ends that circle.
        is_news = changes.has_save || drawn != shown;
        shown = drawn;
    }
}

/// The heap would keep it for a while, and the next step may need pages of other sizes.
fn return_free_memory() {
    mimalloc::collect(true);
}

fn start_again(kept: &Kept) -> Result<(DiffCommand, Run), Failure> {
    let command = super::diff_command_again()?;
    let run = command.start(Some(kept))?;
    Ok((command, run))
}

fn draw(started: Result<(DiffCommand, Run), Failure>) -> Vec<Written> {
    output::held_back(|| {
        let outcome = started.and_then(|(command, run)| {
            let outcome = command.once(&run);
            run.free();
            outcome
        });
        outcome.unwrap_or_else(|failure| _ = failure.exit());
    })
}

/// False if the reader has gone.
fn show(drawn: &[Written]) -> Result<bool, Failure> {
    let clear = std::io::stdout().is_terminal().then(|| Written::Data(CLEAR_SCREEN.to_vec()));
    match clear.iter().chain(drawn).try_for_each(Written::release) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Failure::new(format_args!("cannot write the result: {error}"))),
    }
}
