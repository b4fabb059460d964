//! Which proxy the environment names for an address.
//!
//! The rules are those of Go's HTTP client, which Flux, helm and kustomize all use. They differ from
//! curl's: `ALL_PROXY` means nothing, an exemption may have a port, and loopback is always exempt.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;

use super::Url;
use crate::credentials::variable;
use crate::fault::{Fault, Result};

pub(crate) struct Proxies {
    http: Option<String>,
    https: Option<String>,
    /// The list in `NO_PROXY`, in lower case.
    exemptions: String,
}

impl Proxies {
    pub(super) fn of_environment() -> Self {
        let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
        Self {
            http: either_case("HTTP_PROXY"),
            https: either_case("HTTPS_PROXY"),
            exemptions: either_case("NO_PROXY").unwrap_or_default().to_lowercase(),
        }
    }

    /// The address of the proxy for `url`, or `None` if it is reached directly.
    pub(super) fn address_for(&self, url: &Url) -> Option<&str> {
        let proxy = if url.scheme == "https" { &self.https } else { &self.http };
        proxy.as_deref().filter(|_| !self.exempts(url))
    }

    pub(crate) fn exempts(&self, url: &Url) -> bool {
        url.is_loopback() || self.exemptions.split(',').any(|entry| covers(entry.trim(), url))
    }

    /// The host and port of each proxy.
    pub(super) fn servers(&self) -> impl Iterator<Item = (String, u16)> {
        let proxies = self.http.iter().chain(&self.https).filter_map(|address| parse(address).ok());
        proxies.map(|proxy| (proxy.host().to_owned(), proxy.port()))
    }
}

/// The message leaves the address out, since it may hold a login.
pub(super) fn parse(address: &str) -> Result<Proxy> {
    // Go leaves names to a SOCKS proxy, however its scheme is spelled.
    let address = address.trim().replacen("socks5://", "socks5h://", 1);
    Proxy::new(&address).map_err(|_| {
        Fault::lasting("the proxy's address, from `proxySecretRef`, HTTPS_PROXY or HTTP_PROXY, is not valid")
    })
}

/// Whether one entry of `NO_PROXY` covers `url`.
fn covers(entry: &str, url: &Url) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return url.ip().is_some_and(|address| network.contains(&address));
    }
    let is_address = |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let host = match entry.rsplit_once(':').filter(|_| is_address(entry).is_none()) {
        Some((host, port)) if port.parse() == Ok(url.port()) => host,
        Some(_) => return false,
        None => entry,
    };
    if url.ip().is_some() {
        return is_address(host) == url.ip();
    }
    match host.strip_prefix("*.").or(host.strip_prefix('.')) {
        Some(domain) => url.host.ends_with(&format!(".{domain}")),
        None => !host.is_empty() && (url.host == host || url.host.ends_with(&format!(".{host}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exemptions_are_read_as_go_reads_them() {
        let cases = [
            ("a name covers itself", "a.test", "https://a.test", true),
            ("and the names under it", "x, a.test", "https://b.a.test", true),
            ("but no other ending", "a.test", "https://ba.test", false),
            ("a dot leaves the name itself out", ".a.test", "https://a.test", false),
            ("a star is as a dot", "*.a.test", "https://b.a.test", true),
            ("a port", "a.test:8443", "https://b.a.test:8443", true),
            ("the scheme's own port", "a.test:443", "https://a.test", true),
            ("another port", "a.test:8443", "https://a.test", false),
            ("a network", "10.0.0.0/8", "https://10.1.2.3:5000", true),
            ("another network", "10.0.0.0/8", "https://11.1.2.3", false),
            ("an address is no domain", "2.3", "https://10.1.2.3", false),
            ("IPv6", "fd00::1", "https://[fd00:0::1]", true),
            ("IPv6 with a port", "[fd00::1]:5000", "https://[fd00::1]:5000", true),
            ("everything", "x,*", "https://a.test", true),
            ("nothing", ",", "https://a.test.", false),
            ("loopback by name", "", "https://localhost:5000", true),
            ("loopback by address", "", "https://127.0.0.2", true),
        ];
        for (why, exemptions, url, expected) in cases {
            let proxies = Proxies { http: None, https: None, exemptions: exemptions.to_owned() };
            assert_eq!(proxies.exempts(&Url::parse(url).unwrap()), expected, "{why}");
        }
    }
}
