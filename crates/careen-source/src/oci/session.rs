//! Requests to one repository of a registry, logging in whenever it asks.

use std::cell::{Cell, RefCell};

use careen_files::source::Access;
use careen_limits::Limit;
use serde::Deserialize;

use super::challenge::Challenge;
use crate::Fetcher;
use crate::credentials::RegistryLogin;
use crate::fault::{Fault, Result};
use crate::http::{Call, Response, Route, Url, query_of};

pub(super) struct Session<'a> {
    fetcher: &'a Fetcher,
    access: &'a Access,
    route: Route,
    host: String,
    repository: String,
    is_plain: Cell<bool>,
    authorization: RefCell<Option<String>>,
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

impl<'a> Session<'a> {
    pub(super) fn new(fetcher: &'a Fetcher, url: &str, insecure: bool, access: &'a Access) -> Result<Self> {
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
        let (route, is_plain) = (Route::of(access)?, Cell::new(insecure));
        Ok(Self { fetcher, access, route, host, repository, is_plain, authorization: RefCell::default() })
    }

    pub(super) fn cache_name(&self) -> String {
        self.route.cache_name(format_args!("{}/{}", self.host, self.repository))
    }

    fn url(&self, path: &str) -> Result<Url> {
        let scheme = if self.is_plain.get() { "http" } else { "https" };
        Url::parse(&format!("{scheme}://{}/v2/{}/{path}", self.host, self.repository))
    }

    pub(super) fn call(&self, path: &str) -> Result<Call> {
        Ok(Call::get(self.url(path)?, self.route.clone()))
    }

    pub(super) fn send(&self, mut call: Call) -> Result<Response> {
        let answer = self.send_logging_in(&call);
        let wants_tls = answer.as_ref().map_or_else(Fault::is_passing, |response| {
            response.status == 400 || (response.status == 401 && response.url.scheme == "https")
        });
        if !(self.is_plain.get() && wants_tls) {
            return answer;
        }
        // `insecure` allows plain HTTP, and Flux still reaches a registry that has only HTTPS.
        self.is_plain.set(false);
        call.url.scheme = "https".to_owned();
        self.send_logging_in(&call).or(answer)
    }

    /// A token that has expired gets a new challenge, so it is renewed as the first one was got.
    fn send_logging_in(&self, call: &Call) -> Result<Response> {
        let home = self.url("")?;
        let send = || {
            let authorization = self.authorization.borrow().clone().filter(|_| call.url.has_origin_of(&home));
            self.fetcher.http.send(&call.clone().with_authorization(authorization))
        };
        let response = send()?;
        let is_asked = response.status == 401 && response.url.has_origin_of(&home);
        match Challenge::among(response.headers("www-authenticate")).filter(|_| is_asked) {
            Some(challenge) => self.authorization.replace(self.answer(&challenge)?),
            None => return Ok(response),
        };
        send()
    }

    fn answer(&self, challenge: &Challenge) -> Result<Option<String>> {
        let own = RegistryLogin::in_secrets(self.access, &self.host, &self.repository);
        let is_users = own.is_none() && self.route.is_users_own();
        let login = if is_users { self.fetcher.user.registry(&self.host)? } else { own };
        match (challenge, &login) {
            (Challenge::Basic, Some(RegistryLogin::Password(login))) => Ok(Some(login.basic())),
            (Challenge::Basic, _) => Ok(None),
            (Challenge::Bearer { realm, service, scope }, _) => {
                match self.token(realm, service, scope, login.as_ref()) {
                    // The cluster does not have the user's lapsed login, and would be let in without it.
                    Err(Fault::Unauthorized(_)) if is_users && login.is_some() => {
                        self.token(realm, service, scope, None)
                    }
                    token => token,
                }
                .map(|token| Some(format!("Bearer {token}")))
            }
        }
    }

    fn token(
        &self,
        realm: &str,
        service: &str,
        scope: &str,
        login: Option<&RegistryLogin>,
    ) -> Result<String> {
        let mut call = Call::get(Url::parse(realm)?, self.route.clone()).with_limit(Limit::FileBytes);
        if call.url.scheme != "https" && !self.is_plain.get() && login.is_some() {
            return Err(Fault::Unauthorized(format!("its token service {} does not use HTTPS", call.url)));
        }
        // The token is only ever for reading, whatever the challenge asks for.
        let named =
            scope.strip_prefix("repository:").and_then(|rest| rest.split(' ').next()?.rsplit_once(':'));
        let repository = named.map_or(&*self.repository, |(name, _)| name);
        let wanted = query_of(&[("service", service), ("scope", &format!("repository:{repository}:pull"))]);
        match login {
            Some(RegistryLogin::IdentityToken(token)) => {
                let grant =
                    [("grant_type", "refresh_token"), ("client_id", "careen"), ("refresh_token", token)];
                call.form = Some(format!("{wanted}&{}", query_of(&grant)));
            }
            _ => {
                call.url.query = format!("{}&{wanted}", call.url.query).trim_start_matches('&').to_owned();
                if let Some(RegistryLogin::Password(login)) = login {
                    call = call.with_login(Some(login));
                }
            }
        }
        let response = self.fetcher.http.send(&call)?;
        // A service need not know OAuth, and then it takes only a GET.
        if call.form.is_some() && response.status == 404 {
            return self.token(realm, service, scope, None);
        }
        let grant = serde_json::from_slice::<Grant>(&response.success()?.body).ok();
        let token =
            grant.and_then(|grant| grant.token.filter(|token| !token.is_empty()).or(grant.access_token));
        token.ok_or_else(|| Fault::lasting(format_args!("{} gave no token", call.url)))
    }
}
