//! Waits until the inputs change.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::inputs::{Changes, Inputs};
use crate::cli::output::{Failure, Written};

/// An editor's save is several events, and a checkout is many.
const QUIET: Duration = Duration::from_millis(40);
/// A file that is written all the time must not put the draw off for ever.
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
    /// It watches for as long as it lives.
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

    /// `None` once nothing reads the output.
    pub(super) fn wait(&self, shown: &[Written]) -> Result<Option<Changes>, Failure> {
        let (judge, mut changes) = (self.inputs.judge(shown), Changes::default());
        let (mut first_change, mut deadline) = (None, None::<Instant>);
        loop {
            let signal = match deadline.map(|deadline| deadline.checked_duration_since(Instant::now())) {
                None => self.signals.recv()?,
                Some(left) => match left.and_then(|left| self.signals.recv_timeout(left).ok()) {
                    Some(signal) => signal,
                    None => return Ok(Some(changes)),
                },
            };
            let Signal::Changed(event) = signal else { return Ok(None) };
            let mut matters = false;
            match event {
                Ok(event) if event.kind.is_access() => {}
                Ok(event) if !event.need_rescan() => {
                    event.paths.iter().for_each(|path| matters |= judge.note(path, &mut changes));
                }
                // Events were lost, so anything may have changed.
                _ => (matters, changes.moves_references, changes.moves_folders) = (true, true, true),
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
    let mut system = RecommendedWatcher::new(move |event| _ = sender.send(Signal::Changed(event)), config)?;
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

/// A draw may print nothing to standard output, so a failed write would not tell in time.
#[cfg(unix)]
fn signal_when_reader_goes(sender: Sender<Signal>) -> std::io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let wait = move || {
        let stdout = std::io::stdout();
        // These two are reported without being asked for.
        let (mut asked, gone) = ([PollFd::new(&stdout, PollFlags::empty())], PollFlags::ERR | PollFlags::HUP);
        if rustix::io::retry_on_intr(|| poll(&mut asked, None)).is_ok() && asked[0].revents().intersects(gone)
        {
            let _ = sender.send(Signal::ReaderGone);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}
