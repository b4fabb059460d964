//! What the tests share: a static server whose files can change, and a user with a cache.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use careen_files::source::{Access, Artifact, Request, ResolveError, Resolver, Source};
use careen_source::{Fetcher, Retries, Settings};
use loopback::{Reply, Server};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// `me:secret`, as a header.
pub(crate) const BASIC: &str = "Basic bWU6c2VjcmV0";

pub(crate) struct Site {
    pub server: Server,
    files: Arc<Mutex<HashMap<String, String>>>,
}

impl Site {
    pub(crate) fn start() -> Self {
        Self::behind(|_| None)
    }

    /// `gate` may answer in place of the site.
    pub(crate) fn behind(gate: impl Fn(&loopback::Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let files = Arc::<Mutex<HashMap<String, String>>>::default();
        let served = Arc::clone(&files);
        let server = Server::start(move |request| {
            let file = || served.lock().unwrap().get(&request.path).map(|file| Reply::file(request, &**file));
            gate(request).or_else(file).unwrap_or(Reply::status(404))
        });
        Self { server, files }
    }

    pub(crate) fn put(&self, path: &str, contents: &str) {
        self.files.lock().unwrap().insert(path.to_owned(), contents.to_owned());
    }

    pub(crate) fn file(&self, path: &str) -> Request {
        Source::File { url: self.server.url() + path }.into()
    }

    /// The paths asked for since the last call.
    pub(crate) fn asked(&self) -> Vec<String> {
        self.server.take_requests().into_iter().map(|request| request.path).collect()
    }
}

/// Has a cache, and none of this machine's logins.
pub(crate) struct User {
    pub home: TempDir,
}

impl User {
    pub(crate) fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap() }
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings {
            cache_dir: Some(self.home.path().join("cache")),
            registry_config: Some(self.home.path().join("config.json")),
            repository_config: Some(self.home.path().join("repositories.yaml")),
            retries: Retries { count: 2, first_wait: Duration::from_millis(1) },
            ..Settings::default()
        }
    }

    /// In a run of its own.
    pub(crate) fn fetch(&self, request: &Request) -> Result<Artifact, ResolveError> {
        Fetcher::new(self.settings()).resolve(request)
    }

    pub(crate) fn fetch_offline(&self, request: &Request) -> Result<Artifact, ResolveError> {
        Fetcher::new(Settings { offline: true, ..self.settings() }).resolve(request)
    }
}

pub(crate) fn reply(status: u16, body: &str) -> Reply {
    let mut reply = Reply::ok(body);
    reply.status = status;
    reply
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn logged_in(request: Request) -> Request {
    let credentials = [("username", "me"), ("password", "secret")].into_iter().collect();
    Request { access: Access { credentials, ..Access::default() }, ..request }
}

#[track_caller]
pub(crate) fn text(fetched: Result<Artifact, ResolveError>) -> String {
    String::from_utf8(fetched.unwrap().content.into_file("").unwrap().to_vec()).unwrap()
}

#[track_caller]
pub(crate) fn assert_refused(fetched: Result<Artifact, ResolveError>, words: &str) {
    let message = fetched.err().unwrap().to_string();
    assert!(message.contains(words) && !message.contains("secret"), "{message}");
}

pub(crate) fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
