//! Kubernetes quantities: `64Mi`, `1.5G`, `1e6`, `500m`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A quantity, with the text that it was read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    text: String,
    value: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a quantity; write a number and an optional suffix, such as 512Ki, 64Mi or 1G"
)]
pub struct QuantityError(String);

impl Quantity {
    /// The amount, rounded away from zero to a whole number and held within an `i64`.
    pub fn value(&self) -> i64 {
        self.value
    }

    /// Like [`Self::value`], in thousandths.
    pub fn milli_value(&self) -> i64 {
        scaled_value(&self.text, 3).unwrap_or_default()
    }
}

/// A count with the largest suffix that is exact: `1536Mi`, `1G`, `1001`.
pub fn abbreviate(count: i128) -> String {
    let sizes = suffixes().filter_map(|(name, (twos, tens))| {
        Some((name, 10_i128.pow(tens.try_into().ok()?) << twos))
    });
    let exact = sizes.filter(|(_, size)| count != 0 && count % size == 0);
    let (suffix, size) = exact.max_by_key(|(_, size)| *size).unwrap_or(("", 1));
    format!("{}{suffix}", count / size)
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let value = scaled_value(text, 0).ok_or_else(|| QuantityError(text.into()))?;
        Ok(Self { text: text.into(), value })
    }
}

/// The amount times ten to the power `scale`.
fn scaled_value(text: &str, scale: i64) -> Option<i64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let number_end = unsigned.find(|c: char| c != '.' && !c.is_ascii_digit());
    let (number, suffix) = unsigned.split_at(number_end.unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || whole.len() + fraction.len() == 0 {
        return None;
    }
    let (twos, tens) = exponents(suffix)?;

    // Least significant digit first, so that any length is exact.
    let mut digits: Vec<u8> =
        whole.bytes().chain(fraction.bytes()).rev().map(|d| d - b'0').collect();
    multiply(&mut digits, 1 << twos);
    let tens = i64::from(tens) + scale - i64::try_from(fraction.len()).ok()?;
    let (dropped, kept) = digits.split_at(usize::try_from(-tens).unwrap_or(0).min(digits.len()));
    let magnitude = kept
        .iter()
        .rev()
        .fold(0_i64, |sum, digit| sum.saturating_mul(10).saturating_add(i64::from(*digit)))
        .saturating_mul(10_i64.saturating_pow(u32::try_from(tens).unwrap_or(0)))
        .saturating_add(i64::from(dropped.iter().any(|digit| *digit != 0)));
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn multiply(digits: &mut Vec<u8>, factor: u128) {
    let mut carry = 0;
    for digit in digits.iter_mut() {
        carry += u128::from(*digit) * factor;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
    digits.extend(carry.to_string().bytes().rev().map(|d| d - b'0'));
}

/// Each with the powers of two and of ten that it stands for.
fn suffixes() -> impl Iterator<Item = (&'static str, (u32, i32))> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip(-3..);
    binary
        .map(|(name, step)| (name, (10 * step, 0)))
        .chain(decimal.map(|(name, step)| (name, (0, 3 * step))))
}

fn exponents(suffix: &str) -> Option<(u32, i32)> {
    suffixes()
        .find_map(|(name, exponents)| (name == suffix).then_some(exponents))
        .or_else(|| Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrText)
    }
}

struct NumberOrText;

impl de::Visitor<'_> for NumberOrText {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity, such as 64Mi or 1000000")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.trim().parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Quantity, E> {
        self.visit_str(&number.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity;

    #[test]
    fn values_are_exact_and_round_up() {
        for (text, value) in [
            ("64Mi", 64 << 20),
            ("1.5Gi", 3 << 29),
            ("1k", 1000),
            ("1E", 10_i64.pow(18)),
            ("1E3", 1000),
            ("100m", 1),
            ("-1.1", -2),
            (".5Ki", 512),
            ("0e999", 0),
            ("1e-999", 1),
            ("9007199254740993", 9_007_199_254_740_993),
            ("99Ei", i64::MAX),
        ] {
            assert_eq!(text.parse::<Quantity>().unwrap().value(), value, "{text}");
        }
    }

    #[test]
    fn other_units_are_refused() {
        for text in ["", "Mi", "64MB", "64mi", "1K", "1 Gi", "1.2.3", "1e", "1e1.5"] {
            assert!(text.parse::<Quantity>().is_err(), "{text:?}");
        }
    }
}
