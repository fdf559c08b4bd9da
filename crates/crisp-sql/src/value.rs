//! Values on their way to a database and back.
//!
//! Both enums are closed for good, since every driver must bind every value. Any other type, such
//! as a decimal, a uuid or JSON, travels as text.

use std::fmt;

use jiff::Timestamp;

/// A value bound to a placeholder. `Debug` shows its kind and never its content.
#[derive(Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    Time(Timestamp),
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "Null",
            Self::Bool(_) => "Bool(..)",
            Self::Int(_) => "Int(..)",
            Self::UInt(_) => "UInt(..)",
            Self::Float(_) => "Float(..)",
            Self::Text(_) => "Text(..)",
            Self::Bytes(_) => "Bytes(..)",
            Self::Time(_) => "Time(..)",
        })
    }
}

/// A value of a result, borrowed from its [`Rows`](crate::Rows).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// Only for a value above `i64::MAX`.
    UInt(u64),
    /// May be NaN or infinite.
    Float(f64),
    /// Usually UTF-8, but no database promises that.
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    /// A time past [`Timestamp::MAX`], such as the common `9999-12-31`, comes as RFC 3339 `Text`.
    Time(Timestamp),
}

impl Cell<'_> {
    /// The value that binds as this cell. Text that is not UTF-8 becomes bytes, so none is lost.
    pub fn to_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(value),
            Self::Int(value) => Value::Int(value),
            Self::UInt(value) => Value::UInt(value),
            Self::Float(value) => Value::Float(value),
            Self::Text(text) => match std::str::from_utf8(text) {
                Ok(text) => Value::Text(text.to_owned()),
                Err(_) => Value::Bytes(text.to_vec()),
            },
            Self::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
            Self::Time(time) => Value::Time(time),
        }
    }
}
