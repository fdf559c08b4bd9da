//! Quantities that can be added up.

use crisp_api::quantity::{self, Quantity};
use serde_json::Value;

const MILLI: i128 = 1000;

/// In thousandths, to which the API server rounds up too. It is never negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Amount(i128);

impl Amount {
    pub(crate) const ONE: Self = Self(MILLI);

    /// A number, or a quantity in a string.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text.trim()),
            Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let quantity = text.parse::<Quantity>().ok()?;
        match quantity.milli_value() {
            ..0 => None,
            i64::MAX => Some(Self::ONE.times(quantity.value())),
            milli => Some(Self(milli.into())),
        }
    }

    #[must_use]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// A negative count is none.
    #[must_use]
    pub(crate) fn times(self, count: i64) -> Self {
        Self(self.0.saturating_mul(count.max(0).into()))
    }

    pub(crate) fn whole(self) -> Option<i64> {
        i64::try_from(self.0 / MILLI).ok().filter(|_| self.0 % MILLI == 0)
    }

    /// As a quantity, with the largest suffix that is exact if the quota key counts bytes.
    pub(crate) fn shown(self, key: &str) -> String {
        if self.0 % MILLI != 0 {
            return format!("{}m", self.0);
        }
        let units = self.0 / MILLI;
        let is_bytes =
            key.ends_with("memory") || key.ends_with("storage") || key.contains("hugepages-");
        if is_bytes { quantity::abbreviate(units) } else { units.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_exact_to_a_thousandth() {
        for (text, key, shown) in [
            ("100m", "cpu", "100m"),
            ("0.1", "cpu", "100m"),
            (".5", "cpu", "500m"),
            ("2.", "cpu", "2"),
            ("1500e-3", "cpu", "1500m"),
            ("100u", "cpu", "1m"),
            ("+2k", "pods", "2000"),
            ("1.5Gi", "requests.memory", "1536Mi"),
            ("1e9", "requests.storage", "1G"),
            ("1Ei", "requests.storage", "1Ei"),
            ("0", "memory", "0"),
        ] {
            assert_eq!(Amount::parse(text).unwrap().shown(key), shown, "{text}");
        }
        for text in ["", "-1", "-1m", "1 Gi", "1.2.3", "Gi", "é"] {
            assert_eq!(Amount::parse(text), None, "{text}");
        }
    }
}
