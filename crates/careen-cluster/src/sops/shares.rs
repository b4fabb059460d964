//! Joins the Shamir shares into which SOPS splits a data key among key groups.
//!
//! A share is one byte for each byte of the key, and then the point at which it was taken.

/// Each byte's polynomial at zero, by Lagrange's formula in AES's field. Damaged shares give a wrong key.
pub(super) fn combine(shares: &[Vec<u8>]) -> Vec<u8> {
    let points = Vec::from_iter(shares.iter().filter_map(|share| share.split_last()));
    let mut key = vec![0; points.first().map_or(0, |(_, bytes)| bytes.len())];
    for &(&own, bytes) in &points {
        let others = points.iter().map(|&(&point, _)| point).filter(|point| *point != own);
        let weight = others.fold(1, |weight, other| product(weight, product(other, inverse(other ^ own))));
        for (sum, &byte) in key.iter_mut().zip(bytes) {
            *sum ^= product(byte, weight);
        }
    }
    key
}

fn product(left: u8, right: u8) -> u8 {
    let doubled = |byte: u8| (byte << 1) ^ ((byte >> 7) * 0x1b);
    (0..8).rev().fold(0, |sum, bit| doubled(sum) ^ (((right >> bit) & 1) * left))
}

/// Every byte but zero gives 1 at the power of 255.
fn inverse(byte: u8) -> u8 {
    (0..254).fold(1, |power, _| product(power, byte))
}
