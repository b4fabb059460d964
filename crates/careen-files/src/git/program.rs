//! Runs git, for a bounded time and with bounded output: a server can trickle, and a tree can hold itself
//! a billion times.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use careen_limits::{Exceeded, Limit};

static RUNNING: Mutex<Vec<Weak<Running>>> = Mutex::new(Vec::new());
static IS_OFFLINE: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    NotRun(String),
    /// What git printed.
    #[error("{0}")]
    Failed(String),
    #[error("git {0}")]
    Limit(#[from] Exceeded),
}

/// The variables under which neither git, nor ssh, nor Git Credential Manager asks the user anything.
pub const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    // When it is empty, git looks for no other program to ask with.
    ("GIT_ASKPASS", ""),
    // ssh puts its questions to this program, which gives no answer.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
];

/// The variables under which git fetches nothing. An older git knows only the second.
pub(super) const NO_FETCHING: [(&str, &str); 2] =
    [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")];

/// git in `repository`, whatever repository the environment names, and with no prompts.
pub fn command(repository: &Path) -> Command {
    let mut git = Command::new("git");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
        git.env_remove(variable);
    }
    git.arg("-C").arg(repository).envs(NO_PROMPTS).stdin(Stdio::null());
    if IS_OFFLINE.load(Ordering::Relaxed) {
        git.envs(NO_FETCHING);
    }
    git
}

/// From now on git opens no connection. In a partial clone it would, for each object that it lacks.
pub fn stay_offline() {
    IS_OFFLINE.store(true, Ordering::Relaxed);
}

/// Runs git to its end, and gives its standard output.
pub fn run(git: &mut Command) -> Result<Vec<u8>, Error> {
    let not_run = |error: io::Error| Error::NotRun(error.to_string());
    let mut child = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(not_run)?;
    let pipes = [drain(child.stdout.take()), drain(child.stderr.take())];
    let running = Running::new(child);

    let (started, allowed) = (Instant::now(), Duration::from_secs(Limit::FetchSeconds.get() as u64));
    let collect = |pipe: io::Result<Drained>| -> Result<Vec<u8>, Error> {
        let read = pipe.map_err(not_run)?.recv_timeout(allowed.saturating_sub(started.elapsed()));
        let bytes = read.map_err(|_| Limit::FetchSeconds.exceeded())?.map_err(not_run)?;
        Ok(Limit::FileBytes.admit(bytes.len()).map(|()| bytes)?)
    };
    let [output, complaint] = pipes;
    let (output, complaint) = (collect(output)?, collect(complaint)?);
    let status = lock(&running.0).wait().map_err(not_run)?;
    if status.success() {
        Ok(output)
    } else {
        Err(Error::Failed(String::from_utf8_lossy(&complaint).trim().to_owned()))
    }
}

/// Ends each git that [`run`] is waiting for. It is for a process that is about to end.
pub fn stop_all() {
    lock(&RUNNING).iter().filter_map(Weak::upgrade).for_each(|running| running.stop());
}

type Drained = Receiver<io::Result<Vec<u8>>>;

/// The thread is never joined, since a helper of git's may keep the pipe open after git is ended.
fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Drained> {
    let (sender, receiver) = mpsc::channel();
    let mut pipe =
        pipe.ok_or(io::ErrorKind::BrokenPipe)?.take((Limit::FileBytes.get() as u64).saturating_add(1));
    let mut bytes = Vec::new();
    std::thread::Builder::new().spawn(move || sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes)))?;
    Ok(receiver)
}

struct Running(Mutex<Child>);

impl Running {
    fn new(child: Child) -> Arc<Self> {
        let (running, mut all) = (Arc::new(Self(child.into())), lock(&RUNNING));
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&running));
        running
    }

    fn stop(&self) {
        let mut child = lock(&self.0);
        let _ = child.kill().and_then(|()| child.wait());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
