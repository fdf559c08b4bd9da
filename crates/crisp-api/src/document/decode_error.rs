//! What a user is told when a document does not fit its type.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use super::{FieldPath, Position};
use crate::suggest;

/// One field that does not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}: {field}: {message}", position.line)]
pub struct DecodeError {
    pub position: Position,
    pub field: FieldPath,
    pub message: String,
}

/// The error while serde runs. It is boxed, since every frame of a deep document holds one.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub(super) struct Fault(pub(super) Box<Details>);

#[derive(Debug)]
pub(super) struct Details {
    pub(super) cause: Cause,
    pub(super) message: String,
    /// Set by the innermost value that sees the fault.
    pub(super) field: Option<FieldPath>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    Unknown { nearest: Option<&'static str> },
    Missing(&'static str),
    BadValue,
}

impl Fault {
    fn new(cause: Cause, message: String) -> Self {
        Self(Box::new(Details { cause, message, field: None }))
    }

    pub(super) fn at(mut self, field: &FieldPath) -> Self {
        self.0.field.get_or_insert_with(|| field.clone());
        self
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(Cause::BadValue, message.to_string())
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        let nearest = suggest::nearest(field, expected);
        let remedy = match (nearest, expected) {
            (Some(nearest), _) => format!("did you mean {nearest:?}?"),
            (None, []) => "this object has no fields".to_owned(),
            (None, _) => format!("the fields here are {}", expected.join(", ")),
        };
        Self::new(Cause::Unknown { nearest }, format!("unknown field {field:?}; {remedy}"))
    }

    fn unknown_variant(value: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(format!("unsupported value {value:?}; {}", suggest::remedy(value, expected)))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(Cause::Missing(field), "required field is missing".to_owned())
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let expected = plain_words(expected);
        let wants_scalar_word =
            expected == "true or false" || expected.starts_with("a whole number");
        let remedy = match found {
            Unexpected::Bool(_) if expected == "a string" => {
                "; put it in quotes, since YAML reads y, n, yes, no, on and off as booleans"
            }
            Unexpected::Signed(_) | Unexpected::Float(_) if expected == "a string" => {
                "; put it in quotes"
            }
            Unexpected::Str(text) if wants_scalar_word && super::scalar::plain(text).is_some() => {
                "; write it without quotes"
            }
            _ if expected == "a list" => "; start each item with \"- \"",
            _ => "",
        };
        Self::custom(format!("expected {expected}, found {}{remedy}", describe(found)))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {}, found {}", plain_words(expected), describe(found)))
    }
}

/// Serde names Rust's types; users know YAML's.
fn plain_words(expected: &dyn Expected) -> String {
    let expected = expected.to_string();
    match expected.as_str() {
        "i32" => "a whole number of 32 bits",
        "i64" => "a whole number",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, not negative and not too large",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "a map" => "an object",
        other if other.starts_with("struct ") => "an object",
        other => other,
    }
    .to_owned()
}

fn describe(found: Unexpected) -> String {
    match found {
        Unexpected::Bool(value) => format!("the boolean {value}"),
        Unexpected::Signed(number) => format!("the number {number}"),
        Unexpected::Float(number) => format!("the number {number}"),
        Unexpected::Str(text) => {
            format!("the string {:?}", text.chars().take(60).collect::<String>())
        }
        Unexpected::Seq => "a list".to_owned(),
        Unexpected::Map => "an object".to_owned(),
        Unexpected::Unit => "nothing".to_owned(),
        other => other.to_string(),
    }
}
