//! IP addresses and ranges.
//!
//! Before Kubernetes 1.36 the older fields also take leading zeros, IPv4 written as IPv6, and ranges
//! with bits set past their prefix.

use std::net::{IpAddr, Ipv4Addr};

use crate::built_in::field::Field;

const STRICT_SINCE: u64 = 36;

#[derive(Clone, Copy)]
pub(super) struct Cidr {
    address: IpAddr,
    prefix_length: u32,
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let cidr = Self { address: parse_ip(address)?, prefix_length: decimal(length)? };
        (cidr.prefix_length <= cidr.width()).then_some(cidr)
    }

    fn width(self) -> u32 {
        if self.address.is_ipv4() { 32 } else { 128 }
    }

    fn bits(self) -> u128 {
        match self.address {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        }
    }

    /// The bits of the address that come after the first `length`.
    fn host_mask(self, length: u32) -> u128 {
        u128::MAX.checked_shr(128 - self.width() + length).unwrap_or(0)
    }

    pub(super) fn is_strict_subset_of(self, outer: Self) -> bool {
        self.width() == outer.width()
            && self.prefix_length > outer.prefix_length
            && (self.bits() ^ outer.bits()) & !self.host_mask(outer.prefix_length) == 0
    }
}

fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// It takes leading zeros.
pub(super) fn parse_ip(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets: Option<Vec<u8>> = text.split('.').map(|part| decimal(part)?.try_into().ok()).collect();
    Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets?).ok()?).into())
}

fn check_strictly(field: Field<'_>, address: &str) {
    match address.parse::<IpAddr>() {
        Err(_) => field.invalid(format!("`{address}` must not have leading 0s")),
        Ok(parsed) if parsed != parsed.to_canonical() => {
            field.invalid(format!("`{address}` must not be an IPv4-mapped IPv6 address"));
        }
        Ok(_) => {}
    }
}

/// The address that `field` must hold.
pub(super) fn ip(field: Field<'_>) -> Option<IpAddr> {
    let text = field.text();
    let address = parse_ip(text);
    if address.is_none() {
        field.invalid(format!("`{text}` must be a valid IP address"));
    } else if field.release() >= STRICT_SINCE {
        check_strictly(field, text);
    }
    address.map(|address| address.to_canonical())
}

/// The same, for an address that traffic from elsewhere must be able to reach.
pub(super) fn routable_ip(field: Field<'_>) {
    let is_link_local = |address: IpAddr| match address {
        IpAddr::V4(address) => address.is_link_local() || address.octets()[..3] == [224, 0, 0],
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02,
    };
    match ip(field) {
        Some(address) if address.is_unspecified() => field.invalid("may not be unspecified"),
        Some(address) if address.is_loopback() => field.invalid("may not be in the loopback range"),
        Some(address) if is_link_local(address) => field.invalid("may not be in the link-local range"),
        _ => {}
    }
}

/// The range `text`, which `field` holds.
pub(super) fn cidr(field: Field<'_>, text: &str) -> Option<Cidr> {
    let Some(cidr) = Cidr::parse(text) else {
        field.invalid(format!("`{text}` must be a valid CIDR value, such as `10.9.8.0/24`"));
        return None;
    };
    if field.release() >= STRICT_SINCE {
        check_strictly(field, text.split('/').next().unwrap_or_default());
        if cidr.bits() & cidr.host_mask(cidr.prefix_length) != 0 {
            field.invalid(format!("`{text}` must not have bits set beyond the prefix length"));
        }
    }
    Some(cidr)
}
