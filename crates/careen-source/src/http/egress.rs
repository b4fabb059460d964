//! Keeps a stranger's manifests from reaching the network that careen runs in.
//!
//! The check is made on the addresses that are then connected to, so neither a redirect nor a name
//! that answers differently the second time gets past it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use super::Url;
use crate::fault::{Fault, Result};

#[derive(Debug, Clone)]
pub(crate) struct EgressGuard {
    /// The user's own mirrors and proxy, by host and port.
    pub(super) trusted: Vec<(String, u16)>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} has an address that is not public, which `--restrict-egress` refuses")]
pub(super) struct Refusal(String);

impl EgressGuard {
    pub(super) fn check(&self, host: &str, addresses: &[SocketAddr]) -> std::result::Result<(), Refusal> {
        let is_trusted = |port| self.trusted.iter().any(|server| server.0 == host && server.1 == port);
        let is_allowed = |address: &SocketAddr| is_public(address.ip()) || is_trusted(address.port());
        if addresses.iter().all(is_allowed) { Ok(()) } else { Err(Refusal(host.to_owned())) }
    }

    /// For connections that git or a proxy makes. A name that does not resolve here is refused too,
    /// since they might know it.
    pub(crate) fn addresses_of(&self, url: &Url) -> Result<Vec<SocketAddr>> {
        let found = format!("{}:{}", url.host, url.port()).to_socket_addrs();
        let addresses = Vec::from_iter(found.map_err(|error| Fault::passing(error).within(&url.host))?);
        self.check(&url.host, &addresses).map_err(Fault::lasting)?;
        Ok(addresses)
    }
}

/// By IANA's registries of special-purpose addresses.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(is_reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::is_public;

    #[test]
    fn only_the_public_internet_is_public() {
        let cases = [
            ("loopback", "127.0.0.1 127.9.9.9 ::1", false),
            ("unspecified", "0.0.0.0 0.1.2.3 ::", false),
            ("private", "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fc00::1 fd12::1", false),
            ("link-local", "169.254.0.1 fe80::1", false),
            ("shared by carriers", "100.64.0.1 100.127.255.255", false),
            ("multicast and broadcast", "224.0.0.1 255.255.255.255 ff02::1", false),
            ("IPv4 inside IPv6", "::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:101:: ::10.0.0.1", false),
            ("just outside the ranges", "9.255.255.255 172.32.0.1 100.128.0.1 169.255.0.1", true),
            ("public IPv6", "2600::1 ::ffff:11.0.0.1 64:ff9b::b00:1", true),
        ];
        for (why, addresses, expected) in cases {
            for address in addresses.split(' ') {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{why}: {address}");
            }
        }
    }
}
