//! Waits until the inputs change.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::inputs::{Changes, Inputs};
use crate::cli::output::{Failure, Written};

/// How long nothing must change before a draw. An editor's save is several events, and a checkout is many.
const QUIET: Duration = Duration::from_millis(8);
/// The longest that a draw waits. A file that is written all the time must not put the draw off for ever.
const PATIENCE: Duration = Duration::from_millis(500);

enum Signal {
    Changed(notify::Result<Event>),
    #[cfg_attr(not(unix), expect(dead_code))]
    ReaderGone,
}

pub(super) struct Watcher {
    inputs: Inputs,
    sender: Sender<Signal>,
    signals: Receiver<Signal>,
    /// The system's watches, which last for as long as it does.
    system: RecommendedWatcher,
}

impl Watcher {
    pub(super) fn new(inputs: Inputs) -> Result<Self, Failure> {
        let (sender, signals) = mpsc::channel();
        let system = subscribe(&inputs, sender.clone())?;
        #[cfg(unix)]
        signal_when_reader_goes(sender.clone())?;
        Ok(Self { inputs, sender, signals, system })
    }

    /// Takes in new folders. `inputs` are those of the next draw, unless it could not start.
    pub(super) fn follow(&mut self, inputs: Option<Inputs>, changes: &Changes) -> Result<(), Failure> {
        let other_inputs = inputs.filter(|inputs| *inputs != self.inputs);
        if changes.moves_folders || other_inputs.is_some() {
            self.inputs = other_inputs.unwrap_or_else(|| std::mem::take(&mut self.inputs));
            self.system = subscribe(&self.inputs, self.sender.clone())?;
        }
        Ok(())
    }

    fn signal_before(&self, deadline: Instant) -> Option<Signal> {
        self.signals.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
    }

    /// Waits for changes that matter. `None` once nothing reads the output.
    pub(super) fn wait(&self, shown: &[Written]) -> Result<Option<Changes>, Failure> {
        let judge = self.inputs.judge(shown);
        let mut changes = Changes::default();
        let mut first_change = None;
        let mut deadline: Option<Instant> = None;
        loop {
            let signal = match deadline {
                None => self.signals.recv()?,
                Some(deadline) => match self.signal_before(deadline) {
                    Some(signal) => signal,
                    None => return Ok(Some(changes)),
                },
            };
            let Signal::Changed(event) = signal else { return Ok(None) };
            let mut matters = false;
            match event {
                Ok(event) if event.kind.is_access() => {}
                Ok(event) if !event.need_rescan() => {
                    for path in &event.paths {
                        matters |= judge.note(path, &mut changes);
                    }
                }
                // Events were lost, so anything may have changed.
                _ => {
                    matters = true;
                    changes.moves_references = true;
                    changes.moves_folders = true;
                }
            }
            if matters {
                let now = Instant::now();
                deadline = Some((now + QUIET).min(*first_change.get_or_insert(now) + PATIENCE));
            }
        }
    }
}

fn subscribe(inputs: &Inputs, sender: Sender<Signal>) -> Result<RecommendedWatcher, Failure> {
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
    let mut system = RecommendedWatcher::new(move |event| drop(sender.send(Signal::Changed(event))), config)?;
    let mut watch = |folder: &Path, mode| match system.watch(folder, mode) {
        // What is gone or cannot be read is in no commit.
        Err(error) if folder.read_dir().is_ok() => {
            let failure = Failure::new(format_args!("cannot watch {}: {error}", folder.display()));
            Err(match error.kind {
                notify::ErrorKind::MaxFilesWatch => failure.with_hint("raise `fs.inotify.max_user_watches`"),
                _ => failure,
            })
        }
        _ => Ok(()),
    };
    // An editor may save by replacing the file, so it is the folder that is watched.
    for folder in inputs.files.iter().filter_map(|file| file.parent()) {
        watch(folder, RecursiveMode::NonRecursive)?;
    }
    for git in &inputs.git_folders {
        watch(git, RecursiveMode::NonRecursive)?;
        for part in ["refs", "reftable", "info"] {
            watch(&git.join(part), RecursiveMode::Recursive)?;
        }
    }
    for folder in &inputs.folders {
        // Linux needs a watch for each folder and has only so many, so the ignored ones get none.
        if cfg!(target_os = "linux") {
            folder.walk(|each| watch(each, RecursiveMode::NonRecursive))?;
        } else {
            watch(&folder.place, RecursiveMode::Recursive)?;
        }
    }
    Ok(system)
}

/// Tells of a closed pipe. A draw may print nothing to standard output, so a failed write would not tell in time.
#[cfg(unix)]
fn signal_when_reader_goes(sender: Sender<Signal>) -> std::io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let wait = move || {
        let stdout = std::io::stdout();
        // These two are reported without being asked for.
        let gone = PollFlags::ERR | PollFlags::HUP;
        let mut asked = [PollFd::new(&stdout, PollFlags::empty())];
        if rustix::io::retry_on_intr(|| poll(&mut asked, None)).is_ok() && asked[0].revents().intersects(gone)
        {
            let _ = sender.send(Signal::ReaderGone);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}
