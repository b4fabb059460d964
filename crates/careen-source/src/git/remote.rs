//! The two things that are asked of a git server: its references, and one commit.

use std::cell::RefCell;
use std::path::Path;

use careen_files::git;
use careen_files::source::Access;

use super::Commit;
use super::address::Address;
use super::temporary::Temporary;
use super::transport::{Transport, authorization};
use crate::Fetcher;
use crate::fault::{Fault, Result};
use crate::http::{Call, Route, escape};

const DENIALS: [&str; 6] = [
    "Authentication failed",
    "could not read Username",
    "could not read Password",
    "Permission denied (",
    "error: 401",
    "error: 403",
];
const PASSING: [&str; 8] = [
    "Could not resolve host",
    "Failed to connect",
    "Connection re",
    "Empty reply",
    "timed out",
    "error: 50",
    "early EOF",
    "RPC failed",
];

pub(super) struct Remote<'a> {
    pub fetcher: &'a Fetcher,
    address: Address,
    access: Access,
    /// Where the server has redirected to, with the Secrets that may go there.
    moved: RefCell<Option<(Address, Access)>>,
}

/// A repository that lasts for one fetch.
pub(super) struct Scratch(pub Temporary);

impl Scratch {
    pub(super) fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        git::run(git::command(self.0.path()).args(arguments)).map_err(Fault::lasting)
    }
}

impl<'a> Remote<'a> {
    pub(super) fn new(fetcher: &'a Fetcher, url: &str, access: &Access) -> Result<Self> {
        Ok(Self { fetcher, address: Address::parse(url)?, access: access.clone(), moved: RefCell::default() })
    }

    pub(super) fn cache_name(&self) -> Result<String> {
        Ok(Route::of(&self.access)?.cache_name(&self.address.url))
    }

    pub(super) fn submodule(&self, written: &str) -> Result<Self> {
        let url = self.address.join(written);
        let address = Address::parse(&self.fetcher.settings.mirrors.for_repository(&url).unwrap_or(url))?;
        let (address, access) = self.with_access(address);
        Ok(Self { fetcher: self.fetcher, address, access, moved: RefCell::default() })
    }

    /// Credentials are for this repository's own server.
    fn with_access(&self, mut other: Address) -> (Address, Access) {
        if !self.address.url.shares_logins_with(&other.url) {
            return (other, Access { proxy: self.access.proxy.clone(), ..Access::default() });
        }
        other.url.login = self.address.url.login.clone().or(other.url.login);
        (other, self.access.clone())
    }

    pub(super) fn list(&self, patterns: &[&str]) -> Result<Vec<u8>> {
        // Only these two options make the server leave the rest out, such as every pull request.
        let options: &[&str] = match patterns[0].split('/').take(2).collect::<Vec<_>>()[..] {
            ["refs", "heads"] => &["ls-remote", "--heads"],
            ["refs", "tags"] => &["ls-remote", "--tags"],
            _ => &["ls-remote"],
        };
        self.ask(Temporary::new()?.path(), options, patterns)
    }

    pub(super) fn download(&self, commit: &Commit) -> Result<Scratch> {
        let scratch = Scratch(Temporary::new()?);
        let format = if commit.id.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        scratch.run(&["init", "--quiet", "--template=", format])?;

        // A reference may have moved on, and an old server gives no commit by its name alone.
        let shallow =
            commit.reference.iter().chain([&commit.id]).map(|wanted| ("--depth=1", vec![&**wanted]));
        let whole =
            ("--depth=2147483647", vec!["+refs/heads/*:refs/remotes/all/*", "+refs/tags/*:refs/tags/*"]);
        let mut last_answer = Ok(Vec::new());
        for (depth, wanted) in shallow.chain([whole]) {
            last_answer = self.ask(scratch.0.path(), &["fetch", "--quiet", "--no-tags", depth], &wanted);
            match last_answer {
                Ok(_) if scratch.run(&["cat-file", "-e", &format!("{}^{{commit}}", commit.id)]).is_ok() => {
                    return Ok(scratch);
                }
                Ok(_) | Err(Fault::Lasting(_)) => {}
                Err(fault) => return Err(fault),
            }
        }
        last_answer.and(Err(Fault::broken(format_args!("the repository has no commit {}", commit.id))))
    }

    fn ask(&self, folder: &Path, command: &[&str], operands: &[&str]) -> Result<Vec<u8>> {
        let http = &self.fetcher.http;
        let once = || {
            let moved = self.moved.borrow();
            let (address, access) = moved.as_ref().map_or((&self.address, &self.access), |(a, b)| (a, b));
            let transport = Transport::new(folder, &address.url, access, http)?;
            let answer = transport.run(&[command, &["--", &address.for_git()], operands].concat());
            answer.map_err(|error| match error {
                git::Error::Limit(why) => why.into(),
                other => classify(&other.to_string(), address),
            })
        };
        let attempt = || http.pacer.run(&self.address.url.authority(), once);
        match self.fetcher.settings.retries.run(attempt) {
            Err(Fault::Lasting(reason)) if reason.contains("error: 30") && self.moved.borrow().is_none() => {
                self.moved.replace(Some(self.follow_redirects()?));
                self.fetcher.settings.retries.run(attempt)
            }
            answer => answer,
        }
    }

    /// Where git may not follow a redirect, our own client does, under its rules.
    fn follow_redirects(&self) -> Result<(Address, Access)> {
        let mut url = self.address.url.clone();
        url.path = format!("{}/info/refs", url.path.trim_end_matches('/'));
        url.query = "service=git-upload-pack".to_owned();
        let call = Call::get(url, Route::of(&self.access)?)
            .with_header("git-protocol", "version=2")
            .with_authorization(authorization(&self.address.url, &self.access));
        let arrived = self.fetcher.http.send(&call)?.url.to_string();
        Ok(self.with_access(Address::parse(arrived.trim_end_matches("/info/refs"))?))
    }
}

fn classify(complaint: &str, address: &Address) -> Fault {
    let mut reason = Vec::from_iter(complaint.split_whitespace()).join(" ");
    if let Some(login) = address.url.login.as_ref().filter(|_| address.url.scheme != "ssh") {
        // A token is often written as the user's name.
        reason = reason.replace(&format!("{}@", escape(&login.name)), "");
    }
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
    if says(&DENIALS) {
        Fault::Unauthorized(reason)
    } else if says(&["error: 429", "HTTP 429"]) {
        Fault::Throttled { reason, wait: None }
    } else if says(&PASSING) {
        Fault::passing(reason)
    } else if complaint.contains("fatal: repository '") && complaint.contains("' not found") {
        Fault::Broken(reason)
    } else {
        Fault::Lasting(reason)
    }
}
