//! Embeds careen as a server would: `server FOLDER` plans each of the last two commits of the git repository that
//! holds `FOLDER` with one set of caches, and then cancels a run.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;

use careen::report::diff::{Style, brief};
use careen::{Baseline, Caches, Cancel, DiffOptions, Diffed, Error, Options, Project};

/// One push, from `base` to `head`.
struct Request<'a> {
    folder: &'a Path,
    base: &'a str,
    head: &'a str,
    cancel: Cancel,
}

/// Answers one request. Nothing is checked out: both commits are read from git's objects.
fn plan(request: Request<'_>, caches: &Caches) -> Result<Diffed, Error> {
    let may_fetch = false;
    let options = Options {
        baseline: Some(Baseline::of_revision(request.folder, request.base, may_fetch)?),
        head: Some(Baseline::of_revision(request.folder, request.head, may_fetch)?),
        caches: Some(caches.clone()),
        cancel: Some(request.cancel),
        // For remote sources, a server would also give each request a new `Fetcher` as its `resolver`.
        ..Options::default()
    };
    Project::open(request.folder, options)?.diff(&DiffOptions::default())
}

pub(crate) fn serve(folder: &Path, log: &mut impl Write) -> Result<(), Box<dyn std::error::Error>> {
    let caches = Caches::default();
    for (base, head) in [("HEAD~2", "HEAD~1"), ("HEAD~1", "HEAD")] {
        let reused_before = caches.reused().renders;
        let diffed = plan(Request { folder, base, head, cancel: Cancel::default() }, &caches)?;
        writeln!(log, "{base}..{head}, with {} renders reused", caches.reused().renders - reused_before)?;
        writeln!(log, "{}", brief(&diffed.report, Style::default()))?;
    }

    // A newer push makes a request needless. Here that is known before its worker takes it up, but it can be any time.
    let cancel = Cancel::default();
    let (queue, requests) = mpsc::channel();
    let answer = std::thread::scope(|threads| {
        let caches = &caches;
        let worker = threads.spawn(move || requests.recv().map(|request| plan(request, caches)));
        cancel.cancel();
        drop(queue.send(Request { folder, base: "HEAD~1", head: "HEAD", cancel: cancel.clone() }));
        worker.join()
    });
    match answer.map_err(|_| "the worker has panicked")?? {
        Ok(_) => writeln!(log, "the run was done already")?,
        Err(error @ Error::Cancelled) => writeln!(log, "{error}")?,
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

#[cfg_attr(test, allow(dead_code))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder of a git repository with three commits")?;
    serve(folder.as_ref(), &mut std::io::stdout())
}
