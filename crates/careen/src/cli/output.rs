//! Data goes to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Component, Path};
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::hints;

const PIPE_BYTES: usize = 64 << 10;

/// What has been printed during [`held_back`].
static HELD: Mutex<Option<Vec<Written>>> = Mutex::new(None);

/// Why a command failed, ready to print.
#[derive(Debug)]
pub(crate) struct Failure {
    text: String,
    status: u8,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::formatted(format!("error: {message}"))
    }

    /// Text that has its own `error:` headings, and perhaps colours.
    pub(crate) fn formatted(text: String) -> Self {
        Self { text, status: 1 }
    }

    /// An exit status that says all by itself.
    pub(crate) fn silent(status: u8) -> Self {
        Self { text: String::new(), status }
    }

    pub(crate) fn with_hint(self, hint: &str) -> Self {
        Self { text: format!("{}\nhint: {hint}", self.text), ..self }
    }

    pub(crate) fn print(&self) {
        if !self.text.is_empty() {
            diagnose(&self.text);
        }
    }

    pub(crate) fn exit(self) -> ExitCode {
        self.print();
        self.status.into()
    }
}

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: &dyn std::error::Error = &error;
        let mut text = String::new();
        for warning in error.downcast_ref().map(careen::Error::warnings).unwrap_or_default() {
            text += &format!("warning: {}\n", describe(warning));
        }
        let failure = Self::formatted(format!("{text}error: {error}"));
        match hints::for_error(error) {
            Some(hint) => failure.with_hint(&hint),
            None => failure,
        }
    }
}

/// Prints a command's data. A reader that has gone away is no failure.
pub(crate) fn print(data: &[u8]) -> Result<(), Failure> {
    print_pieces(&[data])
}

/// [`print`] for data that is not worth joining first.
pub(crate) fn print_pieces(pieces: &[impl AsRef<[u8]>]) -> Result<(), Failure> {
    if let Some(held) = &mut *held() {
        held.extend(pieces.iter().map(|piece| Written::Data(piece.as_ref().to_vec())));
        return Ok(());
    }
    let mut stdout = BufWriter::with_capacity(PIPE_BYTES, std::io::stdout().lock());
    let mut write = || {
        for piece in pieces {
            stdout.write_all(piece.as_ref())?;
        }
        stdout.flush()
    };
    match write() {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Replaces `file` in one step, so that no reader sees part of it. A device or pipe is written as it is.
pub(crate) fn write_atomically(file: &Path, data: &[u8]) -> Result<(), Failure> {
    let replace = || {
        // These lead to whatever the caller opened, which may be a file that holds more.
        if ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| file.starts_with(start)) {
            return std::fs::OpenOptions::new().append(true).open(file)?.write_all(data);
        }
        let file = &std::fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
        let existing = file.metadata().ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return std::fs::write(file, data);
        }
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut draft = tempfile::Builder::new().make_in(file.parent().unwrap_or(file), create)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(data)?;
        draft.persist(file).map(drop).map_err(|failed| failed.error)
    };
    replace().map_err(|error| Failure::new(format_args!("cannot write {}: {error}", file.display())))
}

/// Writes a file whose name the input chose. `folder` may hold a stranger's links, so none is followed.
pub(crate) fn write_inside(folder: &Path, name: &Path, data: &[u8]) -> Result<(), Failure> {
    let refusal = |reason: &dyn Display| {
        Failure::new(format_args!("cannot write {} in {}: {reason}", name.display(), folder.display()))
    };
    let mut file = folder.to_owned();
    for step in name.components().filter(|step| *step != Component::CurDir) {
        file.push(step);
        if !matches!(step, Component::Normal(_)) || file.is_symlink() {
            return Err(refusal(&"the path has a link or a step that leads out of the folder"));
        }
    }
    std::fs::create_dir_all(file.parent().unwrap_or(folder)).map_err(|error| refusal(&error))?;
    write_atomically(&file, data)
}

pub(crate) fn warn(message: impl Display) {
    diagnose(format_args!("warning: {message}"));
}

/// Prints the library's warnings.
pub(crate) fn warn_of(warnings: &[careen::Warning]) {
    for warning in warnings {
        if matches!(warning, careen::Warning::Roots(_)) {
            diagnose(format_args!("note: {warning}"));
        } else {
            warn(describe(warning));
        }
    }
}

fn describe(warning: &careen::Warning) -> String {
    match hints::for_warning(warning) {
        Some(hint) => format!("{warning}\nhint: {hint}"),
        None => warning.to_string(),
    }
}

pub(crate) fn diagnose(message: impl Display) {
    let text = message.to_string();
    if let Some(held) = &mut *held() {
        return held.push(Written::Diagnostic(text));
    }
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// A piece of output that has not gone to its stream yet.
#[derive(PartialEq)]
pub(crate) enum Written {
    Data(Vec<u8>),
    Diagnostic(String),
}

impl Written {
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Data(data) => data,
            Self::Diagnostic(text) => text.as_bytes(),
        }
    }

    pub(crate) fn release(&self) -> std::io::Result<()> {
        match self {
            Self::Data(data) => std::io::stdout().write_all(data).and_then(|()| std::io::stdout().flush()),
            Self::Diagnostic(text) => writeln!(anstream::stderr(), "{text}"),
        }
    }
}

/// Gives what `work` prints, in order, in place of printing it.
pub(crate) fn held_back(work: impl FnOnce()) -> Vec<Written> {
    *held() = Some(Vec::new());
    work();
    held().take().unwrap_or_default()
}

fn held() -> MutexGuard<'static, Option<Vec<Written>>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}
