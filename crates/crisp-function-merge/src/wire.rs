//! The fields of a protobuf message, read in place. prost's messages would copy every string.

use prost::{decode_length_delimiter, encode_length_delimiter};

const VARINT: usize = 0;
const FIXED_64: usize = 1;
const DELIMITED: usize = 2;
const FIXED_32: usize = 5;
/// A tag is a field's number, and then its wire type in this many bits.
const TYPE_BITS: usize = 3;
const MAX_FIELD_NUMBER: usize = (1 << 29) - 1;
/// A varint below this is one byte.
const ONE_BYTE: u8 = 0x80;

/// The bytes are not a message of the expected type.
#[derive(Debug)]
pub(crate) struct Invalid;

pub(crate) enum Payload<'a> {
    Varint(usize),
    Double(f64),
    Fixed32,
    Bytes(&'a [u8]),
}

/// Reads the strings of one message. Most tags and lengths are ASCII, so one check of UTF-8 covers
/// a run of many strings, at a fraction of the cost of a check for each.
pub(crate) struct Strings<'a> {
    message: &'a [u8],
    /// The part of `message` that was checked last.
    run: &'a str,
}

impl<'a> Strings<'a> {
    pub(crate) fn of(message: &'a [u8]) -> Self {
        Self { message, run: "" }
    }

    /// `bytes` must be a part of the message.
    #[inline]
    pub(crate) fn read(&mut self, bytes: &[u8]) -> Result<&'a str, Invalid> {
        let offset_in = |whole: &[u8]| bytes.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
        let checked = self.run.get(offset_in(self.run.as_bytes())..);
        if let Some(text) = checked.and_then(|rest| rest.get(..bytes.len())) {
            return Ok(text);
        }
        let rest = self.message.get(offset_in(self.message)..).ok_or(Invalid)?;
        let run = str::from_utf8(rest).or_else(|end| str::from_utf8(&rest[..end.valid_up_to()]));
        self.run = run.map_err(|_| Invalid)?;
        self.run.get(..bytes.len()).ok_or(Invalid)
    }
}

/// Takes the first field off `message`, and gives its number too.
#[inline(always)]
pub(crate) fn take_field<'a>(message: &mut &'a [u8]) -> Result<(usize, Payload<'a>), Invalid> {
    let tag = take_varint(message)?;
    let payload = match tag & ((1 << TYPE_BITS) - 1) {
        VARINT => Payload::Varint(take_varint(message)?),
        FIXED_64 => Payload::Double(f64::from_le_bytes(take_array(message)?)),
        FIXED_32 => take_array::<4>(message).map(|_| Payload::Fixed32)?,
        DELIMITED => {
            let length = take_varint(message)?;
            Payload::Bytes(message.split_off(..length).ok_or(Invalid)?)
        }
        _ => return Err(Invalid),
    };
    match tag >> TYPE_BITS {
        number @ 1..=MAX_FIELD_NUMBER => Ok((number, payload)),
        _ => Err(Invalid),
    }
}

#[inline]
fn take_varint(message: &mut &[u8]) -> Result<usize, Invalid> {
    match message.split_first() {
        Some((&byte, rest)) if byte < ONE_BYTE => {
            *message = rest;
            Ok(byte.into())
        }
        _ => take_long_varint(message),
    }
}

#[cold]
fn take_long_varint(message: &mut &[u8]) -> Result<usize, Invalid> {
    decode_length_delimiter(message).map_err(|_| Invalid)
}

fn take_array<const N: usize>(message: &mut &[u8]) -> Result<[u8; N], Invalid> {
    let (array, rest) = message.split_first_chunk().ok_or(Invalid)?;
    *message = rest;
    Ok(*array)
}

pub(crate) fn put_integer(out: &mut Vec<u8>, number: usize, value: usize) {
    put_varint(out, number << TYPE_BITS | VARINT);
    put_varint(out, value);
}

pub(crate) fn put_double(out: &mut Vec<u8>, number: usize, value: f64) {
    put_varint(out, number << TYPE_BITS | FIXED_64);
    out.extend(value.to_le_bytes());
}

#[inline]
pub(crate) fn put_bytes(out: &mut Vec<u8>, number: usize, bytes: &[u8]) {
    put_varint(out, number << TYPE_BITS | DELIMITED);
    put_varint(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// A field that holds the message that `write` appends.
#[inline]
pub(crate) fn put_message(out: &mut Vec<u8>, number: usize, write: impl FnOnce(&mut Vec<u8>)) {
    // The length comes first and is known last. Most fit the one byte that is kept for it.
    put_bytes(out, number, &[]);
    let start = out.len();
    write(out);
    let length = out.len() - start;
    if let Ok(byte @ ..ONE_BYTE) = u8::try_from(length) {
        out[start - 1] = byte;
    } else {
        let mut varint = Vec::new();
        put_varint(&mut varint, length);
        out.splice(start - 1..start, varint);
    }
}

#[inline]
fn put_varint(out: &mut Vec<u8>, value: usize) {
    match u8::try_from(value) {
        Ok(byte @ ..ONE_BYTE) => out.push(byte),
        _ => put_long_varint(out, value),
    }
}

#[cold]
fn put_long_varint(out: &mut Vec<u8>, value: usize) {
    // This fails only for lack of room, and a `Vec` grows.
    _ = encode_length_delimiter(value, out);
}
