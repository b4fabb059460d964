//! Ending a run from another thread.

use std::sync::{Arc, Barrier};

use careen::files::source::{Artifact, Request, ResolveError, Resolver};
use careen::{Caches, Cancel, Error, Options, Project, Selection, TestOptions};

use crate::{built, remote_release, repository};

/// A server that answers only when the test lets it.
struct Slow {
    asked: Barrier,
    released: Barrier,
}

impl Resolver for Slow {
    fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
        self.asked.wait();
        self.released.wait();
        Err(ResolveError::Failed("too late".to_owned()))
    }
}

#[test]
fn a_run_ends_while_its_fetch_is_still_under_way() {
    let folder = repository(&[("apps/release.yaml", &remote_release())]);
    let server = Arc::new(Slow { asked: Barrier::new(2), released: Barrier::new(2) });
    let cancel = Cancel::default();
    let options =
        Options { resolver: Some(server.clone()), cancel: Some(cancel.clone()), ..Options::default() };
    let project = Project::open(folder.path(), options).unwrap();
    let run = std::thread::spawn(move || project.test(&TestOptions::default()));

    server.asked.wait();
    cancel.cancel();
    assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
    server.released.wait();
}

#[test]
fn a_cancelled_run_renders_nothing_and_spoils_no_cache() {
    let folder = repository(&[]);
    let caches = Caches::default();
    let options = Options { caches: Some(caches.clone()), ..Options::default() };
    let cancel = Cancel::default();
    cancel.cancel();
    let project = Project::open(folder.path(), Options { cancel: Some(cancel), ..options.clone() }).unwrap();
    assert!(matches!(project.build(&Selection::default()), Err(Error::Cancelled)));
    assert_eq!(caches.bytes(), 0);
    assert_eq!(built(folder.path(), &options), built(folder.path(), &Options::default()));
}
