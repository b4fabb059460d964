//! Requests to one repository of a registry, logging in whenever it asks.

use std::cell::RefCell;

use careen_files::source::Access;
use careen_limits::Limit;

use super::challenge::Challenge;
use super::registry::{ReadAs, Registry};
use super::token::{TokenRequest, scopes_for_reading};
use crate::Fetcher;
use crate::credentials::RegistryLogin;
use crate::fault::{Fault, Result};
use crate::http::{Call, Response, Url};

pub(super) struct Session<'a> {
    fetcher: &'a Fetcher,
    access: &'a Access,
    registry: Registry<'a>,
    repository: String,
    /// The latest challenge, and the Authorization header that answered it.
    granted: RefCell<Option<(Challenge, String)>>,
}

/// One way to answer a challenge.
struct Candidate {
    login: Option<RegistryLogin>,
    /// What a message calls it.
    name: String,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        fetcher: &'a Fetcher,
        url: &str,
        read_as: ReadAs,
        insecure: bool,
        access: &'a Access,
    ) -> Result<Self> {
        let url = Url::parse(url)?;
        let path = url.path.trim_matches('/');
        let is_step = |step: &str| {
            step.starts_with(|first: char| first.is_ascii_alphanumeric())
                && step.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        if url.scheme != "oci" || !path.split('/').all(is_step) {
            return Err(Fault::broken("the address must be oci://HOST/REPOSITORY, with no tag or digest"));
        }
        let (host, repository) = match &*url.authority() {
            "docker.io" | "index.docker.io" => {
                let owner = if path.contains('/') { "" } else { "library/" };
                ("registry-1.docker.io".to_owned(), format!("{owner}{path}"))
            }
            host => (host.to_owned(), path.to_owned()),
        };
        let registry = Registry::new(&fetcher.http, &host, read_as, insecure, access)?;
        Ok(Self { fetcher, access, registry, repository, granted: RefCell::default() })
    }

    pub(super) fn cache_name(&self) -> String {
        self.registry.route.cache_name(format_args!("{}/{}", self.registry.host, self.repository))
    }

    pub(super) fn call(&self, path: &str) -> Result<Call> {
        self.registry.call(&format!("{}/{path}", self.repository))
    }

    /// A token that has expired is refused, so it is renewed as the first one was got.
    pub(super) fn send(&self, call: Call) -> Result<Response> {
        let response = self.send_as_granted(&call)?;
        if !self.registry.is_at(&response.url) {
            return self.elsewhere(call, response);
        }
        match self.challenge_after(&response)? {
            Some(challenge) => self.log_in(&challenge, call, response),
            None => Ok(response),
        }
    }

    /// A gateway may send a request on to another registry, which gets no login.
    fn elsewhere(&self, call: Call, response: Response) -> Result<Response> {
        let Some(challenge) = Challenge::in_answer(&response) else { return Ok(response) };
        let authorization = self.answer(&challenge, None)?;
        self.fetcher.http.send(&Call { url: response.url, ..call }.with_authorization(authorization))
    }

    fn send_as_granted(&self, call: &Call) -> Result<Response> {
        let Some((_, authorization)) = self.granted.borrow().clone() else { return self.registry.send(call) };
        let call = self.registry.on_its_scheme(call);
        let authorization = self.registry.is_at(&call.url).then_some(authorization);
        self.fetcher.http.send(&call.with_authorization(authorization))
    }

    /// `None` if logging in would change nothing.
    fn challenge_after(&self, response: &Response) -> Result<Option<Challenge>> {
        if let Some(challenge) = Challenge::in_answer(response) {
            return Ok(Some(challenge));
        }
        if let Some((challenge, _)) = &*self.granted.borrow() {
            return Ok(is_refusal(response).then(|| challenge.clone()));
        }
        if !is_refusal(response) && response.status != 404 {
            return Ok(None);
        }
        // Flux asks at the root first, so a registry may challenge only there, and hide what is private.
        let root = self.registry.send(&self.registry.call("")?.with_limit(Limit::FileBytes)).ok();
        Ok(root.filter(|root| self.registry.is_at(&root.url)).as_ref().and_then(Challenge::in_answer))
    }

    /// A login that has lapsed may be refused by the token service, or only when its token is used.
    fn log_in(&self, challenge: &Challenge, call: Call, unanswered: Response) -> Result<Response> {
        let (mut refusal, mut tried) = (None, Vec::new());
        for Candidate { login, name } in self.candidates()? {
            let outcome = match self.answer(challenge, login.as_ref()) {
                Ok(None) => continue,
                Ok(Some(authorization)) => {
                    self.granted.replace(Some((challenge.clone(), authorization)));
                    match self.send_as_granted(&call)? {
                        response if !self.registry.is_at(&response.url) => {
                            return self.elsewhere(call, response);
                        }
                        response if is_refusal(&response) => response.fault(),
                        response => return Ok(response),
                    }
                }
                Err(fault) if fault.is_passing() => return Err(fault),
                Err(fault) => fault,
            };
            refusal.get_or_insert(outcome);
            tried.push(name);
        }
        match refusal {
            Some(refusal) => Err(refusal.and(format_args!("asked with {}", tried.join(", then ")))),
            None => Ok(unanswered),
        }
    }

    fn candidates(&self) -> Result<Vec<Candidate>> {
        let host = &self.registry.host;
        if let Some(login) = RegistryLogin::in_secrets(self.access, host, &self.repository) {
            return Ok(vec![Candidate { login: Some(login), name: "the source's login".to_owned() }]);
        }
        let mut candidates = Vec::new();
        if self.registry.may_get_users_login() {
            for (file, login) in self.fetcher.user.registry(host)? {
                candidates.push(Candidate {
                    login: Some(login),
                    name: format!("your login from {}", file.display()),
                });
            }
        }
        // The cluster does not have the user's logins, and may be let in without one.
        candidates.push(Candidate { login: None, name: "no login".to_owned() });
        Ok(candidates)
    }

    /// The Authorization header, or `None` if `login` cannot answer such a challenge.
    fn answer(&self, challenge: &Challenge, login: Option<&RegistryLogin>) -> Result<Option<String>> {
        let (realm, service, scope) = match (challenge, login) {
            (Challenge::Basic, Some(RegistryLogin::Password(login))) => return Ok(Some(login.basic())),
            (Challenge::Basic, _) => return Ok(None),
            (Challenge::Bearer { realm, service, scope }, _) => (Url::parse(realm)?, service, scope),
        };
        if realm.scheme != "https" && !self.registry.is_plain() && login.is_some() {
            return Err(Fault::Unauthorized(format!("its token service {realm} does not use HTTPS")));
        }
        let scopes = scopes_for_reading(scope, &self.repository);
        let request = TokenRequest { realm, service, scopes, route: &self.registry.route };
        request.send(&self.fetcher.http, login).map(Some)
    }
}

fn is_refusal(response: &Response) -> bool {
    matches!(response.status.as_u16(), 401 | 403)
}
