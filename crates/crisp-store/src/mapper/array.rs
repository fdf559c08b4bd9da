//! SQL arrays in their text form, such as `{1,NULL,"a b"}`, as JSON arrays and back.

use crisp_api::{CauseType, FieldError, json};
use crisp_projection::ValueType;
use crisp_sql::{Cell, Value};
use serde_json::Value as Json;

use super::bind_value;
use super::keys::{cell_of, hex, unhex};
use crate::scalar::{self, Mismatch, Scalar};

/// The array as JSON text. An item that is not of its type, such as `NaN`, is a string.
pub(super) fn read(text: &str, item_type: ValueType) -> Result<String, Mismatch> {
    // Bounds come first if they are not the usual ones: `[0:1]={a,b}`.
    let text = if text.starts_with('[') { text.split_once('=').ok_or(Mismatch)?.1 } else { text };
    if !text.starts_with('{') {
        return Err(Mismatch);
    }
    let (mut rest, mut out) = (text.chars().peekable(), Vec::with_capacity(text.len() + 16));
    while let Some(first) = rest.next() {
        let mut item = String::new();
        match first {
            '{' => out.push(b'['),
            '}' => out.push(b']'),
            ',' => out.push(b','),
            '"' => {
                while let Some(character) = rest.next().filter(|character| *character != '"') {
                    item.push(if character == '\\' {
                        rest.next().ok_or(Mismatch)?
                    } else {
                        character
                    });
                }
                write_item(&item, item_type, &mut out)?;
            }
            _ => {
                item.push(first);
                item.extend(std::iter::from_fn(|| rest.next_if(|next| !matches!(next, ',' | '}'))));
                match item.as_str() {
                    "NULL" => out.extend_from_slice(b"null"),
                    item => write_item(item, item_type, &mut out)?,
                }
            }
        }
    }
    String::from_utf8(out).map_err(|_| Mismatch)
}

fn write_item(item: &str, item_type: ValueType, out: &mut Vec<u8>) -> Result<(), Mismatch> {
    let digits = item.strip_prefix(r"\x").filter(|_| item_type == ValueType::Bytes);
    let bytes = digits.and_then(|digits| unhex(digits.as_bytes()));
    match Scalar::read(bytes.as_deref().map_or(Cell::Text(item.as_bytes()), Cell::Bytes), item_type)
    {
        Ok(value) => value.write(out)?,
        Err(Mismatch) => json::write_string(out, item),
    }
    Ok(())
}

pub(super) fn bind(array: &Json, item_type: ValueType, path: &str) -> Result<String, FieldError> {
    let items = array.as_array().ok_or_else(|| {
        let (cause, detail) = (CauseType::FieldValueTypeInvalid, "must be of type array");
        FieldError::new(cause, path, Some(array.clone()), detail)
    })?;
    let spell = |item: &Json| {
        if item.is_array() && item_type != ValueType::Json {
            return bind(item, item_type, path);
        }
        let text = match bind_value(Some(item), item_type, path)? {
            Value::Bytes(bytes) => Some(format!(r"\x{}", hex(&bytes))),
            value => scalar::text(cell_of(&value)).map(Into::into),
        };
        let quoted =
            |text: String| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        Ok(text.map_or_else(|| "NULL".to_owned(), quoted))
    };
    Ok(format!("{{{}}}", items.iter().map(spell).collect::<Result<Vec<_>, _>>()?.join(",")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_array_reads_as_json_and_binds_as_the_same() {
        for (text, item_type, expected) in [
            ("{}", ValueType::String, json!([])),
            (
                r#"{a,"b, \"c\"\\",NULL,"NULL",""}"#,
                ValueType::String,
                json!(["a", "b, \"c\"\\", null, "NULL", ""]),
            ),
            ("[0:1][1:1]={{1},{-2}}", ValueType::Integer, json!([[1], [-2]])),
            ("{t,f}", ValueType::Boolean, json!([true, false])),
            (r#"{"\\x00ff"}"#, ValueType::Bytes, json!(["AP8="])),
            (
                r#"{"2024-01-02 03:04:05+01"}"#,
                ValueType::Timestamp,
                json!(["2024-01-02T02:04:05Z"]),
            ),
            (r#"{"{\"a\": [1]}","[2]"}"#, ValueType::Json, json!([{"a": [1]}, [2]])),
        ] {
            let parse = |text: &str| read(text, item_type).unwrap().parse::<Json>().unwrap();
            assert_eq!(parse(text), expected, "{text}");
            assert_eq!(parse(&bind(&expected, item_type, "").unwrap()), expected, "{text}");
        }
    }
}
