//! One column's value as a field's type reads it.

use std::borrow::{Borrow, Cow};
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crisp_api::{Time, document, json};
use crisp_projection::ValueType;
use crisp_sql::Cell;
use serde::Deserialize;
use serde_json::{Number, Value};

/// A string that is borrowed from its JSON unless it has escapes.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// The value cannot be read as the type.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mismatch;

#[derive(Debug, PartialEq)]
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    Time(Time),
    /// Not parsed yet, so perhaps not JSON.
    Json(Cow<'a, str>),
}

impl<'a> Scalar<'a> {
    #[inline]
    pub(crate) fn read(cell: Cell<'a>, value_type: ValueType) -> Result<Self, Mismatch> {
        let scalar = match (value_type, cell) {
            (_, Cell::Null) => Some(Self::Null),
            (ValueType::String | ValueType::Json, Cell::Time(time)) => {
                Some(Self::Time(time.into()))
            }
            (ValueType::String, _) => text(cell).map(Self::Text),
            (ValueType::Integer, _) => integer(cell).map(|integer| Self::Number(integer.into())),
            (ValueType::Number, _) => float(cell).and_then(json::number).map(Self::Number),
            (ValueType::Boolean, _) => boolean(cell).map(Self::Bool),
            (ValueType::Timestamp, _) => time(cell).map(Self::Time),
            (ValueType::Date, _) => date(cell).map(|date| Self::Text(date.into())),
            (ValueType::Bytes, Cell::Bytes(bytes) | Cell::Text(bytes)) => {
                Some(Self::Text(BASE64_STANDARD.encode(bytes).into()))
            }
            (ValueType::Bytes, _) => None,
            (ValueType::Json, _) => text(cell).map(|text| {
                if text.trim_ascii() == "null" { Self::Null } else { Self::Json(text) }
            }),
        };
        scalar.ok_or(Mismatch)
    }

    #[inline]
    pub(crate) fn write(&self, out: &mut Vec<u8>) -> Result<(), Mismatch> {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Bool(value) => json::write(out, value),
            Self::Number(number) => json::write(out, number),
            Self::Text(text) => json::write_string(out, text),
            Self::Time(time) => write_time(out, *time),
            Self::Json(text) => json::copy(out, text).map_err(|_| Mismatch)?,
        }
        Ok(())
    }

    pub(crate) fn into_value(self) -> Result<Value, Mismatch> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(value) => value.into(),
            Self::Number(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::Time(time) => time.to_string().into(),
            Self::Json(text) => {
                let mut value = document::read_json(text.as_bytes()).map_err(|_| Mismatch)?.value;
                json::normalize_numbers(&mut value);
                value
            }
        })
    }
}

/// As [`Time`] displays, in quotes.
pub(crate) fn write_time(out: &mut Vec<u8>, time: Time) {
    out.push(b'"');
    write_bare_time(out, time);
    out.push(b'"');
}

/// As [`Time`] displays. A list has several in each row, and `Display` is slow.
pub(crate) fn write_bare_time(out: &mut Vec<u8>, time: Time) {
    let utc = time.utc();
    if utc.year() < 0 {
        // Writing to a `Vec` cannot fail.
        let _ = write!(out, "{time}");
        return;
    }
    let mut text = *b"0000-00-00T00:00:00";
    let year = [(0, (utc.year() / 100) as i8), (2, (utc.year() % 100) as i8)];
    let day = [(5, utc.month()), (8, utc.day())];
    let clock = [(11, utc.hour()), (14, utc.minute()), (17, utc.second())];
    for (place, number) in year.into_iter().chain(day).chain(clock) {
        text[place] += number.unsigned_abs() / 10;
        text[place + 1] += number.unsigned_abs() % 10;
    }
    out.extend_from_slice(&text);
    if utc.subsec_nanosecond() != 0 {
        // The leading 1 keeps the zeros.
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(1_000_000_000 + utc.subsec_nanosecond());
        out.push(b'.');
        out.extend_from_slice(&digits.trim_end_matches('0').as_bytes()[1..]);
    }
    out.push(b'Z');
}

/// Any value as text, or `None` for NULL.
#[inline]
pub(crate) fn text(cell: Cell<'_>) -> Option<Cow<'_, str>> {
    Some(match cell {
        Cell::Null => return None,
        // `from_utf8` is much the faster of the two on valid text.
        Cell::Text(bytes) | Cell::Bytes(bytes) => std::str::from_utf8(bytes)
            .map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed),
        Cell::Bool(value) => if value { "true" } else { "false" }.into(),
        Cell::Int(integer) => itoa::Buffer::new().format(integer).to_owned().into(),
        Cell::UInt(integer) => integer.to_string().into(),
        Cell::Float(float) if float.is_infinite() => {
            if float > 0.0 { "Infinity" } else { "-Infinity" }.into()
        }
        Cell::Float(float) => float.to_string().into(),
        Cell::Time(time) => Time::from(time).to_string().into(),
    })
}

