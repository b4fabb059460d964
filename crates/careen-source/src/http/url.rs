//! Addresses, with their escapes kept as written: a signature or a server may depend on them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use careen_files::without_credentials;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::credentials::Login;
use crate::fault::{Fault, Result};

/// People write these in a chart's URL, and a request line cannot hold them.
const NEVER_PLAIN: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'`');
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// It prints without its login and its query, so it is safe in a message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Url {
    pub scheme: String,
    pub login: Option<Login>,
    /// In lower case. An IPv6 address has its brackets.
    pub host: String,
    port: Option<u16>,
    pub path: String,
    pub query: String,
}

impl Url {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::split(text).ok_or_else(|| {
            Fault::lasting(format_args!("`{}` is not a valid address", without_credentials(text)))
        })
    }

    fn split(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().split('#').next()?.split_once("://")?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, server) = authority.rsplit_once('@').map_or((None, authority), |(u, s)| (Some(u), s));
        let (host, port) = match server.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, Some(port.parse().ok()?)),
            _ => (server, None),
        };
        let login = user.map(|user| {
            let (name, password) = user.split_once(':').unwrap_or((user, ""));
            Login { name: unescape(name), password: unescape(password) }
        });
        is_host(host).then(|| Self {
            scheme: scheme.to_ascii_lowercase(),
            login,
            host: host.to_ascii_lowercase(),
            port,
            path: utf8_percent_encode(path, NEVER_PLAIN).to_string(),
            query: utf8_percent_encode(query, NEVER_PLAIN).to_string(),
        })
    }

    /// Where `reference` leads from here, by RFC 3986.
    pub(crate) fn join(&self, reference: &str) -> Result<Self> {
        let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
        if path.contains("://") {
            return Self::parse(reference);
        }
        if path.starts_with("//") {
            return Self::parse(&format!("{}:{reference}", self.scheme));
        }
        let merged = match path {
            "" => self.path.clone(),
            _ if path.starts_with('/') => path.to_owned(),
            _ => format!("{}/{path}", self.path.rsplit_once('/').map_or("", |(folder, _)| folder)),
        };
        let mut steps = Vec::new();
        for step in merged.split('/').skip(1) {
            match step {
                "." => {}
                ".." => _ = steps.pop(),
                _ => steps.push(step),
            }
        }
        Self::parse(&format!("{}://{}/{}{query}", self.scheme, self.authority(), steps.join("/")))
    }

    pub(crate) fn port(&self) -> u16 {
        self.port.unwrap_or_else(|| self.default_port())
    }

    fn default_port(&self) -> u16 {
        match &*self.scheme {
            "http" => 80,
            "ssh" => 22,
            _ => 443,
        }
    }

    /// The host, with its port unless that is the scheme's own.
    pub(crate) fn authority(&self) -> String {
        match self.port.filter(|port| *port != self.default_port()) {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }

    pub(crate) fn has_origin_of(&self, other: &Self) -> bool {
        (&self.scheme, &self.host, self.port()) == (&other.scheme, &other.host, other.port())
    }

    /// Whether a login for this address may follow a redirect to `other`: at its own origin, or from
    /// plain HTTP to HTTPS on its own host.
    pub(crate) fn shares_logins_with(&self, other: &Self) -> bool {
        self.has_origin_of(other)
            || (self.host == other.host && self.scheme == "http" && other.scheme == "https")
    }

    /// `None` if the host is a name.
    pub(crate) fn ip(&self) -> Option<IpAddr> {
        self.host.trim_matches(['[', ']']).parse().ok()
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.ip().is_some_and(|address| address.is_loopback())
    }

    pub(crate) fn with_query(&self) -> String {
        if self.query.is_empty() { self.to_string() } else { format!("{self}?{}", self.query) }
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority(), self.path)
    }
}

/// Strict, so that git, curl and ssh cannot read another host, or an option, in the same text.
fn is_host(text: &str) -> bool {
    let is_name = text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    is_name
        || text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.parse::<Ipv6Addr>().ok()).is_some()
}

pub(crate) fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub(crate) fn query_of(pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(name, value)| format!("{name}={}", escape(value))).collect::<Vec<_>>().join("&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_resolve() {
        let base = Url::parse("https://me:pw@A.test:443/charts/stable/?key=1").unwrap();
        let cases = [
            ("web-1.0.0.tgz", "https://a.test/charts/stable/web-1.0.0.tgz"),
            ("../../../x/./a b.tgz", "https://a.test/x/a%20b.tgz"),
            ("/v2/a%2Fb?last=https://x", "https://a.test/v2/a%2Fb?last=https://x"),
            ("?page=2", "https://a.test/charts/stable/?page=2"),
            ("//b.test:8443/x", "https://b.test:8443/x"),
            ("http://[::1]/x#part", "http://[::1]/x"),
        ];
        for (reference, expected) in cases {
            assert_eq!(base.join(reference).unwrap().with_query(), expected);
        }
    }
}
