//! Writes JSON back without rounding the numbers that the edit did not touch.
//!
//! An object holds a number in 64 bits, and a JSON column may hold more digits than that.

use std::collections::HashMap;

use crisp_api::json;
use serde_json::Value;
use serde_json::value::RawValue;

/// `new` as JSON text, in which each part that equals the same part of `old` is spelled as in `stored`, the text
/// that `old` was read from.
pub(super) fn rewrite(new: &Value, old: &Value, stored: &str) -> String {
    let mut out = Vec::with_capacity(stored.len());
    write(&mut out, new, Some((old, stored)));
    String::from_utf8_lossy(&out).into_owned()
}

fn write(out: &mut Vec<u8>, new: &Value, before: Option<(&Value, &str)>) {
    match (new, before) {
        (_, Some((old, stored))) if old == new => out.extend_from_slice(stored.as_bytes()),
        (Value::Object(fields), Some((old, stored))) => {
            let stored: HashMap<String, &RawValue> =
                serde_json::from_str(stored).unwrap_or_default();
            out.push(b'{');
            for (key, value) in fields {
                json::write_string(out, key);
                out.push(b':');
                write(out, value, old.get(key).zip(stored.get(key).map(|text| text.get())));
                out.push(b',');
            }
            json::close(out, b'}');
        }
        (Value::Array(items), Some((Value::Array(old), stored))) => {
            let stored: Vec<&RawValue> = serde_json::from_str(stored).unwrap_or_default();
            // Items are paired from the front up to the first change, and from the back after it, so that adding
            // or removing one leaves its neighbours alone.
            let unchanged = items.iter().zip(old).take_while(|(new, old)| new == old).count();
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                let from_back =
                    (index + old.len()).checked_sub(items.len()).filter(|_| index >= unchanged);
                let paired =
                    from_back.filter(|paired| old.get(*paired) == Some(item)).unwrap_or(index);
                write(out, item, old.get(paired).zip(stored.get(paired).map(|text| text.get())));
                out.push(b',');
            }
            json::close(out, b']');
        }
        _ => json::write(out, new),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn long_numbers_survive_an_edit_beside_them() {
        let stored = r#"{"big": 123456789012345678901234567890, "list": [1, 0.10000000000000000001], "n": 1}"#;
        let old: Value = serde_json::from_str(stored).unwrap();
        let new = json!({"big": old["big"], "list": [old["list"][1]], "n": 2});
        assert_eq!(
            rewrite(&new, &old, stored),
            r#"{"big":123456789012345678901234567890,"list":[0.10000000000000000001],"n":2}"#
        );
    }
}
