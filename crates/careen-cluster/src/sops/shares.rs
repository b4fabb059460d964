//! Joins the Shamir shares into which SOPS splits a data key among key groups.
//!
//! A share is one byte for each byte of the key, and then the point at which it was taken.

/// Each byte's polynomial at zero, by Lagrange's formula in AES's field. Damaged shares give a wrong key.
pub(super) fn combine(shares: &[Vec<u8>]) -> Vec<u8> {
    let points = Vec::from_iter(shares.iter().filter_map(|share| share.split_last()));
    let mut key = vec![0; points.first().map_or(0, |(_, bytes)| bytes.len())];
    for &(&own, bytes) in &points {
        let mut weight = 1;
        for &(&other, _) in &points {
            if other != own {
                weight = product(weight, product(other, inverse(other ^ own)));
            }
        }
        for (sum, &byte) in key.iter_mut().zip(bytes) {
            *sum ^= product(byte, weight);
        }
    }
    key
}

/// Multiplies in AES's field.
fn product(left: u8, right: u8) -> u8 {
    let mut sum: u8 = 0;
    for bit in (0..8).rev() {
        let doubled = (sum << 1) ^ ((sum >> 7) * 0x1b);
        sum = doubled ^ (((right >> bit) & 1) * left);
    }
    sum
}

/// The inverse in AES's field, where every byte but zero gives 1 at the power of 255.
fn inverse(byte: u8) -> u8 {
    let mut power = 1;
    for _ in 0..254 {
        power = product(power, byte);
    }
    power
}
