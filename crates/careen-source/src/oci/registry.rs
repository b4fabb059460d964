//! The way to a registry, and the scheme that it turns out to speak.

use std::cell::Cell;

use careen_files::source::Access;

use crate::fault::{Fault, Result};
use crate::http::{Call, Client, Response, Route, Url};

/// Flux has two clients for registries, and `insecure` means another thing to each.
#[derive(Clone, Copy)]
pub(crate) enum ReadAs {
    /// An OCIRepository's tries HTTPS first, and plain HTTP if the source is `insecure` or its address
    /// is private. `insecure` also accepts any certificate, unless the source has some of its own.
    Artifact,
    /// Helm's takes `insecure` for plain HTTP. HTTPS is tried after that.
    Chart,
}

pub(super) struct Registry<'a> {
    http: &'a Client,
    pub route: Route,
    /// With its port, if it has one.
    pub host: String,
    /// The one that was last answered on.
    scheme: Cell<&'static str>,
    /// Where two are allowed, their order, until the registry itself has answered on one.
    undecided: Cell<Option<[&'static str; 2]>>,
    /// Whether plain HTTP was asked for, or stays on this machine.
    is_plain_chosen: bool,
}

impl<'a> Registry<'a> {
    pub(super) fn new(
        http: &'a Client,
        host: &str,
        read_as: ReadAs,
        insecure: bool,
        access: &Access,
    ) -> Result<Self> {
        let (url, mut route) = (Url::parse(&format!("https://{host}"))?, Route::of(access)?);
        let is_private = matches!(url.ip(), Some(std::net::IpAddr::V4(address)) if address.is_private());
        let is_local = url.is_loopback() || is_private || url.host.ends_with(".localhost");
        let (scheme, fallback) = match read_as {
            ReadAs::Artifact => ("https", (insecure || is_local).then_some("http")),
            ReadAs::Chart if insecure => ("http", Some("https")),
            ReadAs::Chart => ("https", None),
        };
        route.skip_verification =
            matches!(read_as, ReadAs::Artifact) && insecure && access.certificates.is_empty();
        Ok(Self {
            http,
            route,
            host: host.to_owned(),
            scheme: Cell::new(scheme),
            undecided: Cell::new(fallback.map(|fallback| [scheme, fallback])),
            is_plain_chosen: insecure || url.is_loopback(),
        })
    }

    pub(super) fn call(&self, path: &str) -> Result<Call> {
        let url = Url::parse(&format!("{}://{}/v2/{path}", self.scheme.get(), self.host))?;
        Ok(Call::get(url, self.route.clone()))
    }

    pub(super) fn is_plain(&self) -> bool {
        self.scheme.get() == "http"
    }

    /// Whoever can block HTTPS to a private address must not get the user's login by it.
    pub(super) fn may_get_users_login(&self) -> bool {
        self.route.is_users_own() && (!self.is_plain() || self.is_plain_chosen)
    }

    /// Whether `url` may be given what the registry has granted.
    pub(super) fn is_at(&self, url: &Url) -> bool {
        self.call("").is_ok_and(|home| home.url.shares_logins_with(url))
    }

    /// `call`, which may have been made before the registry's scheme was known.
    pub(super) fn on_its_scheme(&self, call: &Call) -> Call {
        let mut call = call.clone();
        if call.url.authority() == self.host {
            call.url.scheme = self.scheme.get().to_owned();
        }
        call
    }

    pub(super) fn send(&self, call: &Call) -> Result<Response> {
        let Some(schemes) = self.undecided.get() else { return self.http.send(call) };
        self.http.retrying(|| {
            let mut answers = Vec::new();
            for scheme in schemes {
                self.scheme.set(scheme);
                match self.http.send_once(&self.on_its_scheme(call)) {
                    Ok(response) if is_a_registrys(&response) => {
                        self.undecided.set(None);
                        return Ok(response);
                    }
                    Err(fault @ (Fault::Throttled { .. } | Fault::Limit(_))) => return Err(fault),
                    other => answers.push(other.map(|response| (scheme, response))),
                }
            }
            let (scheme, response) = most_telling(answers)?;
            self.scheme.set(scheme);
            Ok(response)
        })
    }
}

/// As against that of an ingress, which answers on both ports for hosts that it does not know.
fn is_a_registrys(response: &Response) -> bool {
    let status = response.status;
    let is_page = response.header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
    (status.is_success() && !is_page)
        || matches!(status.as_u16(), 304 | 401)
        || response.error_code().is_some()
        || response.header("docker-distribution-api-version").is_some()
}

/// Of the outcomes on two schemes, neither of which is plainly the registry's.
fn most_telling(answers: Vec<Result<(&str, Response)>>) -> Result<(&str, Response)> {
    let (mut responses, mut faults) = (Vec::new(), Vec::new());
    for answer in answers {
        match answer {
            Err(fault @ Fault::Untrusted(_)) => return Err(fault),
            Err(fault) => faults.push(fault),
            Ok(answer) => responses.push(answer),
        }
    }
    // 400 is how a server with TLS answers plain HTTP, and a success here is a web page.
    if let Some(answer) = responses
        .into_iter()
        .min_by_key(|(_, response)| (response.status == 400, response.status.is_success()))
    {
        return Ok(answer);
    }
    let reasons = Vec::from_iter(faults.iter().map(Fault::reason)).join("; and ");
    Err(if faults.iter().any(Fault::is_passing) { Fault::passing(reasons) } else { Fault::lasting(reasons) })
}
