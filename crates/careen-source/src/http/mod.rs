//! Requests over HTTP and HTTPS, with time-outs, retries and redirects.

mod connections;
mod egress;
mod message;
mod names;
mod proxy;
mod route;
mod tls;
mod trust;
mod url;

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use careen_files::Memo;
use careen_limits::Limit;
use ureq::Agent;
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, SocksConnector, TcpConnector};

use self::connections::Connections;
pub(crate) use self::egress::EgressGuard;
pub(crate) use self::message::{Call, Response};
use self::names::Names;
use self::proxy::Proxies;
pub(crate) use self::route::Route;
use self::tls::Tls;
pub(crate) use self::url::{Url, escape, query_of};
use crate::fault::{Fault, Result};
use crate::pacing::Pacer;
use crate::{Retries, Settings};

const MAX_REDIRECTS: usize = 10;
const TO_CONNECT: Duration = Duration::from_secs(20);
const OF_SILENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    offline: bool,
    skip_verification: bool,
    retries: Retries,
    pub guard: Option<EgressGuard>,
    pub proxies: Proxies,
    pub pacer: Pacer,
    /// Pools of connections. Each route here has its proxy, wherever that was named.
    agents: Memo<Route, Result<Agent>>,
    /// By host and port.
    connections: Memo<String, Arc<Connections>>,
}

impl Client {
    pub(crate) fn new(settings: &Settings) -> Self {
        let proxies = Proxies::of_environment();
        let guard = settings
            .restrict_egress
            .then(|| EgressGuard { trusted: settings.mirrors.servers().chain(proxies.servers()).collect() });
        Self {
            offline: settings.offline,
            skip_verification: settings.skip_tls_verification,
            retries: settings.retries,
            guard,
            proxies,
            pacer: Pacer::new(settings.retries),
            agents: Memo::default(),
            connections: Memo::default(),
        }
    }

    /// Any answer but a passing fault is the caller's to judge.
    pub(crate) fn send(&self, call: &Call) -> Result<Response> {
        self.retrying(|| self.send_once(call))
    }

    pub(crate) fn retrying(&self, mut attempt: impl FnMut() -> Result<Response>) -> Result<Response> {
        self.retries.run(|| match attempt()? {
            response if response.fault().is_passing() => Err(response.fault()),
            response => Ok(response),
        })
    }

