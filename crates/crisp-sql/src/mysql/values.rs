//! Values in MySQL's binary protocol, both ways.

use std::io::Write;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use mysql_async::consts::ColumnType::{self, *};
use mysql_async::{Column, Value as Wire};

use super::dsn::Config;
use crate::time::UnixTime;
use crate::{Cell, Rows, Value};

const BINARY_CHARSET: u16 = 63;

pub(super) fn encode(value: &Value, wants_time: bool, zone: &TimeZone) -> Wire {
    match value {
        Value::Null => Wire::NULL,
        Value::Bool(value) => Wire::Int((*value).into()),
        Value::Int(value) => Wire::Int(*value),
        Value::UInt(value) => Wire::UInt(*value),
        Value::Float(value) => Wire::Double(*value),
        // MySQL refuses RFC 3339's `Z`, which is how an object spells a time.
        Value::Text(text) => {
            let instant = wants_time.then(|| encode_instant(text, zone)).flatten();
            instant.unwrap_or_else(|| Wire::Bytes(text.clone().into_bytes()))
        }
        Value::Bytes(bytes) => Wire::Bytes(bytes.clone()),
        Value::Time(time) => encode_civil(zone.to_datetime(*time)),
    }
}

pub(super) fn spells_instant(value: &Value) -> bool {
    let has_year = |text: &str| text.as_bytes().get(4) == Some(&b'-');
    matches!(value, Value::Text(text) if has_year(text) && encode_instant(text, &TimeZone::UTC).is_some())
}

pub(super) fn is_date(column: ColumnType) -> bool {
    matches!(column, MYSQL_TYPE_DATE | MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP)
}

fn encode_instant(text: &str, zone: &TimeZone) -> Option<Wire> {
    match text.parse::<Timestamp>() {
        Ok(time) => Some(encode_civil(zone.to_datetime(time))),
        // The last day of 9999 is no `Timestamp`, and stands for "never" in any zone.
        Err(_) => Some(encode_civil(text.strip_suffix('Z')?.parse().ok()?)),
    }
}

fn encode_civil(time: DateTime) -> Wire {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i8::unsigned_abs);
    let micros = time.subsec_nanosecond().unsigned_abs() / 1000;
    Wire::Date(time.year().max(0).unsigned_abs(), month, day, hour, minute, second, micros)
}

/// `text` is scratch space.
pub(super) fn push(
    value: &Wire,
    column: &Column,
    config: &Config,
    text: &mut Vec<u8>,
    rows: &mut Rows,
) {
    text.clear();
    let cell = match *value {
        Wire::NULL => Cell::Null,
        Wire::Int(value) => Cell::Int(value),
        Wire::UInt(value) => i64::try_from(value).map_or(Cell::UInt(value), Cell::Int),
        Wire::Double(value) => Cell::Float(value),
        // By its shortest decimal, or 0.1 would read as 0.10000000149011612.
        Wire::Float(value) => {
            let _ = write!(text, "{value:e}");
            let widened = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
            Cell::Float(widened.unwrap_or(value.into()))
        }
        Wire::Bytes(ref bytes) if is_binary(column) => Cell::Bytes(bytes),
        Wire::Bytes(ref bytes) => Cell::Text(bytes),
        // The zero date, which Go reads as its own zero time.
        Wire::Date(0, 0, 0, ..) if config.parse_time => {
            Cell::Time(Timestamp::constant(-62_135_596_800, 0))
        }
        Wire::Date(year, month, day, hour, minute, second, micros) => {
            let _ = write!(text, "{year:04}-{month:02}-{day:02}");
            if column.column_type() != MYSQL_TYPE_DATE {
                text.push(b' ');
                write_clock(text, [hour.into(), minute.into(), second.into(), micros], column);
            }
            match config.parse_time.then(|| instant(text, &config.zone)).flatten() {
                Some(time) => return rows.push_time(time),
                None => Cell::Text(text),
            }
        }
        Wire::Time(negative, days, hours, minute, second, micros) => {
            text.extend(negative.then_some(b'-'));
            let hours = days.saturating_mul(24).saturating_add(hours.into());
            write_clock(text, [hours, minute.into(), second.into(), micros], column);
            Cell::Text(text)
        }
    };
    rows.push(cell);
}

fn is_binary(column: &Column) -> bool {
    column.character_set() == BINARY_CHARSET
        && !matches!(
            column.column_type(),
            MYSQL_TYPE_JSON | MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL
        )
}

/// With as many fraction digits as the column declares.
fn write_clock(text: &mut Vec<u8>, [hour, minute, second, micros]: [u32; 4], column: &Column) {
    let _ = write!(text, "{hour:02}:{minute:02}:{second:02}");
    let digits = match column.decimals() {
        digits @ 1..=6 => usize::from(digits),
        _ if micros > 0 => 6,
        _ => return,
    };
    let _ = write!(text, ".{micros:06}");
    text.truncate(text.len() - (6 - digits));
}

pub(super) fn instant(text: &[u8], zone: &TimeZone) -> Option<UnixTime> {
    let as_utc = UnixTime::parse(text)?;
    let civil = as_utc.timestamp().filter(|_| *zone != TimeZone::UTC);
    let zoned = civil.and_then(|time| zone.to_timestamp(TimeZone::UTC.to_datetime(time)).ok());
    Some(zoned.map_or(as_utc, UnixTime::from))
}