fn trimmed(bytes: &[u8]) -> Option<&str> {
    std::str::from_utf8(bytes.trim_ascii()).ok()
}

#[inline]
pub(crate) fn integer(cell: Cell<'_>) -> Option<i64> {
    match cell {
        Cell::Int(integer) => Some(integer),
        Cell::UInt(integer) => integer.try_into().ok(),
        Cell::Float(float) => json::whole(float),
        Cell::Text(bytes) | Cell::Bytes(bytes) => {
            let text = trimmed(bytes)?;
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
        }
        _ => None,
    }
}

pub(crate) fn float(cell: Cell<'_>) -> Option<f64> {
    match cell {
        Cell::Int(integer) => Some(integer as f64),
        Cell::UInt(integer) => Some(integer as f64),
        Cell::Float(float) => Some(float),
        Cell::Text(bytes) | Cell::Bytes(bytes) => trimmed(bytes)?.parse().ok(),
        _ => None,
    }
}

pub(crate) fn boolean(cell: Cell<'_>) -> Option<bool> {
    match cell {
        Cell::Bool(value) => Some(value),
        Cell::UInt(_) => Some(true),
        // MySQL's BIT(1).
        Cell::Bytes(&[bit @ (0 | 1)]) => Some(bit == 1),
        Cell::Text(bytes) | Cell::Bytes(bytes) => match trimmed(bytes)? {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
            _ => None,
        },
        _ => integer(cell).map(|integer| integer != 0),
    }
}

#[inline]
pub(crate) fn time(cell: Cell<'_>) -> Option<Time> {
    match cell {
        Cell::Time(time) => Some(time.into()),
        Cell::Text(bytes) | Cell::Bytes(bytes) => Time::parse(trimmed(bytes)?),
        _ => None,
    }
}

/// A time with no time of day, as `2024-01-02`.
pub(crate) fn date(cell: Cell<'_>) -> Option<String> {
    let time = time(cell)?.utc();
    (time.time() == jiff::civil::Time::midnight()).then(|| time.date().to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(cell: Cell<'_>, value_type: ValueType) -> Option<Value> {
        Scalar::read(cell, value_type).and_then(Scalar::into_value).ok()
    }

    #[test]
    fn each_type_reads_what_a_database_may_hold_for_it() {
        for (cell, value_type, expected) in [
            (Cell::UInt(u64::MAX), ValueType::String, json!("18446744073709551615")),
            (Cell::Float(1e21), ValueType::String, json!("1000000000000000000000")),
            (Cell::Bool(true), ValueType::String, json!("true")),
            (Cell::Bytes(b"a\xff"), ValueType::String, json!("a\u{fffd}")),
            (Cell::Text(b" 42.00 "), ValueType::Integer, json!(42)),
            (Cell::Float(-3.0), ValueType::Integer, json!(-3)),
            (Cell::Text(b"1.50"), ValueType::Number, json!(1.5)),
            (Cell::Int(2), ValueType::Boolean, json!(true)),
            (Cell::Text(b"F"), ValueType::Boolean, json!(false)),
            (
                Cell::Text(b"2024-01-02 03:04:05.10+01"),
                ValueType::Timestamp,
                json!("2024-01-02T02:04:05.1Z"),
            ),
            (
                Cell::Text(b"[2.0, 9007199254740993]"),
                ValueType::Json,
                json!([2, 9_007_199_254_740_993_i64]),
            ),
            (Cell::Int(5), ValueType::Json, json!(5)),
        ] {
            assert_eq!(read(cell, value_type), Some(expected), "{cell:?} as {value_type}");
        }
    }

    #[test]
    fn a_time_is_written_as_it_displays() {
        for text in [
            "0001-02-03T04:05:06Z",
            "9999-12-31T23:59:59Z",
            "2030-10-20T00:00:00.25Z",
            "2030-10-20T00:00:00.000010001Z",
        ] {
            let mut out = Vec::new();
            write_time(&mut out, Time::parse(text).unwrap());
            assert_eq!(out, json::to_vec(text));
        }
    }

    #[test]
    fn nothing_is_rounded_or_guessed() {
        for (cell, value_type) in [
            (Cell::Text(b"1.5"), ValueType::Integer),
            (Cell::Float(1.5), ValueType::Integer),
            (Cell::UInt(u64::MAX), ValueType::Integer),
            (Cell::Text(b"NaN"), ValueType::Number),
            (Cell::Text(b"yes"), ValueType::Boolean),
            (Cell::Int(0), ValueType::Timestamp),
            (Cell::Text(b"{a,b}"), ValueType::Json),
            (Cell::Text(b"1 2"), ValueType::Json),
        ] {
            assert_eq!(read(cell, value_type), None, "{cell:?} as {value_type}");
        }
    }
}
