//! A run works on the sources that it has, and gives only what their servers confirm.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use careen::files::Memory;
use careen::files::source::{Artifact, Content, Request, ResolveError, Resolver, Revision};
use careen::{Options, Project};

use crate::{CHART, TEMPLATE, built, remote_release, repository};

/// A server with a chart that prints the key `now`, and a cache with one that prints `earlier`.
struct Cached {
    earlier: &'static str,
    now: Option<&'static str>,
    requests: AtomicUsize,
}

fn chart(key: &str) -> Artifact {
    let template = TEMPLATE.replace("{colour", &format!("{{{key}"));
    let files = Memory::from_iter([("chart/Chart.yaml", CHART), ("chart/templates/map.yaml", &template)]);
    Artifact::new(Content::Tree(Arc::new(files)), Revision { name: None, digest: Some(key.repeat(40)) })
}

impl Resolver for Cached {
    fn last_answer(&self, _: &Request) -> Option<Artifact> {
        Some(chart(self.earlier))
    }

    fn resolve(&self, _: &Request) -> Result<Artifact, ResolveError> {
        self.requests.fetch_add(1, Ordering::Relaxed);
        self.now.map(chart).ok_or(ResolveError::Failed("the server is gone".to_owned()))
    }
}

#[test]
fn an_earlier_answer_counts_only_if_the_server_still_gives_it() {
    let folder = repository(&[("apps/release.yaml", &remote_release())]);
    let server = |now| Arc::new(Cached { earlier: "a", now, requests: AtomicUsize::new(0) });
    let with = |server: &Arc<Cached>| Options { resolver: Some(server.clone()), ..Options::default() };

    let unchanged = server(Some("a"));
    assert!(built(folder.path(), &with(&unchanged)).contains("  a: red"));
    assert_eq!(unchanged.requests.load(Ordering::Relaxed), 1);

    assert!(built(folder.path(), &with(&server(Some("b")))).contains("  b: red"));

    let project = Project::open(folder.path(), with(&server(None))).unwrap();
    let failures = project.build(&Default::default()).unwrap().failures;
    assert!(failures.to_string().contains("the server is gone"), "{failures}");
}
