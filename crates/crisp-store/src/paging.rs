//! Pages of a list, and the continue token between them.

use std::cmp::Ordering;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use crisp_api::{Quoted, json};
use crisp_sql::{Cell, Value};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::query::{Bind, PlannedQuery};
use crate::record::ResultSet;
use crate::scalar;

/// How a list's statement lets it be paged.
#[derive(Debug)]
pub(crate) enum Paging {
    ByKey {
        column: String,
    },
    /// A table's, by all of these.
    ByColumns {
        columns: Vec<String>,
        may_tie: bool,
    },
    ByOffset,
    /// The client's limit is ignored.
    None,
}

/// Where the previous page ended.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Token {
    pub offset: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<PageKey>,
    /// In place of `after`, one for each column of a table's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<PageKey>,
    /// A table is counted for the first page only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<i64>,
    /// Rows read so far, whether or not they were shown.
    pub consumed: u64,
    /// The first page's resourceVersion, which every page repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u64>,
}

/// A row's key, with its type and all its bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum PageKey {
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
    Text(String),
    Time { time: jiff::Timestamp },
    Bytes { bytes: Vec<u8> },
}

/// The part of a result that one page takes.
#[derive(Debug)]
pub(crate) struct Cut {
    pub rows: usize,
    pub next: Option<Token>,
    /// It has room for more, and the rows that follow must not be parted.
    pub is_short: bool,
}

impl Paging {
    pub(crate) fn of(list: &PlannedQuery, keyset_column: Option<&str>) -> Self {
        match keyset_column {
            Some(column) if list.binds(&Bind::After) => Self::ByKey { column: column.to_owned() },
            _ if list.binds(&Bind::Offset) => Self::ByOffset,
            _ => Self::None,
        }
    }

    pub(crate) fn decode(&self, token: &str) -> Result<Token, Error> {
        let json = BASE64_URL_SAFE_NO_PAD
            .decode(token)
            .map_err(|_| Error::BadToken("it is not base64url"))?;
        let token: Token = serde_json::from_slice(&json)
            .map_err(|_| Error::BadToken("it is not from this server"))?;
        match (self, &token.after) {
            (Self::ByKey { .. }, Some(_)) | (Self::ByOffset, None) => Ok(token),
            (Self::ByColumns { columns, .. }, None) if columns.len() == token.keys.len() => {
                Ok(token)
            }
            _ => Err(Error::BadToken("it is not from a list of this resource")),
        }
    }

    /// Ends a page of at most `size` rows, which began at `previous`. A row beyond them shows that more exist.
    pub(crate) fn cut(
        &self,
        result: &ResultSet,
        size: Option<usize>,
        previous: &Token,
    ) -> Result<Cut, Error> {
        let Some(size) = size.filter(|size| result.len() > *size) else {
            return Ok(Cut { rows: result.len(), next: None, is_short: false });
        };
        let mut next = Token::default();
        let rows = match self {
            Self::ByKey { column } => {
                let (rows, key) = last_whole_key(result, size, column)?;
                next.after = Some(key);
                rows
            }
            Self::ByColumns { columns, may_tie } => {
                let key = |index| -> Option<Vec<_>> {
                    columns.iter().map(|it| PageKey::of(result.paging_key(index, it)?)).collect()
                };
                let folded = |index| {
                    let text = |it: &String| scalar::text(result.paging_key(index, it)?);
                    Vec::from_iter(
                        columns.iter().map(|it| Some(text(it)?.trim_end().to_lowercase())),
                    )
                };
                // A view's rows may share a key, if only by its collation. They stay on one page if they fit.
                let first_left = folded(size);
                let last = (0..size).rev().find(|index| !may_tie || folded(*index) != first_left);
                let last = last.unwrap_or(size - 1);
                let null =
                    || Error::Projection("the list cannot be paged: a key is NULL".to_owned());
                next.keys = key(last).ok_or_else(null)?;
                last + 1
            }
            Self::ByOffset | Self::None => {
                next.offset = previous.offset.saturating_add(size.try_into().unwrap_or(u32::MAX));
                size
            }
        };
        next.consumed = previous.consumed.saturating_add(rows as u64);
        Ok(Cut { rows, next: Some(next), is_short: rows < size })
    }
}

