//! Instants as objects spell them, and ages as tables print them.

use std::fmt;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// An instant that displays as RFC 3339 in UTC, without trailing zeros.
///
/// It is a civil time because `jiff::Timestamp` ends before 9999-12-31, which tables often use for
/// "never".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(DateTime);

impl Time {
    /// The present, in whole seconds as Kubernetes keeps it.
    pub fn now() -> Self {
        let now = Self::from(Timestamp::now()).0;
        Self(now.with().subsec_nanosecond(0).build().unwrap_or(now))
    }

    pub const fn from_utc(time: DateTime) -> Self {
        Self(time)
    }

    pub fn utc(self) -> DateTime {
        self.0
    }

    /// Reads RFC 3339 and the spellings of SQL databases. Without a zone, the time is UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) =
            text.split_at_checked(10).filter(|(date, _)| date.as_bytes()[4] == b'-')?;
        let date: Date = date.parse().ok()?;
        if rest.is_empty() {
            return Some(Self(date.into()));
        }
        let rest = rest.strip_prefix(['T', 't', ' '])?;
        let (clock, zone) =
            rest.split_at(rest.find(['Z', 'z', '+', '-', ' ']).unwrap_or(rest.len()));
        let clock = clock.parse().ok().filter(|_| clock.len() >= 8 && !clock.contains('['))?;
        date.to_datetime(clock).checked_sub(zone_offset(zone)?).ok().map(Self)
    }

    /// How long before `now` this was, as the AGE column prints it.
    pub fn age(self, now: Self) -> String {
        let seconds = now.0.duration_since(self.0).as_secs();
        let (minutes, hours, days) = (seconds / 60, seconds / 3600, seconds / 86_400);
        let two_units = |large: i64, large_unit: &str, small: i64, small_unit: &str| match small {
            0 => format!("{large}{large_unit}"),
            _ => format!("{large}{large_unit}{small}{small_unit}"),
        };
        match seconds {
            ..-1 => "<invalid>".to_owned(),
            -1..120 => format!("{}s", seconds.max(0)),
            _ if minutes < 10 => two_units(minutes, "m", seconds % 60, "s"),
            _ if hours < 3 => format!("{minutes}m"),
            _ if hours < 8 => two_units(hours, "h", minutes % 60, "m"),
            _ if hours < 48 => format!("{hours}h"),
            _ if days < 8 => two_units(days, "d", hours % 24, "h"),
            _ if days < 2 * 365 => format!("{days}d"),
            _ if days < 8 * 365 => two_units(days / 365, "y", days % 365, "d"),
            _ => format!("{}y", days / 365),
        }
    }
}

/// Reads nothing, `Z`, `+hh`, `+hh:mm`, `+hh:mm:ss`, or Go's ` +hhmm ZONE`.
fn zone_offset(zone: &str) -> Option<SignedDuration> {
    if matches!(zone, "" | "Z" | "z") {
        return Some(SignedDuration::ZERO);
    }
    // PostgreSQL writes the era after the offset.
    let offset = zone.split_whitespace().next().filter(|_| !zone.ends_with(" BC"))?;
    let (sign, digits) =
        offset.split_at_checked(1).filter(|(sign, _)| matches!(*sign, "+" | "-"))?;
    let digits: Vec<u32> =
        digits.chars().filter(|c| *c != ':').map(|c| c.to_digit(10)).collect::<Option<_>>()?;
    if !matches!(digits.len(), 2 | 4 | 6) {
        return None;
    }
    let mut seconds = 0;
    for (pair, (unit, limit)) in digits.chunks(2).zip([(3600, 24), (60, 60), (1, 60)]) {
        seconds += unit * i64::from(Some(pair[0] * 10 + pair[1]).filter(|count| *count < limit)?);
    }
    Some(SignedDuration::from_secs(if sign == "-" { -seconds } else { seconds }))
}

impl From<Timestamp> for Time {
    fn from(instant: Timestamp) -> Self {
        Self(Offset::UTC.to_datetime(instant))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}Z", self.0)
    }
}

impl Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text)
            .ok_or_else(|| serde::de::Error::custom("expected a time such as 2006-01-02T15:04:05Z"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_becomes_rfc_3339_in_utc() {
        for (text, expected) in [
            ("2024-03-01", "2024-03-01T00:00:00Z"),
            ("2024-03-01T10:20:30", "2024-03-01T10:20:30Z"),
            ("2024-03-01T10:20:30.120000Z", "2024-03-01T10:20:30.12Z"),
            ("2024-03-01 00:20:30+02", "2024-02-29T22:20:30Z"),
            ("2024-03-01 10:20:30.000000001-05:30", "2024-03-01T15:50:30.000000001Z"),
            ("2024-03-01 10:20:30 +0100 CET", "2024-03-01T09:20:30Z"),
            ("9999-12-31 23:59:59", "9999-12-31T23:59:59Z"),
        ] {
            assert_eq!(Time::parse(text).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn what_is_not_a_time_is_refused() {
        let zones = ["2024-03-01 10:20:30 CET", "2024-03-01 10:20:30+1", "2024-03-01 10:20:30+25"];
        for text in ["", "0000-00-00", "2024-02-30", "20240301", "2024-03-01 10", "2024-03-0é"]
            .iter()
            .chain(&zones)
        {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }

    #[test]
    fn ages_lose_precision_as_they_grow() {
        let start = Time::parse("2000-01-01").unwrap();
        let day = 86_400;
        for (seconds, expected) in [
            (-5, "<invalid>"),
            (119, "119s"),
            (121, "2m1s"),
            (601, "10m"),
            (3 * 3600 + 60, "3h1m"),
            (47 * 3600, "47h"),
            (2 * day + 3600, "2d1h"),
            (729 * day, "729d"),
            (731 * day, "2y1d"),
            (3000 * day, "8y"),
        ] {
            assert_eq!(start.age(Time(start.0 + SignedDuration::from_secs(seconds))), expected);
        }
    }
}
