//! Kubernetes' libraries for URLs, IP addresses and CIDR ranges.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use careen_go::url::{self, Url};

use crate::cel::value::{Cidr, Outcome, Val, error, no_overload};

/// Kubernetes refuses an IPv4 address in the form of an IPv6 one.
pub(super) fn ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

pub(super) fn cidr(text: &str) -> Option<Cidr> {
    let (address, length) = text.split_once('/')?;
    let (address, prefix) = (ip(address)?, length.parse::<u32>().ok()?);
    (prefix <= if address.is_ipv4() { 32 } else { 128 } && prefix.to_string() == length)
        .then_some(Cidr { address, prefix })
}

pub(super) fn ip_method(name: &str, address: IpAddr) -> Outcome {
    let (is_link_local, is_link_local_multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), address.octets().starts_with(&[224, 0, 0])),
        IpAddr::V6(address) => (address.is_unicast_link_local(), address.segments()[0] & 0xff0f == 0xff02),
    };
    Ok(Val::Bool(match name {
        "family" => return Ok(Val::Int(if address.is_ipv4() { 4 } else { 6 })),
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => is_link_local,
        "isLinkLocalMulticast" => is_link_local_multicast,
        "isGlobalUnicast" => {
            let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
            !is_special && !is_link_local && address != Ipv4Addr::BROADCAST
        }
        _ => return Err(no_overload()),
    }))
}

pub(super) fn cidr_method(name: &str, range: Cidr, rest: &[Val]) -> Outcome {
    let has = |address: IpAddr| masked(address, range.prefix) == masked(range.address, range.prefix);
    let covers = |other: Cidr| other.prefix >= range.prefix && has(other.address);
    Ok(match (name, rest) {
        ("ip", []) => Val::Ip(range.address),
        ("prefixLength", []) => Val::Int(range.prefix.into()),
        ("masked", []) => Val::Cidr(Cidr { address: masked(range.address, range.prefix), ..range }),
        ("containsIP", [Val::Ip(address)]) => Val::Bool(has(*address)),
        ("containsIP", [Val::String(text)]) => {
            Val::Bool(has(ip(text).ok_or_else(|| error("a string is no valid ip"))?))
        }
        ("containsCIDR", [Val::Cidr(other)]) => Val::Bool(covers(*other)),
        ("containsCIDR", [Val::String(text)]) => {
            Val::Bool(covers(cidr(text).ok_or_else(|| error("a string is no valid cidr"))?))
        }
        _ => return Err(no_overload()),
    })
}

/// `address` with only its first `prefix` bits.
fn masked(address: IpAddr, prefix: u32) -> IpAddr {
    match address {
        IpAddr::V4(address) => Ipv4Addr::from(address.to_bits() & !u32::MAX.unbounded_shr(prefix)).into(),
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() & !u128::MAX.unbounded_shr(prefix)).into(),
    }
}

pub(super) fn url_method(name: &str, url: &Url) -> Outcome {
    let text = |bytes: &[u8]| Val::text(String::from_utf8_lossy(bytes));
    Ok(match name {
        "getScheme" => text(&url.scheme),
        "getHost" => text(&url.host),
        "getHostname" => text(url.hostname()),
        "getPort" => {
            let digits = url.host.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            let (before, port) = url.host.split_at(url.host.len() - digits);
            text(if before.ends_with(b":") { port } else { b"" })
        }
        "getEscapedPath" => text(&url::escape(&url.path, url::Part::Path)),
        "getQuery" => {
            let decoded = |part: &str| url::unescape(part.replace('+', " ").as_bytes()).ok();
            let mut values = BTreeMap::<_, Vec<_>>::new();
            for pair in String::from_utf8_lossy(&url.query).split('&').filter(|pair| !pair.is_empty()) {
                let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
                if let (Some(key), Some(value)) = (decoded(key), decoded(value)) {
                    values.entry(key).or_default().push(text(&value));
                }
            }
            Val::map(values.into_iter().map(|(key, values)| (text(&key), Val::list(values))).collect())
        }
        _ => return Err(no_overload()),
    })
}
