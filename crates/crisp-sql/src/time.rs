//! Times as databases spell them. Parsed by hand, because a list reads several in each row.

use jiff::Timestamp;

const SECONDS_A_DAY: i64 = 86_400;
/// The calendar repeats itself after 400 years.
const DAYS_AN_ERA: i64 = 146_097;

/// An instant with a four-digit year. Unlike [`Timestamp`], it reaches the end of 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnixTime {
    second: i64,
    nanosecond: i32,
}

impl UnixTime {
    /// Reads a date, then optionally a time after `T` or a space, then optionally an offset.
    /// No offset means UTC.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let (&[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1], rest) = text.split_first_chunk()?
        else {
            return None;
        };
        let year = two_digits(y0, y1)? * 100 + two_digits(y2, y3)?;
        let midnight = days_from_1970(year, two_digits(m0, m1)?, two_digits(d0, d1)?)?;
        let midnight = midnight * SECONDS_A_DAY;
        if rest.is_empty() {
            return Some(Self { second: midnight, nanosecond: 0 });
        }
        let (&[b' ' | b'T' | b't', h0, h1, b':', m0, m1], rest) = rest.split_first_chunk()? else {
            return None;
        };
        let (second, (nanosecond, rest)) = match rest {
            [b':', s0, s1, rest @ ..] => (two_digits(*s0, *s1)?, fraction(rest)?),
            _ => (0, (0, rest)),
        };
        let (hour, minute) = (two_digits(h0, h1)?, two_digits(m0, m1)?);
        if hour > 23 || minute > 59 || second > 59 {
            return None;
        }
        let second = midnight + hour * 3600 + minute * 60 + second - offset(rest)?;
        Some(Self { second, nanosecond })
    }

    #[inline]
    pub(crate) fn timestamp(self) -> Option<Timestamp> {
        Timestamp::new(self.second, self.nanosecond).ok()
    }

    /// RFC 3339 for a time past [`Timestamp::MAX`]: that of 400 years before, with the year put back.
    pub(crate) fn distant_rfc3339(self) -> String {
        let earlier = Self { second: self.second - DAYS_AN_ERA * SECONDS_A_DAY, ..self };
        let text = earlier.timestamp().unwrap_or_default().to_string();
        let (year, rest) = text.split_at_checked(4).unwrap_or_default();
        format!("{}{rest}", year.parse::<u32>().unwrap_or_default() + 400)
    }
}

impl From<Timestamp> for UnixTime {
    fn from(time: Timestamp) -> Self {
        Self { second: time.as_second(), nanosecond: time.subsec_nanosecond() }
    }
}

#[inline]
fn two_digits(tens: u8, ones: u8) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| i64::from(tens) * 10 + i64::from(ones))
}

fn days_from_1970(year: i64, month: i64, day: i64) -> Option<i64> {
    const BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    const YEAR_0_TO_1970: i64 = 719_528;
    let index = usize::try_from(month - 1).ok()?;
    let (start, end) = (*BEFORE_MONTH.get(index)?, *BEFORE_MONTH.get(index + 1)?);
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if day < 1 || day > end - start + i64::from(leap && month == 2) {
        return None;
    }
    let earlier_leap_days = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let day_of_year = start + i64::from(leap && month > 2) + day - 1;
    Some(year * 365 + earlier_leap_days + day_of_year - YEAR_0_TO_1970)
}

/// Splits off `.digits`, as nanoseconds.
fn fraction(text: &[u8]) -> Option<(i32, &[u8])> {
    let [b'.', rest @ ..] = text else { return Some((0, text)) };
    let (digits, rest) = rest.split_at(rest.iter().take_while(|b| b.is_ascii_digit()).count());
    let (mut nanosecond, mut unit) = (0, 100_000_000);
    for digit in digits {
        nanosecond += i32::from(digit - b'0') * unit;
        unit /= 10;
    }
    (!digits.is_empty()).then_some((nanosecond, rest))
}

/// Seconds east of UTC.
fn offset(text: &[u8]) -> Option<i64> {
    let (sign, hours, minutes, seconds) = match *text {
        [] | [b'Z' | b'z'] => return Some(0),
        [sign, h0, h1] => (sign, two_digits(h0, h1)?, 0, 0),
        // The second is how Go prints a time: the zone's name follows, and adds nothing.
        [sign, h0, h1, b':', m0, m1] | [b' ', sign, h0, h1, m0, m1, b' ', _, ..] => {
            (sign, two_digits(h0, h1)?, two_digits(m0, m1)?, 0)
        }
        // Local mean times, from before a place had a time zone.
        [sign, h0, h1, b':', m0, m1, b':', s0, s1] => {
            (sign, two_digits(h0, h1)?, two_digits(m0, m1)?, two_digits(s0, s1)?)
        }
        _ => return None,
    };
    let east = hours * 3600 + minutes * 60 + seconds;
    match sign {
        _ if minutes > 59 || seconds > 59 => None,
        b'+' => Some(east),
        b'-' => Some(-east),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::tz::TimeZone;

    use super::*;

    fn read(text: &str) -> Option<String> {
        Some(UnixTime::parse(text.as_bytes())?.timestamp()?.to_string())
    }

    #[test]
    fn every_spelling_reads_as_its_instant() {
        for (text, instant) in [
            ("2024-02-29", "2024-02-29T00:00:00Z"),
            ("2024-02-29 10:11", "2024-02-29T10:11:00Z"),
            ("2024-02-29T10:11:12.5Z", "2024-02-29T10:11:12.5Z"),
            ("2024-02-29 10:11:12.1234567891", "2024-02-29T10:11:12.123456789Z"),
            ("2024-02-29 10:11:12-03", "2024-02-29T13:11:12Z"),
            ("2024-02-29 10:11:12+05:45", "2024-02-29T04:26:12Z"),
            ("1890-01-01 00:19:32+00:19:32", "1890-01-01T00:00:00Z"),
            ("2024-02-29 10:11:12 +0100 CET", "2024-02-29T09:11:12Z"),
            ("1969-12-31 23:59:59.75", "1969-12-31T23:59:59.75Z"),
        ] {
            assert_eq!(read(text).as_deref(), Some(instant), "{text}");
        }
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in [
            "",
            "infinity",
            "0000-00-00",
            "2023-02-29",
            "2024-13-01",
            "2024-01-01 24:00:00",
            "2024-01-01 10:00:00.",
            "0044-03-15 BC",
            "0044-03-15 10:00:00 BC",
            "0044-03-15 10:00:00+00 BC",
            "12024-01-01",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    #[test]
    fn the_calendar_agrees_with_jiff() {
        for date in jiff::civil::date(0, 1, 1).series(53.days()).take_while(|d| d.year() < 9999) {
            let expected = date.to_zoned(TimeZone::UTC).unwrap().timestamp();
            assert_eq!(read(&date.to_string()), Some(expected.to_string()));
        }
    }

    #[test]
    fn the_last_day_of_9999_is_spelled_as_rfc_3339() {
        let time = UnixTime::parse(b"9999-12-31 23:59:59.5").unwrap();
        assert_eq!(time.timestamp(), None);
        assert_eq!(time.distant_rfc3339(), "9999-12-31T23:59:59.5Z");
    }
}
