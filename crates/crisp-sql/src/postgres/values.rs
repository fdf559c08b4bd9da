//! Values in PostgreSQL's text format, both ways.

use std::fmt::Write;
use std::sync::Arc;

use bytes::{BufMut, BytesMut};
use postgres_protocol::IsNull;

use super::wire::{Body, malformed};
use crate::time::UnixTime;
use crate::{Cell, Error, Rows, Value};

pub(super) fn encode(value: &Value, out: &mut BytesMut) -> IsNull {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    match value {
        Value::Null => return IsNull::Yes,
        Value::Bool(value) => out.put_slice(if *value { b"true" } else { b"false" }),
        Value::Int(value) => out.put_slice(itoa::Buffer::new().format(*value).as_bytes()),
        Value::UInt(value) => out.put_slice(itoa::Buffer::new().format(*value).as_bytes()),
        Value::Float(f64::INFINITY) => out.put_slice(b"Infinity"),
        Value::Float(f64::NEG_INFINITY) => out.put_slice(b"-Infinity"),
        // With no exponent, so that a whole number suits an integer column.
        Value::Float(value) => drop(write!(out, "{value}")),
        Value::Text(text) => out.put_slice(text.as_bytes()),
        Value::Bytes(bytes) => {
            out.put_slice(br"\x");
            for byte in bytes {
                out.put_slice(&[HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
            }
        }
        Value::Time(time) => drop(write!(out, "{time}")),
    }
    IsNull::No
}

#[derive(Clone, Copy)]
enum Decoder {
    Text,
    Bool,
    Int,
    Float,
    Bytea,
    Time,
}

impl Decoder {
    /// The server describes a domain by its base type.
    fn for_type(oid: i32) -> Self {
        match oid {
            16 => Self::Bool,
            17 => Self::Bytea,
            // int8, int2, int4, oid
            20 | 21 | 23 | 26 => Self::Int,
            700 | 701 => Self::Float,
            // date, timestamp, timestamptz
            1082 | 1114 | 1184 => Self::Time,
            _ => Self::Text,
        }
    }

    /// What does not parse stays text: `infinity`, a date BC, a year of five digits.
    #[inline]
    fn push(self, text: &[u8], rows: &mut Rows) {
        let decoded = match self {
            Self::Text => None,
            Self::Bool => Some(Cell::Bool(text == b"t")),
            Self::Int => integer(text).map(Cell::Int),
            Self::Float => str::from_utf8(text).ok().and_then(|t| t.parse().ok()).map(Cell::Float),
            Self::Bytea => match bytea(text) {
                Some(bytes) => return rows.push(Cell::Bytes(&bytes)),
                None => None,
            },
            Self::Time => match UnixTime::parse(text) {
                Some(time) => return rows.push_time(time),
                None => None,
            },
        };
        rows.push(decoded.unwrap_or(Cell::Text(text)));
    }
}

/// The columns of a statement's result.
#[derive(Default)]
pub(super) struct Shape {
    pub(super) columns: Arc<[String]>,
    decoders: Vec<Decoder>,
}

impl Shape {
    /// Reads a `RowDescription`.
    pub(super) fn parse(mut body: Body<'_>) -> Result<Self, Error> {
        let (mut columns, mut decoders) = (Vec::new(), Vec::new());
        for _ in 0..body.count()? {
            columns.push(String::from_utf8_lossy(body.string()?).into_owned());
            let _table_and_position: [u8; 6] = body.array()?;
            decoders.push(Decoder::for_type(body.int32()?));
            let _size_modifier_and_format: [u8; 8] = body.array()?;
        }
        Ok(Self { columns: columns.into(), decoders })
    }

    /// The longest `DataRow` that could decode to `bytes`. An escaped `bytea` takes four
    /// characters a byte, and a number or a time fewer than 64.
    pub(super) fn longest_row(&self, bytes: usize) -> usize {
        bytes.saturating_mul(4).saturating_add(64 * (self.decoders.len() + 1))
    }

    /// Reads a `DataRow`.
    #[inline]
    pub(super) fn push_row(&self, mut body: Body<'_>, rows: &mut Rows) -> Result<(), Error> {
        if body.count()? != self.decoders.len() {
            return Err(malformed());
        }
        rows.reserve_row(body.0.len());
        for decoder in &self.decoders {
            match body.value()? {
                Some(text) => decoder.push(text, rows),
                None => rows.push(Cell::Null),
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = match text {
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    // Nineteen digits fit a u64.
    if digits.is_empty() || digits.len() > 19 {
        return None;
    }
    let mut magnitude = 0;
    for digit in digits {
        let digit = digit.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        magnitude = magnitude * 10 + u64::from(digit);
    }
    if negative { 0_i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// Reads either `bytea_output`.
fn bytea(mut text: &[u8]) -> Option<Vec<u8>> {
    let number = |digits: &[u8], radix| {
        let add = |sum: u32, digit: &u8| Some(sum * radix + char::from(*digit).to_digit(radix)?);
        u8::try_from(digits.iter().try_fold(0, add)?).ok()
    };
    if let Some(hex) = text.strip_prefix(br"\x") {
        return hex.chunks(2).map(|pair| number(pair, 16)).collect();
    }
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] => return Some(bytes),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', a, b, c, rest @ ..] => (number(&[*a, *b, *c], 8)?, rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn integers_agree_with_the_standard_library() {
        let edges = [i128::from(i64::MIN), i64::MAX.into(), u64::MAX.into(), 0];
        let numbers = edges.into_iter().flat_map(|edge| edge - 2..=edge + 2).map(|n| n.to_string());
        for text in numbers.chain(["", "-", "1.0", "1e3"].map(str::to_owned)) {
            assert_eq!(super::integer(text.as_bytes()), text.parse().ok(), "{text}");
        }
    }
}
