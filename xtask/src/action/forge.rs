//! The part of GitHub's API that the action uses, a private repository, and a place to download an archive from.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use careen_yaml::{Dialect, Map, Value, json};
use loopback::{Reply, Request, Server, git_http_backend};
use sha2::{Digest, Sha256};

use crate::dist::VERSION;

pub(super) const TOKEN: &str = "token-that-writes";
pub(super) const FORKS_TOKEN: &str = "token-of-a-fork";
const PAGE: usize = 100;

pub(super) struct Forge {
    pub server: Server,
    /// Those of pull request 7, with whether a bot wrote each. An id is a position.
    comments: Arc<Mutex<Vec<(bool, String)>>>,
}

impl Forge {
    /// The repository is `origin`, under `folder`.
    pub(super) fn start(archive: Vec<u8>, folder: PathBuf) -> Self {
        let comments = Arc::new(Mutex::default());
        let held = Arc::clone(&comments);
        let server = Server::start(move |request| match &*request.path {
            "/careen.tar.gz" => Reply::ok(archive.clone()),
            path if path.contains("/releases/download/") => release_file(path, &archive),
            path if path.starts_with("/origin/") && may_read(request) => git_http_backend(&folder, request),
            path if path.starts_with("/origin/") => Reply::status(401).with("www-authenticate", "Basic"),
            _ => answer(request, &mut held.lock().unwrap()).unwrap_or(Reply::status(404)),
        });
        Self { server, comments }
    }

    pub(super) fn add_comments_of_people(&self, count: usize, text: &str) {
        self.comments.lock().unwrap().splice(..0, vec![(false, text.to_owned()); count]);
    }

    pub(super) fn comments(&self, of_bots: bool) -> Vec<String> {
        let comments = self.comments.lock().unwrap();
        comments.iter().filter(|(is_bot, _)| *is_bot == of_bots).map(|(_, text)| text.clone()).collect()
    }
}

/// `good/careen` has a release for any platform, `damaged/careen` one with wrong checksums, and others have none.
fn release_file(path: &str, archive: &[u8]) -> Reply {
    let Some((repository, file)) = path.split_once(&format!("/releases/download/v{VERSION}/")) else {
        return Reply::status(404);
    };
    match (repository, file.ends_with(".sha256")) {
        ("/good/careen" | "/damaged/careen", false) => Reply::ok(archive),
        ("/good/careen", true) => Reply::ok(hex::encode(Sha256::digest(archive))),
        ("/damaged/careen", true) => Reply::ok("0".repeat(64)),
        _ => Reply::status(404),
    }
}

/// The Authorization header with which git presents `token`.
pub(super) fn git_login(token: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{token}")))
}

fn may_read(request: &Request) -> bool {
    [TOKEN, FORKS_TOKEN].iter().any(|token| request.header("authorization") == Some(&git_login(token)))
}

fn answer(request: &Request, comments: &mut Vec<(bool, String)>) -> Option<Reply> {
    let sent = || Some(json::read(&request.body, Dialect::Kubernetes).ok()?["body"].as_str()?.to_owned());
    let may_write = request.header("authorization") == Some(&format!("Bearer {TOKEN}"));
    let Some(path) = request.path.strip_prefix("/repos/team/fleet/issues/") else {
        // A workflow's token is no user's.
        return (request.path == "/user").then(|| Reply::status(403));
    };
    match (&*request.method, path) {
        ("GET", "7/comments") => {
            let page: usize = request.query.strip_prefix("per_page=100&page=")?.parse().ok()?;
            let listed =
                comments.iter().zip(0..).skip((page - 1) * PAGE).take(PAGE).map(|((is_bot, text), id)| {
                    let user = Map::from_iter([
                        ("type", if *is_bot { "Bot" } else { "User" }),
                        ("login", "someone"),
                    ]);
                    Value::Map(Map::from_iter([
                        ("id", Value::Int(id)),
                        ("user", user.into()),
                        ("body", text.as_str().into()),
                    ]))
                });
            return Some(Reply::ok(json::to_string(&listed.collect(), json::Format::GO)));
        }
        _ if !may_write => return Some(Reply::status(403)),
        ("POST", "7/comments") => comments.push((true, sent()?)),
        ("PATCH", path) => {
            comments.get_mut(path.strip_prefix("comments/")?.parse::<usize>().ok()?)?.1 = sent()?
        }
        _ => return None,
    }
    Some(Reply::ok("{}"))
}