/// The next page starts after a key, so rows that share one must not be parted: the page ends before them.
fn last_whole_key(
    result: &ResultSet,
    size: usize,
    column: &str,
) -> Result<(usize, PageKey), Error> {
    let fault = |problem| {
        Error::Projection(format!(
            "the list cannot be paged: its keyset column {} {problem}",
            Quoted(column)
        ))
    };
    let key = |index| result.paging_key(index, column);
    key(size).ok_or_else(|| fault("is not among the columns that it returns"))?;
    // Text sorts by a collation that only the database knows.
    let steps = || {
        (0..size).filter_map(|index| match (key(index)?, key(index + 1)?) {
            (Cell::Int(left), Cell::Int(right)) => Some(left.cmp(&right)),
            (Cell::Time(left), Cell::Time(right)) => Some(left.cmp(&right)),
            _ => None,
        })
    };
    if steps().any(Ordering::is_lt) && steps().any(Ordering::is_gt) {
        return Err(fault("is not in order; add ORDER BY"));
    }
    let last =
        (0..size).rev().find(|index| key(*index) != key(size) || key(*index) == Some(Cell::Null));
    let last = last.ok_or_else(|| {
        fault("has one value in more rows than a page holds; page by a unique column")
    })?;
    Ok((last + 1, key(last).and_then(PageKey::of).ok_or_else(|| fault("is NULL in some row"))?))
}

impl Token {
    pub(crate) fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(json::to_vec(self))
    }
}

impl PageKey {
    fn of(cell: Cell<'_>) -> Option<Self> {
        Some(match cell.to_value() {
            Value::Null => return None,
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::UInt(value) => Self::UInt(value),
            Value::Float(value) if value.is_finite() => Self::Float(value),
            Value::Float(value) => Self::Text(value.to_string()),
            Value::Text(value) => Self::Text(value),
            Value::Time(time) => Self::Time { time },
            Value::Bytes(bytes) => Self::Bytes { bytes },
        })
    }

    pub(crate) fn to_value(&self) -> Value {
        match self.clone() {
            Self::Bool(value) => Value::Bool(value),
            Self::Int(value) => Value::Int(value),
            Self::UInt(value) => Value::UInt(value),
            Self::Float(value) => Value::Float(value),
            Self::Text(value) => Value::Text(value),
            Self::Time { time } => Value::Time(time),
            Self::Bytes { bytes } => Value::Bytes(bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_keeps_its_type_and_every_bit() {
        let paging = Paging::ByKey { column: "id".to_owned() };
        let time = "2024-01-02T03:04:05.000006Z".parse().unwrap();
        let integers = [Cell::Int(i64::MIN), Cell::Int((1 << 53) + 1), Cell::UInt(u64::MAX)];
        let others = [
            Cell::Float(2.0),
            Cell::Float(0.1),
            Cell::Text(b"7"),
            Cell::Bytes(b"\xff"),
            Cell::Time(time),
        ];
        for cell in integers.into_iter().chain(others) {
            let token = Token { after: PageKey::of(cell), ..Token::default() }.encode();
            assert_eq!(
                paging.decode(&token).unwrap().after.unwrap().to_value(),
                cell.to_value(),
                "{cell:?}"
            );
        }
    }

    #[test]
    fn a_token_of_another_kind_of_paging_is_refused() {
        let by_offset = Token { offset: 5, ..Token::default() }.encode();
        assert!(Paging::ByOffset.decode(&by_offset).is_ok());
        assert!(Paging::ByKey { column: "id".to_owned() }.decode(&by_offset).is_err());
        assert!(Paging::None.decode(&by_offset).is_err());
    }
}
