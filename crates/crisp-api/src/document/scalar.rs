//! What a YAML scalar means to Kubernetes: `yes` is true, `0644` is 420, and `1e3` is 1000.

use base64::{Engine, prelude::BASE64_STANDARD};
use granit_parser::{ScalarStyle, Tag};
use serde_json::Number;

use super::node::Content;
use crate::go;

#[derive(Debug, PartialEq)]
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(String),
}

impl Scalar {
    pub(super) fn resolve(
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
    ) -> Result<Self, String> {
        let string = || Self::String(text.to_owned());
        let Some(tag) = tag else {
            return Ok((style == ScalarStyle::Plain)
                .then(|| plain(text))
                .flatten()
                .unwrap_or_else(string));
        };
        let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
        match (&*name, plain(text)) {
            ("null", Some(scalar @ Self::Null))
            | ("bool", Some(scalar @ Self::Bool(_)))
            | ("int", Some(scalar @ Self::Integer(_)))
            | ("float", Some(scalar @ Self::Float(_))) => Ok(scalar),
            ("float", Some(Self::Integer(number))) => Ok(Self::Float(number as f64)),
            // The text may be a password, so it is not quoted.
            ("null" | "bool" | "int" | "float", _) => {
                Err(format!("the value is not a !!{name}; remove the tag, or put both in quotes"))
            }
            ("binary", _) => binary(text),
            _ => Ok(string()),
        }
    }

    pub(super) fn into_value(self) -> Result<Content, String> {
        Ok(match self {
            Self::Null => Content::Null,
            Self::Bool(value) => Content::Bool(value),
            Self::Integer(number) => Content::Number(number.into()),
            Self::Float(number) => Content::Number(float_number(number).ok_or(
                "Kubernetes has no infinity or NaN; put the value in quotes to make it a string",
            )?),
            Self::String(text) => Content::String(text.into()),
        })
    }

    /// JSON has only strings for keys, so `on: 1` has the key `true`.
    pub(super) fn into_key(self) -> Result<String, String> {
        match self {
            Self::Null => Err("a key may not be null; put it in quotes".into()),
            Self::Bool(value) => Ok(value.to_string()),
            Self::Integer(number) => Ok(number.to_string()),
            Self::Float(number) => Ok(float_key(number as f32)),
            Self::String(text) => Ok(text),
        }
    }
}

/// A float as Kubernetes gives it back: Go prints a whole one as digits, which read as an int64.
pub(super) fn float_number(number: f64) -> Option<Number> {
    let whole = (number.fract() == 0.0).then(|| number.to_string().parse::<i64>().ok()).flatten();
    whole.map(Number::from).or_else(|| Number::from_f64(number))
}

/// What unquoted `text` is, unless it is a string.
pub(super) fn plain(text: &str) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ if text.starts_with('.') && underscores_separate_digits(text) => {
            float(&text.replace('_', ""))?
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+') => {
            let text = text.replace('_', "");
            integer(&text).or_else(|| float(&text))?
        }
        _ => return None,
    })
}

fn underscores_separate_digits(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    (text.match_indices('_'))
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
}

fn integer(text: &str) -> Option<Scalar> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::try_from(sign * i128::from(magnitude)) {
        Ok(number) => Some(Scalar::Integer(number)),
        Err(_) => (unsigned == text).then_some(Scalar::Float(magnitude as f64)),
    }
}

/// Being finite rules out the words that Rust would also read, and `1e999`, which is a string.
fn float(text: &str) -> Option<Scalar> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Scalar::Float)
}

fn binary(text: &str) -> Result<Scalar, String> {
    let bytes = BASE64_STANDARD
        .decode(text.split_ascii_whitespace().collect::<String>())
        .map_err(|_| "a !!binary value must be base64")?;
    let text = String::from_utf8(bytes)
        .map_err(|_| "a !!binary value must decode to UTF-8; drop the tag to keep it as base64")?;
    Ok(Scalar::String(text))
}

fn float_key(number: f32) -> String {
    match number {
        f32::INFINITY => ".inf".to_owned(),
        f32::NEG_INFINITY => "-.inf".to_owned(),
        _ if number.is_nan() => ".nan".to_owned(),
        _ => go::float(number),
    }
}