    /// Follows redirects, and waits its turn at a host that limits requests.
    pub(crate) fn send_once(&self, call: &Call) -> Result<Response> {
        if self.offline {
            return Err(Fault::lasting("cannot be fetched offline"));
        }
        let mut url = call.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response =
                self.pacer.run(&url.authority(), || match self.exchange(call, url.clone())? {
                    response if response.status == 429 => Err(response.fault()),
                    response => Ok(response),
                })?;
            match response.header("location").filter(|_| response.status.is_redirection()) {
                Some(location) if response.status != 304 => url = response.url.join(location)?,
                _ => return Ok(response),
            }
        }
        Err(Fault::lasting(format_args!("{} redirects more than {MAX_REDIRECTS} times", call.url)))
    }

    fn exchange(&self, call: &Call, url: Url) -> Result<Response> {
        if !matches!(&*url.scheme, "http" | "https") {
            return Err(Fault::lasting(format_args!("{url} is not an http or https address")));
        }
        let mut route = call.route.clone();
        route.proxy = route.proxy.or_else(|| self.proxies.address_for(&url).map(str::to_owned));
        let agent = self.agents.get_or_make(&route, || self.agent(&route))?;
        if let (Some(guard), Some(_)) = (&self.guard, &route.proxy) {
            guard.addresses_of(&url)?;
        }

        let is_home = call.url.shares_logins_with(&url);
        let mut request = ureq::http::Request::builder().uri(url.with_query());
        for (name, value) in call.headers.iter().chain(call.credentials.iter().filter(|_| is_home)) {
            request = request.header(*name, value);
        }
        let invalid = |_| Fault::lasting(format_args!("{url}: its address or its login cannot be sent"));
        let connections = self.connections.get_or_make(&url.authority(), Arc::default);
        let _in_use = connections.take();
        let answer = match call.form.as_deref().filter(|_| is_home) {
            Some(form) => {
                let post = request.method("POST").header("content-type", "application/x-www-form-urlencoded");
                agent.run(post.body(form).map_err(invalid)?)
            }
            None if call.is_head => agent.run(request.method("HEAD").body(()).map_err(invalid)?),
            None => agent.run(request.body(()).map_err(invalid)?),
        };
        let (head, body) = answer.map_err(|error| classify(error).within(&url))?.into_parts();
        let is_gzipped = head
            .headers
            .get("content-encoding")
            .is_some_and(|coding| coding.as_bytes().eq_ignore_ascii_case(b"gzip"))
            && call.headers.iter().any(|(name, _)| *name == "accept-encoding")
            && head.status == 200;
        let body = read_at_most(call.limit, body.into_reader())
            .and_then(|body| if is_gzipped { inflated(call.limit, body) } else { Ok(body) })
            .map_err(|fault| fault.within(&url))?;
        Ok(Response { url, status: head.status, headers: head.headers, body: body.into() })
    }

    fn agent(&self, route: &Route) -> Result<Agent> {
        let config = Agent::config_builder()
            .user_agent(concat!("careen/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(route.proxy.as_deref().map(proxy::parse).transpose()?)
            .max_idle_connections(64)
            .max_idle_connections_per_host(64)
            .timeout_connect(Some(TO_CONNECT))
            .timeout_per_read(Some(OF_SILENCE))
            .timeout_recv_response(Some(OF_SILENCE))
            .timeout_recv_body(Some(Duration::from_secs(Limit::FetchSeconds.get().min(1 << 30) as u64)))
            .build();
        let connector =
            ().chain(SocksConnector::default())
                .chain(ConnectProxyConnector::default())
                .chain(TcpConnector::default())
                .chain(Tls::new(route, self.skip_verification)?);
        Ok(Agent::with_parts(config, connector, Names(self.guard.clone())))
    }
}

/// Some servers call a chart's own compression its encoding, and helm then wants the chart as it came.
fn inflated(limit: Limit, body: Vec<u8>) -> Result<Vec<u8>> {
    let inflated = read_at_most(limit, flate2::bufread::MultiGzDecoder::new(&*body))?;
    let is_tar = inflated.get(257..262) == Some(b"ustar");
    Ok(if is_tar { body } else { inflated })
}

fn read_at_most(limit: Limit, reader: impl Read) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    match reader.take((limit.get() as u64).saturating_add(1)).read_to_end(&mut body) {
        Ok(length) => Ok(limit.admit(length).map(|()| body)?),
        Err(error) if error.get_ref().and_then(|inner| inner.downcast_ref()).is_some_and(is_overdue) => {
            Err(Limit::FetchSeconds.exceeded().into())
        }
        Err(error) => Err(Fault::passing(format_args!("the answer was cut short: {error}"))),
    }
}

fn is_overdue(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::Timeout(ureq::Timeout::RecvBody))
}

fn classify(error: ureq::Error) -> Fault {
    use ureq::Error::{BadUri, ConnectionFailed, HostNotFound, Io, Other, Protocol, Timeout};
    match error {
        // This is how rustls ends a handshake.
        Io(error) if error.kind() == ErrorKind::InvalidData => {
            match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(why)) => {
                    Fault::Untrusted(format!("{error}{}", trust::remedy(why)))
                }
                Some(rustls::Error::InvalidMessage(_)) => Fault::lasting(
                    "the server does not speak TLS; plain HTTP needs http://, `insecure` or `--plain-http`",
                ),
                _ => Fault::lasting(error),
            }
        }
        Io(error) => Fault::passing(error),
        Timeout(_) | HostNotFound | ConnectionFailed | Protocol(_) => Fault::passing(error),
        // Its own message would repeat the query, which may hold a token.
        BadUri(_) => Fault::lasting("is not a valid address"),
        Other(refusal) => Fault::lasting(refusal),
        other => Fault::lasting(other),
    }
}
