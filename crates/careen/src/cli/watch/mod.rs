//! `diff --watch`: the whole command again, whenever something that it reads changes.
//!
//! Flags, careen.toml and files are read anew for each draw, so it prints what a new run would. The fetched
//! sources, the base's commit and the library's caches are kept, and all else is freed.

mod inputs;
mod watcher;

use std::io::{ErrorKind, IsTerminal};

use careen::{Caches, Config, Options, Project};

use self::inputs::Inputs;
use self::watcher::Watcher;
use super::cluster::Session;
use super::diff::DiffCommand;
use super::fetching::Network;
use super::output::{self, Failure, Written};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J\x1b[3J";

/// What each draw takes over from the last.
struct Kept {
    caches: Caches,
    /// The configuration that `network` has its mirrors from.
    config: Option<Config>,
    /// It asks about each source once, so a save waits for no server.
    network: Option<Network>,
}

/// One draw, ready to run.
struct Draw {
    command: DiffCommand,
    project: Project,
}

/// Runs until it is interrupted, or until nothing reads its output.
pub(super) fn watch(command: DiffCommand, session: &mut Session) -> Result<(), Failure> {
    let caches = Caches::with_fixed_seed_and_clock(command.cluster.render_cache_bytes());
    let mut kept = Kept { caches, config: None, network: None };
    let first = kept.prepare(command, session)?;
    let mut watcher = Watcher::new(first.inputs())?;
    let mut shown = draw(Ok(first));
    let mut is_news = true;
    loop {
        if is_news && !show(&shown)? {
            return Ok(());
        }
        return_free_memory();
        let Some(changes) = watcher.wait(&shown)? else { return Ok(()) };
        if changes.moves_references {
            session.forget_baseline();
        }
        let next = super::diff_command_again(session).and_then(|command| kept.prepare(command, session));
        watcher.follow(next.as_ref().ok().map(Draw::inputs), &changes)?;
        return_free_memory();
        let drawn = draw(next);
        // Output can come back through a pipe as an edit of some file. Silence ends that cycle.
        is_news = changes.has_save || drawn != shown;
        shown = drawn;
    }
}

impl Kept {
    fn prepare(&mut self, command: DiffCommand, session: &mut Session) -> Result<Draw, Failure> {
        let flags = &command.cluster;
        let options = command.options_without_network(session)?;
        if self.config != options.config {
            self.config.clone_from(&options.config);
            self.network = None;
        }
        let network = self.network.get_or_insert_with(|| flags.network(&options));
        let options = Options { caches: Some(self.caches.clone()), skips_freeing: false, ..options };
        let project = Project::open(&flags.path, flags.with_network(options, network))?;
        Ok(Draw { command, project })
    }
}

impl Draw {
    fn inputs(&self) -> Inputs {
        Inputs::of(&self.command.cluster, &self.project)
    }

    fn run(self) -> Result<(), Failure> {
        let diffed = self.project.diff(&self.command.diff_options())?;
        self.command.print(&diffed)
    }
}

/// The heap would keep it for a while, and the next step may need pages of other sizes.
fn return_free_memory() {
    mimalloc::collect(true);
}

fn draw(prepared: Result<Draw, Failure>) -> Vec<Written> {
    output::held_back(|| {
        if let Err(failure) = prepared.and_then(Draw::run) {
            failure.print();
        }
    })
}

/// Prints what was drawn. False if the reader has gone.
fn show(drawn: &[Written]) -> Result<bool, Failure> {
    let clear = std::io::stdout().is_terminal().then(|| Written::Data(CLEAR_SCREEN.to_vec()));
    for piece in clear.iter().chain(drawn) {
        match piece.release() {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(false),
            Err(error) => return Err(Failure::new(format_args!("cannot write the result: {error}"))),
        }
    }
    Ok(true)
}
