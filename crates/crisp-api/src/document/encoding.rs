//! Turns bytes into text: UTF-8, or UTF-16 after a byte order mark.

use std::borrow::Cow;

use super::{Position, ReadError, ReadErrorKind};

/// Files that were joined into one stream each bring their mark along.
const LATER_MARK: &str = "\n\u{feff}";
const UNMARKED: &str = "UTF-8, or UTF-16 with a byte order mark";

/// The text of a file, without byte order marks.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => Cow::Owned(utf16(rest, u16::from_le_bytes)?),
        [0xFE, 0xFF, rest @ ..] => Cow::Owned(utf16(rest, u16::from_be_bytes)?),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => Cow::Borrowed(utf8(rest)?),
    };
    // Unmarked UTF-16 and all UTF-32 get this far, as text that is full of NULs.
    match text.find('\0') {
        Some(at) => Err(fault(UNMARKED, &text[..at])),
        None if !text.is_ascii() && text.contains(LATER_MARK) => {
            Ok(text.replace(LATER_MARK, "\n").into())
        }
        None => Ok(text),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, ReadError> {
    str::from_utf8(bytes)
        .map_err(|error| fault(UNMARKED, &String::from_utf8_lossy(&bytes[..error.valid_up_to()])))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ReadError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| fault("valid UTF-16", &text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(fault("valid UTF-16", &text)) }
}

fn fault(expected: &'static str, text_before: &str) -> ReadError {
    ReadErrorKind::Encoding(expected).at(Position::START.after(text_before))
}
