//! Joins the shares of a data key that SOPS split between key groups.

/// A share is a polynomial's value for each byte of the key, and then the point that they were
/// taken at.
/// Too few shares, or wrong ones, give a wrong key, which decrypts nothing.
pub(super) fn combine(shares: &[Vec<u8>]) -> Vec<u8> {
    let shares: Vec<(&u8, &[u8])> = shares.iter().filter_map(|share| share.split_last()).collect();
    let mut key = vec![0; shares.first().map_or(0, |(_, values)| values.len())];
    for &(&point, values) in &shares {
        // Lagrange's weight at zero, in a field where subtraction is XOR.
        let others = shares.iter().map(|&(&other, _)| other).filter(|&other| other != point);
        let weight = others.map(|other| multiply(other, invert(other ^ point))).fold(1, multiply);
        key.iter_mut().zip(values).for_each(|(byte, &value)| *byte ^= multiply(value, weight));
    }
    key
}

/// In AES's field, with no branch on the operands.
fn multiply(left: u8, right: u8) -> u8 {
    (0..8).rev().fold(0, |product: u8, bit| {
        (product << 1) ^ ((product >> 7) * 0x1b) ^ (((right >> bit) & 1) * left)
    })
}

fn invert(value: u8) -> u8 {
    std::iter::repeat_n(value, 254).fold(1, multiply)
}
