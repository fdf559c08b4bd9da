//! The values of literal tokens.

use super::lexer::{Class, Token};
use crate::Value;

const BAD_ESCAPE: &str = "unable to unescape string";

/// The value of `token`, or what is wrong with it.
pub(super) fn value(token: Token<'_>, negative: bool) -> Result<Value<'static>, &'static str> {
    let text = token.text;
    match token.class {
        Class::Int => magnitude(text)
            .map(|number| if negative { -i128::from(number) } else { i128::from(number) })
            .and_then(|number| number.try_into().ok())
            .map(Value::Int)
            .ok_or("invalid int literal"),
        Class::Uint => {
            magnitude(&text[..text.len() - 1]).map(Value::Uint).ok_or("invalid uint literal")
        }
        Class::Double => match text.parse::<f64>() {
            Ok(number) if number.is_finite() => {
                Ok(Value::Double(if negative { -number } else { number }))
            }
            _ => Err("invalid double literal"),
        },
        Class::String => {
            String::from_utf8(unquote(text, false)?).map(Value::from).map_err(|_| BAD_ESCAPE)
        }
        Class::Bytes => Ok(Value::Bytes(unquote(&text[1..], true)?.into())),
        _ if text == "null" => Ok(Value::Null),
        _ => Ok(Value::Bool(text == "true")),
    }
}

fn magnitude(text: &str) -> Option<u64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

/// The lexer has checked the quotes and the form of each escape.
fn unquote(text: &str, bytes: bool) -> Result<Vec<u8>, &'static str> {
    let quoted = text.trim_start_matches(['r', 'R']);
    let raw = quoted.len() < text.len();
    let quotes = if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { 3 } else { 1 };
    let body = quoted[quotes..quoted.len() - quotes].replace("\r\n", "\n").replace('\r', "\n");
    if raw {
        return Ok(body.into_bytes());
    }
    let mut out = Vec::with_capacity(body.len());
    let mut rest = body.as_str();
    while let Some((plain, escape)) = rest.split_once('\\') {
        out.extend(plain.bytes());
        let number = |digits: std::ops::Range<usize>, radix| {
            let code = u32::from_str_radix(escape.get(digits.clone())?, radix).ok()?;
            Some((code, digits.end))
        };
        let (code, length) = match escape.as_bytes().first() {
            Some(b'0'..=b'3') => number(0..3, 8),
            Some(b'x' | b'X') => number(1..3, 16),
            Some(b'u') if !bytes => number(1..5, 16),
            Some(b'U') if !bytes => number(1..9, 16),
            Some(b'u' | b'U') | None => None,
            Some(letter) => {
                let control = b"abtnvfr".iter().zip(7..).find(|(name, _)| *name == letter);
                Some((control.map_or(u32::from(*letter), |(_, code)| code), 1))
            }
        }
        .ok_or(BAD_ESCAPE)?;
        if bytes {
            out.push(code as u8);
        } else {
            let character = char::from_u32(code).ok_or("invalid unicode code point")?;
            out.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
        rest = &escape[length..];
    }
    out.extend(rest.bytes());
    Ok(out)
}
